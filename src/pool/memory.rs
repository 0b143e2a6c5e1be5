//! One budget in bytes for all that clients can make the daemon hold.
//!
//! Memory is reserved before it is used, and these rules decide who gets it:
//!
//! - No client may fill the budget. It must leave free a part of what it would then hold, so one
//!   that holds less still finds room. The part shrinks at each later [`Stage`], so new work stops
//!   before it takes what the work under way needs in order to finish.
//! - A stage at which nothing is held admits one reservation, whatever its size. Whoever holds
//!   memory waits only for later stages, so nothing deadlocks.
//! - A part of the budget is kept for small calls, and another for searches. The
//!   [seating](super::seating) shares that out, with more while the rest is idle.

use std::{
    collections::HashSet,
    mem,
    sync::{Arc, Mutex, MutexGuard, atomic::Ordering::Relaxed},
};

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::oneshot;

use super::{lock::lock, share::Share, stage::Stage, usage::Usage};

/// A reservation up to this size may pass larger ones, and need leave little free.
const SMALL: usize = 256 << 10;

/// In sixteenths of the budget: what is kept for small calls, and the least and the most that
/// searches may have.
const FOR_SMALL_CALLS: usize = 1;
const LEAST_FOR_SEARCHES: usize = 4;
const MOST_FOR_SEARCHES: usize = 10;

impl Stage {
    /// How many eighths of its holdings a client must leave free.
    fn headroom(self, bytes: usize) -> usize {
        match self {
            _ if bytes <= SMALL => 1,
            Self::Request => 8,
            Self::Unpacked | Self::Response => 7,
            Self::Boards => 6,
            Self::Json | Self::Search | Self::Kept => 2,
        }
    }
}

pub(crate) struct Memory {
    limit: usize,
    ledger: Mutex<Ledger>,
    reserved: Gauge,
}

#[derive(Default)]
struct Ledger {
    used: usize,
    by_stage: [usize; Stage::COUNT],
    /// In order of arrival. A call has a few at most, so the quotas on calls bound this.
    waiting: Vec<Waiter>,
}

impl Ledger {
    /// What is held outside the parts for searches and for small calls.
    fn common(&self) -> usize {
        self.used - self.by_stage[Stage::Search as usize] - self.by_stage[Stage::Kept as usize]
    }
}

struct Waiter {
    order: Order,
    claim: oneshot::Sender<Reservation>,
}

/// Who wants how much, and for what.
struct Order {
    share: Arc<Share>,
    stage: Stage,
    bytes: usize,
}

impl Order {
    /// Orders in one line are granted in turn.
    fn line(&self) -> (u64, Stage, bool) {
        (self.share.id, self.stage, self.bytes <= SMALL)
    }
}

impl Memory {
    pub fn new(limit: usize, reserved: Gauge) -> Arc<Self> {
        Arc::new(Self { limit, ledger: Mutex::default(), reserved })
    }

    /// Opens the account of one call.
    pub fn account(self: &Arc<Self>, share: Arc<Share>) -> Account {
        Account(Arc::new(Holdings { memory: Arc::clone(self), share, usage: Usage::default() }))
    }

    /// Counts the buffers of a connection or a call, which the quotas keep to a part of the budget.
    pub fn set_aside(self: &Arc<Self>, bytes: usize) -> Reservation {
        self.enter(&mut lock(&self.ledger), None, bytes)
    }

    /// What the searches may hold between them now.
    pub(super) fn room_for_searches(&self) -> usize {
        // The work under way may grow to twice what it holds.
        let wanted_elsewhere = self.sixteenths(FOR_SMALL_CALLS) + 2 * lock(&self.ledger).common();
        self.within_search_part(self.limit.saturating_sub(wanted_elsewhere))
    }

    fn sixteenths(&self, count: usize) -> usize {
        self.limit / 16 * count
    }

    fn within_search_part(&self, bytes: usize) -> usize {
        bytes.clamp(self.sixteenths(LEAST_FOR_SEARCHES), self.sixteenths(MOST_FOR_SEARCHES))
    }

    fn has_room(&self, ledger: &Ledger, Order { share, stage, bytes }: &Order) -> bool {
        if *stage == Stage::Kept {
            let (kept, own) = (ledger.by_stage[*stage as usize], held_at(share, *stage));
            return kept + bytes + (own + bytes) <= self.sixteenths(FOR_SMALL_CALLS);
        }
        let own = share.memory() - held_at(share, Stage::Search) - held_at(share, Stage::Kept);
        let headroom = (own + bytes) / 8 * stage.headroom(*bytes);
        let searches = self.within_search_part(ledger.by_stage[Stage::Search as usize]);
        let set_apart = searches + self.sixteenths(FOR_SMALL_CALLS);
        ledger.common() + bytes + headroom + set_apart <= self.limit
    }

    fn may_grant(&self, ledger: &Ledger, order: &Order) -> bool {
        ledger.by_stage[order.stage as usize] == 0 || self.has_room(ledger, order)
    }

    fn fill(self: &Arc<Self>, ledger: &mut Ledger, order: Order) -> Reservation {
        order.share.memory[order.stage as usize].fetch_add(order.bytes, Relaxed);
        ledger.by_stage[order.stage as usize] += order.bytes;
        self.enter(ledger, Some((order.share, order.stage)), order.bytes)
    }

