//! The lanes and learning count each solution once between them, however short their turns are.

use std::{collections::BTreeSet, time::Duration};

use proptest::prelude::*;

use super::{INKALA, parse, puzzle, seeded, with_turns};
use crate::{
    board::{Board, Boards},
    solver::{Budget, Limit, Options, Search, Solver, memory},
};

const LIMIT: u32 = 400;

const COUNTING: Options = Options {
    solution_limit: LIMIT,
    extra_solution_limit: LIMIT,
    timeout: Duration::MAX,
    ..Options::DEFAULT
};

/// The count, and the solutions if they are all there are. Checks that each is one, and is new.
fn solutions(solver: Solver, boards: &Boards) -> (u32, Option<BTreeSet<Vec<u8>>>) {
    let (board, answers) = (boards.get(0), solver.solve(boards, &COUNTING));
    let answer = answers[0];
    let solutions: BTreeSet<_> = answers.solutions(&answer).map(<[u8]>::to_vec).collect();
    assert_eq!(solutions.len(), answer.solution_count as usize, "a solution repeats");
    for cells in &solutions {
        let solution = Board::new(board.shape, cells);
        assert!(solution.is_complete() && !solution.has_conflict());
        assert!((0..cells.len()).all(|cell| board.allowed(cell) & solution.allowed(cell) != 0));
    }
    (answer.solution_count, answer.count_is_exact.then_some(solutions))
}

/// A hard board with one or two cells filled from its solution, and one clue less. It has up to a few
/// hundred solutions, with many dead ends between them.
fn loosened() -> impl Strategy<Value = Boards> {
    let clues: Vec<_> = (0..81).filter(|&cell| INKALA.as_bytes()[cell] != b'.').collect();
    (prop::sample::select(clues), prop::collection::vec(0..81_usize, 1..3)).prop_map(
        |(dropped, filled)| {
            let solved = Solver::default().solve(&parse(INKALA), &Options::DEFAULT);
            let solution = solved.solution(&solved[0]).unwrap();
            let mut text = INKALA.to_owned();
            for cell in filled {
                text.replace_range(cell..=cell, &solution[cell..=cell]);
            }
            text.replace_range(dropped..=dropped, ".");
            parse(&text)
        },
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn tiny_turns_find_the_solutions_of_the_lanes_alone(
        boards in prop_oneof![puzzle(25), loosened()],
        dead_ends in 0..4_u32,
        learning_work in prop_oneof![1..50_u64, 50..5000_u64],
    ) {
        let expected = solutions(with_turns(u32::MAX, 0), &boards);
        prop_assert_eq!(solutions(with_turns(dead_ends, learning_work), &boards), expected);
    }
}

#[test]
fn either_search_may_finish_after_both_have_had_turns() {
    let boards = parse(INKALA);
    let answer = |solver: Solver| solver.solve(&boards, &Options::DEFAULT)[0].stats;
    let alone = answer(with_turns(u32::MAX, 0));
    let slow_learner = answer(with_turns(2, 20));
    assert_eq!(slow_learner.search, Some(Search::Lanes));
    assert!(slow_learner.recursion_count > alone.recursion_count, "learning has made decisions");
    assert_eq!(answer(with_turns(2, 20_000)).search, Some(Search::Learning));
}

#[test]
fn learning_reports_its_memory_and_stops_at_its_cap() {
    let boards = parse(&".".repeat(625));
    let endless = Options { solution_limit: u32::MAX, extra_solution_limit: 0, ..COUNTING };
    let mut held = Vec::new();
    let mut host = |bytes| {
        held.push(bytes);
        Ok(())
    };
    let solver = with_turns(0, u64::MAX);
    let answers = solver.solve_within(&boards, &endless, &mut Budget::new(&mut host)).unwrap();
    assert_eq!((answers.limits[0], answers.counts_are_exact[0]), (Some(Limit::Clauses), false));
    let from_the_start =
        memory::of_boards(&boards, &endless) + memory::relay(boards.get(0).shape, &endless);
    let grown = held.into_iter().max().unwrap() - from_the_start;
    assert!((32 << 20..=40 << 20).contains(&grown), "{grown}");
}
