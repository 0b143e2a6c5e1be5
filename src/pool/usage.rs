//! What one call has had of the workers.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use super::lock::lock;

#[derive(Default)]
pub(crate) struct Usage(Mutex<Times>);

#[derive(Default)]
struct Times {
    waited: Duration,
    /// In the turns that have ended.
    worked: Duration,
    /// When each turn that is under way began. A call may end on the result of one of these.
    under_way: Vec<Instant>,
}

impl Usage {
    /// The time that its tasks waited for their first turns, added up.
    pub fn queue_wait(&self) -> Duration {
        lock(&self.0).waited
    }

    pub fn worker_time(&self) -> Duration {
        let times = lock(&self.0);
        times.worked + times.under_way.iter().map(Instant::elapsed).sum::<Duration>()
    }

    pub(super) fn begin_turn(&self, began: Instant, waited: Duration) {
        let mut times = lock(&self.0);
        times.waited += waited;
        times.under_way.push(began);
    }

    pub(super) fn end_turn(&self, began: Instant, length: Duration) {
        let mut times = lock(&self.0);
        if let Some(place) = times.under_way.iter().position(|&turn| turn == began) {
            times.under_way.swap_remove(place);
        }
        times.worked += length;
    }
}
