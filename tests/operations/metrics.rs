//! The endpoints on the metrics port.

use std::{
    collections::BTreeSet,
    io::{Read, Write},
    net::TcpStream,
    process::Command,
    time::SystemTime,
};

use openmetrics_parser::{OpenMetricsValue, openmetrics::parse_openmetrics};
use sudokud::proto::{SolveBatchResponse, SolveOptions};

use crate::{
    common::{
        BINARY, Daemon,
        boards::{EASY, HARD, STALLER, shuffles},
        calls::{batch, board, for_a_minute, messages, solve, try_batch, with_options},
        eventually,
        raw::{Connection, framed},
    },
    support::*,
};

fn exchange(daemon: &Daemon, request: &str) -> String {
    let mut socket = TcpStream::connect(&daemon.metrics_address).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    response
}

#[tokio::test]
async fn metrics_move_while_a_stream_is_open() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    let mut stream = connection.call("SolveBatch", &[]).await;
    let (mut boards, mut recursions) = (0, 0);
    for sent in [10, 20, 30] {
        stream.send(framed(&messages(&shuffles(HARD, 10)))).await;
        while boards < sent {
            let response: SolveBatchResponse = stream.message().await.unwrap().unwrap();
            boards += response.results.len();
            recursions += response
                .results
                .iter()
                .map(|result| result.stats.unwrap().recursion_count)
                .sum::<u64>();
        }
        let nine = |name| daemon.metric(name, &["side=\"9\""]);
        assert_eq!(nine("sudokud_boards_total"), sent as f64);
        assert_eq!(nine("sudokud_board_solve_seconds_count"), sent as f64);
        assert_eq!(nine("sudokud_board_recursions_sum"), recursions as f64);
        assert_eq!(daemon.metric("sudokud_open_streams", &[]), 1.0);
    }
    assert!(daemon.metric("sudokud_worker_busy_seconds_total", &[]) > 0.0);
    assert!(daemon.metric("sudokud_queue_wait_seconds_count", &[]) >= 3.0);
    assert_eq!(daemon.metric("grpc_server_started_total", &["SolveBatch", "bidi_stream"]), 1.0);
    assert_eq!(daemon.metric("grpc_server_handled_total", &[]), 0.0);
}

#[tokio::test]
async fn a_streams_code_comes_from_its_trailers_and_a_boards_outcome_from_its_result() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    batch(&mut client, vec![messages(&[EASY, "nonsense", "11..............", &".".repeat(36)])])
        .await;
    let bad = with_options(messages(&[EASY]), SolveOptions { algorithm: 99, ..Default::default() });
    try_batch(&mut client, vec![messages(&[EASY]), bad]).await.1.unwrap_err();
    solve(&mut client, board("nonsense"), SolveOptions::default()).await.unwrap_err();

    let handled =
        [("SolveBatch", "OK"), ("SolveBatch", "InvalidArgument"), ("Solve", "InvalidArgument")];
    assert_eq!(handled.map(|(method, code)| daemon.handled(method, code)), [1.0; 3]);
    assert_eq!(daemon.metric("grpc_server_handling_seconds_count", &[]), 3.0);
    let boards = |(outcome, side)| {
        daemon.metric("sudokud_boards_total", &[&format!("outcome=\"{outcome}\",side=\"{side}\"")])
    };
    let kinds = [("unique", "9"), ("malformed", "unknown"), ("conflict", "4"), ("multiple", "6")];
    assert_eq!(kinds.map(boards), [2.0, 1.0, 1.0, 1.0]);
}

#[test]
fn the_classic_format_is_the_default_and_open_metrics_is_there_for_the_asking() {
    let daemon = Daemon::start(&[]);
    let classic = daemon.get("/metrics");
    assert!(classic.contains("content-type: text/plain; version=0.0.4"));
    assert!(
        classic.contains("# TYPE sudokud_boards_total counter\n") && !classic.contains("# EOF")
    );

    let open =
        exchange(&daemon, "GET /metrics HTTP/1.0\r\nAccept: application/openmetrics-text\r\n\r\n");
    assert!(open.contains("content-type: application/openmetrics-text"));
    assert!(open.contains("# TYPE sudokud_boards counter\n") && open.ends_with("# EOF\n"));
}

#[tokio::test]
async fn an_open_metrics_parser_reads_the_page_and_every_histogram_is_unbounded() {
    let daemon = Daemon::start(&[]);
    batch(&mut daemon.client().await, vec![messages(&[EASY, "nonsense", &".".repeat(36)])]).await;
    let response =
        exchange(&daemon, "GET /metrics HTTP/1.0\r\nAccept: application/openmetrics-text\r\n\r\n");
    let page = parse_openmetrics(response.split_once("\r\n\r\n").unwrap().1).unwrap();

    let mut histograms = BTreeSet::new();
    for (name, family) in &page.families {
        for sample in family.iter_samples() {
            if let OpenMetricsValue::Histogram(histogram) = &sample.value {
                assert_eq!(histogram.buckets.last().unwrap().upper_bound, f64::INFINITY, "{name}");
                histograms.insert(name);
            }
        }
    }
    assert_eq!(histograms.len(), 4, "{histograms:?}");
}

#[test]
fn other_paths_and_methods_get_their_own_status() {
    let daemon = Daemon::start(&[]);
    let _silent = TcpStream::connect(&daemon.metrics_address).unwrap();
    for (request, status) in [
        ("GET /healthz", "200"),
        ("HEAD /readyz", "200"),
        ("GET /", "404"),
        ("POST /metrics", "405"),
        ("?", "400"),
    ] {
        let response = exchange(&daemon, &format!("{request} HTTP/1.0\r\n\r\n"));
        assert_eq!(response.split(' ').nth(1), Some(status), "{request}");
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
async fn process_metrics_describe_the_process() {
    let before = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
    let script = "ulimit -n 200 && exec \"$0\" serve --workers=2";
    let daemon = Daemon::spawn(Command::new("sh").args(["-c", script, BINARY]));
    let process = |name| daemon.metric(&format!("process_{name}"), &[]);
    assert!((before..before + 60.0).contains(&process("start_time_seconds")));
    assert_eq!(process("max_fds"), 200.0);
    assert!(process("threads") >= 3.0);
    let resident = process("resident_memory_bytes");
    assert!(1e6 < resident && resident < process("virtual_memory_bytes"));

    let _sockets: Vec<_> = (0..50).map(|_| TcpStream::connect(&daemon.address).unwrap()).collect();
    until_gauge(&daemon, "open_connections", 50.0).await;
    assert!((50.0..80.0).contains(&process("open_fds")));

    let connection = Connection::open(&daemon).await;
    let slow = solve_request(STALLER, for_a_minute());
    let _call = connection.unary("Solve", &[], &slow).await;
    eventually("it has used the processor", || process("cpu_seconds_total") > 0.1).await;
}
