//! Ends a call from outside: at its deadline, when its client stops reading, or after the drain.
//!
//! hyper does not poll a response while the client's window is full, so a response cannot time
//! itself out. Its body therefore lives behind a lock, where a task can take it away. Dropping the
//! body stops the call's work and frees what it held.

use std::{
    future::pending,
    mem,
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Context, Poll, Waker, ready},
};

use bytes::Bytes;
use http::{HeaderMap, Request};
use http_body::{Body as HttpBody, Frame};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::{
    task::AbortHandle,
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;
use tonic::{Status, body::Body};

use super::{Transport, record::Record};
use crate::{metrics::Rejection, server::daemon::shutting_down};

tokio::task_local! {
    /// Cancelling this drops the current HTTP/2 stream, which resets it.
    static RESET: CancellationToken;
}

/// Runs each of hyper's streams on a task that its watchdog can end.
#[derive(Clone, Copy)]
pub(super) struct ResettableStreams;

impl<F: Future + Send + 'static> hyper::rt::Executor<F> for ResettableStreams {
    fn execute(&self, stream: F) {
        let reset = CancellationToken::new();
        tokio::spawn(RESET.scope(reset.clone(), async move {
            reset.run_until_cancelled(stream).await;
        }));
    }
}

struct Shared {
    /// The request's body, until it ends.
    input: Mutex<Option<Incoming>>,
    output: Mutex<Output>,
}

#[derive(Default)]
struct Output {
    open: Option<(Body, Record)>,
    /// What goes out in place of the rest, once the call has been cut short.
    trailers: Option<HeaderMap>,
    /// When the transport last took data, if it has not asked for more since.
    unread_since: Option<Instant>,
    waker: Option<Waker>,
}

pub(super) struct Watchdog {
    transport: Arc<Transport>,
    shared: Arc<Shared>,
    deadline: Option<Instant>,
}

impl Watchdog {
    pub fn new(
        transport: &Arc<Transport>,
        request: Request<Incoming>,
        deadline: Option<Instant>,
    ) -> (Self, Request<Body>) {
        let (head, input) = request.into_parts();
        let shared = Arc::new(Shared { input: Mutex::new(Some(input)), output: Mutex::default() });
        let request = Request::from_parts(head, Body::new(Input(Arc::downgrade(&shared))));
        (Self { transport: Arc::clone(transport), shared, deadline }, request)
    }

    /// Resolves if a method still waits for its request after the stall timeout.
    pub async fn request_stalled(&self) -> Status {
        sleep(self.transport.daemon.limits.stall_timeout).await;
        if lock(&self.shared.input).is_none() {
            pending::<()>().await;
        }
        self.stalled("the request did not arrive")
    }

    /// Watches over a response until it ends or is dropped.
    pub fn guard(self, body: Body, record: Record) -> Body {
        let (shared, span) = (Arc::clone(&self.shared), record.span());
        lock(&shared.output).open = Some((body, record));
        let reset = RESET.try_with(CancellationToken::clone).unwrap_or_default();
        let watchdog = tokio::spawn(tracing::Instrument::instrument(self.watch(reset), span));
        Body::new(Guarded { shared, watchdog: watchdog.abort_handle() })
    }

    async fn watch(self, reset: CancellationToken) {
        let status = tokio::select! {
            () = sleep_until(self.deadline) => deadline_exceeded(),
            status = self.response_stalled() => status,
            () = self.transport.closing.cancelled() => shutting_down(),
        };
        self.cut_short(&status);

        // A client that is stuck writing must get to its reads before it can see the status. One
        // that still reads nothing loses the stream, and the daemon the last bytes that it holds.
        let grace = sleep(self.transport.daemon.limits.stall_timeout);
        tokio::select! {
            () = grace => reset.cancel(),
            () = self.discard_input() => {}
        }
    }

    async fn response_stalled(&self) -> Status {
        let allowed = self.transport.daemon.limits.stall_timeout;
        loop {
            let unread_for = lock(&self.shared.output).unread_since.map(|since| since.elapsed());
            match allowed.checked_sub(unread_for.unwrap_or_default()) {
                Some(left) => sleep(left).await,
                None => {
                    return self
                        .stalled("the results went unread; send and receive at the same time");
                }
            }
        }
    }

    fn stalled(&self, cause: &str) -> Status {
        let daemon = &self.transport.daemon;
        daemon.metrics.reject(Rejection::Stalled);
        let limit = humantime::format_duration(daemon.limits.stall_timeout);
        let message = format!("the call stalled for {limit} (stall_timeout): {cause}");
        tracing::warn!("{message}");
        Status::resource_exhausted(message)
    }

    fn cut_short(&self, status: &Status) {
        let mut output = lock(&self.shared.output);
        let Some((body, record)) = output.open.take() else { return };
        drop(body);
        let mut trailers = HeaderMap::new();
        let _ = status.add_header(&mut trailers);
        record.close(&mut trailers);
        output.trailers = Some(trailers);
        output.waker.take().into_iter().for_each(Waker::wake);
    }

    /// Reads the rest of the request, and never resolves.
    async fn discard_input(&self) {
        let mut input = Input(Arc::downgrade(&self.shared));
        while let Some(Ok(_)) = input.frame().await {}
        pending().await
    }
}

/// The request's body as its method sees it.
struct Input(std::sync::Weak<Shared>);

impl HttpBody for Input {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let Some(shared) = self.0.upgrade() else { return Poll::Ready(None) };
        let mut input = lock(&shared.input);
        let Some(body) = input.as_mut() else { return Poll::Ready(None) };
        let frame = ready!(Pin::new(body).poll_frame(cx));
        if frame.is_none() {
            *input = None;
        }
        Poll::Ready(frame)
    }
}

/// The response's body as hyper sees it.
struct Guarded {
    shared: Arc<Shared>,
    watchdog: AbortHandle,
}

impl HttpBody for Guarded {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let output = &mut *lock(&self.shared.output);
        let Some((body, _)) = &mut output.open else {
            return Poll::Ready(output.trailers.take().map(Frame::trailers).map(Ok));
        };
        output.unread_since = None;
        output.waker = Some(cx.waker().clone());
        let mut frame = ready!(Pin::new(body).poll_frame(cx));
        match frame.as_mut().and_then(|frame| frame.as_mut().ok()?.trailers_mut()) {
            Some(trailers) => {
                output.open.take().into_iter().for_each(|(_, record)| record.close(trailers))
            }
            None => output.unread_since = Some(Instant::now()),
        }
        Poll::Ready(frame)
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        self.watchdog.abort();
        drop(mem::take(&mut *lock(&self.shared.output)));
    }
}

pub(super) fn deadline_exceeded() -> Status {
    Status::deadline_exceeded("the call's deadline passed")
}

pub(super) async fn sleep_until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => tokio::time::sleep_until(deadline).await,
        None => pending().await,
    }
}

/// A panic under one of these locks ends its call, which only has to be dropped after that.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
