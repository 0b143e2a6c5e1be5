//! What the HTTP port answers is what gRPC answers.

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, STANDARD_NO_PAD},
};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use sudokud::proto::{
    ExplainRequest, ExplainResponse, GenerateRequest, GenerateResponse, SolveOptions, SolveResponse,
};

use super::*;
use crate::{
    common::{
        boards::{EASY_SOLUTION, HARD},
        calls::board,
        eventually,
        raw::{framed, framed_bytes, gzipped},
    },
    support::*,
};

fn contract() -> DescriptorPool {
    DescriptorPool::decode(&include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"))[..])
        .unwrap()
}

fn from_json<M: Message + Default>(name: &str, text: &[u8]) -> M {
    let kind = contract().get_message_by_name(&format!("sudoku.v1.{name}")).unwrap();
    let message =
        DynamicMessage::deserialize(kind, &mut serde_json::Deserializer::from_slice(text));
    message.unwrap().transcode_to().unwrap()
}

#[test]
fn the_port_is_off_unless_asked_for() {
    assert_eq!(Daemon::start(&[]).http_address, None);
}

#[tokio::test]
async fn json_has_the_standard_mapping_and_counts_as_any_call() {
    let daemon = start(&[]);
    let mut socket = Socket::open(&daemon);
    for options in [json!({ "solutionLimit": 1 }), json!({ "solution_limit": "1", "rate": null })] {
        let request = json!({ "board": { "cells": EASY, "id": "<é>" }, "options": options });
        let headers = [
            "content-type: Application/JSON; charset=utf-8",
            "traceparent: 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01",
        ];
        let answer = socket.post("Solve", &headers, request.to_string()).answer();
        assert_eq!(answer.header("content-type"), Some("application/json"));
        let result = &answer.json()["result"];
        assert_eq!(
            [&result["id"], &result["outcome"], &result["solution"]],
            ["<é>", "OUTCOME_SOLVED", EASY_SOLUTION]
        );
        assert_eq!(result["stats"]["recursionCount"], "1");
    }
    assert_eq!(daemon.handled("Solve", "OK"), 2.0);
    assert_eq!(daemon.metric("sudokud_boards_total", &[]), 2.0);
    until_logged(&daemon, "4bf92f3577b34da6a3ce929d0e0e4736").await;
}

#[test]
fn every_unary_method_is_served_and_a_stream_says_how_to_call_it() {
    let daemon = start(&[]);
    for method in contract().services().flat_map(|it| it.methods().collect::<Vec<_>>()) {
        let has_board = method.input().get_field_by_name("board").is_some();
        let answer = call(&daemon, method.name(), &[], &if has_board { easy() } else { json!({}) });
        match (method.is_client_streaming(), method.is_server_streaming()) {
            (false, false) => assert_eq!(answer.status, 200, "{}", answer.text()),
            (false, true) => answer.assert_error(501, "unimplemented", "connect+json"),
            (true, _) => answer.assert_error(501, "unimplemented", "--listen"),
        }
    }
    let health = call(&daemon, "/grpc.health.v1.Health/Check", &[], &json!({}));
    assert_eq!(health.json(), json!({ "status": "SERVING" }));
    call(&daemon, "Guess", &[], &easy()).assert_error(501, "unimplemented", "no such method");
}

#[tokio::test]
async fn a_large_request_and_a_large_response_lose_nothing_in_json() {
    let daemon = start(&[]);
    let request = ExplainRequest { board: Some(board(HARD)), ..Default::default() };
    let expected = daemon.client().await.explain(request).await.unwrap().into_inner();
    assert!(expected.encoded_len() > 8192);
    let padded = format!("{HARD}{}", " ".repeat(30_000));
    let request = json!({ "board": { "cells": padded } });
    let answer = call(&daemon, "Explain", &[], &request);
    assert_eq!(from_json::<ExplainResponse>("ExplainResponse", &answer.body), expected);
    until_gauge(&daemon, "open_connections", 0.0).await;
    until_gauge(&daemon, "memory_reserved_bytes", 0.0).await;
}

#[test]
fn a_malformed_board_has_the_details_that_grpc_gives() {
    let answer = call(&start(&[]), "Solve", &[], &json!({ "board": { "cells": "123" } }));
    answer.assert_error(400, "invalid_argument", "board.cells: ");
    let detail = &answer.json()["details"][0];
    assert_eq!(detail["type"], "google.rpc.BadRequest");
    let value = STANDARD_NO_PAD.decode(detail["value"].as_str().unwrap()).unwrap();
    let detail = tonic_types::pb::BadRequest::decode(&*value).unwrap();
    assert_eq!(detail.field_violations[0].field, "board.cells");
}

#[test]
fn json_that_is_no_request_is_refused_with_its_place() {
    let daemon = start(&[]);
    let long_name = format!("{{\"{}\": 1}}", "é".repeat(9000));
    let cases: [(&[u8], &str); _] = [
        (b"", "line 1 column 0: EOF"),
        (b"{\n\"bord\": {}}", "line 2 column 6: unrecognized field name 'bord'"),
        (br#"{"board": {"cells": 5}}"#, "column 21: invalid type"),
        (br#"{"options": {"algorithm": "FAST"}}"#, "FAST"),
        (br#"{"options": {"timeoutMs": -1}}"#, "column 28"),
        (br#"{"options": {"timeoutMs": "2s"}}"#, "(in options.timeoutMs)"),
        (b"{} {}", "trailing characters"),
        (b"{\"board\": {\"id\": \"\xff\"}}", "unicode"),
        (long_name.as_bytes(), "ééé"),
    ];
    for (text, words) in cases {
        let answer = Socket::open(&daemon).post("Solve", &[JSON], text).answer();
        answer.assert_error(400, "invalid_argument", words);
        assert!(answer.body.len() < 600);
    }
    assert_eq!(daemon.handled("Solve", "InvalidArgument"), cases.len() as f64);
}

#[test]
fn an_enums_value_may_be_written_as_the_manual_and_our_files_write_it() {
    let daemon = start(&[]);
    for kind in ["RULE_KIND_CAGE", "CAGE", "cage"] {
        let rules = json!([{ "kind": kind, "cells": [0, 1], "value": 4 }, { "kind": "diagonal" }]);
        let request = json!({ "board": { "cells": "12..............", "rules": rules } });
        let detail = &call(&daemon, "Validate", &[], &request).json()["detail"];
        assert!(detail.as_str().unwrap().contains("add up to 4"), "{detail}");
    }
    let rules = json!([{ "kind": "anti_knight" }]);
    let options = json!({ "algorithm": "backtracking" });
    let request =
        json!({ "board": { "cells": ".".repeat(16), "rules": rules }, "options": options });
    let answer = call(&daemon, "Solve", &[], &request).json();
    assert_eq!(answer["result"]["stats"]["search"], "SEARCH_BACKTRACKING");

    let puzzles = |symmetry: &str, difficulty: &str| {
        let request = json!({ "seed": 7, "symmetry": symmetry, "difficulty": difficulty });
        let request = framed_bytes(request.to_string().as_bytes());
        let answer = Socket::open(&daemon).post("Generate", &[CONNECT_STREAM], request).answer();
        assert_eq!(answer.end_of_stream(), json!({}));
        let first: GenerateResponse = from_json("GenerateResponse", answer.messages()[0].1);
        first.puzzles
    };
    let expected = puzzles("SYMMETRY_ROTATE_180", "DIFFICULTY_EASY");
    assert_eq!(puzzles("rotate180", "easy"), expected);
    assert_eq!(puzzles("rotate_180", "EASY"), expected);
    assert_ne!(puzzles("diagonal", "easy"), expected);
}

#[test]
fn a_body_that_does_not_decompress_is_the_callers_fault() {
    let daemon = start(&[]);
    let whole = gzipped(easy().to_string().as_bytes()).slice(5..);
    for (encoding, body) in
        [("gzip", &b"{}"[..]), ("gzip", &whole[..whole.len() - 9]), ("zstd", &whole)]
    {
        let headers = [JSON, &format!("content-encoding: {encoding}")];
        let answer = Socket::open(&daemon).post("Solve", &headers, body).answer();
        answer.assert_error(400, "invalid_argument", "decompressing");
    }
    assert_eq!(daemon.handled("Solve", "InvalidArgument"), 3.0);
}

#[test]
fn a_timeout_that_is_not_digits_is_refused() {
    let daemon = start(&[]);
    let header = |value| format!("connect-timeout-ms: {value}");
    for value in ["", "5s", "+5", "-5", "1.5", "é"].map(header) {
        let words = "connect-timeout-ms";
        call(&daemon, "Solve", &[&value], &easy()).assert_error(400, "invalid_argument", words);
        let headers = [CONNECT_STREAM, &value];
        let answer = Socket::open(&daemon).post("Generate", &headers, framed_bytes(b"{}")).answer();
        assert_error(&answer.end_of_stream()["error"], "invalid_argument", words);
    }
    for value in ["0060000", "9999999999", "99999999999999999999999"].map(header) {
        assert_eq!(call(&daemon, "Solve", &[&value], &easy()).status, 200);
    }
}

#[test]
fn a_request_that_is_no_call_is_told_what_to_change() {
    let daemon = start(&[]);
    let form = ["content-type: application/x-www-form-urlencoded"];
    let answer = Socket::open(&daemon).post("Solve", &form, "{}").answer();
    answer.assert_error(415, "invalid_argument", "application/json");
    let answer = Socket::open(&daemon).head("GET", "Solve", &[]).answer();
    assert_eq!((answer.status, answer.header("allow")), (405, Some("POST")));
    let answer = Socket::open(&daemon).head("GET", "/../Cargo.toml", &[]).answer();
    answer.assert_error(404, "not_found", "the console is at /");
    let answer = Socket::open(&daemon).send("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").answer();
    assert!(answer.status == 505 && answer.text().contains("--listen"));
    assert_eq!(daemon.rejected("not_grpc"), 3.0);
}

#[test]
fn a_unary_call_may_be_binary_compressed_chunked_or_grpc_web() {
    let daemon = start(&[]);
    let mut socket = Socket::open(&daemon);
    let request = solve_request(EASY, SolveOptions::default());
    let solution = |bytes: &[u8]| SolveResponse::decode(bytes).unwrap().result.unwrap().solution;

    let binary = ["content-type: application/proto"];
    let answer = socket.post("Solve", &binary, request.encode_to_vec()).answer();
    assert_eq!(solution(&answer.body), EASY_SOLUTION);

    let text = easy().to_string();
    let packed = &gzipped(text.as_bytes())[5..];
    let answer = socket.post("Solve", &[JSON, "content-encoding: gzip"], packed).answer();
    assert_eq!(answer.json()["result"]["solution"], EASY_SOLUTION);

    socket.head("POST", "Solve", &[JSON, "transfer-encoding: chunked"]);
    let chunks: String = text.chars().map(|it| format!("1\r\n{it}\r\n")).collect();
    let answer = socket.send(chunks + "0\r\n\r\n").answer();
    assert_eq!(answer.json()["result"]["solution"], EASY_SOLUTION);

    let binary = socket.post("Solve", &[GRPC_WEB], framed(&request)).answer();
    let as_text = ["content-type: application/grpc-web-text"];
    let mut text = socket.post("Solve", &as_text, STANDARD.encode(framed(&request))).answer();
    text.body = text.body.chunks(4).flat_map(|it| STANDARD.decode(it).unwrap()).collect();
    for answer in [binary, text] {
        let [(0, message), (0x80, trailers)] = answer.messages()[..] else { panic!() };
        assert_eq!(solution(message), EASY_SOLUTION);
        assert_eq!(trailers, b"grpc-status:0\r\n");
    }
}

#[test]
fn a_body_that_is_not_one_whole_message_fails_as_in_grpc() {
    let daemon = start(&[]);
    let one = framed(&solve_request(EASY, SolveOptions::default()));
    let (two, flagged) = (one.repeat(2), [&[7], &one[1..]].concat());
    for (body, code) in [(&[][..], 12), (&two, 12), (&one[..3], 3), (&one[..9], 3), (&flagged, 3)] {
        let answer = Socket::open(&daemon).post("Solve", &[GRPC_WEB], body).answer();
        assert!(answer.text().contains(&format!("grpc-status:{code}\r\n")), "{}", answer.text());
    }
}

#[tokio::test]
async fn generate_streams_the_same_puzzles_by_every_protocol() {
    let daemon = start(&[]);
    let request = GenerateRequest { count: 1500, seed: Some(7), ..Default::default() };
    let mut stream = daemon.client().await.generate(request).await.unwrap().into_inner();
    let mut expected = Vec::new();
    while let Some(response) = stream.message().await.unwrap() {
        expected.extend(response.puzzles);
    }
    assert_eq!(expected.len(), 1500);

    let mut socket = Socket::open(&daemon);
    let web = socket.post("Generate", &[GRPC_WEB], framed(&request)).answer();
    let request = framed_bytes(br#"{"count": 1500, "seed": "7"}"#);
    let connect = socket.post("Generate", &[CONNECT_STREAM], request).answer();
    assert_eq!(connect.end_of_stream(), json!({}));
    let puzzles = |answer: &Answer, decode: fn(&[u8]) -> GenerateResponse| {
        let messages = answer.messages().into_iter().filter(|(flag, _)| *flag == 0);
        messages.flat_map(|(_, message)| decode(message).puzzles).collect::<Vec<_>>()
    };
    assert_eq!(puzzles(&web, |it| Message::decode(it).unwrap()), expected);
    assert_eq!(puzzles(&connect, |it| from_json("GenerateResponse", it)), expected);
}

#[tokio::test]
async fn a_deadline_or_a_closed_connection_stops_the_work() {
    let daemon = start(&[]);
    let answer = call(&daemon, "Solve", &["connect-timeout-ms: 50"], &endless());
    answer.assert_error(504, "deadline_exceeded", "deadline");
    until_idle(&daemon).await;

    let mut socket = Socket::open(&daemon);
    socket.post("Solve", &[JSON], endless().to_string());
    until_gauge(&daemon, "boards_in_flight", 1.0).await;
    drop(socket);
    eventually("the call is cancelled", || daemon.handled("Solve", "Canceled") == 1.0).await;
    until_idle(&daemon).await;
}

#[tokio::test]
async fn the_drain_closes_idle_connections_and_answers_open_calls() {
    let mut daemon = start(&["--drain-timeout=1h", "--handshake-timeout=1h", "--stall-timeout=1h"]);
    let [mut idle, mut arriving, mut working] = [(); 3].map(|()| Socket::open(&daemon));
    assert_eq!(idle.head("GET", "/", &[]).answer().status, 200);
    let request = easy().to_string();
    arriving.head("POST", "Solve", &[JSON, &format!("content-length: {}", request.len())]);
    working.post("Solve", &[JSON], endless().to_string());
    until_started(&daemon, 2.0).await;

    daemon.signal("TERM");
    assert!(idle.is_closed());
    assert_eq!(arriving.send(request).answer().json()["result"]["solution"], EASY_SOLUTION);
    assert!(arriving.is_closed());
    daemon.signal("TERM");
    working.answer().assert_error(503, "unavailable", "shutting down");
    assert!(daemon.wait().success());
}

#[test]
fn a_small_batch_is_one_post_and_may_be_larger_than_a_single_call() {
    let daemon = start(&[]);
    let boards = vec![json!({ "cells": EASY }); 1024];
    let solved = call(&daemon, "SolveMany", &[], &json!({ "boards": boards })).json();
    assert_eq!(solved["results"].as_array().unwrap().len(), 1024);
    assert_eq!(solved["results"][1023]["solution"], EASY_SOLUTION);

    let items = json!([{ "board": { "cells": EASY }, "answer": EASY_SOLUTION }]);
    let judged = call(&daemon, "ValidateMany", &[], &json!({ "items": items })).json();
    assert_eq!(judged["results"][0]["response"]["valid"], true, "{judged}");

    let made = call(&daemon, "GenerateMany", &[], &json!({})).json();
    assert_eq!(made["puzzles"].as_array().map(Vec::len), Some(1), "{made}");

    let too_many = vec![json!({ "cells": EASY }); 1025];
    let refusal = call(&daemon, "SolveMany", &[], &json!({ "boards": too_many }));
    refusal.assert_error(429, "resource_exhausted", "SolveBatch");
}
