//! SolveBatch.

use sudokud::proto::{Algorithm, Board, Outcome, SolveBatchRequest, SolveOptions, SolveResult};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Code;

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION, HARD, Random, SPARSE, STALLER, shuffles, solves},
    calls::{batch, board, boxed, messages, packed, results, solve, try_batch, with_options},
};

fn outcomes(results: &[SolveResult]) -> Vec<Outcome> {
    assert!(results.iter().map(|result| result.index).eq(0..results.len() as u64));
    results.iter().map(SolveResult::outcome).collect()
}

/// Backtracking, for which `STALLER` outlasts any test.
fn slowly() -> SolveOptions {
    SolveOptions {
        algorithm: Algorithm::Backtracking.into(),
        timeout_ms: 60_000,
        ..Default::default()
    }
}

#[tokio::test]
async fn malformed_board_does_not_end_the_stream() {
    let daemon = Daemon::start(&[]);
    let (spaced, binary) = (EASY.replacen('.', " ", 1), EASY.replacen("..", "é", 1));
    let long_id = Board { id: "x".repeat(300), ..board(EASY) };
    let requests = vec![
        messages(&["", EASY, &EASY[1..], &spaced]),
        SolveBatchRequest::default(),
        packed(&[&spaced, EASY, &binary], (0, 0)),
        SolveBatchRequest {
            boards: vec![long_id, Board { id: "last".into(), ..board(EASY) }],
            ..Default::default()
        },
    ];
    let results = batch(&mut daemon.client().await, requests).await;
    let (bad, good) = (Outcome::Malformed, Outcome::Unique);
    assert_eq!(outcomes(&results), [bad, good, bad, bad, bad, good, bad, bad, good]);
    assert!(results[4].detail.starts_with("' ' at row 1, column 3"), "{:?}", results[4]);
    assert_eq!((results[5].solution.as_str(), results[8].id.as_str()), (EASY_SOLUTION, "last"));
}

#[tokio::test]
async fn sizes_and_forms_mix_in_one_stream_and_keep_their_order() {
    let daemon = Daemon::start(&["--workers=3"]);
    let mut random = Random(7);
    let shapes = [(2, 2), (3, 3), (3, 2), (3, 4), (4, 4), (2, 9), (5, 5)];
    let (mut sent, mut requests) = (Vec::new(), Vec::new());
    for _ in 0..40 {
        let (only, is_packed) = (shapes[random.below(shapes.len())], random.below(2) == 0);
        let first = sent.len();
        for _ in 0..random.below(200) {
            let shape = if is_packed { only } else { shapes[random.below(shapes.len())] };
            sent.push((random.puzzle(shape, usize::pow(shape.0 * shape.1, 2) * 2 / 3), shape));
        }
        let (cells, boards): (Vec<_>, _) =
            sent[first..].iter().map(|(cells, shape)| (cells, boxed(cells, *shape))).unzip();
        requests.push(if is_packed {
            packed(&cells, only)
        } else {
            SolveBatchRequest { boards, ..Default::default() }
        });
    }
    let results = batch(&mut daemon.client().await, requests).await;
    assert_eq!(outcomes(&results).len(), sent.len());
    for ((puzzle, shape), result) in sent.iter().zip(&results) {
        assert!(solves(puzzle.as_bytes(), result.solution.as_bytes(), *shape), "{result:?}");
    }
}

#[tokio::test]
async fn options_last_until_a_request_brings_new_ones() {
    let daemon = Daemon::start(&[]);
    let first = SolveOptions { solution_limit: 1, ..Default::default() };
    let requests = vec![
        messages(&[EASY]),
        with_options(SolveBatchRequest::default(), first),
        messages(&[EASY]),
        packed(&[EASY], (3, 3)),
        with_options(packed(&[EASY], (3, 3)), SolveOptions::default()),
    ];
    let results = batch(&mut daemon.client().await, requests).await;
    assert_eq!(
        outcomes(&results),
        [Outcome::Unique, Outcome::Solved, Outcome::Solved, Outcome::Unique]
    );
}

