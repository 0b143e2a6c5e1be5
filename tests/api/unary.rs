//! Validate, Solve and GetStatus.

use sudokud::proto::{
    Algorithm, Board, Conflict, GetStatusRequest, Outcome, Search, SolveOptions, SolveRequest,
    Unit, ValidateRequest, ValidateResponse,
};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION, HARD, Random, SPARSE, STALLER, solves},
    calls::{Client, board, boxed, solve},
};

fn options(change: impl FnOnce(&mut SolveOptions)) -> SolveOptions {
    let mut options = SolveOptions::default();
    change(&mut options);
    options
}

async fn validate(
    client: &mut Client,
    cells: &str,
    answer: &str,
) -> Result<ValidateResponse, Status> {
    let request = ValidateRequest {
        board: Some(board(cells)),
        answer: answer.to_owned(),
        ..Default::default()
    };
    Ok(client.validate(request).await?.into_inner())
}

fn assert_bad_request(status: &Status, field: &str, cause: &str) {
    assert_eq!(status.code(), Code::InvalidArgument, "{status}");
    let violation = &status.get_details_bad_request().unwrap().field_violations[0];
    assert_eq!(violation.field, field);
    assert!(violation.description.contains(cause) && status.message().contains(cause), "{status}");
}

#[tokio::test]
async fn validate_lists_every_conflict_and_ignores_solvability() {
    let daemon = Daemon::start(&[]);
    let client = &mut daemon.client().await;
    assert_eq!(
        validate(client, STALLER, "").await.unwrap(),
        ValidateResponse { valid: true, ..Default::default() }
    );
    assert!(validate(client, EASY_SOLUTION, "").await.unwrap().complete);

    let response = validate(client, "2..2 .... .... ...2", "").await.unwrap();
    let conflict = |unit: Unit, unit_index, cells: [u32; 2]| Conflict {
        unit: unit.into(),
        unit_index,
        symbol: "2".into(),
        cells: cells.into(),
    };
    assert_eq!(
        response.conflicts,
        [conflict(Unit::Row, 0, [0, 3]), conflict(Unit::Column, 3, [3, 15])]
    );
    assert!(!response.valid);
}

#[tokio::test]
async fn validate_judges_an_answer_by_the_rules() {
    let daemon = Daemon::start(&[]);
    let client = &mut daemon.client().await;
    let mut judge = async |answer| {
        let response = validate(client, "1..4 .... .... ....", answer).await?;
        Ok::<_, Status>((
            response.valid,
            response.complete,
            response.conflicts.len(),
            response.changed_clues,
        ))
    };
    assert_eq!(judge("1234 3412 2143 4321").await.unwrap(), (true, true, 0, vec![]));
    assert_eq!(judge("1324 2413 3142 4231").await.unwrap(), (true, true, 0, vec![]));
    assert_eq!(judge("1234 3412 2143 432.").await.unwrap(), (false, false, 0, vec![]));
    assert_eq!(judge(".234 3412 2143 4321").await.unwrap(), (false, false, 0, vec![0]));
    assert_eq!(judge("1243 4312 2134 3421").await.unwrap(), (false, true, 0, vec![3]));
    assert_eq!(judge("1234 3412 2143 4312").await.unwrap(), (false, true, 2, vec![]));
    assert_bad_request(
        &judge(EASY_SOLUTION).await.unwrap_err(),
        "answer",
        "81 cells, but a 4x4 board has 16",
    );
}

