//! SIGTERM and SIGINT.

use std::{
    net::TcpStream,
    time::{Duration, Instant},
};

use tonic::Code;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use crate::{
    common::{
        Daemon,
        boards::{EASY, HARD, STALLER, shuffles},
        calls::{batch, drain, for_a_minute, messages, packed, results, with_options},
        eventually,
        raw::{Connection, framed},
    },
    http,
    support::*,
};

#[tokio::test]
async fn a_signal_in_mid_stream_gives_an_unbroken_run_of_results_and_then_unavailable() {
    let boards = [shuffles(EASY, 950), shuffles(HARD, 50)].concat();
    for (signal, request) in [("TERM", packed(&boards, (3, 3))), ("INT", messages(&boards))] {
        let mut daemon = Daemon::start(&["--drain-timeout=1m"]);
        let endless = tokio_stream::iter(std::iter::repeat(request));
        let mut responses = daemon.client().await.solve_batch(endless).await.unwrap().into_inner();
        let mut all = Vec::new();
        while all.len() < 5000 {
            all.extend(results(responses.message().await.unwrap().unwrap()));
        }
        daemon.signal(signal);
        let (rest, status) = drain(&mut responses).await;
        all.extend(rest);
        assert_answered_in_order(&boards, &all);
        assert_status(&status.unwrap_err(), Code::Unavailable, "shutting down");
        assert!(daemon.wait().success());
        let log = daemon.log();
        assert!(
            log.contains(&format!("\"boards\":{},", all.len())) && !log.contains("cutting short"),
            "{log}"
        );
    }
}

#[tokio::test]
async fn the_drain_turns_health_off_and_answers_what_was_taken() {
    let mut daemon = Daemon::start(&[
        "--workers=1",
        "--max-boards-per-stream=65536",
        "--max-boards-in-flight=65536",
        "--drain-timeout=1m",
    ]);
    let mut health = HealthClient::new(daemon.channel().await);
    let mut watch = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    let connection = Connection::open(&daemon).await;
    let mut stream = stalled_stream(&connection).await;
    let taken = || {
        daemon.metric("sudokud_boards_total", &[]) + daemon.metric("sudokud_boards_in_flight", &[])
    };
    eventually("the boards are taken", || taken() == 40_000.0).await;

    daemon.signal("TERM");
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!(watch.message().await.unwrap_err().code(), Code::Unavailable);
    assert!(daemon.get("/readyz").contains(" 503 ") && daemon.get("/healthz").contains(" 200 "));

    let (results, status) = stream.results().await;
    assert_eq!((results.len(), status.unwrap_err().code()), (40_000, Code::Unavailable));
    assert!(daemon.wait().success());
}

#[tokio::test]
async fn in_the_shutdown_delay_the_daemon_is_not_ready_and_serves_everything() {
    let mut daemon = http::start(&["--shutdown-delay=1h"]);
    let mut health = HealthClient::new(daemon.channel().await);
    let mut watch = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    let connection = Connection::open(&daemon).await;
    let mut open = connection.batch(&messages(&[EASY])).await;
    open.message::<()>().await.unwrap();

    daemon.signal("TERM");
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    let checked = health.check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(checked.get_ref().status(), ServingStatus::NotServing);
    assert!(daemon.get("/readyz").contains(" 503 ") && daemon.get("/healthz").contains(" 200 "));

    let mut client = daemon.client().await;
    assert_serves(&mut client).await;
    assert_eq!(batch(&mut client, vec![messages(&[EASY])]).await.len(), 1);
    assert_eq!(http::call(&daemon, "Solve", &[], &http::easy()).status, 200);
    open.send(framed(&messages(&[EASY]))).await;
    assert_eq!(open.message::<()>().await.unwrap(), Some(()));

    // The second signal ends the delay, and leaves the drain its time.
    daemon.signal("TERM");
    assert_eq!(watch.message().await.unwrap_err().code(), Code::Unavailable);
    assert_eq!(open.failure().await.code(), Code::Unavailable);
    assert!(daemon.wait().success());
    assert!(!daemon.log().contains("cutting short"));
}

#[test]
fn the_drain_follows_the_shutdown_delay_by_itself() {
    let daemon = Daemon::start(&["--shutdown-delay=300ms"]);
    let start = Instant::now();
    assert!(final_log(daemon).contains("draining"));
    assert!(start.elapsed() >= Duration::from_millis(300));
}

#[tokio::test]
async fn an_idle_stream_a_health_watch_and_a_silent_socket_do_not_hold_up_the_exit() {
    let mut daemon = Daemon::start(&["--drain-timeout=1m"]);
    let _silent = [&daemon.address, &daemon.metrics_address]
        .map(|address| TcpStream::connect(address).unwrap());
    let connection = Connection::open(&daemon).await;
    let mut calls = [
        connection.batch(&messages(&[EASY])).await,
        connection.unary(HEALTH_WATCH, &[], &()).await,
    ];
    for call in &mut calls {
        call.message::<()>().await.unwrap();
    }
    daemon.signal("TERM");
    for call in &mut calls {
        assert_eq!(call.failure().await.code(), Code::Unavailable);
    }
    assert!(daemon.wait().success());
    assert!(!daemon.log().contains("cutting short"));
}

#[tokio::test]
async fn the_drain_deadline_or_a_second_signal_ends_whatever_is_left() {
    for (flag, is_hurried) in [("--drain-timeout=200ms", false), ("--drain-timeout=1h", true)] {
        let mut daemon = Daemon::start(&[flag]);
        let connection = Connection::open(&daemon).await;
        let mut slow = [
            connection.batch(&with_options(messages(&[STALLER; 9]), for_a_minute())).await,
            connection.unary("Solve", &[], &solve_request(STALLER, for_a_minute())).await,
        ];
        until_gauge(&daemon, "boards_in_flight", 10.0).await;
        let _unread = stalled_stream(&connection).await;
        eventually("it stalls", || daemon.metric("sudokud_boards_total", &[]) > 0.0).await;

        daemon.signal("TERM");
        if is_hurried {
            until_logged(&daemon, "draining").await;
            daemon.signal("INT");
        }
        for call in &mut slow {
            assert_status(&call.failure().await, Code::Unavailable, "shutting down");
        }
        assert!(daemon.wait().success());
        assert!(daemon.log().contains("cutting short"));
    }
}
