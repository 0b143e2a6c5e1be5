//! What each client has used.

use std::sync::atomic::AtomicU64;

use prometheus_client::{
    metrics::{counter::Counter, family::Family},
    registry::Registry,
};

/// One client's totals, or one label's.
#[derive(Clone, Default)]
pub(crate) struct ClientMetrics {
    pub boards: Counter,
    pub busy_seconds: Counter<f64, AtomicU64>,
    pub rejected: Counter,
}

type ByClient<M> = Family<[(&'static str, String); 1], M>;

#[derive(Clone, Default)]
pub(crate) struct ClientLabels {
    boards: ByClient<Counter>,
    busy_seconds: ByClient<Counter<f64, AtomicU64>>,
    rejected: ByClient<Counter>,
}

impl ClientLabels {
    /// The label of every client that the operator has not named.
    pub const OTHER: &str = "other";

    pub(super) fn register(registry: &mut Registry) -> Self {
        let this = Self::default();
        let Self { boards, busy_seconds, rejected } = this.clone();
        registry.register("client_boards", "Boards answered for a client", boards);
        registry.register("client_busy_seconds", "A client's time on the workers", busy_seconds);
        registry.register("client_rejected", "A client's calls refused or cut short", rejected);
        this
    }

    /// The series of a name that needs no escaping.
    pub fn of(&self, name: &str) -> ClientMetrics {
        let label = [("client", name.to_owned())];
        ClientMetrics {
            boards: self.boards.get_or_create_owned(&label),
            busy_seconds: self.busy_seconds.get_or_create_owned(&label),
            rejected: self.rejected.get_or_create_owned(&label),
        }
    }
}
