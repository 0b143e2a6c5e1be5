//! The rules of a board. Each is a *group*: exactly so many of these literals are true.
//!
//! A group has two *allowances*: how many more members may be false, and how many more may be true.
//! When one of them is used up, every open member must take the other value.

use super::literal::Literal;
use crate::solver::bits::each;

/// A candidate is in its cell's group, and in three for each direction if it is alone in its triad.
const MOST_MEMBERSHIPS: usize = 7;
/// Each variable is in at least this many groups.
const FEWEST_MEMBERSHIPS: usize = 3;

/// One of a group's two allowances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Allowance(u16);

impl Allowance {
    fn new(group: usize, is_for_true: bool) -> Self {
        Self(2 * group as u16 + u16::from(is_for_true))
    }

    fn group(self) -> usize {
        usize::from(self.0 >> 1)
    }

    /// Whether the members that are true use it.
    fn is_for_true(self) -> bool {
        self.0 & 1 == 1
    }

    fn opposite_if(self, is_opposite: bool) -> Self {
        Self(self.0 ^ u16::from(is_opposite))
    }
}

/// The part of a group that changes.
#[derive(Clone, Copy)]
pub(super) struct State {
    /// A bit for each member that has no value.
    open: u32,
    /// What is left of the allowance for false members, and of that for true ones.
    left: [i8; 2],
}

/// The part of a group that does not change.
#[derive(Clone, Copy)]
struct Members {
    /// Where they are in [`Groups::literals`].
    start: u32,
    len: u8,
    /// For each allowance, whether a single member uses it up.
    allows_one: [bool; 2],
}

/// The groups of a variable.
#[derive(Clone, Copy, Default)]
struct Memberships {
    /// The allowances that it uses by being true.
    allowances: [Allowance; MOST_MEMBERSHIPS],
    positions: [u8; MOST_MEMBERSHIPS],
    len: u8,
}

impl Memberships {
    /// Visits each allowance that a true `literal` uses, with the literal's bit in that group.
    #[inline(always)]
    fn visit(&self, literal: Literal, mut visit: impl FnMut(Allowance, u32)) {
        // Two loops, because the first then needs no branch.
        for i in 0..FEWEST_MEMBERSHIPS {
            visit(self.allowances[i].opposite_if(literal.is_negated()), 1 << self.positions[i]);
        }
        for i in FEWEST_MEMBERSHIPS..usize::from(self.len).min(MOST_MEMBERSHIPS) {
            visit(self.allowances[i].opposite_if(literal.is_negated()), 1 << self.positions[i]);
        }
    }
}

/// An allowance that is used up or overdrawn.
#[derive(Clone, Copy, Default)]
pub(super) struct Due {
    pub allowance: Allowance,
    /// The literal that used the last of it, negated.
    pub cause: Literal,
}

#[derive(Default)]
pub(super) struct Groups {
    pub states: Vec<State>,
    members: Vec<Members>,
    literals: Vec<Literal>,
    memberships: Vec<Memberships>,
    /// What is due lies from `first_due` to `end_due`. There is room for one entry for each member.
    due: Vec<Due>,
    first_due: usize,
    end_due: usize,
}

impl Groups {
    pub fn variables(&self) -> usize {
        self.memberships.len()
    }

    pub fn add_variable(&mut self) -> Literal {
        self.memberships.push(Memberships::default());
        Literal::of(self.memberships.len() - 1)
    }

    /// Adds a group, unless it has no members because the clues have settled it.
    pub fn exactly(&mut self, count: usize, members: impl IntoIterator<Item = Literal>) {
        let (group, start) = (self.states.len(), self.literals.len());
        self.literals.extend(members);
        let len = self.literals.len() - start;
        if len == 0 {
            return;
        }
        for (position, &literal) in (0..).zip(&self.literals[start..]) {
            let memberships = &mut self.memberships[literal.variable()];
            let next = usize::from(memberships.len);
            memberships.allowances[next] = Allowance::new(group, !literal.is_negated());
            memberships.positions[next] = position;
            memberships.len += 1;
        }
        let left = [len as i8 - count as i8, count as i8];
        self.states.push(State { open: (1 << len) - 1, left });
        let allows_one = left.map(|left| left == 1);
        self.members.push(Members { start: start as u32, len: len as u8, allows_one });
        self.due.resize(self.due.len() + len + 1, Due::default());
        if len <= count {
            self.due[self.end_due].allowance = Allowance::new(group, false);
            self.end_due += 1;
        }
    }

    /// Takes a literal that has become true from the allowances of its groups.
    #[inline(always)]
    pub fn count(&mut self, literal: Literal) {
        let (states, due, mut end_due) = (&mut self.states[..], &mut self.due[..], self.end_due);
        self.memberships[literal.variable()].visit(literal, |allowance, bit| {
            let state = &mut states[allowance.group()];
            let left = &mut state.left[usize::from(allowance.is_for_true())];
            let open = state.open ^ bit;
            *left -= 1;
            // The entry is always written, and kept if it is due, which saves a branch.
            let is_due = *left < i8::from(open != 0);
            state.open = open;
            due[end_due] = Due { allowance, cause: !literal };
            end_due += usize::from(is_due);
        });
        self.end_due = end_due;
    }

    /// Undoes [`Self::count`].
    pub fn uncount(&mut self, literal: Literal) {
        self.memberships[literal.variable()].visit(literal, |allowance, bit| {
            let state = &mut self.states[allowance.group()];
            state.open ^= bit;
            state.left[usize::from(allowance.is_for_true())] += 1;
        });
    }

    #[inline(always)]
    pub fn next_due(&mut self) -> Option<Due> {
        if self.first_due == self.end_due {
            self.forget_due();
            return None;
        }
        self.first_due += 1;
        Some(self.due[self.first_due - 1])
    }

    pub fn forget_due(&mut self) {
        (self.first_due, self.end_due) = (0, 0);
    }

    pub fn is_overdrawn(&self, allowance: Allowance) -> bool {
        self.states[allowance.group()].left[usize::from(allowance.is_for_true())] < 0
    }

    pub fn allows_one(&self, allowance: Allowance) -> bool {
        self.members[allowance.group()].allows_one[usize::from(allowance.is_for_true())]
    }

    /// The open members of an allowance's group, for [`Self::sparing`].
    #[inline(always)]
    pub fn open_members(&self, allowance: Allowance) -> impl Iterator<Item = usize> + use<> {
        let start = self.members[allowance.group()].start as usize;
        each(self.states[allowance.group()].open).map(move |position| start + position)
    }

    /// The literal which says that a member does not use an allowance.
    #[inline(always)]
    pub fn sparing(&self, allowance: Allowance, member: usize) -> Literal {
        self.literals[member].negated_if(allowance.is_for_true())
    }

    /// [`Self::sparing`] for each member.
    pub fn all_sparing(&self, allowance: Allowance) -> impl Iterator<Item = Literal> {
        let Members { start, len, .. } = self.members[allowance.group()];
        let members = &self.literals[start as usize..][..len.into()];
        members.iter().map(move |member| member.negated_if(allowance.is_for_true()))
    }

    /// For each group in which the variable could be the last true member, visits how many others
    /// could.
    #[inline(always)]
    pub fn visit_rivals(&self, variable: usize, mut visit: impl FnMut(usize)) {
        self.memberships[variable].visit(Literal::of(variable), |allowance, _| {
            let [may_be_false, may_be_true] = self.states[allowance.group()].left;
            if allowance.is_for_true() && may_be_true == 1 {
                visit(may_be_false as usize);
            }
        });
    }
}
