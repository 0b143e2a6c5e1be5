//! The Explain call: a board is solved like any other, and then explained on the pool.

use prost::Message;

use super::solve::solve_one;
use crate::{
    metrics::Counts,
    pool::{Progress, Turn},
    puzzle,
    server::{
        stream::{Caller, Reply, Size},
        transport::{Failure, PREFIX_BYTES, frame},
    },
    wire::{self, Bounded, invalid, millis, proto},
};

/// More than the steps take for each cell, as they are found and as they are encoded.
const BYTES_PER_CELL: usize = 2 << 10;

pub(super) async fn explain(
    caller: Caller,
    Bounded(request): Bounded<proto::ExplainRequest>,
) -> Result<Reply, Failure> {
    let proto::ExplainRequest { board, step_limit, timeout_ms } = request;
    let options = proto::SolveOptions { timeout_ms, ..Default::default() };
    let settings = caller.daemon.settings(Some(options)).map_err(|_| {
        let cap = millis(caller.daemon.limits.max_timeout);
        invalid("timeout_ms", format!("{timeout_ms} is over the cap of {cap}"))
    })?;
    let (boards, id) = wire::only_board(board)?;
    let solved = solve_one(&caller, boards.clone(), id, settings).await?;
    let response = proto::SolveResponse::decode(&solved.messages[PREFIX_BYTES..]);
    let result = response.ok().and_then(|response| response.result).unwrap_or_default();
    if result.outcome() != proto::Outcome::Unique {
        let messages = frame(&wire::no_single_solution(boards.get(0), &result)).into();
        return Ok(Reply { messages, ..solved });
    }
    if boards.get(0).rules.is_some() {
        return Ok(Reply { messages: frame(&wire::has_rules(boards.get(0))).into(), ..solved });
    }

    let step_limit = if step_limit == 0 { usize::MAX } else { step_limit as usize };
    let size = Size { boards: 1, weight: 1, workspace: BYTES_PER_CELL * boards.cell_count() };
    let explained = caller.one(size, |outlet| {
        // The largest board takes about a millisecond, so this never yields.
        outlet.pool.clone().submit(move |_: &Turn| {
            let response = proto::ExplainResponse::from(puzzle::explain(boards.get(0), step_limit));
            outlet.send(0, 1, frame(&response), Counts::default());
            Progress::Done
        });
    });
    Ok(Reply { messages: explained.await?.messages, ..solved })
}
