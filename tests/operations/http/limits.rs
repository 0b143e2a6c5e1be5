//! Each limit, as the HTTP port meets it.

use super::*;
use crate::{
    common::{
        eventually,
        raw::{Connection, framed_bytes, gzipped},
    },
    support::*,
};

const MAX_REQUEST_BYTES: usize = 64 << 10;

fn padded(length: usize) -> String {
    let request = easy().to_string();
    " ".repeat(length - request.len()) + &request
}

/// Opens a stream that has no end, and reads none of it.
fn unread_stream(daemon: &Daemon) -> Socket {
    let request = framed_bytes(br#"{"count": 1e12, "boxRows": 2, "boxCols": 2}"#);
    let mut socket = Socket::open(daemon);
    socket.post("Generate", &[CONNECT_STREAM], request);
    socket
}

#[track_caller]
fn assert_full(answer: &Answer, words: &str) {
    answer.assert_error(429, "resource_exhausted", words);
    assert_eq!(answer.json()["details"][0]["type"], "google.rpc.RetryInfo");
    assert_eq!(answer.header("grpc-retry-pushback-ms"), Some("100"));
}

#[test]
fn an_oversize_request_is_refused_as_soon_as_that_is_known() {
    let daemon = start(&["--handshake-timeout=1h", "--stall-timeout=1h"]);
    let open = || Socket::open(&daemon);
    assert_eq!(open().post("Solve", &[JSON], padded(MAX_REQUEST_BYTES)).answer().status, 200);

    let over = padded(MAX_REQUEST_BYTES + 1);
    let (stated, chunked) = ("content-length: 99999999999", "transfer-encoding: chunked");
    let unfinished = format!("{:x}\r\n{over}", 2 * over.len());
    let bomb = &gzipped(padded(16 << 20).as_bytes())[5..];
    let answers = [
        open().post("Solve", &[JSON], &over).answer(),
        // A client that writes all before it reads must still get the answer.
        open().post("Solve", &[JSON], padded(8 << 20)).answer(),
        open().head("POST", "Solve", &[JSON, stated]).answer(),
        open().head("POST", "Solve", &[JSON, chunked]).send(unfinished).answer(),
        open().post("Solve", &[JSON, "content-encoding: gzip"], bomb).answer(),
    ];
    for answer in &answers {
        answer.assert_error(429, "resource_exhausted", "65536 bytes");
    }
    assert_eq!(answers[2].header("connection"), Some("close"));
    let web = open().head("POST", "Solve", &[GRPC_WEB, stated]).answer();
    assert!(web.text().contains("grpc-status:8\r\n"));
    assert_eq!(daemon.rejected("message_size"), 6.0);
}

#[test]
fn oversize_headers_are_refused() {
    let cookie = format!("cookie: {}", "x".repeat(17 << 10));
    assert_eq!(call(&start(&[]), "Solve", &[&cookie], &easy()).status, 431);
}

#[test]
fn deep_nesting_is_refused_where_it_leaves_the_contract() {
    let daemon = start(&[]);
    for (head, level, place) in [
        ("", "[", "column 0"),
        ("", r#"{"board":"#, "column 17"),
        (r#"{"board":{"rules":"#, "[", "column 19"),
        (r#"{"unknown":"#, "[", "column 10"),
    ] {
        let text = format!("{head}{}", level.repeat(60_000 / level.len()));
        let answer = Socket::open(&daemon).post("Solve", &[JSON], text).answer();
        answer.assert_error(400, "invalid_argument", place);
    }
}

#[test]
fn a_slow_head_or_body_is_refused_and_an_idle_connection_closed() {
    let daemon = start(&["--handshake-timeout=300ms", "--stall-timeout=1h"]);
    // The daemon starts its clocks only when all that will ever come is there.
    daemon.signal("STOP");
    let [mut head, mut body, mut idle] = [(); 3].map(|()| Socket::open(&daemon));
    head.send("POST / HTTP/1.1\r\nhost: loc");
    body.head("POST", "Solve", &[JSON, "content-length: 9"]).send("{");
    daemon.signal("CONT");

    let head = head.answer();
    assert!(head.status == 408 && head.text().contains("300ms (handshake_timeout)"));
    body.answer().assert_error(429, "resource_exhausted", "300ms (handshake_timeout)");
    assert!(idle.is_closed());
    assert_eq!(daemon.rejected("stalled"), 2.0);
}

#[tokio::test]
async fn a_stream_that_goes_unread_loses_its_connection_and_frees_what_it_held() {
    let daemon = start(&["--stall-timeout=500ms"]);
    daemon.signal("STOP");
    let _unread = unread_stream(&daemon);
    daemon.signal("CONT");
    until_started(&daemon, 1.0).await;
    for gauge in ["open_streams", "open_connections", "memory_reserved_bytes"] {
        until_gauge(&daemon, gauge, 0.0).await;
    }
    assert!(daemon.metric("sudokud_puzzles_generated_total", &[]) > 0.0);
}

#[tokio::test]
async fn the_quotas_on_calls_are_those_of_grpc() {
    let daemon = start(&["--max-unary-calls=1", "--max-streams=1"]);
    let mut client = daemon.client().await;
    let mut working = Socket::open(&daemon);
    working.post("Solve", &[JSON], endless().to_string());
    until_gauge(&daemon, "boards_in_flight", 1.0).await;
    assert_full(&call(&daemon, "Solve", &[], &easy()), "max_unary_calls");
    let refusal = client.solve(solve_request(EASY, Default::default())).await.unwrap_err();
    assert!(refusal.message().contains("max_unary_calls"));

    let _open = unread_stream(&daemon);
    until_gauge(&daemon, "open_streams", 1.0).await;
    let end = unread_stream(&daemon).answer().end_of_stream();
    assert_error(&end["error"], "resource_exhausted", "max_streams");
    assert_eq!(end["metadata"]["grpc-retry-pushback-ms"], json!(["100"]));
}

#[tokio::test]
async fn both_ports_share_the_quota_on_connections() {
    let daemon = start(&["--max-connections=1"]);
    let mut client = daemon.client().await;
    assert_serves(&mut client).await;
    let mut socket = Socket::open(&daemon);
    assert_full(&socket.post("Solve", &[JSON], easy().to_string()).answer(), "max_connections");
    assert!(socket.is_closed());
    drop((client, socket));
    until_gauge(&daemon, "open_connections", 0.0).await;
    assert_eq!(call(&daemon, "Solve", &[], &easy()).status, 200);
}

#[tokio::test]
async fn a_large_call_is_refused_while_the_memory_budget_is_spent() {
    let daemon = start(&["--max-memory=32MiB", "--max-message-bytes=16777216"]);
    let connection = Connection::open(&daemon).await;
    let mut hog = connection.call("SolveBatch", &[]).await;
    hog.send([0, 1, 0, 0, 0].as_slice().into()).await;
    let reserved = || daemon.metric("sudokud_memory_reserved_bytes", &[]);
    eventually("its 16 MiB are reserved", || reserved() > f64::from(16 << 20)).await;
    let options = json!({ "solutionLimit": 1000, "extraSolutionLimit": 1000 });
    let request = json!({ "board": { "cells": ".".repeat(625) }, "options": options });
    assert_full(&call(&daemon, "Solve", &[], &request), "max_memory");
    assert_eq!(call(&daemon, "Solve", &[], &easy()).status, 200);
}

#[test]
fn the_caps_on_options_and_boards_hold() {
    let daemon = start(&["--max-timeout=1s"]);
    for (request, words) in [
        (endless(), "options.timeout_ms"),
        (json!({ "board": { "cells": EASY, "id": "x".repeat(257) } }), "board.id"),
        (json!({ "board": { "cells": EASY, "rules": vec![json!({}); 1025] } }), "1024"),
    ] {
        call(&daemon, "Solve", &[], &request).assert_error(400, "invalid_argument", words);
    }
}