    fn enter(self: &Arc<Self>, ledger: &mut Ledger, holder: Holder, bytes: usize) -> Reservation {
        ledger.used += bytes;
        self.reserved.set(ledger.used as i64);
        Reservation { memory: Arc::clone(self), holder, bytes }
    }

    /// Grants what now has room, and forgets what is no longer wanted.
    fn settle(self: &Arc<Self>, mut ledger: MutexGuard<'_, Ledger>) {
        let (mut granted, mut held_up) = (Vec::new(), HashSet::new());
        for waiter in mem::take(&mut ledger.waiting) {
            if waiter.claim.is_closed() {
                continue;
            }
            if self.may_grant(&ledger, &waiter.order) && !held_up.contains(&waiter.order.line()) {
                granted.push((waiter.claim, self.fill(&mut ledger, waiter.order)));
            } else {
                held_up.insert(waiter.order.line());
                ledger.waiting.push(waiter);
            }
        }
        // A reservation that is no longer wanted frees its memory again.
        drop(ledger);
        for (claim, reservation) in granted {
            let _ = claim.send(reservation);
        }
    }
}

fn held_at(share: &Share, stage: Stage) -> usize {
    share.memory[stage as usize].load(Relaxed)
}

/// One call's way to the budget, as its client's, and the record of what it has used.
#[derive(Clone)]
pub(crate) struct Account(Arc<Holdings>);

struct Holdings {
    memory: Arc<Memory>,
    share: Arc<Share>,
    usage: Usage,
}

impl Account {
    pub fn share(&self) -> &Arc<Share> {
        &self.0.share
    }

    pub fn usage(&self) -> &Usage {
        &self.0.usage
    }

    /// Reserves memory if there is room for it now. A small amount may come from what is kept for
    /// small calls, so this is not for those who can wait.
    pub fn try_reserve(&self, stage: Stage, bytes: usize) -> Option<Reservation> {
        match self.reserve_if_next(stage, bytes) {
            None if bytes <= SMALL => self.reserve_if_next(Stage::Kept, bytes),
            reserved => reserved,
        }
    }

    /// Waits for memory.
    pub async fn reserve(&self, stage: Stage, bytes: usize) -> Reservation {
        loop {
            if let Some(reservation) = self.reserve_if_next(stage, bytes) {
                return reservation;
            }
            if let Ok(reservation) = self.join_line(stage, bytes).await {
                return reservation;
            }
        }
    }

    /// Counts memory that is in use already, such as results that a reservation allowed for.
    pub fn charge(&self, stage: Stage, bytes: usize) -> Reservation {
        let memory = &self.0.memory;
        memory.fill(&mut lock(&memory.ledger), self.order(stage, bytes))
    }

    fn reserve_if_next(&self, stage: Stage, bytes: usize) -> Option<Reservation> {
        let (memory, order) = (&self.0.memory, self.order(stage, bytes));
        let mut ledger = lock(&memory.ledger);
        let is_next = ledger.waiting.iter().all(|waiter| waiter.order.line() != order.line());
        // One that is too large for the whole budget must get in too, unless the budget is spent.
        let is_alone = ledger.by_stage[stage as usize] == 0;
        let to_fit = self.order(stage, if is_alone { bytes.min(SMALL) } else { bytes });
        if is_next && memory.has_room(&ledger, &to_fit) {
            Some(memory.fill(&mut ledger, order))
        } else {
            None
        }
    }

    fn join_line(&self, stage: Stage, bytes: usize) -> oneshot::Receiver<Reservation> {
        let (claim, granted) = oneshot::channel();
        let mut ledger = lock(&self.0.memory.ledger);
        ledger.waiting.push(Waiter { order: self.order(stage, bytes), claim });
        self.0.memory.settle(ledger);
        granted
    }

    fn order(&self, stage: Stage, bytes: usize) -> Order {
        Order { share: Arc::clone(self.share()), stage, bytes }
    }
}

type Holder = Option<(Arc<Share>, Stage)>;

/// Bytes of the budget, which go back when this is dropped.
pub(crate) struct Reservation {
    memory: Arc<Memory>,
    holder: Holder,
    bytes: usize,
}

impl Reservation {
    /// Counts more memory, which the seating has granted.
    pub(super) fn grow_to(&mut self, bytes: usize) {
        if let Some((share, stage)) = self.holder.clone().filter(|_| bytes > self.bytes) {
            let order = Order { share, stage, bytes: bytes - self.bytes };
            let mut more = self.memory.fill(&mut lock(&self.memory.ledger), order);
            self.bytes += mem::take(&mut more.bytes);
        }
    }

    pub fn shrink_to(&mut self, bytes: usize) {
        let freed = self.bytes.saturating_sub(bytes);
        self.bytes -= freed;
        let mut ledger = lock(&self.memory.ledger);
        ledger.used -= freed;
        self.memory.reserved.set(ledger.used as i64);
        if let Some((share, stage)) = &self.holder {
            share.memory[*stage as usize].fetch_sub(freed, Relaxed);
            ledger.by_stage[*stage as usize] -= freed;
        }
        if !ledger.waiting.is_empty() {
            self.memory.settle(ledger);
        }
    }

    /// `bytes`, which keep this reservation until the last slice of them is dropped.
    pub fn cover(self, bytes: Vec<u8>) -> bytes::Bytes {
        struct Covered(Vec<u8>, #[expect(dead_code, reason = "held for its drop")] Reservation);
        impl AsRef<[u8]> for Covered {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }
        bytes::Bytes::from_owner(Covered(bytes, self))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
