//! Connections that are too many, silent or abusive.

use std::{io::Write, net::TcpStream, process::Command, time::Instant};

use sudokud::proto::{GetStatusRequest, SolveOptions};
use tonic::Code;

use crate::{
    common::{
        BINARY, Daemon,
        boards::EASY,
        calls::{board, messages, solve},
        eventually,
        raw::{Connection, framed},
    },
    frames::*,
    support::*,
};

#[tokio::test]
async fn a_connection_over_the_limit_is_told_so_and_gets_in_when_there_is_room() {
    let daemon = Daemon::start(&["--max-connections=1"]);
    let first = Connection::open(&daemon).await;
    until_gauge(&daemon, "open_connections", 1.0).await;
    let mut second = daemon.client().await;
    let status = solve(&mut second, board(EASY), SolveOptions::default()).await.unwrap_err();
    assert_status(&status, Code::ResourceExhausted, "limit of 1 connections (max_connections)");
    assert_eq!(daemon.rejected("connections"), 1.0);

    drop(first);
    until_gauge(&daemon, "open_connections", 0.0).await;
    assert_serves(&mut second).await;
}

#[tokio::test]
async fn a_connection_may_open_as_many_calls_as_the_quotas_hold_and_no_more() {
    let daemon = Daemon::start(&["--max-streams=3", "--max-unary-calls=5", "--max-connections=7"]);
    let connection = Connection::open(&daemon).await;
    connection.unary("GetStatus", &[], &GetStatusRequest {}).await.message::<()>().await.unwrap();
    assert_eq!(connection.max_calls(), 3 + 5 + 256 + (7 + 64));
}

#[tokio::test]
async fn a_peer_that_never_speaks_is_dropped() {
    let daemon = Daemon::start(&["--handshake-timeout=100ms"]);
    assert_eq!(frames_until_closed(TcpStream::connect(&daemon.address).unwrap()), [SETTINGS]);
    until_logged(&daemon, "--handshake-timeout").await;
}

#[tokio::test]
async fn a_peer_that_ignores_pings_is_dropped() {
    let daemon = Daemon::start(&["--keepalive=50ms"]);
    assert!(frames_until_closed(mute_socket(&daemon)).contains(&PING));
    until_logged(&daemon, "--keepalive").await;
}

#[test]
fn a_peer_that_answers_a_ping_is_kept_until_the_next() {
    let daemon = Daemon::start(&["--keepalive=3s"]);
    let mut socket = mute_socket(&daemon);
    answer_next_ping(&mut socket);
    until_frame(&mut socket, PING);
}

#[test]
fn an_old_connection_gets_a_goaway_and_ends_only_with_its_last_call() {
    let daemon = Daemon::start(&["--max-connection-age=1ms"]);
    let mut socket = mute_socket(&daemon);
    until_frame(&mut socket, GOAWAY);
    // This stream was on its way. The answer to the ping says that no other is.
    socket.write_all(&start_call(1, "SolveBatch", &[])).unwrap();
    answer_next_ping(&mut socket);
    let (last_stream, no_error) = (1_u32.to_be_bytes(), [0; 4]);
    assert_eq!(until_frame(&mut socket, GOAWAY), [last_stream, no_error].concat());

    for flags in [0, 0, END_STREAM] {
        socket.write_all(&frame(DATA, flags, 1, &framed(&messages(&[EASY])))).unwrap();
        until_frame(&mut socket, DATA);
    }
    assert!(frames_until_closed(socket).contains(&HEADERS));
    assert_eq!(daemon.handled("SolveBatch", "OK"), 1.0);
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn each_worker_has_a_thread_for_the_sockets() {
    for workers in [1, 5] {
        let daemon = Daemon::start(&[&format!("--workers={workers}")]);
        let threads = std::fs::read_dir(format!("/proc/{}/task", daemon.pid())).unwrap();
        let names = threads.flat_map(|it| std::fs::read_to_string(it.unwrap().path().join("comm")));
        assert_eq!(names.filter(|name| name == "sockets\n").count(), workers);
        let mut clients = Vec::new();
        for _ in 0..workers {
            clients.push(daemon.client().await);
            assert_serves(clients.last_mut().unwrap()).await;
        }
    }
}

#[tokio::test]
async fn the_drain_says_goaway_at_its_start_and_serves_a_call_that_crosses_it() {
    let mut daemon = Daemon::start(&["--drain-timeout=1h"]);
    let (stalled, _connection) = hold_the_drain(&daemon).await;
    let mut mute = mute_socket(&daemon);
    until_gauge(&daemon, "open_connections", 2.0).await;
    daemon.signal("TERM");
    until_frame(&mut mute, GOAWAY);

    let request = framed(&solve_request(EASY, SolveOptions::default()));
    mute.write_all(&[start_call(1, "Solve", &[]), frame(DATA, END_STREAM, 1, &request)].concat())
        .unwrap();
    eventually("the call is served", || daemon.handled("Solve", "OK") == 1.0).await;

    stalled.cancel();
    assert!(tokio::task::spawn_blocking(move || daemon.wait()).await.unwrap().success());
}

#[tokio::test]
async fn a_flood_of_resets_costs_its_sender_the_connection() {
    const POST_TO_ROOT: [u8; 3] = [0x83, 0x86, 0x84];
    let daemon = Daemon::start(&[]);
    let start_and_cancel = |call: u32| {
        [frame(HEADERS, END_HEADERS, 2 * call + 1, &POST_TO_ROOT), cancel(2 * call + 1)].concat()
    };
    let mut socket = mute_socket(&daemon);
    // The write fails if the daemon hangs up in the middle of it.
    let _ = socket.write_all(&(0..20_000).flat_map(start_and_cancel).collect::<Vec<_>>());
    until_logged(&daemon, "excessive load").await;
    assert_serves(&mut daemon.client().await).await;
}

#[tokio::test]
async fn out_of_descriptors_the_daemon_pauses_and_then_recovers() {
    let script = "ulimit -n 32 && exec \"$0\" serve --workers=1";
    let daemon = Daemon::spawn(Command::new("sh").args(["-c", script, BINARY]));
    let start = Instant::now();
    let sockets: Vec<_> = (0..40).map(|_| TcpStream::connect(&daemon.address).unwrap()).collect();
    let warnings = || daemon.log().matches("cannot accept a connection").count();
    eventually("it has failed three times", || warnings() >= 3).await;
    // Each of the two listeners tries four times a second.
    assert!(warnings() as f64 <= 2.0 + 8.0 * start.elapsed().as_secs_f64());
    drop(sockets);
    assert_serves(&mut daemon.client().await).await;
}
