//! Whose task runs next.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::Instant,
};

use super::{Task, call::Owner};

/// How many calls of one class can have a slow search on every worker at once. Each search may
/// hold tens of megabytes, so the others wait for a seat.
const SEATS_PER_WORKER: usize = 2;

/// The kind of a call. Each kind has its own seats, and a unary call's first turn comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Unary,
    Stream,
}

pub(super) struct Entry {
    pub task: Box<dyn Task>,
    pub owner: Arc<Owner>,
    /// When it was submitted, until its first turn.
    pub submitted: Option<Instant>,
    pub needs_seat: bool,
}

/// One call's tasks. Admission bounds their number.
#[derive(Default)]
pub(super) struct Queue {
    ready: VecDeque<Entry>,
    unseated: VecDeque<Entry>,
    seats: usize,
    has_had_a_turn: bool,
}

#[derive(Default)]
pub(super) struct Schedule {
    workers: usize,
    next_id: u64,
    queues: HashMap<u64, Queue>,
    /// Each call that has a ready task is in exactly one of these two.
    urgent: VecDeque<u64>,
    rota: VecDeque<u64>,
    /// By class.
    free_seats: [usize; 2],
    /// By class, the calls that have an unseated task and fewer seats than there are workers.
    wanting_seats: [VecDeque<u64>; 2],
    pub ready: usize,
    pub unseated: usize,
    pub sleeping: usize,
    pub spinning: usize,
    pub closed: bool,
}

impl Schedule {
    pub fn new(workers: usize) -> Self {
        Self { workers, free_seats: [SEATS_PER_WORKER * workers; 2], ..Self::default() }
    }

    pub fn open(&mut self) -> u64 {
        self.next_id += 1;
        self.queues.insert(self.next_id, Queue::default());
        self.next_id
    }

    /// Forgets a call, and gives its tasks, to be dropped outside the lock.
    pub fn close(&mut self, owner: &Owner) -> Option<Queue> {
        let queue = self.queues.remove(&owner.id)?;
        let class = owner.class as usize;
        if !queue.ready.is_empty() || !queue.unseated.is_empty() {
            for line in [&mut self.urgent, &mut self.rota, &mut self.wanting_seats[class]] {
                line.retain(|&id| id != owner.id);
            }
        }
        self.ready -= queue.ready.len();
        self.unseated -= queue.unseated.len();
        self.free_seats[class] += queue.seats;
        self.hand_out_seats(owner.class);
        Some(queue)
    }

    pub fn submit(&mut self, entry: Entry) {
        if !entry.needs_seat {
            return self.make_ready(entry, VecDeque::push_back);
        }
        let Owner { id, class, .. } = *entry.owner;
        let Some(queue) = self.queues.get_mut(&id) else { return };
        if queue.unseated.is_empty() && queue.seats < self.workers {
            self.wanting_seats[class as usize].push_back(id);
        }
        queue.unseated.push_back(entry);
        self.unseated += 1;
        self.hand_out_seats(class);
    }

    /// Takes the next task, from the urgent calls first if `urgent_first`. Says if it is urgent.
    pub fn take(&mut self, urgent_first: bool) -> Option<(Entry, bool)> {
        let is_urgent = !self.urgent.is_empty() && (urgent_first || self.rota.is_empty());
        let id = if is_urgent { self.urgent.pop_front() } else { self.rota.pop_front() }?;
        let queue = self.queues.get_mut(&id)?;
        let entry = queue.ready.pop_front()?;
        queue.has_had_a_turn = true;
        if !queue.ready.is_empty() {
            self.rota.push_back(id);
        }
        self.ready -= 1;
        Some((entry, is_urgent))
    }

    /// Moves a call to the head of the rota, to use the rest of a turn that its task did not need.
    /// Without this, a call with small tasks would get less time than one with large ones.
    pub fn resume(&mut self, owner: &Owner) {
        if let Some(place) = self.rota.iter().rposition(|&id| id == owner.id) {
            self.rota.remove(place);
            self.rota.push_front(owner.id);
        }
    }

    /// Takes back a task whose turn is over. A quick one goes first, so that a call never has more
    /// of them under way than there are workers. A slow one must not hold up the quick ones.
    pub fn put_back(&mut self, entry: Entry) {
        let place = if entry.needs_seat { VecDeque::push_back } else { VecDeque::push_front };
        self.make_ready(entry, place);
    }

    pub fn free_seat(&mut self, owner: &Owner) {
        let Some(queue) = self.queues.get_mut(&owner.id) else { return };
        if queue.seats == self.workers && !queue.unseated.is_empty() {
            self.wanting_seats[owner.class as usize].push_back(owner.id);
        }
        queue.seats -= 1;
        self.free_seats[owner.class as usize] += 1;
        self.hand_out_seats(owner.class);
    }

    fn hand_out_seats(&mut self, class: Class) {
        let class = class as usize;
        while self.free_seats[class] > 0
            && let Some(id) = self.wanting_seats[class].pop_front()
            && let Some(queue) = self.queues.get_mut(&id)
            && let Some(entry) = queue.unseated.pop_front()
        {
            queue.seats += 1;
            if queue.seats < self.workers && !queue.unseated.is_empty() {
                self.wanting_seats[class].push_back(id);
            }
            self.free_seats[class] -= 1;
            self.unseated -= 1;
            self.make_ready(entry, VecDeque::push_back);
        }
    }

    fn make_ready(&mut self, entry: Entry, place: fn(&mut VecDeque<Entry>, Entry)) {
        let Owner { id, class, .. } = *entry.owner;
        let Some(queue) = self.queues.get_mut(&id) else { return };
        if queue.ready.is_empty() {
            let is_urgent = class == Class::Unary && !queue.has_had_a_turn;
            if is_urgent { &mut self.urgent } else { &mut self.rota }.push_back(id);
        }
        place(&mut queue.ready, entry);
        self.ready += 1;
    }
}
