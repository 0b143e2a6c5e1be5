//! The metrics of calls, named and labelled as in the Go gRPC middleware.

use std::{sync::OnceLock, time::Duration};

use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use super::Labels;

/// The status codes by number, as Go spells them.
const CODES: [&str; 17] = [
    "OK",
    "Canceled",
    "Unknown",
    "InvalidArgument",
    "DeadlineExceeded",
    "NotFound",
    "AlreadyExists",
    "PermissionDenied",
    "ResourceExhausted",
    "FailedPrecondition",
    "Aborted",
    "OutOfRange",
    "Unimplemented",
    "Internal",
    "Unavailable",
    "DataLoss",
    "Unauthenticated",
];

const UNKNOWN: usize = 2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Method {
    /// `unary`, `server_stream` or `bidi_stream`.
    pub kind: &'static str,
    pub service: &'static str,
    pub name: &'static str,
}

impl Method {
    fn labels(self) -> Labels<3> {
        [("grpc_type", self.kind), ("grpc_service", self.service), ("grpc_method", self.name)]
    }

    fn labels_with(self, code: &'static str) -> Labels<4> {
        let [kind, service, name] = self.labels();
        [kind, service, name, ("grpc_code", code)]
    }
}

pub(crate) struct RpcMetrics {
    started: Family<Labels<3>, Counter>,
    handled: Family<Labels<4>, Counter>,
    handling: Family<Labels<3>, Histogram, fn() -> Histogram>,
    /// Finding a series by its labels would cost a tenth of a small call.
    declared: OnceLock<Vec<Declared>>,
}

/// The series of one method.
struct Declared {
    method: Method,
    started: Counter,
    handled: [Counter; CODES.len()],
    handling: Histogram,
}

impl RpcMetrics {
    pub(super) fn register(registry: &mut Registry) -> Self {
        let this = Self {
            declared: OnceLock::new(),
            started: Family::default(),
            handled: Family::default(),
            handling: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(25e-6, 2.0, 22))
            }),
        };
        registry.register("grpc_server_started", "Calls started", this.started.clone());
        registry.register(
            "grpc_server_handled",
            "Calls ended, with any status",
            this.handled.clone(),
        );
        registry.register(
            "grpc_server_handling_seconds",
            "Duration of calls",
            this.handling.clone(),
        );
        this
    }

    /// Shows the series of some methods at zero, so that a rate sees a first call and a first error.
    pub fn declare(&self, methods: impl Iterator<Item = Method>) {
        let declare = |method: Method| Declared {
            method,
            started: self.started.get_or_create_owned(&method.labels()),
            handled: CODES.map(|code| self.handled.get_or_create_owned(&method.labels_with(code))),
            handling: self.handling.get_or_create_owned(&method.labels()),
        };
        self.declared.get_or_init(|| methods.map(declare).collect());
    }

    pub fn started(&self, method: Method) {
        match self.find(method) {
            Some(declared) => declared.started.inc(),
            None => self.started.get_or_create(&method.labels()).inc(),
        };
    }

    /// Counts the end of a call, and gives the name of its status code.
    pub fn handled(&self, method: Method, code: usize, duration: Duration) -> &'static str {
        let code = if code < CODES.len() { code } else { UNKNOWN };
        if let Some(declared) = self.find(method) {
            declared.handled[code].inc();
            declared.handling.observe(duration.as_secs_f64());
        } else {
            self.handled.get_or_create(&method.labels_with(CODES[code])).inc();
            self.handling.get_or_create(&method.labels()).observe(duration.as_secs_f64());
        }
        CODES[code]
    }

    fn find(&self, Method { service, name, .. }: Method) -> Option<&Declared> {
        self.declared
            .get()?
            .iter()
            .find(|it| it.method.name == name && it.method.service == service)
    }
}
