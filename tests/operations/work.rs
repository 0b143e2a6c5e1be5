//! What the metrics and the log say of the workers' time.

use serde_json::Value;
use sudokud::proto::{
    Board, ExplainRequest, GenerateRequest, GetStatusRequest, SolveOptions, SolveRequest,
    ValidateBatchRequest,
};

use crate::{
    common::{
        Daemon,
        boards::{EASY, HARD, SPARSE, STALLER},
        calls::{batch, board, for_a_minute, messages, packed, solve, with_options},
        eventually,
        raw::Connection,
    },
    support::*,
};

fn seconds(daemon: &Daemon, operation: &str) -> f64 {
    daemon.metric("sudokud_work_seconds_total", &[&format!("\"{operation}\"")])
}

/// The shares of the workers' time that the operations have, and the boards.
async fn shares(daemon: &Daemon) -> [f64; 2] {
    until_idle(daemon).await;
    let busy = daemon.metric("sudokud_worker_busy_seconds_total", &[]);
    ["sudokud_work_seconds_total", "sudokud_board_solve_seconds_sum"]
        .map(|name| daemon.metric(name, &[]) / busy)
}

#[tokio::test]
async fn each_question_has_its_own_time_which_its_board_has_too() {
    let plain = SolveOptions::default();
    for (operation, options) in [
        ("solve", plain),
        ("rate", SolveOptions { rate: true, ..plain }),
        ("score", SolveOptions { score: true, timeout_ms: 20, ..plain }),
        ("canonical", SolveOptions { canonical: true, ..plain }),
        ("true_candidates", SolveOptions { true_candidates: true, ..plain }),
        ("minimize", SolveOptions { minimize: true, ..plain }),
    ] {
        let daemon = Daemon::start(&[]);
        let boards = [HARD, EASY, &HARD.replacen('8', ".", 1)];
        let results =
            batch(&mut daemon.client().await, vec![with_options(messages(&boards), options)]).await;
        let [operations, _] = shares(&daemon).await;
        assert!((operations - 1.0).abs() < 1e-6, "{operation}: {operations}");
        assert!(seconds(&daemon, operation) > 0.0, "{operation}");

        let nanos: u64 = results.iter().map(|result| result.stats.unwrap().solve_nanos).sum();
        let in_histogram = daemon.metric("sudokud_board_solve_seconds_sum", &[]);
        assert!((in_histogram - nanos as f64 / 1e9).abs() < 1e-9, "{operation}");
        if operation == "score" {
            assert!(
                results[0].score_is_lower_bound
                    && results[0].stats.unwrap().solve_nanos >= 20_000_000
            );
        }
    }
}

#[tokio::test]
async fn validating_explaining_and_generating_have_their_own_time() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let request =
        ValidateBatchRequest { packed: packed(&[EASY], (3, 3)).packed, ..Default::default() };
    let mut responses =
        client.validate_batch(tokio_stream::once(request)).await.unwrap().into_inner();
    responses.message().await.unwrap();
    client
        .explain(ExplainRequest { board: Some(board(EASY)), ..Default::default() })
        .await
        .unwrap();
    client
        .generate(GenerateRequest::default())
        .await
        .unwrap()
        .into_inner()
        .message()
        .await
        .unwrap();
    drop(responses);
    assert!((shares(&daemon).await[0] - 1.0).abs() < 1e-6);
    let used = ["validate", "explain", "generate", "solve"].map(|it| seconds(&daemon, it) > 0.0);
    assert_eq!(used, [true, true, true, false]);

    let status = client.get_status(GetStatusRequest {}).await.unwrap().into_inner();
    for total in status.operations {
        assert_eq!(total.seconds, seconds(&daemon, &total.operation));
    }
}

#[tokio::test]
async fn boards_are_counted_by_search_and_spent_budgets_by_operation() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let (plain, conflict) = (SolveOptions::default(), format!("{:.<81}", "11"));
    batch(&mut client, vec![messages(&[EASY, HARD, SPARSE, &conflict, "1"])]).await;
    solve(&mut client, board(STALLER), SolveOptions { max_recursions: 9, ..for_a_minute() })
        .await
        .unwrap();
    solve(&mut client, board(EASY), SolveOptions { max_recursions: 9, minimize: true, ..plain })
        .await
        .unwrap();

    let count = |name: &'static str| {
        let daemon = &daemon;
        move |label: &str| daemon.metric(name, &[&format!("\"{label}\"")])
    };
    let searches = ["lanes", "learning", "backtracking", "variant"];
    assert_eq!(searches.map(count("sudokud_searches_total")), [3.0, 1.0, 1.0, 0.0]);
    let operations = ["solve", "minimize", "score"];
    assert_eq!(operations.map(count("sudokud_limits_reached_total")), [1.0, 1.0, 0.0]);
}

fn slow_lines(daemon: &Daemon) -> Vec<Value> {
    let log = daemon.log();
    log.lines()
        .filter(|line| line.contains("slow board"))
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[tokio::test]
async fn a_slow_board_is_logged_without_its_cells_even_if_its_call_is_cancelled() {
    const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
    let daemon = Daemon::start(&["--slow-board=20ms"]);
    let connection = Connection::open(&daemon).await;
    let parent = format!("00-{TRACE}-00f067aa0ba902b7-00");
    let headers = [("sudokud-client", "shop"), ("traceparent", &parent)];
    let request = |cells, options| SolveRequest {
        board: Some(Board { id: "order\n7".into(), ..board(cells) }),
        options: Some(options),
    };
    let scoring = SolveOptions { score: true, timeout_ms: 40, ..Default::default() };
    connection
        .unary("Solve", &headers, &request(HARD, scoring))
        .await
        .message::<()>()
        .await
        .unwrap();
    until_logged(&daemon, "slow board").await;
    let Value::Object(line) = &slow_lines(&daemon)[0] else { panic!() };
    let (fields, call) = (&line["fields"], &line["span"]);
    assert_eq!(
        [&fields["id"], &fields["operation"], &fields["outcome"]],
        ["order\n7", "score", "unique"]
    );
    assert_eq!([&call["client"], &call["trace_id"]], ["shop", TRACE]);
    assert!(fields["recursions"].as_u64() > Some(1));

    let before = seconds(&daemon, "solve");
    let call = connection.unary("Solve", &headers, &request(STALLER, for_a_minute())).await;
    eventually("it is slow", || seconds(&daemon, "solve") > before + 0.1).await;
    call.cancel();
    eventually("it is logged", || slow_lines(&daemon).len() == 2).await;
    assert_eq!(slow_lines(&daemon)[1]["fields"]["outcome"], "cancelled");
    assert!(!daemon.log().contains(HARD) && !daemon.log().contains(STALLER));
}

#[tokio::test]
async fn slow_boards_are_logged_at_a_bounded_rate() {
    let mut daemon = Daemon::start(&["--slow-board=1ms"]);
    let options = SolveOptions { timeout_ms: 2, ..for_a_minute() };
    let started = std::time::Instant::now();
    batch(&mut daemon.client().await, vec![with_options(messages(&[STALLER; 200]), options)]).await;
    let allowed = 20.0 + 5.0 * started.elapsed().as_secs_f64();
    daemon.signal("TERM");
    daemon.wait();
    let lines = slow_lines(&daemon).len();
    assert!(lines >= 20 && lines as f64 <= allowed, "{lines} lines");
}
