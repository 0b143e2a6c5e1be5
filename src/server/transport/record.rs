//! A call's span, its metrics and its place in a quota, which all end together.

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use http::HeaderMap;
use tokio::sync::OwnedSemaphorePermit;
use tonic::{Code, Status};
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

/// How tonic's refusals of a large request begin. They name no limit, and the first comes with a
/// code that gRPC does not use for this.
const OVERSIZE: [&str; 2] =
    ["Error, decoded message length too large", "Error decompressing: size limit"];

/// Counts and logs its call when dropped. A call without a status was abandoned by its client.
pub(super) struct Record {
    daemon: Arc<Daemon>,
    method: Method,
    quota: Quota,
    max_message_bytes: usize,
    place: Option<OwnedSemaphorePermit>,
    span: Span,
    is_traced: bool,
    started: Instant,
    timeout: Option<Duration>,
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
            quota: route.map_or(Quota::Unary, |route| route.quota),
            max_message_bytes: route.map_or(0, |route| route.max_message_bytes),
            place: None,
            span,
            is_traced: trace_id.is_some(),
            started,
            timeout: headers::timeout(headers),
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
        self.started.checked_add(self.timeout?)
    }

    pub fn hold(&mut self, place: OwnedSemaphorePermit) {
        self.place = Some(place);
        self.daemon.metrics.open_streams.inc_by(self.open_streams());
    }

    fn open_streams(&self) -> i64 {
        (self.quota == Quota::Stream && self.place.is_some()).into()
    }

    /// Ends the call with the status in `headers`.
    pub fn close(mut self, headers: &mut HeaderMap) {
        self.status = Status::from_header_map(headers);
        let is_oversize =
            |status: &Status| OVERSIZE.iter().any(|start| status.message().starts_with(start));
        if self.status.as_ref().is_some_and(is_oversize) {
            self.daemon.metrics.reject(Rejection::MessageSize);
            let (method, limit) = (self.method.name, self.max_message_bytes);
            let status = Status::resource_exhausted(format!(
                "the request is too large: the limit for {method} (max_message_bytes) is {limit} bytes"
            ));
            *headers = headers::of_status(&status);
            self.status = Some(status);
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let metrics = &self.daemon.metrics;
        metrics.open_streams.dec_by(self.open_streams());
        let elapsed = self.started.elapsed();
        let code =
            self.status.as_ref().map_or_else(|| abandoned(elapsed, self.timeout), Status::code);
        let status = metrics.rpc.handled(self.method, code as usize, elapsed);

        // A line for each unary success would be a line for each board, unless a trace asks for it.
        let is_routine = match self.quota {
            Quota::Stream => false,
            Quota::Unary => code == Code::Ok,
            Quota::Probe | Quota::Watch => matches!(code, Code::Ok | Code::Cancelled),
        } && !self.is_traced;
        if is_routine && !tracing::enabled!(tracing::Level::DEBUG) {
            return;
        }
        self.span.record("status", field::display(status));
        self.span.record("boards", self.boards.get());
        let cause = self.status.as_ref().map(Status::message).filter(|cause| !cause.is_empty());
        let seconds = elapsed.as_secs_f64();
        match code {
            Code::Internal => tracing::error!(parent: &self.span, seconds, cause, "finished"),
            _ if is_routine => tracing::debug!(parent: &self.span, seconds, cause, "finished"),
            _ => tracing::info!(parent: &self.span, seconds, cause, "finished"),
        }
    }
}

/// The status of a call that its client left after `elapsed`.
///
/// A client gives up at its deadline with a plain cancel. Its clock started before the daemon's,
/// and it may have rounded the timeout up, so that cancel comes a little early.
fn abandoned(elapsed: Duration, timeout: Option<Duration>) -> Code {
    const TRAVEL: Duration = Duration::from_millis(20);
    match timeout {
        Some(timeout) if elapsed + TRAVEL + timeout / 50 >= timeout => Code::DeadlineExceeded,
        _ => Code::Cancelled,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cancel_at_the_deadline_counts_as_the_deadline() {
        let code = |elapsed, timeout: Option<u64>| {
            abandoned(Duration::from_millis(elapsed), timeout.map(Duration::from_millis))
        };
        assert_eq!([code(95, Some(100)), code(59_300, Some(60_000))], [Code::DeadlineExceeded; 2]);
        assert_eq!(
            [code(50, Some(100)), code(55_000, Some(60_000)), code(95, None)],
            [Code::Cancelled; 3]
        );
    }
}
