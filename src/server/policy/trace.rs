//! A call's span in a distributed trace, by OpenTelemetry's conventions for RPC.

use std::num::NonZero;

use http::HeaderMap;
use opentelemetry::{
    Context,
    propagation::TextMapPropagator,
    trace::{self, SpanKind, TraceContextExt},
};
use opentelemetry_http::HeaderExtractor;
use opentelemetry_sdk::{
    propagation::TraceContextPropagator,
    trace::{Config, SamplingDecision},
};
use tonic::Code;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::label::Label;
use crate::{
    metrics::Method,
    pool::Account,
    server::transport::{
        Peer,
        headers::{self, TraceId},
    },
};

/// The status codes by number, as gRPC's specification spells them.
const CODES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

/// The codes that make a server's span an error. The others are the caller's doing.
const ERRORS: [Code; 6] = [
    Code::Unknown,
    Code::DeadlineExceeded,
    Code::Unimplemented,
    Code::Internal,
    Code::Unavailable,
    Code::DataLoss,
];

/// Starts spans for the calls that `OTEL_TRACES_SAMPLER` picks, and for no others.
#[derive(Default)]
pub(crate) struct Tracer(Config);

/// It is exported when it ends.
pub(super) struct CallSpan {
    span: Span,
    /// Once the call is admitted.
    pub account: Option<Account>,
}

/// What is known of a call at its end.
pub(super) struct Summary<'a> {
    pub code: Code,
    pub cause: &'a str,
    pub client: Option<&'a str>,
    pub boards: u64,
}

impl Tracer {
    /// The name by which the exporter knows these spans from the log's.
    pub const TARGET: &str = "sudokud::exported";

    pub(super) fn start(&self, label: &Label, headers: &HeaderMap) -> Option<CallSpan> {
        let parent = TraceContextPropagator::new()
            .extract_with_context(&Context::new(), &HeaderExtractor(headers));
        if !self.samples(&parent) {
            return None;
        }
        let is_grpc = headers::content_type(headers).to_ascii_lowercase().contains("grpc");
        let system = if is_grpc { "grpc" } else { "connectrpc" };
        let method = full_name(label.method);
        let span = tracing::trace_span!(
            target: Tracer::TARGET,
            parent: None,
            "call",
            otel.name = method.as_deref().unwrap_or(system),
            otel.kind = "server",
        );
        // This fails only for a span that has begun, or that no layer exports.
        span.set_parent(parent).ok()?;
        span.set_attribute("rpc.system.name", system);
        span.set_attribute("rpc.method", method.unwrap_or_else(|| "_OTHER".to_owned()));
        if let Peer::Ip(address) = label.peer {
            span.set_attribute("network.peer.address", label.peer.host());
            span.set_attribute("network.peer.port", i64::from(address.port()));
        }
        Some(CallSpan { span, account: None })
    }

    fn samples(&self, parent: &Context) -> bool {
        let Config { sampler, id_generator, .. } = &self.0;
        let id = if parent.has_active_span() {
            parent.span().span_context().trace_id()
        } else {
            id_generator.new_trace_id()
        };
        let sampled = sampler.should_sample(Some(parent), id, "", &SpanKind::Server, &[], &[]);
        sampled.decision == SamplingDecision::RecordAndSample
    }
}

impl CallSpan {
    /// The caller's trace, or a new one.
    pub fn trace_id(&self) -> Option<TraceId> {
        let id = self.span.context().span().span_context().trace_id();
        NonZero::new(u128::from_be_bytes(id.to_bytes())).map(TraceId)
    }

    pub fn end(self, Summary { code, cause, client, boards }: Summary<'_>) {
        let Self { span, account } = self;
        let status = CODES[code as usize];
        span.set_attribute("rpc.status_code", status);
        if ERRORS.contains(&code) {
            span.set_attribute("error.type", status);
            span.set_status(trace::Status::error(cause.to_owned()));
        }
        if let Some(client) = client {
            span.set_attribute("sudokud.client", client.to_owned());
        }
        span.set_attribute("sudokud.boards", boards as i64);
        if let Some(usage) = account.as_ref().map(Account::usage) {
            span.set_attribute("sudokud.queue_wait_seconds", usage.queue_wait().as_secs_f64());
            span.set_attribute("sudokud.worker_seconds", usage.worker_time().as_secs_f64());
        }
    }
}

/// The name of a method that the daemon serves.
fn full_name(Method { service, name, .. }: Method) -> Option<String> {
    if service == Label::UNKNOWN_METHOD.service { None } else { Some(format!("{service}/{name}")) }
}
