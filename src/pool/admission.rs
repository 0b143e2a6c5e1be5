//! Bounds on the boards in flight, for each stream and for the daemon.
//!
//! The unit is one plain 9x9 board; a board that takes more memory weighs more. Nobody waits here.
//! A stream that is refused has boards in flight, and asks again when their results have left.

use std::sync::Arc;

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(crate) struct Admission {
    shared: Arc<Semaphore>,
    per_stream: usize,
    in_flight: Gauge,
}

impl Admission {
    /// The weight that every stream may have in flight however full the daemon is, so that slow
    /// readers hold back only themselves. No single request for admission may be heavier.
    pub const RESERVED: usize = 2048;

    pub fn new(shared: usize, per_stream: usize, in_flight: Gauge) -> Self {
        Self { shared: Arc::new(Semaphore::new(shared)), per_stream, in_flight }
    }

    pub fn allowance(&self) -> Allowance {
        Allowance {
            reserved: Arc::new(Semaphore::new(Self::RESERVED)),
            beyond: Arc::new(Semaphore::new(self.per_stream.saturating_sub(Self::RESERVED))),
            shared: Arc::clone(&self.shared),
            in_flight: self.in_flight.clone(),
        }
    }

    /// Counts a unary call's board, which has a quota of its own.
    pub fn unary(&self) -> Permit {
        Permit::new([None, None], &self.in_flight, 1)
    }
}

/// One stream's share.
pub(crate) struct Allowance {
    reserved: Arc<Semaphore>,
    beyond: Arc<Semaphore>,
    shared: Arc<Semaphore>,
    in_flight: Gauge,
}

impl Allowance {
    pub fn try_admit(&self, boards: usize, weight: usize) -> Option<Permit> {
        let weight = weight.min(Admission::RESERVED) as u32;
        let take = |from: &Arc<Semaphore>| Arc::clone(from).try_acquire_many_owned(weight).ok();
        let held = match take(&self.reserved) {
            Some(reserved) => [Some(reserved), None],
            None => [Some(take(&self.beyond)?), Some(take(&self.shared)?)],
        };
        Some(Permit::new(held, &self.in_flight, boards))
    }
}

/// Keeps some boards counted as in flight until it is dropped.
pub(crate) struct Permit {
    _held: [Option<OwnedSemaphorePermit>; 2],
    in_flight: Gauge,
    boards: i64,
}

impl Permit {
    fn new(held: [Option<OwnedSemaphorePermit>; 2], in_flight: &Gauge, boards: usize) -> Self {
        in_flight.inc_by(boards as i64);
        Self { _held: held, in_flight: in_flight.clone(), boards: boards as i64 }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.in_flight.dec_by(self.boards);
    }
}
