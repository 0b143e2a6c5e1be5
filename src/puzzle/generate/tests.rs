use std::collections::HashSet;

use super::*;
use crate::solver::{Algorithm, Interrupted, Set};
use crate::{
    board::{Board, RuleKind, Rules, Shape, symbols},
    puzzle::{Score, score, tests::rate},
};

/// Where a symmetry takes a row and a column, when the last of each is `n`.
type Image = fn(usize, usize, usize) -> (usize, usize);

const SYMMETRIES: [(Symmetry, Image); 6] = [
    (Symmetry::None, |r, c, _| (r, c)),
    (Symmetry::Rotate180, |r, c, n| (n - r, n - c)),
    (Symmetry::Rotate90, |r, c, n| (n - c, r)),
    (Symmetry::Mirror, |r, c, n| (r, n - c)),
    (Symmetry::Flip, |r, c, n| (n - r, c)),
    (Symmetry::Diagonal, |r, c, _| (c, r)),
];

fn recipe(shape: &str, symmetry: Symmetry, difficulty: Option<Difficulty>) -> Recipe {
    Recipe { symmetry, difficulty, ..Recipe::new(1, shape.parse().unwrap()) }
}

fn make(recipe: &Recipe, indices: Range<u64>) -> Vec<Puzzle> {
    generate(&Solver::default(), recipe, indices, &mut Budget::default()).unwrap()
}

/// Makes puzzles, and checks by counting solutions that each is unique and symmetric, and either has
/// its count of clues or is minimal.
fn check(recipe: &Recipe, count: u64) -> Vec<Puzzle> {
    let (shape, side) = (recipe.shape, recipe.shape.side());
    let (_, image) = SYMMETRIES.into_iter().find(|(kind, _)| *kind == recipe.symmetry).unwrap();
    let puzzles = make(recipe, 0..count);
    assert_eq!(puzzles.len() as u64, count, "{recipe:?}");
    for Puzzle { cells, solution, rules, .. } in &puzzles {
        let mut boards = Boards::new();
        let rules = rules.as_deref();
        boards.push(Board { rules, ..Board::new(shape, cells) });
        for clue in (0..cells.len()).filter(|&cell| cells[cell] != 0) {
            let (mut fewer, mut place) = (cells.clone(), (clue / side, clue % side));
            for _ in 0..4 {
                place = image(place.0, place.1, side - 1);
                assert_ne!(cells[place.0 * side + place.1], 0, "{recipe:?}");
                fewer[place.0 * side + place.1] = 0;
            }
            boards.push(Board { rules, ..Board::new(shape, &fewer) });
        }
        let answers = Solver::default().solve(&boards, &Options::default());
        assert_eq!(answers[0].outcome, Outcome::Unique, "{recipe:?}");
        assert_eq!(answers.solution(&answers[0]), Some(symbols::to_string(solution)));
        let is_minimal = answers[1..].iter().all(|fewer| fewer.outcome == Outcome::Multiple);
        let clues = answers.len() - 1;
        assert!(recipe.clues.as_ref().map_or(is_minimal, |it| it.contains(&clues)), "{recipe:?}");
    }
    puzzles
}

#[test]
fn puzzles_of_each_symmetry_are_unique_and_minimal() {
    for (symmetry, _) in SYMMETRIES {
        for (shape, count) in [("2x2", 20), ("2x3", 20), ("3x2", 20), ("3x3", 20), ("3x4", 2)] {
            check(&recipe(shape, symmetry, None), count);
        }
    }
}

#[test]
fn every_shape_up_to_16x16_can_be_generated() {
    for shape in Shape::all().filter(|shape| shape.side() <= Recipe::MAX_SIDE) {
        check(&recipe(&shape.to_string(), Symmetry::Rotate90, None), 1);
    }
    check(&recipe("4x4", Symmetry::None, None), 1);
}

#[test]
fn each_difficulty_can_be_had_with_each_symmetry() {
    for (symmetry, _) in SYMMETRIES {
        for difficulty in Difficulty::ALL {
            for puzzle in check(&recipe("3x3", symmetry, Some(difficulty)), 3) {
                assert_eq!(rate(Board::new(Shape::CLASSIC, &puzzle.cells)).difficulty, difficulty);
            }
        }
    }
}

#[test]
fn a_count_of_clues_is_met_with_each_symmetry() {
    for (symmetry, _) in SYMMETRIES {
        for (shape, clues) in
            [("2x3", 20..=20), ("3x3", 33..=33), ("3x3", 20..=29), ("2x2", 16..=16)]
        {
            check(&Recipe { clues: Some(clues), ..recipe(shape, symmetry, None) }, 5);
        }
    }
    check(&Recipe { clues: Some(30..=30), ..with_rule("3x3", RuleKind::AntiKing) }, 3);
}

