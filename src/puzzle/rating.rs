//! How hard a board is for a player.

use super::logic::{Grid, Player, Setting, Technique};
use crate::{
    board::Board,
    solver::{Budget, Stop},
};

/// A class of puzzles, named by the hardest technique that they need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Difficulty {
    Simple,
    Easy,
    Intermediate,
    Hard,
    Expert,
}

impl Difficulty {
    pub const ALL: [Self; 5] =
        [Self::Simple, Self::Easy, Self::Intermediate, Self::Hard, Self::Expert];

    /// The hardest rated technique that its puzzles may need.
    fn hardest(self) -> Technique {
        match self {
            Self::Simple => Technique::Rule,
            Self::Easy => Technique::UnitSum,
            Self::Intermediate => Technique::RegionTrade,
            Self::Hard | Self::Expert => Technique::XyzWing,
        }
    }

    /// The easiest class whose puzzles may need `technique`.
    fn of(technique: Technique) -> Self {
        Self::ALL.into_iter().find(|class| technique <= class.hardest()).unwrap_or(Self::Expert)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Simple => "simple",
            Self::Easy => "easy",
            Self::Intermediate => "intermediate",
            Self::Hard => "hard",
            Self::Expert => "expert",
        }
    }
}

/// A board's difficulty, and the steps that it took.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rating {
    pub difficulty: Difficulty,
    /// The techniques used, easiest first, each with its number of steps.
    pub techniques: Vec<(Technique, u32)>,
}

/// Takes the steps of a difficulty until none helps, or the grid `is_enough`.
pub(super) fn play(
    player: &mut Player,
    difficulty: Difficulty,
    is_enough: impl Fn(&Grid) -> bool,
    budget: &mut Budget<'_>,
) -> Result<Rating, Stop> {
    let mut counts = [0; Technique::RATED.len()];
    while !is_enough(player.grid())
        && let Some((technique, found)) = player.find(difficulty.hardest(), budget)?
    {
        counts[technique as usize] += 1;
        player.apply(&found);
    }
    let techniques: Vec<_> =
        Technique::RATED.into_iter().zip(counts).filter(|&(_, count)| count > 0).collect();
    let difficulty = match techniques.last() {
        _ if !is_enough(player.grid()) => Difficulty::Expert,
        Some(&(hardest, _)) => Difficulty::of(hardest),
        None => Difficulty::Simple,
    };
    Ok(Rating { difficulty, techniques })
}

/// Rates a board that has one solution, always applying the easiest technique that helps.
pub(super) fn rate(board: Board<'_>, budget: &mut Budget<'_>) -> Result<Rating, Stop> {
    let rate =
        |budget: &mut Budget<'_>| rate_in(&Setting::new(board.shape, board.rules), board, budget);
    // A board without rules takes microseconds, and no memory to wait for.
    if board.rules.is_some() { budget.holding(Setting::bytes(board), rate) } else { rate(budget) }
}

pub(super) fn rate_in(
    setting: &Setting,
    board: Board<'_>,
    budget: &mut Budget<'_>,
) -> Result<Rating, Stop> {
    play(&mut Player::new(setting, board), Difficulty::Hard, Grid::is_solved, budget)
}
