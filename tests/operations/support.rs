//! Requests and checks that several topics use.

use std::{process::Output, time::Duration};

use sudokud::proto::{SolveOptions, SolveRequest, SolveResult};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::common::{
    Daemon,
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
