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

use super::{Class, Shared, Task, lock, schedule::Entry, seat::Seated};
use crate::solver::Watch;

/// One of the call's tasks panicked, or could not get a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Failed;

/// What the workers know of a call.
pub(super) struct Owner {
    pub id: u64,
    pub class: Class,
    pub cancelled: AtomicBool,
    failed: AtomicBool,
    waker: Mutex<Option<Waker>>,
}

impl Owner {
    pub fn fail(&self) {
        self.failed.store(true, Ordering::Release);
        self.wake();
    }

    fn wake(&self) {
        let waker = lock(&self.waker).take();
        waker.into_iter().for_each(Waker::wake);
    }
}

/// Submits tasks for a call, and sends it what they produce.
pub(crate) struct Sender<T> {
    shared: Arc<Shared>,
    owner: Arc<Owner>,
    /// Every value stands for admitted work, so admission bounds this.
    mailbox: Arc<Mutex<VecDeque<T>>>,
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        let Self { shared, owner, mailbox } = self;
        Self { shared: shared.clone(), owner: owner.clone(), mailbox: mailbox.clone() }
    }
}

impl<T> Sender<T> {
    pub fn send(&self, value: T) {
        lock(&self.mailbox).push_back(value);
        self.owner.wake();
    }

    pub fn submit(&self, task: impl Task) {
        self.enqueue(Box::new(task), false);
    }

    /// Submits work that runs in one call, and polls its watch at short intervals.
    pub fn submit_slow(&self, job: impl FnOnce(&mut Watch<'_>) + Send + 'static) {
        self.enqueue(Box::new(Seated::new(Box::new(job))), true);
    }

    fn enqueue(&self, task: Box<dyn Task>, needs_seat: bool) {
        let (owner, submitted) = (Arc::clone(&self.owner), Some(Instant::now()));
        self.shared
            .update(|schedule| schedule.submit(Entry { task, owner, submitted, needs_seat }));
    }
}

/// Receives what a call's tasks send. Dropping it cancels them all.
pub(crate) struct Call<T> {
    sender: Sender<T>,
}

impl<T> Call<T> {
    pub(super) fn open(shared: Arc<Shared>, class: Class) -> Self {
        let owner = Arc::new(Owner {
            id: lock(&shared.schedule).open(),
            class,
            cancelled: AtomicBool::new(false),
            failed: AtomicBool::new(false),
            waker: Mutex::new(None),
        });
        Self { sender: Sender { shared, owner, mailbox: Arc::default() } }
    }

    pub fn sender(&self) -> &Sender<T> {
        &self.sender
    }

    pub fn poll_recv(&mut self, cx: &Context<'_>) -> Poll<Result<T, Failed>> {
        let Sender { owner, mailbox, .. } = &self.sender;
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
        let Sender { shared, owner, .. } = &self.sender;
        owner.cancelled.store(true, Ordering::Relaxed);
        shared.update(|schedule| schedule.close(owner));
    }
}