#[test]
fn every_count_in_a_range_comes_out() {
    let puzzles =
        check(&Recipe { clues: Some(36..=40), ..recipe("3x3", Symmetry::None, None) }, 50);
    let counts = puzzles.iter().map(|it| Board::new(Shape::CLASSIC, &it.cells).clue_count());
    assert_eq!(counts.collect::<HashSet<_>>().len(), 5);
}

#[test]
fn enough_clues_make_any_difficulty_at_any_size() {
    use Difficulty::*;
    let cases = [("4x4", 120, Simple), ("4x4", 110, Easy), ("3x4", 62, Simple), ("3x3", 30, Hard)];
    for (shape, clues, difficulty) in cases {
        let recipe = Recipe {
            clues: Some(clues..=clues),
            ..recipe(shape, Symmetry::None, Some(difficulty))
        };
        for puzzle in check(&recipe, 2) {
            assert_eq!(rate(puzzle.board(recipe.shape)).difficulty, difficulty);
        }
    }
}

#[test]
fn puzzles_have_a_score_in_their_range() {
    for scores in
        [Score(12)..=Score(15), Score(42)..=Score(44), Score(45)..=Score(45), Score(72)..=Score(83)]
    {
        let recipe = Recipe { score: Some(scores.clone()), ..recipe("3x3", Symmetry::None, None) };
        for puzzle in check(&recipe, 2) {
            let own = score(puzzle.board(recipe.shape), &puzzle.solution, &mut Budget::default())
                .unwrap()
                .score;
            assert!(scores.contains(&own) && puzzle.score == Some(own));
        }
    }
}

fn with_rule(shape: &str, kind: RuleKind) -> Recipe {
    let recipe = recipe(shape, Symmetry::Rotate180, None);
    let rules = Rules::new(recipe.shape, &[], [kind.into()].into_iter()).unwrap();
    Recipe { rules: Some(rules), ..recipe }
}

#[test]
fn puzzles_under_each_whole_board_rule_are_unique_minimal_and_their_own() {
    for &kind in RuleKind::ALL.iter().filter(|kind| kind.is_whole_board()) {
        let recipe = with_rule("3x3", kind);
        let puzzles = check(&recipe, 2);
        assert_ne!(puzzles[0].solution, puzzles[1].solution, "{kind}");
        assert_eq!(make(&recipe, 1..2), puzzles[1..], "{kind}");
    }
}

/// Makes puzzles of each difficulty, which backtracking must find unique if they are small.
fn graded(recipe: &Recipe, difficulties: &[Difficulty]) -> Vec<Puzzle> {
    let mut all = Vec::new();
    for &difficulty in difficulties {
        let recipe = Recipe { difficulty: Some(difficulty), ..recipe.clone() };
        let puzzles = make(&recipe, 0..2);
        assert_eq!(make(&recipe, 1..2), puzzles[1..]);
        for puzzle in puzzles {
            let (board, mut boards) = (puzzle.board(recipe.shape), Boards::new());
            boards.push(board);
            let algorithm =
                if recipe.shape.side() <= 6 { Algorithm::Backtracking } else { Algorithm::Auto };
            let answers =
                Solver::default().solve(&boards, &Options { algorithm, ..Options::default() });
            assert_eq!(answers[0].outcome, Outcome::Unique, "{recipe:?}");
            assert_eq!(answers.solution(&answers[0]), Some(symbols::to_string(&puzzle.solution)));
            assert_eq!((rate(board).difficulty, puzzle.difficulty), (difficulty, Some(difficulty)));
            all.push(puzzle);
        }
    }
    all
}

#[test]
fn killers_have_small_connected_cages_and_no_clues() {
    for shape in ["2x3", "2x4", "3x3"] {
        let recipe = Recipe { style: Style::Killer, ..recipe(shape, Symmetry::None, None) };
        let neighbours = patch::Neighbours::new(recipe.shape.side());
        for puzzle in graded(&recipe, &Difficulty::ALL).into_iter().chain(make(&recipe, 0..4)) {
            assert!(puzzle.cells.iter().all(|&digit| digit == 0));
            let rules = puzzle.rules.unwrap();
            let mut cells: Vec<_> = rules.iter().flat_map(|cage| cage.cells).copied().collect();
            cells.sort_unstable();
            assert!(cells.into_iter().eq(0..recipe.shape.cells() as u8));
            let least = if puzzle.difficulty == Some(Difficulty::Simple) { 1 } else { 2 };
            for cage in rules.iter() {
                assert!(cage.kind == RuleKind::Cage && (least..=6).contains(&cage.cells.len()));
                assert!(neighbours.is_one_piece(Set::of(cage.cells)));
            }
        }
    }
}

