//! The verdict on a game in progress, and hints that end in a digit.

use sudokud::proto::{Ending, ExplainRequest, ValidateBatchRequest, ValidateRequest};

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION},
    calls::{board, packed},
};

#[tokio::test]
async fn a_game_is_on_track_while_every_filled_cell_is_right() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let (right, wrong) = (EASY.replacen('.', "4", 1), EASY.replacen('.', "1", 1));
    let without_a_clue = right.replacen('5', ".", 1);
    let open = ".".repeat(81);
    // The puzzle, the answer, whether it is on track, and its right cells and the puzzle's blanks.
    let cases = [
        (EASY, EASY, true, 0, 51),
        (EASY, &*right, true, 1, 51),
        (EASY, &*without_a_clue, true, 1, 51),
        (EASY, EASY_SOLUTION, true, 51, 51),
        (EASY, &*wrong, false, 0, 51),
        (&*open, EASY, false, 0, 81),
    ];
    for (puzzle, answer, on_track, right_cells, blank_cells) in cases {
        let request = ValidateRequest {
            board: Some(board(puzzle)),
            answer: answer.into(),
            find_mistakes: true,
            ..Default::default()
        };
        let response = client.validate(request).await.unwrap().into_inner();
        let figures = (response.on_track, response.right_cells, response.blank_cells);
        assert_eq!(figures, (on_track, right_cells, blank_cells), "{answer}");
        assert_eq!(response.valid, answer == EASY_SOLUTION);
    }
    let graded =
        |outcome: &str| daemon.metric("sudokud_validations_total", &[&format!("\"{outcome}\"")]);
    assert_eq!(["on_track", "valid", "wrong"].map(graded), [3.0, 1.0, 2.0]);

    let request = ValidateBatchRequest {
        packed: packed(&cases.map(|case| case.0), (3, 3)).packed,
        packed_answers: cases.map(|case| case.1).concat().into(),
        find_mistakes: true,
        ..Default::default()
    };
    let mut responses =
        client.validate_batch(tokio_stream::once(request)).await.unwrap().into_inner();
    let mut figures = Vec::new();
    while let Some(response) = responses.message().await.unwrap() {
        let columns = response.packed.unwrap();
        let row = |row: usize| {
            (columns.on_track[row], columns.right_cells[row], columns.blank_cells[row])
        };
        figures.extend((0..columns.valid.len()).map(row));
    }
    assert_eq!(figures, cases.map(|(_, _, on_track, right, blank)| (on_track, right, blank)));
}

#[tokio::test]
async fn hints_until_a_placement_finish_a_game_that_has_no_pencilmarks() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let request = sudokud::proto::GenerateRequest {
        seed: Some(1),
        difficulty: sudokud::proto::Difficulty::Hard.into(),
        ..Default::default()
    };
    let mut made = client.generate(request).await.unwrap().into_inner();
    let puzzle = made.message().await.unwrap().unwrap().puzzles.remove(0);
    let (mut progress, mut longest) = (puzzle.board.clone().unwrap().cells, 0);
    while progress != puzzle.solution {
        let request = ExplainRequest {
            board: puzzle.board.clone(),
            progress: progress.clone(),
            until_placement: true,
            ..Default::default()
        };
        let hint = client.explain(request).await.unwrap().into_inner();
        let (last, eliminations) = hint.steps.split_last().unwrap();
        assert!(
            last.placements.len() == 1
                && eliminations.iter().all(|step| step.placements.is_empty())
        );
        assert_eq!(hint.cells.matches('.').count() + 1, progress.matches('.').count());
        assert_eq!(hint.ending() == Ending::Solved, hint.cells == puzzle.solution);
        (progress, longest) = (hint.cells.clone(), longest.max(hint.steps.len()));
    }
    assert!(longest > 1, "a hard puzzle needs an elimination");
}
