//! The steps of a solution, written out for a player.

use super::{Candidate, Difficulty, Technique, logic::Player, rate, sentence::Facts};
use crate::board::Board;

/// One deduction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub technique: Technique,
    /// The cells that justify it.
    pub cells: Vec<usize>,
    pub placement: Option<Candidate>,
    pub removals: Vec<Candidate>,
    pub sentence: String,
}

/// Why there are no more steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Solved,
    StepLimit,
    OutOfTechniques,
}

#[derive(Clone, Debug)]
pub(crate) struct Explanation {
    pub steps: Vec<Step>,
    pub ending: Ending,
    /// The board after the steps.
    pub cells: Vec<u8>,
    /// That of the whole board, however few of its steps are listed.
    pub difficulty: Difficulty,
}

/// The first `step_limit` of the steps that [`rate`] counts, for a board that has one solution.
pub(crate) fn explain(board: Board<'_>, step_limit: usize) -> Explanation {
    let mut player = Player::new(board);
    let mut steps = Vec::new();
    let ending = loop {
        let Some((technique, pattern)) = player.find() else {
            break if player.grid().is_solved() { Ending::Solved } else { Ending::OutOfTechniques };
        };
        if steps.len() == step_limit {
            break Ending::StepLimit;
        }
        let cells = pattern.cells(player.grid());
        let mut removals = player.apply(pattern).to_vec();
        removals.sort_unstable();
        let sentence =
            Facts { grid: player.grid(), cells: &cells, removals: &removals }.sentence(pattern);
        steps.push(Step { technique, cells, placement: pattern.placement(), removals, sentence });
    };
    let cells = player.grid().cells().to_vec();
    Explanation { steps, ending, cells, difficulty: rate(board).difficulty }
}