#[test]
fn jigsaws_have_connected_regions_that_are_no_boxes() {
    for side in Recipe::JIGSAW_SIDES {
        let recipe = Recipe { style: Style::Jigsaw, ..Recipe::new(1, Shape::without_boxes(side)) };
        let difficulties = if side < 6 { &[] } else { &Difficulty::ALL[..] };
        for puzzle in graded(&recipe, difficulties).into_iter().chain(check(&recipe, 4)) {
            let rules = puzzle.rules.unwrap();
            for number in 0..side as u8 {
                let cells = (0..).zip(rules.regions()).filter(|(_, region)| **region == number);
                let cells: Vec<u8> = cells.map(|(cell, _)| cell).collect();
                assert!(
                    cells.len() == side
                        && patch::Neighbours::new(side).is_one_piece(Set::of(&cells))
                );
                let rows: HashSet<_> = cells.iter().map(|&cell| usize::from(cell) / side).collect();
                let columns: HashSet<_> =
                    cells.iter().map(|&cell| usize::from(cell) % side).collect();
                assert!(rows.len() * columns.len() > side);
            }
        }
    }
}

#[test]
fn whole_board_rules_go_with_each_difficulty_and_style() {
    graded(&with_rule("3x3", RuleKind::Diagonal), &Difficulty::ALL);
    graded(&with_rule("3x3", RuleKind::AntiKnight), &[Difficulty::Easy, Difficulty::Hard]);
    let killer = Recipe {
        style: Style::Killer,
        symmetry: Symmetry::None,
        ..with_rule("2x3", RuleKind::Diagonal)
    };
    for puzzle in graded(&killer, &[Difficulty::Easy]) {
        assert_eq!(puzzle.rules.unwrap().iter().next().unwrap().kind, RuleKind::Diagonal);
    }
}

#[test]
fn rules_that_allow_no_grid_give_no_puzzle() {
    assert_eq!(make(&with_rule("2x2", RuleKind::AntiKing), 0..3), []);
}

#[test]
fn the_rarest_small_recipe_is_met() {
    check(&recipe("2x3", Symmetry::Rotate90, Some(Difficulty::Intermediate)), 3);
}

#[test]
fn a_puzzle_does_not_depend_on_the_others_made_with_it() {
    for difficulty in [None, Some(Difficulty::Hard)] {
        let recipe = recipe("3x3", Symmetry::Mirror, difficulty);
        let apart = [0..1, 1..7, 7..40].map(|indices| make(&recipe, indices)).concat();
        assert_eq!(apart, make(&recipe, 0..40));
    }
}

#[test]
fn puzzles_differ_within_a_seed_and_between_seeds() {
    let of_seed = |seed| make(&Recipe { seed, ..recipe("3x3", Symmetry::None, None) }, 0..600);
    let solutions: HashSet<_> = (0..2).flat_map(of_seed).map(|puzzle| puzzle.solution).collect();
    assert_eq!(solutions.len(), 1200);
}

#[test]
fn a_seed_keeps_its_puzzles() {
    let puzzles = make(&recipe("3x3", Symmetry::None, None), 0..1);
    assert_eq!(
        symbols::to_string(&puzzles[0].cells),
        ".74..6..535..............2...9...3.1..6.72....3..1.2.......4.....3...8.....2..579"
    );
}

#[test]
fn a_hopeless_recipe_costs_little_more_for_many_puzzles_than_for_one() {
    let effort = |count| {
        let (recipe, mut polls) = (recipe("2x2", Symmetry::None, Some(Difficulty::Expert)), 0);
        let mut host = |_| {
            polls += 1;
            Ok(())
        };
        assert_eq!(
            generate(&Solver::default(), &recipe, 0..count, &mut Budget::new(&mut host)),
            Ok(Vec::new())
        );
        polls
    };
    assert!(effort(500) < 3 * effort(1));
}

#[test]
fn generation_stops_when_it_is_cancelled() {
    let recipe = recipe("4x4", Symmetry::None, Some(Difficulty::Simple));
    let stopped =
        generate(&Solver::default(), &recipe, 0..9, &mut Budget::new(&mut |_| Err(Interrupted)));
    assert_eq!(stopped, Err(Stop::Interrupted));
}
