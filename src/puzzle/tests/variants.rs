//! Steps on boards with random rules of every kind.

use std::collections::BTreeSet;

use super::{keeps, rate};
use crate::{
    board::{Board, Boards, RuleKind, Shape, bit},
    puzzle::{
        Because, Difficulty, Recipe, Step, Style, Technique, Telling,
        explain::{Halt, Walkthrough, walk_through},
        generate,
        inquiry::{Inquiry, Suspects},
        random::Random,
    },
    solver::{Budget, Options, Solver, any_board},
};

fn explain(board: Board<'_>, solution: &[u8]) -> Walkthrough {
    let symbols = (1..=16).map(|digit: u8| digit.to_string()).collect();
    let telling = Telling { symbols, step_limit: usize::MAX, until_placement: false };
    walk_through(board, solution, &telling, &mut Budget::default()).unwrap()
}

fn solutions(board: Board<'_>) -> Vec<Vec<u8>> {
    let mut boards = Boards::new();
    boards.push(board);
    let options = Options { solution_limit: 50, extra_solution_limit: 50, ..Options::DEFAULT };
    let answers = Solver::default().solve(&boards, &options);
    answers.solutions(&answers[0]).map(Vec::from).collect()
}

/// A trial's links come after their premises, and end in the opposite of an earlier one.
fn check_trial(step: &Step) {
    let [links] = &step.branches[..] else { return assert_ne!(step.technique, Technique::Trial) };
    assert_eq!(
        (&links[0].because, links[0].claim.candidate),
        (&Because::Assumed, step.removals[0])
    );
    for (link, place) in links.iter().zip(0..) {
        assert!(link.premises.iter().all(|&premise| premise < place), "{step:?}");
    }
    let last = links[links.len() - 1].claim;
    assert!(
        links.iter().any(|it| it.claim.candidate == last.candidate && it.claim.holds != last.holds)
    );
}

/// No step assumes one solution, so each must keep them all, though it is told of only one.
#[test]
fn no_step_removes_a_digit_of_any_solution_even_in_a_game() {
    let mut used = BTreeSet::new();
    for (&kind, seed) in RuleKind::ALL.iter().cycle().zip(0..4 * RuleKind::ALL.len() as u64) {
        for (boxes, blanks) in [((2, 2), 16), ((1, 5), 22), ((2, 3), 32), ((3, 3), 58)] {
            let boards = any_board(seed, boxes, kind, blanks);
            let Some(aim) = solutions(boards.get(0)).pop() else { continue };
            let (mut random, board) = (Random::new(&[seed]), boards.get(0));
            let (mut cells, mut marks) = (board.cells.to_vec(), Vec::new());
            for (cell, &digit) in cells.iter_mut().zip(&aim) {
                *cell = if random.below(16) == 0 { digit } else { *cell };
                marks.push(board.shape.all_digits() & !(1 << random.below(24)) | bit(digit));
            }
            for board in [board, Board { cells: &cells, marks: Some(&marks), ..board }] {
                let solutions = solutions(board);
                for step in explain(board, &aim).steps {
                    assert!(solutions.iter().all(|it| keeps(it, &step)), "{board:?} {step:?}");
                    check_trial(&step);
                    used.insert(step.technique);
                }
            }
        }
    }
    use Technique::*;
    assert!(
        used.is_superset(&[Rule, UnitSum, RulePointing, RegionTrade, Trial].into()),
        "{used:?}"
    );
    assert!(used.range(UniqueRectangle..=NestedChains).next().is_none());
}

#[test]
fn the_steps_solve_a_killer_of_each_difficulty_and_bear_out_its_grade() {
    for difficulty in Difficulty::ALL {
        let recipe = Recipe {
            style: Style::Killer,
            difficulty: Some(difficulty),
            ..Recipe::new(3, Shape::CLASSIC)
        };
        for puzzle in generate(&Solver::default(), &recipe, 0..2, &mut Budget::default()).unwrap() {
            let board = puzzle.board(recipe.shape);
            let Walkthrough { steps, halt, cells } = explain(board, &puzzle.solution);
            assert_eq!((halt, &cells), (Halt::Solved, &puzzle.solution));
            steps.iter().for_each(check_trial);
            let hardest = steps.iter().map(|step| step.technique).max().unwrap();
            let rated = rate(board).techniques.last().unwrap().0;
            assert_eq!(
                hardest,
                if difficulty == Difficulty::Expert { Technique::Trial } else { rated }
            );
        }
    }
}

#[test]
fn the_suspects_are_what_leaves_a_solution_when_it_goes_alone() {
    let mut totals = (0, 0);
    for (&kind, seed) in RuleKind::ALL.iter().zip(0..) {
        let boards = any_board(seed, (2, 3), kind, 22);
        let mut cells = boards.get(0).cells.to_vec();
        let mistyped = cells.iter().position(|&digit| digit != 0).unwrap();
        cells[mistyped] = (cells[mistyped] + seed as u8 % 2 - 1) % 6 + 1;
        let board = Board { cells: &cells, ..boards.get(0) };
        if !solutions(board).is_empty() {
            continue;
        }
        let (solver, mut found, mut recursions) = (Solver::default(), Suspects::NONE, u64::MAX);
        Inquiry::new(&solver, board, &mut recursions, &mut Budget::default())
            .find_suspects(&mut found)
            .unwrap();
        for cell in 0..cells.len() {
            let mut cells = cells.clone();
            cells[cell] = 0;
            let is_mended = !solutions(Board { cells: &cells, ..board }).is_empty();
            assert_eq!(found.clues.contains(&(cell as u32)), is_mended);
        }
        let rules = board.rules.unwrap();
        for position in 0..rules.iter().len() {
            let is_mended =
                !solutions(Board { rules: Some(&rules.without(position)), ..board }).is_empty();
            assert_eq!(found.rules.contains(&(position as u32)), is_mended);
        }
        totals = (totals.0 + found.clues.len(), totals.1 + found.rules.len());
    }
    assert!(totals.0 > 0 && totals.1 > 0);
}
