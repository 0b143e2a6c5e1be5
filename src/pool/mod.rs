//! The worker threads and the memory budget, and how clients and their calls share them.
//!
//! Work never holds a worker for long. A [`Task`] returns when its [`Turn`] is over, and the
//! [schedule] says whose turn is next. A search that keeps its state on the call stack is tried
//! [briefly](Turn::briefly) where it is. If that is not enough, it is
//! [set aside](Sender::set_aside), and starts again on a [seat](seats), which makes it a task like
//! any other.

mod admission;
mod call;
mod lock;
mod memory;
mod owner;
mod schedule;
mod seating;
mod seats;
mod share;
mod stage;
#[cfg(test)]
mod tests;
mod threads;
mod turn;
mod usage;
mod workers;

use std::{io, sync::Arc, time::Duration};

pub(crate) use self::{
    admission::{Admission, Allowance, Permit},
    call::{Call, Failed, Sender},
    lock::lock,
    memory::{Account, Memory, Reservation},
    share::Share,
    stage::Stage,
    turn::{Effort, Progress, Task, Turn},
};
use self::{seats::Seats, workers::Workers};
use crate::metrics::{PoolMetrics, Work};

/// The threads that work for clients. They stop when this is dropped.
pub(crate) struct Pool {
    workers: Arc<Workers>,
    seats: Arc<Seats>,
}

impl Pool {
    pub fn start(workers: usize, memory: Arc<Memory>, metrics: PoolMetrics) -> io::Result<Self> {
        let workers = Workers::new(workers, metrics);
        let pool = Self { seats: Seats::start(Arc::clone(&workers), memory)?, workers };
        pool.workers.start()?;
        Ok(pool)
    }

    pub fn workers(&self) -> usize {
        self.workers.count()
    }

    /// Opens a place in the schedule for one RPC, whose tasks send it values of type `T`. Their
    /// time counts as this `work`, until they say otherwise.
    pub fn call<T: Send + 'static>(&self, account: &Account, work: Work) -> Call<T> {
        Call::open(Arc::clone(&self.seats), account.clone(), work)
    }

    /// Whether a client has had more time than one that waits for a worker. It must then do no work
    /// outside the pool.
    pub fn must_queue(&self, account: &Account) -> bool {
        self.workers.must_queue(account)
    }

    /// Tries a search briefly on the calling thread. Its client is charged as for a turn, with the
    /// time that it has `spent` on this thread already.
    pub fn at_once<T>(
        &self,
        account: &Account,
        work: Work,
        spent: Duration,
        search: impl FnOnce(&mut dyn Effort) -> T,
    ) -> T {
        self.workers.at_once(account, work, spent, search)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.workers.close();
        self.seats.close();
    }
}
