//! No client can keep another out, or hold up its work.

use std::process::Command;

use sudokud::proto::{
    Difficulty, GenerateRequest, GenerateResponse, GetStatusRequest, GetStatusResponse, Outcome,
    SolveOptions, SolveResponse,
};
use tonic::Code;

use crate::{
    common::{
        BINARY, Daemon,
        boards::{EASY, SPARSE, STALLER},
        calls::{for_a_minute, messages, with_options},
        eventually,
        raw::{Call, Connection, framed, gzipped},
    },
    support::*,
};

const HOG: &[(&str, &str)] = &[("sudokud-client", "hog")];
const OTHER: &[(&str, &str)] = &[("sudokud-client", "guest")];

/// A stream that has had one result, and stays open.
async fn idle_stream(connection: &Connection, client: &[(&str, &str)]) -> Call {
    let mut stream = connection.call("SolveBatch", client).await;
    stream.send(framed(&messages(&[EASY]))).await;
    stream.message::<()>().await.unwrap().unwrap();
    stream
}

/// Makes a call of each kind, among them ones that need a slow search for some milliseconds.
async fn assert_short_work_is_done(connection: &Connection, client: &[(&str, &str)]) {
    let request = solve_request(SPARSE, SolveOptions::default());
    let solved: SolveResponse =
        connection.unary("Solve", client, &request).await.message().await.unwrap().unwrap();
    assert_eq!(solved.result.unwrap().outcome(), Outcome::Unsolvable);

    let (results, status) =
        connection.unary("SolveBatch", client, &messages(&[EASY, SPARSE])).await.results().await;
    assert_eq!((results.len(), status.ok()), (2, Some(())));

    let mut generate = connection.unary("Generate", client, &GenerateRequest::default()).await;
    assert_eq!(generate.message::<GenerateResponse>().await.unwrap().unwrap().puzzles.len(), 1);
    assert!(generate.message::<()>().await.unwrap().is_none());
}

#[tokio::test]
async fn short_work_never_waits_for_long_work_even_from_the_same_client() {
    // The budget has room for only some of the long searches.
    let daemon = Daemon::start(&["--workers=1", "--max-memory=256MiB"]);
    let connection = Connection::open(&daemon).await;
    let hopeless = GenerateRequest {
        count: 1 << 40,
        box_rows: 4,
        box_cols: 4,
        difficulty: Difficulty::Simple.into(),
        ..Default::default()
    };
    let mut endless = Vec::new();
    for _ in 0..4 {
        let backtracking = with_options(messages(&[STALLER; 100]), for_a_minute());
        endless.push(connection.unary("SolveBatch", HOG, &backtracking).await);
        endless.push(connection.unary("Solve", HOG, &solve_request(STALLER, for_a_minute())).await);
        endless.push(connection.unary("Generate", HOG, &hopeless).await);
    }
    let is_under_way = || daemon.metric("sudokud_worker_busy_seconds_total", &[]) > 0.5;
    eventually("the long work is under way", is_under_way).await;
    for client in [OTHER, HOG] {
        assert_short_work_is_done(&connection, client).await;
    }
    assert_eq!(daemon.metric("sudokud_boards_total", &[]), 6.0, "no long search has ended");
}

#[tokio::test]
async fn a_client_below_its_share_of_streams_gets_in_and_an_idle_one_makes_way() {
    let daemon = Daemon::start(&["--max-streams=4"]);
    let connection = Connection::open(&daemon).await;
    let mut busy = connection.call("SolveBatch", HOG).await;
    busy.send(framed(&with_options(messages(&[STALLER]), for_a_minute()))).await;
    until_gauge(&daemon, "boards_in_flight", 1.0).await;
    let mut idle = Vec::new();
    for _ in 0..3 {
        idle.push(idle_stream(&connection, HOG).await);
    }
    assert_full(&connection.call("SolveBatch", HOG).await.failure().await, "max_streams");

    let _admitted = [idle_stream(&connection, OTHER).await, idle_stream(&connection, OTHER).await];
    for stream in &mut idle[..2] {
        assert_full(&stream.failure().await, "made way for a client that has fewer");
    }
    assert_full(&connection.call("SolveBatch", OTHER).await.failure().await, "max_streams");
    assert_eq!([daemon.rejected("displaced"), daemon.rejected("streams")], [2.0; 2]);
    assert_eq!(daemon.metric("sudokud_boards_in_flight", &[]), 1.0);
}

