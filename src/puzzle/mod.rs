//! Rating, explaining and generating puzzles.

mod explain;
mod logic;
mod rating;
mod sentence;

pub(crate) use explain::{Ending, Explanation, Step, explain};
pub(crate) use logic::{Candidate, Technique};
pub(crate) use rating::{Difficulty, Rating, rate};
