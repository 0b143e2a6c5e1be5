//! What the workers' time is spent on.

use std::{sync::atomic::AtomicU64, time::Duration};

use prometheus_client::{
    metrics::{counter::Counter, family::Family},
    registry::Registry,
};

use crate::puzzle::Question;

/// The value of the label `operation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    Solve,
    Validate,
    Generate,
    Explain,
    Parse,
    /// Unpacking requests, and translating JSON.
    Other,
    Question(Question),
}

impl Work {
    const PLAIN: [Self; 6] =
        [Self::Solve, Self::Validate, Self::Generate, Self::Explain, Self::Parse, Self::Other];
    const COUNT: usize = Self::PLAIN.len() + Question::ALL.len();

    pub fn all() -> impl Iterator<Item = Self> {
        Self::PLAIN.into_iter().chain(Question::ALL.map(Self::Question))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Solve => "solve",
            Self::Validate => "validate",
            Self::Generate => "generate",
            Self::Explain => "explain",
            Self::Parse => "parse",
            Self::Other => "other",
            Self::Question(question) => question.name(),
        }
    }

    /// Its position in [`Self::all`].
    fn index(self) -> usize {
        match self {
            Self::Solve => 0,
            Self::Validate => 1,
            Self::Generate => 2,
            Self::Explain => 3,
            Self::Parse => 4,
            Self::Other => 5,
            Self::Question(question) => Self::PLAIN.len() + question as usize,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct WorkMetrics {
    seconds: [Counter<f64, AtomicU64>; Work::COUNT],
    limits_reached: [Counter; Work::COUNT],
}

impl WorkMetrics {
    pub(super) fn register(registry: &mut Registry) -> Self {
        type ByOperation<M> = Family<[(&'static str, &'static str); 1], M>;
        let (seconds, limits_reached) = (ByOperation::default(), ByOperation::default());
        let mut this = Self::default();
        for work in Work::all() {
            let label = [("operation", work.name())];
            this.seconds[work.index()] = seconds.get_or_create_owned(&label);
            this.limits_reached[work.index()] = limits_reached.get_or_create_owned(&label);
        }
        registry.register("work_seconds", "The workers' time, by what it was for", seconds);
        registry.register("limits_reached", "Budgets of a board that ran out", limits_reached);
        this
    }

    pub fn spend(&self, work: Work, time: Duration) {
        self.seconds[work.index()].inc_by(time.as_secs_f64());
    }

    pub fn reach_limits(&self, work: Work, count: usize) {
        self.limits_reached[work.index()].inc_by(count as u64);
    }

    pub fn seconds(&self, work: Work) -> f64 {
        self.seconds[work.index()].get()
    }

    pub fn limits_reached(&self, work: Work) -> u64 {
        self.limits_reached[work.index()].get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_work_has_a_series_of_its_own() {
        assert!(Work::all().map(Work::index).eq(0..Work::COUNT));
    }
}
