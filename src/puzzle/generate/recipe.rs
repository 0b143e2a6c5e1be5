//! What a caller wants of each puzzle.

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use super::Symmetry;
use crate::{
    board::{Board, Rules, Shape},
    puzzle::{Difficulty, Score, score},
    solver::{Budget, Stop},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Puzzle {
    pub cells: Vec<u8>,
    pub solution: Vec<u8>,
    /// Its own cages or regions, with the rules of its recipe.
    pub rules: Option<Arc<Rules>>,
    /// If the recipe asks for one, or for a rating.
    pub difficulty: Option<Difficulty>,
    /// If the recipe limits it.
    pub score: Option<Score>,
}

impl Puzzle {
    pub fn board(&self, shape: Shape) -> Board<'_> {
        Board { rules: self.rules.as_deref(), ..Board::new(shape, &self.cells) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Classic,
    /// Cages, and no clues.
    Killer,
    /// Irregular regions.
    Jigsaw,
}

impl Style {
    /// More than a puzzle and its solution take on the wire, in bytes for each cell.
    pub fn bytes_per_cell(self) -> usize {
        match self {
            Self::Classic => 2,
            Self::Jigsaw => 3,
            Self::Killer => 10,
        }
    }
}

/// Everything that decides a sequence of puzzles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    pub seed: u64,
    pub style: Style,
    /// Without boxes, for a jigsaw.
    pub shape: Shape,
    pub symmetry: Symmetry,
    pub difficulty: Option<Difficulty>,
    /// Not empty, and not past the number of cells. Without it, puzzles are minimal.
    pub clues: Option<RangeInclusive<usize>>,
    /// Only for classic 9x9 puzzles without rules.
    pub score: Option<RangeInclusive<Score>>,
    /// Those that cover the whole board.
    pub rules: Option<Rules>,
    /// Whether to rate puzzles even if any difficulty will do.
    pub rates: bool,
}

impl Recipe {
    pub const MAX_SIDE: usize = 16;
    /// Without clause learning, the last clues of a larger board take minutes.
    pub const MAX_SIDE_WITH_RULES: usize = 12;
    /// Few larger layouts of regions can be filled in reasonable time.
    pub const JIGSAW_SIDES: RangeInclusive<usize> = 4..=9;

    /// For minimal puzzles, as they come.
    pub fn new(seed: u64, shape: Shape) -> Self {
        let (difficulty, clues, score, rules, rates) = Default::default();
        let (style, symmetry) = (Style::Classic, Symmetry::None);
        Self { seed, style, shape, symmetry, difficulty, clues, score, rules, rates }
    }

    /// Whether its puzzles have regions or rules.
    pub fn is_variant(&self) -> bool {
        self.style != Style::Classic || self.rules.is_some()
    }

    /// Its rules, even if there are none.
    pub(super) fn whole_board_rules(&self) -> Rules {
        self.rules.clone().unwrap_or_else(|| Rules::plain(self.shape))
    }

    /// The attempts after which a puzzle is given up. Up to 9x9, the rarest difficulty that can be
    /// met needs some 2,000 on average. Dearer attempts get fewer, so that giving up takes seconds.
    pub fn max_attempts(&self) -> u64 {
        match (self.shape.side(), self.clues.is_some()) {
            (..=7, _) if self.is_variant() && self.difficulty.is_some() => 10_000,
            (..=9, _) if self.is_variant() && self.difficulty.is_some() => 2_000,
            _ if self.is_variant() && self.difficulty.is_some() => 200,
            _ if self.style != Style::Classic => 200,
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

    /// The difficulty that a draft keeps to by holding on to clues. Chance alone seldom leaves a
    /// large board or a variant that easy techniques can solve. A classic puzzle with no count of
    /// clues is minimal, and may hold on to none.
    pub fn guide(&self) -> Option<Difficulty> {
        self.difficulty.filter(|&difficulty| match self.is_variant() {
            true => difficulty < Difficulty::Expert,
            false => self.clues.is_some() && difficulty <= Difficulty::Easy,
        })
    }

    /// Scores a puzzle if the recipe limits that, and says whether it fits.
    pub(super) fn admit_score(
        &self,
        puzzle: &mut Puzzle,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Stop> {
        let Some(scores) = &self.score else { return Ok(true) };
        // A board whose scoring gets as far as a check is above any lower range.
        let mut left =
            if *scores.end() < Score::FIRST_CHECK { Duration::ZERO } else { Duration::MAX };
        let board = puzzle.board(self.shape);
        let scored = budget.within(&mut left, |budget| score(board, &puzzle.solution, budget))?;
        puzzle.score = Some(scored.score);
        Ok(scored.ran_out.is_none() && scores.contains(&scored.score))
    }
}
