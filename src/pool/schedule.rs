//! Whose task runs next.
//!
//! The client that has had least time for its weight goes first. A client's calls take turns, and
//! one that has yet to use a whole turn goes before the others. Before them all goes a search that
//! must give up its seat, because another waits for that.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use super::{
    owner::Owner,
    share::Share,
    turn::{SLICE, Task},
};

/// The time that a client may save up while it has no work. Its next short call then runs whole,
/// and the gaps in its stream cost it nothing.
const SAVINGS: Duration = Duration::from_millis(20);

pub(super) struct Entry {
    pub task: Box<dyn Task>,
    pub owner: Arc<Owner>,
    /// When it was submitted, until its first turn.
    pub submitted: Option<Instant>,
    pub kind: Kind,
}

pub(super) enum Kind {
    Quick,
    /// A search on a seat. Whoever sets `must_leave` then calls [`Schedule::hurry`].
    Seated {
        must_leave: Arc<AtomicBool>,
    },
}

impl Entry {
    fn must_leave(&self) -> bool {
        matches!(&self.kind, Kind::Seated { must_leave } if must_leave.load(Relaxed))
    }
}

pub(super) struct Taken {
    pub entry: Entry,
    /// Its call has yet to use a whole turn.
    pub is_urgent: bool,
}

/// One call's tasks. Admission bounds their number.
#[derive(Default)]
pub(super) struct Queue {
    ready: VecDeque<Entry>,
    used: Duration,
}

/// One client's calls that have a ready task. Each is in exactly one of the two.
#[derive(Default)]
struct Calls {
    urgent: VecDeque<u64>,
    rota: VecDeque<u64>,
}

#[derive(Default)]
pub(super) struct Schedule {
    next_id: u64,
    queues: HashMap<u64, Queue>,
    /// The searches that need a turn to give up their seats. The seats bound this.
    leaving: VecDeque<Entry>,
    /// The clients that have a ready task.
    clients: HashMap<u64, Calls>,
    /// The same clients, by their virtual time.
    ranking: BTreeSet<(u64, u64)>,
    /// The latest virtual time at which a client has had a turn.
    now: u64,
    pub ready: usize,
    pub sleeping: usize,
    pub closed: bool,
}

fn rank(share: &Share) -> (u64, u64) {
    (share.virtual_nanos.load(Relaxed), share.id)
}

/// Takes from a client that has had no work all that it has saved beyond [`SAVINGS`].
fn catch_up(share: &Share, now: u64) {
    share.virtual_nanos.fetch_max(now.saturating_sub(SAVINGS.as_nanos() as u64), Relaxed);
}

impl Schedule {
    pub fn open(&mut self) -> u64 {
        self.next_id += 1;
        self.queues.insert(self.next_id, Queue::default());
        self.next_id
    }

    /// Forgets a call, and gives its tasks, to be dropped outside the lock.
    pub fn close(&mut self, owner: &Owner) -> Option<Queue> {
        let queue = self.queues.remove(&owner.id)?;
        if !queue.ready.is_empty() {
            self.ready -= queue.ready.len();
            self.take_off_rota(owner);
        }
        Some(queue)
    }

    /// Gives the next turns to those of a call's searches that must leave their seats.
    pub fn hurry(&mut self, owner: &Owner) {
        let Some(queue) = self.queues.get_mut(&owner.id) else { return };
        let (leaving, staying) = queue.ready.drain(..).partition(Entry::must_leave);
        queue.ready = staying;
        self.leaving.extend(leaving);
        if queue.ready.is_empty() {
            self.take_off_rota(owner);
        }
    }

    /// Gives the task back if its call has closed, to be dropped outside the lock.
    pub fn submit(&mut self, entry: Entry) -> Option<Entry> {
        self.make_ready(entry, VecDeque::push_back)
    }

