//! The questions about a board and their findings: solving, judging, explaining and generating.

mod canonical;
mod explain;
mod game;
mod generate;
mod inquiry;
mod judging;
mod layout;
mod lesson;
mod limits;
mod logic;
mod questions;
mod random;
mod rating;
mod repeats;
mod results;
mod score;
mod sentence;
mod shuffle;
#[cfg(test)]
mod tests;

pub(crate) use canonical::Formless;
pub(crate) use explain::{Because, Step, StepLink, Telling};
pub(crate) use game::Game;
pub(crate) use generate::{Puzzle, Recipe, Style, Symmetry, generate};
pub(crate) use inquiry::{Minimized, Suspects};
pub(crate) use judging::{Comparison, Faults, Grade, Judged, Judgements, Submission};
pub(crate) use lesson::{Ending, Explanation, Lesson};
pub(crate) use logic::{Candidate, Technique, chains::Claim};
pub(crate) use questions::{Findings, Question, Questions, Survey};
pub(crate) use rating::{Difficulty, Rating};
pub(crate) use repeats::Repeats;
pub(crate) use results::{Notes, Results, Solved, Verdict};
pub(crate) use score::{Score, score};
pub(crate) use shuffle::Shuffle;
