//! Rating, explaining and generating puzzles.

mod explain;
mod generate;
mod layout;
mod logic;
mod rating;
mod repeats;
mod sentence;
#[cfg(test)]
mod tests;

pub(crate) use explain::{Ending, Explanation, Step, explain};
pub(crate) use generate::{Puzzle, Recipe, Symmetry, generate};
pub(crate) use logic::{Candidate, Technique};
pub(crate) use rating::{Difficulty, Rating, rate};
pub(crate) use repeats::Repeats;
