//! A call's input, from its arrival until its method reads it.
//!
//! h2 keeps each unread frame apart, and closes a connection on which too many small ones wait. A
//! client that sends one board a message gets there as soon as its streams are held back. So frames
//! are taken at once and joined here, and the client's window opens only for what the method reads.

use std::{
    future::poll_fn,
    mem,
    sync::{Arc, Mutex},
    task::Poll,
};

use h2::RecvStream;
use tonic::Status;

use super::message::{PREFIX_BYTES, cut_short};
use super::unread::Unread;
use crate::pool::lock;

/// One task must poll [`Self::fill`], and then the reads. They have no waker of their own.
#[derive(Clone)]
pub(crate) struct Inbox(Arc<Mutex<State>>);

struct State {
    source: RecvStream,
    /// The stream's window bounds this.
    unread: Unread,
    /// The message that is being read, and the bytes that it lacks.
    message: Vec<u8>,
    missing: usize,
    is_complete: bool,
}

impl Inbox {
    pub fn new(source: RecvStream) -> Self {
        let (unread, message) = Default::default();
        Self(Arc::new(Mutex::new(State {
            source,
            unread,
            message,
            missing: 0,
            is_complete: false,
        })))
    }

    /// Takes frames as they come, and resolves only if the client breaks the request off.
    pub async fn fill(&self) {
        poll_fn(|cx| {
            let state = &mut *lock(&self.0);
            while !state.is_complete {
                match state.source.poll_data(cx) {
                    Poll::Ready(Some(Ok(data))) => state.receive(&data),
                    Poll::Ready(Some(Err(_))) => return Poll::Ready(()),
                    Poll::Ready(None) => state.is_complete = true,
                    Poll::Pending => break,
                }
            }
            Poll::Pending
        })
        .await
    }

    /// Like [`Self::fill`], and throws away what comes.
    pub async fn discard(&self) {
        let drain = poll_fn(|_| {
            let state = &mut *lock(&self.0);
            (state.message, state.missing) = (Vec::new(), 0);
            let waiting = state.unread.take(usize::MAX).len();
            state.open_window(waiting);
            Poll::Pending
        });
        tokio::select! {
            biased;
            () = self.fill() => {}
            () = drain => {}
        }
    }

    /// The next message's flag and length, or none at the end of the input.
    pub(super) async fn prefix(&self) -> Result<Option<(u8, usize)>, Status> {
        poll_fn(|_| {
            let state = &mut *lock(&self.0);
            if state.unread.len() >= PREFIX_BYTES {
                let mut prefix = [0; PREFIX_BYTES];
                state.unread.read(&mut prefix);
                state.open_window(PREFIX_BYTES);
                let [flag, length @ ..] = prefix;
                return Poll::Ready(Ok(Some((flag, u32::from_be_bytes(length) as usize))));
            }
            match (state.is_complete, state.unread.len()) {
                (false, _) => Poll::Pending,
                (true, 0) => Poll::Ready(Ok(None)),
                (true, _) => Poll::Ready(Err(cut_short())),
            }
        })
        .await
    }

    /// Lets in a message of this length.
    pub(super) fn expect(&self, length: usize) {
        let state = &mut *lock(&self.0);
        state.message = state.unread.take(length);
        let here = state.message.len();
        state.missing = length - here;
        state.message.reserve_exact(state.missing);
        state.open_window(here);
    }

    /// The bytes that the expected message lacks.
    pub(super) fn missing(&self) -> usize {
        lock(&self.0).missing
    }

    /// The expected message, when it is whole.
    pub(super) async fn message(&self) -> Result<Vec<u8>, Status> {
        poll_fn(|_| match &mut *lock(&self.0) {
            State { missing: 0, message, .. } => Poll::Ready(Ok(mem::take(message))),
            State { is_complete: true, .. } => Poll::Ready(Err(cut_short())),
            _ => Poll::Pending,
        })
        .await
    }
}

impl State {
    fn receive(&mut self, data: &[u8]) {
        let (expected, rest) = data.split_at(self.missing.min(data.len()));
        self.message.extend_from_slice(expected);
        self.missing -= expected.len();
        self.open_window(expected.len());
        self.unread.skip(expected.len());
        self.unread.push(rest);
    }

    fn open_window(&mut self, bytes: usize) {
        if bytes > 0 {
            // This fails only for more bytes than were received.
            let _ = self.source.flow_control().release_capacity(bytes);
        }
    }
}
