//! Bounds on the boards in flight, for each stream and for the daemon.
//!
//! The unit is one plain 9x9 board; a board that takes more memory weighs more. Nobody waits here.
//! A stream that is refused has boards in flight, and asks again when their results have left.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{lock::lock, share::Share};

pub(crate) struct Admission {
    common: Arc<Common>,
    per_stream: usize,
    in_flight: Gauge,
}

/// The room that all streams have beyond their reserves.
struct Common {
    limit: usize,
    /// By client: its weight, and what it holds.
    held: Mutex<HashMap<u64, (usize, usize)>>,
}

impl Admission {
    /// The weight that every stream may have in flight however full the daemon is, so that slow
    /// readers hold back only themselves. No single request for admission may be heavier.
    pub const RESERVED: usize = 2048;

    pub fn new(limit: usize, per_stream: usize, in_flight: Gauge) -> Self {
        Self { common: Arc::new(Common { limit, held: Mutex::default() }), per_stream, in_flight }
    }

    pub fn allowance(&self, share: Arc<Share>) -> Allowance {
        Allowance {
            reserved: Arc::new(Semaphore::new(Self::RESERVED)),
            beyond: Arc::new(Semaphore::new(self.per_stream.saturating_sub(Self::RESERVED))),
            common: Arc::clone(&self.common),
            share,
            in_flight: self.in_flight.clone(),
        }
    }

    /// Counts the boards of a unary call, which has a quota of its own.
    pub fn unary(&self, boards: usize) -> Permit {
        Permit::new(None, None, &self.in_flight, boards)
    }
}

impl Common {
    /// A client below its fair share gets in though the room is full. Those above theirs are then
    /// refused until the total is within the limit again.
    fn try_take(self: &Arc<Self>, share: &Share, weight: usize) -> Option<Portion> {
        let mut held = lock(&self.held);
        let (own_weight, own) = (share.weight() as usize, held.get(&share.id).map_or(0, |h| h.1));
        let others = held.iter().filter(|(id, _)| **id != share.id).map(|(_, other)| other);
        let (weights, total) =
            others.fold((own_weight, own), |sum, other| (sum.0 + other.0, sum.1 + other.1));
        if total + weight > self.limit && own + weight > self.limit * own_weight / weights {
            return None;
        }
        held.insert(share.id, (own_weight, own + weight));
        Some(Portion { common: Arc::clone(self), client: share.id, weight })
    }
}

/// Some of the common room.
struct Portion {
    common: Arc<Common>,
    client: u64,
    weight: usize,
}

impl Drop for Portion {
    fn drop(&mut self) {
        let mut held = lock(&self.common.held);
        if let Some((client_weight, own)) = held.remove(&self.client)
            && own > self.weight
        {
            held.insert(self.client, (client_weight, own - self.weight));
        }
    }
}

/// What one stream may have in flight.
pub(crate) struct Allowance {
    reserved: Arc<Semaphore>,
    beyond: Arc<Semaphore>,
    common: Arc<Common>,
    share: Arc<Share>,
    in_flight: Gauge,
}

impl Allowance {
    pub fn try_admit(&self, boards: usize, weight: usize) -> Option<Permit> {
        let weight = weight.clamp(1, Admission::RESERVED);
        let take = |from: &Arc<Semaphore>| Arc::clone(from).try_acquire_many_owned(weight as u32);
        let (own, common) = match take(&self.reserved) {
            Ok(reserved) => (reserved, None),
            Err(_) => (take(&self.beyond).ok()?, Some(self.common.try_take(&self.share, weight)?)),
        };
        Some(Permit::new(Some(own), common, &self.in_flight, boards))
    }
}

/// Keeps some boards counted as in flight until it is dropped.
pub(crate) struct Permit {
    _held: (Option<OwnedSemaphorePermit>, Option<Portion>),
    in_flight: Gauge,
    boards: i64,
}

impl Permit {
    fn new(
        own: Option<OwnedSemaphorePermit>,
        common: Option<Portion>,
        in_flight: &Gauge,
        boards: usize,
    ) -> Self {
        in_flight.inc_by(boards as i64);
        Self { _held: (own, common), in_flight: in_flight.clone(), boards: boards as i64 }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.in_flight.dec_by(self.boards);
    }
}
