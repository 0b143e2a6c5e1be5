//! What each kind of rule means.

use super::{Constraint, Relation, Rule, RuleKind, Rules};
use crate::board::Unit;

/// The moves to half of a cell's partners, in rows and columns; the others are their opposites.
const NEIGHBOURS: &[(usize, isize)] = &[(0, 1), (1, 0)];
const KING: &[(usize, isize)] = &[(0, 1), (1, -1), (1, 0), (1, 1)];
const KNIGHT: &[(usize, isize)] = &[(1, -2), (1, 2), (2, -1), (2, 1)];

/// Above any sum that a board can reach.
const UNREACHABLE: u32 = 1 << 16;

impl Rules {
    /// Gives the constraints of each rule in turn, with the rule and its position. A whole-board
    /// rule that is stated again adds nothing.
    pub fn lower<'a>(&'a self, mut take: impl FnMut(usize, Rule<'a>, Constraint)) {
        let mut is_stated = [false; RuleKind::ALL.len()];
        for (position, rule) in self.iter().enumerate() {
            let is_again = std::mem::replace(&mut is_stated[rule.kind as usize], true);
            if !(is_again && rule.kind.is_whole_board()) {
                let mut add = |constraint| take(position, rule, constraint);
                Lowering { rules: self, side: self.shape.side(), add: &mut add }.rule(rule);
            }
        }
    }
}

struct Lowering<'a> {
    rules: &'a Rules,
    side: usize,
    add: &'a mut dyn FnMut(Constraint),
}

