//! Rating, scoring, explaining, comparing, minimising and generating puzzles.

pub(crate) mod budget;
mod canonical;
mod explain;
mod game;
mod generate;
mod inquiry;
mod layout;
mod logic;
mod random;
mod rating;
mod repeats;
mod score;
mod sentence;
mod shuffle;
#[cfg(test)]
mod tests;

pub(crate) use canonical::canonical_form;
pub(crate) use explain::{Because, Ending, Explanation, Question, Step, StepLink, explain};
pub(crate) use game::Game;
pub(crate) use generate::{Puzzle, Recipe, Symmetry, generate};
pub(crate) use inquiry::{Inquiry, Minimized};
pub(crate) use logic::{Candidate, Pause, Stopped, Technique, chains::Claim};
pub(crate) use rating::{Difficulty, Rating, rate};
pub(crate) use repeats::Repeats;
pub(crate) use score::{Score, score};
pub(crate) use shuffle::Shuffle;
