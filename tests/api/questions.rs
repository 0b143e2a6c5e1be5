//! Canonical forms, true candidates and minimising.

use std::fs;

use sudokud::proto::{Board, GenerateRequest, Outcome, Rule, RuleKind, SolveOptions};
use tonic::Code;

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION, HARD, shuffles},
    calls::{batch, board, messages, packed, solve, with_options},
    shared,
};

fn all_three() -> SolveOptions {
    SolveOptions { canonical: true, true_candidates: true, minimize: true, ..Default::default() }
}

#[tokio::test]
#[ignore = "needs the shared data"]
async fn all_600_forms_match() {
    let table = fs::read_to_string(shared("ratings/9x9_minlex.tsv")).unwrap();
    let (boards, forms): (Vec<_>, Vec<_>) =
        table.lines().map(|line| line.split_once('\t').unwrap()).unzip();
    let options = SolveOptions { canonical: true, ..Default::default() };
    let daemon = Daemon::start(&[]);
    let results =
        batch(&mut daemon.client().await, vec![with_options(packed(&boards, (3, 3)), options)])
            .await;
    assert_eq!(results.iter().map(|result| &result.canonical).collect::<Vec<_>>(), forms);
    assert_eq!(forms.len(), 600);
}

#[tokio::test]
async fn every_call_and_form_gives_the_same_answers() {
    let daemon = Daemon::start(&[]);
    let client = &mut daemon.client().await;
    let (conflict, bad) = (format!("11{}", ".".repeat(79)), "x".repeat(81));
    let loose = format!("{}{}", ".".repeat(18), &EASY[18..]);
    let boards = [EASY, HARD, EASY_SOLUTION, &loose, &conflict, &".".repeat(81), &bad];
    for options in [all_three(), SolveOptions { canonical: true, ..Default::default() }] {
        let requests = vec![with_options(packed(&boards, (3, 3)), options), messages(&boards)];
        let results = batch(client, requests).await;
        for (i, cells) in boards[..6].iter().enumerate() {
            let alone = solve(client, board(cells), options).await.unwrap();
            assert_eq!(alone.canonical.len(), 81);
            assert_eq!(alone.true_candidates.len(), if options.minimize { 81 } else { 0 });
            assert_eq!(!alone.minimal.is_empty(), options.minimize && i < 3);
            for other in [&results[i], &results[i + boards.len()]] {
                assert_eq!(
                    (&other.canonical, &other.true_candidates),
                    (&alone.canonical, &alone.true_candidates)
                );
                assert_eq!(
                    (&other.minimal, &other.redundant_clues),
                    (&alone.minimal, &alone.redundant_clues)
                );
            }
        }
        assert_eq!((results[6].outcome(), &*results[6].canonical), (Outcome::Malformed, ""));
    }
    let options = SolveOptions { canonical: true, ..Default::default() };
    let copies =
        batch(client, vec![with_options(packed(&shuffles(HARD, 3000), (3, 3)), options)]).await;
    assert!(
        copies.len() == 3000 && copies.iter().all(|copy| copy.canonical == copies[0].canonical)
    );
}

#[tokio::test]
async fn rules_count_for_true_candidates_and_for_minimising() {
    let daemon = Daemon::start(&[]);
    let client = &mut daemon.client().await;
    let rising =
        Rule { kind: RuleKind::Thermometer.into(), cells: vec![0, 1, 2, 3], ..Default::default() };
    let ruled = |cells| Board { rules: vec![rising.clone()], ..board(cells) };
    let open = solve(client, ruled("................"), all_three()).await.unwrap();
    assert_eq!(open.true_candidates[..8], [1, 2, 4, 8, 12, 12, 3, 3]);
    assert_eq!(open.detail, "no canonical form: the board has regions or rules");

    let full = solve(client, ruled("1234341221434321"), all_three()).await.unwrap();
    assert_eq!(full.redundant_clues, (0..16).collect::<Vec<_>>());
    assert!(full.minimal.starts_with("...."), "{}", full.minimal);
    let again = solve(client, ruled(&full.minimal), all_three()).await.unwrap();
    assert_eq!((again.outcome(), again.redundant_clues.len()), (Outcome::Unique, 0));
}

#[tokio::test]
async fn a_question_without_an_answer_says_why() {
    let daemon = Daemon::start(&[]);
    let client = &mut daemon.client().await;
    let frugal = SolveOptions { max_recursions: 50, ..all_three() };
    let full = solve(client, board(EASY_SOLUTION), frugal).await.unwrap();
    assert_eq!((&*full.minimal, &*full.detail), ("", "not minimised: max_recursions (50) ran out"));
    let open = solve(client, board(&".".repeat(64)), frugal).await.unwrap();
    assert!(open.true_candidates.is_empty() && open.canonical.is_empty());
    assert!(
        open.detail.ends_with(
            "only 4x4, 6x6 and 9x9 boards have one; no true candidates: max_recursions (50) ran out"
        ),
        "{}",
        open.detail
    );

    let unproven = SolveOptions { solution_limit: 1, ..all_three() };
    let refused = solve(client, board(EASY), unproven).await.unwrap_err();
    assert!(
        refused.code() == Code::InvalidArgument
            && refused.message().starts_with("options.minimize")
    );
}

#[tokio::test]
async fn counts_and_scores_that_no_puzzle_has_are_refused() {
    let daemon = Daemon::start(&[]);
    let any = GenerateRequest::default();
    for (request, words) in [
        (
            GenerateRequest { max_clues: 16, ..any },
            "max_clues: a 9x9 puzzle needs at least 17 clues",
        ),
        (GenerateRequest { min_clues: 82, ..any }, "min_clues: a 9x9 board has only 81 cells"),
        (GenerateRequest { min_clues: 31, max_clues: 30, ..any }, "more than max_clues"),
        (GenerateRequest { min_score_tenths: 300, ..any }, "no score from 1.0 to 11.9"),
        (GenerateRequest { max_score_tenths: 9, ..any }, "no score from 1.0 to 11.9"),
        (GenerateRequest { max_score_tenths: 30, box_rows: 2, box_cols: 3, ..any }, "only 9x9"),
    ] {
        let refused = daemon.client().await.generate(request).await.unwrap_err();
        assert!(
            refused.code() == Code::InvalidArgument && refused.message().contains(words),
            "{refused}"
        );
    }
}
