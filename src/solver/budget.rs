//! The clock and the cancellation of a search that runs without returning.

use std::time::{Duration, Instant};

use super::{Limit, tally::End};

/// Nobody waits for the work any more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cancelled;

/// Polled at short intervals during a search. It may block, to let other work have the processor,
/// and that time does not count against the board.
pub(crate) type Watch<'a> = dyn FnMut() -> Result<(), Cancelled> + 'a;

/// Why a search unwinds before it has explored every branch.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stop {
    End(End),
    Cancelled,
}

impl From<End> for Stop {
    fn from(end: End) -> Self {
        Self::End(end)
    }
}

pub(super) struct Clock<'a, 'w> {
    watch: &'a mut Watch<'w>,
    allowed: Duration,
    spent: Duration,
    resumed: Instant,
}

impl<'a, 'w> Clock<'a, 'w> {
    pub fn start(allowed: Duration, watch: &'a mut Watch<'w>) -> Self {
        Self { watch, allowed, spent: Duration::ZERO, resumed: Instant::now() }
    }

    pub fn spent(&self) -> Duration {
        self.spent + self.resumed.elapsed()
    }

    pub fn check(&mut self) -> Result<(), Stop> {
        self.spent = self.spent();
        let watched = (self.watch)();
        self.resumed = Instant::now();
        watched.map_err(|Cancelled| Stop::Cancelled)?;
        if self.spent >= self.allowed { Err(End::Limit(Limit::Time).into()) } else { Ok(()) }
    }
}
