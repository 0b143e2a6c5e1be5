//! Regions and rules as files state them. Each notation has a file, and one test that knows it.

mod cages;
mod even_odd;
pub(crate) mod foreign;
pub(crate) mod fpuzzles;
pub(crate) mod jigsaw;
mod killer_arrows;
pub(crate) mod link;
pub(crate) mod record;
pub(crate) mod sized;
mod stated;
mod sumocue;
mod two_grids;
pub(crate) mod values;

pub(crate) use stated::{Puzzle, Rule, Variant};

/// The puzzle that a text states, or why it cannot be read. None if it is in no notation here.
/// A link may unpack to `longest` bytes.
pub(crate) fn read(text: &str, longest: usize) -> Option<Result<Puzzle, String>> {
    let text = text.trim();
    link::read(text, longest)
        .or_else(|| sumocue::read(text))
        .or_else(|| killer_arrows::read(text))
        .or_else(|| even_odd::read(text))
        .or_else(|| two_grids::read(text))
        .or_else(|| foreign::of_text(text).map(Err))
}
