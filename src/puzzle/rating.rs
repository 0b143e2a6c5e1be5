//! How hard a board is for a player.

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
    #[cfg(test)]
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
    let mut counts = [0; Technique::PATTERNS.len()];
    while let Some((technique, pattern)) = player.find() {
        counts[technique as usize] += 1;
        player.apply(pattern);
    }
    let techniques: Vec<_> =
        Technique::PATTERNS.into_iter().zip(counts).filter(|&(_, count)| count > 0).collect();
    let difficulty = match techniques.last() {
        _ if !player.grid().is_solved() => Difficulty::Expert,
        Some(&(hardest, _)) => Difficulty::of(hardest),
        None => Difficulty::Simple,
    };
    Rating { difficulty, techniques }
}
