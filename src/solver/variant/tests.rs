//! Random rules of every kind, through both searches and a checker that shares no code with them.

use std::time::Duration;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{
    checker::{Puzzle, Rule},
    samples::{Dice, any_puzzle, any_rule, boards, plant},
};
use crate::{
    board::{Board, Boards, RuleKind},
    solver::{
        Algorithm, AnswerColumns, Answers, Budget, InstructionSet, Limit, Options, Outcome, Search,
        SlowBoard, Solver, Stats, kernel::Ticket,
    },
};

const ALL: Options = Options {
    solution_limit: 1000,
    extra_solution_limit: 1000,
    timeout: Duration::MAX,
    ..Options::DEFAULT
};

fn solutions(answers: &Answers) -> Vec<Vec<u8>> {
    let mut solutions: Vec<_> = answers.solutions(&answers[0]).map(Vec::from).collect();
    solutions.sort();
    solutions
}

/// Compares the two searches, and gives the solutions.
fn agreed(puzzle: &Puzzle) -> Vec<Vec<u8>> {
    let (boards, solver) = (boards(puzzle), Solver::default());
    let found = solver.solve(&boards, &ALL);
    let oracle = solver.solve(&boards, &Options { algorithm: Algorithm::Backtracking, ..ALL });
    let verdict = |answers: &Answers| (answers[0].outcome, answers[0].solution_count);
    assert_eq!(verdict(&found), verdict(&oracle), "{puzzle:?}");
    assert!(!found[0].count_is_exact || solutions(&found) == solutions(&oracle), "{puzzle:?}");
    for solution in solutions(&found).iter().chain(&solutions(&oracle)) {
        assert!(puzzle.is_solved_by(solution), "{solution:?} for {puzzle:?}");
    }
    solutions(&found)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(12) })]

    #[test]
    fn the_searches_agree_on_every_kind(seed: u64) {
        let sizes = [((1, 3), 9), ((2, 2), 16), ((1, 5), 19), ((2, 3), 26), ((3, 2), 26), ((3, 3), 48), ((4, 4), 70)];
        for (&kind, seed) in RuleKind::ALL.iter().zip(seed / 2..) {
            for (boxes, blanks) in sizes {
                agreed(&any_puzzle(seed, boxes, kind, blanks));
            }
        }
    }

    #[test]
    fn no_grid_that_the_checker_accepts_is_missed_or_called_broken(seed: u64) {
        for (&kind, seed) in RuleKind::ALL.iter().zip(seed / 2..) {
            let puzzle = match kind {
                RuleKind::Entropic => any_puzzle(seed, (2, 3), kind, 22),
                _ => any_puzzle(seed, (2, 2), kind, 16),
            };
            let grids = agreed(&Puzzle { rules: Vec::new(), ..puzzle.clone() });
            let accepted: Vec<_> = grids.iter().filter(|grid| puzzle.is_solved_by(grid)).cloned().collect();
            prop_assert_eq!(agreed(&puzzle), accepted);

            let (boards, dice) = (boards(&puzzle), &mut Dice(seed));
            let broken = |cells: &[u8]| -> Vec<_> {
                Board { cells, ..boards.get(0) }.broken_rules().iter().map(|rule| rule.position).collect()
            };
            for grid in grids {
                let rules = puzzle.rules.iter().enumerate();
                let failing = rules.filter(|(_, rule)| !puzzle.holds(rule, &grid)).map(|(at, _)| at);
                let failing: Vec<_> = failing.collect();
                prop_assert_eq!(&broken(&grid), &failing);
                let part: Vec<_> = grid.iter().map(|&digit| digit * dice.below(2) as u8).collect();
                prop_assert!(broken(&part).iter().all(|position| failing.contains(position)));
            }
        }
    }
}

/// A 9x9 board with many solutions, which takes many turns to count.
fn open_board() -> Boards {
    let (_, mut puzzle) = plant(&mut Dice(1), (3, 3), false);
    let rule = |kind, cells, value| Rule { kind, cells, value, digits: Vec::new() };
    puzzle.rules = vec![rule("anti_king", vec![], 0), rule("cage", vec![0, 1, 2, 3, 12], 24)];
    boards(&puzzle)
}

#[test]
fn results_do_not_depend_on_the_processor_the_neighbours_or_beginning_again() {
    let options = Options { solution_limit: 3_000, extra_solution_limit: 3, ..ALL };
    let result = |answers: Answers| {
        let answer = answers[answers.len() - 1];
        let solutions: Vec<_> = answers.solutions(&answer).map(Vec::from).collect();
        (Stats { solve_nanos: 0, ..answer.stats }, solutions)
    };
    let expected = result(Solver::default().solve(&open_board(), &options));
    assert_eq!(expected.0.search, Some(Search::Variant));
    let mut mixed = boards(&any_puzzle(1, (2, 3), RuleKind::Cage, 20));
    mixed.push_text(&".".repeat(16), None).unwrap();
    mixed.push(open_board().get(0));
    for set in InstructionSet::available() {
        assert_eq!(result(Solver::new(set).solve(&mixed, &options)), expected, "{set}");
    }
    let (boards, spent) = (open_board(), Duration::ZERO);
    let mut answers = AnswerColumns::for_boards(&boards);
    let again = SlowBoard::with_rules(Ticket::default(), spent, InstructionSet::default());
    again.finish(&boards, &options, &mut Budget::default(), &mut answers).unwrap();
    assert_eq!(result(Answers::new(answers)), expected);
}

#[test]
fn a_spent_budget_is_reported() {
    let endless = Options { solution_limit: u32::MAX, extra_solution_limit: 0, ..ALL };
    let end = |options| Solver::default().solve(&open_board(), &options)[0];
    let counted = end(Options { max_recursions: 5, ..endless });
    assert_eq!((counted.outcome, counted.stats.recursion_count), (Outcome::LimitReached, 5));
    assert_eq!(counted.limit, Some(Limit::Recursions));
    assert_eq!(
        end(Options { timeout: Duration::from_millis(2), ..endless }).limit,
        Some(Limit::Time)
    );
}

#[test]
fn more_propagators_than_have_places_of_their_own_all_run() {
    let dice = &mut Dice(7);
    let (grid, mut puzzle) = plant(dice, (3, 3), false);
    while puzzle.rules.len() < 600 {
        let kind = if puzzle.rules.len() < 300 { RuleKind::Quad } else { RuleKind::Sum };
        let rule = any_rule(dice, kind, &grid, 9);
        puzzle.rules.extend(puzzle.holds(&rule, &grid).then_some(rule));
    }
    assert_eq!(solutions(&Solver::default().solve(&boards(&puzzle), &ALL)), [grid]);
    puzzle.rules[599].value += 1;
    assert_eq!(Solver::default().solve(&boards(&puzzle), &ALL)[0].outcome, Outcome::Unsolvable);
}
