//! Past a limit, the refusal names it, and the daemon carries on.

use std::process::Command;

use sudokud::proto::{Board, GetStatusRequest, Outcome, SolveOptions};
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::{
    common::{
        BINARY, Daemon,
        boards::{EASY, STALLER},
        calls::{batch, board, for_a_minute, messages, packed, solve, try_batch},
        eventually,
        raw::{Connection, framed, framed_bytes},
    },
    support::*,
};

#[tokio::test]
async fn unary_calls_past_their_quota_get_retry_advice_while_streams_and_probes_go_on() {
    let daemon = Daemon::start(&["--max-unary-calls=2"]);
    let connection = Connection::open(&daemon).await;
    let slow = solve_request(STALLER, for_a_minute());
    let (first, _second) =
        (connection.unary("Solve", &[], &slow).await, connection.unary("Solve", &[], &slow).await);
    until_gauge(&daemon, "boards_in_flight", 2.0).await;

    // More refusals than h2 allows a connection protocol errors.
    let mut client = daemon.client().await;
    for _ in 0..1500 {
        let status = solve(&mut client, board(EASY), SolveOptions::default()).await.unwrap_err();
        assert_full(&status, "limit of 2 unary calls (max_unary_calls)");
    }
    assert_eq!(daemon.rejected("unary_calls"), 1500.0);
    assert_eq!(batch(&mut client, vec![messages(&[EASY])]).await.len(), 1);
    client.get_status(GetStatusRequest {}).await.unwrap();

    first.cancel();
    until_gauge(&daemon, "boards_in_flight", 1.0).await;
    assert_serves(&mut client).await;
}

#[tokio::test]
async fn an_idle_stream_counts_against_the_limit_on_streams() {
    let daemon = Daemon::start(&["--max-streams=1"]);
    let connection = Connection::open(&daemon).await;
    let mut idle = connection.batch(&messages(&[EASY])).await;
    idle.message::<()>().await.unwrap();

    let mut client = daemon.client().await;
    let (_, status) = try_batch(&mut client, vec![messages(&[EASY])]).await;
    assert_full(&status.unwrap_err(), "limit of 1 streams (max_streams)");
    assert_full(&connection.unary("Generate", &[], &()).await.failure().await, "max_streams");
    assert_eq!(daemon.rejected("streams"), 2.0);
    assert_serves(&mut client).await;

    idle.end();
    idle.results().await.1.unwrap();
    assert_eq!(batch(&mut client, vec![messages(&[EASY])]).await.len(), 1);
}

#[tokio::test]
async fn health_watches_and_probes_have_limits_of_their_own() {
    let daemon = Daemon::start(&["--max-connections=2"]);
    let connection = Connection::open(&daemon).await;
    let mut open = Vec::new();
    for _ in 0..2 + 64 {
        open.push(connection.unary(HEALTH_WATCH, &[], &()).await);
        open.last_mut().unwrap().message::<()>().await.unwrap();
    }
    assert_full(
        &connection.unary(HEALTH_WATCH, &[], &()).await.failure().await,
        "limit of 66 health watches",
    );
    HealthClient::new(daemon.channel().await).check(HealthCheckRequest::default()).await.unwrap();

    for _ in 0..=256 {
        open.push(connection.call("GetStatus", &[]).await);
    }
    eventually("one is refused", || daemon.rejected("probes") == 1.0).await;
    assert_eq!(daemon.rejected("watches"), 1.0);
}

#[tokio::test]
async fn a_request_over_the_size_limit_is_refused_at_its_prefix() {
    let daemon = Daemon::start(&["--max-message-bytes=100000"]);
    let connection = Connection::open(&daemon).await;
    let mut stream = connection.batch(&packed(&[EASY; 1200], (3, 3))).await;
    stream.send(framed(&packed(&[EASY; 1300], (3, 3))).slice(..5)).await;
    let (results, status) = stream.results().await;
    assert_eq!(results.len(), 1200);
    assert_status(
        &status.unwrap_err(),
        Code::ResourceExhausted,
        "(max_message_bytes) is 100000 bytes",
    );

    let padded = board(&format!("{EASY}{}", " ".repeat(64 << 10)));
    let status =
        solve(&mut daemon.client().await, padded, SolveOptions::default()).await.unwrap_err();
    assert_status(&status, Code::ResourceExhausted, "for Solve is 65536 bytes");
    assert_eq!(daemon.rejected("message_size"), 2.0);
    assert_eq!(daemon.handled("SolveBatch", "ResourceExhausted"), 1.0);
}

