//! The literals that are true, in the order in which they became so, each with its reason.
//!
//! A *decision* starts a *level*, which has all that follows from it. Level 0 has none.

use super::{
    groups::{Allowance, Due, Groups, State},
    literal::{Literal, Values},
};

/// The first levels are undone from a copy of the groups, which is quicker than literal by literal.
const COPIED_LEVELS: usize = 48;

/// Why a literal is true, or why there is a conflict. The literals to blame are looked up only if a
/// conflict needs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Decision,
    /// This literal is false, which is reason enough.
    Literal(Literal),
    Group(Allowance),
    /// A clause, by its place among the literals of all clauses.
    Clause {
        start: u32,
        len: u16,
    },
}

pub(super) struct Trail {
    pub groups: Groups,
    pub values: Values,
    pub literals: Vec<Literal>,
    /// The level and the reason of each variable that has a value.
    levels: Vec<u16>,
    reasons: Vec<Reason>,
    /// Where each level after 0 starts in `literals`.
    level_starts: Vec<usize>,
    /// The states of the groups before each of the first decisions, back to back.
    copies: Vec<State>,
    /// How many literals have been undone.
    undone: u64,
}

impl Trail {
    pub fn new(groups: Groups) -> Self {
        let variables = groups.variables();
        Self {
            groups,
            values: Values::all_open(),
            literals: Vec::with_capacity(variables),
            levels: vec![0; variables],
            reasons: vec![Reason::Decision; variables],
            level_starts: Vec::new(),
            copies: Vec::new(),
            undone: 0,
        }
    }

    pub fn level(&self) -> usize {
        self.level_starts.len()
    }

    pub fn level_of(&self, literal: Literal) -> usize {
        self.levels[literal.variable()].into()
    }

    pub fn reason_of(&self, literal: Literal) -> Reason {
        self.reasons[literal.variable()]
    }

    pub fn is_complete(&self) -> bool {
        self.literals.len() == self.groups.variables()
    }

    /// The decisions, from the first to the last.
    pub fn decisions(&self) -> impl DoubleEndedIterator<Item = Literal> {
        self.level_starts.iter().map(|&start| self.literals[start])
    }

    /// How many times a literal has been made true.
    pub fn assignments(&self) -> u64 {
        self.undone + self.literals.len() as u64
    }

    /// The memory that grows with the depth.
    pub fn copied_bytes(&self) -> usize {
        self.copies.capacity() * size_of::<State>()
    }

    pub fn decide(&mut self, literal: Literal) {
        if self.level() < COPIED_LEVELS {
            self.copies.reserve_exact(self.groups.states.len());
            self.copies.extend_from_slice(&self.groups.states);
        }
        self.level_starts.push(self.literals.len());
        self.assign(literal, Reason::Decision);
    }

    /// Makes an open literal true.
    #[inline(always)]
    pub fn assign(&mut self, literal: Literal, reason: Reason) {
        self.values.make_true(literal);
        self.levels[literal.variable()] = self.level_starts.len() as u16;
        self.reasons[literal.variable()] = reason;
        self.literals.push(literal);
        self.groups.count(literal);
    }

    /// Assigns all that the groups force. Fails with the reason of a conflict.
    #[inline(always)]
    pub fn propagate_groups(&mut self) -> Result<(), Reason> {
        while let Some(Due { allowance, cause }) = self.groups.next_due() {
            if self.groups.is_overdrawn(allowance) {
                return Err(Reason::Group(allowance));
            }
            let reason = match self.groups.allows_one(allowance) {
                true => Reason::Literal(cause),
                false => Reason::Group(allowance),
            };
            for member in self.groups.open_members(allowance) {
                self.assign(self.groups.sparing(allowance, member), reason);
            }
        }
        Ok(())
    }

    /// Undoes every level above this one.
    pub fn backtrack(&mut self, level: usize) {
        let Some(&start) = self.level_starts.get(level) else { return };
        if level < COPIED_LEVELS {
            let len = self.groups.states.len();
            self.groups.states.copy_from_slice(&self.copies[level * len..][..len]);
            self.copies.truncate(level * len);
        } else {
            self.literals[start..].iter().for_each(|&literal| self.groups.uncount(literal));
        }
        self.undone += (self.literals.len() - start) as u64;
        self.literals.drain(start..).for_each(|literal| self.values.reopen(literal));
        self.level_starts.truncate(level);
        self.groups.forget_due();
    }
}
