//! The steps that rules and regions add: what one rule allows, the sums that cages leave over, and
//! the cells that regions trade with a band.
//!
//! No kind of rule has code here. The solver's propagators do the narrowing, one demand at a time.

mod book;
mod reader;

pub(in crate::puzzle) use book::{Extent, Rulebook, Source};
pub(super) use reader::{Narrowing, Reader};
