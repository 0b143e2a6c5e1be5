//! What the search has learnt. Each *clause* says that one of its literals is true.
//!
//! A clause *watches* its first two literals, and is visited only when one of those becomes false.

use std::{cmp::Reverse, mem};

use super::{
    literal::Literal,
    trail::{Reason, Trail},
};

/// A clause whose other literals lie on so few levels is kept before all others.
const TIGHT_LEVELS: u16 = 2;

/// What each use in a conflict adds to a clause's merit, which halves at each reduction.
const MERIT_OF_USE: u16 = 16;

/// The most literals that a reduction keeps in the clauses that it could drop.
const MOST_KEPT_LITERALS: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// It rules out solutions that are counted, so it can never be dropped.
    Solution,
    /// It follows from the others, and its other literals lay on so many levels.
    Conflict { levels: u16 },
}

#[derive(Clone, Copy)]
struct Header {
    start: u32,
    len: u16,
    merit: u16,
    origin: Origin,
}

impl Header {
    /// The lower, the more it is worth keeping: short and often used is best.
    fn cost(&self) -> u32 {
        match self.origin {
            Origin::Solution => 0,
            Origin::Conflict { levels: ..=TIGHT_LEVELS } => 1,
            Origin::Conflict { .. } => 2 + u32::from(self.len) * 4096 / (u32::from(self.merit) + 4),
        }
    }
}

#[derive(Clone, Copy)]
struct Watch {
    start: u32,
    len: u16,
    /// Another literal of the clause. While that is true, the clause need not be read.
    blocker: Literal,
}

pub(super) struct Clauses {
    /// In the order of their starts.
    headers: Vec<Header>,
    literals: Vec<Literal>,
    /// For each literal, the clauses that watch it.
    watches: Vec<Vec<Watch>>,
    /// The room in all those lists.
    watch_capacity: usize,
    /// How many literals the last reduction left.
    reduced_len: usize,
    /// How many watches have been visited.
    pub visits: u64,
}

impl Clauses {
    pub fn new(variables: usize) -> Self {
        let watches = vec![Vec::new(); 2 * variables];
        Self {
            headers: Vec::new(),
            literals: Vec::new(),
            watches,
            watch_capacity: 0,
            reduced_len: 0,
            visits: 0,
        }
    }

    /// The memory that grows with what is learnt, and the copy that a reduction makes.
    pub fn bytes(&self) -> usize {
        2 * self.headers.capacity() * size_of::<Header>()
            + 2 * self.literals.capacity() * size_of::<Literal>()
            + self.watch_capacity * size_of::<Watch>()
    }

    /// Whether a reduction is due for the clauses' length, however few they are.
    pub fn are_too_long(&self) -> bool {
        self.literals.len() > self.reduced_len + MOST_KEPT_LITERALS
    }

    pub fn get(&self, start: u32, len: u16) -> &[Literal] {
        &self.literals[start as usize..][..len.into()]
    }

    /// Adds a clause of two literals or more.
    pub fn add(&mut self, clause: &[Literal], origin: Origin) -> Reason {
        self.add_with_merit(clause, origin, MERIT_OF_USE)
    }

    fn add_with_merit(&mut self, clause: &[Literal], origin: Origin, merit: u16) -> Reason {
        let (start, len) = (self.literals.len() as u32, clause.len() as u16);
        self.headers.push(Header { start, len, merit, origin });
        self.literals.extend(clause);
        self.watch(clause[0], Watch { start, len, blocker: clause[1] });
        self.watch(clause[1], Watch { start, len, blocker: clause[0] });
        Reason::Clause { start, len }
    }

    #[inline(always)]
    fn watch(&mut self, literal: Literal, watch: Watch) {
        let list = &mut self.watches[literal.index()];
        if list.len() == list.capacity() {
            self.watch_capacity -= list.capacity();
            list.reserve(1);
            self.watch_capacity += list.capacity();
        }
        list.push(watch);
    }

    /// Notes that the clause at `start` took part in a conflict.
    pub fn credit(&mut self, start: u32) {
        let position = self.headers.partition_point(|header| header.start < start);
        let merit = &mut self.headers[position].merit;
        *merit = merit.saturating_add(MERIT_OF_USE);
    }

    /// Assigns all that the clauses force now that a literal is false. Fails with a conflict.
    #[inline(always)]
    pub fn propagate(&mut self, now_false: Literal, trail: &mut Trail) -> Result<(), Reason> {
        match self.watches[now_false.index()].is_empty() {
            true => Ok(()),
            false => self.visit(now_false, trail),
        }
    }

    #[inline(never)]
    fn visit(&mut self, now_false: Literal, trail: &mut Trail) -> Result<(), Reason> {
        let mut list = mem::take(&mut self.watches[now_false.index()]);
        let (mut read, mut kept, mut result) = (0, 0, Ok(()));
        while read < list.len() && result.is_ok() {
            let watch @ Watch { start, len, blocker } = list[read];
            list[kept] = watch;
            (read, kept) = (read + 1, kept + 1);
            if trail.values.is_true(blocker) {
                continue;
            }
            let clause = &mut self.literals[start as usize..][..len.into()];
            let other = now_false.other_of([clause[0], clause[1]]);
            if trail.values.is_true(other) {
                list[kept - 1].blocker = other;
                continue;
            }
            match (2..clause.len()).find(|&i| !trail.values.is_false(clause[i])) {
                Some(i) if trail.values.is_true(clause[i]) => list[kept - 1].blocker = clause[i],
                Some(i) => {
                    let open = clause[i];
                    (clause[0], clause[1], clause[i]) = (other, open, now_false);
                    self.watch(open, Watch { blocker: other, ..watch });
                    kept -= 1;
                }
                None if trail.values.is_false(other) => result = Err(Reason::Clause { start, len }),
                None => trail.assign(other, Reason::Clause { start, len }),
            }
        }
        self.visits += read as u64;
        list.drain(kept..read);
        self.watches[now_false.index()] = list;
        result
    }

    /// Keeps the clauses of solutions, the tight ones, and the best `count` of the others. The trail
    /// must be at level 0, with everything propagated.
    pub fn reduce(&mut self, count: usize, trail: &Trail) {
        let (literals, mut headers) = (mem::take(&mut self.literals), mem::take(&mut self.headers));
        headers.sort_by_cached_key(|header| (header.cost(), Reverse(header.start)));
        headers.truncate(headers.partition_point(|header| header.cost() <= 1) + count);
        self.watches.iter_mut().for_each(Vec::clear);

        let (mut room, mut open) = (MOST_KEPT_LITERALS, Vec::new());
        for Header { start, len, merit, origin } in headers {
            let clause = &literals[start as usize..][..len.into()];
            if origin != Origin::Solution {
                let Some(left) = room.checked_sub(clause.len()) else { break };
                room = left;
            }
            if !clause.iter().any(|&literal| trail.values.is_true(literal)) {
                open.clear();
                open.extend(clause.iter().filter(|&&literal| trail.values.is_open(literal)));
                self.add_with_merit(&open, origin, merit / 2);
            }
        }
        self.reduced_len = self.literals.len();
    }
}
