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
        raw::Connection,
    },
    support::*,
};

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

/// The kinds of the frames that arrive until the daemon closes the socket.
fn frames_until_closed(mut socket: TcpStream) -> Vec<u8> {
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    let mut bytes = Vec::new();
    socket.read_to_end(&mut bytes).expect("the daemon closes the socket");
    let (mut rest, mut kinds) = (&bytes[..], Vec::new());
    while let [a, b, c, kind, ..] = *rest {
        kinds.push(kind);
        rest = &rest[9 + u32::from_be_bytes([0, a, b, c]) as usize..];
    }
    kinds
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
    let daemon = Daemon::start(&["--keepalive=1s"]);
    let connection = Connection::open(&daemon).await;
    let mut stream = connection.batch(&messages(&[EASY])).await;
    stream.message::<()>().await.unwrap();

    let mute = mute_socket(&daemon);
    let frames = tokio::task::spawn_blocking(|| frames_until_closed(mute)).await.unwrap();
    assert!(frames.contains(&PING));
    until_logged(&daemon, "--keepalive").await;
    stream.end();
    stream.results().await.1.unwrap();
}

#[tokio::test]
async fn shutdown_says_goaway_before_it_closes_a_socket() {
    let mut daemon = Daemon::start(&[]);
    let mute = mute_socket(&daemon);
    until_gauge(&daemon, "open_connections", 1.0).await;
    daemon.signal("TERM");
    assert!(frames_until_closed(mute).contains(&GOAWAY));
    assert!(daemon.wait().success());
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
