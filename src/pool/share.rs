//! One client, as everything that is shared among clients knows it.

use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::stage::Stage;
use crate::metrics::ClientMetrics;

pub(crate) struct Share {
    pub id: u64,
    pub name: String,
    weight: AtomicU32,
    /// This client's own totals, and those of its label, which it may have in common with others.
    totals: [ClientMetrics; 2],
    /// Its time on the workers over its weight. It changes under the schedule's lock.
    pub(super) virtual_nanos: AtomicU64,
    /// Its reservations at each stage. They change under the budget's lock.
    pub(super) memory: [AtomicUsize; Stage::COUNT],
}

impl Share {
    pub fn new(name: String, labelled: ClientMetrics) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            name,
            weight: AtomicU32::new(1),
            totals: [ClientMetrics::default(), labelled],
            virtual_nanos: AtomicU64::new(0),
            memory: Default::default(),
        }
    }

    pub fn weight(&self) -> u32 {
        self.weight.load(Relaxed)
    }

    pub fn set_weight(&self, weight: u32) {
        self.weight.store(weight, Relaxed);
    }

    pub fn memory(&self) -> usize {
        self.memory.iter().map(|held| held.load(Relaxed)).sum()
    }

    pub fn totals(&self) -> &ClientMetrics {
        &self.totals[0]
    }

    /// Adds to the client's totals and to its label's.
    pub fn count<R>(&self, add: impl Fn(&ClientMetrics) -> R) {
        for totals in &self.totals {
            add(totals);
        }
    }
}