#[tokio::test]
async fn too_many_boards_in_a_message_are_refused_before_they_take_memory() {
    const EMPTY_BOARD: [u8; 2] = [0x12, 0];
    let daemon = Daemon::start(&["--workers=1"]);
    let connection = Connection::open(&daemon).await;
    for over in [16_385, 2 << 20] {
        let mut stream = connection.call("SolveBatch", &[]).await;
        stream.send(framed_bytes(&EMPTY_BOARD.repeat(16_384))).await;
        let sent = stream.send(framed_bytes(&EMPTY_BOARD.repeat(over))).await;
        let (results, status) = stream.results().await;
        assert_eq!((sent, results.len()), (true, 16_384));
        assert_status(
            &status.unwrap_err(),
            Code::ResourceExhausted,
            "(max_boards_per_message) is 16384",
        );
    }
    assert_eq!(daemon.rejected("boards_per_message"), 2.0);
    // Decoded, the larger request would take 170 MB.
    assert!(!cfg!(target_os = "linux") || daemon.peak_memory() < 100.0);
}

#[tokio::test]
async fn a_long_id_spoils_only_its_board() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let named = |bytes| Board { id: "x".repeat(bytes), ..board(EASY) };
    let status = solve(&mut client, named(257), SolveOptions::default()).await.unwrap_err();
    assert_status(&status, Code::InvalidArgument, "(max_id_bytes) is 256");

    let mut request = messages(&[EASY]);
    request.boards = vec![named(257), named(256)];
    let results = batch(&mut client, vec![request]).await;
    assert_eq!([results[0].outcome(), results[1].outcome()], [Outcome::Malformed, Outcome::Unique]);
}

#[tokio::test]
async fn the_cap_on_timeouts_refuses_longer_ones_and_lowers_the_default() {
    let daemon = Daemon::start(&["--max-timeout=50ms"]);
    let mut client = daemon.client().await;
    let asking = |timeout_ms| SolveOptions { timeout_ms, ..for_a_minute() };
    let status = solve(&mut client, board(EASY), asking(51)).await.unwrap_err();
    assert_status(&status, Code::InvalidArgument, "timeout_ms: 51 is over the cap of 50");
    let result = solve(&mut client, board(STALLER), asking(0)).await.unwrap();
    assert!(result.detail.contains("timeout_ms (50)"), "{result:?}");
}

#[tokio::test]
async fn oversize_headers_fail_their_call_alone() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let mut request = tonic::Request::new(GetStatusRequest {});
    request.metadata_mut().insert("padding", "x".repeat(17 << 10).parse().unwrap());
    let status = client.get_status(request).await.unwrap_err();
    assert!(status.message().contains("431"), "{status:?}");
    assert_serves(&mut client).await;
}

#[tokio::test]
async fn get_status_reports_the_limits_that_flags_and_variables_set() {
    let mut command = Command::new(BINARY);
    command.args(["serve", "--workers=3", "--max-streams=5", "--stall-timeout=7s"]);
    command.arg("--max-connection-age=1h");
    let daemon =
        Daemon::spawn(command.env("SUDOKUD_MAX_STREAMS", "4").env("SUDOKUD_MAX_UNARY_CALLS", "6"));
    let status = daemon.client().await.get_status(GetStatusRequest {}).await.unwrap().into_inner();
    let limits = status.limits.unwrap();
    assert_eq!(
        [status.workers, limits.max_streams, limits.max_unary_calls, limits.stall_timeout_ms],
        [3, 5, 6, 7000]
    );
    assert_eq!(limits.max_connection_age_ms, 3_600_000);
    assert_eq!([limits.max_boards_per_stream, limits.max_boards_in_flight], [3 * 8192, 3 * 32_768]);
}

#[tokio::test]
async fn a_flag_turns_off_the_connection_age_that_a_variable_sets() {
    let mut command = Command::new(BINARY);
    command.args(["serve", "--max-connection-age=off"]).env("SUDOKUD_MAX_CONNECTION_AGE", "1h");
    let daemon = Daemon::spawn(&mut command);
    let status = daemon.client().await.get_status(GetStatusRequest {}).await.unwrap().into_inner();
    assert_eq!(status.limits.unwrap().max_connection_age_ms, 0);
}
