//! The Explain call: a board is solved like any other, and then explained on the pool.

use tonic::Status;

use super::{
    daemon::Daemon,
    solve::{Part, solve_one},
};
use crate::{
    pool::{Class, Sender, Step, Task, Turn},
    puzzle,
    solver::Outcome,
    wire::{self, invalid, millis, proto},
};

pub(super) async fn explain(
    daemon: &Daemon,
    request: proto::ExplainRequest,
) -> Result<proto::ExplainResponse, Status> {
    let proto::ExplainRequest { board, step_limit, timeout_ms } = request;
    let options = proto::SolveOptions { timeout_ms, ..Default::default() };
    let settings = daemon.settings(Some(options)).map_err(|_| {
        let cap = millis(daemon.limits.max_timeout);
        invalid("timeout_ms", format!("{timeout_ms} is over the cap of {cap}"))
    })?;
    let (boards, _) = wire::only_board(board)?;
    let part = solve_one(daemon, boards, settings).await?;
    if part.get(0).answer.outcome != Outcome::Unique {
        return Ok(wire::no_single_solution(part.get(0)));
    }

    let _in_flight = daemon.admission.unary();
    let mut call = daemon.pool.call(Class::Unary);
    let step_limit = if step_limit == 0 { usize::MAX } else { step_limit as usize };
    call.sender().submit(ExplainTask { part, step_limit, sender: call.sender().clone() });
    Ok(call.recv().await?)
}

struct ExplainTask {
    part: Part,
    step_limit: usize,
    sender: Sender<proto::ExplainResponse>,
}

impl Task for ExplainTask {
    /// The largest board takes about a millisecond, so this never yields.
    fn run(&mut self, _: &Turn) -> Step {
        self.sender.send(puzzle::explain(self.part.get(0).board, self.step_limit).into());
        Step::Done
    }
}
