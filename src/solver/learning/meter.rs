//! Counts the SAT solver's work, and stops it when a budget is spent.
//!
//! `batsat` reports decisions to a theory and clauses to its callbacks, and only the callbacks can
//! stop it. So there are two listeners, which share a little state.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, Lit, Theory, TheoryArg};

use crate::solver::{
    Limit, Options,
    budget::Budget,
    tally::{End, Tally, Unwind},
};

/// The most 32-bit words of learnt and blocking clauses that one board may hold.
const MAX_CLAUSE_WORDS: usize = 4 << 20;

/// What a word of them takes, with the copy that compacting makes and the room in growing lists.
const BYTES_PER_WORD: usize = 10;

/// What a clause takes beside its literals: a header, and two watchers.
const WORDS_PER_CLAUSE: usize = 8;

const DECISIONS_PER_CHECK: u64 = 8;

#[derive(Default)]
pub(super) struct Shared {
    stop: Cell<Option<Unwind>>,
    clause_words: Cell<usize>,
}

impl Shared {
    /// Fails if the search was stopped, in which case its verdict means nothing.
    pub fn stopped(&self) -> Result<(), Unwind> {
        self.stop.get().map_or(Ok(()), Err)
    }

    fn stop(&self, stop: Unwind) {
        self.stop.set(self.stop.get().or(Some(stop)));
    }
}

pub(super) struct Brake<'a>(pub &'a Shared);

impl Brake<'_> {
    /// Counts a clause against the board's memory.
    pub fn charge(&self, clause: &[Lit]) {
        let words = self.0.clause_words.get() + clause.len() + WORDS_PER_CLAUSE;
        self.0.clause_words.set(words);
        if words > MAX_CLAUSE_WORDS {
            self.0.stop(End::Limit(Limit::Clauses).into());
        }
    }
}

impl Callbacks for Brake<'_> {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if !matches!(kind, ClauseKind::Axiom) {
            self.charge(clause);
        }
    }

    fn on_delete_clause(&mut self, clause: &[Lit]) {
        let words = &self.0.clause_words;
        words.set(words.get().saturating_sub(clause.len() + WORDS_PER_CLAUSE));
    }

    fn stop(&self) -> bool {
        self.0.stop.get().is_some()
    }
}

/// A theory that accepts every model, and counts each decision as a recursion and a guess.
pub(super) struct Meter<'a, 'w> {
    shared: &'a Shared,
    options: &'a Options,
    tally: &'a mut Tally,
    budget: &'a mut Budget<'w>,
    depth: usize,
}

impl<'a, 'w> Meter<'a, 'w> {
    pub fn new(
        shared: &'a Shared,
        options: &'a Options,
        tally: &'a mut Tally,
        budget: &'a mut Budget<'w>,
    ) -> Self {
        Self { shared, options, tally, budget, depth: 0 }
    }

    fn decide(&mut self) -> Result<(), Unwind> {
        self.tally.enter(self.options)?;
        self.tally.guess(self.depth as u32);
        if self.tally.stats.guess_count.is_multiple_of(DECISIONS_PER_CHECK) {
            let learnt = BYTES_PER_WORD * self.shared.clause_words.get();
            self.budget.holding(learnt, Budget::check)?;
        }
        Ok(())
    }
}

impl Theory for Meter<'_, '_> {
    fn create_level(&mut self) {
        self.depth += 1;
        if let Err(stop) = self.decide() {
            self.shared.stop(stop);
        }
    }

    fn pop_levels(&mut self, levels: usize) {
        self.depth -= levels;
    }

    fn n_levels(&self) -> usize {
        self.depth
    }

    fn final_check(&mut self, _: &mut TheoryArg<'_>) {}

    fn explain_propagation(&mut self, _: Lit) -> &[Lit] {
        &[]
    }
}
