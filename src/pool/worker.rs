//! A worker's loop, and the turns that it gives to tasks.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, PoisonError, atomic::Ordering},
    thread,
    time::{Duration, Instant},
};

use super::{Class, Shared, Step, call::Owner, lock, schedule::Entry};

/// A turn's length while other tasks wait.
const SLICE: Duration = Duration::from_micros(500);

/// A turn's length while none does. Results and metrics move between turns.
const LONG_SLICE: Duration = Duration::from_millis(20);

/// How long a worker stays awake after a unary call. Waking a thread takes longer than solving
/// most boards, and a caller's next call tends to follow at once.
const LINGER: Duration = Duration::from_micros(200);

/// A task's time on a worker.
#[derive(Clone)]
pub(crate) struct Turn {
    shared: Arc<Shared>,
    owner: Arc<Owner>,
    began: Instant,
}

impl Turn {
    pub fn is_over(&self) -> bool {
        let others_wait = self.shared.ready.load(Ordering::Relaxed) > 0;
        self.owner.cancelled.load(Ordering::Relaxed)
            || self.began.elapsed() >= if others_wait { SLICE } else { LONG_SLICE }
    }

    /// Fails the task's call.
    pub(super) fn fail(&self) {
        self.owner.fail();
    }
}

pub(super) fn run(shared: Arc<Shared>) {
    let mut last: Option<Turn> = None;
    let mut urgent_time = Duration::ZERO;
    // Urgent calls go first, but after a slice of them the others get a turn.
    while let Some((entry, is_urgent)) = next(&shared, last.as_ref(), urgent_time < SLICE) {
        let began = Instant::now();
        let continued =
            last.filter(|last| last.owner.id == entry.owner.id && began - last.began < SLICE);
        let turn = continued.unwrap_or_else(|| Turn {
            shared: Arc::clone(&shared),
            owner: Arc::clone(&entry.owner),
            began,
        });
        give_turn(&shared, entry, &turn, began);
        urgent_time = if is_urgent { urgent_time + began.elapsed() } else { Duration::ZERO };
        last = Some(turn);
    }
}

fn give_turn(shared: &Shared, mut entry: Entry, turn: &Turn, began: Instant) {
    let metrics = &shared.metrics;
    if let Some(submitted) = entry.submitted.take() {
        metrics.queue_wait.observe((began - submitted).as_secs_f64());
    }
    metrics.busy_workers.inc();
    let step = catch_unwind(AssertUnwindSafe(|| entry.task.run(turn))).unwrap_or_else(|_| {
        turn.fail();
        Step::Done
    });
    metrics.busy_workers.dec();
    metrics.busy_seconds.inc_by(began.elapsed().as_secs_f64());

    // This worker asks for a task next, and wakes another if more are ready.
    match step {
        Step::Yield => lock(&shared.schedule).put_back(entry),
        Step::Done if entry.needs_seat => lock(&shared.schedule).free_seat(&entry.owner),
        Step::Done => {}
    }
}

/// Waits for a task, unless the pool closes.
fn next(shared: &Shared, last: Option<&Turn>, urgent_first: bool) -> Option<(Entry, bool)> {
    let mut schedule = lock(&shared.schedule);
    if let Some(last) = last.filter(|last| last.began.elapsed() < SLICE) {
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
