//! A call's span, its metrics and its place in a quota, which all end together.

use std::{net::SocketAddr, sync::Arc, time::Instant};

use http::{HeaderMap, Response};
use tokio::sync::OwnedSemaphorePermit;
use tonic::{Code, Status, body::Body};
use tracing::{Span, field};

use super::{
    headers,
    routes::{Quota, Route},
};
use crate::{
    metrics::{Method, Rejection},
    server::daemon::{BoardCount, Daemon},
};

/// Every path that the daemon does not serve shares one label.
const UNKNOWN: Method = Method { kind: "unary", service: "unknown", name: "unknown" };

/// Counts and logs its call when dropped. A call that is dropped without a status was cancelled.
pub(super) struct Record {
    daemon: Arc<Daemon>,
    method: Method,
    quota: Quota,
    max_message_bytes: usize,
    place: Option<OwnedSemaphorePermit>,
    span: Span,
    is_traced: bool,
    started: Instant,
    deadline: Option<Instant>,
    boards: BoardCount,
    status: Option<Status>,
}

impl Record {
    pub fn open(
        daemon: &Arc<Daemon>,
        route: Option<&Route>,
        peer: Option<SocketAddr>,
        headers: &HeaderMap,
    ) -> Self {
        let method = route.map_or(UNKNOWN, |route| route.method);
        daemon.metrics.rpc.started(method);
        let (trace_id, started) = (headers::trace_id(headers), Instant::now());
        // The span's level is the highest, so that its fields go with any event that is logged.
        let span = tracing::error_span!(
            "call",
            method = %format_args!("{}/{}", method.service, method.name),
            peer = peer.map(field::display),
            trace_id = trace_id.map(field::display),
            status = field::Empty,
            boards = field::Empty,
        );
        Self {
            daemon: Arc::clone(daemon),
            method,
            quota: route.map_or(Quota::None, |route| route.quota),
            max_message_bytes: route.map_or(0, |route| route.max_message_bytes),
            place: None,
            span,
            is_traced: trace_id.is_some(),
            started,
            deadline: headers::timeout(headers).and_then(|time| started.checked_add(time)),
            boards: BoardCount::default(),
            status: None,
        }
    }

    pub fn span(&self) -> Span {
        self.span.clone()
    }

    pub fn boards(&self) -> BoardCount {
        self.boards.clone()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    pub fn hold(&mut self, place: Option<OwnedSemaphorePermit>) {
        self.place = place;
        self.daemon.metrics.open_streams.inc_by(self.open_streams());
    }

    fn open_streams(&self) -> i64 {
        (self.quota == Quota::Stream && self.place.is_some()).into()
    }

    /// Ends a call whose response has no body.
    pub fn conclude(self, mut response: Response<Body>) -> Response<Body> {
        self.close(response.headers_mut());
        response
    }

    /// Ends the call with the status in `headers`.
    pub fn close(mut self, headers: &mut HeaderMap) {
        self.status = Status::from_header_map(headers);
        // tonic words this refusal without the limit's name, and with a code that gRPC does not use.
        let is_oversize = |status: &Status| {
            status.code() == Code::OutOfRange
                || status.message().starts_with("Error decompressing: size limit")
        };
        if self.status.as_ref().is_some_and(is_oversize) {
            self.daemon.metrics.reject(Rejection::MessageSize);
            let (method, limit) = (self.method.name, self.max_message_bytes);
            let status = Status::resource_exhausted(format!(
                "the request is too large: the limit for {method} (max_message_bytes) is {limit} bytes"
            ));
            let _ = status.add_header(headers);
            self.status = Some(status);
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let metrics = &self.daemon.metrics;
        metrics.open_streams.dec_by(self.open_streams());
        let code = self.status.as_ref().map_or(Code::Cancelled, Status::code);
        let elapsed = self.started.elapsed();
        let status = metrics.rpc.handled(self.method, code as usize, elapsed);

        // A line for each unary success would be a line for each board, unless a trace asks for it.
        let is_routine = match self.quota {
            Quota::Stream => false,
            Quota::Unary => code == Code::Ok,
            Quota::None => matches!(code, Code::Ok | Code::Cancelled),
        } && !self.is_traced;
        if is_routine && !tracing::enabled!(tracing::Level::DEBUG) {
            return;
        }
        self.span.record("status", field::display(status));
        self.span.record("boards", self.boards.get());
        let cause = self.status.as_ref().map(Status::message).filter(|cause| !cause.is_empty());
        match code {
            Code::Internal => tracing::error!(parent: &self.span, ?elapsed, cause, "finished"),
            _ if is_routine => tracing::debug!(parent: &self.span, ?elapsed, cause, "finished"),
            _ => tracing::info!(parent: &self.span, ?elapsed, cause, "finished"),
        }
    }
}
