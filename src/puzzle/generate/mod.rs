//! Minimal puzzles with one solution.
//!
//! Each position in a seed's sequence has its own series of attempts, and its puzzle is the first
//! attempt that fits the recipe. So a puzzle does not depend on which others are made with it.

mod draft;
mod random;
mod ruled;
mod solution;
mod symmetry;
#[cfg(test)]
mod tests;

use std::{mem, ops::Range, time::Duration};

pub(crate) use symmetry::Symmetry;

use self::{draft::Draft, random::Random, ruled::Grids, solution::random_solution};
use super::{Difficulty, rate};
use crate::{
    board::{Board, Boards, Rules, Shape},
    solver::{Cancelled, Options, Outcome, Solver, Watch},
};

/// The most attempts under way at once: enough to keep the lanes full.
const WAVE: usize = 512;

/// A draft of 16x16 may take ten microseconds to reach its next question.
const DRAFTS_PER_WATCH: usize = 32;

/// The search nodes that one clue may cost. An attempt that needs more is dropped.
const MAX_RECURSIONS: u64 = 10_000_000;

/// Everything that decides a sequence of puzzles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Recipe {
    pub seed: u64,
    pub shape: Shape,
    pub symmetry: Symmetry,
    pub difficulty: Option<Difficulty>,
    /// Only for a recipe without a difficulty.
    pub rules: Option<Rules>,
}

impl Recipe {
    pub const MAX_SIDE: usize = 16;
    /// Without clause learning, the last clues of a larger board take minutes.
    pub const MAX_SIDE_WITH_RULES: usize = 12;

    /// The attempts after which a puzzle is given up. Up to 9x9, the rarest recipe that can be met
    /// needs some 2,000 on average.
    pub fn max_attempts(&self) -> u64 {
        match self.shape.side() {
            _ if self.rules.is_some() => 8,
            ..=4 => 10_000,
            5..=10 => 100_000,
            _ => 25_000,
        }
    }

    fn admits(&self, board: Board<'_>) -> bool {
        self.difficulty.is_none_or(|wanted| rate(board).difficulty == wanted)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Puzzle {
    pub cells: Vec<u8>,
    pub solution: Vec<u8>,
}

/// The puzzles at `indices` of a recipe's sequence, in order. The list stops short before a puzzle
/// whose attempts have all failed.
pub(crate) fn generate(
    solver: &Solver,
    recipe: &Recipe,
    indices: Range<u64>,
    watch: &mut Watch<'_>,
) -> Result<Vec<Puzzle>, Cancelled> {
    let orbits = recipe.symmetry.orbits(recipe.shape);
    let grids = recipe.rules.as_ref().map(|rules| Grids::new(solver, rules, watch)).transpose()?;
    if let Some(None) = grids {
        return Ok(Vec::new());
    }
    let grids = grids.flatten();
    let mut slots: Vec<_> =
        indices.map(|index| Slot { index, attempts: 0, puzzle: None }).collect();
    loop {
        let (mut positions, mut drafts) = (Vec::new(), Vec::new());
        for (position, slot) in slots.iter_mut().enumerate() {
            for attempt in slot.next_attempts(recipe, WAVE - drafts.len()) {
                let keys = [recipe.seed, recipe.symmetry as u64, slot.index, attempt];
                let mut random = Random::new(&keys);
                let solution = match &grids {
                    Some(grids) => grids.random(&mut random, watch)?,
                    None => random_solution(recipe.shape, &mut random),
                };
                drafts.push(Some(Draft::new(recipe, solution, &orbits, random)));
                positions.push(position);
                watch()?;
            }
        }
        if drafts.is_empty() {
            return Ok(slots.into_iter().map_while(|slot| slot.puzzle).collect());
        }
        finish(solver, recipe, &mut drafts, watch)?;
        for (position, draft) in positions.into_iter().zip(drafts) {
            let slot = &mut slots[position];
            if slot.puzzle.is_none() {
                slot.puzzle =
                    draft.filter(|draft| recipe.admits(draft.board())).map(Draft::into_puzzle);
                watch()?;
            }
        }
        let is_given_up =
            |slot: &Slot| slot.puzzle.is_none() && slot.attempts == recipe.max_attempts();
        slots.truncate(slots.iter().position(is_given_up).unwrap_or(slots.len()));
    }
}

/// One position in the sequence.
struct Slot {
    index: u64,
    attempts: u64,
    puzzle: Option<Puzzle>,
}

impl Slot {
    /// The attempts to make in a wave that has `room` left. Their number grows with the failures,
    /// so that a hopeless recipe soon spends whole waves on its first puzzle, and ends there.
    fn next_attempts(&mut self, recipe: &Recipe, room: usize) -> Range<u64> {
        let start = self.attempts;
        if self.puzzle.is_none() {
            self.attempts = recipe.max_attempts().min(start + (1 + start / 4).min(room as u64));
        }
        start..self.attempts
    }
}

/// Takes every draft down to a minimal puzzle, with one question from each in the lanes at a time.
/// A draft that cannot fit the recipe is dropped on the way.
fn finish(
    solver: &Solver,
    recipe: &Recipe,
    drafts: &mut [Option<Draft<'_>>],
    watch: &mut Watch<'_>,
) -> Result<(), Cancelled> {
    let options = Options {
        solution_limit: 1,
        max_recursions: MAX_RECURSIONS,
        timeout: Duration::MAX,
        ..Options::default()
    };
    let ceiling = recipe.difficulty.filter(|&difficulty| difficulty < Difficulty::Expert);
    let mut questions = Boards::new();
    let mut asking: Vec<_> = drafts.iter_mut().collect();
    while !asking.is_empty() {
        questions.clear();
        for (turn, entry) in mem::take(&mut asking).into_iter().enumerate() {
            if entry.as_mut().is_some_and(|draft| draft.ask(&mut questions)) {
                asking.push(entry);
            }
            if turn % DRAFTS_PER_WATCH == 0 {
                watch()?;
            }
        }
        let answers = solver.solve_with(&questions, &options, watch)?;
        for (entry, answer) in asking.iter_mut().zip(answers.iter()) {
            let Some(draft) = entry else { continue };
            let is_spare = answer.outcome == Outcome::Unsolvable;
            draft.answer(is_spare);
            if answer.outcome == Outcome::LimitReached {
                **entry = None;
            } else if let Some(ceiling) =
                ceiling.filter(|_| is_spare && answer.stats.guess_count > 0)
            {
                // A proof that took guesses hints at a hard puzzle, which fewer clues cannot ease.
                entry.take_if(|draft| rate(draft.board()).difficulty > ceiling);
                watch()?;
            }
        }
    }
    Ok(())
}
