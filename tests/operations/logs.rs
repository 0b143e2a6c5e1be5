//! What the log says of a call, and what it leaves out.

use std::process::Command;

use serde_json::{Value, json};
use sudokud::proto::{Board, SolveOptions};

use crate::{
    common::{
        BINARY, Daemon,
        boards::EASY,
        calls::{batch, board, messages, solve},
        raw::{Connection, framed},
    },
    support::*,
};

const TRACE_ID: &str = "4bf92f3577b34da6a3ce929d0e0e4736";

/// Makes a traced stream of three boards, and gives its line in the log.
async fn line_of_a_traced_stream(format: &str) -> String {
    let daemon = Daemon::start(&["--log-format", format]);
    let connection = Connection::open(&daemon).await;
    let parent = format!("00-{TRACE_ID}-00f067aa0ba902b7-01");
    let mut stream = connection.call("SolveBatch", &[("traceparent", &parent)]).await;
    stream.send(framed(&messages(&[EASY; 3]))).await;
    stream.end();
    stream.results().await.1.unwrap();
    until_logged(&daemon, "finished").await;
    daemon.log().lines().last().unwrap().to_owned()
}

#[tokio::test]
async fn a_json_line_carries_the_calls_span() {
    let line: Value = serde_json::from_str(&line_of_a_traced_stream("json").await).unwrap();
    let peer = line["span"]["peer"].as_str().unwrap();
    assert!(peer.starts_with("127.0.0.1:"));
    let method = "sudoku.v1.SudokuService/SolveBatch";
    let span = json!({"name": "call", "method": method, "peer": peer, "trace_id": TRACE_ID, "client": "127.0.0.1", "status": "OK", "boards": 3});
    assert_eq!((&line["level"], &line["span"]), (&json!("INFO"), &span));
}

#[tokio::test]
async fn a_text_line_carries_the_calls_span_without_colour() {
    let line = line_of_a_traced_stream("text").await;
    for field in [
        "method=sudoku.v1.SudokuService/SolveBatch",
        "peer=127.0.0.1:",
        TRACE_ID,
        "status=OK",
        "boards=3",
    ] {
        assert!(line.contains(field), "{line}");
    }
    assert!(!line.contains('\x1b'));
}

#[tokio::test]
async fn nothing_is_logged_for_a_board_and_a_routine_success_only_on_request() {
    for (filter, lines) in [
        ("info", 1),
        ("info,sudokud=debug", 13),
        ("warn,sudokud::server=info,sudokud::server::transport=warn", 0),
    ] {
        let daemon = Daemon::spawn(Command::new(BINARY).arg("serve").env("RUST_LOG", filter));
        let mut client = daemon.client().await;
        for _ in 0..10 {
            assert_serves(&mut client).await;
        }
        batch(&mut client, vec![messages(&[EASY, "nonsense"]); 50]).await;
        solve(&mut client, board("nonsense"), SolveOptions::default()).await.unwrap_err();
        let unsampled = format!("00-{TRACE_ID}-00f067aa0ba902b7-00");
        let mut request = tonic::Request::new(solve_request(EASY, SolveOptions::default()));
        request.metadata_mut().insert("traceparent", unsampled.parse().unwrap());
        client.solve(request).await.unwrap();
        drop(client);
        let log = final_log(daemon);
        assert_eq!(log.contains(TRACE_ID), filter.contains("debug"), "{log}");
        let of_calls = log.lines().filter(|line| line.contains("SudokuService"));
        assert_eq!(of_calls.count(), lines, "{log}");
        assert!(log.lines().count() <= lines + 4, "{log}");
    }
}

#[tokio::test]
async fn a_callers_text_cannot_forge_a_line_or_drive_a_terminal() {
    for format in ["text", "json"] {
        let daemon = Daemon::start(&["--log-format", format]);
        let mut client = daemon.client().await;
        let hostile = "\x1b[2J\nFORGED\u{9b}\u{202e}";
        for bad in [hostile, "\u{9b}", "\u{202e}"] {
            let board = Board { id: hostile.into(), ..board(&format!("{bad}{}", &EASY[1..])) };
            solve(&mut client, board, SolveOptions::default()).await.unwrap_err();
        }
        let connection = Connection::open(&daemon).await;
        let headers =
            [("traceparent", "00-FORGED status=OK-0-01"), ("grpc-encoding", "a\tb\" status=OK")];
        connection.unary("Solve", &headers, &()).await.failure().await;
        connection.unary("/FORGED/FORGED", &[], &()).await.failure().await;

        let log = final_log(daemon);
        assert_eq!(log.matches("finished").count(), 5, "{log}");
        assert!(!log.contains("FORGED") && !log.contains("b\" status"), "{log}");
        assert!(
            log.lines().all(|line| line.is_ascii() && !line.contains(char::is_control)),
            "{log:?}"
        );
        assert!(
            format == "text" || log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok())
        );
    }
}
