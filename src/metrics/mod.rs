//! Typed handles on the daemon's metrics. No label takes a value that a caller chooses.

mod boards;
mod clients;
mod process;
mod rpc;
mod work;

use std::sync::{Arc, atomic::AtomicU64};

use prometheus_client::{
    encoding::{prometheus_text, text},
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

pub(crate) use self::{
    boards::{BoardMetrics, Counts},
    clients::{ClientLabels, ClientMetrics},
    rpc::{Method, RpcMetrics},
    work::{Work, WorkMetrics},
};
use crate::solver::InstructionSet;

type Labels<const N: usize> = [(&'static str, &'static str); N];

/// Why a call or a connection was refused or cut short.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rejection {
    UnaryCalls,
    Streams,
    Probes,
    Watches,
    Connections,
    MessageSize,
    BoardsPerMessage,
    Stalled,
    Unauthenticated,
    TlsHandshake,
    ShuttingDown,
    Memory,
    Displaced,
    NotGrpc,
    Origin,
    Host,
}

impl Rejection {
    /// The labels, in the order of the variants.
    const REASONS: [&str; 16] = [
        "unary_calls",
        "streams",
        "probes",
        "watches",
        "connections",
        "message_size",
        "boards_per_message",
        "stalled",
        "unauthenticated",
        "tls_handshake",
        "shutting_down",
        "memory",
        "displaced",
        "not_grpc",
        "origin",
        "host",
    ];
}

#[derive(Clone)]
pub(crate) struct PoolMetrics {
    pub workers: Gauge,
    pub busy_workers: Gauge,
    pub busy_seconds: Counter<f64, AtomicU64>,
    pub queued_tasks: Gauge,
    pub queue_wait: Histogram,
    pub work: WorkMetrics,
}

impl Default for PoolMetrics {
    fn default() -> Self {
        Self {
            workers: Gauge::default(),
            busy_workers: Gauge::default(),
            busy_seconds: Counter::default(),
            queued_tasks: Gauge::default(),
            queue_wait: Histogram::new(exponential_buckets(16e-6, 4.0, 12)),
            work: WorkMetrics::default(),
        }
    }
}

pub(crate) struct Metrics {
    pub boards: Arc<BoardMetrics>,
    pub rpc: RpcMetrics,
    pub pool: PoolMetrics,
    pub boards_in_flight: Gauge,
    pub open_streams: Gauge,
    pub open_connections: Gauge,
    pub memory_reserved: Gauge,
    pub clients: ClientLabels,
    pub certificate_expiry: Gauge,
    rejected: [Counter; Rejection::REASONS.len()],
    registry: Registry,
}

impl Metrics {
    pub fn new(instruction_set: InstructionSet, has_tls: bool) -> Self {
        let mut registry = Registry::default();
        let rpc = RpcMetrics::register(&mut registry);
        let boards = Arc::new(BoardMetrics::default());
        registry.register_collector(Box::new(Arc::clone(&boards)));

        registry.register_collector(Box::new(process::Process::new()));

        let own = registry.sub_registry_with_prefix("sudokud");
        let pool = PoolMetrics { work: WorkMetrics::register(own), ..PoolMetrics::default() };
        let [boards_in_flight, open_streams, open_connections, memory_reserved] =
            [(); 4].map(|()| Gauge::default());
        for (name, help, gauge) in [
            ("boards_in_flight", "Boards taken in whose results have not left", &boards_in_flight),
            ("open_streams", "Open batch and Generate calls", &open_streams),
            ("open_connections", "Open gRPC connections", &open_connections),
            ("memory_reserved_bytes", "What is held of the memory budget", &memory_reserved),
            ("workers", "Worker threads", &pool.workers),
            ("workers_busy", "Workers that are solving", &pool.busy_workers),
            ("queued_tasks", "Pieces of work that wait for a worker", &pool.queued_tasks),
        ] {
            own.register(name, help, gauge.clone());
        }
        own.register(
            "worker_busy_seconds",
            "Time that workers spent solving",
            pool.busy_seconds.clone(),
        );
        own.register(
            "queue_wait_seconds",
            "Time that work waited for its first turn",
            pool.queue_wait.clone(),
        );

        let by_reason = Family::<Labels<1>, Counter>::default();
        let rejected =
            Rejection::REASONS.map(|reason| by_reason.get_or_create_owned(&[("reason", reason)]));
        own.register("rejected", "Calls and connections refused or cut short", by_reason);

        let clients = ClientLabels::register(own);
        let certificate_expiry = Gauge::default();
        if has_tls {
            let help = "When the daemon's certificate expires, since the Unix epoch";
            own.register("tls_certificate_expiry_seconds", help, certificate_expiry.clone());
        }

        let build = Family::<Labels<2>, Gauge>::default();
        let labels =
            [("version", env!("CARGO_PKG_VERSION")), ("instruction_set", instruction_set.name())];
        build.get_or_create(&labels).set(1);
        own.register("build_info", "The running build; always 1", build);

        Self {
            boards,
            rpc,
            pool,
            boards_in_flight,
            open_streams,
            open_connections,
            memory_reserved,
            clients,
            certificate_expiry,
            rejected,
            registry,
        }
    }

    pub fn reject(&self, reason: Rejection) {
        self.rejected[reason as usize].inc();
    }

    /// Every metric, as text.
    pub fn render(&self, format: Format) -> String {
        let mut page = String::new();
        // Writing to a string cannot fail.
        let _ = match format {
            Format::Prometheus => prometheus_text::encode(&mut page, &self.registry),
            Format::OpenMetrics => text::encode(&mut page, &self.registry),
        };
        page
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// The classic text format, which every tool reads.
    Prometheus,
    OpenMetrics,
}

impl Format {
    pub fn content_type(self) -> &'static str {
        match self {
            Self::Prometheus => prometheus_text::CONTENT_TYPE,
            Self::OpenMetrics => "application/openmetrics-text; version=1.0.0; charset=utf-8",
        }
    }
}
