//! One RPC's handle on the pool.

use std::{
    collections::VecDeque,
    future::poll_fn,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll, Waker},
    time::Instant,
};

use super::{
    Account, Shared, Task, lock,
    schedule::Entry,
    seat::{Needs, Seats},
};
use crate::solver::{Cancelled, Watch};

/// One of the call's tasks panicked, or could not get a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Failed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// Its caller's next call tends to follow at once, so a worker stays awake for it.
    Unary,
    Stream,
}

/// What the workers know of a call.
pub(super) struct Owner {
    pub id: u64,
    pub class: Class,
    pub shared: Arc<Shared>,
    pub account: Account,
    pub seats: Seats,
    cancelled: AtomicBool,
    failed: AtomicBool,
    waker: Mutex<Option<Waker>>,
}

impl Owner {
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::SeqCst)
    }

    pub fn fail(&self) {
        self.failed.store(true, Ordering::Release);
        self.wake();
    }

    pub fn enqueue(self: &Arc<Self>, task: Box<dyn Task>, is_slow: bool) {
        let (owner, submitted) = (Arc::clone(self), Some(Instant::now()));
        self.shared.update(|schedule| schedule.submit(Entry { task, owner, submitted, is_slow }));
    }

    fn wake(&self) {
        let waker = lock(&self.waker).take();
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

/// Submits tasks for a call, and sends it what they produce.
pub(crate) struct Sender<T> {
    owner: Arc<Owner>,
    /// Every value stands for admitted work, so admission bounds this.
    mailbox: Arc<Mutex<VecDeque<T>>>,
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        Self { owner: self.owner.clone(), mailbox: self.mailbox.clone() }
    }
}

impl<T> Sender<T> {
    pub fn account(&self) -> &Account {
        &self.owner.account
    }

    pub fn send(&self, value: T) {
        lock(&self.mailbox).push_back(value);
        self.owner.wake();
    }

    pub fn submit(&self, task: impl Task) {
        self.owner.enqueue(Box::new(task), false);
    }

    /// Submits work that runs in one call, and polls its watch at short intervals. If memory is
    /// short, the watch may cancel it, and it is then started again later.
    pub fn submit_slow(
        &self,
        needs: Needs,
        search: impl FnMut(&mut Watch<'_>) -> Result<(), Cancelled> + Send + 'static,
    ) {
        Seats::submit(&self.owner, needs, Box::new(search));
    }
}

/// Receives what a call's tasks send. Dropping it cancels them all.
pub(crate) struct Call<T> {
    sender: Sender<T>,
}

impl<T> Call<T> {
    pub(super) fn open(shared: Arc<Shared>, account: Account, class: Class) -> Self {
        let id = lock(&shared.schedule).open();
        let owner = Arc::new(Owner {
            id,
            class,
            shared,
            account,
            seats: Seats::default(),
            cancelled: AtomicBool::new(false),
            failed: AtomicBool::new(false),
            waker: Mutex::new(None),
        });
        Self { sender: Sender { owner, mailbox: Arc::default() } }
    }

    pub fn sender(&self) -> &Sender<T> {
        &self.sender
    }

    #[cfg(test)]
    pub(super) fn owner(&self) -> &Owner {
        &self.sender.owner
    }

    pub fn poll_recv(&mut self, cx: &Context<'_>) -> Poll<Result<T, Failed>> {
        let Sender { owner, mailbox } = &self.sender;
        *lock(&owner.waker) = Some(cx.waker().clone());
        match lock(mailbox).pop_front() {
            Some(value) => Poll::Ready(Ok(value)),
            None if owner.failed.load(Ordering::Acquire) => Poll::Ready(Err(Failed)),
            None => Poll::Pending,
        }
    }

    pub async fn recv(&mut self) -> Result<T, Failed> {
        poll_fn(|cx| self.poll_recv(cx)).await
    }
}

impl<T> Drop for Call<T> {
    fn drop(&mut self) {
        let owner = &self.sender.owner;
        owner.cancelled.store(true, Ordering::SeqCst);
        owner.seats.clear();
        owner.shared.update(|schedule| schedule.close(owner));
    }
}
