//! A result and its statistics are the same on every path: alone with idle lanes helping, in a lane
//! of its own, and in the planes.

use fearless_simd::{Level, u64x8};
use proptest::{prelude::*, sample::select};

use super::{
    INKALA, NORVIG_IMPOSSIBLE, SPARSE, WIKIPEDIA, fingerprint, parse, puzzle, seeded, with_turns,
};
use crate::{
    board::{Board, Boards, Shape},
    solver::{
        AnswerColumns, Answers, InstructionSet, Limit, Options, Search, Solver,
        bits::Wide,
        kernel::{List, Patience, Queue, Ticket},
        planes::{self, Planes},
    },
};

const SEVENTEEN_CLUES: &str =
    ".......1.4.........2...........5.4.7..8...3....1.9....3..4..2...5.1........8.6...";

/// More than any vector has lanes, or has bits.
const LOCKSTEP: usize = 32;
const STREAM: usize = 1500;

/// A well-known board with its digits and bands changed, and a few clues dropped or one added. That
/// gives easy, hard and deep searches, with any number of solutions, and conflicts.
fn classic() -> impl Strategy<Value = Boards> {
    let sources = vec![WIKIPEDIA, INKALA, INKALA, SEVENTEEN_CLUES, NORVIG_IMPOSSIBLE, SPARSE];
    let digits = Just((1..=9).collect::<Vec<u8>>()).prop_shuffle();
    let dropped = select(vec![0, 0, 0, 4, 4, 12, 200])
        .prop_flat_map(|count| prop::collection::vec(0..81_usize, count));
    let added = prop::option::weighted(0.3, (0..81_usize, 1..=9_u8));
    (select(sources), digits, 0..3_usize, dropped, added).prop_map(
        |(source, digits, bands, dropped, added)| {
            let relabel = |&cell: &u8| if cell == 0 { 0 } else { digits[usize::from(cell) - 1] };
            let mut cells: Vec<u8> = parse(source).get(0).cells.iter().map(relabel).collect();
            cells.rotate_left(27 * bands);
            dropped.into_iter().for_each(|cell| cells[cell] = 0);
            if let Some((cell, digit)) = added {
                cells[cell] = digit;
            }
            let mut boards = Boards::new();
            boards.push(Board::new(Shape::CLASSIC, &cells));
            boards
        },
    )
}

fn together<'a>(boards: impl IntoIterator<Item = &'a Boards>) -> Boards {
    let mut all = Boards::new();
    boards.into_iter().for_each(|one| all.push(one.get(0)));
    all
}

fn options(solution_limit: u32, extra_solution_limit: u32, max_recursions: u64) -> Options {
    let timeout = std::time::Duration::MAX;
    Options { solution_limit, extra_solution_limit, max_recursions, timeout, ..Options::DEFAULT }
}

fn queue(options: Options, patience: Patience, boards: usize) -> Queue {
    Queue::new(
        options,
        patience,
        (0..boards as u32).map(|board| Ticket { list: 0, board }).collect(),
    )
}

/// Checks each board alone, in a small batch and throughout a stream against a search in which no
/// lane is idle. Gives the stream's answers.
fn assert_same_on_every_path(
    solver: Solver,
    boards: &[Boards],
    options: &Options,
    stream: usize,
) -> Answers {
    let in_lockstep = |one| solver.solve(&together(std::iter::repeat_n(one, LOCKSTEP)), options);
    let expected: Vec<_> = boards.iter().map(|one| fingerprint(&in_lockstep(one), 0)).collect();
    let mut answers = Answers::default();
    for instruction_set in InstructionSet::available() {
        let solver = Solver { instruction_set, ..solver };
        for (one, expected) in boards.iter().zip(&expected) {
            assert_eq!(
                &fingerprint(&solver.solve(one, options), 0),
                expected,
                "alone, {instruction_set}"
            );
        }
        for count in [5, stream] {
            answers = solver.solve(&together(boards.iter().cycle().take(count)), options);
            for (index, expected) in expected.iter().cycle().take(count).enumerate() {
                assert_eq!(
                    &fingerprint(&answers, index),
                    expected,
                    "{index} of {count}, {instruction_set}"
                );
            }
        }
    }
    answers
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn classic_boards_get_the_same_answers_on_every_path(
        boards in prop::collection::vec(classic(), 47),
        limit in select(vec![1, 2, 2, 7, 40]),
        budget in select(vec![65, 66, 150, u64::MAX, u64::MAX]),
        patience in 33..150_u32,
    ) {
        let (solver, options) = (with_turns(patience, 1000), options(limit, 0, budget));
        let queue = queue(options, solver.patience.unwrap(), STREAM);
        prop_assert!(planes::kernel(solver.instruction_set, &queue).is_some());
        assert_same_on_every_path(solver, &boards, &options, STREAM);
    }

    #[test]
    fn idle_lanes_change_no_answer_of_any_shape(
        boards in prop::collection::vec(prop_oneof![puzzle(16), classic()], 16),
        limit in 1..60_u32,
        budget in prop_oneof![1..100_u64, Just(u64::MAX)],
        turns in (0..50_u32, 2..3000_u64),
    ) {
        let solver = with_turns(turns.0, turns.1);
        assert_same_on_every_path(solver, &boards, &options(limit, 3, budget), 40);
    }
}

