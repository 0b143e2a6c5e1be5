//! The worker threads, which give turns to the schedule's tasks.

use std::{
    io,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    lock::lock,
    memory::Account,
    schedule::{Entry, Schedule, Taken},
    turn::{Brief, Effort, Load, Progress, SLICE, Stopwatch, Turn},
};
use crate::metrics::{PoolMetrics, Work};

pub(super) struct Workers {
    pub schedule: Mutex<Schedule>,
    work_arrived: Condvar,
    load: Arc<Load>,
}

impl Workers {
    pub fn new(workers: usize, metrics: PoolMetrics) -> Arc<Self> {
        metrics.workers.set(workers as i64);
        let load = Load { workers, ready: AtomicUsize::new(0), busy: AtomicUsize::new(0), metrics };
        Arc::new(Self {
            schedule: Mutex::default(),
            work_arrived: Condvar::new(),
            load: Arc::new(load),
        })
    }

    pub fn start(self: &Arc<Self>) -> io::Result<()> {
        for index in 0..self.count() {
            let this = Arc::clone(self);
            thread::Builder::new().name(format!("worker-{index}")).spawn(move || this.work())?;
        }
        Ok(())
    }

    pub fn close(&self) {
        lock(&self.schedule).closed = true;
        self.work_arrived.notify_all();
    }

    pub fn count(&self) -> usize {
        self.load.workers
    }

    pub fn metrics(&self) -> &PoolMetrics {
        &self.load.metrics
    }

    /// Changes the schedule, and wakes a worker if it then has work. What the change gives is
    /// dropped outside the lock.
    pub fn update<R>(&self, change: impl FnOnce(&mut Schedule) -> R) -> R {
        let mut schedule = lock(&self.schedule);
        let result = change(&mut schedule);
        self.publish(schedule);
        result
    }

    pub fn must_queue(&self, account: &Account) -> bool {
        self.load.ready.load(Relaxed) > 0 && lock(&self.schedule).is_ahead(account.share())
    }

    pub fn at_once<T>(
        &self,
        account: &Account,
        work: Work,
        spent: Duration,
        search: impl FnOnce(&mut dyn Effort) -> T,
    ) -> T {
        let (began, metrics) = (Instant::now() - spent, &self.load.metrics.work);
        let mut stopwatch = Stopwatch { work, since: began };
        let found = search(&mut Brief { stopwatch: &mut stopwatch, metrics, began });
        let time = self.count_time(account, stopwatch, began..Instant::now());
        lock(&self.schedule).charge_client(account.share(), time);
        found
    }

    fn publish(&self, schedule: MutexGuard<'_, Schedule>) {
        let before = self.load.ready.swap(schedule.ready, Relaxed);
        self.metrics().queued_tasks.inc_by(schedule.ready as i64 - before as i64);
        let wake = schedule.ready > 0 && schedule.sleeping > 0;
        drop(schedule);
        if wake {
            self.work_arrived.notify_one();
        }
    }

    fn work(&self) {
        let mut last: Option<Turn> = None;
        let mut urgent_time = Duration::ZERO;
        // Urgent calls go first, but after a slice of them the others get a turn.
        while let Some(Taken { entry, is_urgent }) = self.next(last.as_ref(), urgent_time < SLICE) {
            let began = Instant::now();
            let continued = last
                .filter(|last| last.owner.id == entry.owner.id && began - last.slice_began < SLICE);
            let mut turn = Turn {
                owner: Arc::clone(&entry.owner),
                load: Arc::clone(&self.load),
                slice_began: continued.map_or(began, |last| last.slice_began),
                stopwatch: Stopwatch { work: entry.owner.work, since: began },
                ended: None,
            };
            let time = self.give_turn(entry, &mut turn, began);
            urgent_time = if is_urgent { urgent_time + time } else { Duration::ZERO };
            last = Some(turn);
        }
    }

    /// Runs a task, and gives the time that it took.
    fn give_turn(&self, mut entry: Entry, turn: &mut Turn, began: Instant) -> Duration {
        let metrics = self.metrics();
        let waited = entry.submitted.take().map(|submitted| began - submitted);
        if let Some(waited) = waited {
            metrics.queue_wait.observe(waited.as_secs_f64());
        }
        turn.owner.account.usage().begin_turn(began, waited.unwrap_or_default());
        self.load.busy.fetch_add(1, Relaxed);
        metrics.busy_workers.inc();
        let progress =
            catch_unwind(AssertUnwindSafe(|| entry.task.run(turn))).unwrap_or_else(|_| {
                turn.owner.fail();
                Progress::Done
            });
        let unfinished = Some(entry).filter(|_| progress == Progress::Yield);
        let ended = turn.ended.unwrap_or_else(Instant::now);
        let time = self.count_time(&turn.owner.account, turn.stopwatch, began..ended);
        self.load.busy.fetch_sub(1, Relaxed);
        metrics.busy_workers.dec();

        // This worker asks for a task next, and wakes another if more are ready.
        let mut schedule = lock(&self.schedule);
        schedule.charge(&turn.owner, time);
        let cancelled = unfinished.and_then(|entry| schedule.put_back(entry));
        drop(schedule);
        drop(cancelled);
        time
    }

    /// Adds a time to the totals of the daemon, the client and the call.
    fn count_time(
        &self,
        account: &Account,
        mut stopwatch: Stopwatch,
        time: Range<Instant>,
    ) -> Duration {
        stopwatch.switch(Work::Other, time.end, &self.metrics().work);
        let (began, time) = (time.start, time.end - time.start);
        self.metrics().busy_seconds.inc_by(time.as_secs_f64());
        account.share().count(|client| client.busy_seconds.inc_by(time.as_secs_f64()));
        account.usage().end_turn(began, time);
        time
    }

    /// Waits for a task, unless the pool closes.
    fn next(&self, last: Option<&Turn>, urgent_first: bool) -> Option<Taken> {
        let mut schedule = lock(&self.schedule);
        if let Some(last) = last.filter(|last| last.slice_began.elapsed() < SLICE) {
            schedule.resume(&last.owner);
        }
        while !schedule.closed {
            if let Some(taken) = schedule.take(urgent_first) {
                self.publish(schedule);
                return Some(taken);
            }
            schedule.sleeping += 1;
            schedule = self.work_arrived.wait(schedule).unwrap_or_else(PoisonError::into_inner);
            schedule.sleeping -= 1;
        }
        None
    }
}
