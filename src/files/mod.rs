//! Reading the puzzle files that people have, and writing results.

mod limit;
pub(crate) mod read;
mod symbols;
pub(crate) mod variant;
pub(crate) mod write;

pub(crate) use symbols::{Alphabet, Cells, Symbols};