    /// Like [`Self::submit`], for a task whose turn is over. A quick one goes first, so that a call
    /// never has more of them under way than there are workers. A slow one must not hold them up.
    pub fn put_back(&mut self, entry: Entry) -> Option<Entry> {
        let place = match entry.kind {
            Kind::Quick => VecDeque::push_front,
            Kind::Seated { .. } => VecDeque::push_back,
        };
        self.make_ready(entry, place)
    }

    /// Takes the next task, from the urgent calls first if `urgent_first`.
    pub fn take(&mut self, urgent_first: bool) -> Option<Taken> {
        if let Some(entry) = self.leaving.pop_front() {
            self.ready -= 1;
            return Some(Taken { entry, is_urgent: false });
        }
        let &(time, client) = self.ranking.first()?;
        self.now = self.now.max(time);
        let Calls { urgent, rota } = self.clients.get_mut(&client)?;
        let is_urgent = !urgent.is_empty() && (urgent_first || rota.is_empty());
        let id = if is_urgent { urgent.pop_front() } else { rota.pop_front() }?;
        let queue = self.queues.get_mut(&id)?;
        let entry = queue.ready.pop_front()?;
        if !queue.ready.is_empty() {
            rota.push_back(id);
        }
        self.ready -= 1;
        self.forget_if_idle(entry.owner.account.share());
        Some(Taken { entry, is_urgent })
    }

    /// Counts time on a worker against a call and its client.
    pub fn charge(&mut self, owner: &Owner, time: Duration) {
        if let Some(queue) = self.queues.get_mut(&owner.id) {
            queue.used += time;
        }
        self.charge_client(owner.account.share(), time);
    }

    /// Whether a client has had more time than one that waits for a worker.
    pub fn is_ahead(&self, share: &Share) -> bool {
        self.ranking.first().is_some_and(|&first| first < rank(share))
    }

    pub fn charge_client(&mut self, share: &Share, time: Duration) {
        let is_ranked = self.ranking.remove(&rank(share));
        if !is_ranked {
            catch_up(share, self.now);
        }
        share.virtual_nanos.fetch_add((time / share.weight()).as_nanos() as u64, Relaxed);
        if is_ranked {
            self.ranking.insert(rank(share));
        }
    }

    /// Moves a call to the head of its rota, to use the rest of a turn that its task did not need.
    /// Without this, a call with small tasks would get less time than one with large ones.
    pub fn resume(&mut self, owner: &Owner) {
        if let Some(Calls { rota, .. }) = self.clients.get_mut(&owner.account.share().id)
            && let Some(place) = rota.iter().rposition(|&id| id == owner.id)
        {
            rota.remove(place);
            rota.push_front(owner.id);
        }
    }

    fn make_ready(
        &mut self,
        entry: Entry,
        place: fn(&mut VecDeque<Entry>, Entry),
    ) -> Option<Entry> {
        let (id, share) = (entry.owner.id, entry.owner.account.share());
        let Some(queue) = self.queues.get_mut(&id) else { return Some(entry) };
        self.ready += 1;
        if entry.must_leave() {
            self.leaving.push_back(entry);
            return None;
        }
        if queue.ready.is_empty() {
            let calls = self.clients.entry(share.id).or_insert_with(|| {
                catch_up(share, self.now);
                self.ranking.insert(rank(share));
                Calls::default()
            });
            if queue.used < SLICE { &mut calls.urgent } else { &mut calls.rota }.push_back(id);
        }
        place(&mut queue.ready, entry);
        None
    }

    /// For a call that has no ready task left.
    fn take_off_rota(&mut self, owner: &Owner) {
        let share = owner.account.share();
        if let Some(calls) = self.clients.get_mut(&share.id) {
            calls.urgent.retain(|&id| id != owner.id);
            calls.rota.retain(|&id| id != owner.id);
            self.forget_if_idle(share);
        }
    }

    fn forget_if_idle(&mut self, share: &Share) {
        let is_idle = |calls: &Calls| calls.urgent.is_empty() && calls.rota.is_empty();
        if self.clients.get(&share.id).is_some_and(is_idle) {
            self.clients.remove(&share.id);
            self.ranking.remove(&rank(share));
        }
    }
}
