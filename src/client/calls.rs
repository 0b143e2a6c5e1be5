//! The jobs that a client can start.

use std::{future::poll_fn, pin::pin, sync::Arc, task::Poll, time::Duration};

use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::{Stream, StreamExt, wrappers::ReceiverStream};
use tokio_util::task::AbortOnDropHandle;

use super::{
    daemon::Daemon,
    dispatch::{self, Runs},
    explain::Explain,
    generate::Generate,
    job::{ExplanationJob, Flow, GenerationJob, Job, ValidationJob},
    operation::Operation,
    retry::Retry,
    servers::{self, Server},
    solve,
    validate::{self, Validate},
};
use crate::proto::{Board, ExplainRequest, GenerateRequest, SolveOptions, ValidateRequest};

/// A request is full once its boards and the solutions that it may get back have this many bytes.
const REQUEST_BYTES: usize = 128 << 10;

/// A set of daemons to send jobs to. It is cheap to clone, and clones share their connections.
///
/// Each job gives its results in order, and works only as far ahead as they are taken, so it may be
/// endless. Dropping it cancels it. Starting one outside a Tokio runtime panics.
#[derive(Clone, Debug)]
pub struct Client {
    servers: Arc<[Server]>,
    retry_for: Duration,
}

impl Client {
    pub(super) fn new(servers: Vec<Server>, retry_for: Duration) -> Self {
        Self { servers: servers.into(), retry_for }
    }

    /// Solves `boards`. Those of one shape with no id, pencilmarks or rules travel packed, which is
    /// the fastest form.
    pub fn solve(
        &self,
        boards: impl Stream<Item = Board> + Send + 'static,
        options: SolveOptions,
    ) -> Job {
        let bytes = REQUEST_BYTES / (1 + options.extra_grids());
        Job(self.feed(options, batches(boards, bytes).map(solve::request)))
    }

    /// Validates `items`. A daemon that has no ValidateBatch gets a call for each, and fails a job
    /// that wants mistakes.
    pub fn validate(
        &self,
        items: impl Stream<Item = ValidateRequest> + Send + 'static,
    ) -> ValidationJob {
        ValidationJob(self.feed(Validate, batches(items, REQUEST_BYTES).map(validate::request)))
    }

    /// Explains the board of each request, many at once. A board or a game that the daemon refuses
    /// has the outcome `Malformed`, as in a batch.
    pub fn explain(
        &self,
        requests: impl Stream<Item = ExplainRequest> + Send + 'static,
    ) -> ExplanationJob {
        ExplanationJob(self.feed(Explain { restarts_finished_games: false }, requests))
    }

    /// Makes the puzzles of `request`. They are the same however many daemons share the work.
    pub fn generate(&self, request: GenerateRequest) -> GenerationJob {
        let generate = Generate::new(request);
        let (seed, requests) = (generate.seed(), generate.requests());
        GenerationJob { flow: Flow::new(self.start(generate, requests), None), seed }
    }

    /// The first daemon.
    pub(crate) fn daemon(&self) -> &Daemon {
        &self.servers[0].direct[0]
    }

    /// Answers the boards of `requests`. Packed ones must state their box.
    pub(crate) fn start<O: Operation>(
        &self,
        operation: O,
        requests: impl Stream<Item = O::Request> + Send + 'static,
    ) -> Runs<O::Results> {
        let daemons = servers::watch(self.servers.clone());
        dispatch::start(operation, requests, daemons, Retry::new(self.retry_for))
    }

    /// The same for a caller's stream, which has a task of its own in case it panics.
    fn feed<O: Operation>(
        &self,
        operation: O,
        requests: impl Stream<Item = O::Request> + Send + 'static,
    ) -> Flow<O::Results> {
        let (sender, receiver) = mpsc::channel(1);
        let feeder = tokio::spawn(async move {
            let mut requests = pin!(requests);
            while let Ok(permit) = sender.reserve().await
                && let Some(request) = requests.next().await
            {
                permit.send(request);
            }
        });
        let runs = self.start(operation, ReceiverStream::new(receiver));
        Flow::new(runs, Some(AbortOnDropHandle::new(feeder)))
    }
}

/// Gathers the messages that are ready, up to about `limit` bytes, and never waits for more.
fn batches<M: Message>(
    messages: impl Stream<Item = M> + Send,
    limit: usize,
) -> impl Stream<Item = Vec<M>> + Send {
    futures_util::stream::unfold(Box::pin(messages.fuse()), move |mut messages| async move {
        let (first, size) = (messages.next().await?, |message: &M| message.encoded_len() + 32);
        let (mut bytes, mut batch) = (size(&first), vec![first]);
        let fill = poll_fn(|context| {
            while bytes < limit
                && let Poll::Ready(Some(message)) = messages.as_mut().poll_next(context)
            {
                bytes += size(&message);
                batch.push(message);
            }
            Poll::Ready(())
        });
        // Tokio's budget would make a full channel look idle after 128 boards.
        tokio::task::unconstrained(fill).await;
        Some((batch, messages))
    })
}
