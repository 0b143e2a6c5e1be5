//! Explain, as the dispatcher sends it: a call for each board, and many at once.

use std::ops::Range;

use tonic::{Code, Status};
use tonic_types::StatusExt;

use super::{
    daemon::{Daemon, Profile, Stub, call_once},
    operation::{self, Boards, Operation, Pipe, Requests},
};
use crate::{
    proto::ExplainRequest,
    puzzle::{Ending, Explanation},
    wire,
};

/// The largest request that a daemon takes, whatever its limit for batches.
const MAX_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(crate) struct Explain {
    /// A finished, right game leaves nothing to hint. With this, its puzzle is explained whole.
    pub restarts_finished_games: bool,
}

#[derive(Debug)]
pub(crate) struct Explained {
    pub explanation: Explanation,
    /// Whether its steps start from the request's progress.
    pub is_of_game: bool,
}

impl Operation for Explain {
    type Request = ExplainRequest;
    type Results = Vec<Explained>;

    /// That of a hard board's steps.
    fn cost(&self, _: &ExplainRequest) -> usize {
        64 << 10
    }

    fn most_bytes(_: &Profile) -> usize {
        MAX_BYTES
    }

    fn malformed(&self, _: ExplainRequest, why: String) -> Vec<Explained> {
        vec![Explained { explanation: Explanation::malformed(why), is_of_game: false }]
    }

    async fn open(
        &self,
        daemon: &Daemon,
        profile: &Profile,
        requests: Requests<ExplainRequest>,
    ) -> Result<Pipe<Result<Vec<Explained>, Status>>, Status> {
        let settings = *self;
        let call = move |stub, request| settings.explain(stub, request);
        Ok(operation::in_unary_calls(daemon, profile, requests, call))
    }
}

impl Explain {
    async fn explain(self, stub: Stub, request: ExplainRequest) -> Result<Vec<Explained>, Status> {
        let mut explanation = call(&stub, &request).await?;
        let is_broken = explanation.ending == Some(Ending::NoSingleSolution);
        let mut is_of_game = !request.progress.is_empty() && !is_broken;
        let is_finished =
            explanation.ending == Some(Ending::Solved) && explanation.steps.is_empty();
        if self.restarts_finished_games && is_of_game && is_finished {
            explanation =
                call(&stub, &ExplainRequest { progress: String::new(), ..request }).await?;
            is_of_game = false;
        }
        Ok(vec![Explained { explanation, is_of_game }])
    }
}

/// A fault in the board or its game is a result, as in a batch. One in the options is an error.
async fn call(stub: &Stub, request: &ExplainRequest) -> Result<Explanation, Status> {
    let is_of_board = |status: &Status| {
        let violations = status.get_details_bad_request().map(|details| details.field_violations);
        status.code() == Code::InvalidArgument
            && violations.is_some_and(|all| all.iter().all(|it| it.field != "timeout_ms"))
    };
    let explain = |mut stub: Stub| async move { stub.explain(request.clone()).await };
    match call_once(stub, explain).await {
        Ok(response) => wire::read_explanation(response).map_err(operation::garbled),
        Err(status) if is_of_board(&status) => Ok(Explanation::malformed(status.message().into())),
        Err(status) => Err(status),
    }
}

impl Boards for ExplainRequest {
    fn len(&self) -> usize {
        1
    }

    fn part(&self, _: Range<usize>) -> Self {
        self.clone()
    }
}
