//! Clause learning, the search for a board that stalls the lanes.
//!
//! The lanes forget why a branch failed, and may fail in the same way a million times. This search
//! keeps the reason. One of its steps costs as much as a hundred of theirs.
//!
//! ```text
//!  matching -> encoding -> decisions -> trail and clauses -> all true: a solution
//!                              ^          propagate
//!                              |              | a conflict
//!                              +--- a new clause <- analysis
//! ```
//!
//! Its state is plain data, so it can stop after any step and go on later.

mod analysis;
mod clauses;
mod decisions;
mod encoding;
mod finder;
mod groups;
mod literal;
mod matching;
mod prover;
mod trail;

use self::{
    analysis::Analysis,
    clauses::{Clauses, Origin},
    decisions::Decisions,
    encoding::Encoding,
    literal::{Literal, Values},
    trail::{Reason, Trail},
};
use super::{
    Options,
    tally::{End, Tally},
};
use crate::board::{Board, Shape};

/// The clauses that the first reduction keeps, how many more each later one does, and the most.
/// A reduction follows after as many conflicts. The unit tests' small boards need them far sooner.
const FIRST_KEPT: usize = if cfg!(test) { 4 } else { 1000 };
const KEPT_GROWTH: usize = if cfg!(test) { 2 } else { 50 };
const MOST_KEPT: usize = 20_000;

/// The tables that each variable has an entry in, with their room to grow.
const BYTES_PER_VARIABLE: usize = 256;

/// Why [`Learner::advance`] returns before the search has ended.
pub(super) enum Pause {
    WorkDone,
    /// The digit of each cell. The learner goes on once it has been told to rule that out.
    Solution(Vec<u8>),
}

pub(super) struct Learner {
    encoding: Encoding,
    trail: Trail,
    clauses: Clauses,
    /// How many of the trail's literals the clauses have seen.
    propagated: usize,
    analysis: Analysis,
    decisions: Decisions,
    /// The clauses that the next reduction keeps, and the conflicts since the last.
    kept: usize,
    conflicts: usize,
}

impl Learner {
    /// Ends at once if a unit alone shows that there is no solution.
    pub fn new(board: Board<'_>, options: &Options, tally: &mut Tally) -> Result<Self, End> {
        let mut root: Vec<u32> = (0..board.shape.cells()).map(|cell| board.allowed(cell)).collect();
        if matching::simplify(board.shape, &mut root).is_err() {
            tally.stats.backtrack_count += 1;
            return Err(End::Exhausted);
        }
        let (encoding, groups) = Encoding::new(board.shape, root);
        let variables = groups.variables();
        Ok(Self {
            trail: Trail::new(groups),
            clauses: Clauses::new(variables),
            propagated: 0,
            analysis: Analysis::new(variables),
            decisions: Decisions::new(&encoding, variables, options.solution_limit),
            encoding,
            kept: FIRST_KEPT,
            conflicts: 0,
        })
    }

    /// The most that a learner holds before its first decision.
    pub fn first_bytes(shape: Shape) -> usize {
        // With the smallest triads, they have as many variables as the candidates do.
        Values::BYTES + 2 * shape.cells() * shape.side() * BYTES_PER_VARIABLE
    }

    /// What it holds beyond that.
    pub fn grown_bytes(&self) -> usize {
        self.trail.copied_bytes() + self.clauses.bytes()
    }

    /// The work done, in units that each take about as long: assignments, visits and messages.
    pub fn work(&self) -> u64 {
        self.trail.assignments() + self.clauses.visits + self.decisions.work()
    }

    /// Searches until it has done this much [work](Self::work) in all. A decision counts as a node
    /// and a guess, and a conflict as a dead end.
    pub fn advance(
        &mut self,
        work: u64,
        options: &Options,
        tally: &mut Tally,
    ) -> Result<Pause, End> {
        while self.work() < work {
            if let Err(conflict) = self.propagate() {
                tally.stats.backtrack_count += 1;
                self.learn_from(conflict)?;
            } else if self.trail.is_complete() {
                return Ok(Pause::Solution(self.encoding.solution(&self.trail.values)));
            } else if self.decisions.attempt_is_over() || self.reduction_is_due() {
                self.restart();
            } else {
                tally.enter(options)?;
                self.trail.decide(self.decisions.choose(&self.trail));
                tally.guess(self.trail.level() as u32);
            }
        }
        Ok(Pause::WorkDone)
    }

    /// Rules out just the solution that was found. Its decisions force it, so they cannot all hold.
    pub fn rule_out_solution(&mut self) -> Result<(), End> {
        let clause: Vec<_> = self.trail.decisions().rev().map(|decision| !decision).collect();
        self.backtrack(clause.len().checked_sub(1).ok_or(End::Exhausted)?);
        self.add_forcing(&clause, Origin::Solution);
        Ok(())
    }

    /// Rules out every solution that agrees with the one that was found in these cells.
    pub fn rule_out_cells(&mut self, cells: &[usize], solution: &[u8]) -> Result<(), End> {
        self.backtrack(0);
        let held = cells.iter().filter_map(|&cell| self.encoding.literal(cell, solution[cell]));
        let open = held.filter(|&literal| self.trail.values.is_open(literal));
        match open.map(|literal| !literal).collect::<Vec<_>>()[..] {
            [] => return Err(End::Exhausted),
            [only] => self.trail.assign(only, Reason::Decision),
            ref clause => _ = self.clauses.add(clause, Origin::Solution),
        }
        Ok(())
    }

    /// The groups are cheaper, so they run dry before each visit to the clauses.
    #[inline(never)]
    fn propagate(&mut self) -> Result<(), Reason> {
        loop {
            self.trail.propagate_groups()?;
            let Some(&literal) = self.trail.literals.get(self.propagated) else { return Ok(()) };
            self.propagated += 1;
            self.clauses.propagate(!literal, &mut self.trail)?;
        }
    }

    fn learn_from(&mut self, conflict: Reason) -> Result<(), End> {
        if self.trail.level() == 0 {
            return Err(End::Exhausted);
        }
        self.conflicts += 1;
        let level = self.analysis.run(conflict, &self.trail, &mut self.clauses);
        self.decisions.note_conflict(&self.analysis.involved);
        self.backtrack(level);
        let clause = std::mem::take(&mut self.analysis.clause);
        self.add_forcing(&clause, Origin::Conflict { levels: self.analysis.levels });
        self.analysis.clause = clause;
        Ok(())
    }

    /// Adds a clause whose literals are all false but the first, and makes that one true.
    fn add_forcing(&mut self, clause: &[Literal], origin: Origin) {
        let reason = match clause {
            // It holds at level 0, where nobody asks for a reason.
            [_] => Reason::Decision,
            _ => self.clauses.add(clause, origin),
        };
        self.trail.assign(clause[0], reason);
    }

    fn backtrack(&mut self, level: usize) {
        self.trail.backtrack(level);
        self.propagated = self.propagated.min(self.trail.literals.len());
    }

    fn reduction_is_due(&self) -> bool {
        self.conflicts >= self.kept || self.clauses.are_too_long()
    }

    fn restart(&mut self) {
        self.backtrack(0);
        if self.reduction_is_due() {
            self.clauses.reduce(self.kept, &self.trail);
            (self.kept, self.conflicts) = ((self.kept + KEPT_GROWTH).min(MOST_KEPT), 0);
        }
        self.decisions.start_attempt();
    }
}
