//! The one budget of every search that may take long.
//!
//! A search [checks](Budget::check) its budget at short intervals, and says what memory it is
//! [holding](Budget::holding). Its [`Host`] may then make it wait, or interrupt it.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::outcome::Limit;

/// The host does not want the search here and now. Nothing that it found counts. If anyone still
/// waits for it, it starts again later, and goes the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interrupted;

/// Why a search stops before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// One of the board's own limits ran out, and its result says so.
    Spent(Limit),
    Interrupted,
}

impl From<Interrupted> for Stop {
    fn from(Interrupted: Interrupted) -> Self {
        Self::Interrupted
    }
}

impl Stop {
    /// The limit that ran out, unless the search was interrupted.
    pub fn limit(self) -> Result<Limit, Interrupted> {
        match self {
            Self::Spent(limit) => Ok(limit),
            Self::Interrupted => Err(Interrupted),
        }
    }
}

/// Whoever lends a search the processor and its memory.
pub(crate) trait Host {
    /// Lets a search that holds this many bytes go on. It may block until other work has had its
    /// turn, or has made room.
    fn allow(&mut self, bytes: usize) -> Result<(), Interrupted>;
}

impl<F: FnMut(usize) -> Result<(), Interrupted>> Host for F {
    fn allow(&mut self, bytes: usize) -> Result<(), Interrupted> {
        self(bytes)
    }
}

/// The default has no host and no limit, so it never stops a search.
#[derive(Default)]
pub(crate) struct Budget<'a> {
    host: Option<&'a mut dyn Host>,
    held_bytes: usize,
    deadline: Option<Deadline>,
}

impl<'a> Budget<'a> {
    pub fn new(host: &'a mut dyn Host) -> Self {
        Self { host: Some(host), held_bytes: 0, deadline: None }
    }

    /// Says whether the search may go on. Call it at least a few times a millisecond.
    pub fn check(&mut self) -> Result<(), Stop> {
        self.pause()?;
        if self.deadline.as_mut().is_some_and(Deadline::has_passed) {
            return Err(Stop::Spent(Limit::Time));
        }
        Ok(())
    }

    /// Like [`Self::check`], for work that no timeout ends.
    pub fn pause(&mut self) -> Result<(), Interrupted> {
        match &mut self.host {
            Some(host) => host.allow(self.held_bytes),
            None => Ok(()),
        }
    }

    /// Runs a part of the search that holds this many more bytes, once there is room for them.
    pub fn holding<T, E: From<Interrupted>>(
        &mut self,
        bytes: usize,
        part: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.held_bytes += bytes;
        let result = self.pause().map_err(E::from).and_then(|()| part(self));
        self.held_bytes -= bytes;
        result
    }

    /// Runs a part of the search that may take the processor time that is `left`, and takes what
    /// it spent from that. A limit that is in force already holds too.
    pub fn within<T>(&mut self, left: &mut Duration, part: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, started) = (self.deadline, ThreadTime::now());
        let own_end = started.as_duration().saturating_add(*left);
        let end = outer.map_or(own_end, |outer| outer.end.min(own_end));
        self.deadline = Some(Deadline::new(end, started));
        let result = part(self);
        self.deadline = outer;
        *left = left.saturating_sub(started.elapsed());
        result
    }
}

/// A point in the processor time of the search's thread, so that waiting costs a board nothing.
#[derive(Clone, Copy)]
struct Deadline {
    end: Duration,
    /// Reading a thread's time is a system call, and it cannot run out sooner than wall time does.
    last_read: Instant,
    left_at_last_read: Duration,
}

impl Deadline {
    fn new(end: Duration, now: ThreadTime) -> Self {
        let left_at_last_read = end.saturating_sub(now.as_duration());
        Self { end, last_read: Instant::now(), left_at_last_read }
    }

    fn has_passed(&mut self) -> bool {
        if self.last_read.elapsed() >= self.left_at_last_read {
            *self = Self::new(self.end, ThreadTime::now());
        }
        self.left_at_last_read.is_zero()
    }
}
