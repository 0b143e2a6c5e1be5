//! A deadline, a cancel and a lost connection each stop a call's work, and are counted as such.

use std::io::Write;

use sudokud::proto::SolveResponse;
use tonic::Code;

use crate::{
    common::{
        Daemon,
        boards::{EASY, STALLER},
        calls::{for_a_minute, messages, with_options},
        eventually,
        raw::{Connection, framed},
    },
    frames::{cancel, mute_socket, start_call},
    support::*,
};

/// A deadline that leaves an easy board thousands of times what it needs.
const AFTER_THE_FIRST_RESULTS: (&str, &str) = ("grpc-timeout", "5S");

#[tokio::test]
async fn the_daemon_enforces_the_deadline_of_a_unary_call() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    let request = solve_request(STALLER, for_a_minute());
    let mut call = connection.unary("Solve", &[("grpc-timeout", "100m")], &request).await;
    assert_eq!(call.message::<SolveResponse>().await.unwrap_err().code(), Code::DeadlineExceeded);
    until_idle(&daemon).await;
    assert_eq!(daemon.handled("Solve", "DeadlineExceeded"), 1.0);
}

#[tokio::test]
async fn a_deadline_still_applies_after_a_streams_first_results() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    let mut stream = connection.call("SolveBatch", &[AFTER_THE_FIRST_RESULTS]).await;
    stream.send(framed(&messages(&[EASY]))).await;
    stream.send(framed(&with_options(messages(&[STALLER]), for_a_minute()))).await;
    let (results, status) = stream.results().await;
    assert_eq!((results.len(), status.unwrap_err().code()), (1, Code::DeadlineExceeded));
    until_idle(&daemon).await;
    assert_eq!(daemon.handled("SolveBatch", "DeadlineExceeded"), 1.0);
}

#[tokio::test]
async fn a_deadline_frees_a_stream_whose_results_go_unread() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    let mut stream = connection.call("SolveBatch", &[AFTER_THE_FIRST_RESULTS]).await;
    stream.send(framed(&messages(&[EASY; 16_000]))).await;
    eventually("the call ends", || daemon.handled("SolveBatch", "DeadlineExceeded") == 1.0).await;
    until_idle(&daemon).await;
    let (results, status) = stream.results().await;
    assert_eq!(status.unwrap_err().code(), Code::DeadlineExceeded);
    assert!((1..16_000).contains(&results.len()));
}

#[tokio::test]
async fn a_call_that_its_client_gives_up_counts_as_late_only_near_its_deadline() {
    let daemon = Daemon::start(&[]);
    let mut socket = mute_socket(&daemon);
    for (stream, timeout, code) in [(1, "20m", "DeadlineExceeded"), (3, "1H", "Canceled")] {
        let call = start_call(stream, "Solve", &[("grpc-timeout", timeout)]);
        socket.write_all(&[call, cancel(stream)].concat()).unwrap();
        eventually(code, || daemon.handled("Solve", code) == 1.0).await;
    }
    assert_eq!(daemon.metric("grpc_server_handled_total", &[]), 2.0);
}

#[tokio::test]
async fn a_cancel_or_a_lost_connection_stops_the_work() {
    let daemon = Daemon::start(&["--workers=2"]);
    for (round, says_so) in [(1.0, true), (2.0, false)] {
        let connection = Connection::open(&daemon).await;
        let stream =
            connection.batch(&with_options(messages(&[STALLER; 100]), for_a_minute())).await;
        let unary = connection.unary("Solve", &[], &solve_request(STALLER, for_a_minute())).await;
        until_gauge(&daemon, "boards_in_flight", 101.0).await;
        until_gauge(&daemon, "workers_busy", 2.0).await;
        if says_so {
            stream.cancel();
            unary.cancel();
        } else {
            drop(connection);
        }
        until_idle(&daemon).await;
        let counted = || ["Solve", "SolveBatch"].map(|method| daemon.handled(method, "Canceled"));
        eventually("both are counted", || counted() == [round; 2]).await;
    }
}

#[tokio::test]
async fn a_cancel_with_nothing_unanswered_is_not_a_clean_end() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    for _ in 0..200 {
        let mut stream = connection.batch(&messages(&[EASY])).await;
        stream.message::<()>().await.unwrap();
        stream.cancel();
    }
    eventually("all are counted", || daemon.handled("SolveBatch", "Canceled") == 200.0).await;
}
