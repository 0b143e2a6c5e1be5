//! What a caller wants of each puzzle.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::{Puzzle, Symmetry};
use crate::{
    board::{Board, Rules, Shape},
    puzzle::{Difficulty, Score, rate, score},
    solver::{Budget, Stop},
};

/// Everything that decides a sequence of puzzles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    pub seed: u64,
    pub shape: Shape,
    pub symmetry: Symmetry,
    pub difficulty: Option<Difficulty>,
    /// Not empty, and not past the number of cells. Without it, puzzles are minimal.
    pub clues: Option<RangeInclusive<usize>>,
    /// Only for 9x9.
    pub score: Option<RangeInclusive<Score>>,
    /// Only for a recipe without a difficulty or a score.
    pub rules: Option<Rules>,
    /// Whether to rate puzzles without rules even if any difficulty will do.
    pub rates: bool,
}

impl Recipe {
    pub const MAX_SIDE: usize = 16;
    /// Without clause learning, the last clues of a larger board take minutes.
    pub const MAX_SIDE_WITH_RULES: usize = 12;

    /// For minimal puzzles, as they come.
    pub fn new(seed: u64, shape: Shape) -> Self {
        let (difficulty, clues, score, rules, rates) = Default::default();
        Self { seed, shape, symmetry: Symmetry::None, difficulty, clues, score, rules, rates }
    }

    /// The attempts after which a puzzle is given up. Up to 9x9, the rarest difficulty that can be
    /// met needs some 2,000 on average. Dearer attempts get fewer, so that giving up takes seconds.
    pub fn max_attempts(&self) -> u64 {
        match (self.shape.side(), self.clues.is_some()) {
            (_, false) if self.rules.is_some() => 8,
            (_, true) if self.rules.is_some() => 64,
            _ if self.score.is_some() => 20_000,
            (..=4, _) => 10_000,
            (5..=10, false) => 100_000,
            (5..=10, true) => 20_000,
            (_, false) => 25_000,
            (_, true) => 500,
        }
    }

    pub fn board<'a>(&'a self, cells: &'a [u8]) -> Board<'a> {
        Board { rules: self.rules.as_ref(), ..Board::new(self.shape, cells) }
    }

    /// The difficulty that a draft keeps to by holding on to clues. Chance alone seldom leaves a
    /// large board that singles can solve, but a minimal puzzle may hold on to no spare clue.
    pub(super) fn guide(&self) -> Option<Difficulty> {
        self.difficulty.filter(|&difficulty| self.clues.is_some() && difficulty <= Difficulty::Easy)
    }

    /// A finished draft as a puzzle, if it fits.
    pub(super) fn admit(
        &self,
        cells: Vec<u8>,
        solution: Vec<u8>,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Puzzle>, Stop> {
        let board = self.board(&cells);
        if self.clues.as_ref().is_some_and(|clues| !clues.contains(&(board.clue_count() as usize)))
        {
            return Ok(None);
        }
        let is_rated = self.difficulty.is_some() || self.rates && self.rules.is_none();
        let difficulty = is_rated.then(|| rate(board).difficulty);
        if self.difficulty.is_some_and(|wanted| difficulty != Some(wanted)) {
            return Ok(None);
        }
        let mut found = None;
        if let Some(scores) = &self.score {
            // A board whose scoring gets as far as a check is above any lower range.
            let mut left =
                if *scores.end() < Score::FIRST_CHECK { Duration::ZERO } else { Duration::MAX };
            let scored = budget.within(&mut left, |budget| score(board, &solution, budget))?;
            if scored.ran_out.is_some() || !scores.contains(&scored.score) {
                return Ok(None);
            }
            found = Some(scored.score);
        }
        Ok(Some(Puzzle { cells, solution, difficulty, score: found }))
    }
}
