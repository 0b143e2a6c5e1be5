//! ValidateBatch in both forms, beside unary Validate and a checker of our own.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed, TestRunner},
};
use sudokud::proto::{
    Board, Outcome, ValidateBatchRequest, ValidateRequest, ValidateResponse, ValidateResult,
};
use tonic::{Code, Status};

use crate::common::{
    Daemon,
    boards::{EASY, EASY_SOLUTION, Random, SPARSE, solves},
    calls::{Client, board, boxed, packed},
};

const SYMBOLS: &[u8] = b".123456789ABCDEFGHIJKLMNOP";

/// Every result of a stream, in the form of a message, and its status.
async fn validate(
    client: &mut Client,
    requests: Vec<ValidateBatchRequest>,
) -> (Vec<ValidateResult>, Result<(), Status>) {
    let mut responses =
        client.validate_batch(tokio_stream::iter(requests)).await.unwrap().into_inner();
    let mut all = Vec::new();
    loop {
        let response = match responses.message().await {
            Ok(Some(response)) => response,
            end => return (all, end.map(drop)),
        };
        all.extend(response.results);
        let Some(columns) = response.packed else { continue };
        let mut details = columns.details.iter();
        for (i, (&valid, &complete)) in columns.valid.iter().zip(&columns.complete).enumerate() {
            let outcome = columns.outcomes.get(i).copied().unwrap_or_default();
            let response = Some(ValidateResponse {
                valid,
                complete,
                outcome,
                on_track: columns.on_track.get(i) == Some(&true),
                right_cells: columns.right_cells.get(i).copied().unwrap_or_default(),
                blank_cells: columns.blank_cells.get(i).copied().unwrap_or_default(),
                ..Default::default()
            });
            let plain = ValidateResult {
                index: columns.first_index + i as u64,
                response,
                ..Default::default()
            };
            let result = if valid { &plain } else { details.next().unwrap() };
            let full = result
                .response
                .clone()
                .unwrap_or(ValidateResponse { outcome, ..Default::default() });
            assert_eq!(
                (result.index, full.valid, full.complete, full.outcome),
                (plain.index, valid, complete, outcome)
            );
            all.push(result.clone());
        }
        assert!(details.next().is_none());
    }
}

fn items(items: &[ValidateRequest]) -> ValidateBatchRequest {
    ValidateBatchRequest { items: items.to_vec(), ..Default::default() }
}

fn claim(puzzle: &str, answer: &str) -> ValidateRequest {
    ValidateRequest { board: Some(board(puzzle)), answer: answer.into(), ..Default::default() }
}

/// Whether any two cells of a row, a column or a box have one symbol.
fn repeats(cells: &[u8], (rows, cols): (usize, usize)) -> bool {
    let place = |cell: usize| (cell / (rows * cols), cell % (rows * cols));
    let pairs = (0..cells.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    pairs.filter(|&(a, b)| cells[a] != b'.' && cells[a] == cells[b]).any(|(a, b)| {
        let ((r, c), (s, d)) = (place(a), place(b));
        r == s || c == d || (r / rows, c / cols) == (s / rows, d / cols)
    })
}

/// A full grid, a puzzle made of it, and an answer. The last two may have a few cells spoilt.
fn draw(random: &mut Random, shape: (usize, usize)) -> [String; 3] {
    let side = shape.0 * shape.1;
    let grid = random.puzzle(shape, side * side);
    let mut spoil = |blanks: usize| {
        let mut cells = grid.clone().into_bytes();
        for change in 0..blanks + random.below(4).saturating_sub(1) {
            let symbol = if change < blanks { 0 } else { random.below(side + 1) };
            cells[random.below(side * side)] = SYMBOLS[symbol];
        }
        String::from_utf8(cells).unwrap()
    };
    [spoil(2 * side), spoil(0), grid]
}

#[test]
fn both_forms_agree_with_the_unary_call_and_with_a_checker_on_every_shape() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let daemon = Daemon::start(&[]);
    let client = runtime.block_on(daemon.client());
    let shapes = (2..=12).flat_map(|rows| (2..=25 / rows).map(move |cols| (rows, cols)));
    let mut runner =
        TestRunner::new(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(6) });
    let property = |(seed, has_answers, require_answer, find_mistakes): (u64, bool, bool, bool)| {
        let (mut random, mut client) = (Random(seed), client.clone());
        for shape in shapes.clone() {
            let mut drawn: Vec<_> = (0..4).map(|_| draw(&mut random, shape)).collect();
            if !has_answers {
                drawn.iter_mut().for_each(|[_, answer, _]| answer.clear());
            }
            let request = |[puzzle, answer, _]: &[String; 3]| ValidateRequest {
                board: Some(boxed(puzzle, shape)),
                answer: answer.clone(),
                require_answer,
                find_mistakes,
            };
            let requests: Vec<_> = drawn.iter().map(request).collect();
            let column =
                |i: usize| drawn.iter().map(|boards| boards[i].as_str()).collect::<Vec<_>>();
            let as_packed = ValidateBatchRequest {
                packed: packed(&column(0), shape).packed,
                packed_answers: column(1).concat().into(),
                require_answer,
                find_mistakes,
                ..Default::default()
            };
            let (results, status) =
                runtime.block_on(validate(&mut client, vec![items(&requests), as_packed]));
            prop_assert!(status.is_ok() && results.iter().map(|result| result.index).eq(0..8));
            for (i, (request, [puzzle, answer, grid])) in
                requests.into_iter().zip(&drawn).enumerate()
            {
                let unary = runtime.block_on(client.validate(request)).unwrap().into_inner();
                prop_assert_eq!(
                    [results[i].response.as_ref(), results[4 + i].response.as_ref()],
                    [Some(&unary); 2]
                );
                let [puzzle, answer, grid] = [puzzle, answer, grid].map(String::as_bytes);
                let valid = if has_answers {
                    solves(puzzle, answer, shape)
                } else {
                    !require_answer && !repeats(puzzle, shape)
                };
                prop_assert_eq!(unary.valid, valid);
                prop_assert_eq!(unary.outcome() != Outcome::Unspecified, find_mistakes);
                let is_known = unary.outcome() == Outcome::Unique && solves(puzzle, grid, shape);
                let wrong = (0..answer.len())
                    .filter(|&cell| is_known && ![b'.', grid[cell]].contains(&answer[cell]));
                if is_known || unary.outcome() != Outcome::Unique {
                    prop_assert_eq!(
                        unary.mistakes,
                        wrong.map(|cell| cell as u32).collect::<Vec<_>>()
                    );
                }
            }
        }
        Ok(())
    };
    for (has_answers, find_mistakes) in [(true, true), (true, false), (false, true), (false, false)]
    {
        property((7, has_answers, false, find_mistakes)).unwrap();
    }
    runner.run(&any::<(u64, bool, bool, bool)>(), property).unwrap();
}

