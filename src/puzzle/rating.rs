//! How hard a board is for a player.

use std::fmt;

use super::logic::{Player, Technique};
use crate::board::Board;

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

    /// The easiest class whose puzzles may need `technique`.
    fn of(technique: Technique) -> Self {
        use Technique::*;
        match technique {
            NakedSingle => Self::Simple,
            HiddenSingle => Self::Easy,
            LockedCandidates | NakedPair | HiddenPair => Self::Intermediate,
            NakedTriple | HiddenTriple | NakedQuad | HiddenQuad => Self::Hard,
            XWing | Swordfish | Jellyfish | XyWing | XyzWing => Self::Hard,
            _ => Self::Expert,
        }
    }
}

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Simple => "simple",
            Self::Easy => "easy",
            Self::Intermediate => "intermediate",
            Self::Hard => "hard",
            Self::Expert => "expert",
        })
    }
}

/// A board's difficulty, and the steps that it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rating {
    pub difficulty: Difficulty,
    /// Every step takes away a candidate, and no board has 2^16 of those.
    counts: [u16; Technique::PATTERNS.len()],
}

impl Rating {
    /// The techniques used, easiest first, each with its number of steps.
    pub fn techniques(&self) -> impl Iterator<Item = (Technique, u32)> + use<> {
        let counts = self.counts.map(u32::from);
        Technique::PATTERNS.into_iter().zip(counts).filter(|&(_, count)| count > 0)
    }
}

/// Whether the techniques of a difficulty fill a board, which then has one solution.
pub(super) fn yields_to(difficulty: Difficulty, board: Board<'_>) -> bool {
    let mut player = Player::new(board);
    while let Some((_, pattern)) =
        player.find().filter(|&(used, _)| Difficulty::of(used) <= difficulty)
    {
        player.apply(pattern);
    }
    player.grid().is_solved()
}

/// Rates a board that has one solution, always applying the easiest technique that helps.
pub(crate) fn rate(board: Board<'_>) -> Rating {
    let mut player = Player::new(board);
    let mut rating = Rating { difficulty: Difficulty::Expert, counts: Default::default() };
    while let Some((technique, pattern)) = player.find() {
        rating.counts[technique as usize] += 1;
        player.apply(pattern);
    }
    if player.grid().is_solved() {
        let hardest = rating.techniques().last();
        rating.difficulty = hardest.map_or(Difficulty::Simple, |(used, _)| Difficulty::of(used));
    }
    rating
}
