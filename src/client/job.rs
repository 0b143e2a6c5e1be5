//! Jobs under way, which give a message for each board.

use tokio_util::task::AbortOnDropHandle;

use super::{
    dispatch::Runs,
    error::Error,
    explain::Explained,
    run::{Results, Run},
};
use crate::{
    proto::{ExplainResponse, GeneratedPuzzle, SolveResult, ValidateResult},
    puzzle::{self, Judgements},
    wire,
};

/// A job of solving under way. Dropping it cancels the boards that have no result yet.
#[derive(Debug)]
#[must_use = "a job stops when it is dropped"]
pub struct Job(pub(super) Flow<puzzle::Results>);

impl Job {
    /// The next result, whose `index` is its board's position in the job; or `None` once every
    /// board has had its result. It is safe to cancel, as in `tokio::select!`.
    ///
    /// # Errors
    ///
    /// If a daemon refuses the job, or none is left. The results before the error are good, and
    /// every later call gives the same error.
    pub async fn next(&mut self) -> Result<Option<SolveResult>, Error> {
        Ok(self.0.next().await?.map(|(index, solved)| wire::solve_result(index, solved)))
    }

    /// How many boards broken streams have left unanswered so far, to be sent again.
    pub fn resent(&self) -> u64 {
        self.0.runs.resent()
    }
}

/// A job of validating under way. Dropping it cancels the boards that have no result yet.
#[derive(Debug)]
#[must_use = "a job stops when it is dropped"]
pub struct ValidationJob(pub(super) Flow<Judgements>);

impl ValidationJob {
    /// Like [`Job::next`], and with the same errors.
    pub async fn next(&mut self) -> Result<Option<ValidateResult>, Error> {
        Ok(self.0.next().await?.map(|(index, judged)| wire::validate_result(index, judged)))
    }

    /// Like [`Job::resent`].
    pub fn resent(&self) -> u64 {
        self.0.runs.resent()
    }
}

/// A job of explaining under way. Dropping it cancels the boards that have no result yet.
#[derive(Debug)]
#[must_use = "a job stops when it is dropped"]
pub struct ExplanationJob(pub(super) Flow<Vec<Explained>>);

impl ExplanationJob {
    /// Like [`Job::next`], and with the same errors.
    pub async fn next(&mut self) -> Result<Option<ExplainResponse>, Error> {
        let next = self.0.next().await?;
        Ok(next.map(|(_, explained)| wire::explain_response(explained.explanation.clone())))
    }

    /// Like [`Job::resent`].
    pub fn resent(&self) -> u64 {
        self.0.runs.resent()
    }
}

/// A job of generating under way. Dropping it cancels the puzzles that are not made yet.
#[derive(Debug)]
#[must_use = "a job stops when it is dropped"]
pub struct GenerationJob {
    pub(super) flow: Flow<Vec<GeneratedPuzzle>>,
    pub(super) seed: u64,
}

impl GenerationJob {
    /// Like [`Job::next`], and with the same errors. A request that cannot be met is one.
    pub async fn next(&mut self) -> Result<Option<GeneratedPuzzle>, Error> {
        Ok(self.flow.next().await?.map(|(_, puzzle)| puzzle.clone()))
    }

    /// The request's seed, or the one that was drawn for it.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Like [`Job::resent`].
    pub fn resent(&self) -> u64 {
        self.flow.runs.resent()
    }
}

/// Results on their way out of their runs.
#[derive(Debug)]
pub(super) struct Flow<R> {
    runs: Runs<R>,
    run: Option<Run<R>>,
    index: u64,
    /// The task that draws the caller's boards.
    feeder: Option<AbortOnDropHandle<()>>,
    failure: Option<Error>,
}

impl<R: Results> Flow<R> {
    pub fn new(runs: Runs<R>, feeder: Option<AbortOnDropHandle<()>>) -> Self {
        Self { runs, run: None, index: 0, feeder, failure: None }
    }

    /// The next result, with its position in the job.
    async fn next(&mut self) -> Result<Option<(u64, R::Row<'_>)>, Error> {
        while self.run.as_ref().is_none_or(|run| run.len() == 0) {
            if let Some(error) = &self.failure {
                return Err(error.clone());
            }
            match (self.runs.next().await, &mut self.feeder) {
                (Some(Ok(run)), _) => self.run = Some(run),
                (Some(Err(error)), _) => self.failure = Some(error),
                (None, None) => return Ok(None),
                (None, Some(feeder)) => {
                    let fed = feeder.await;
                    self.feeder = None;
                    self.failure = fed.err().map(|_| Error::new("the stream of boards panicked"));
                }
            }
        }
        self.index += 1;
        Ok(self.run.as_mut().and_then(Run::pop).map(|row| (self.index - 1, row)))
    }
}
