//! A job of `Board` messages.

use std::{future::poll_fn, pin::pin, task::Poll};

use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::{Stream, StreamExt};
use tokio_util::task::AbortOnDropHandle;

use super::{Client, Error, Run, Runs};
use crate::proto::{Board, SolveBatchRequest, SolveOptions, SolveResult};

/// A request is full once its boards and the solutions that it may get back have this many bytes.
const REQUEST_BYTES: usize = 128 << 10;

/// A job under way. Dropping it cancels the boards that have no result yet.
#[derive(Debug)]
#[must_use = "a job stops when it is dropped"]
pub struct Job {
    runs: Runs,
    run: Run,
    index: u64,
    feeder: Option<AbortOnDropHandle<()>>,
    failure: Option<Error>,
}

impl Job {
    pub(super) fn start(
        client: &Client,
        boards: impl Stream<Item = Board> + Send + 'static,
        options: SolveOptions,
    ) -> Self {
        let (sender, requests) = mpsc::channel(1);
        let limit = REQUEST_BYTES / (options.extra_solution_limit as usize).saturating_add(1);
        let feeder = Some(AbortOnDropHandle::new(tokio::spawn(feed(boards, limit, sender))));
        let runs = client.solve_requests(requests, options);
        Self { runs, run: Run::default(), index: 0, feeder, failure: None }
    }

    /// The next result, whose `index` is its board's position in the job; or `None` once every
    /// board has had its result. It is safe to cancel, as in `tokio::select!`.
    ///
    /// # Errors
    ///
    /// If a daemon refuses the job, or none is left. The results before the error are good, and
    /// every later call gives the same error.
    pub async fn next(&mut self) -> Result<Option<SolveResult>, Error> {
        loop {
            if let Some(error) = &self.failure {
                return Err(error.clone());
            }
            if let Some(result) = self.run.pop_message() {
                self.index += 1;
                return Ok(Some(SolveResult { index: self.index - 1, ..result }));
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

    /// How many boards broken streams have left unanswered so far, to be sent again.
    pub fn resent(&self) -> u64 {
        self.runs.resent()
    }
}

/// Puts the boards that are ready into one request, and never waits to fill it.
async fn feed(
    boards: impl Stream<Item = Board>,
    limit: usize,
    requests: mpsc::Sender<SolveBatchRequest>,
) {
    let mut boards = pin!(boards.fuse());
    while let Ok(permit) = requests.reserve().await
        && let Some(first) = boards.next().await
    {
        let size = |board: &Board| board.encoded_len() + 32;
        let (mut bytes, mut batch) = (size(&first), vec![first]);
        let fill = poll_fn(|context| {
            while bytes < limit
                && let Poll::Ready(Some(board)) = boards.as_mut().poll_next(context)
            {
                bytes += size(&board);
                batch.push(board);
            }
            Poll::Ready(())
        });
        // Tokio's budget would make a full channel look idle after 128 boards.
        tokio::task::unconstrained(fill).await;
        permit.send(SolveBatchRequest { boards: batch, ..Default::default() });
    }
}
