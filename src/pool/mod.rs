//! The worker threads and the memory budget, and how clients and their calls share them.
//!
//! Work never holds a worker for long. A [`Task`] returns when its [`Turn`] is over, and the
//! [schedule] says whose turn is next. A search that keeps its state on the call stack runs on a
//! [seat], which makes it a task like any other.

mod admission;
mod call;
mod memory;
mod schedule;
mod seat;
mod share;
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
    time::Duration,
};

use self::schedule::Schedule;
pub(crate) use self::{
    admission::{Admission, Allowance, Permit},
    call::{Call, Class, Failed, Sender},
    memory::{Account, Memory, Reservation, Stage},
    seat::Needs,
    share::Share,
    worker::Turn,
};
use crate::metrics::PoolMetrics;

/// A turn's length while other tasks wait.
const SLICE: Duration = Duration::from_micros(500);

/// A piece of work that can be put aside and taken up again.
pub(crate) trait Task: Send + 'static {
    /// Works until it is done, or until [`Turn::is_over`].
    fn run(&mut self, turn: &Turn) -> Progress;
}

impl<F: FnMut(&Turn) -> Progress + Send + 'static> Task for F {
    fn run(&mut self, turn: &Turn) -> Progress {
        self(turn)
    }
}

/// How a task's turn ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Done,
    Yield,
}

/// A fixed number of threads, which stop when this is dropped.
pub(crate) struct Pool {
    shared: Arc<Shared>,
}

struct Shared {
    workers: usize,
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
            workers,
            schedule: Mutex::default(),
            work_arrived: Condvar::new(),
            ready: AtomicUsize::new(0),
            metrics,
        });
        let pool = Self { shared };
        for index in 0..workers {
            let shared = Arc::clone(&pool.shared);
            let worker = thread::Builder::new().name(format!("worker-{index}"));
            worker.spawn(move || worker::run(&shared))?;
        }
        Ok(pool)
    }

    pub fn workers(&self) -> usize {
        self.shared.workers
    }

    /// Opens a place in the schedule for one RPC, whose tasks send it values of type `T`.
    pub fn call<T: Send + 'static>(&self, account: &Account, class: Class) -> Call<T> {
        Call::open(Arc::clone(&self.shared), account.clone(), class)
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
        let before = self.ready.swap(schedule.ready, Ordering::Relaxed);
        self.metrics.queued_tasks.inc_by(schedule.ready as i64 - before as i64);
        let wake = schedule.ready > schedule.spinning && schedule.sleeping > 0;
        drop(schedule);
        if wake {
            self.work_arrived.notify_one();
        }
    }
}

/// Locks bookkeeping under which no task runs, so that a panic cannot leave it half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
