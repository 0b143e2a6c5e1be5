//! Rating, scoring, explaining and generating puzzles.

pub(crate) mod budget;
mod explain;
mod game;
mod generate;
mod layout;
mod logic;
mod rating;
mod repeats;
mod score;
mod sentence;
#[cfg(test)]
mod tests;

pub(crate) use explain::{Because, Ending, Explanation, Question, Step, StepLink, explain};
pub(crate) use game::Game;
pub(crate) use generate::{Puzzle, Recipe, Symmetry, generate};
pub(crate) use logic::{Candidate, Pause, Stopped, Technique, chains::Claim};
pub(crate) use rating::{Difficulty, Rating, rate};
pub(crate) use repeats::Repeats;
pub(crate) use score::{Score, score};
