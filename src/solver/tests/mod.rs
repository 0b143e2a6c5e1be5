mod paths;
mod relay;

use std::{collections::BTreeSet, time::Duration};

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{kernel::Patience, *};
use crate::board::{Board, Shape};

const WIKIPEDIA: &str =
    "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
const INKALA: &str =
    "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..";
const NORVIG_IMPOSSIBLE: &str =
    ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4.........";
/// Random clues that leave no solution, and stall the lanes.
const SPARSE: &str =
    "....6..42....9...1.4........7.................23...9.....9.....6..8...1.9......24";

const BACKTRACKING: Options = Options { algorithm: Algorithm::Backtracking, ..Options::DEFAULT };

fn parse(text: &str) -> Boards {
    let mut boards = Boards::new();
    boards.push_text(text, None).unwrap();
    boards
}

fn solve(text: &str, options: Options) -> Answer {
    Solver::default().solve(&parse(text), &options)[0]
}

/// A solver whose first turns are this long.
fn with_turns(dead_ends: u32, learning_work: u64) -> Solver {
    Solver { patience: Some(Patience { dead_ends, learning_work }), ..Solver::default() }
}

/// Each search: the lanes alone, learning alone from the lanes' first leaf, the two in tiny turns,
/// and backtracking.
fn searches(options: Options) -> [(Solver, Options); 4] {
    [
        (with_turns(u32::MAX, 0), options),
        (with_turns(0, u64::MAX), options),
        (with_turns(1, 1), options),
        (Solver::default(), Options { algorithm: Algorithm::Backtracking, ..options }),
    ]
}

/// Everything about an answer that must not vary.
fn fingerprint(answers: &Answers, index: usize) -> String {
    let answer = &answers[index];
    let stats = Stats { solve_nanos: 0, ..answer.stats };
    let solutions: Vec<_> = answers.solutions(answer).collect();
    format!("{:?}", (answer.outcome, answer.limit, answer.solution_count, stats, solutions))
}

/// A full grid with cells blanked, and sometimes with a wrong clue or pencilmarks.
fn puzzle(max_side: usize) -> impl Strategy<Value = Boards> {
    let shapes: Vec<_> = Shape::all().filter(|shape| shape.side() <= max_side).collect();
    prop::sample::select(shapes).prop_flat_map(|shape| {
        let (side, cells) = (shape.side(), shape.cells());
        let symbols = Just((1..=side as u8).collect::<Vec<_>>()).prop_shuffle();
        let order = Just((0..cells).collect::<Vec<_>>()).prop_shuffle();
        let blanks = cells / 3..(cells * 3 / 4).min(20 + cells * 2 / 5);
        let wrong = prop::option::weighted(0.3, 1..=side as u8);
        let marks = prop::option::weighted(0.3, prop::collection::vec(any::<u32>(), cells));
        (symbols, order, blanks, wrong, marks).prop_map(
            move |(symbols, order, blanks, wrong, marks)| {
                let digit = |cell: usize| {
                    let (row, height) = (cell / side, shape.box_rows());
                    symbols[(row % height * shape.box_cols() + row / height + cell) % side]
                };
                let mut grid: Vec<u8> = (0..cells).map(digit).collect();
                let marks: Option<Vec<u32>> = marks.map(|marks| {
                    let keep = |(set, &digit): (u32, &u8)| {
                        (set | set >> 16 | 1 << (digit - 1)) & shape.all_digits()
                    };
                    marks.into_iter().zip(&grid).map(keep).collect()
                });
                order[..blanks].iter().for_each(|&cell| grid[cell] = 0);
                grid[order[0]] = wrong.unwrap_or(0);
                let mut boards = Boards::new();
                boards.push(Board { shape, cells: &grid, marks: marks.as_deref(), rules: None });
                boards
            },
        )
    })
}

