//! A client that does not read harms nobody but itself.

use h2::Reason;
use sudokud::proto::{SolveBatchResponse, SolveOptions, SolveResponse};
use tonic::Code;

use crate::{
    common::{
        Daemon,
        boards::{EASY, EASY_SOLUTION, shuffles},
        calls::{Client, batch, messages, packed},
        eventually,
        raw::{Connection, framed},
    },
    support::*,
};

#[tokio::test]
async fn many_held_back_streams_of_one_board_a_frame_keep_their_connection() {
    // Left unread in h2, these frames would come to 92 MB of its budget of 64 MiB.
    const STREAMS: usize = 20;
    const FRAMES: usize = 20_000;
    const SMALL: &str = "1.....2..3.....4";
    let daemon = Daemon::start(&["--workers=1", "--stall-timeout=1h"]);
    let connection = Connection::open(&daemon).await;
    let mut streams = Vec::new();
    for opened in 1..=STREAMS {
        streams.push(connection.batch(&messages(&[SMALL; 1000])).await);
        let filled = || daemon.metric("sudokud_boards_total", &[]) == 1000.0 * opened as f64;
        eventually("results fill the stream's window", filled).await;
    }
    let frame = framed(&messages(&[SMALL]));
    for stream in &mut streams {
        for _ in 0..FRAMES {
            assert!(stream.send(frame.clone()).await, "{}", daemon.log());
        }
        stream.end();
    }
    for stream in &mut streams {
        let (mut responses, mut results) = (0, 0);
        while let Some(response) = stream.message::<SolveBatchResponse>().await.unwrap() {
            (responses, results) = (responses + 1, results + response.results.len());
        }
        assert_eq!(results, 1000 + FRAMES);
        assert!(responses < 200, "results that are ready go together, not in {responses} parts");
    }
}

#[tokio::test]
async fn eight_stalled_streams_starve_no_call_on_their_connection() {
    let daemon = Daemon::start(&["--workers=1", "--stall-timeout=1h"]);
    let mut client = daemon.roomy_client().await;
    let mut stalled = Vec::new();
    for _ in 0..8 {
        let endless = tokio_stream::iter(std::iter::repeat(packed(&[EASY; 2000], (3, 3))));
        stalled.push(client.solve_batch(endless).await.unwrap());
    }
    // Each has filled tonic's window of 2 MiB, and the pool has nothing left that it may do.
    let is_stuck = || {
        daemon.metric("sudokud_boards_total", &[]) > 8.0 * 20_000.0
            && daemon.metric("sudokud_workers_busy", &[]) == 0.0
    };
    eventually("the streams stall", is_stuck).await;
    assert_others_are_served(&daemon, &mut client).await;
}

#[tokio::test]
async fn eight_stalled_connections_that_hold_all_shared_room_starve_nobody() {
    let daemon = Daemon::start(&["--workers=1", "--max-boards-in-flight=4096"]);
    let mut stalled = Vec::new();
    for _ in 0..8 {
        let connection = Connection::open(&daemon).await;
        stalled.push((stalled_stream(&connection).await, connection));
    }
    // Each stream has its reserve, and between them they have all that is shared.
    until_gauge(&daemon, "boards_in_flight", 8.0 * 2048.0 + 4096.0).await;
    assert_others_are_served(&daemon, &mut daemon.client().await).await;
}

async fn assert_others_are_served(daemon: &Daemon, client: &mut Client) {
    assert_serves(client).await;
    let boards = shuffles(EASY, 1000);
    let results = batch(client, vec![packed(&boards, (3, 3)); 30]).await;
    assert_eq!(results.len(), 30_000);
    assert_answered_in_order(&boards, &results);
    until_gauge(daemon, "open_streams", 8.0).await;
}

#[tokio::test]
async fn a_stream_holds_no_more_boards_than_its_limit() {
    let daemon = Daemon::start(&["--workers=1", "--max-boards-per-stream=6144"]);
    let connection = Connection::open(&daemon).await;
    let mut stream = stalled_stream(&connection).await;
    eventually("the stream stalls", || daemon.metric("sudokud_boards_total", &[]) > 0.0).await;
    let in_flight = || daemon.metric("sudokud_boards_in_flight", &[]);
    eventually("it has no room for another chunk", || in_flight() > 4096.0).await;
    until_gauge(&daemon, "queued_tasks", 0.0).await;
    assert!(in_flight() <= 6144.0);

    stream.end();
    let (results, status) = stream.results().await;
    assert_eq!((results.len(), status.ok()), (40_000, Some(())));
    until_idle(&daemon).await;
}

#[tokio::test]
async fn a_client_that_writes_everything_before_it_reads_is_told_what_it_did() {
    let daemon = Daemon::start(&["--workers=1", "--stall-timeout=2s"]);
    let connection = Connection::open(&daemon).await;
    let boards = shuffles(EASY, 1000);
    let mut stream = connection.call("SolveBatch", &[]).await;
    let request = framed(&packed(&boards, (3, 3)));
    for _ in 0..100 {
        assert!(stream.send(request.clone()).await);
    }
    stream.end();
    assert!(daemon.metric("sudokud_boards_in_flight", &[]) == 0.0, "what it held is free");

    let (results, status) = stream.results().await;
    assert_answered_in_order(&boards, &results);
    assert_status(
        &status.unwrap_err(),
        Code::ResourceExhausted,
        "(stall_timeout): the results went unread",
    );
    assert_eq!(daemon.metric("sudokud_boards_total", &[]), results.len() as f64);
    assert_eq!(daemon.rejected("stalled"), 1.0);
    until_logged(&daemon, "send and receive at the same time").await;
}

#[tokio::test]
async fn a_client_that_never_reads_loses_its_stream_but_not_its_connection() {
    let daemon = Daemon::start(&["--stall-timeout=500ms"]);
    let connection = Connection::open(&daemon).await;
    assert_eq!(stalled_stream(&connection).await.reset().await, Reason::ENHANCE_YOUR_CALM);
    until_idle(&daemon).await;
    let mut call =
        connection.unary("Solve", &[], &solve_request(EASY, SolveOptions::default())).await;
    let response: SolveResponse = call.message().await.unwrap().unwrap();
    assert_eq!(response.result.unwrap().solution, EASY_SOLUTION);
}

#[tokio::test]
async fn a_request_that_never_arrives_is_a_stall_and_an_idle_stream_is_not() {
    let daemon = Daemon::start(&["--stall-timeout=200ms"]);
    let connection = Connection::open(&daemon).await;
    let mut idle = connection.batch(&messages(&[EASY])).await;
    for _ in 0..2 {
        let status = connection.call("Solve", &[]).await.failure().await;
        assert_status(&status, Code::ResourceExhausted, "the request did not arrive");
    }
    idle.send(framed(&messages(&[EASY]))).await;
    idle.end();
    let (results, status) = idle.results().await;
    assert_eq!((results.len(), status.ok()), (2, Some(())));
}
