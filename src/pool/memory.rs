//! One budget in bytes for all that clients can make the daemon hold.
//!
//! Memory is reserved before it is used, and two rules decide who gets it:
//!
//! - A client must leave free a part of what it would then hold. So it can take most of an idle
//!   budget, and one that holds less still finds room. The part shrinks at each later [`Stage`], so
//!   new work stops before it takes what the work under way needs in order to finish.
//! - A stage at which nothing is held admits one reservation, whatever its size. Whoever holds
//!   memory waits only for later stages, so nothing deadlocks.

use std::{
    collections::HashSet,
    mem,
    sync::{Arc, Mutex, MutexGuard, atomic::Ordering::Relaxed},
};

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::oneshot;

use super::{Share, lock};

/// A reservation up to this size may pass larger ones, and need leave little free.
const SMALL: usize = 256 << 10;

/// What memory is for, in the order in which a board needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// A request as it arrives.
    Request,
    /// A compressed request's contents.
    Unpacked,
    /// Boards in flight, and their results.
    Boards,
    /// A slow search for its first moments, which is all that most of them need.
    Trial,
    /// A slow search for as long as it takes.
    Search,
    /// A reply as it is turned into JSON, and until it is read.
    Json,
}

impl Stage {
    /// How many eighths of its holdings a client must leave free.
    fn headroom(self, bytes: usize) -> usize {
        match self {
            Self::Search => 3,
            _ if bytes <= SMALL => 1,
            Self::Request => 8,
            Self::Unpacked => 7,
            Self::Boards => 6,
            Self::Trial | Self::Json => 2,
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
    by_stage: [usize; Stage::Json as usize + 1],
    /// In order of arrival. A call has a few at most, so the quotas on calls bound this.
    waiting: Vec<Waiter>,
}

struct Waiter {
    order: Order,
    claim: Box<dyn Claim>,
}

/// Whoever waits for a reservation.
pub(super) trait Claim: Send {
    fn is_wanted(&self) -> bool;

    /// Runs on the thread that made room, under no lock.
    fn grant(self: Box<Self>, reservation: Reservation);
}

impl Claim for oneshot::Sender<Reservation> {
    fn is_wanted(&self) -> bool {
        !self.is_closed()
    }

    fn grant(self: Box<Self>, reservation: Reservation) {
        let _ = self.send(reservation);
    }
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

    pub fn account(self: &Arc<Self>, share: Arc<Share>) -> Account {
        Account { memory: Arc::clone(self), share }
    }

    /// Counts the buffers of a connection or a call, which the quotas keep to a part of the budget.
    pub fn set_aside(self: &Arc<Self>, bytes: usize) -> Reservation {
        self.enter(&mut lock(&self.ledger), None, bytes)
    }

    fn has_room(&self, ledger: &Ledger, Order { share, stage, bytes }: &Order) -> bool {
        let headroom = (share.memory() + bytes) / 8 * stage.headroom(*bytes);
        ledger.used + bytes + headroom <= self.limit
    }

    fn may_grant(&self, ledger: &Ledger, order: &Order) -> bool {
        ledger.by_stage[order.stage as usize] == 0 || self.has_room(ledger, order)
    }

    fn fill(self: &Arc<Self>, ledger: &mut Ledger, order: Order) -> Reservation {
        order.share.memory.fetch_add(order.bytes, Relaxed);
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
        let (mut granted, mut unwanted, mut held_up) = (Vec::new(), Vec::new(), HashSet::new());
        for waiter in mem::take(&mut ledger.waiting) {
            if !waiter.claim.is_wanted() {
                unwanted.push(waiter);
            } else if self.may_grant(&ledger, &waiter.order)
                && !held_up.contains(&waiter.order.line())
            {
                granted.push((waiter.claim, self.fill(&mut ledger, waiter.order)));
            } else {
                held_up.insert(waiter.order.line());
                ledger.waiting.push(waiter);
            }
        }
        // Dropping or granting a claim may free more memory.
        drop(ledger);
        drop(unwanted);
        for (claim, reservation) in granted {
            claim.grant(reservation);
        }
    }
}

/// One client's way to the budget.
#[derive(Clone)]
pub(crate) struct Account {
    memory: Arc<Memory>,
    share: Arc<Share>,
}

impl Account {
    pub fn share(&self) -> &Arc<Share> {
        &self.share
    }

    /// Reserves memory if there is room for it now.
    pub fn try_reserve(&self, stage: Stage, bytes: usize) -> Option<Reservation> {
        let (order, mut ledger) = (self.order(stage, bytes), lock(&self.memory.ledger));
        let is_next = ledger.waiting.iter().all(|waiter| waiter.order.line() != order.line());
        (is_next && self.memory.has_room(&ledger, &order))
            .then(|| self.memory.fill(&mut ledger, order))
    }

    /// Waits for memory.
    pub async fn reserve(&self, stage: Stage, bytes: usize) -> Reservation {
        loop {
            if let Some(reservation) = self.try_reserve(stage, bytes) {
                return reservation;
            }
            let (claim, granted) = oneshot::channel();
            self.claim(stage, bytes, Box::new(claim));
            if let Ok(reservation) = granted.await {
                return reservation;
            }
        }
    }

    /// Counts memory that is in use already, such as results that a reservation allowed for.
    pub fn charge(&self, stage: Stage, bytes: usize) -> Reservation {
        self.memory.fill(&mut lock(&self.memory.ledger), self.order(stage, bytes))
    }

    /// Grants `claim` its memory, now or when there is room.
    pub(super) fn claim(&self, stage: Stage, bytes: usize, claim: Box<dyn Claim>) {
        let mut ledger = lock(&self.memory.ledger);
        ledger.waiting.push(Waiter { order: self.order(stage, bytes), claim });
        self.memory.settle(ledger);
    }

    fn order(&self, stage: Stage, bytes: usize) -> Order {
        Order { share: Arc::clone(&self.share), stage, bytes }
    }
}

type Holder = Option<(Arc<Share>, Stage)>;

/// Bytes of the budget, which go back when this is dropped. That may start waiting work, so it
/// must not happen under the schedule's lock.
pub(crate) struct Reservation {
    memory: Arc<Memory>,
    holder: Holder,
    bytes: usize,
}

impl Reservation {
    pub fn shrink_to(&mut self, bytes: usize) {
        let freed = self.bytes.saturating_sub(bytes);
        self.bytes -= freed;
        let mut ledger = lock(&self.memory.ledger);
        ledger.used -= freed;
        self.memory.reserved.set(ledger.used as i64);
        if let Some((share, stage)) = &self.holder {
            share.memory.fetch_sub(freed, Relaxed);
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
