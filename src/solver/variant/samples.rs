//! Boards with random rules of every kind, for tests.

use std::sync::Arc;

use super::checker::{Puzzle, Rule};
use crate::board::{Board, Boards, RuleKind, Rules, Shape, Stated};

/// Turns a seed into choices.
pub(super) struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, end: usize) -> usize {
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
pub(super) fn plant(
    dice: &mut Dice,
    (height, width): (usize, usize),
    is_jigsaw: bool,
) -> (Vec<u8>, Puzzle) {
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
pub(super) fn any_rule(dice: &mut Dice, kind: RuleKind, grid: &[u8], side: usize) -> Rule {
    let (name, mut cells) = (kind.name(), vec![dice.below(grid.len())]);
    let len = match name {
        _ if kind.is_whole_board() => 0,
        "consecutive" | "double" | "greater" => 2,
        "between" => 3 + dice.below(2),
        "zipper" => 3 + dice.below(4),
        "column_indexer" | "row_indexer" => 1 + dice.below(2),
        "cage" | "sum" | "even" | "odd" | "quad" => 1 + dice.below(side + 1),
        _ => 2 + dice.below(side + 1),
    };
    while cells.len() < len.min(grid.len()) {
        let steps = [1, side, side + 1, grid.len() - 1, grid.len() - side, dice.below(grid.len())];
        let cell = (cells[cells.len() - 1] + steps[dice.below(steps.len())]) % grid.len();
        if !cells.contains(&cell) || matches!(name, "whisper" | "palindrome" | "entropic") {
            cells.push(cell);
        }
    }
    cells.truncate(len);
    if kind.needs_a_line() {
        let (line, is_row) = (dice.below(side), dice.below(2) == 0);
        cells = (0..side).map(|i| if is_row { line * side + i } else { i * side + line }).collect();
        if dice.below(2) == 0 {
            cells.reverse();
        }
    }
    let sum = cells.iter().map(|&cell| usize::from(grid[cell])).sum::<usize>();
    let value = match name {
        "cage" => [0, sum, sum, sum + 1][dice.below(4)],
        "sum" => [5, sum, sum, sum + 1][dice.below(4)],
        "sandwich" => dice.below(sum),
        "x_sum" => 1 + dice.below(sum),
        "skyscraper" => 1 + dice.below(side / 2 + 2),
        "arrow" if side <= 9 => dice.below(cells.len().min(3)),
        "whisper" => 1 + dice.below(side / 2 + 1),
        _ => 0,
    };
    let count = if name == "quad" { 1 + dice.below(3) } else { 0 };
    let digits = (0..count).map(|_| 1 + dice.below(side)).collect();
    Rule { kind: name, cells, value, digits }
}

/// Most of its rules hold for a planted grid, so that it often has solutions.
pub(super) fn any_puzzle(
    seed: u64,
    boxes: (usize, usize),
    kind: RuleKind,
    blanks: usize,
) -> Puzzle {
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
        let lacks_thirds = kind == RuleKind::Entropic && !puzzle.side.is_multiple_of(3);
        for _ in 0..if lacks_thirds || is_jigsaw && needs_boxes(kind) { 0 } else { 50 } {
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

pub(super) fn boards(puzzle: &Puzzle) -> Boards {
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

/// A board with rules of this kind and some others, which often has solutions.
pub(crate) fn any_board(seed: u64, boxes: (usize, usize), kind: RuleKind, blanks: usize) -> Boards {
    boards(&any_puzzle(seed, boxes, kind, blanks))
}
