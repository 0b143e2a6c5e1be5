//! Regions and rules as files state them.

pub(crate) mod fpuzzles;
pub(crate) mod link;
pub(crate) mod record;
mod stated;

pub(crate) use stated::{Rule, Variant};
