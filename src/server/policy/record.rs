//! A call's span and its metrics, which end together.

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use http::HeaderMap;
use tonic::{Code, Status};
use tracing::{Span, field};

use super::Kind;
use crate::{
    metrics::{Counts, Method, Metrics, Rejection},
    pool::Share,
    server::transport::{Failure, headers},
};

/// Operators' `RUST_LOG` filters know the lines about calls by this name.
const TARGET: &str = "sudokud::server::transport::record";

/// Counts and logs its call when dropped. A call without a status was abandoned by its client.
pub(crate) struct Record {
    metrics: Arc<Metrics>,
    method: Method,
    kind: Kind,
    client: Option<Arc<Share>>,
    is_open_stream: bool,
    span: Span,
    is_traced: bool,
    started: Instant,
    timeout: Option<Duration>,
    boards: u64,
    status: Option<Status>,
}

impl Record {
    pub fn open(
        metrics: &Arc<Metrics>,
        method: Method,
        kind: Kind,
        peer: Option<SocketAddr>,
        headers: &HeaderMap,
    ) -> Self {
        metrics.rpc.started(method);
        let (trace_id, started) = (headers::trace_id(headers), Instant::now());
        // The span's level is the highest, so that its fields go with any event that is logged.
        let span = tracing::error_span!(
            target: TARGET,
            "call",
            method = %format_args!("{}/{}", method.service, method.name),
            peer = peer.map(field::display),
            trace_id = trace_id.map(field::display),
            client = field::Empty,
            status = field::Empty,
            boards = field::Empty,
        );
        Self {
            metrics: Arc::clone(metrics),
            method,
            kind,
            client: None,
            is_open_stream: false,
            span,
            is_traced: trace_id.is_some(),
            started,
            timeout: headers::timeout(headers),
            boards: 0,
            status: None,
        }
    }

    pub fn span(&self) -> Span {
        self.span.clone()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.started.checked_add(self.timeout?)
    }

    pub(super) fn attribute_to(&mut self, client: Arc<Share>) {
        self.client = Some(client);
    }

    pub(super) fn admitted(&mut self) {
        self.is_open_stream = self.kind == Kind::Stream;
        self.metrics.open_streams.inc_by(self.is_open_stream.into());
    }

    /// Counts a response as it goes out.
    pub fn sent(&mut self, boards: usize, counts: &Counts) {
        self.boards += boards as u64;
        self.metrics.boards.add(counts);
        if let Some(client) = &self.client {
            client.count(|client| client.boards.inc_by(boards as u64));
        }
    }

    /// Ends the call, and gives its status.
    pub fn close(mut self, ending: Result<(), Failure>) -> Status {
        let Failure { status, reason } = ending.err().unwrap_or_else(|| Status::ok("").into());
        if let Some(reason) = reason {
            self.metrics.reject(reason);
            if let Some(client) = &self.client {
                client.count(|client| client.rejected.inc());
            }
        }
        if matches!(reason, Some(Rejection::Stalled)) {
            tracing::warn!(target: TARGET, parent: &self.span, "{}", status.message());
        }
        self.status.insert(status).clone()
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        self.metrics.open_streams.dec_by(self.is_open_stream.into());
        let elapsed = self.started.elapsed();
        let code =
            self.status.as_ref().map_or_else(|| abandoned(elapsed, self.timeout), Status::code);
        let status = self.metrics.rpc.handled(self.method, code as usize, elapsed);

        // A line for each unary success would be a line for each board, unless a trace asks for it.
        let is_routine = match self.kind {
            Kind::Stream => false,
            Kind::Unary => code == Code::Ok,
            Kind::Probe | Kind::Watch => matches!(code, Code::Ok | Code::Cancelled),
        } && !self.is_traced;
        if is_routine && !tracing::enabled!(target: TARGET, tracing::Level::DEBUG) {
            return;
        }
        let span = &self.span;
        span.record("client", self.client.as_ref().map(|client| client.name.as_str()));
        span.record("status", field::display(status));
        span.record("boards", self.boards);
        let cause = self.status.as_ref().map(Status::message).filter(|cause| !cause.is_empty());
        let seconds = elapsed.as_secs_f64();
        match code {
            Code::Internal => {
                tracing::error!(target: TARGET, parent: span, seconds, cause, "finished")
            }
            _ if is_routine => {
                tracing::debug!(target: TARGET, parent: span, seconds, cause, "finished")
            }
            _ => tracing::info!(target: TARGET, parent: span, seconds, cause, "finished"),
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
