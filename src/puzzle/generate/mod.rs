//! Puzzles with one solution.
//!
//! Each position in a seed's sequence has its own series of attempts, and its puzzle is the first
//! attempt that fits the recipe. So a puzzle does not depend on which others are made with it.

mod cages;
mod draft;
mod jigsaw;
mod killer;
mod patch;
mod recipe;
mod ruled;
mod solution;
mod start;
mod symmetry;
#[cfg(test)]
mod tests;

use std::{mem, ops::Range, time::Duration};

pub(crate) use recipe::{Puzzle, Recipe, Style};
#[cfg(test)]
pub(super) use solution::random_solution;
pub(crate) use symmetry::Symmetry;

use self::{draft::Draft, start::Starter};
use super::{Difficulty, random::Random};
use crate::{
    board::Boards,
    solver::{Budget, Options, Outcome, Solver, Stop},
};

/// The most attempts under way at once: enough to keep the lanes full.
const WAVE: usize = 512;

/// Boards with regions or rules have no lanes to fill, and each attempt may hold tables of its own.
const VARIANT_WAVE: usize = 8;

/// More than a wave of attempts takes, with its questions and their answers.
const WAVE_BYTES: usize = 2 << 20;

/// A draft of 16x16 may take ten microseconds to reach its next question.
const DRAFTS_PER_CHECK: usize = 32;

/// The search nodes that one clue may cost. An attempt that needs more is dropped.
const MAX_RECURSIONS: u64 = 10_000_000;

/// The puzzles at `indices` of a recipe's sequence, in order. The list stops short before a puzzle
/// whose attempts have all failed.
pub(crate) fn generate(
    solver: &Solver,
    recipe: &Recipe,
    indices: Range<u64>,
    budget: &mut Budget<'_>,
) -> Result<Vec<Puzzle>, Stop> {
    budget.holding(WAVE_BYTES, |budget| in_waves(solver, recipe, indices, budget))
}

fn in_waves(
    solver: &Solver,
    recipe: &Recipe,
    indices: Range<u64>,
    budget: &mut Budget<'_>,
) -> Result<Vec<Puzzle>, Stop> {
    let Some(starter) = Starter::new(solver, recipe, budget)? else { return Ok(Vec::new()) };
    let wave = if recipe.is_variant() { VARIANT_WAVE } else { WAVE };
    let mut slots: Vec<_> =
        indices.map(|index| Slot { index, attempts: 0, puzzle: None }).collect();
    loop {
        let (mut positions, mut drafts) = (Vec::new(), Vec::new());
        for (position, slot) in slots.iter_mut().enumerate() {
            for attempt in slot.next_attempts(recipe, wave - drafts.len()) {
                let keys = [recipe.seed, recipe.symmetry as u64, slot.index, attempt];
                drafts.push(starter.draft(Random::new(&keys), budget)?);
                positions.push(position);
                budget.check()?;
            }
        }
        if drafts.is_empty() {
            return Ok(slots.into_iter().map_while(|slot| slot.puzzle).collect());
        }
        finish(solver, recipe, &mut drafts, budget)?;
        for (position, draft) in positions.into_iter().zip(drafts) {
            let slot = &mut slots[position];
            if let Some(draft) = draft.filter(|_| slot.puzzle.is_none()) {
                slot.puzzle = draft.into_puzzle(budget)?;
                budget.check()?;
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

/// Takes every draft down to its last clues, with one question from each in the lanes at a time. A
/// draft that cannot fit the recipe is dropped on the way.
fn finish(
    solver: &Solver,
    recipe: &Recipe,
    drafts: &mut [Option<Draft<'_>>],
    budget: &mut Budget<'_>,
) -> Result<(), Stop> {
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
            entry.take_if(|draft| draft.keeps_too_many());
            if let Some(draft) = entry
                && draft.ask(&mut questions, budget)?
            {
                asking.push(entry);
            }
            if turn % DRAFTS_PER_CHECK == 0 {
                budget.check()?;
            }
        }
        let answers = solver.solve_within(&questions, &options, budget)?;
        for (row, entry) in asking.iter_mut().enumerate() {
            let Some(draft) = entry else { continue };
            let is_spare = answers.outcomes[row] == Some(Outcome::Unsolvable);
            draft.answer(is_spare);
            if answers.outcomes[row] == Some(Outcome::LimitReached) {
                **entry = None;
            } else if let Some(ceiling) =
                ceiling.filter(|_| is_spare && answers.guess_counts[row] > 0)
            {
                // A proof that took guesses hints at a hard puzzle, which fewer clues cannot ease.
                if draft.difficulty(budget)? > ceiling {
                    **entry = None;
                }
                budget.check()?;
            }
        }
    }
    Ok(())
}