#[tokio::test]
async fn solve_gives_each_outcome() {
    let daemon = Daemon::start(&[]);
    let client = &mut daemon.client().await;
    let empty = ".".repeat(81);
    let (first, budget) = (options(|o| o.solution_limit = 1), options(|o| o.max_recursions = 3));
    let counting = options(|o| (o.solution_limit, o.max_recursions) = (1000, 200));
    let default = SolveOptions::default();
    for (cells, options, outcome, exact, search, detail) in [
        (EASY, default, Outcome::Unique, true, Search::Lanes, ""),
        (EASY, first, Outcome::Solved, false, Search::Lanes, ""),
        (&empty, default, Outcome::Multiple, false, Search::Lanes, ""),
        (
            &empty,
            counting,
            Outcome::Multiple,
            false,
            Search::Lanes,
            "max_recursions (200) ran out after",
        ),
        (SPARSE, default, Outcome::Unsolvable, true, Search::Learning, ""),
        (
            &EASY.replacen('.', "5", 1),
            default,
            Outcome::Conflict,
            true,
            Search::Unspecified,
            "5 repeats in row 1",
        ),
        (
            HARD,
            budget,
            Outcome::LimitReached,
            false,
            Search::Lanes,
            "max_recursions (3) ran out before",
        ),
        (
            STALLER,
            options(|o| (o.algorithm, o.timeout_ms) = (2, 20)),
            Outcome::LimitReached,
            false,
            Search::Backtracking,
            "timeout_ms (20)",
        ),
    ] {
        let result =
            solve(client, Board { id: "é".into(), ..board(cells) }, options).await.unwrap();
        assert_eq!(
            (result.outcome(), result.count_is_exact, result.stats.unwrap().search()),
            (outcome, exact, search)
        );
        assert!(
            result.detail.starts_with(detail) && result.detail.is_empty() == detail.is_empty(),
            "{result:?}"
        );
        assert_eq!(result.id, "é");
        assert_eq!(
            solves(cells.as_bytes(), result.solution.as_bytes(), (3, 3)),
            result.solution_count > 0
        );
        assert_eq!(result.solution.is_empty(), result.solution_count == 0);
    }
}

#[tokio::test]
async fn a_spent_budget_still_returns_the_solution_that_it_found() {
    let daemon = Daemon::start(&[]);
    let backtracking =
        options(|o| (o.algorithm, o.max_recursions) = (Algorithm::Backtracking.into(), 6428));
    let result = solve(&mut daemon.client().await, board(EASY), backtracking).await.unwrap();
    assert_eq!(
        (result.outcome(), result.solution.as_str()),
        (Outcome::LimitReached, EASY_SOLUTION)
    );
}

#[tokio::test]
async fn solve_counts_and_returns_extra_solutions() {
    let daemon = Daemon::start(&[]);
    let counting = options(|o| (o.solution_limit, o.extra_solution_limit) = (289, 100));
    let result = solve(&mut daemon.client().await, board(&"0".repeat(16)), counting).await.unwrap();
    assert_eq!((result.solution_count, result.count_is_exact), (288, true));
    let distinct: std::collections::HashSet<_> =
        result.extra_solutions.iter().chain([&result.solution]).collect();
    assert_eq!(distinct.len(), 101);
    assert!(distinct.iter().all(|solution| solves(&[b'.'; 16], solution.as_bytes(), (2, 2))));
}

#[tokio::test]
async fn every_box_shape_is_solved_wide_or_tall() {
    let daemon = Daemon::start(&[]);
    let client = &mut daemon.client().await;
    for shape in (2..=12).flat_map(|rows| (2..=25 / rows).map(move |cols| (rows, cols))) {
        let puzzle =
            Random(1).puzzle(shape, usize::pow(shape.0 * shape.1, 2) * 6 / 10).to_lowercase();
        let result = solve(client, boxed(&puzzle, shape), SolveOptions::default()).await.unwrap();
        assert!(
            solves(puzzle.as_bytes(), result.solution.as_bytes(), shape),
            "{shape:?}: {result:?}"
        );
    }
    let tall = Random(1).puzzle((3, 2), 36);
    let result = solve(client, board(&tall), SolveOptions::default()).await.unwrap();
    assert!(result.detail.ends_with("the clues fit 3x2 boxes rather than 2x3"), "{result:?}");
}

