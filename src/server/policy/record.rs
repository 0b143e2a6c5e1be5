//! A call's metrics, its line in the log and its exported span, which all come at its end.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use http::HeaderMap;
use tonic::{Code, Status};
use tracing::{Level, Span, field};

use super::{
    kind::Kind,
    label::{Label, TARGET},
    trace::{CallSpan, Summary, Tracer},
};
use crate::{
    metrics::{Counts, Method, Metrics, Rejection},
    pool::{Account, Share},
    server::transport::{Failure, Peer, headers},
};

/// A stream that lasts this long is a job, whose end is worth a line.
const LONG_STREAM: Duration = Duration::from_secs(10);

/// Counts and logs its call when dropped. A call without a status was abandoned by its client.
pub(crate) struct Record {
    metrics: Arc<Metrics>,
    label: Label,
    kind: Kind,
    client: Option<Arc<Share>>,
    is_open_stream: bool,
    /// Whether the caller records a trace of this call.
    is_sampled: bool,
    /// If the call is exported.
    span: Option<CallSpan>,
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
        peer: Peer,
        headers: &HeaderMap,
    ) -> Self {
        metrics.rpc.started(method);
        let parent = headers::trace_parent(headers);
        Self {
            metrics: Arc::clone(metrics),
            label: Label { method, peer, trace_id: parent.map(|parent| parent.id) },
            kind,
            client: None,
            is_open_stream: false,
            is_sampled: parent.is_some_and(|parent| parent.is_sampled),
            span: None,
            started: Instant::now(),
            timeout: headers::timeout(headers),
            boards: 0,
            status: None,
        }
    }

    /// Has the call exported, if it is sampled.
    pub fn trace(&mut self, tracer: &Tracer, headers: &HeaderMap) {
        self.span = tracer.start(&self.label, headers);
        if let Some(span) = &self.span {
            self.label.trace_id = span.trace_id();
        }
    }

    pub fn label(&self) -> Label {
        self.label
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.started.checked_add(self.timeout?)
    }

    pub(super) fn attribute_to(&mut self, client: Arc<Share>) {
        self.client = Some(client);
    }

    pub(super) fn admitted(&mut self, account: &Account) {
        if let Some(span) = &mut self.span {
            span.account = Some(account.clone());
        }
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
            tracing::warn!(target: TARGET, parent: &self.log_span(), "{}", status.message());
        }
        self.status.insert(status).clone()
    }

    fn client_name(&self) -> Option<&str> {
        self.client.as_ref().map(|client| client.name.as_str())
    }

    fn cause(&self) -> &str {
        self.status.as_ref().map_or("", Status::message)
    }

    fn log_span(&self) -> Span {
        self.label.span(self.client_name())
    }

    /// Logs the call's end. `status` is the name of its `code`.
    fn log(&self, code: Code, status: &str, elapsed: Duration) {
        macro_rules! log_at {
            ($level:expr) => {
                if tracing::enabled!(target: TARGET, $level) {
                    let span = self.log_span();
                    span.record("status", field::display(status)).record("boards", self.boards);
                    let cause = Some(self.cause()).filter(|cause| !cause.is_empty());
                    let seconds = elapsed.as_secs_f64();
                    tracing::event!(target: TARGET, parent: &span, $level, seconds, cause, "finished");
                }
            };
        }
        if code == Code::Internal {
            log_at!(Level::ERROR);
        } else if is_routine(self.kind, code, elapsed) && !self.is_sampled {
            log_at!(Level::DEBUG);
        } else {
            log_at!(Level::INFO);
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        self.metrics.open_streams.dec_by(self.is_open_stream.into());
        let elapsed = self.started.elapsed();
        let code = match &self.status {
            Some(status) => status.code(),
            None if thread::panicking() => Code::Internal,
            None => abandoned(elapsed, self.timeout),
        };
        let status = self.metrics.rpc.handled(self.label.method, code as usize, elapsed);
        self.log(code, status, elapsed);
        if let Some(span) = self.span.take() {
            span.end(Summary {
                code,
                cause: self.cause(),
                client: self.client_name(),
                boards: self.boards,
            });
        }
    }
}

/// Whether a call is of the sort that comes by the thousand, and ended as such calls do.
fn is_routine(kind: Kind, code: Code, elapsed: Duration) -> bool {
    match kind {
        Kind::Unary => code == Code::Ok,
        Kind::Stream => code == Code::Ok && elapsed < LONG_STREAM,
        Kind::Probe | Kind::Watch => matches!(code, Code::Ok | Code::Cancelled),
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
    fn a_stream_is_routine_if_it_is_short_and_succeeds() {
        let is_routine =
            |code, seconds| is_routine(Kind::Stream, code, Duration::from_secs(seconds));
        assert!(is_routine(Code::Ok, 9));
        assert!(!is_routine(Code::Ok, 10) && !is_routine(Code::Cancelled, 0));
    }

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
