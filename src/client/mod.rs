//! A client that spreads a job over several streams and daemons, and resends what a broken stream
//! left unanswered.
//!
//! ```no_run
//! use sudokud::{client::Client, proto::{Board, ExplainRequest, ExplainResponse, SolveOptions}};
//!
//! # async fn run(puzzles: Vec<String>) -> Result<(), sudokud::client::Error> {
//! let client = Client::builder("127.0.0.1:50051").server("127.0.0.1:50052").build()?;
//! let boards = puzzles.into_iter().map(|cells| Board { cells, ..Board::default() });
//! let mut job = client.solve(tokio_stream::iter(boards), SolveOptions::default());
//! while let Some(result) = job.next().await? {
//!     println!("{} {}", result.index, result.solution);
//! }
//! # Ok(())
//! # }
//! ```

mod builder;
mod dispatch;
mod error;
mod generation;
mod job;
mod link;
mod operation;
mod run;
mod solve;
mod validate;

use std::{sync::Arc, time::Duration};

pub use builder::Builder;
pub(crate) use builder::{Daemon, Stub};
pub(crate) use dispatch::Runs;
pub use error::Error;
pub use job::{Job, ValidationJob};
pub(crate) use operation::Results;
pub(crate) use run::Run;
pub(crate) use solve::Answer;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};
use tokio_stream::Stream;
use tonic::{Response, Status};
pub(crate) use validate::Judged;

use self::{
    generation::Generation,
    link::{Backoff, call_checked},
};
use crate::proto::{
    Board, ExplainRequest, ExplainResponse, GenerateRequest, SolveBatchRequest, SolveOptions,
    ValidateBatchRequest, ValidateBatchResponse, ValidateRequest,
};

/// How long to wait for a daemon, by default.
const RETRY_FOR: Duration = Duration::from_secs(10);

/// A set of daemons to send jobs to. It is cheap to clone, and clones share their connections.
#[derive(Clone, Debug)]
pub struct Client {
    /// One for each stream of a job, so an address may be here several times.
    daemons: Arc<[Daemon]>,
    retry_for: Duration,
}

impl Client {
    /// Starts a client for the daemon or load balancer at `url`, such as `http://127.0.0.1:50051`.
    pub fn builder(url: impl Into<String>) -> Builder {
        Builder::new(url.into())
    }

    /// Solves `boards`, and gives one result for each, in order.
    ///
    /// Boards are drawn from the stream only as fast as results are taken, so it may be endless.
    /// Dropping the job cancels it.
    ///
    /// # Panics
    ///
    /// Outside a Tokio runtime.
    pub fn solve(
        &self,
        boards: impl Stream<Item = Board> + Send + 'static,
        options: SolveOptions,
    ) -> Job {
        Job::start(self, boards, options)
    }

    /// Validates `items`, and gives one result for each, in order, as [`Self::solve`] does. A
    /// daemon that has no ValidateBatch gets a call for each, and fails a job that wants mistakes.
    ///
    /// # Panics
    ///
    /// Outside a Tokio runtime.
    pub fn validate(
        &self,
        items: impl Stream<Item = ValidateRequest> + Send + 'static,
    ) -> ValidationJob {
        ValidationJob::start(self, items)
    }

    /// A client of the daemon in this process.
    pub(crate) fn embedded(channel: tonic::transport::Channel) -> Self {
        Self { daemons: [Daemon::embedded(channel)].into(), retry_for: RETRY_FOR }
    }

    /// The first daemon.
    pub(crate) fn daemon(&self) -> &Daemon {
        &self.daemons[0]
    }

    /// Solves the boards of `requests`. None may be empty, and packed ones must state their box.
    pub(crate) fn solve_requests(
        &self,
        requests: mpsc::Receiver<SolveBatchRequest>,
        options: SolveOptions,
    ) -> Runs {
        dispatch::start(self, requests, &options)
    }

    /// Makes the puzzles of a request whose count is not zero.
    pub(crate) fn generate(&self, request: GenerateRequest) -> Generation<'_> {
        Generation::new(self, request)
    }

    /// Validates the boards of `requests`, on the same terms.
    pub(crate) fn validate_requests(
        &self,
        requests: mpsc::Receiver<ValidateBatchRequest>,
    ) -> Runs<ValidateBatchResponse> {
        dispatch::start(self, requests, &validate::Validate)
    }

    pub(crate) async fn explain(
        &self,
        request: ExplainRequest,
        is_known: bool,
    ) -> Result<ExplainResponse, Error> {
        self.unary(
            request.board.as_ref().is_some_and(Board::has_rules),
            request,
            is_known,
            |mut stub, request| async move { stub.explain(request).await },
        )
        .await
    }

    /// Calls the first daemon, and again if it is busy or, with `is_known`, away.
    async fn unary<Q: Clone, R, F: Future<Output = Result<Response<R>, Status>>>(
        &self,
        has_rules: bool,
        request: Q,
        is_known: bool,
        call: impl Fn(Stub, Q) -> F,
    ) -> Result<R, Error> {
        let (daemon, start, mut backoff) = (self.daemon(), Instant::now(), Backoff::default());
        loop {
            let error =
                match call_checked(daemon, has_rules, |stub| call(stub, request.clone())).await {
                    Ok(response) => return Ok(response),
                    Err(error) => error,
                };
            let may_pass = error.is_busy() || is_known && error.may_pass();
            if !may_pass || start.elapsed() >= self.retry_for {
                return Err(error);
            }
            sleep(backoff.next()).await;
        }
    }
}
