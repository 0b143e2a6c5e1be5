//! A deadline, a cancel and a lost connection each stop a call's work, and are counted as such.

use std::time::Duration;

use sudokud::proto::SolveResponse;
use tonic::{Code, Request};

use crate::{
    common::{
        Daemon,
        boards::{EASY, STALLER},
        calls::{for_a_minute, messages, with_options},
        eventually,
        raw::{Connection, framed},
    },
    support::*,
};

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
    // On a busy machine a short deadline may pass before the first result.
    for (calls, timeout) in (1..).zip(timeouts()) {
        let mut stream = connection.call("SolveBatch", &[("grpc-timeout", &timeout)]).await;
        stream.send(framed(&messages(&[EASY]))).await;
        stream.send(framed(&with_options(messages(&[STALLER; 100]), for_a_minute()))).await;
        let (results, status) = stream.results().await;
        assert_eq!(status.unwrap_err().code(), Code::DeadlineExceeded);
        until_idle(&daemon).await;
        assert_eq!(daemon.handled("SolveBatch", "DeadlineExceeded"), f64::from(calls));
        if results.len() == 1 {
            return;
        }
    }
    panic!("no result came before a deadline");
}

/// Values of `grpc-timeout` that double, from a fifth of a second to most of a minute.
fn timeouts() -> impl Iterator<Item = String> {
    (0..9).map(|doublings| format!("{}m", 200 << doublings))
}

#[tokio::test]
async fn a_deadline_frees_a_stream_whose_results_go_unread() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    for (calls, timeout) in (1..).zip(timeouts()) {
        let mut stream = connection.call("SolveBatch", &[("grpc-timeout", &timeout)]).await;
        stream.send(framed(&messages(&[EASY; 16_000]))).await;
        let has_ended = || daemon.handled("SolveBatch", "DeadlineExceeded") == f64::from(calls);
        eventually("the call ends", has_ended).await;
        until_idle(&daemon).await;
        let (results, status) = stream.results().await;
        assert_eq!(status.unwrap_err().code(), Code::DeadlineExceeded);
        if !results.is_empty() {
            return;
        }
    }
    panic!("no result went unread before a deadline");
}

#[tokio::test]
async fn a_call_that_its_client_gives_up_is_never_counted_as_ok() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let counted = || ["DeadlineExceeded", "Canceled"].map(|code| daemon.handled("Solve", code));
    // A late arrival makes the client's cancel look early, and a later one is never seen.
    for doublings in 0..8 {
        let mut request = Request::new(solve_request(STALLER, for_a_minute()));
        request.set_timeout(Duration::from_millis(200 << doublings));
        client.solve(request).await.unwrap_err();
        let started = || daemon.metric("grpc_server_started_total", &[]);
        eventually("all are counted", || counted().iter().sum::<f64>() == started()).await;
        until_idle(&daemon).await;
        if counted()[0] > 0.0 {
            return;
        }
    }
    panic!("no call was counted as late");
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
    // With several threads of I/O, a cancel can arrive while the stream is reading.
    let daemon = Daemon::start(&["--workers=8"]);
    let connection = Connection::open(&daemon).await;
    for _ in 0..200 {
        let mut stream = connection.batch(&messages(&[EASY])).await;
        stream.message::<()>().await.unwrap();
        stream.cancel();
    }
    eventually("all are counted", || daemon.handled("SolveBatch", "Canceled") == 200.0).await;
}
