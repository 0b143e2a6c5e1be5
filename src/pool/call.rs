//! One RPC's handle on the pool.

use std::{
    collections::VecDeque,
    future::poll_fn,
    sync::{Arc, Mutex},
    task::{Context, Poll},
    time::Instant,
};

use super::{
    lock::lock,
    memory::Account,
    owner::Owner,
    schedule::{Entry, Kind},
    seats::Seats,
    turn::{Effort, Task},
};
use crate::{metrics::Work, solver::Interrupted};

/// One of the call's tasks panicked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Failed;

/// Submits tasks for a call, and sends it what they produce.
pub(crate) struct Sender<T> {
    pub(super) owner: Arc<Owner>,
    seats: Arc<Seats>,
    /// Every value stands for admitted work, so admission bounds this.
    mailbox: Arc<Mutex<VecDeque<T>>>,
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        Self { owner: self.owner.clone(), seats: self.seats.clone(), mailbox: self.mailbox.clone() }
    }
}

impl<T> Sender<T> {
    pub fn account(&self) -> &Account {
        &self.owner.account
    }

    pub fn is_cancelled(&self) -> bool {
        self.owner.is_cancelled()
    }

    pub fn send(&self, value: T) {
        lock(&self.mailbox).push_back(value);
        self.owner.wake();
    }

    pub fn submit(&self, task: impl Task) {
        let (owner, submitted) = (Arc::clone(&self.owner), Some(Instant::now()));
        let entry = Entry { task: Box::new(task), owner, submitted, kind: Kind::Quick };
        self.seats.workers.update(|schedule| schedule.submit(entry));
    }

    /// Has a search run on a seat. If it must give way, it is called again later.
    pub fn set_aside(
        &self,
        search: impl FnMut(&mut dyn Effort) -> Result<(), Interrupted> + Send + 'static,
    ) {
        self.seats.submit(&self.owner, Box::new(search));
    }
}

/// Receives what a call's tasks send. Dropping it cancels them all.
pub(crate) struct Call<T> {
    sender: Sender<T>,
}

impl<T> Call<T> {
    pub(super) fn open(seats: Arc<Seats>, account: Account, work: Work) -> Self {
        let id = lock(&seats.workers.schedule).open();
        let owner = Arc::new(Owner::new(id, work, account));
        Self { sender: Sender { owner, seats, mailbox: Arc::default() } }
    }

    pub fn sender(&self) -> &Sender<T> {
        &self.sender
    }

    pub fn poll_recv(&mut self, cx: &Context<'_>) -> Poll<Result<T, Failed>> {
        let Sender { owner, mailbox, .. } = &self.sender;
        owner.listen(cx.waker());
        match lock(mailbox).pop_front() {
            Some(value) => Poll::Ready(Ok(value)),
            None if owner.has_failed() => Poll::Ready(Err(Failed)),
            None => Poll::Pending,
        }
    }

    pub async fn recv(&mut self) -> Result<T, Failed> {
        poll_fn(|cx| self.poll_recv(cx)).await
    }
}

impl<T> Drop for Call<T> {
    fn drop(&mut self) {
        let Sender { owner, seats, .. } = &self.sender;
        owner.cancel();
        seats.forget(owner);
        seats.workers.update(|schedule| schedule.close(owner));
    }
}
