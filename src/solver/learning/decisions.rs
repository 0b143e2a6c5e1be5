//! Who decides: the [finder](super::finder) and the [prover](super::prover) make *attempts* in turn,
//! over the same clauses. Each attempt starts from level 0, and ends after so many conflicts.

use super::{encoding::Encoding, finder::Finder, literal::Literal, prover::Prover, trail::Trail};

/// On smaller boards the finder costs more than it saves.
const FINDER_MIN_SIDE: usize = 17;

/// The conflicts in an attempt of the finder, and in the shortest of the prover.
const FINDER_ATTEMPT: u64 = 20;
const PROVER_ATTEMPT: u64 = 100;

/// The messages that the finder may send before the prover has met a conflict.
const FINDER_HEAD_START: u64 = 2_000_000;

/// Its further messages for each of the prover's conflicts. If one solution is enough, it gets most
/// of the time. Otherwise the prover will probably have to rule everything out anyway.
const MESSAGES_FOR_ONE_SOLUTION: u64 = 2500;
const MESSAGES_FOR_MORE_SOLUTIONS: u64 = 200;

/// The prover looks at this many variables in the time of one assignment.
const VARIABLES_PER_WORK: usize = 8;

pub(super) struct Decisions {
    prover: Prover,
    prover_conflicts: u64,
    prover_attempts: u64,
    prover_work: u64,
    finder: Option<Finder>,
    messages_per_conflict: u64,
    is_finding: bool,
    /// The conflicts that are left of this attempt.
    conflicts_left: u64,
}

impl Decisions {
    pub fn new(encoding: &Encoding, variables: usize, solution_limit: u32) -> Self {
        let is_finding = encoding.shape.side() >= FINDER_MIN_SIDE;
        Self {
            prover: Prover::new(encoding, variables),
            prover_conflicts: 0,
            prover_attempts: 0,
            prover_work: 0,
            finder: is_finding.then(|| Finder::new(encoding)),
            messages_per_conflict: match solution_limit {
                ..=1 => MESSAGES_FOR_ONE_SOLUTION,
                _ => MESSAGES_FOR_MORE_SOLUTIONS,
            },
            is_finding,
            conflicts_left: if is_finding { FINDER_ATTEMPT } else { PROVER_ATTEMPT },
        }
    }

    /// What deciding has cost, in the units of [`Learner::work`](super::Learner::work).
    pub fn work(&self) -> u64 {
        self.prover_work + self.finder.as_ref().map_or(0, |finder| finder.messages_sent)
    }

    /// An open literal to make true. The trail must not be complete.
    pub fn choose(&mut self, trail: &Trail) -> Literal {
        let finder = self.finder.as_mut().filter(|_| self.is_finding);
        let likeliest = finder.and_then(|finder| finder.choose(&trail.values, trail.level() == 0));
        likeliest.unwrap_or_else(|| {
            self.prover_work += (trail.groups.variables() / VARIABLES_PER_WORK) as u64;
            self.prover.choose(trail)
        })
    }

    /// The finder's conflicts leave the prover's attention where it is.
    pub fn note_conflict(&mut self, involved: &[u16]) {
        self.conflicts_left = self.conflicts_left.saturating_sub(1);
        match &mut self.finder {
            Some(finder) if self.is_finding => finder.note_conflict(),
            _ => {
                self.prover_conflicts += 1;
                self.prover.note_conflict(involved);
            }
        }
    }

    pub fn attempt_is_over(&self) -> bool {
        self.conflicts_left == 0
    }

    /// Gives the next attempt to whichever of the two is behind.
    pub fn start_attempt(&mut self) {
        let allowed = FINDER_HEAD_START + self.messages_per_conflict * self.prover_conflicts;
        match &mut self.finder {
            Some(finder) if finder.messages_sent < allowed => {
                finder.restart();
                (self.is_finding, self.conflicts_left) = (true, FINDER_ATTEMPT);
            }
            _ => {
                self.prover_attempts += 1;
                self.is_finding = false;
                self.conflicts_left = PROVER_ATTEMPT * luby(self.prover_attempts);
            }
        }
    }
}

/// Luby's sequence 1, 1, 2, 1, 1, 2, 4, ..., from term 1. Attempts of these lengths lose little
/// against the best fixed length, whatever that is.
fn luby(term: u64) -> u64 {
    let half = 1 << term.ilog2();
    if term == 2 * half - 1 { half } else { luby(term - half + 1) }
}

#[cfg(test)]
#[test]
fn the_lengths_of_attempts_follow_lubys_sequence() {
    assert!((1..=15).map(luby).eq([1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 1, 1, 2, 4, 8]));
}