#[tokio::test]
async fn the_same_holds_for_unary_calls_probes_and_watches() {
    let daemon = Daemon::start(&["--max-unary-calls=3", "--max-connections=1"]);
    let connection = Connection::open(&daemon).await;
    let mut open = Vec::new();
    for (method, limit, reason) in
        [("Solve", 3, "unary_calls"), ("GetStatus", 256, "probes"), (HEALTH_WATCH, 65, "watches")]
    {
        // These calls never send their request.
        for _ in 0..=limit {
            open.push(connection.call(method, HOG).await);
        }
        eventually("the quota is full", || daemon.rejected(reason) == 1.0).await;
        let mut call = match method {
            "Solve" => {
                connection.unary(method, OTHER, &solve_request(EASY, Default::default())).await
            }
            _ => connection.unary(method, OTHER, &()).await,
        };
        call.message::<()>().await.expect(method);
    }
    eventually("three calls have made way", || daemon.rejected("displaced") == 3.0).await;
}

#[tokio::test]
async fn idle_connections_keep_out_no_other_client_and_no_status_call() {
    for has_called in [false, true] {
        let daemon = Daemon::start(&["--max-connections=4"]);
        let mut idle = Vec::new();
        for _ in 0..4 {
            let connection = Connection::open(&daemon).await;
            if has_called {
                let request = solve_request(EASY, SolveOptions::default());
                connection.unary("Solve", &[], &request).await.message::<()>().await.unwrap();
            }
            idle.push(connection);
        }
        until_gauge(&daemon, "open_connections", 4.0).await;
        success(Command::new(BINARY).args(["status", "--server", &daemon.url()]).output());

        // A connection that has made no call is nobody's, so even the same address gets in.
        let newcomer = Connection::open(&daemon).await;
        assert_short_work_is_done(&newcomer, if has_called { OTHER } else { &[] }).await;
        until_gauge(&daemon, "open_connections", 4.0).await;
        assert_eq!(daemon.rejected("displaced"), 1.0);
    }
}

#[tokio::test]
async fn a_large_request_is_unpacked_on_the_workers_in_its_own_clients_time() {
    const UNKNOWN_FIELD: [u8; 2] = [0x78, 0];
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    let no_boards = UNKNOWN_FIELD.repeat(1 << 20);
    for (name, message) in
        [("packed", gzipped(&no_boards)), ("plain", crate::common::raw::framed_bytes(&no_boards))]
    {
        let mut stream = connection
            .call("SolveBatch", &[("sudokud-client", name), ("grpc-encoding", "gzip")])
            .await;
        stream.send(message).await;
        stream.end();
        stream.results().await.1.unwrap();
    }
    until_idle(&daemon).await;
    let mut call = connection.unary("GetStatus", OTHER, &GetStatusRequest {}).await;
    let status: GetStatusResponse = call.message().await.unwrap().unwrap();
    let mut busy: Vec<_> =
        status.clients.iter().map(|c| (c.name.as_str(), c.busy_seconds > 0.0)).collect();
    busy.sort();
    assert_eq!(busy, [("guest", false), ("packed", true), ("plain", true)]);
}

#[tokio::test]
async fn a_name_that_is_no_plain_text_is_refused() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    for name in ["", "a\tb", &"x".repeat(129)] {
        let status =
            connection.unary("GetStatus", &[("sudokud-client", name)], &()).await.failure().await;
        assert_status(&status, Code::InvalidArgument, "sudokud-client: ");
    }
}
