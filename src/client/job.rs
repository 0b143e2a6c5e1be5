//! Jobs that take a message for each board, and give one.

use std::{future::poll_fn, pin::pin, task::Poll};

use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::{Stream, StreamExt};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Client, Error, Run, Runs, dispatch,
    operation::{Operation, Results},
    validate::Validate,
};
use crate::proto::{
    Board, SolveBatchRequest, SolveBatchResponse, SolveOptions, SolveResult, ValidateBatchRequest,
    ValidateBatchResponse, ValidateRequest, ValidateResult,
};

/// A request is full once its boards and the solutions that it may get back have this many bytes.
const REQUEST_BYTES: usize = 128 << 10;

/// A job of solving under way. Dropping it cancels the boards that have no result yet.
#[derive(Debug)]
#[must_use = "a job stops when it is dropped"]
pub struct Job(Flow<SolveBatchResponse>);

impl Job {
    pub(super) fn start(
        client: &Client,
        boards: impl Stream<Item = Board> + Send + 'static,
        options: SolveOptions,
    ) -> Self {
        let limit = REQUEST_BYTES / options.grids_per_result();
        let request = |boards| SolveBatchRequest { boards, ..Default::default() };
        Self(Flow::start(client, &options, boards, limit, request))
    }

    /// The next result, whose `index` is its board's position in the job; or `None` once every
    /// board has had its result. It is safe to cancel, as in `tokio::select!`.
    ///
    /// # Errors
    ///
    /// If a daemon refuses the job, or none is left. The results before the error are good, and
    /// every later call gives the same error.
    pub async fn next(&mut self) -> Result<Option<SolveResult>, Error> {
        let next = self.0.next(Run::<SolveBatchResponse>::pop_message).await?;
        Ok(next.map(|(index, result)| SolveResult { index, ..result }))
    }

    /// How many boards broken streams have left unanswered so far, to be sent again.
    pub fn resent(&self) -> u64 {
        self.0.runs.resent()
    }
}

/// A job of validating under way. Dropping it cancels the boards that have no result yet.
#[derive(Debug)]
#[must_use = "a job stops when it is dropped"]
pub struct ValidationJob(Flow<ValidateBatchResponse>);

impl ValidationJob {
    pub(super) fn start(
        client: &Client,
        items: impl Stream<Item = ValidateRequest> + Send + 'static,
    ) -> Self {
        let request = |items| ValidateBatchRequest { items, ..Default::default() };
        Self(Flow::start(client, &Validate, items, REQUEST_BYTES, request))
    }

    /// Like [`Job::next`].
    ///
    /// # Errors
    ///
    /// As for [`Job::next`].
    pub async fn next(&mut self) -> Result<Option<ValidateResult>, Error> {
        let next = self.0.next(Run::<ValidateBatchResponse>::pop_message).await?;
        Ok(next.map(|(index, result)| ValidateResult { index, ..result }))
    }

    /// Like [`Job::resent`].
    pub fn resent(&self) -> u64 {
        self.0.runs.resent()
    }
}

/// Messages on their way into requests, and results on their way out of responses.
#[derive(Debug)]
struct Flow<R> {
    runs: Runs<R>,
    run: Run<R>,
    index: u64,
    feeder: Option<AbortOnDropHandle<()>>,
    failure: Option<Error>,
}

impl<R: Results> Flow<R> {
    fn start<O: Operation<Response = R>, M: Message + 'static>(
        client: &Client,
        operation: &O,
        messages: impl Stream<Item = M> + Send + 'static,
        limit: usize,
        request: fn(Vec<M>) -> O::Request,
    ) -> Self {
        let (sender, requests) = mpsc::channel(1);
        let feeder = AbortOnDropHandle::new(tokio::spawn(feed(messages, limit, request, sender)));
        let runs = dispatch::start(client, requests, operation);
        Self { runs, run: Run::default(), index: 0, feeder: Some(feeder), failure: None }
    }

    /// The next result, with its position in the job.
    async fn next<T>(
        &mut self,
        pop: fn(&mut Run<R>) -> Option<T>,
    ) -> Result<Option<(u64, T)>, Error> {
        loop {
            if let Some(error) = &self.failure {
                return Err(error.clone());
            }
            if let Some(result) = pop(&mut self.run) {
                self.index += 1;
                return Ok(Some((self.index - 1, result)));
            }
            match (self.runs.next().await, &mut self.feeder) {
                (Some(Ok(run)), _) => self.run = run,
                (Some(Err(error)), _) => self.failure = Some(error),
                (None, None) => return Ok(None),
                (None, Some(feeder)) => {
                    let fed = feeder.await;
                    self.feeder = None;
                    self.failure = fed.err().map(|_| Error::new("the stream of boards panicked"));
                }
            }
        }
    }
}

/// Puts the messages that are ready into one request, and never waits to fill it.
async fn feed<M: Message, Q>(
    messages: impl Stream<Item = M>,
    limit: usize,
    request: fn(Vec<M>) -> Q,
    requests: mpsc::Sender<Q>,
) {
    let mut messages = pin!(messages.fuse());
    while let Ok(permit) = requests.reserve().await
        && let Some(first) = messages.next().await
    {
        let size = |message: &M| message.encoded_len() + 32;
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
        permit.send(request(batch));
    }
}
