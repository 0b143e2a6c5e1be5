//! Explain beyond the patterns, and for games in progress.

use std::{collections::BTreeSet, fs};

use sudokud::proto::{
    Board, Difficulty, Ending, ExplainRequest, ExplainResponse, GenerateRequest, GeneratedPuzzle,
    Technique,
};
use tonic::Code;

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION, HARD, Random},
    calls::{Client, board, solve},
    shared,
    steps::Marks,
};

async fn explain(client: &mut Client, request: ExplainRequest) -> ExplainResponse {
    client.explain(request).await.unwrap().into_inner()
}

fn of(board: Board) -> ExplainRequest {
    ExplainRequest { board: Some(board), timeout_ms: 60_000, ..Default::default() }
}

/// Checks that the steps lead soundly to the solution, and gives their techniques.
async fn follow(
    client: &mut Client,
    request: ExplainRequest,
    shape: (usize, usize),
    solution: &str,
) -> Vec<Technique> {
    let start = if request.progress.is_empty() {
        &request.board.as_ref().unwrap().cells
    } else {
        &request.progress
    };
    let mut marks = Marks::new(start, shape, &request.marks);
    let response = explain(client, request.clone()).await;
    response.steps.iter().for_each(|step| marks.follow(step, solution));
    assert_eq!(
        (response.ending(), &marks.cells[..]),
        (Ending::Solved, solution.as_bytes()),
        "{request:?}"
    );
    response.steps.iter().map(|step| step.technique()).collect()
}

async fn experts(
    client: &mut Client,
    (rows, cols): (usize, usize),
    count: u64,
) -> Vec<GeneratedPuzzle> {
    let (box_rows, box_cols, difficulty) = (rows as u32, cols as u32, Difficulty::Expert.into());
    let request = GenerateRequest {
        count,
        seed: Some(1),
        box_rows,
        box_cols,
        difficulty,
        ..Default::default()
    };
    let (mut responses, mut puzzles) =
        (client.generate(request).await.unwrap().into_inner(), Vec::new());
    while let Some(response) = responses.message().await.unwrap() {
        puzzles.extend(response.puzzles);
    }
    puzzles
}

#[tokio::test]
async fn every_step_from_a_random_game_in_progress_is_sound_and_every_link_follows() {
    let daemon = Daemon::start(&[]);
    let (mut client, mut random, mut used) = (daemon.client().await, Random(1), BTreeSet::new());
    for (shape, count) in [((3, 3), 120), ((2, 3), 20), ((4, 2), 20), ((3, 4), 3)] {
        for GeneratedPuzzle { board, solution, .. } in experts(&mut client, shape, count).await {
            let (board, rarity) = (board.unwrap(), 10 << random.below(5));
            let cells = board.cells.chars().zip(solution.chars());
            let progress = cells
                .map(|(clue, right)| if random.below(4 * rarity) == 0 { right } else { clue })
                .collect();
            // A player's marks may lack any wrong digit, and have one that a peer rules out.
            let mut mark = |right: char| match random.below(rarity) {
                0 => {
                    random.below(1 << (shape.0 * shape.1)) as u32
                        | 1 << (right.to_digit(36).unwrap() - 1)
                }
                _ => 0,
            };
            let marks = solution.chars().map(&mut mark).collect();
            used.extend(
                follow(
                    &mut client,
                    ExplainRequest { progress, marks, ..of(board) },
                    shape,
                    &solution,
                )
                .await,
            );
        }
    }
    use Technique::*;
    for technique in [
        UniqueRectangle,
        Bug,
        AlignedPairExclusion,
        Cycle,
        ForcingChain,
        Nishio,
        MultipleChains,
        DynamicChains,
    ] {
        assert!(used.contains(&technique), "{technique:?} is not among {used:?}");
    }
}

#[tokio::test]
async fn one_of_the_hardest_boards_is_explained_to_the_end_unless_its_time_runs_out() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let hurried = explain(&mut client, ExplainRequest { timeout_ms: 20, ..of(board(HARD)) }).await;
    assert_eq!(
        (hurried.ending(), hurried.difficulty()),
        (Ending::LimitReached, Difficulty::Expert)
    );
    assert!(hurried.detail.contains("timeout_ms (20)"), "{}", hurried.detail);

    let solution = solve(&mut client, board(HARD), Default::default()).await.unwrap().solution;
    assert!(
        follow(&mut client, of(board(HARD)), (3, 3), &solution)
            .await
            .contains(&Technique::NestedChains)
    );
}

#[tokio::test]
async fn mistakes_come_before_any_hint_and_give_no_digit_away() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    // A changed clue, a wrong digit that repeats nothing, and a right one.
    let progress = format!("9.16{}", ".".repeat(77));
    let mut marks = vec![0; 81];
    (marks[3], marks[5], marks[6]) = (0b1, 0b10_1010, 0b1_0000_0001);
    let response =
        explain(&mut client, ExplainRequest { progress, marks, ..of(board(EASY)) }).await;
    assert_eq!(
        (response.ending(), &response.mistakes[..], response.steps.len()),
        (Ending::Mistakes, &[0, 2, 5][..], 0)
    );
    let detail = "The game has 3 mistakes: the 9 at row 1, column 1 is wrong; the 1 at row 1, column 3 is wrong; \
                  the marks at row 1, column 6 lack the right digit.";
    assert_eq!((&*response.detail, &response.cells[..6]), (detail, "93167."));

    let symbols = ('A'..='I').map(String::from).collect();
    let progress = EASY_SOLUTION.replacen('4', ".", 1);
    let hint = explain(&mut client, ExplainRequest { progress, symbols, ..of(board(EASY)) }).await;
    assert_eq!(
        hint.steps[0].sentence,
        "The cell at row 1, column 3 must be D, its only remaining candidate."
    );
    assert_eq!((hint.steps.len(), &*hint.steps[0].placements[0].symbol), (1, "4"));
}

#[tokio::test]
async fn a_game_that_does_not_fit_its_board_is_refused_by_its_field() {
    let daemon = Daemon::start(&[]);
    let easy = || of(board(EASY));
    for (request, start) in [
        (ExplainRequest { progress: EASY[1..].into(), ..easy() }, "progress: 80 cells"),
        (ExplainRequest { marks: vec![1; 80], ..easy() }, "marks: 80 "),
        (
            ExplainRequest { marks: vec![1 << 9; 81], ..easy() },
            "marks: the candidates at row 1, column 1",
        ),
        (ExplainRequest { symbols: vec!["A".into(); 8], ..easy() }, "symbols: 8 names"),
        (ExplainRequest { symbols: vec!["\x1b".into(); 9], ..easy() }, "symbols: a name is"),
    ] {
        let status = daemon.client().await.explain(request).await.unwrap_err();
        assert!(
            status.code() == Code::InvalidArgument && status.message().starts_with(start),
            "{status}"
        );
    }
}

#[tokio::test]
#[ignore = "needs the shared data"]
async fn every_rated_board_up_to_9_0_is_explained_to_its_solution() {
    let daemon = Daemon::start(&[]);
    let (mut client, mut used) = (daemon.client().await, BTreeSet::new());
    let text = fs::read_to_string(shared("ratings/9x9_se_rated.tsv")).unwrap();
    for (cells, rating) in text.lines().map(|line| line.split_once('\t').unwrap()) {
        if rating.parse::<f64>().unwrap() <= 9.0 {
            let solution =
                solve(&mut client, board(cells), Default::default()).await.unwrap().solution;
            used.extend(follow(&mut client, of(board(cells)), (3, 3), &solution).await);
        }
    }
    assert!(used.len() >= 24, "{used:?}");
}
