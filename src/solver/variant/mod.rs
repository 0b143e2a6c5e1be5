//! The search for boards with regions or rules.
//!
//! `build` turns the rules into a `model`, with the constraints that they imply. A `search` then
//! alternates `propagation` with guesses that its `scores` choose. The `reasoner` runs the
//! same propagators one rule at a time, for hints and grades.

mod build;
#[cfg(test)]
mod checker;
mod combinations;
mod grid;
mod groups;
mod implied;
mod lines;
mod model;
mod network;
mod parts;
mod propagation;
mod propagator;
mod queue;
mod reasoner;
#[cfg(test)]
mod samples;
mod scores;
mod search;
mod set;
mod sum;
#[cfg(test)]
mod tests;
mod turns;

pub(super) use self::{queue::Queue, turns::search};
#[cfg(test)]
pub(crate) use samples::any_board;
pub(crate) use {
    grid::Dead,
    model::Equation,
    reasoner::{Demand, Reasoner, Slate},
    set::Set,
};
