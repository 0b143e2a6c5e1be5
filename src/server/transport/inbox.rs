//! A call's request, from its arrival until its method reads it.
//!
//! h2 keeps each unread frame apart, and closes a connection on which too many small ones wait. A
//! client that sends one board a message gets there as soon as its streams are held back. So frames
//! are taken at once and joined here, and the client's window opens only when the method reads.

use std::{
    convert::Infallible,
    future::poll_fn,
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    task::{Context, Poll, Waker},
};

use bytes::{Bytes, BytesMut};
use h2::RecvStream;
use http_body::{Body, Frame};

pub(super) struct Inbox(Arc<Mutex<State>>);

/// The request as its method reads it. Reflection does that on a task of its own, which may outlive
/// the call, so this ends when the [`Inbox`] is dropped.
pub(super) struct Reader(Weak<Mutex<State>>);

struct State {
    source: RecvStream,
    /// The stream's window bounds this.
    unread: BytesMut,
    is_complete: bool,
    reader: Option<Waker>,
}

impl Inbox {
    pub fn new(source: RecvStream) -> Self {
        let state = State { source, unread: BytesMut::new(), is_complete: false, reader: None };
        Self(Arc::new(Mutex::new(state)))
    }

    pub fn reader(&self) -> Reader {
        Reader(Arc::downgrade(&self.0))
    }

    /// Takes frames as they come, and resolves only if the client breaks the request off. The
    /// method never hears of that, because tonic would take a cancel for the end of the input.
    ///
    /// A task that also polls the method must poll this first.
    pub async fn fill(&self) {
        poll_fn(|cx| {
            let state = &mut *lock(&self.0);
            while !state.is_complete {
                match state.source.poll_data(cx) {
                    Poll::Ready(Some(Ok(data))) => state.unread.extend_from_slice(&data),
                    Poll::Ready(Some(Err(_))) => return Poll::Ready(()),
                    Poll::Ready(None) => state.is_complete = true,
                    Poll::Pending => break,
                }
                let elsewhere = state.reader.take().filter(|reader| !reader.will_wake(cx.waker()));
                elsewhere.into_iter().for_each(Waker::wake);
            }
            Poll::Pending
        })
        .await
    }

    /// Like [`Self::fill`], and throws away what comes.
    pub async fn discard(&self) {
        let drain = poll_fn(|_| {
            lock(&self.0).take_unread();
            Poll::Pending
        });
        tokio::select! {
            biased;
            () = self.fill() => {}
            () = drain => {}
        }
    }

    /// Whether the whole request has arrived.
    pub fn is_complete(&self) -> bool {
        lock(&self.0).is_complete
    }
}

impl State {
    fn take_unread(&mut self) -> Bytes {
        // This fails only for more bytes than were received.
        let _ = self.source.flow_control().release_capacity(self.unread.len());
        self.unread.split().freeze()
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.reader.take().into_iter().for_each(Waker::wake);
    }
}

impl Body for Reader {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let Some(state) = self.0.upgrade() else { return Poll::Ready(None) };
        let mut state = lock(&state);
        if !state.unread.is_empty() {
            return Poll::Ready(Some(Ok(Frame::data(state.take_unread()))));
        }
        if state.is_complete {
            return Poll::Ready(None);
        }
        state.reader = Some(cx.waker().clone());
        Poll::Pending
    }
}

/// A panic under this lock ends the call, which only has to be dropped after that.
fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
