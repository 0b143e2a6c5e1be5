//! Checks regions and rules where a board enters.

use std::{ops::RangeInclusive, str::FromStr};

use super::{Entry, RuleKind, Rules};
use crate::board::Shape;

/// A rule as a caller or a file states it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stated<'a> {
    /// The kind, or a number that names none.
    pub kind: Result<RuleKind, i32>,
    pub cells: &'a [u32],
    pub value: u32,
    pub digits: &'a [u32],
}

impl FromStr for RuleKind {
    type Err = RuleError;

    fn from_str(name: &str) -> Result<Self, RuleError> {
        let known = Self::ALL.iter().find(|kind| kind.name() == name);
        known.copied().ok_or_else(|| RuleError::Name(name.chars().take(40).collect()))
    }
}

impl From<RuleKind> for Stated<'_> {
    fn from(kind: RuleKind) -> Self {
        Self { kind: Ok(kind), cells: &[], value: 0, digits: &[] }
    }
}

/// Why regions or rules make no sense. The message names the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum RuleError {
    #[error("regions has {}, but needs one for each cell of a board from 2x2 to 16x16", count(*.0, "number"))]
    RegionCount(usize),
    #[error("the regions are for a {side}x{side} board, but {stated} boxes are not")]
    RegionBox { side: usize, stated: Shape },
    #[error("regions[{cell}] is {region}, but the regions are numbered from 0 to {}", .side - 1)]
    RegionNumber { cell: usize, region: u32, side: usize },
    #[error("region {region} has {cells} cells, but each must have {side}")]
    RegionSize { region: usize, cells: usize, side: usize },
    #[error("a {0}x{0} board cannot have rules: the limit is 16x16")]
    Side(usize),
    #[error("there are more rules than the limit (max_rules) of {max}", max = Rules::MAX_RULES)]
    Count,
    #[error(
        "rules[{position}] brings the rules' cells and digits over the limit \
         (max_total_rule_cells) of {max}", max = Rules::MAX_TOTAL_CELLS
    )]
    Total { position: usize },
    #[error("rules[{position}] has the unknown kind {number}")]
    Kind { position: usize, number: i32 },
    #[error("{0:?} is not a known kind of rule")]
    Name(String),
    #[error("rules[{position}] ({kind}) {fault}")]
    Rule { position: usize, kind: RuleKind, fault: Fault },
}

impl RuleError {
    /// Whether the regions are at fault, and not the rules.
    pub fn is_of_regions(&self) -> bool {
        use RuleError::*;
        matches!(self, RegionCount(_) | RegionBox { .. } | RegionNumber { .. } | RegionSize { .. })
    }
}

/// What is wrong with one rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("has {} but takes {}", count(*.found, "cell"), amount(.wanted))]
    CellCount { found: usize, wanted: RangeInclusive<usize> },
    #[error("has the cell {cell}, but the cells are numbered from 0 to {last}")]
    OffBoard { cell: u32, last: usize },
    #[error("has the cell {0} twice")]
    Repeat(u32),
    #[error("needs a value")]
    NoValue,
    #[error("takes no value")]
    Value,
    #[error("needs from 1 to {max} digits", max = Rules::MAX_RULE_CELLS)]
    DigitCount,
    #[error("takes no digits")]
    Digits,
    #[error("has the digit {digit}, but the digits run from 1 to {side}")]
    Digit { digit: u32, side: usize },
    #[error("must list a whole row or column, in order")]
    NotALine,
    #[error("needs boxes, and this board has regions")]
    NoBoxes,
    #[error("needs a side that divides by 3")]
    NoThirds,
    #[error("has a number of {0} digits, but may have 4 at most, and must have a cell after them")]
    LongNumber(u32),
    #[error("can have a number of several digits only on boards up to 9x9")]
    NotDecimal,
}

/// A list that is too long may have been cut short on its way here.
fn count(len: usize, noun: &str) -> String {
    match len {
        1 => format!("1 {noun}"),
        0..=Rules::MAX_RULE_CELLS => format!("{len} {noun}s"),
        _ => format!("more than {} {noun}s", Rules::MAX_RULE_CELLS),
    }
}

fn amount(cells: &RangeInclusive<usize>) -> String {
    match (*cells.start(), *cells.end()) {
        (_, 0) => "none".to_owned(),
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("from {least} to {most}"),
    }
}

impl Shape {
    /// The shape that `regions` state, or else `boxes`. Boxes beside regions must fit them.
    #[inline]
    pub(crate) fn stated(regions: &[u32], boxes: Option<Self>) -> Result<Option<Self>, RuleError> {
        if regions.is_empty() {
            return Ok(boxes);
        }
        let side = regions.len().isqrt();
        if side * side != regions.len() || !(2..=Rules::MAX_SIDE).contains(&side) {
            return Err(RuleError::RegionCount(regions.len()));
        }
        match boxes {
            Some(stated) if stated.side() != side => Err(RuleError::RegionBox { side, stated }),
            _ => Ok(Some(Self::without_boxes(side))),
        }
    }
}

