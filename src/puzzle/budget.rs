//! Keeps a search for deductions within a board's timeout, and under its worker's watch.

use std::time::Duration;

use super::{Pause, Stopped};
use crate::solver::{Cancelled, Clock, Watch};

/// The memory that a search for deductions can hold: its traces, at each of three depths, and the
/// inner chains that they keep. It takes longer than a moment to come near that.
pub(crate) const BYTES_AT_FIRST: usize = 4 << 20;
pub(crate) const MOST_BYTES: usize = 64 << 20;

/// What ends a search that nobody has cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spent {
    Time,
    Memory,
    Recursions,
}

/// Runs `search` for at most `allowed` processor time. Gives its result, and what was spent if it
/// was stopped.
pub(crate) fn within<T>(
    allowed: Duration,
    watch: &mut Watch<'_>,
    search: impl FnOnce(Pause<'_>) -> T,
) -> Result<(T, Spent), Cancelled> {
    let (mut clock, mut has_time) = (Clock::start(allowed, watch), Ok(true));
    let result = search(&mut || {
        has_time = clock.has_time();
        if has_time == Ok(true) { Ok(()) } else { Err(Stopped) }
    });
    Ok((result, if has_time? { Spent::Memory } else { Spent::Time }))
}
