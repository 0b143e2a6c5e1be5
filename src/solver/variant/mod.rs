//! The search for boards with regions or rules.
//!
//! `build` turns the rules into a `model`, with the constraints that they imply. A `search` then
//! alternates `propagation` with guesses that its `scores` choose.

mod build;
#[cfg(test)]
mod checker;
mod combinations;
mod grid;
mod groups;
mod implied;
mod model;
mod network;
mod propagation;
mod propagator;
mod queue;
mod scores;
mod search;
mod set;
mod sum;
#[cfg(test)]
mod tests;
mod turns;

pub(super) use self::{queue::Queue, turns::search};