impl Lowering<'_> {
    fn rule(&mut self, Rule { kind, cells, value, digits }: Rule<'_>) {
        use RuleKind as Kind;
        let (side, shape) = (self.side, self.rules.shape);
        let (height, width) = (shape.box_rows(), shape.box_cols());
        let total = value.min(UNREACHABLE) as i32;
        let successive = cells.windows(2).map(|pair| [pair[0], pair[1]]);
        let is_dot = |rule: &Rule<'_>| matches!(rule.kind, Kind::Consecutive | Kind::Double);
        let is_xv = |rule: &Rule<'_>| rule.kind == Kind::Sum && matches!(rule.value, 5 | 10);
        let is_double = |a, b| a == 2 * b || b == 2 * a;
        match kind {
            Kind::Diagonal => self.house(|i| (i, i)),
            Kind::Antidiagonal => self.house(|i| (i, side - 1 - i)),
            Kind::Windoku => {
                for (top, left) in shape.windows() {
                    self.house(|i| (top + i / width, left + i % width));
                }
            }
            Kind::DisjointGroups => {
                for (row, column) in (0..side).map(|place| (place / width, place % width)) {
                    self.house(|i| (i / height * height + row, i % height * width + column));
                }
            }
            Kind::AntiKnight => self.pairs(self.apart(KNIGHT), |a, b| a != b),
            Kind::AntiKing => self.pairs(self.apart(KING), |a, b| a != b),
            Kind::NonConsecutive => self.pairs(self.apart(NEIGHBOURS), |a, b| a.abs_diff(b) != 1),
            Kind::NegativeConsecutive => {
                self.pairs(self.unmarked(is_dot), |a, b| a.abs_diff(b) != 1)
            }
            Kind::NegativeDouble => self.pairs(self.unmarked(is_dot), |a, b| !is_double(a, b)),
            Kind::NegativeXv => self.pairs(self.unmarked(is_xv), |a, b| !matches!(a + b, 5 | 10)),
            Kind::Distinct => (self.add)(Constraint::Distinct(cells.into())),
            Kind::Cage => {
                (self.add)(Constraint::Distinct(cells.into()));
                if total != 0 {
                    (self.add)(Constraint::Sum { cells: cells.into(), total });
                }
            }
            Kind::Sum => (self.add)(Constraint::Sum { cells: cells.into(), total }),
            Kind::Thermometer => self.rising(cells, true),
            Kind::SlowThermometer => self.rising(cells, false),
            Kind::Arrow if value > 1 => {
                (self.add)(Constraint::Number { cells: cells.into(), length: value as usize })
            }
            Kind::Arrow => self.equal_sums(cells, vec![1, cells.len() - 1]),
            Kind::Consecutive => self.pairs(successive, |a, b| a.abs_diff(b) == 1),
            Kind::Double => self.pairs(successive, is_double),
            Kind::Greater => self.rising(&[cells[1], cells[0]], true),
            Kind::Even => self.among(cells, 0xaaaa),
            Kind::Odd => self.among(cells, 0x5555),
            Kind::Whisper => self.pairs(successive, |a, b| a.abs_diff(b) >= value),
            Kind::Renban => {
                (self.add)(Constraint::Distinct(cells.into()));
                (self.add)(Constraint::Run(cells.into()));
            }
            Kind::Palindrome => {
                let mirrored = cells.iter().zip(cells.iter().rev()).map(|(&a, &b)| [a, b]);
                self.pairs(mirrored.take(cells.len() / 2), |a, b| a == b);
            }
            Kind::Between => (self.add)(Constraint::Between(cells.into())),
            Kind::RegionSum => {
                let region = |cell: &u8| self.rules.regions[usize::from(*cell)];
                let stretches = cells.chunk_by(|a, b| region(a) == region(b));
                self.equal_sums(cells, stretches.map(<[u8]>::len).collect());
            }
            Kind::Sandwich => (self.add)(Constraint::Sandwich { cells: cells.into(), total }),
            Kind::Quad => {
                (self.add)(Constraint::Holds { cells: cells.into(), digits: digits.into() })
            }
            Kind::Skyscraper => {
                (self.add)(Constraint::Skyline { cells: cells.into(), count: total as usize })
            }
            Kind::XSum => (self.add)(Constraint::LeadingSum { cells: cells.into(), total }),
            Kind::ColumnIndexer => self.indexers(cells, Unit::Row),
            Kind::RowIndexer => self.indexers(cells, Unit::Column),
            Kind::Zipper => self.zipper(cells),
            Kind::Entropic => {
                let third = |digit| (digit - 1) / (side as u32 / 3);
                let apart = |gap| cells.iter().zip(cells.iter().skip(gap)).map(|(&a, &b)| [a, b]);
                self.pairs(apart(1).chain(apart(2)), |a, b| third(a) != third(b));
                // This follows from the above, but no single pair would show it.
                self.pairs(apart(3), |a, b| third(a) == third(b));
            }
        }
    }

    fn rising(&mut self, cells: &[u8], is_strict: bool) {
        (self.add)(Constraint::Rising { cells: cells.into(), is_strict });
    }

    /// Each cell indexes the row or column of this kind that it lies in.
    fn indexers(&mut self, cells: &[u8], along: Unit) {
        for cell in cells.iter().map(|&cell| usize::from(cell)) {
            let (row, column) = (cell / self.side, cell % self.side);
            let (line, at) = if along == Unit::Row { (row, column) } else { (column, row) };
            let cells = self.rules.shape.unit_cells(along, line).map(|cell| cell as u8).collect();
            (self.add)(Constraint::Index { cells, at });
        }
    }

    fn zipper(&mut self, cells: &[u8]) {
        let half = cells.len() / 2;
        let mut parts = cells[half..cells.len() - half].to_vec();
        let mut lengths = vec![1; parts.len()];
        for (&a, &b) in cells.iter().zip(cells.iter().rev()).take(half) {
            parts.extend([a, b]);
            lengths.push(2);
        }
        self.equal_sums(&parts, lengths);
    }

    /// Keeps apart as many cells as there are digits, given the row and column of each.
    fn house(&mut self, place: impl Fn(usize) -> (usize, usize)) {
        let cells = (0..self.side).map(place).map(|(row, column)| (row * self.side + column) as u8);
        (self.add)(Constraint::Distinct(cells.collect()));
    }

    fn among(&mut self, cells: &[u8], digits: u16) {
        for &cell in cells {
            (self.add)(Constraint::Among { cell, digits });
        }
    }

    fn equal_sums(&mut self, cells: &[u8], lengths: Vec<usize>) {
        (self.add)(Constraint::EqualSums { cells: cells.into(), lengths });
    }

    fn pairs(&mut self, pairs: impl Iterator<Item = [u8; 2]>, holds: impl Fn(u32, u32) -> bool) {
        let relation = Relation::new(self.side, holds);
        for cells in pairs {
            (self.add)(Constraint::Pair { cells, relation });
        }
    }

    /// The pairs of cells that are one of `moves` apart, with the lower cell first.
    fn apart(&self, moves: &'static [(usize, isize)]) -> impl Iterator<Item = [u8; 2]> + use<> {
        let side = self.side;
        (0..side * side).flat_map(move |cell| {
            moves.iter().filter_map(move |&(down, across)| {
                let (row, column) = (cell / side + down, (cell % side).checked_add_signed(across)?);
                (row < side && column < side).then(|| [cell as u8, (row * side + column) as u8])
            })
        })
    }

    /// The neighbours that are not the two cells of a rule which `is_mark`.
    fn unmarked<F: Fn(&Rule<'_>) -> bool>(
        &self,
        is_mark: F,
    ) -> impl Iterator<Item = [u8; 2]> + use<F> {
        let marks = self.rules.iter().filter(is_mark);
        let pairs = marks.filter_map(|rule| <[u8; 2]>::try_from(rule.cells).ok());
        let mut marked: Vec<_> = pairs.map(|[a, b]| [a.min(b), a.max(b)]).collect();
        marked.sort_unstable();
        self.apart(NEIGHBOURS).filter(move |pair| marked.binary_search(pair).is_err())
    }
}
