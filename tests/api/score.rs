//! The score of Sudoku Explainer.

use std::fs;

use sudokud::proto::{Outcome, SolveOptions};
use tonic::Code;

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION, HARD, Random},
    calls::{batch, board, messages, packed, solve, with_options},
    eventually,
    raw::Connection,
    shared,
};

fn scoring(timeout_ms: u32) -> SolveOptions {
    SolveOptions { score: true, timeout_ms, ..Default::default() }
}

/// Checks the scores of the boards of a table, up to `highest`, in both forms.
async fn assert_scores(table: &str, highest: f64) -> usize {
    let daemon = Daemon::start(&[]);
    let rows = table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split_once('\t').unwrap());
    let rows = rows.map(|(cells, score)| (cells, score.parse::<f64>().unwrap()));
    let (boards, scores): (Vec<_>, Vec<_>) = rows.filter(|&(_, score)| score <= highest).unzip();
    let (first, second) = boards.split_at(boards.len() / 2);
    let requests = vec![with_options(packed(first, (3, 3)), scoring(60_000)), messages(second)];
    let results = batch(&mut daemon.client().await, requests).await;
    assert_eq!(results.len(), boards.len());
    for ((result, cells), score) in results.iter().zip(boards).zip(scores) {
        assert_eq!(
            (result.score, result.score_is_lower_bound, &*result.detail),
            (score, false, ""),
            "{cells}"
        );
    }
    results.len()
}

#[tokio::test]
async fn generated_boards_of_every_kind_get_their_scores() {
    assert!(assert_scores(include_str!("../fixtures/scores.tsv"), 20.0).await > 40);
}

#[tokio::test]
#[ignore = "needs the shared data"]
async fn every_rated_board_up_to_9_0_gets_its_score() {
    let table = fs::read_to_string(shared("ratings/9x9_se_rated.tsv")).unwrap();
    assert_eq!(assert_scores(&table, 9.0).await, 3999);
}

#[tokio::test]
async fn a_board_without_a_whole_score_says_why() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let boards = [HARD, EASY_SOLUTION, &".".repeat(81), EASY];
    for request in [messages(&boards), packed(&boards, (3, 3))] {
        let results = batch(&mut client, vec![with_options(request, scoring(20))]).await;
        let found: Vec<_> =
            results.iter().map(|it| (it.outcome(), it.score_is_lower_bound, &*it.detail)).collect();
        let expected = [
            (Outcome::Unique, true, "the score is a lower bound: timeout_ms (20) ran out"),
            (Outcome::Unique, false, "not scored: the board has no blank"),
            (Outcome::Multiple, false, ""),
            (Outcome::Unique, false, ""),
        ];
        assert_eq!(found, expected);
        assert_eq!([results[1].score, results[2].score, results[3].score], [0.0, 0.0, 1.2]);
        assert!((4.5..11.0).contains(&results[0].score));
    }
    let small = solve(&mut client, board(&Random(1).puzzle((2, 3), 34)), scoring(0)).await.unwrap();
    assert_eq!((small.score, &*small.detail), (0.0, "not scored: the scale is for 9x9 boards"));
    let unproved = SolveOptions { solution_limit: 1, ..scoring(0) };
    assert_eq!(
        solve(&mut client, board(EASY), unproved).await.unwrap_err().code(),
        Code::InvalidArgument
    );
}

#[tokio::test]
async fn scoring_takes_turns_and_stops_when_it_is_cancelled() {
    let daemon = Daemon::start(&["--workers=1"]);
    let connection = Connection::open(&daemon).await;
    let endless =
        connection.batch(&with_options(packed(&[HARD; 2000], (3, 3)), scoring(60_000))).await;
    eventually("it is under way", || daemon.metric("sudokud_worker_busy_seconds_total", &[]) > 0.3)
        .await;
    assert_eq!(
        solve(&mut daemon.client().await, board(EASY), scoring(0)).await.unwrap().score,
        1.2
    );
    endless.cancel();
    eventually("the daemon is idle", || daemon.is_idle()).await;
}
