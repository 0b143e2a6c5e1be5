//! The SolveBatch stream.
//!
//! ```text
//! requests -> Intake -> chunk -> admission -> pool -> parts -> chunk -> Reply -> responses
//! ```
//!
//! The stream has no task of its own. It moves only when the transport asks for a response, so a
//! slow reader holds back its own intake and no worker. Dropping it cancels its work, which is how
//! a cancel, a deadline and a lost connection all arrive.

mod chunk;
mod intake;
mod reply;

use std::{
    collections::BTreeMap,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use tokio_stream::Stream;
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::{Status, Streaming};

use self::{
    chunk::{Chunk, Draft},
    intake::Intake,
    reply::Reply,
};
use super::{
    daemon::{BoardCount, Daemon, shutting_down},
    solve::{self, Part},
};
use crate::{
    pool::{Allowance, Call, Class},
    wire::proto::{SolveBatchRequest, SolveBatchResponse},
};

pub(super) struct Batch {
    daemon: Arc<Daemon>,
    intake: Intake,
    /// A chunk that waits for admission.
    waiting: Option<Draft>,
    /// Once intake has stopped: how the stream ends when every board taken has been answered.
    ending: Option<Result<(), Status>>,
    /// The chunks that have unsent results, by the index of their first board.
    chunks: BTreeMap<u64, Chunk>,
    allowance: Allowance,
    call: Call<Part>,
    draining: Pin<Box<WaitForCancellationFutureOwned>>,
    count: BoardCount,
}

impl Batch {
    pub fn new(
        daemon: Arc<Daemon>,
        requests: Streaming<SolveBatchRequest>,
        count: BoardCount,
    ) -> Result<Self, Status> {
        Ok(Self {
            intake: Intake::new(requests, Arc::clone(&daemon))?,
            waiting: None,
            ending: None,
            chunks: BTreeMap::new(),
            allowance: daemon.admission.allowance(),
            call: daemon.pool.call(Class::Stream),
            draining: Box::pin(daemon.draining.clone().cancelled_owned()),
            count,
            daemon,
        })
    }

    /// Hands chunks to the pool until input or admission runs out.
    fn take_in(&mut self, cx: &mut Context<'_>) {
        if self.ending.is_none() && self.draining.as_mut().poll(cx).is_ready() {
            self.ending = Some(Err(shutting_down()));
        }
        while self.ending.is_none() {
            let idle_workers = self.daemon.pool.workers().saturating_sub(self.chunks.len());
            let draft = match self.waiting.take() {
                Some(draft) => draft,
                None => match self.intake.poll_draft(cx, idle_workers) {
                    Poll::Ready(Ok(Some(draft))) => draft,
                    Poll::Ready(end) => return self.ending = Some(end.map(drop)),
                    Poll::Pending => return,
                },
            };
            let Some(permit) = self.allowance.try_admit(draft.len(), draft.weight()) else {
                return self.waiting = Some(draft);
            };
            let (chunk, work) = draft.admit(permit);
            self.chunks.insert(work.tag, chunk);
            if !work.boards.is_empty() {
                solve::submit(&self.daemon.solver, work, self.call.sender());
            }
        }
    }

    fn receive_parts(&mut self, cx: &Context<'_>) -> Result<(), Status> {
        while let Poll::Ready(part) = self.call.poll_recv(cx) {
            let part = part?;
            if let Some(chunk) = self.chunks.get_mut(&part.work.tag) {
                chunk.receive(part);
            }
        }
        Ok(())
    }

    /// Merges the results that may go now into one response. A chunk's permit goes with its last.
    fn next_response(&mut self) -> Option<SolveBatchResponse> {
        let unordered = self.intake.is_unordered();
        let mut reply = Reply::new(self.daemon.metrics.boards.recorder());
        let mut may_go_on = true;
        self.chunks.retain(|_, chunk| {
            may_go_on = may_go_on && chunk.send(&mut reply, unordered);
            !chunk.is_sent()
        });
        self.count.add(reply.boards());
        reply.finish()
    }
}

impl Stream for Batch {
    type Item = Result<SolveBatchResponse, Status>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        this.take_in(cx);
        this.receive_parts(cx)?;
        if let Some(response) = this.next_response() {
            // The transport may not ask again for a while, and the workers need not wait for it.
            this.take_in(cx);
            return Poll::Ready(Some(Ok(response)));
        }
        match &this.ending {
            // Only here can the stream end OK, so OK means that no result is missing.
            Some(ending) if this.chunks.is_empty() => Poll::Ready(ending.clone().err().map(Err)),
            _ => Poll::Pending,
        }
    }
}