#[tokio::test]
async fn pencilmarks_decide_a_board_that_its_clues_do_not() {
    let daemon = Daemon::start(&[]);
    let client = &mut daemon.client().await;
    let candidates: Vec<u32> =
        EASY.bytes().map(|clue| if clue == b'.' { 0x1ff } else { 1 << (clue - b'1') }).collect();
    let mut marked = Board { candidates, ..Board::default() };
    let result = solve(client, marked.clone(), SolveOptions::default()).await.unwrap();
    assert_eq!((result.outcome(), result.solution.as_str()), (Outcome::Unique, EASY_SOLUTION));
    marked.candidates[40] = 0;
    assert_eq!(
        solve(client, marked, SolveOptions::default()).await.unwrap().outcome(),
        Outcome::Unsolvable
    );
}

#[tokio::test]
async fn what_is_not_a_board_is_an_error_that_names_the_cause() {
    let daemon = Daemon::start(&[]);
    let client = &mut daemon.client().await;
    for (board, field, cause) in [
        (board(&EASY[1..]), "board.cells", "80 cells, but a 9x9 board has 81"),
        (board(&EASY.replacen('.', "A", 1)), "board.cells", "'A' at row 1, column 3"),
        (board(&"0".repeat(256)), "board.cells", "hexadecimal"),
        (boxed(EASY, (2, 3)), "board.cells", "81 cells, but a 6x6 board has 36"),
        (boxed(EASY, (3, 0)), "board.box_rows", "3x0"),
        (boxed(EASY, (6, 6)), "board.box_rows", "at most 25"),
        (Board { id: "x".repeat(257), ..board(EASY) }, "board.id", "max_id_bytes"),
        (Board { candidates: vec![1; 80], ..board(EASY) }, "board.candidates", "80 candidate sets"),
    ] {
        let request = ValidateRequest { board: Some(board.clone()), ..Default::default() };
        assert_bad_request(&client.validate(request).await.unwrap_err(), field, cause);
        assert_bad_request(
            &solve(client, board, SolveOptions::default()).await.unwrap_err(),
            field,
            cause,
        );
    }
    assert_bad_request(
        &client.solve(SolveRequest::default()).await.unwrap_err(),
        "board",
        "no board",
    );
}

#[tokio::test]
async fn options_are_taken_up_to_their_caps_and_refused_past_them() {
    let daemon = Daemon::start(&["--max-timeout=2s"]);
    let client = &mut daemon.client().await;
    let at_the_caps = options(|o| {
        (o.solution_limit, o.extra_solution_limit, o.timeout_ms) = (1_000_000, 1000, 2000)
    });
    assert_eq!(solve(client, board(EASY), at_the_caps).await.unwrap().outcome(), Outcome::Unique);
    for (options, field, cause) in [
        (options(|o| o.solution_limit = 1_000_001), "options.solution_limit", "cap of 1000000"),
        (options(|o| o.extra_solution_limit = 1001), "options.extra_solution_limit", "cap of 1000"),
        (options(|o| o.timeout_ms = 2001), "options.timeout_ms", "cap of 2000"),
        (options(|o| o.algorithm = 7), "options.algorithm", "7"),
    ] {
        assert_bad_request(&solve(client, board(EASY), options).await.unwrap_err(), field, cause);
    }
}

#[tokio::test]
async fn status_reports_the_settings_and_the_totals() {
    let daemon = Daemon::start(&["--workers=3", "--max-streams=5"]);
    let client = &mut daemon.client().await;
    for cells in [EASY, HARD, SPARSE] {
        solve(client, board(cells), SolveOptions::default()).await.unwrap();
    }
    let status = client.get_status(GetStatusRequest {}).await.unwrap().into_inner();
    assert_eq!((status.version.as_str(), status.workers), (env!("CARGO_PKG_VERSION"), 3));
    assert_eq!(status.limits.unwrap().max_streams, 5);
    let totals: Vec<_> = status
        .totals
        .iter()
        .filter(|total| total.boards > 0)
        .map(|total| (total.outcome(), total.boards))
        .collect();
    assert_eq!(totals, [(Outcome::Unique, 2), (Outcome::Unsolvable, 1)]);
    assert_eq!((status.recursions[0].upper_bound, status.recursions[0].boards), (1, 1));
}
