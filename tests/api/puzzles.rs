//! Generate and Explain, through a real daemon.

use std::time::Duration;

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION, Random, solves},
    calls::{Client, batch, board, with_options},
};
use sudokud::proto::{
    Board, Difficulty, Ending, ExplainRequest, ExplainResponse, GenerateRequest, GenerateResponse,
    GeneratedPuzzle, Outcome, SolveBatchRequest, SolveOptions, Symmetry, Technique,
};
use tonic::{Code, Status, Streaming};

fn request(count: u64, (box_rows, box_cols): (u32, u32)) -> GenerateRequest {
    GenerateRequest { count, seed: Some(0), box_rows, box_cols, ..GenerateRequest::default() }
}

async fn drain(
    responses: &mut Streaming<GenerateResponse>,
) -> (Vec<GeneratedPuzzle>, Result<(), Status>) {
    let mut puzzles = Vec::new();
    loop {
        match responses.message().await {
            Ok(Some(response)) => puzzles.extend(response.puzzles),
            end => return (puzzles, end.map(drop)),
        }
    }
}

async fn generate(
    client: &mut Client,
    request: GenerateRequest,
) -> Result<Vec<GeneratedPuzzle>, Status> {
    let (puzzles, status) = drain(client.generate(request).await?.get_mut()).await;
    status.map(|()| puzzles)
}

async fn explain(client: &mut Client, board: Board, step_limit: u32) -> ExplainResponse {
    let request = ExplainRequest { board: Some(board), step_limit, ..ExplainRequest::default() };
    client.explain(request).await.unwrap().into_inner()
}

