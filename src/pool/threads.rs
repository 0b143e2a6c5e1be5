//! The threads of the seats. They start when they are needed, and end when they are not.

use std::{
    collections::VecDeque,
    io,
    sync::{Arc, Condvar, Mutex, PoisonError},
    thread,
    time::Duration,
};

use super::lock::lock;

/// An idle thread ends after this long, and the allocator then takes back what it had freed.
const IDLE_TIME: Duration = Duration::from_secs(1);

/// It must not panic.
type Job = Box<dyn FnOnce() + Send>;

pub(super) struct Threads {
    limit: usize,
    state: Mutex<State>,
    job_arrived: Condvar,
}

#[derive(Default)]
struct State {
    /// Each has a seat, so the seats bound this.
    jobs: VecDeque<Job>,
    threads: usize,
    idle: usize,
    /// Whether the system refused the last thread.
    is_refused: bool,
    is_closed: bool,
}

impl Threads {
    /// Starts the one thread that stays, so that every job runs even if the system gives no more.
    pub fn start(limit: usize) -> io::Result<Arc<Self>> {
        let state = Mutex::new(State { threads: 1, ..State::default() });
        let this = Arc::new(Self { limit, state, job_arrived: Condvar::new() });
        this.spawn()?;
        Ok(this)
    }

    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.job_arrived.notify_all();
    }

    /// Runs a job on an idle thread or a new one, or else on the next that is free.
    pub fn run(self: &Arc<Self>, job: Job) {
        let mut state = lock(&self.state);
        state.jobs.push_back(job);
        if state.jobs.len() <= state.idle || state.threads == self.limit {
            drop(state);
            return self.job_arrived.notify_one();
        }
        let spawned = self.spawn();
        if let Err(error) = &spawned
            && !state.is_refused
        {
            let threads = state.threads;
            tracing::warn!(%error, threads, "cannot start another thread, so slow searches wait");
        }
        state.is_refused = spawned.is_err();
        state.threads += usize::from(spawned.is_ok());
    }

    fn spawn(self: &Arc<Self>) -> io::Result<()> {
        let this = Arc::clone(self);
        let serve = move || {
            while let Some(job) = this.next() {
                job();
            }
        };
        thread::Builder::new().name("seat".to_owned()).spawn(serve).map(drop)
    }

    /// Waits for a job, unless the thread is to end.
    fn next(&self) -> Option<Job> {
        let (mut state, mut has_idled) = (lock(&self.state), false);
        loop {
            if let Some(job) = state.jobs.pop_front() {
                return Some(job);
            }
            if state.is_closed || has_idled && state.threads > 1 {
                state.threads -= 1;
                return None;
            }
            state.idle += 1;
            let waited = self.job_arrived.wait_timeout(state, IDLE_TIME);
            let (woken, timeout) = waited.unwrap_or_else(PoisonError::into_inner);
            (state, has_idled) = (woken, timeout.timed_out());
            state.idle -= 1;
        }
    }
}
