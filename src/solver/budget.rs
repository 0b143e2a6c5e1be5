//! The clock and the cancellation of a search that runs without returning.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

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

/// Counts the processor time of the search's thread, so that a busy machine costs a board nothing.
pub(crate) struct Clock<'a, 'w> {
    watch: &'a mut Watch<'w>,
    allowed: Duration,
    started: ThreadTime,
    /// Reading a thread's time is a system call, and it cannot run out sooner than wall time does.
    last_read: Instant,
    left_at_last_read: Duration,
}

impl<'a, 'w> Clock<'a, 'w> {
    pub fn start(allowed: Duration, watch: &'a mut Watch<'w>) -> Self {
        let (started, last_read) = (ThreadTime::now(), Instant::now());
        Self { watch, allowed, started, last_read, left_at_last_read: allowed }
    }

    pub fn spent(&self) -> Duration {
        self.started.elapsed()
    }

    /// Polls the watch, and says whether any time is left.
    pub fn has_time(&mut self) -> Result<bool, Cancelled> {
        (self.watch)()?;
        if self.last_read.elapsed() >= self.left_at_last_read {
            self.last_read = Instant::now();
            self.left_at_last_read = self.allowed.saturating_sub(self.spent());
        }
        Ok(!self.left_at_last_read.is_zero())
    }

    pub(super) fn check(&mut self) -> Result<(), Stop> {
        let has_time = self.has_time().map_err(|Cancelled| Stop::Cancelled)?;
        if has_time { Ok(()) } else { Err(End::Limit(Limit::Time).into()) }
    }
}