impl Rules {
    /// Checks rules for a board of `shape`. Any `regions` replace its boxes.
    pub fn new<'a>(
        shape: Shape,
        regions: &[u32],
        rules: impl ExactSizeIterator<Item = Stated<'a>>,
    ) -> Result<Self, RuleError> {
        if shape.side() > Self::MAX_SIDE {
            return Err(RuleError::Side(shape.side()));
        }
        if rules.len() > Self::MAX_RULES {
            return Err(RuleError::Count);
        }
        let shape = Shape::stated(regions, Some(shape))?.unwrap_or(shape);
        let Self { regions: boxes, mut entries, mut numbers, .. } = Self::plain(shape);
        let regions =
            if regions.is_empty() { boxes } else { check_regions(regions, shape.side())? };
        entries.reserve_exact(rules.len());
        for (position, rule) in rules.enumerate() {
            let kind = rule.kind.map_err(|number| RuleError::Kind { position, number })?;
            check(shape, kind, rule).map_err(|fault| RuleError::Rule { position, kind, fault })?;
            let [start, cells, digits] =
                [numbers.len(), rule.cells.len(), rule.digits.len()].map(|len| len as u16);
            entries.push(Entry { kind, value: rule.value, start, cells, digits });
            numbers.extend(rule.cells.iter().chain(rule.digits).map(|&number| number as u8));
            if numbers.len() > Self::MAX_TOTAL_CELLS {
                return Err(RuleError::Total { position });
            }
        }
        Ok(Self { shape, regions, entries, numbers })
    }
}

fn check_regions(regions: &[u32], side: usize) -> Result<Vec<u8>, RuleError> {
    let mut sizes = vec![0; side];
    for (cell, &region) in regions.iter().enumerate() {
        let size = sizes.get_mut(region as usize);
        *size.ok_or(RuleError::RegionNumber { cell, region, side })? += 1;
    }
    match sizes.iter().position(|&cells| cells != side) {
        Some(region) => Err(RuleError::RegionSize { region, cells: sizes[region], side }),
        None => Ok(regions.iter().map(|&region| region as u8).collect()),
    }
}

fn check(shape: Shape, kind: RuleKind, rule: Stated<'_>) -> Result<(), Fault> {
    let (form, side) = (kind.form(), shape.side());
    if !form.cells.contains(&rule.cells.len()) {
        return Err(Fault::CellCount { found: rule.cells.len(), wanted: form.cells });
    }
    let mut is_listed = [false; Rules::MAX_RULE_CELLS];
    for &cell in rule.cells {
        let off_board = Fault::OffBoard { cell, last: shape.cells() - 1 };
        let is_listed = is_listed[..shape.cells()].get_mut(cell as usize).ok_or(off_board)?;
        if std::mem::replace(is_listed, true) && !kind.may_repeat_a_cell() {
            return Err(Fault::Repeat(cell));
        }
    }
    if !form.value.contains(&rule.value) {
        return Err(if rule.value == 0 { Fault::NoValue } else { Fault::Value });
    }
    match (kind, rule.digits.len()) {
        (RuleKind::Quad, 1..=Rules::MAX_RULE_CELLS) => {}
        (RuleKind::Quad, _) => return Err(Fault::DigitCount),
        (_, 0) => {}
        _ => return Err(Fault::Digits),
    }
    if let Some(&digit) = rule.digits.iter().find(|&&digit| digit == 0 || digit > side as u32) {
        return Err(Fault::Digit { digit, side });
    }
    if kind.needs_a_line() && !is_line(rule.cells, side as u32) {
        return Err(Fault::NotALine);
    }
    if kind.needs_boxes() && !shape.has_boxes() {
        return Err(Fault::NoBoxes);
    }
    match (kind, rule.value) {
        (RuleKind::Entropic, _) if !side.is_multiple_of(3) => Err(Fault::NoThirds),
        (RuleKind::Arrow, 2..) if side > 9 => Err(Fault::NotDecimal),
        (RuleKind::Arrow, digits) if digits > 4 || digits as usize >= rule.cells.len() => {
            Err(Fault::LongNumber(digits))
        }
        _ => Ok(()),
    }
}

/// Whether some different cells are a whole row or column, from either end.
fn is_line(cells: &[u32], side: u32) -> bool {
    let steps_by = |step| cells.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == step);
    let is_in_a_row = cells.iter().all(|cell| cell / side == cells[0] / side);
    cells.len() == side as usize && (steps_by(side) || steps_by(1) && is_in_a_row)
}