pub(super) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn all_searches_find_the_same_solutions(boards in puzzle(12)) {
        let board = boards.get(0);
        let options = Options { solution_limit: 200, extra_solution_limit: 200, ..Options::DEFAULT };
        let found = searches(options).map(|(solver, options)| {
            let answers = solver.solve(&boards, &options);
            let answer = answers[0];
            let solutions: BTreeSet<_> = answers.solutions(&answer).map(<[u8]>::to_vec).collect();
            assert_eq!(solutions.len(), answer.solution_count as usize, "a solution repeats");
            for cells in &solutions {
                let solution = Board::new(board.shape, cells);
                assert!(solution.is_complete() && !solution.has_conflict());
                assert!((0..cells.len()).all(|c| board.allowed(c) & solution.allowed(c) != 0));
            }
            (answer.outcome, answer.solution_count, answer.count_is_exact.then_some(solutions))
        });
        prop_assert!(found.iter().all(|each| *each == found[0]), "{found:?}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn answers_depend_on_neither_neighbours_nor_instruction_set(
        small in prop::collection::vec(puzzle(9), 200),
        large in prop::collection::vec(puzzle(25), 20),
    ) {
        let alone = [small, large, vec![parse(INKALA); 40]].concat();
        let mut together = Boards::new();
        alone.iter().for_each(|boards| together.push(boards.get(0)));
        let options = Options { solution_limit: 5, extra_solution_limit: 2, ..Options::DEFAULT };
        let expected: Vec<_> =
            alone.iter().map(|one| fingerprint(&Solver::default().solve(one, &options), 0)).collect();
        for set in InstructionSet::available() {
            let answers = Solver::new(set).solve(&together, &options);
            for (index, expected) in expected.iter().enumerate() {
                prop_assert_eq!(&fingerprint(&answers, index), expected, "{}", set);
            }
        }
    }
}

#[test]
fn backtracking_makes_the_textbook_number_of_calls() {
    let first = "...7..3.13..9......4.31.2...6.4..5.............1..8.4...6.21.5......9..88.5..4...";
    let options = Options { solution_limit: 1, ..BACKTRACKING };
    assert_eq!(solve(first, options).stats.recursion_count, 2224);
    assert_eq!(solve(WIKIPEDIA, options).stats.recursion_count, 6428);
}

#[test]
fn every_search_counts_the_288_grids_of_4x4() {
    let mut used = Vec::new();
    for (solver, options) in searches(Options { solution_limit: 1000, ..Options::DEFAULT }) {
        let answer = solver.solve(&parse(&".".repeat(16)), &options)[0];
        assert_eq!((answer.solution_count, answer.count_is_exact), (288, true));
        used.extend(answer.stats.search);
    }
    assert_eq!(used, [Search::Lanes, Search::Learning, Search::Lanes, Search::Backtracking]);
}

#[test]
fn the_known_16_clue_board_has_two_solutions() {
    let text = "5.2...4.....71...3..............46...7.2......1.......6....2.......3..1.4........";
    let answer = solve(text, Options { solution_limit: 10, ..Options::DEFAULT });
    assert_eq!((answer.solution_count, answer.count_is_exact), (2, true));
}

#[test]
fn a_board_that_singles_solve_takes_one_node() {
    let stats = solve(WIKIPEDIA, Options::DEFAULT).stats;
    assert_eq!((stats.recursion_count, stats.guess_count, stats.clue_count), (1, 0, 30));
}

#[test]
fn a_whole_tree_has_two_nodes_and_a_dead_end_for_each_guess() {
    let stats = solve(INKALA, Options::DEFAULT).stats;
    assert!(stats.guess_count > 10 && u64::from(stats.max_depth) < stats.guess_count);
    assert_eq!(stats.recursion_count, 1 + 2 * stats.guess_count);
    assert_eq!(stats.backtrack_count, stats.guess_count);
}

#[test]
fn a_staller_moves_to_learning_after_a_bounded_search() {
    let pigeonhole = format!("{:.>196}{:.>20}{:.>20}{:.>20}", "1234", "1234", "1234", "5");
    for text in [NORVIG_IMPOSSIBLE, SPARSE, &pigeonhole] {
        let answer = solve(text, Options::DEFAULT);
        assert_eq!(answer.outcome, Outcome::Unsolvable);
        assert!(answer.stats.recursion_count < 50_000, "{answer:?}");
    }
    assert_eq!(solve(SPARSE, Options::DEFAULT).stats.search, Some(Search::Learning));
}

