//! A puzzle's rating on the scale of Sudoku Explainer 1.2.1.
//!
//! That is the rating of the hardest step, when every step is the first that the easiest technique
//! finds. Which of several steps is taken can change the rating, so the order of each scan is kept.

use super::{
    layout::House,
    logic::{self, Candidate, Grid, Pattern, Technique, deadly, find},
};
use crate::board::{Board, Unit, digits};
use crate::solver::{Budget, Interrupted, Limit, Stop};

/// A rating, in tenths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Score(pub u8);

impl Score {
    /// For a board on which no technique helps.
    const BEYOND: Self = Self(200);
    /// The lowest score of a board whose scoring checks its budget.
    pub(super) const FIRST_CHECK: Self = Self(45);
    const NAKED_SINGLE: Self = Self(23);
}

impl From<Score> for f64 {
    fn from(score: Score) -> Self {
        Self::from(score.0) / 10.0
    }
}

#[derive(Clone, Copy)]
enum Rung {
    /// A technique, with its rating if that is fixed.
    Plain(Technique, u8),
    /// Locked candidates that leave a digit one place somewhere. Only that is placed.
    DirectLocked,
    /// The same, for a hidden subset of some size.
    DirectHidden(u32, u8),
    UniqueLoops,
    Harder,
}

/// The techniques, in the order in which they are tried.
const LADDER: [Rung; 19] = {
    use Rung::*;
    use Technique::*;
    [
        Plain(HiddenSingle, 0),
        DirectLocked,
        DirectHidden(2, 20),
        Plain(NakedSingle, Score::NAKED_SINGLE.0),
        DirectHidden(3, 25),
        Plain(LockedCandidates, 0),
        Plain(NakedPair, 30),
        Plain(XWing, 32),
        Plain(HiddenPair, 34),
        Plain(NakedTriple, 36),
        Plain(Swordfish, 38),
        Plain(HiddenTriple, 40),
        Plain(XyWing, 42),
        Plain(XyzWing, 44),
        UniqueLoops,
        Plain(NakedQuad, 50),
        Plain(Jellyfish, 52),
        Plain(HiddenQuad, 54),
        Harder,
    ]
};

pub(crate) struct Scored {
    pub score: Score,
    /// If a limit ran out, the score is the least that the board can have.
    pub ran_out: Option<Limit>,
}

/// Scores a board that has this one solution. Only the search for a loop or a chain can be stopped.
pub(crate) fn score(
    board: Board<'_>,
    solution: &[u8],
    budget: &mut Budget<'_>,
) -> Result<Scored, Interrupted> {
    let mut scorer =
        Scorer { grid: Grid::new(board), solution, unchecked: [0; _], so_far: Score(0) };
    let ran_out = scorer.finish(budget).err().map(Stop::limit).transpose()?;
    let least = if ran_out.is_some() { Score::FIRST_CHECK } else { Score(0) };
    Ok(Scored { score: scorer.so_far.max(least), ran_out })
}

struct Scorer<'a> {
    grid: Grid,
    solution: &'a [u8],
    /// For each rung, the houses that have changed since it last found nothing in them.
    unchecked: [u128; LADDER.len()],
    so_far: Score,
}

