//! Connections that carry several requests, end early, or grow old.

use std::net::Shutdown;

use super::*;
use crate::support::*;

const HEALTH_CHECK: &str = "/grpc.health.v1.Health/Check";

/// A whole request in JSON, for a client that sends several in one write.
fn request(method: &str, body: &Value) -> String {
    let mut socket = Socket::over(std::io::Cursor::new(Vec::new()));
    socket.post(method, &[JSON], body.to_string());
    String::from_utf8(socket.0.into_inner().into_inner()).unwrap()
}

#[tokio::test]
async fn a_close_after_further_bytes_stops_the_search_and_starts_no_other() {
    let daemon = start(&[]);
    let search = request("Solve", &endless());
    let tails = ["\r\n".to_owned(), "P".to_owned(), search.clone(), search.repeat(200)];
    let mut calls = 0.0;
    for tail in &tails {
        for (with_the_request, later) in [(&**tail, ""), ("", &**tail)] {
            let mut socket = Socket::open(&daemon);
            socket.send(format!("{search}{with_the_request}"));
            until_gauge(&daemon, "boards_in_flight", 1.0).await;
            socket.send(later);
            drop(socket);
            calls += 1.0;
            eventually("it is cancelled", || daemon.handled("Solve", "Canceled") == calls).await;
            until_gauge(&daemon, "open_connections", 0.0).await;
            until_idle(&daemon).await;
            assert_eq!(daemon.metric("grpc_server_started_total", &[]), calls);
        }
    }
}

#[tokio::test]
async fn a_client_that_has_already_gone_has_only_its_first_request_started() {
    let daemon = start(&[]);
    daemon.signal("STOP");
    Socket::open(&daemon).send(request(HEALTH_CHECK, &json!({})).repeat(5));
    daemon.signal("CONT");
    until_started(&daemon, 1.0).await;
    until_gauge(&daemon, "open_connections", 0.0).await;
    assert_eq!(daemon.metric("grpc_server_started_total", &[]), 1.0);
}

#[test]
fn pipelined_requests_are_answered_in_order_however_many_are_sent_ahead() {
    let daemon = start(&[]);
    let mut output = connect(&daemon);
    let mut input = Socket::over(output.try_clone().unwrap());
    let ids = || (0..1000).map(|id| format!("{id:0200}"));
    let with_id = |id| request("Solve", &json!({ "board": { "cells": EASY, "id": id } }));
    // Some old clients end a body with a line break that its length does not count.
    let requests: String = ids().map(|id| with_id(id) + "\r\n").collect();
    let writer = std::thread::spawn(move || output.write_all(requests.as_bytes()));
    for id in ids() {
        assert_eq!(input.answer().json()["result"]["id"], id);
    }
    writer.join().unwrap().unwrap();
}

#[test]
fn a_client_that_closes_its_sending_half_gets_an_answer_that_needs_no_search() {
    let daemon = start(&[]);
    for tail in ["", "\r\n"] {
        daemon.signal("STOP");
        let mut socket = Socket::open(&daemon);
        socket.send("GET /icon.svg HTTP/1.1\r\nhost: localhost\r\n\r\n").send(tail);
        socket.0.get_ref().shutdown(Shutdown::Write).unwrap();
        daemon.signal("CONT");
        assert!(socket.answer().text().starts_with("<svg"));
        assert!(socket.is_closed());
    }
}

#[tokio::test]
async fn an_old_connection_ends_with_its_next_response_and_never_while_it_is_idle() {
    let daemon = start(&["--max-connection-age=20ms", "--handshake-timeout=1h", "--workers=1"]);
    let is_told_to_close = |socket: &mut Socket| {
        let answer = socket.post("Solve", &[JSON], easy().to_string()).answer();
        assert_eq!(answer.status, 200);
        answer.header("connection") == Some("close")
    };
    let mut idle = Socket::open(&daemon);
    // Two whole lives are longer than any one, whatever the jitter.
    for _ in 0..2 {
        let mut busy = Socket::open(&daemon);
        eventually("the connection is old", || is_told_to_close(&mut busy)).await;
        assert!(busy.is_closed());
    }
    assert!(is_told_to_close(&mut idle) && idle.is_closed());
}
