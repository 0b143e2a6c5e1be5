//! Takes a stream's chunks through admission to the pool, and their results back in order.
//!
//! The stream has no task of its own. It moves only when the transport asks for a reply, so a slow
//! reader holds back its own intake and no worker. Dropping it cancels its work, which is how a
//! cancel, a deadline and a lost connection all arrive.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use futures_util::{FutureExt, Stream, StreamExt, future::BoxFuture};
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};

use super::{
    caller::Caller,
    order::Order,
    outlet::{Outlet, Piece},
    reply::{Replies, Reply},
};
use crate::{
    metrics::Work,
    pool::{Allowance, Call, Permit, Reservation, Stage},
    server::{daemon::Daemon, transport::Failure},
};

/// More than one plain 9x9 board takes from its check until its result is encoded.
const BYTES_PER_UNIT: usize = 2 << 10;

/// What a chunk takes while it is in flight.
#[derive(Clone, Copy)]
pub(in crate::server) struct Size {
    pub boards: usize,
    /// Its memory, in plain 9x9 boards.
    pub weight: usize,
    /// The bytes that a worker needs for it besides.
    pub workspace: usize,
}

impl Size {
    pub(super) fn bytes(self) -> usize {
        self.weight * BYTES_PER_UNIT + self.workspace
    }
}

/// A chunk, or none at the end of the input.
pub(in crate::server) type Next<C> = Result<Option<(C, Size)>, Failure>;

/// What a stream does with its boards.
pub(in crate::server) trait Operation: Send + Unpin + 'static {
    type Chunk: Send + Unpin;

    const WORK: Work;

    /// The next boards. This is asked again whenever the number of chunks `in_flight` falls.
    fn poll_chunk(&mut self, cx: &mut Context<'_>, in_flight: usize) -> Poll<Next<Self::Chunk>>;

    /// Has the pool answer each board of `chunk`, once, through `outlet`.
    fn start(&mut self, chunk: Self::Chunk, outlet: Outlet);

    /// Whether replies may go as they come.
    fn is_unordered(&self) -> bool {
        false
    }
}

impl Caller {
    /// Runs an operation as a stream.
    pub fn stream(self, operation: impl Operation) -> Replies {
        let draining = self.daemon.draining.clone();
        self.stream_until(draining, operation)
    }

    /// The same, taking in chunks until `draining` is cancelled.
    pub(super) fn stream_until<O: Operation>(
        self,
        draining: CancellationToken,
        operation: O,
    ) -> Replies {
        let Daemon { admission, pool, .. } = &*self.daemon;
        Pipeline {
            operation,
            next: None,
            ending: None,
            order: Order::default(),
            allowance: admission.allowance(Arc::clone(self.account.share())),
            call: pool.call(&self.account, O::WORK),
            draining: Box::pin(draining.cancelled_owned()),
            caller: self,
        }
        .boxed()
    }
}

struct Pipeline<O: Operation> {
    caller: Caller,
    operation: O,
    next: Option<Unstarted<O::Chunk>>,
    /// Once intake has stopped: how the stream ends when every board taken has been answered.
    ending: Option<Result<(), Failure>>,
    order: Order,
    allowance: Allowance,
    call: Call<Piece>,
    draining: Pin<Box<WaitForCancellationFutureOwned>>,
}

/// A chunk that waits for admission, and then for memory.
struct Unstarted<C> {
    chunk: C,
    size: Size,
    admitted: Option<(Permit, BoxFuture<'static, Reservation>)>,
}

impl<O: Operation> Pipeline<O> {
    /// Hands chunks to the pool until input, admission or memory runs out.
    fn take_in(&mut self, cx: &mut Context<'_>) {
        if self.ending.is_some() {
            return;
        }
        if self.draining.as_mut().poll(cx).is_ready() {
            (self.next, self.ending) = (None, Some(Err(Failure::shutting_down())));
        } else if let Poll::Ready(ending) = self.poll_input(cx) {
            self.ending = Some(ending);
        }
    }

    /// Starts chunks, and resolves at the end of the input.
    fn poll_input(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Failure>> {
        loop {
            let next = match &mut self.next {
                Some(next) => next,
                None => match ready!(self.operation.poll_chunk(cx, self.order.chunks()))? {
                    Some((chunk, size)) => {
                        self.next.insert(Unstarted { chunk, size, admitted: None })
                    }
                    None => return Poll::Ready(Ok(())),
                },
            };
            let size = next.size;
            let (_, memory) = match &mut next.admitted {
                Some(admitted) => admitted,
                None => {
                    // A refused stream has boards in flight, whose results will wake it.
                    let Some(permit) = self.allowance.try_admit(size.boards, size.weight) else {
                        return Poll::Pending;
                    };
                    let account = self.caller.account.clone();
                    let memory = async move { account.reserve(Stage::Boards, size.bytes()).await };
                    next.admitted.insert((permit, memory.boxed()))
                }
            };
            let memory = ready!(memory.poll_unpin(cx));
            if let Some(Unstarted { chunk, admitted: Some((permit, _)), .. }) = self.next.take() {
                let first = self.order.add_chunk(size.boards, permit, self.caller.activity.busy());
                let outlet = Outlet::new(&self.caller, first, size.boards, &self.call, memory);
                self.operation.start(chunk, outlet);
            }
        }
    }
}

impl<O: Operation> Stream for Pipeline<O> {
    type Item = Result<Reply, Failure>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        while let Poll::Ready(piece) = this.call.poll_recv(cx) {
            this.order.receive(piece?);
        }
        let reply = this.order.next_reply(this.operation.is_unordered())?;
        // The transport may not ask again for a while, and the workers need not wait for it.
        this.take_in(cx);
        match (reply, &this.ending) {
            (Some(reply), _) => Poll::Ready(Some(Ok(reply))),
            // Only here can the stream end OK, so OK means that no result is missing.
            (None, Some(ending)) if this.order.chunks() == 0 => {
                Poll::Ready(ending.clone().err().map(Err))
            }
            _ => Poll::Pending,
        }
    }
}
