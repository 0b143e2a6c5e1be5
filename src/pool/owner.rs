//! What the workers know of a call.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    task::Waker,
};

use super::{lock::lock, memory::Account};
use crate::metrics::Work;

pub(super) struct Owner {
    pub id: u64,
    pub work: Work,
    pub account: Account,
    /// Whether it has set a search aside.
    pub has_searches: AtomicBool,
    cancelled: AtomicBool,
    failed: AtomicBool,
    waker: Mutex<Option<Waker>>,
}

impl Owner {
    pub fn new(id: u64, work: Work, account: Account) -> Self {
        Self {
            id,
            work,
            account,
            has_searches: AtomicBool::new(false),
            cancelled: AtomicBool::new(false),
            failed: AtomicBool::new(false),
            waker: Mutex::new(None),
        }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::SeqCst);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::SeqCst)
    }

    pub fn fail(&self) {
        self.failed.store(true, Ordering::Release);
        self.wake();
    }

    pub fn has_failed(&self) -> bool {
        self.failed.load(Ordering::Acquire)
    }

    pub fn listen(&self, waker: &Waker) {
        *lock(&self.waker) = Some(waker.clone());
    }

    pub fn wake(&self) {
        let waker = lock(&self.waker).take();
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}
