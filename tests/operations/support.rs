//! Requests and checks that several topics use.

use std::{
    process::{Command, Output, Stdio},
    thread,
    time::{Duration, Instant},
};

use sudokud::proto::{SolveOptions, SolveRequest, SolveResult};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::common::{
    Daemon, PATIENCE,
    boards::{EASY, EASY_SOLUTION, solves},
    calls::{Client, board, packed, solve},
    eventually,
    raw::{Call, Connection},
};

pub const HEALTH_WATCH: &str = "/grpc.health.v1.Health/Watch";

pub fn solve_request(cells: &str, options: SolveOptions) -> SolveRequest {
    SolveRequest { board: Some(board(cells)), options: Some(options) }
}

pub async fn assert_serves(client: &mut Client) {
    let result = solve(client, board(EASY), SolveOptions::default()).await.unwrap();
    assert_eq!(result.solution, EASY_SOLUTION);
}

/// Checks that `results` answer the first of `boards`, which repeat for ever, once each and in order.
pub fn assert_answered_in_order(boards: &[impl AsRef<str>], results: &[SolveResult]) {
    for ((index, result), board) in results.iter().enumerate().zip(boards.iter().cycle()) {
        assert_eq!(result.index, index as u64);
        assert!(
            solves(board.as_ref().as_bytes(), result.solution.as_bytes(), (3, 3)),
            "{result:?}"
        );
    }
}

#[track_caller]
pub fn assert_status(status: &Status, code: Code, words: &str) {
    assert!(status.code() == code && status.message().contains(words), "{status:?}");
}

/// Checks a refusal that comes with retry advice.
#[track_caller]
pub fn assert_full(status: &Status, words: &str) {
    assert_status(status, Code::ResourceExhausted, words);
    assert_eq!(
        status.get_details_retry_info().unwrap().retry_delay,
        Some(Duration::from_millis(100))
    );
    assert_eq!(status.metadata().get("grpc-retry-pushback-ms").unwrap(), "100");
}

/// Opens a stream that has far more results than its window takes, and reads none.
pub async fn stalled_stream(connection: &Connection) -> Call {
    connection.batch(&packed(&[EASY; 40_000], (3, 3))).await
}

/// Keeps a drain from ending before its timeout, for as long as the result is held.
pub async fn hold_the_drain(daemon: &Daemon) -> (Call, Connection) {
    let before = daemon.metric("sudokud_boards_total", &[]);
    let connection = Connection::open(daemon).await;
    let stream = stalled_stream(&connection).await;
    eventually("it stalls", || daemon.metric("sudokud_boards_total", &[]) > before).await;
    (stream, connection)
}

/// The whole log, once the daemon has stopped.
pub fn final_log(mut daemon: Daemon) -> String {
    daemon.signal("TERM");
    assert!(daemon.wait().success());
    daemon.log()
}

pub async fn until_gauge(daemon: &Daemon, name: &str, value: f64) {
    let name = format!("sudokud_{name}");
    eventually(&format!("{name} is {value}"), || daemon.metric(&name, &[]) == value).await;
}

pub async fn until_idle(daemon: &Daemon) {
    eventually("the daemon is idle", || daemon.is_idle()).await;
}

pub async fn until_logged(daemon: &Daemon, words: &str) {
    eventually(&format!("the log has {words:?}"), || daemon.log().contains(words)).await;
}

/// The standard output of a command that must have succeeded.
#[track_caller]
pub fn success(output: std::io::Result<Output>) -> String {
    let output = output.expect("the program is installed");
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success(), "{}\n{stdout}{stderr}", output.status);
    stdout
}

/// Checks that `sudokud serve` refuses to start, in one line that has each of `words`. Gives the line.
#[track_caller]
pub fn assert_cannot_start(serve: &mut Command, words: &[&str]) -> String {
    let free_ports = ["SUDOKUD_LISTEN", "SUDOKUD_METRICS_LISTEN"].map(|name| (name, "127.0.0.1:0"));
    serve.envs(free_ports).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, start) = (serve.spawn().unwrap(), Instant::now());
    while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    let line = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_one_line_failure(output, words);
    line
}

/// Checks that a command failed with status 2 and one line that has each of `words`.
#[track_caller]
pub fn assert_one_line_failure(output: Output, words: &[&str]) {
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), error.lines().count()), (Some(2), 1), "{error}");
    assert!(
        error.starts_with("sudokud: ") && words.iter().all(|word| error.contains(word)),
        "{error}"
    );
    assert!(output.stdout.is_empty());
}
