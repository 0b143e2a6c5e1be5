//! Public corpora and bug reports, against verdicts that other solvers gave.

use std::fs;

use sudokud::proto::{Board, Outcome, SolveBatchRequest, SolveOptions, SolveResult};
use tonic::Code;

use crate::common::{
    Daemon,
    boards::solves,
    calls::{batch, board, boxed, messages, packed, solve, with_options},
    shared,
};

const SLOW: &str = "25x25_frisch";

fn default_box(cells: usize) -> (usize, usize) {
    let side = cells.isqrt();
    let rows = (1..=side.isqrt()).rfind(|&rows| side.is_multiple_of(rows)).unwrap();
    (rows, side / rows)
}

/// `verdict` is a word, and after `unique` perhaps the solution.
fn check(puzzle: &str, shape: (usize, usize), verdict: &str, result: &SolveResult) {
    let mut words = verdict.split_whitespace();
    let outcome = result.outcome().as_str_name().trim_start_matches("OUTCOME_").to_lowercase();
    match words.next().unwrap() {
        "solvable" => {
            assert!(result.solution_count > 0 && result.detail.is_empty(), "{puzzle}: {result:?}")
        }
        _ if result.outcome() == Outcome::Solved => assert!(verdict.starts_with("unique")),
        expected => assert_eq!(outcome, expected, "{puzzle}"),
    }
    assert!(words.next().is_none_or(|solution| solution == result.solution), "{puzzle}");
    assert_eq!(
        solves(puzzle.as_bytes(), result.solution.as_bytes(), shape),
        result.solution_count > 0,
        "{puzzle}"
    );
}

async fn check_corpus(daemon: &Daemon, name: &str, options: SolveOptions) {
    let text = fs::read_to_string(shared(&format!("corpora/{name}.txt"))).unwrap();
    let puzzles: Vec<_> = text.lines().collect();
    let all = if name == "9x9_serg" { "multiple\n" } else { "unique\n" };
    let verdicts = fs::read_to_string(shared(&format!("corpora/{name}.expected")))
        .unwrap_or(all.repeat(puzzles.len()));
    let stated = name
        .split_once("_box")
        .map(|(_, size)| [0, 2].map(|at| usize::from(size.as_bytes()[at] - b'0')));
    let shape = stated.map_or(default_box(puzzles[0].len()), Into::into);

    let requests =
        puzzles.chunks(3000).map(|boards| with_options(packed(boards, shape), options)).collect();
    let results = batch(&mut daemon.client().await, requests).await;
    assert_eq!((results.len(), verdicts.lines().count()), (puzzles.len(), puzzles.len()), "{name}");
    for ((puzzle, verdict), result) in puzzles.iter().zip(verdicts.lines()).zip(&results) {
        check(puzzle, shape, verdict, result);
        if name == "9x9_stallers" {
            assert!(result.stats.unwrap().recursion_count < 10_000, "{puzzle}: {result:?}");
        }
    }
}

#[tokio::test]
#[ignore = "needs the shared corpora"]
async fn every_corpus_gets_its_known_verdicts() {
    let daemon = Daemon::start(&[]);
    let files = fs::read_dir(shared("corpora"))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> =
        files.filter_map(|file| Some(file.strip_suffix(".txt")?.to_owned())).collect();
    assert!(names.len() >= 20);
    for name in names.iter().filter(|name| *name != SLOW) {
        check_corpus(&daemon, name, SolveOptions::default()).await;
    }
}

#[tokio::test]
#[ignore = "needs the shared corpora"]
async fn the_minimal_25x25_boards_are_solved() {
    let options = SolveOptions { solution_limit: 1, timeout_ms: 60_000, ..Default::default() };
    check_corpus(&Daemon::start(&[]), SLOW, options).await;
}

#[tokio::test]
#[ignore = "needs the shared corpora"]
async fn the_hard_pencilmark_boards_are_unique_within_the_default_timeout() {
    let daemon = Daemon::start(&[]);
    for name in ["9x9_pencilmarks", "9x9_pencilmarks_sparse"] {
        let read = |ending| fs::read_to_string(shared(&format!("hard/{name}.{ending}"))).unwrap();
        let set = |cell: &[u8]| cell.iter().filter(|&&c| c != b'.').map(|c| 1 << (c - b'1')).sum();
        let marked = |line: &str| Board {
            candidates: line.as_bytes().chunks(9).map(set).collect(),
            ..Board::default()
        };
        let boards = read("txt").lines().map(marked).collect();
        let request = SolveBatchRequest { boards, ..Default::default() };
        let results = batch(&mut daemon.client().await, vec![request]).await;
        assert!(results.len() >= 24 && results.iter().all(|r| r.outcome() == Outcome::Unique));
        let verdicts: Vec<_> = results.iter().map(|r| format!("unique {}", r.solution)).collect();
        assert_eq!(verdicts, read("expected").lines().collect::<Vec<_>>());
    }
}

#[tokio::test]
#[ignore = "needs the shared cases"]
async fn every_case_from_a_bug_report_gets_its_known_verdict() {
    let daemon = Daemon::start(&[]);
    let client = &mut daemon.client().await;
    let table = fs::read_to_string(shared("cases.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    let results =
        batch(client, vec![messages(&rows.iter().map(|row| row[1]).collect::<Vec<_>>())]).await;
    assert!(rows.len() >= 40 && results.len() == rows.len());

    for (row, result) in rows.iter().zip(&results) {
        let [name, puzzle, verdict, solution, ..] = row[..] else { panic!("{row:?}") };
        let shape = default_box(puzzle.len());
        check(puzzle, shape, &format!("{verdict} {solution}"), result);
        match solve(client, board(puzzle), SolveOptions::default()).await {
            Ok(unary) => {
                assert_eq!((unary.outcome, &unary.solution), (result.outcome, &result.solution))
            }
            Err(status) => {
                assert_eq!((status.code(), verdict), (Code::InvalidArgument, "malformed"))
            }
        }

        let (fitting, verdict) = match name {
            "twelve_transposed" => ((4, 3), "unique"),
            "six_solution_transposed" => ((3, 2), "unique"),
            "twelve_real_needs_2x6_boxes" => ((2, 6), "solvable"),
            _ => continue,
        };
        assert!(result.detail.contains(&format!("fit {}x{}", fitting.0, fitting.1)), "{result:?}");
        check(
            puzzle,
            fitting,
            verdict,
            &solve(client, boxed(puzzle, fitting), SolveOptions::default()).await.unwrap(),
        );
    }
}
