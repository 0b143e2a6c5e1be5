//! A task's time on a worker, and what that time is for.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use super::owner::Owner;
use crate::{
    metrics::{PoolMetrics, Work, WorkMetrics},
    solver::{Host, Interrupted},
};

/// A turn's length while other tasks wait.
pub(super) const SLICE: Duration = Duration::from_micros(500);

/// A turn's length while no other task waits. Results and metrics move between turns.
const LONG_SLICE: Duration = Duration::from_millis(20);

/// How long a search is tried within a turn: about what it costs to give it a seat.
const BRIEF: Duration = Duration::from_micros(150);

/// The memory that a search may hold without a seat. Each thread tries one at a time, so this is
/// a part of the process's own.
pub(super) const BRIEF_BYTES: usize = 1 << 20;

/// A piece of work that can return, and be taken up again.
pub(crate) trait Task: Send + 'static {
    /// Works until it is done, or until [`Turn::is_over`].
    fn run(&mut self, turn: &mut Turn) -> Progress;
}

impl<F: FnMut(&mut Turn) -> Progress + Send + 'static> Task for F {
    fn run(&mut self, turn: &mut Turn) -> Progress {
        self(turn)
    }
}

/// How a task's turn ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Done,
    Yield,
}

/// The host of a search that cannot return until it is done.
pub(crate) trait Effort: Host {
    /// Says what the search's time is for from now on.
    fn work_on(&mut self, work: Work);

    /// The time that the search has had, in this attempt and any before it.
    fn worked(&self) -> Duration;
}

/// How busy the workers are, to read without a lock.
pub(super) struct Load {
    pub workers: usize,
    /// The tasks that could run now.
    pub ready: AtomicUsize,
    /// The workers that are in a turn.
    pub busy: AtomicUsize,
    pub metrics: PoolMetrics,
}

/// Counts time as one kind of work after another.
#[derive(Clone, Copy)]
pub(super) struct Stopwatch {
    pub work: Work,
    pub since: Instant,
}

impl Stopwatch {
    /// Counts the time up to `now`, and goes on with `work`.
    pub fn switch(&mut self, work: Work, now: Instant, metrics: &WorkMetrics) {
        metrics.spend(self.work, now - self.since);
        *self = Self { work, since: now };
    }
}

#[derive(Clone)]
pub(crate) struct Turn {
    pub(super) owner: Arc<Owner>,
    pub(super) load: Arc<Load>,
    /// A call's next task may have the rest of a slice that its last one did not need.
    pub(super) slice_began: Instant,
    pub(super) stopwatch: Stopwatch,
    /// When a seat gave the turn back. Nobody works while the worker wakes up again.
    pub(super) ended: Option<Instant>,
}

impl Turn {
    pub fn is_over(&self) -> bool {
        let others_wait = self.load.ready.load(Relaxed) > 0;
        let length = if others_wait { SLICE } else { LONG_SLICE };
        self.owner.is_cancelled() || self.slice_began.elapsed() >= length
    }

    pub fn all_workers_are_busy(&self) -> bool {
        self.load.busy.load(Relaxed) >= self.load.workers
    }

    /// Tries a search on the worker's own stack. It is interrupted unless it is short and small.
    pub fn briefly<T>(&mut self, search: impl FnOnce(&mut dyn Effort) -> T) -> T {
        let (own_work, metrics) = (self.stopwatch.work, &self.load.metrics.work);
        let (stopwatch, began) = (&mut self.stopwatch, Instant::now());
        let found = search(&mut Brief { stopwatch, metrics, began });
        if self.stopwatch.work != own_work {
            self.stopwatch.switch(own_work, Instant::now(), metrics);
        }
        found
    }
}

/// Hosts a search on a thread that has other things to do.
pub(super) struct Brief<'a> {
    pub stopwatch: &'a mut Stopwatch,
    pub metrics: &'a WorkMetrics,
    pub began: Instant,
}

impl Host for Brief<'_> {
    fn allow(&mut self, bytes: usize) -> Result<(), Interrupted> {
        if bytes > BRIEF_BYTES || self.worked() >= BRIEF { Err(Interrupted) } else { Ok(()) }
    }
}

impl Effort for Brief<'_> {
    fn work_on(&mut self, work: Work) {
        self.stopwatch.switch(work, Instant::now(), self.metrics);
    }

    fn worked(&self) -> Duration {
        self.began.elapsed()
    }
}
