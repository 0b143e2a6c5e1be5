//! The one policy for calls that fail: when to try again, after how long, and when to give up.
//!
//! A failure that cannot pass ends a job at once. So does the loss of every daemon, if none was
//! ever reached. Otherwise the job waits for `retry_for`.

use std::{
    collections::BTreeSet,
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use tokio::time::Instant;

use super::{daemon::Daemon, error::Error};

/// Whether a job still has a daemon.
#[derive(Debug)]
pub(super) struct Retry {
    retry_for: Duration,
    has_connected: bool,
    /// The ids of the daemons whose last call failed.
    failed: BTreeSet<usize>,
    /// Since when that has been all of them.
    lost_since: Option<Instant>,
}

/// What has befallen some work since its last result.
#[derive(Debug, Default)]
pub(super) struct Setbacks {
    breaks: usize,
    busy_since: Option<Instant>,
}

impl Retry {
    pub fn new(retry_for: Duration) -> Self {
        Self { retry_for, has_connected: false, failed: BTreeSet::new(), lost_since: None }
    }

    /// A daemon has taken a call.
    pub fn reached(&mut self, daemon: usize) {
        self.failed.remove(&daemon);
        (self.has_connected, self.lost_since) = (true, None);
    }

    /// A call to one of `daemons` has failed. An error means that the job gives up, which one that
    /// has no work for now need not do.
    pub fn failed(
        &mut self,
        daemon: usize,
        daemons: &[Daemon],
        has_work: bool,
        error: Error,
    ) -> Result<(), Error> {
        if !error.may_pass() {
            return Err(error);
        }
        self.failed.insert(daemon);
        self.failed.retain(|&id| daemons.iter().any(|daemon| daemon.id == id));
        self.has_connected |= error.is_busy();
        if !daemons.iter().all(|daemon| self.failed.contains(&daemon.id)) {
            return Ok(());
        }
        if !self.has_connected {
            return Err(error.led_by("cannot reach a daemon"));
        }
        let lost_since = self.lost_since.get_or_insert_with(Instant::now);
        if has_work && lost_since.elapsed() >= self.retry_for {
            return Err(error.led_by("no daemon is left"));
        }
        Ok(())
    }

    /// A call to one of `daemons` has broken while some work was next in line there. An error means
    /// that the job gives up.
    pub fn broke(
        &self,
        setbacks: &mut Setbacks,
        daemons: &[Daemon],
        error: &Error,
    ) -> Result<(), Error> {
        if !error.may_pass() {
            return Err(error.clone());
        }
        if error.is_busy() {
            let busy_since = setbacks.busy_since.get_or_insert_with(Instant::now);
            if busy_since.elapsed() >= self.retry_for {
                return Err(error.clone().led_by("every daemon refuses the same boards"));
            }
        } else {
            // One death can break it on each connection in turn. Far more than that is no accident.
            setbacks.breaks += 1;
            if setbacks.breaks > 2 * daemons.len() + 4 {
                return Err(error.clone().led_by("the same boards break every stream"));
            }
        }
        Ok(())
    }
}

/// Pauses that double, with jitter so that clients do not come back in step.
#[derive(Debug, Default)]
pub(super) struct Backoff {
    failures: u32,
}

impl Backoff {
    const FIRST: Duration = Duration::from_millis(50);
    pub const LONGEST: Duration = Duration::from_secs(2);

    pub fn next(&mut self) -> Duration {
        let pause = Self::LONGEST.min(Self::FIRST * (1 << self.failures));
        self.failures = 8.min(self.failures + 1);
        pause * (50 + (RandomState::new().hash_one(()) % 51) as u32) / 100
    }
}