async fn wait_until_idle(daemon: &Daemon) {
    let gauges = ["boards_in_flight", "open_streams", "workers_busy", "queued_tasks"];
    for _ in 0..1000 {
        if gauges.iter().all(|name| daemon.metric(&format!("sudokud_{name}"), &[]) == 0.0) {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("the daemon is still busy");
}

#[tokio::test]
async fn a_seed_gives_the_same_puzzles_on_one_and_on_four_workers() {
    let daemons = ["--workers=1", "--workers=4"].map(|flag| Daemon::start(&[flag]));
    let hard = GenerateRequest { difficulty: Difficulty::Hard.into(), ..request(20, (0, 0)) };
    for request in [request(1300, (0, 0)), request(9, (3, 4)), hard] {
        let on_one = generate(&mut daemons[0].client().await, request).await.unwrap();
        let on_four = generate(&mut daemons[1].client().await, request).await.unwrap();
        assert!(on_one.iter().map(|puzzle| puzzle.index).eq(0..request.count));
        assert_eq!(on_one, on_four);

        let tail = GenerateRequest { first_index: 5, count: 3, ..request };
        assert_eq!(generate(&mut daemons[1].client().await, tail).await.unwrap(), on_one[5..8]);
    }
}

#[tokio::test]
async fn generated_puzzles_solve_and_rate_as_stated() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let kinds = [
        ((2, 3), Difficulty::Simple),
        ((3, 2), Difficulty::Hard),
        ((3, 3), Difficulty::Easy),
        ((4, 3), Difficulty::Intermediate),
        ((4, 4), Difficulty::Expert),
    ];
    for (shape, difficulty) in kinds {
        let request = GenerateRequest {
            difficulty: difficulty.into(),
            symmetry: Symmetry::Rotate90.into(),
            ..request(2, shape)
        };
        let puzzles = generate(&mut client, request).await.unwrap();
        let boards: Vec<_> = puzzles.iter().filter_map(|puzzle| puzzle.board.clone()).collect();
        let request = SolveBatchRequest { boards: boards.clone(), ..SolveBatchRequest::default() };
        let options = SolveOptions { rate: true, ..SolveOptions::default() };
        let results = batch(&mut client, vec![with_options(request, options)]).await;
        assert_eq!(results.len(), 2);
        for ((puzzle, board), result) in puzzles.iter().zip(boards).zip(results) {
            let shape = (shape.0 as usize, shape.1 as usize);
            assert!(solves(board.cells.as_bytes(), puzzle.solution.as_bytes(), shape));
            assert_eq!((result.outcome(), &result.solution), (Outcome::Unique, &puzzle.solution));
            assert_eq!([puzzle.difficulty(), result.difficulty()], [difficulty; 2]);
        }
    }
    assert_eq!(daemon.metric("sudokud_puzzles_generated_total", &[r#"side="6""#]), 4.0);
    assert_eq!(daemon.metric("sudokud_boards_total", &[]), 10.0);
}

#[tokio::test]
async fn a_drawn_seed_is_reported_and_repeats_its_puzzle() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let mut draw = async || {
        let mut responses = client.generate(GenerateRequest::default()).await.unwrap();
        responses.get_mut().message().await.unwrap().unwrap()
    };
    let (first, second) = (draw().await, draw().await);
    assert_ne!(first.seed, second.seed);
    let again = GenerateRequest { seed: Some(first.seed), ..GenerateRequest::default() };
    assert_eq!(generate(&mut client, again).await.unwrap(), first.puzzles);
}

#[tokio::test]
async fn requests_that_cannot_be_met_name_the_cause() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let plain = request(1, (0, 0));
    let cases = [
        (request(1, (3, 0)), Code::InvalidArgument, "3x0"),
        (request(1, (3, 6)), Code::InvalidArgument, "16x16"),
        (GenerateRequest { symmetry: 99, ..plain }, Code::InvalidArgument, "symmetry"),
        (GenerateRequest { difficulty: -1, ..plain }, Code::InvalidArgument, "difficulty"),
        (GenerateRequest { first_index: u64::MAX, ..plain }, Code::InvalidArgument, "first_index"),
        (
            GenerateRequest { difficulty: Difficulty::Expert.into(), ..request(u64::MAX, (2, 2)) },
            Code::FailedPrecondition,
            "expert 4x4",
        ),
    ];
    for (request, code, cause) in cases {
        let status = generate(&mut client, request).await.unwrap_err();
        assert!(status.code() == code && status.message().contains(cause), "{status}");
    }
    let last = GenerateRequest { first_index: u64::MAX - 1, ..plain };
    assert_eq!(generate(&mut client, last).await.unwrap()[0].index, u64::MAX - 1);
}

#[tokio::test]
async fn generation_shares_its_worker_and_stops_on_a_cancel_or_a_deadline() {
    let daemon = Daemon::start(&["--workers=1"]);
    let mut client = daemon.client().await;
    let hopeless =
        GenerateRequest { difficulty: Difficulty::Simple.into(), ..request(u64::MAX, (4, 4)) };

    let responses = client.generate(hopeless).await.unwrap();
    assert_eq!(explain(&mut client, board(EASY), 0).await.cells, EASY_SOLUTION);
    assert!(daemon.metric("sudokud_boards_in_flight", &[]) > 0.0);
    drop(responses);
    wait_until_idle(&daemon).await;

    let mut hurried = tonic::Request::new(hopeless);
    hurried.set_timeout(Duration::from_millis(500));
    let (_, status) = drain(client.generate(hurried).await.unwrap().get_mut()).await;
    assert_eq!(status.unwrap_err().code(), Code::DeadlineExceeded);
    wait_until_idle(&daemon).await;
}

#[tokio::test]
async fn shutdown_ends_generation_with_no_gap() {
    let daemon = Daemon::start(&["--workers=2"]);
    let mut responses = daemon.client().await.generate(request(u64::MAX, (0, 0))).await.unwrap();
    let first = responses.get_mut().message().await.unwrap().unwrap().puzzles;
    daemon.signal("TERM");
    let (rest, status) = drain(responses.get_mut()).await;
    assert_eq!(status.unwrap_err().code(), Code::Unavailable);
    assert!(first.iter().chain(&rest).zip(0..).all(|(puzzle, index)| puzzle.index == index));
}

#[tokio::test]
async fn explain_lists_steps_that_solve_the_board_and_a_hint_is_the_first() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    for puzzle in [EASY.to_owned(), Random(1).puzzle((5, 5), 500)] {
        let all = explain(&mut client, board(&puzzle), 0).await;
        assert_eq!((all.outcome(), all.ending()), (Outcome::Unique, Ending::Solved));
        let mut cells = puzzle.clone().into_bytes();
        for placed in all.steps.iter().flat_map(|step| &step.placements) {
            cells[placed.cell as usize] = placed.symbol.as_bytes()[0];
        }
        let size = cells.len().isqrt().isqrt();
        assert!(solves(puzzle.as_bytes(), &cells, (size, size)) && cells == all.cells.as_bytes());

        let hint = explain(&mut client, board(&puzzle), 1).await;
        assert_eq!((hint.ending(), hint.difficulty), (Ending::StepLimit, all.difficulty));
        assert_eq!(hint.steps, all.steps[..1]);
    }
}

#[tokio::test]
async fn explain_says_why_it_cannot_go_on() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let cases = [
        ("1... .... .... ....", Outcome::Multiple, "more than one"),
        ("12.. ..3. .... ..4.", Outcome::Unsolvable, "no solution"),
        ("1..1 .... .... ....", Outcome::Conflict, "1 repeats in row 1"),
    ];
    for (cells, outcome, cause) in cases {
        let response = explain(&mut client, board(cells), 0).await;
        assert_eq!((response.outcome(), response.ending()), (outcome, Ending::NoSingleSolution));
        assert!(response.steps.is_empty() && response.detail.contains(cause), "{response:?}");
    }

    let with =
        |board, timeout_ms| ExplainRequest { board, timeout_ms, ..ExplainRequest::default() };
    let refused = [
        (with(None, 0), "board"),
        (with(Some(board(&EASY[1..])), 0), "board.cells: 80 cells"),
        (with(Some(board(EASY)), u32::MAX), "timeout_ms"),
    ];
    for (request, cause) in refused {
        let status = client.explain(request).await.unwrap_err();
        assert!(
            status.code() == Code::InvalidArgument && status.message().starts_with(cause),
            "{status}"
        );
    }
}

#[tokio::test]
async fn explain_respects_pencilmarks() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let mut candidates = vec![0x1ff; 81];
    // The solution has 4 here, and the clues alone also leave 1 and 2.
    candidates[2] = 1 << 3;
    let hint =
        explain(&mut client, Board { candidates: candidates.clone(), ..board(EASY) }, 1).await;
    let step = &hint.steps[0];
    assert_eq!((step.technique(), &step.cells[..]), (Technique::NakedSingle, &[2][..]));

    candidates[2] = 0;
    let none = explain(&mut client, Board { candidates, ..board(EASY) }, 1).await;
    assert_eq!(none.outcome(), Outcome::Unsolvable);
}
