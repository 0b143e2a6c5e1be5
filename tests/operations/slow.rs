//! One client's slow work locks nobody out.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use sudokud::proto::{
    Board, ExplainRequest, Outcome, Rule, RuleKind, SolveOptions, SolveResponse,
    ValidateBatchRequest, ValidateRequest,
};
use tokio::time::{Duration, timeout};

use crate::{
    common::{
        BINARY, Daemon,
        boards::{EASY, HARD, STALLER},
        calls::{board, for_a_minute},
        eventually,
        raw::{Call, Connection},
    },
    support::*,
};

/// Less than the first client's work would take to end by itself.
const PATIENCE: Duration = Duration::from_secs(50);

async fn start_calls(
    connection: &Connection,
    count: usize,
    names: usize,
    cells: &str,
    options: SolveOptions,
) -> Vec<Call> {
    let mut calls = Vec::new();
    for call in 0..count {
        let name = format!("hog {}", call % names);
        calls.push(
            connection
                .unary("Solve", &[("sudokud-client", &name)], &solve_request(cells, options))
                .await,
        );
    }
    calls
}

/// Another client gets an easy board solved, and time to score a hard one.
async fn assert_guest_is_served(daemon: &Daemon) {
    let connection = Connection::open(daemon).await;
    let scoring = SolveOptions { score: true, timeout_ms: 100, ..Default::default() };
    for request in [solve_request(EASY, SolveOptions::default()), solve_request(HARD, scoring)] {
        let mut call = connection.unary("Solve", &[("sudokud-client", "guest")], &request).await;
        let response = timeout(PATIENCE, call.message::<SolveResponse>()).await.unwrap();
        assert_eq!(response.unwrap().unwrap().result.unwrap().outcome(), Outcome::Unique);
    }
}

async fn until_busy_for(daemon: &Daemon, seconds: f64) {
    eventually("the work is under way", || {
        daemon.metric("sudokud_worker_busy_seconds_total", &[]) > seconds
    })
    .await;
}

#[tokio::test]
async fn scores_under_several_names_or_in_little_memory_leave_room_for_another_client() {
    let scoring = SolveOptions { score: true, timeout_ms: 60_000, ..Default::default() };
    for (calls, names, flag) in [(40, 6, "--max-memory=768MiB"), (20, 1, "--max-memory=128MiB")] {
        let daemon = Daemon::start(&["--workers=2", flag]);
        let connection = Connection::open(&daemon).await;
        let _calls = start_calls(&connection, calls, names, HARD, scoring).await;
        until_busy_for(&daemon, 2.5).await;
        assert_guest_is_served(&daemon).await;
        assert!(daemon.metric("sudokud_boards_in_flight", &[]) > 0.0);
    }
}

#[tokio::test]
async fn an_explanation_in_little_memory_refuses_no_other_call() {
    let daemon = Daemon::start(&["--workers=2", "--max-memory=96MiB"]);
    let connection = Connection::open(&daemon).await;
    let request =
        ExplainRequest { board: Some(board(HARD)), timeout_ms: 60_000, ..Default::default() };
    let _call = connection.unary("Explain", &[], &request).await;
    until_busy_for(&daemon, 0.1).await;
    assert_guest_is_served(&daemon).await;
    assert_eq!(daemon.rejected("memory"), 0.0);
}

#[tokio::test]
async fn a_thousand_slow_calls_have_a_bounded_number_of_threads() {
    let daemon = Daemon::start(&["--workers=2"]);
    let connection = Connection::open(&daemon).await;
    let _calls = start_calls(&connection, 1024, 1, STALLER, for_a_minute()).await;
    until_gauge(&daemon, "boards_in_flight", 1024.0).await;
    until_busy_for(&daemon, 2.5).await;
    assert_guest_is_served(&daemon).await;
    let threads = daemon.metric("process_threads", &[]);
    assert!((20.0..=64.0).contains(&threads), "{threads}");
}

#[tokio::test]
#[ignore = "needs root, to run the daemon as a user who has no other process"]
async fn slow_calls_wait_when_the_system_gives_no_more_threads() {
    let folder = tempfile::tempdir().unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    let binary = folder.path().join("sudokud");
    assert!(Command::new("cp").arg(BINARY).arg(&binary).status().unwrap().success());
    let user = format!("--reuid={}", 100_000 + std::process::id());
    let mut command = Command::new("setpriv");
    command.args([&user, "prlimit", "--nproc=10"]).arg(binary).args(["serve", "--workers=2"]);
    let daemon = Daemon::spawn(&mut command);
    let connection = Connection::open(&daemon).await;
    let options = SolveOptions { timeout_ms: 10, ..for_a_minute() };
    for mut call in start_calls(&connection, 200, 4, STALLER, options).await {
        let response = timeout(PATIENCE, call.message::<SolveResponse>()).await.unwrap();
        assert_eq!(response.unwrap().unwrap().result.unwrap().outcome(), Outcome::LimitReached);
    }
    assert!(daemon.log().contains("cannot start another thread"), "{}", daemon.log());
}

#[tokio::test]
async fn validating_a_board_with_many_rules_is_charged_to_its_client() {
    let daemon = Daemon::start(&[]);
    let rule = |first: u32| Rule {
        kind: RuleKind::Distinct.into(),
        cells: (0..8).map(|cell| (first + cell) % 256).collect(),
        ..Default::default()
    };
    let ruled = Board { rules: (0..1024).map(rule).collect(), ..board(&".".repeat(256)) };
    let request = ValidateRequest { board: Some(ruled), ..Default::default() };
    assert!(daemon.client().await.validate(request).await.unwrap().into_inner().valid);
    until_idle(&daemon).await;
    // It waited for a worker twice: to be checked, and to be judged.
    assert_eq!(daemon.metric("sudokud_queue_wait_seconds_count", &[]), 2.0);
    assert!(daemon.metric("sudokud_client_busy_seconds_total", &[]) > 0.0);
}

#[tokio::test]
async fn finished_validations_do_not_wait_for_a_slow_one() {
    let daemon = Daemon::start(&["--workers=1"]);
    let item =
        |board| ValidateRequest { board: Some(board), find_mistakes: true, ..Default::default() };
    let items = [vec![item(board(EASY)); 50], vec![item(crate::common::calls::endless())]].concat();
    let request = ValidateBatchRequest { items, ..Default::default() };
    let mut responses = daemon
        .client()
        .await
        .validate_batch(tokio_stream::once(request))
        .await
        .unwrap()
        .into_inner();
    let mut answered = 0;
    while answered < 50 {
        answered += responses.message().await.unwrap().unwrap().results.len();
    }
    assert_eq!((answered, daemon.metric("sudokud_limits_reached_total", &[])), (50, 0.0));
}
