//! A board's irregular regions and extra rules, checked once.
//!
//! A kind of rule is a line in `kind`, which says what it must be given, and an arm in `lower`,
//! which says what it means in terms of a few constraints. Validation and every search know only
//! the constraints.

mod check;
mod constraint;
mod kind;
mod lower;

use std::fmt;

pub(crate) use check::{RuleError, Stated};
pub(crate) use constraint::{Constraint, Relation};
pub(crate) use kind::RuleKind;

use super::{Board, Shape, symbols};

/// Regions and rules that make sense on one shape. A cell's number fits a byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rules {
    shape: Shape,
    /// Each cell's region, or its box.
    regions: Vec<u8>,
    entries: Vec<Entry>,
    /// Each rule's cells and then its digits, back to back.
    numbers: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Entry {
    kind: RuleKind,
    value: u32,
    start: u16,
    cells: u16,
    digits: u16,
}

/// A view of one checked rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rule<'a> {
    pub kind: RuleKind,
    pub cells: &'a [u8],
    pub value: u32,
    pub digits: &'a [u8],
}

impl Rule<'_> {
    /// What the rule asks, for people.
    pub fn demand(self) -> String {
        let digits: Vec<_> = self.digits.iter().map(|&it| symbols::to_string(&[it])).collect();
        self.demand_with(&if digits.is_empty() {
            self.value.to_string()
        } else {
            digits.join(", ")
        })
    }

    /// The same, with these words for its value or digits.
    pub fn demand_with(self, value: &str) -> String {
        let pattern = match (self.kind, self.value) {
            (RuleKind::Cage, 0) => RuleKind::Distinct.demand(),
            (RuleKind::Arrow, 2..) => {
                "the number that the first {} digits make must be the sum of the others"
            }
            (kind, _) => kind.demand(),
        };
        pattern.replace("{}", value)
    }
}

impl Rules {
    pub const MAX_SIDE: usize = 16;
    pub const MAX_RULES: usize = 1024;
    /// The most cells, or digits, in one rule.
    pub const MAX_RULE_CELLS: usize = Self::MAX_SIDE * Self::MAX_SIDE;
    /// The most cells and digits in all the rules of a board.
    pub const MAX_TOTAL_CELLS: usize = 8192;

    /// The shape of the boards that these rules are for.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Each cell's region, or its box.
    pub fn regions(&self) -> &[u8] {
        &self.regions
    }

    /// Each cell's region, or nothing for a board with boxes.
    pub fn irregular_regions(&self) -> &[u8] {
        if self.shape.has_boxes() { &[] } else { &self.regions }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Rule<'_>> {
        self.entries.iter().map(|&Entry { kind, value, start, cells, digits }| {
            let (cells, rest) = self.numbers[start.into()..].split_at(cells.into());
            Rule { kind, cells, value, digits: &rest[..digits.into()] }
        })
    }

    /// Just the boxes of a shape up to [`Self::MAX_SIDE`].
    pub fn plain(shape: Shape) -> Self {
        let regions = (0..shape.cells()).map(|cell| shape.units_of(cell)[2] as u8).collect();
        Self { shape, regions, entries: Vec::new(), numbers: Vec::new() }
    }

    /// The same rules with other regions, which must be sound, for a shape without boxes.
    pub fn with_regions(&self, regions: Vec<u8>) -> Self {
        Self { regions, ..self.clone() }
    }

    /// Adds a rule that is known to make sense, and to fit the limits.
    pub fn push(&mut self, Rule { kind, cells, value, digits }: Rule<'_>) {
        let start = self.numbers.len() as u16;
        self.numbers.extend(cells.iter().chain(digits));
        let (cells, digits) = (cells.len() as u16, digits.len() as u16);
        self.entries.push(Entry { kind, value, start, cells, digits });
    }

    pub fn without(&self, position: usize) -> Self {
        let mut others = self.clone();
        others.entries.remove(position);
        others
    }

    /// The memory that these rules hold.
    pub fn bytes(&self) -> usize {
        let entries = self.entries.capacity() * size_of::<Entry>();
        size_of::<Self>() + self.regions.capacity() + entries + self.numbers.capacity()
    }
}

/// A rule that a board's filled cells break.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BrokenRule<'a> {
    pub position: usize,
    rule: Rule<'a>,
    /// The first place where it is broken.
    cells: Vec<u8>,
    side: usize,
}

impl<'a> Board<'a> {
    /// The positions of [`Self::broken_rules`].
    pub fn broken_positions(self) -> Vec<u32> {
        self.broken_rules().iter().map(|rule| rule.position as u32).collect()
    }

    /// The rules that the filled cells break, in order.
    pub fn broken_rules(self) -> Vec<BrokenRule<'a>> {
        let Some(rules) = self.rules else { return Vec::new() };
        let side = self.shape.side();
        let mut broken = Vec::<BrokenRule<'a>>::new();
        rules.lower(|position, rule, constraint| {
            let is_listed = broken.last().is_some_and(|last| last.position == position);
            if !is_listed && constraint.is_broken(self.cells, side) {
                let cells = if rule.cells.len() > 1 && constraint.cells().len() > 2 {
                    rule.cells
                } else {
                    constraint.cells()
                };
                broken.push(BrokenRule { position, rule, cells: cells.to_vec(), side });
            }
        });
        broken
    }
}

impl fmt::Display for BrokenRule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { position, rule, side, .. } = *self;
        write!(f, "rules[{position}] ({}) is broken at", rule.kind)?;
        for cell in self.cells.iter().map(|&cell| usize::from(cell)) {
            write!(f, " r{}c{}", cell / side + 1, cell % side + 1)?;
        }
        write!(f, ": {}", rule.demand())
    }
}
