//! Rating and explaining, checked against the definitions of the techniques.

mod examples;
mod oracle;
mod variants;

use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use self::oracle::Oracle;
use super::{
    explain::{Halt, Walkthrough, walk_through},
    *,
};
use crate::{
    board::{Board, Shape, bit},
    solver::{Budget, Limit, Solver},
};

/// Pencilmarks around a known solution, which need not be the only one. Sparse marks bring up the
/// rare techniques far more often than clues do.
#[derive(Debug)]
struct Marked {
    shape: Shape,
    solution: Vec<u8>,
    cells: Vec<u8>,
    marks: Vec<u32>,
}

impl Marked {
    fn board(&self) -> Board<'_> {
        Board { marks: Some(&self.marks), ..Board::new(self.shape, &self.cells) }
    }
}

pub(super) fn rate(board: Board<'_>) -> Rating {
    rating::rate(board, &mut Budget::default()).unwrap()
}

fn shapes(max_side: usize) -> impl Strategy<Value = Shape> {
    select(Shape::all().filter(|shape| shape.side() <= max_side).collect::<Vec<_>>())
}

fn marked(max_side: usize) -> impl Strategy<Value = Marked> {
    (shapes(max_side), 2..7u32).prop_perturb(|(shape, extras), mut rng| {
        let (side, rows, cols) = (shape.side(), shape.box_rows(), shape.box_cols());
        let solution: Vec<u8> = (0..shape.cells())
            .map(|cell| (cell / side, cell % side))
            .map(|(row, column)| ((row % rows * cols + row / rows + column) % side + 1) as u8)
            .collect();
        let cells =
            solution.iter().map(|&digit| digit * u8::from(rng.next_u32() % 16 == 0)).collect();
        let mut mark = |&digit: &u8| {
            (0..extras).fold(bit(digit), |set, _| set | 1 << (rng.next_u32() % side as u32))
        };
        let marks = solution.iter().map(&mut mark).collect();
        Marked { shape, solution, cells, marks }
    })
}

/// The steps up to the first that is no pattern, which needs no solution and no single one.
fn explain(board: Board<'_>, step_limit: usize) -> Walkthrough {
    let symbols: Vec<_> =
        (1..=25).map(|digit| crate::board::symbols::to_string(&[digit])).collect();
    let telling = Telling { symbols, step_limit, until_placement: false };
    let no_time = &mut { std::time::Duration::ZERO };
    Budget::default().within(no_time, |budget| walk_through(board, &[], &telling, budget)).unwrap()
}

/// Replays an explanation on the oracle, checking each step with `check` before it is made.
fn replay(board: Board<'_>, mut check: impl FnMut(&Oracle, &Step)) -> (Oracle, Walkthrough) {
    let explanation = explain(board, usize::MAX);
    let mut oracle = Oracle::new(board);
    for step in &explanation.steps {
        check(&oracle, step);
        oracle.apply(step);
    }
    assert_eq!(oracle.cells, explanation.cells);
    (oracle, explanation)
}

fn keeps(solution: &[u8], step: &Step) -> bool {
    let is_right = |candidate: &Candidate| solution[candidate.cell] == candidate.digit;
    step.placement.iter().all(is_right) && !step.removals.iter().any(is_right)
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn no_step_removes_a_digit_of_the_solution(marked in marked(25)) {
        replay(marked.board(), |_, step| assert!(keeps(&marked.solution, step), "{step:?}"));
    }

    #[test]
    fn each_step_is_the_easiest_that_helps_and_follows_from_its_cells(marked in marked(9)) {
        let (oracle, _) = replay(marked.board(), |oracle, step| {
            assert_eq!(oracle.easiest(), Some(step.technique), "{step:?}");
            assert!(oracle.justifies(step), "{step:?}");
        });
        prop_assert_eq!(oracle.easiest(), None);
    }

    #[test]
    fn replaying_the_steps_solves_every_puzzle_below_expert(shape in shapes(12), seed: u64) {
        let recipe = Recipe { symmetry: Symmetry::Rotate180, ..Recipe::new(seed, shape) };
        let puzzles = generate(&Solver::default(), &recipe, 0..1, &mut Budget::default()).unwrap();
        let Puzzle { cells, solution, .. } = &puzzles[0];
        let board = Board::new(shape, cells);
        let (oracle, _) = replay(board, |_, step| assert!(keeps(solution, step), "{step:?}"));
        prop_assert_eq!(&oracle.cells == solution, rate(board).difficulty < Difficulty::Expert);
    }

    #[test]
    fn a_rating_counts_the_steps_of_the_explanation(marked in marked(12)) {
        let (rating, explanation) = (rate(marked.board()), explain(marked.board(), usize::MAX));
        let count = |used| explanation.steps.iter().filter(|step| step.technique == used).count();
        let counts = Technique::RATED.map(|used| (used, count(used) as u32));
        prop_assert!(rating.techniques.iter().copied().eq(counts.into_iter().filter(|&(_, count)| count > 0)));
        let is_stuck = explanation.halt == Halt::RanOut(Limit::Time);
        prop_assert_eq!(rating.difficulty == Difficulty::Expert, is_stuck);
    }

    #[test]
    fn a_step_limit_gives_the_first_steps(marked in marked(9), limit in 1..60usize) {
        let (all, some) = (explain(marked.board(), usize::MAX), explain(marked.board(), limit));
        prop_assert_eq!(&some.steps[..], &all.steps[..limit.min(all.steps.len())]);
        let is_cut = limit < all.steps.len() + usize::from(all.halt != Halt::Solved);
        prop_assert_eq!(some.halt, if is_cut { Halt::StepLimit } else { all.halt });
    }
}
