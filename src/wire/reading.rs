//! Checks the parts of a daemon's response, as a client reads them.

use super::proto;
use crate::{
    board::{Conflict, Shape, symbols},
    puzzle::{Score, Verdict},
};

/// A response that no daemon of this or an earlier version sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Garbled {
    #[error("results came out of order, or in pieces")]
    Order,
    #[error("a result holds something that is not a board")]
    Board,
    #[error("a result has a value that this client does not know: upgrade it")]
    Unknown,
}

/// Checks that these are the `indices` from `first` on.
pub(super) fn in_order(indices: impl Iterator<Item = u64>, first: u64) -> Result<(), Garbled> {
    check(indices.zip(first..).all(|(index, expected)| index == expected))
}

pub(super) fn check(is_whole: bool) -> Result<(), Garbled> {
    if is_whole { Ok(()) } else { Err(Garbled::Order) }
}

/// The row that has this `index`, among so many `rows` from `first` on.
pub(super) fn row(index: u64, first: u64, rows: usize) -> Result<usize, Garbled> {
    let row = index.checked_sub(first).filter(|&row| row < rows as u64);
    row.map(|row| row as usize).ok_or(Garbled::Order)
}

/// The cells of any number of boards.
pub(super) fn cells(text: impl AsRef<[u8]>) -> Result<Vec<u8>, Garbled> {
    symbols::to_cells(text.as_ref()).ok_or(Garbled::Board)
}

/// The cells of a board that has this many.
pub(super) fn grid(text: &str, count: usize) -> Result<Vec<u8>, Garbled> {
    if text.len() == count { cells(text) } else { Err(Garbled::Board) }
}

pub(super) fn digit(symbol: &str) -> Result<u8, Garbled> {
    match cells(symbol)?[..] {
        [digit] if digit > 0 => Ok(digit),
        _ => Err(Garbled::Board),
    }
}

pub(super) fn cell(number: u32) -> Result<usize, Garbled> {
    Some(number as usize).filter(|&cell| cell < Shape::MAX_CELLS).ok_or(Garbled::Board)
}

#[inline]
pub(super) fn verdict(number: i32) -> Result<Verdict, Garbled> {
    proto::Outcome::try_from(number).ok().and_then(proto::Outcome::verdict).ok_or(Garbled::Unknown)
}

/// Zero stands for none.
pub(super) fn score(score: f64) -> Option<Score> {
    Some(Score((score * 10.0).round() as u8)).filter(|score| score.0 > 0)
}

pub(super) fn conflicts(conflicts: &[proto::Conflict]) -> Result<Vec<Conflict>, Garbled> {
    let read = |conflict: &proto::Conflict| {
        Ok(Conflict {
            unit: conflict.unit().known().ok_or(Garbled::Unknown)?,
            index: conflict.unit_index as usize,
            digit: digit(&conflict.symbol)?,
            cells: conflict.cells.iter().copied().map(cell).collect::<Result<_, _>>()?,
        })
    };
    conflicts.iter().map(read).collect()
}

impl From<&Conflict> for proto::Conflict {
    fn from(conflict: &Conflict) -> Self {
        Self {
            unit: proto::Unit::from(conflict.unit).into(),
            unit_index: conflict.index as u32,
            symbol: symbols::to_string(&[conflict.digit]),
            cells: conflict.cells.iter().map(|&cell| cell as u32).collect(),
        }
    }
}
