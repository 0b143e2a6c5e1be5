//! The log's lines about boards that take long. They never hold a board's cells.

use std::{
    mem,
    sync::Mutex,
    time::{Duration, Instant},
};

use super::policy::Label;
use crate::{metrics::Work, pool::lock};

/// The lines that may come at once, and the time in which one more is earned.
const BURST: u32 = 20;
const INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct SlowBoardLog {
    pub threshold: Duration,
    rate: Mutex<Rate>,
}

pub(super) struct SlowLine<'a> {
    pub id: &'a str,
    /// The board's position in its call.
    pub index: u64,
    pub work: Work,
    pub outcome: &'a str,
    /// Unless its search was cut short.
    pub recursions: Option<u64>,
    pub time: Duration,
}

impl SlowBoardLog {
    pub fn new(threshold: Duration) -> Self {
        Self { threshold, rate: Mutex::new(Rate { rested_at: Instant::now(), left_out: 0 }) }
    }

    pub fn write(&self, call: &Label, client: &str, line: &SlowLine<'_>) {
        let Some(left_out) = lock(&self.rate).admit(Instant::now()) else { return };
        tracing::warn!(
            parent: &call.span(Some(client)),
            id = line.id,
            index = line.index,
            operation = line.work.name(),
            outcome = line.outcome,
            recursions = line.recursions,
            seconds = line.time.as_secs_f64(),
            left_out = Some(left_out).filter(|&lines| lines > 0),
            "slow board"
        );
    }
}

struct Rate {
    /// When a whole burst is earned again.
    rested_at: Instant,
    left_out: u64,
}

impl Rate {
    /// If a line may be written now, gives the number left out since the last.
    fn admit(&mut self, now: Instant) -> Option<u64> {
        let rested_at = self.rested_at.max(now) + INTERVAL;
        if rested_at > now + BURST * INTERVAL {
            self.left_out += 1;
            return None;
        }
        self.rested_at = rested_at;
        Some(mem::take(&mut self.left_out))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_a_steady_rate_and_the_lines_left_out_are_counted() {
        let start = Instant::now();
        let mut rate = Rate { rested_at: start, left_out: 0 };
        assert_eq!((0..100).filter_map(|_| rate.admit(start)).count(), 20);
        assert_eq!([(); 2].map(|()| rate.admit(start + INTERVAL)), [Some(80), None]);
    }
}
