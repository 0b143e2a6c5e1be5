//! The worker threads, and how calls share them.
//!
//! Work never holds a worker for long. A [`Task`] returns when its [`Turn`] is over, and the calls
//! that have work take turns. A search that keeps its state on the call stack runs on a
//! [seat](seat), which makes it a task like any other.

mod admission;
mod call;
mod schedule;
mod seat;
#[cfg(test)]
mod tests;
mod worker;

use std::{
    io,
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use self::schedule::Schedule;
pub(crate) use self::{
    admission::{Admission, Allowance, Permit},
    call::{Call, Failed, Sender},
    schedule::Class,
    worker::Turn,
};
use crate::metrics::PoolMetrics;

/// A piece of work that can be put aside and taken up again.
pub(crate) trait Task: Send + 'static {
    /// Works until it is done, or until [`Turn::is_over`].
    fn run(&mut self, turn: &Turn) -> Step;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Done,
    Yield,
}

/// A fixed number of threads, which stop when this is dropped.
pub(crate) struct Pool {
    shared: Arc<Shared>,
    workers: usize,
}

struct Shared {
    schedule: Mutex<Schedule>,
    work_arrived: Condvar,
    /// The schedule's count of tasks that could run now, to read without its lock.
    ready: AtomicUsize,
    metrics: PoolMetrics,
}

impl Pool {
    pub fn start(workers: usize, metrics: PoolMetrics) -> io::Result<Self> {
        metrics.workers.set(workers as i64);
        let shared = Arc::new(Shared {
            schedule: Mutex::new(Schedule::new(workers)),
            work_arrived: Condvar::new(),
            ready: AtomicUsize::new(0),
            metrics,
        });
        let pool = Self { shared, workers };
        for index in 0..workers {
            let shared = Arc::clone(&pool.shared);
            thread::Builder::new().name(format!("worker-{index}")).spawn(|| worker::run(shared))?;
        }
        Ok(pool)
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    /// Opens a place in the schedule for one RPC, whose tasks send it values of type `T`.
    pub fn call<T: Send + 'static>(&self, class: Class) -> Call<T> {
        Call::open(Arc::clone(&self.shared), class)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        lock(&self.shared.schedule).closed = true;
        self.shared.work_arrived.notify_all();
    }
}

impl Shared {
    /// Changes the schedule, and wakes a worker if it then has work.
    fn update<R>(&self, change: impl FnOnce(&mut Schedule) -> R) -> R {
        let mut schedule = lock(&self.schedule);
        let result = change(&mut schedule);
        self.publish(schedule);
        result
    }

    fn publish(&self, schedule: MutexGuard<'_, Schedule>) {
        self.ready.store(schedule.ready, Ordering::Relaxed);
        self.metrics.queued_tasks.set((schedule.ready + schedule.unseated) as i64);
        let wake = schedule.ready > schedule.spinning && schedule.sleeping > 0;
        drop(schedule);
        if wake {
            self.work_arrived.notify_one();
        }
    }
}

/// No task runs under these locks, so a panic cannot leave their contents half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