#[tokio::test]
async fn a_bad_request_fails_the_call_after_the_boards_before_it() {
    let daemon = Daemon::start(&[]);
    for (bad, cause) in [
        (packed(&[EASY, "1"], (0, 0)), "82 bytes are not a whole number of 9x9 boards"),
        (packed(&[EASY], (9, 1)), "9x1"),
        (SolveBatchRequest { boards: vec![board(EASY)], ..packed(&[EASY], (0, 0)) }, "not both"),
        (
            with_options(messages(&[EASY]), SolveOptions { algorithm: -1, ..Default::default() }),
            "algorithm",
        ),
    ] {
        let requests = vec![messages(&shuffles(HARD, 100)), bad, messages(&[EASY])];
        let (results, status) = try_batch(&mut daemon.client().await, requests).await;
        let status = status.unwrap_err();
        assert_eq!((outcomes(&results).len(), status.code()), (100, Code::InvalidArgument));
        assert!(status.message().contains(cause), "{status}");
    }
}

#[tokio::test]
async fn a_client_that_sends_one_board_and_waits_gets_its_answer() {
    let daemon = Daemon::start(&[]);
    let (requests, outgoing) = mpsc::channel(1);
    let mut responses = daemon
        .client()
        .await
        .solve_batch(ReceiverStream::new(outgoing))
        .await
        .unwrap()
        .into_inner();
    for index in 0..20 {
        requests
            .send(if index % 2 == 0 { messages(&[HARD]) } else { packed(&[STALLER], (3, 3)) })
            .await
            .unwrap();
        let answered = results(responses.message().await.unwrap().unwrap());
        assert_eq!(answered.iter().map(|result| result.index).collect::<Vec<_>>(), [index]);
    }
    drop(requests);
    assert!(responses.message().await.unwrap().is_none());
}

#[tokio::test]
async fn a_slow_board_holds_back_only_what_must_follow_it() {
    let daemon = Daemon::start(&["--workers=1"]);
    let boards = [EASY, EASY, STALLER, EASY, "", EASY];
    for (unordered, expected) in [(false, &[0, 1][..]), (true, &[0, 1, 3, 4, 5])] {
        let request = SolveBatchRequest { unordered, ..with_options(messages(&boards), slowly()) };
        let mut client = daemon.client().await;
        let mut responses =
            client.solve_batch(tokio_stream::iter([request])).await.unwrap().into_inner();
        let mut indices = Vec::new();
        while indices.len() < expected.len() {
            indices.extend(
                results(responses.message().await.unwrap().unwrap())
                    .iter()
                    .map(|result| result.index),
            );
        }
        indices.sort_unstable();
        assert_eq!(indices, expected);

        // The only worker has a slow board, and other calls still flow, learning included.
        assert_eq!(
            solve(&mut client, board(SPARSE), SolveOptions::default()).await.unwrap().outcome(),
            Outcome::Unsolvable
        );
        assert_eq!(batch(&mut client, vec![packed(&shuffles(HARD, 500), (3, 3))]).await.len(), 500);
    }
}

#[tokio::test]
async fn a_long_count_yields_to_other_calls() {
    let daemon = Daemon::start(&["--workers=1"]);
    let count =
        SolveOptions { solution_limit: 1_000_000, timeout_ms: 60_000, ..Default::default() };
    let request = with_options(packed(&vec![".".repeat(256); 500], (4, 4)), count);
    let mut client = daemon.client().await;
    let _counting = client.solve_batch(tokio_stream::iter([request])).await.unwrap();
    while daemon.metric("sudokud_workers_busy", &[]) == 0.0 {
        tokio::task::yield_now().await;
    }
    assert_eq!(batch(&mut client, vec![messages(&shuffles(HARD, 100))]).await.len(), 100);
    assert_eq!(daemon.metric("sudokud_boards_in_flight", &[]), 500.0);
}

#[tokio::test]
async fn large_results_are_split_to_fit_a_default_client() {
    let daemon = Daemon::start(&[]);
    let many =
        SolveOptions { solution_limit: 1001, extra_solution_limit: 1000, ..Default::default() };
    let empty = vec![".".repeat(81); 100];
    let conflicting = vec!["1".repeat(625); 2000];
    let requests = vec![
        with_options(messages(&empty), many),
        packed(&empty, (3, 3)),
        packed(&conflicting, (5, 5)),
    ];
    let results = batch(&mut daemon.client().await, requests).await;
    assert_eq!(outcomes(&results).len(), 2200);
    assert!(results[..200].iter().all(|result| result.extra_solutions.len() == 1000));
    assert!(results[200..].iter().all(|result| result.conflicts.len() == 75));
}
