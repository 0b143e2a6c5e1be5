//! A worker's loop, and the turns that it gives to tasks.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, PoisonError, atomic::Ordering},
    thread,
    time::{Duration, Instant},
};

use super::{Class, Progress, SLICE, Shared, call::Owner, lock, schedule::Entry};

/// A turn's length while no other task waits. Results and metrics move between turns.
const LONG_SLICE: Duration = Duration::from_millis(20);

/// How long a worker stays awake after a unary call. Waking a thread takes longer than solving
/// most boards.
const LINGER: Duration = Duration::from_micros(200);

/// A task's time on a worker.
#[derive(Clone)]
pub(crate) struct Turn {
    owner: Arc<Owner>,
    began: Instant,
}

impl Turn {
    pub fn is_over(&self) -> bool {
        let others_wait = self.owner.shared.ready.load(Ordering::Relaxed) > 0;
        self.owner.is_cancelled() || self.elapsed() >= if others_wait { SLICE } else { LONG_SLICE }
    }

    pub fn all_workers_are_busy(&self) -> bool {
        let shared = &self.owner.shared;
        shared.metrics.busy_workers.get() >= shared.workers as i64
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Fails the task's call.
    pub(super) fn fail(&self) {
        self.owner.fail();
    }
}

pub(super) fn run(shared: &Shared) {
    let mut last: Option<Turn> = None;
    let mut urgent_time = Duration::ZERO;
    // Urgent calls go first, but after a slice of them the others get a turn.
    while let Some((entry, is_urgent)) = next(shared, last.as_ref(), urgent_time < SLICE) {
        let began = Instant::now();
        let continued =
            last.filter(|last| last.owner.id == entry.owner.id && began - last.began < SLICE);
        let turn = continued.unwrap_or_else(|| Turn { owner: Arc::clone(&entry.owner), began });
        let time = give_turn(shared, entry, &turn, began);
        urgent_time = if is_urgent { urgent_time + time } else { Duration::ZERO };
        last = Some(turn);
    }
}

/// Runs a task, and gives the time that it took.
fn give_turn(shared: &Shared, mut entry: Entry, turn: &Turn, began: Instant) -> Duration {
    let metrics = &shared.metrics;
    if let Some(submitted) = entry.submitted.take() {
        metrics.queue_wait.observe((began - submitted).as_secs_f64());
    }
    metrics.busy_workers.inc();
    let progress = catch_unwind(AssertUnwindSafe(|| entry.task.run(turn))).unwrap_or_else(|_| {
        turn.fail();
        Progress::Done
    });
    let unfinished = Some(entry).filter(|_| progress == Progress::Yield);
    let time = began.elapsed();
    metrics.busy_workers.dec();
    metrics.busy_seconds.inc_by(time.as_secs_f64());
    turn.owner.account.share().count(|client| client.busy_seconds.inc_by(time.as_secs_f64()));

    // This worker asks for a task next, and wakes another if more are ready.
    let mut schedule = lock(&shared.schedule);
    schedule.charge(&turn.owner, time);
    let cancelled = unfinished.and_then(|entry| schedule.put_back(entry));
    drop(schedule);
    drop(cancelled);
    time
}

/// Waits for a task, unless the pool closes.
fn next(shared: &Shared, last: Option<&Turn>, urgent_first: bool) -> Option<(Entry, bool)> {
    let mut schedule = lock(&shared.schedule);
    if let Some(last) = last.filter(|last| last.elapsed() < SLICE) {
        schedule.resume(&last.owner);
    }
    let mut may_linger = last.is_some_and(|last| last.owner.class == Class::Unary);
    while !schedule.closed {
        if let Some(taken) = schedule.take(urgent_first) {
            shared.publish(schedule);
            return Some(taken);
        }
        if std::mem::take(&mut may_linger) && schedule.spinning == 0 {
            schedule.spinning += 1;
            shared.publish(schedule);
            let since = Instant::now();
            while shared.ready.load(Ordering::Relaxed) == 0 && since.elapsed() < LINGER {
                thread::yield_now();
            }
            schedule = lock(&shared.schedule);
            schedule.spinning -= 1;
        } else {
            schedule.sleeping += 1;
            schedule = shared.work_arrived.wait(schedule).unwrap_or_else(PoisonError::into_inner);
            schedule.sleeping -= 1;
        }
    }
    None
}
