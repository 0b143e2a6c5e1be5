//! A jigsaw's regions as a symbol for each cell, beside its cells or straight after them.

use super::stated::{Variant, numbered};
use crate::board::{Rules, Shape};

/// The regions, if the names are of a square board and each stands as often as its side is long.
pub(super) fn of_names<T: PartialEq>(names: &[T]) -> Option<Variant> {
    let (side, regions) = (names.len().isqrt(), numbered(names));
    let size = |region: u32| regions.iter().filter(|&&other| other == region).count();
    let is_even = side * side == names.len() && (0..side as u32).all(|region| size(region) == side);
    is_even.then(|| Variant { regions, ..Variant::default() })
}

/// The regions, if these symbols are a map of them. A solution also has each symbol as often as its
/// side is long, but never twice side by side.
pub(crate) fn of_symbols(symbols: &[u8]) -> Option<Variant> {
    let side = symbols.len().isqrt();
    let is_square =
        side * side == symbols.len() && (Shape::SMALLEST.side()..=Rules::MAX_SIDE).contains(&side);
    let is_named = |symbol: &u8| symbol.is_ascii_alphanumeric() || !symbol.is_ascii();
    if !is_square || !may_hold_map(symbols, side) || !symbols.iter().all(is_named) {
        return None;
    }
    let regions = numbered(symbols);
    (regions.iter().max() == Some(&(side as u32 - 1)))
        .then(|| Variant { regions, ..Variant::default() })
}

/// A quick test that any text passes which has such a map in it.
#[inline]
pub(crate) fn may_hold_map(text: &[u8], side: usize) -> bool {
    let Some(next) = text.get(1..).filter(|_| text.len() >= side * side) else { return false };
    text.iter().zip(next).fold(0_u32, |joined, (a, b)| joined + u32::from(a == b)) >= side as u32
}

/// The regions in the second half of a line of 162 symbols.
pub(crate) fn of_line(symbols: &[u8]) -> Option<Variant> {
    let cells = Shape::CLASSIC.cells();
    of_symbols(symbols.get(cells..).filter(|rest| rest.len() == cells)?)
}

/// The regions, if these symbols are a map in which each region has the right size. That tells them
/// from a puzzle whose blanks are zeros, where nothing else says that they are a map.
pub(crate) fn of_field(symbols: &[u8]) -> Option<Variant> {
    of_symbols(symbols).and_then(|_| of_names(symbols))
}