#[test]
fn boards_that_outgrow_the_planes_go_on_in_the_lanes() {
    let open = format!("{}{}", &INKALA[..54], ".".repeat(27));
    let mut boards = vec![parse(WIKIPEDIA); 100];
    boards.extend([&".".repeat(81), &open, SPARSE].map(parse));
    let check = |options| assert_same_on_every_path(Solver::default(), &boards, &options, STREAM);

    let answers = check(options(1500, 0, u64::MAX));
    assert!(answers[100].stats.max_depth > 31, "deeper than the stack");
    assert!(answers[101].stats.guess_count > 1023, "more than the counters hold");
    let answers = check(options(1500, 0, 2500));
    assert_eq!(answers[101].limit, Some(Limit::Recursions));
    let stalled =
        assert_same_on_every_path(with_turns(40, 4000), &boards, &Options::DEFAULT, STREAM);
    assert!(stalled.iter().any(|answer| answer.stats.search == Some(Search::Learning)));
}

/// Runs the planes of AVX-512, made of instructions that every processor has. Gives their answers,
/// and what they leave to the lanes.
fn through_widest_planes(boards: &Boards) -> (AnswerColumns, Queue) {
    #[cfg(target_arch = "aarch64")]
    let simd = Level::new().as_neon().unwrap();
    #[cfg(not(target_arch = "aarch64"))]
    let simd = Level::new().as_sse2().unwrap();
    let mut queue = queue(Options::DEFAULT, Patience::for_shape(Shape::CLASSIC), boards.len());
    let mut kernel = Planes::<Wide<_, u64x8<_>>>::for_queue(simd, &queue).unwrap();
    let mut answers = AnswerColumns::for_boards(boards);
    while !kernel.is_done(&queue) {
        kernel.advance(&mut queue, &mut [List { boards, answers: &mut answers }]);
    }
    (answers, queue)
}

#[test]
fn a_few_boards_that_are_left_over_never_enter_the_planes() {
    let boards = together(std::iter::repeat_n(&parse(WIKIPEDIA), planes::MOST_SLOTS + 40));
    let (answers, left) = through_widest_planes(&boards);
    assert_eq!((answers.answered.len(), left.fresh.len()), (planes::MOST_SLOTS, 40));
    assert!(left.under_way.is_empty());
}

#[test]
fn the_widest_planes_agree_with_the_lanes() {
    let sources = [WIKIPEDIA, INKALA, SEVENTEEN_CLUES].map(parse);
    let expected = sources
        .each_ref()
        .map(|one| fingerprint(&Solver::default().solve(one, &Options::DEFAULT), 0));
    let (answers, left) = through_widest_planes(&together(sources.iter().cycle().take(STREAM)));
    assert!(answers.answered.len() > STREAM * 3 / 4);
    assert_eq!(answers.answered.len() + left.under_way.len() + left.fresh.len(), STREAM);
    for row in answers.answered.iter().map(|&row| row as usize) {
        assert_eq!(fingerprint(&Answers::new(answers.only(row)), 0), expected[row % 3]);
    }
}
