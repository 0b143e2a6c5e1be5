use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;
use crate::{
    board::{RuleKind, Rules, bit},
    puzzle::{Puzzle, Recipe, generate, random::Random},
    solver::{Answers, Interrupted, Outcome},
};

/// A minimal puzzle, under a rule or none, and a source of changes to it.
fn puzzle() -> impl Strategy<Value = (Recipe, Puzzle, u64)> {
    let kinds = [
        ("2x2", None),
        ("2x3", None),
        ("3x3", None),
        ("3x3", None),
        ("2x3", Some(RuleKind::Diagonal)),
        ("2x3", Some(RuleKind::AntiKnight)),
    ];
    (prop::sample::select(kinds.to_vec()), any::<u64>()).prop_map(|((shape, rule), seed)| {
        let shape = shape.parse().unwrap();
        let rules = rule.map(|kind| Rules::new(shape, &[], [kind.into()].into_iter()).unwrap());
        let recipe = Recipe { rules, ..Recipe::new(seed, shape) };
        let made = generate(&Solver::default(), &recipe, 0..1, &mut Budget::default()).unwrap();
        (recipe, made[0].clone(), seed)
    })
}

fn listed(board: Board<'_>) -> Answers {
    let mut boards = Boards::new();
    boards.push(board);
    let (solution_limit, extra_solution_limit) = (u32::MAX, u32::MAX);
    let options = Options { solution_limit, extra_solution_limit, ..Options::DEFAULT };
    Solver::default().solve(&boards, &options)
}

fn inquire<T>(
    board: Board<'_>,
    mut recursions: u64,
    ask: impl FnOnce(&mut Inquiry<'_, '_>) -> T,
) -> T {
    ask(&mut Inquiry::new(&Solver::default(), board, &mut recursions, &mut Budget::default()))
}

/// Pencilmarks that rule out a few digits, and none of the solution's.
fn some_marks(shape: Shape, solution: &[u8], random: &mut Random) -> Option<Vec<u32>> {
    let mut mark = |digit| shape.all_digits() & !(1 << random.below(30)) | bit(digit);
    let marks = solution.iter().map(|&digit| mark(digit)).collect();
    (random.below(3) == 0).then_some(marks)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(120) })]

    #[test]
    fn true_candidates_are_those_of_all_the_solutions((recipe, puzzle, seed) in puzzle()) {
        let (Puzzle { mut cells, solution, .. }, mut random) = (puzzle, Random::new(&[seed]));
        let mut clues: Vec<_> = (0..cells.len()).filter(|&cell| cells[cell] != 0).collect();
        random.shuffle(&mut clues);
        clues.iter().take(random.below(4)).for_each(|&clue| cells[clue] = 0);
        // A stray clue may leave no solution.
        cells[random.below(solution.len())] = random.below(3) as u8;
        let marks = some_marks(recipe.shape, &solution, &mut random);
        let board = Board { marks: marks.as_deref(), rules: recipe.rules.as_ref(), ..Board::new(recipe.shape, &cells) };

        let (all, mut expected) = (listed(board), vec![0; cells.len()]);
        prop_assert!(all[0].count_is_exact);
        for solution in all.solutions(&all[0]) {
            expected.iter_mut().zip(solution).for_each(|(set, &digit)| *set |= bit(digit));
        }
        let known = all.solutions(&all[0]).take(random.below(2));
        prop_assert_eq!(inquire(board, u64::MAX, |it| it.true_candidates(known)), Ok(expected));
    }

    #[test]
    fn redundant_clues_are_those_that_can_go_one_by_one((recipe, puzzle, seed) in puzzle()) {
        let (Puzzle { mut cells, solution, .. }, mut random) = (puzzle, Random::new(&[seed]));
        for _ in 0..random.below(8).pow(2) {
            let cell = random.below(cells.len());
            cells[cell] = solution[cell];
        }
        let marks = some_marks(recipe.shape, &solution, &mut random);
        let board = Board { marks: marks.as_deref(), rules: recipe.rules.as_ref(), ..Board::new(recipe.shape, &cells) };
        let is_unique = |cells: &[u8]| listed(Board { cells, ..board })[0].outcome == Outcome::Unique;
        let can_go = |cells: &[u8]| -> Vec<usize> {
            let without = |clue| [&cells[..clue], &[0], &cells[clue + 1..]].concat();
            (0..cells.len()).filter(|&clue| cells[clue] != 0 && is_unique(&without(clue))).collect()
        };

        let Minimized { redundant, minimal } = inquire(board, u64::MAX, |it| it.minimize()).unwrap();
        prop_assert_eq!(redundant, can_go(&cells));
        prop_assert!(is_unique(&minimal) && can_go(&minimal).is_empty());
        prop_assert!(minimal.iter().zip(&cells).all(|(kept, clue)| *kept == 0 || kept == clue));
    }
}

#[test]
fn a_spent_budget_gives_no_answer() {
    let empty = Board::new(Shape::CLASSIC, &[0; 81]);
    let ask = |inquiry: &mut Inquiry<'_, '_>| inquiry.true_candidates([].into_iter());
    assert_eq!(inquire(empty, u64::MAX, ask), Ok(vec![0x1ff; 81]));
    assert_eq!(inquire(empty, 200, ask), Err(Stop::Spent(Limit::Recursions)));
    let within = |budget: &mut Budget<'_>| {
        ask(&mut Inquiry::new(&Solver::default(), empty, &mut { u64::MAX }, budget))
    };
    assert_eq!(
        Budget::default().within(&mut { Duration::ZERO }, within),
        Err(Stop::Spent(Limit::Time))
    );
    assert_eq!(within(&mut Budget::new(&mut |_| Err(Interrupted))), Err(Stop::Interrupted));
}