impl Scorer<'_> {
    fn finish(&mut self, budget: &mut Budget<'_>) -> Result<(), Stop> {
        while !self.grid.is_solved() && self.so_far < Score::BEYOND {
            // Singles lead to the same grid in any order, so one that cannot raise the score is
            // taken as it comes.
            if self.so_far >= Score::NAKED_SINGLE
                && let Some(single) = find::naked_single(&self.grid).and_then(Pattern::placement)
            {
                self.grid.place(single);
                continue;
            }
            let changed = self.grid.take_changed();
            self.unchecked.iter_mut().for_each(|houses| *houses |= changed);
            let mut steps =
                (0..LADDER.len()).filter_map(|rung| self.climb(rung, budget).transpose());
            let tenths = steps.next().transpose()?;
            self.so_far = self.so_far.max(tenths.map_or(Score::BEYOND, Score));
        }
        Ok(())
    }

    /// Takes the first step that a rung finds, and gives its rating.
    fn climb(&mut self, rung: usize, budget: &mut Budget<'_>) -> Result<Option<u8>, Stop> {
        let deduction = match LADDER[rung] {
            Rung::UniqueLoops => deadly::unique_loop(&self.grid, budget)?,
            Rung::Harder => logic::harder(&self.grid, self.solution, budget)?,
            _ => return Ok(self.take_pattern(rung)),
        };
        Ok(deduction.map(|deduction| {
            deduction.apply(&mut self.grid);
            deduction.tenths
        }))
    }

    fn take_pattern(&mut self, rung: usize) -> Option<u8> {
        let (grid, unchecked, kind) = (&self.grid, &mut self.unchecked[rung], LADDER[rung]);
        let is_direct = !matches!(kind, Rung::Plain(..));
        let will_do = |pattern| match pattern {
            Pattern::HiddenSingle(_, house) => {
                Score(hidden_single_tenths(grid, house)) <= self.so_far
            }
            _ => false,
        };
        let mut first: Option<([usize; 4], Pattern, Option<Candidate>)> = None;
        let take = &mut |pattern: Pattern| {
            let placement =
                if is_direct { direct_placement(grid, pattern) } else { pattern.placement() };
            let rank = if will_do(pattern) { [0; 4] } else { pattern.explainer_rank(grid) };
            if (placement.is_some() || !is_direct) && first.is_none_or(|(known, ..)| rank < known) {
                first = Some((rank, pattern, placement));
            }
            will_do(pattern)
        };
        match kind {
            Rung::Plain(technique, _) => find::offer(grid, technique, unchecked, take),
            Rung::DirectHidden(size, _) => find::by_house(unchecked, take, |house, take| {
                find::hidden_in_few(grid, house, size, take)
            }),
            _ => find::offer(grid, Technique::LockedCandidates, unchecked, take),
        };

        let (_, pattern, placement) = first?;
        let tenths = match (pattern, kind) {
            (Pattern::HiddenSingle(_, house), _) => hidden_single_tenths(grid, house),
            (Pattern::Locked { base, .. }, _) => {
                let pointing = if is_direct { 17 } else { 26 };
                if base.unit() == Unit::Box { pointing } else { pointing + 2 }
            }
            (_, Rung::Plain(_, tenths) | Rung::DirectHidden(_, tenths)) => tenths,
            _ => 0,
        };
        match placement {
            Some(candidate) => self.grid.place(candidate),
            None => {
                let mut removals = Vec::new();
                pattern.removals(&self.grid, &mut removals);
                removals.into_iter().for_each(|candidate| self.grid.remove(candidate));
            }
        }
        Some(tenths)
    }
}

fn hidden_single_tenths(grid: &Grid, house: House) -> u8 {
    match house.unit() {
        _ if grid.missing(house).is_power_of_two() => 10,
        Unit::Box => 12,
        Unit::Row | Unit::Column => 15,
    }
}

/// The digit that a pattern's removals would leave one place in some house.
fn direct_placement(grid: &Grid, pattern: Pattern) -> Option<Candidate> {
    let only_one_outside = |house, digit, inside: u32| {
        let places = grid.places_for(house, digit);
        let outside = Some(places & !inside)
            .filter(|&outside| outside.is_power_of_two() && outside != places)?;
        grid.cells_at(house, outside).next().map(|cell| Candidate { cell, digit })
    };
    match pattern {
        Pattern::Locked { digit, base, cover } => {
            let others = (0..grid.shape().side()).map(|index| House::new(base.unit(), index));
            others.filter(|&other| other != base).find_map(|other| {
                only_one_outside(other, digit, !grid.layout.outside(other, cover))
            })
        }
        Pattern::Hidden { house, positions, digits: own } => digits(grid.missing(house) & !own)
            .find_map(|digit| only_one_outside(house, digit, positions)),
        _ => None,
    }
}
