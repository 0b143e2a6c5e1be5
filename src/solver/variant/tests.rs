//! Random rules of every kind, through both searches and a checker that shares no code with them.

use std::{sync::Arc, time::Duration};

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::checker::{Puzzle, Rule};
use crate::{
    board::{Board, Boards, RuleKind, Rules, Shape, Stated},
    solver::{
        Algorithm, AnswerColumns, Answers, Budget, InstructionSet, Limit, Options, Outcome, Search,
        SlowBoard, Solver, Stats, kernel::Ticket,
    },
};

/// Turns a seed into choices.
struct Dice(u64);

impl Dice {
    fn below(&mut self, end: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % end
    }

    fn shuffled(&mut self, len: usize) -> Vec<usize> {
        let mut all: Vec<_> = (0..len).collect();
        (1..len).for_each(|end| all.swap(end, self.below(end + 1)));
        all
    }
}

/// A full grid and a puzzle that it solves, with no clue or rule yet.
fn plant(dice: &mut Dice, (height, width): (usize, usize), is_jigsaw: bool) -> (Vec<u8>, Puzzle) {
    let side = height * width;
    let (digits, shift) = (dice.shuffled(side), dice.shuffled(width));
    let digit = |row, column| (row % height * width + shift[row / height] + column) % side;
    let grid: Vec<_> =
        (0..side * side).map(|i| digits[digit(i / side, i % side)] as u8 + 1).collect();
    let block = |cell| cell / side / height * height + cell % side / width;
    let mut regions: Vec<_> = (0..side * side).map(block).collect();
    // Two cells with one digit may trade regions.
    for _ in 0..if is_jigsaw { dice.below(side * side) } else { 0 } {
        let (a, b) = (dice.below(grid.len()), dice.below(grid.len()));
        if grid[a] == grid[b] {
            regions.swap(a, b);
        }
    }
    let boxes = (!is_jigsaw).then_some((height, width));
    (grid, Puzzle { side, boxes, regions, clues: vec![0; side * side], rules: Vec::new() })
}

/// A rule that makes sense, on cells that mostly lie close together.
fn any_rule(dice: &mut Dice, kind: RuleKind, grid: &[u8], side: usize) -> Rule {
    let (name, mut cells) = (kind.name(), vec![dice.below(grid.len())]);
    let len = match name {
        _ if kind.is_whole_board() => 0,
        "consecutive" | "double" | "greater" => 2,
        "between" => 3 + dice.below(2),
        "cage" | "sum" | "even" | "odd" | "quad" => 1 + dice.below(side + 1),
        _ => 2 + dice.below(side + 1),
    };
    while cells.len() < len.min(grid.len()) {
        let steps = [1, side, side + 1, grid.len() - 1, grid.len() - side, dice.below(grid.len())];
        let cell = (cells[cells.len() - 1] + steps[dice.below(steps.len())]) % grid.len();
        if !cells.contains(&cell) || matches!(name, "whisper" | "palindrome") {
            cells.push(cell);
        }
    }
    cells.truncate(len);
    if name == "sandwich" {
        let (line, is_row) = (dice.below(side), dice.below(2) == 0);
        cells = (0..side).map(|i| if is_row { line * side + i } else { i * side + line }).collect();
    }
    let sum = cells.iter().map(|&cell| usize::from(grid[cell])).sum::<usize>();
    let value = match name {
        "cage" => [0, sum, sum, sum + 1][dice.below(4)],
        "sum" => [5, sum, sum, sum + 1][dice.below(4)],
        "sandwich" => dice.below(sum),
        "whisper" => 1 + dice.below(side / 2 + 1),
        _ => 0,
    };
    let count = if name == "quad" { 1 + dice.below(3) } else { 0 };
    let digits = (0..count).map(|_| 1 + dice.below(side)).collect();
    Rule { kind: name, cells, value, digits }
}

/// Most of its rules hold for a planted grid, so that it often has solutions.
fn any_puzzle(seed: u64, boxes: (usize, usize), kind: RuleKind, blanks: usize) -> Puzzle {
    let dice = &mut Dice(seed);
    let needs_boxes = |kind| matches!(kind, RuleKind::Windoku | RuleKind::DisjointGroups);
    let is_jigsaw = boxes.0 == 1 || !needs_boxes(kind) && dice.below(3) == 0;
    let (grid, mut puzzle) = plant(dice, boxes, is_jigsaw);
    for turn in 0..1 + dice.below(3 * puzzle.side) {
        let is_other = turn > 0 && dice.below(2) == 0;
        let kind = if is_other { RuleKind::ALL[dice.below(RuleKind::ALL.len())] } else { kind };
        if kind.is_whole_board() && puzzle.rules.iter().any(|rule| rule.kind == kind.name()) {
            continue;
        }
        let may_fail = turn == 0 && (kind.is_whole_board() || dice.below(4) == 0);
        for _ in 0..if is_jigsaw && needs_boxes(kind) { 0 } else { 50 } {
            puzzle.rules.push(any_rule(dice, kind, &grid, puzzle.side));
            if may_fail || puzzle.holds(&puzzle.rules[puzzle.rules.len() - 1], &grid) {
                break;
            }
            puzzle.rules.pop();
        }
    }
    for cell in dice.shuffled(grid.len()).into_iter().skip(blanks) {
        puzzle.clues[cell] = grid[cell];
    }
    puzzle
}

fn boards(puzzle: &Puzzle) -> Boards {
    let wide = |numbers: &[usize]| numbers.iter().map(|&n| n as u32).collect::<Vec<_>>();
    let (shape, regions) = match puzzle.boxes {
        Some((height, width)) => (Shape::new(height as u32, width as u32).unwrap(), Vec::new()),
        None => (Shape::without_boxes(puzzle.side), wide(&puzzle.regions)),
    };
    let numbers: Vec<_> = puzzle.rules.iter().map(|r| (wide(&r.cells), wide(&r.digits))).collect();
    let stated = puzzle.rules.iter().zip(&numbers).map(|(rule, (cells, digits))| Stated {
        kind: Ok(rule.kind.parse().unwrap()),
        cells,
        value: rule.value as u32,
        digits,
    });
    let mut boards = Boards::new();
    boards.push(Board::new(shape, &puzzle.clues));
    boards.set_rules(0, &Arc::new(Rules::new(shape, &regions, stated).unwrap()));
    boards
}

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
            let puzzle = any_puzzle(seed, (2, 2), kind, 16);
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