#[tokio::test]
async fn a_wrong_digit_that_repeats_nothing_is_a_mistake_only_of_a_unique_puzzle() {
    let daemon = Daemon::start(&[]);
    let moved = EASY.replacen('.', "1", 1);
    let find = |puzzle: &str, answer: &str| ValidateRequest {
        find_mistakes: true,
        ..claim(puzzle, answer)
    };
    let requests = [
        find(EASY, &moved),
        claim(EASY, &moved),
        find(&".".repeat(81), &moved),
        find(SPARSE, SPARSE),
        find(EASY, ""),
    ];
    let (results, _) = validate(&mut daemon.client().await, vec![items(&requests)]).await;
    let responses: Vec<_> = results.into_iter().map(|result| result.response.unwrap()).collect();
    assert!(responses.iter().all(|response| response.conflicts.is_empty()));
    let found: Vec<_> =
        responses.iter().map(|response| (response.outcome(), &response.mistakes[..])).collect();
    use Outcome::*;
    assert_eq!(
        found,
        [(Unique, &[2][..]), (Unspecified, &[]), (Multiple, &[]), (Unsolvable, &[]), (Unique, &[])]
    );
}

#[tokio::test]
async fn malformed_boards_and_answers_spoil_only_their_own_results_and_all_are_counted() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.client().await;
    let (bad, conflict) = (EASY.replacen('.', "?", 1), EASY.replacen('.', "5", 1));
    let named = ValidateRequest {
        board: Some(Board { id: "mine".into(), ..board(&bad) }),
        ..Default::default()
    };
    let required = ValidateRequest { require_answer: true, ..claim(EASY, "") };
    let as_packed = ValidateBatchRequest {
        packed: packed(&[EASY, &bad, EASY, EASY], (0, 0)).packed,
        packed_answers: [EASY_SOLUTION, EASY_SOLUTION, &bad, EASY_SOLUTION].concat().into(),
        ..Default::default()
    };
    let messages = items(&[
        named,
        claim(EASY, "1"),
        ValidateRequest::default(),
        required,
        claim(&conflict, ""),
    ]);
    let short = ValidateBatchRequest {
        packed_answers: as_packed.packed_answers.slice(81..),
        ..as_packed.clone()
    };
    let (results, status) = validate(&mut client, vec![messages, as_packed, short]).await;

    let starts = [
        "'?' at row 1",
        "in the answer, 1 cell,",
        "the request has no",
        "",
        "",
        "",
        "'?' at",
        "in the answer, '?'",
        "",
    ];
    assert_eq!((results.len(), &*results[0].id), (starts.len(), "mine"));
    for (result, start) in results.iter().zip(starts) {
        assert!(
            result.malformed.starts_with(start) && result.response.is_some() == start.is_empty(),
            "{result:?}"
        );
    }
    assert_eq!(results[3].response.as_ref().unwrap().detail, "no answer");
    let status = status.unwrap_err();
    assert_eq!(
        (status.code(), status.message()),
        (Code::InvalidArgument, "packed_answers: 243 bytes, but packed.cells has 324")
    );

    client.validate(claim(EASY, EASY)).await.unwrap();
    let counted =
        |outcome| daemon.metric("sudokud_validations_total", &[&format!("outcome=\"{outcome}\"")]);
    assert_eq!(["valid", "conflict", "wrong", "malformed"].map(counted), [2.0, 1.0, 2.0, 5.0]);
}

#[tokio::test]
async fn the_results_of_the_largest_request_of_wrong_answers_fit_a_default_client() {
    let daemon = Daemon::start(&[]);
    let twice: String =
        (0..625).map(|cell| char::from(SYMBOLS[1 + (cell + cell / 25) % 25 / 2])).collect();
    let request = ValidateBatchRequest {
        packed: packed(&vec![twice; 500], (5, 5)).packed,
        ..Default::default()
    };
    let (results, status) = validate(&mut daemon.client().await, vec![request]).await;
    assert_eq!((results.len(), status.ok()), (500, Some(())));
    assert!(results.iter().map(prost::Message::encoded_len).sum::<usize>() > 4 << 20);
}
