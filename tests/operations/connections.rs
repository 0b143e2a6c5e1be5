//! Connections that are too many, silent or abusive.

use std::{
    io::{Read, Write},
    net::TcpStream,
    process::Command,
    time::{Duration, Instant},
};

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
    support::*,
};

const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const GOAWAY: u8 = 7;

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_be_bytes()[1..], &[kind, flags], &stream.to_be_bytes(), payload]
        .concat()
}

/// A connection that has begun HTTP/2, and will answer nothing.
fn mute_socket(daemon: &Daemon) -> TcpStream {
    let mut socket = TcpStream::connect(&daemon.address).unwrap();
    socket
        .write_all(
            &[&b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"[..], &frame(SETTINGS, 0, 0, &[])].concat(),
        )
        .unwrap();
    socket
}

/// The kind of the next frame, or none if the daemon closes the socket.
fn next_frame(socket: &mut TcpStream) -> Option<u8> {
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    let mut read = |count: u32| {
        let mut bytes = Vec::new();
        socket.take(count.into()).read_to_end(&mut bytes).expect("the daemon goes on or closes");
        bytes
    };
    let [a, b, c, kind, ..] = read(9)[..] else { return None };
    read(u32::from_be_bytes([0, a, b, c]));
    Some(kind)
}

fn frames_until_closed(mut socket: TcpStream) -> Vec<u8> {
    std::iter::from_fn(|| next_frame(&mut socket)).collect()
}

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
async fn a_peer_that_ignores_pings_is_dropped_and_one_that_answers_is_kept() {
    let daemon = Daemon::start(&["--keepalive=50ms"]);
    assert!(frames_until_closed(mute_socket(&daemon)).contains(&PING));
    until_logged(&daemon, "--keepalive").await;

    // On a busy machine an answer may be late for a short interval.
    for doublings in 0..8 {
        let daemon = Daemon::start(&[&format!("--keepalive={}ms", 100 << doublings)]);
        let connection = Connection::open(&daemon).await;
        let mut stream = connection.batch(&messages(&[EASY])).await;
        tokio::time::sleep(Duration::from_millis(300 << doublings)).await;
        stream.end();
        if stream.results().await.1.is_ok() {
            return;
        }
    }
    panic!("a peer that answers pings is always dropped");
}

#[tokio::test]
async fn the_drain_says_goaway_at_its_start_and_serves_a_call_that_crosses_it() {
    const END_HEADERS: u8 = 4;
    const END_STREAM: u8 = 1;
    let mut daemon = Daemon::start(&["--drain-timeout=1h"]);
    // This stream keeps the drain going.
    let connection = Connection::open(&daemon).await;
    let stalled = stalled_stream(&connection).await;
    let mut mute = mute_socket(&daemon);
    until_gauge(&daemon, "open_connections", 2.0).await;
    eventually("it stalls", || daemon.metric("sudokud_boards_total", &[]) > 0.0).await;
    daemon.signal("TERM");
    while next_frame(&mut mute).unwrap() != GOAWAY {}

    let literal =
        |index: &[u8], value: &str| [index, &[value.len() as u8], value.as_bytes()].concat();
    let headers = [
        vec![0x83, 0x86],
        literal(&[4], "/sudoku.v1.SudokuService/Solve"),
        literal(&[15, 16], "application/grpc"),
    ];
    let request = framed(&solve_request(EASY, SolveOptions::default()));
    mute.write_all(
        &[frame(HEADERS, END_HEADERS, 1, &headers.concat()), frame(DATA, END_STREAM, 1, &request)]
            .concat(),
    )
    .unwrap();
    eventually("the call is served", || daemon.handled("Solve", "OK") == 1.0).await;

    stalled.cancel();
    assert!(tokio::task::spawn_blocking(move || daemon.wait()).await.unwrap().success());
}

#[tokio::test]
async fn a_flood_of_resets_costs_its_sender_the_connection() {
    const POST_TO_ROOT: [u8; 3] = [0x83, 0x86, 0x84];
    const END_HEADERS: u8 = 4;
    let daemon = Daemon::start(&[]);
    let start_and_cancel = |call: u32| {
        let cancel = frame(RST_STREAM, 0, 2 * call + 1, &8_u32.to_be_bytes());
        [frame(HEADERS, END_HEADERS, 2 * call + 1, &POST_TO_ROOT), cancel].concat()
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