#[test]
fn the_empty_board_of_every_shape_has_many_solutions() {
    for shape in Shape::all() {
        let mut boards = Boards::new();
        boards.push(Board::new(shape, &vec![0; shape.cells()]));
        let options = Options { timeout: Duration::MAX, ..Options::DEFAULT };
        let answer = Solver::default().solve(&boards, &options)[0];
        assert_eq!(answer.outcome, Outcome::Multiple, "{shape}");
        assert!(answer.stats.recursion_count < 100_000, "{shape}: {answer:?}");
    }
}

#[test]
fn a_recursion_budget_is_exact_and_never_passes_for_a_verdict() {
    let boards = parse(INKALA);
    for (solver, options) in searches(Options::DEFAULT) {
        let needed = solver.solve(&boards, &options)[0].stats.recursion_count;
        let with =
            |max_recursions| solver.solve(&boards, &Options { max_recursions, ..options })[0];
        assert_eq!(with(needed).outcome, Outcome::Unique);
        for budget in [1, 2, needed / 2, needed - 1] {
            let answer = with(budget);
            assert_eq!(
                (answer.outcome, answer.limit),
                (Outcome::LimitReached, Some(Limit::Recursions))
            );
            assert_eq!((answer.stats.recursion_count, answer.count_is_exact), (budget, false));
        }
    }
}

#[test]
fn time_off_the_processor_does_not_count_against_a_board() {
    let timeout = Duration::from_millis(50);
    let (started, mut left) = (cpu_time::ThreadTime::now(), timeout);
    Budget::default().within(&mut left, |budget| {
        std::thread::sleep(2 * timeout);
        assert_eq!(budget.check(), Ok(()));
        // A part of the search cannot have more time than the whole.
        budget.within(&mut Duration::from_secs(3600), |budget| while budget.check().is_ok() {});
        assert_eq!(budget.check(), Err(Stop::Spent(Limit::Time)));
    });
    assert!(left.is_zero() && started.elapsed() >= timeout);
}

#[test]
fn every_search_obeys_the_timeout_and_cancellation() {
    let boards = parse(&".".repeat(81));
    let endless = Options { solution_limit: u32::MAX, timeout: Duration::MAX, ..Options::DEFAULT };
    for (solver, options) in searches(endless) {
        let timeout = Duration::from_millis(5);
        let answer = solver.solve(&boards, &Options { timeout, ..options })[0];
        assert_eq!((answer.limit, answer.count_is_exact), (Some(Limit::Time), false));

        for last_poll in [1, 2, 50, 500] {
            let mut polls = 0;
            let mut host = |_| {
                polls += 1;
                if polls < last_poll { Ok(()) } else { Err(Interrupted) }
            };
            let stopped = solver.solve_within(&boards, &options, &mut Budget::new(&mut host));
            assert_eq!(stopped, Err(Stop::Interrupted));
            assert_eq!(polls, last_poll);
        }
    }
}

#[test]
fn a_conflict_outranks_a_spent_budget() {
    for (solver, options) in searches(Options { max_recursions: 1, ..Options::DEFAULT }) {
        let answer = solver.solve(&parse(&format!("{:.<81}", "11")), &options)[0];
        assert_eq!((answer.outcome, answer.limit), (Outcome::Conflict, None));
        assert_eq!(answer.stats, Stats { clue_count: 2, ..Stats::default() });
    }
}

#[test]
fn a_cell_without_candidates_is_unsolvable_at_once() {
    for (cell, set) in [(80, 0), (0, 0b10)] {
        let mut marks = [0x1ff; 81];
        marks[cell] = set;
        let mut boards = Boards::new();
        boards.push_marked(&format!("{:.<81}", "1"), &marks, None).unwrap();
        for (solver, options) in searches(Options::DEFAULT) {
            let answer = solver.solve(&boards, &options)[0];
            assert_eq!((answer.outcome, answer.stats.recursion_count), (Outcome::Unsolvable, 1));
        }
    }
}
