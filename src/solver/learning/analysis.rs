//! Turns a conflict into a clause that keeps the search from meeting it again.
//!
//! Starting from the literals of the conflict, each literal of the last level is replaced by its
//! reason, until just one of that level is left: the *first unique implication point*.

use std::mem;

use super::{
    clauses::Clauses,
    literal::Literal,
    trail::{Reason, Trail},
};

/// How many reasons deep to look for a proof that a literal adds nothing to the clause.
const MOST_REASONS_DEEP: u32 = 30;

/// What is known of a variable in the conflict at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    None,
    /// It is in the clause, or was until its reason replaced it.
    Seen,
    /// The clause's literals imply its value, or they do not.
    Implied,
    NotImplied,
    /// It is in the reason of one of the clause's literals.
    Near,
}

pub(super) struct Analysis {
    /// The clause. Its first literal is the one of the last level, and its second the next latest.
    pub clause: Vec<Literal>,
    /// The number of levels that the literals after the first lie on.
    pub levels: u16,
    /// The variables that had a part in the conflict.
    pub involved: Vec<u16>,
    marks: Vec<Mark>,
    marked: Vec<u16>,
    /// For each level, the last conflict whose clause had a literal of it.
    level_stamps: Vec<u64>,
    conflicts: u64,
    /// False literals that wait to be looked at.
    stack: Vec<Literal>,
}

impl Analysis {
    pub fn new(variables: usize) -> Self {
        Self {
            clause: Vec::new(),
            levels: 0,
            involved: Vec::new(),
            marks: vec![Mark::None; variables],
            marked: Vec::new(),
            level_stamps: vec![0; variables + 1],
            conflicts: 0,
            stack: Vec::new(),
        }
    }

    /// Analyses a conflict above level 0. Gives the level at which the clause forces its first
    /// literal.
    #[inline(never)]
    pub fn run(&mut self, conflict: Reason, trail: &Trail, clauses: &mut Clauses) -> usize {
        self.conflicts += 1;
        self.levels = 0;
        self.clause.clear();
        self.involved.clear();
        let first = self.resolve(conflict, trail, clauses);
        self.name_placements(trail);
        self.drop_implied(trail, clauses);
        self.involve_reasons(trail, clauses);
        self.marked.drain(..).for_each(|variable| self.marks[usize::from(variable)] = Mark::None);

        let level_at = |&position: &usize| trail.level_of(self.clause[position]);
        let latest = (0..self.clause.len()).max_by_key(level_at);
        let level = latest.as_ref().map_or(0, level_at);
        latest.inspect(|&latest| self.clause.swap(0, latest));
        self.clause.insert(0, first);
        level
    }

    /// Gathers the literals of the earlier levels in the clause, and gives the one of the last.
    fn resolve(&mut self, conflict: Reason, trail: &Trail, clauses: &mut Clauses) -> Literal {
        let (mut reason, mut unresolved) = (conflict, 0);
        let mut backwards = trail.literals.iter().rev();
        loop {
            if let Reason::Clause { start, .. } = reason {
                clauses.credit(start);
            }
            self.stack_up(reason, trail, clauses);
            while let Some(literal) = self.stack.pop() {
                let level = trail.level_of(literal);
                if self.mark_of(literal) != Mark::None || level == 0 {
                    continue;
                }
                self.mark(literal, Mark::Seen);
                self.involved.push(literal.variable() as u16);
                if level == trail.level() {
                    unresolved += 1;
                } else {
                    self.clause.push(literal);
                    let stamp = mem::replace(&mut self.level_stamps[level], self.conflicts);
                    self.levels += u16::from(stamp != self.conflicts);
                }
            }
            let latest = backwards.find(|&&literal| self.mark_of(literal) == Mark::Seen);
            let latest = *latest.expect("a conflict has a literal of the last level");
            unresolved -= 1;
            if unresolved == 0 {
                return !latest;
            }
            reason = trail.reason_of(latest);
        }
    }

    /// One placement rules out many candidates. Once it is in the clause, they are all implied,
    /// which halves the clause.
    fn name_placements(&mut self, trail: &Trail) {
        for position in 0..self.clause.len() {
            if let Reason::Literal(cause) = trail.reason_of(self.clause[position])
                && self.mark_of(cause) == Mark::None
            {
                self.mark(cause, Mark::Seen);
                self.clause.push(cause);
            }
        }
    }

    fn drop_implied(&mut self, trail: &Trail, clauses: &Clauses) {
        let mut clause = mem::take(&mut self.clause);
        clause.retain(|&literal| !self.is_implied(literal, MOST_REASONS_DEEP, trail, clauses));
        self.clause = clause;
    }

    /// Whether the clause's other literals being false makes this one false.
    fn is_implied(
        &mut self,
        literal: Literal,
        depth: u32,
        trail: &Trail,
        clauses: &Clauses,
    ) -> bool {
        let reason = trail.reason_of(literal);
        if reason == Reason::Decision || depth == 0 {
            return false;
        }
        let bottom = self.stack.len();
        self.stack_up(reason, trail, clauses);
        let is_implied = (bottom..self.stack.len()).all(|position| {
            let cause = self.stack[position];
            let level = trail.level_of(cause);
            match self.mark_of(cause) {
                _ if cause == !literal || level == 0 => true,
                Mark::Seen | Mark::Implied => true,
                Mark::None if self.level_stamps[level] == self.conflicts => {
                    let is_implied = self.is_implied(cause, depth - 1, trail, clauses);
                    self.mark(cause, if is_implied { Mark::Implied } else { Mark::NotImplied });
                    is_implied
                }
                _ => false,
            }
        });
        self.stack.truncate(bottom);
        is_implied
    }

    fn involve_reasons(&mut self, trail: &Trail, clauses: &Clauses) {
        for position in 0..self.clause.len() {
            self.stack_up(trail.reason_of(self.clause[position]), trail, clauses);
            while let Some(cause) = self.stack.pop() {
                if !matches!(self.mark_of(cause), Mark::Seen | Mark::Near) {
                    self.mark(cause, Mark::Near);
                    self.involved.push(cause.variable() as u16);
                }
            }
        }
    }

    /// Stacks the false literals of a reason, and for a clause also the literal that it forced.
    #[inline(always)]
    fn stack_up(&mut self, reason: Reason, trail: &Trail, clauses: &Clauses) {
        match reason {
            Reason::Decision => {}
            Reason::Literal(cause) => self.stack.push(cause),
            Reason::Group(allowance) => {
                let members = trail.groups.all_sparing(allowance);
                self.stack.extend(members.filter(|&member| trail.values.is_false(member)));
            }
            Reason::Clause { start, len } => self.stack.extend_from_slice(clauses.get(start, len)),
        }
    }

    fn mark_of(&self, literal: Literal) -> Mark {
        self.marks[literal.variable()]
    }

    fn mark(&mut self, literal: Literal, mark: Mark) {
        self.marks[literal.variable()] = mark;
        self.marked.push(literal.variable() as u16);
    }
}
