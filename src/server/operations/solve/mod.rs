//! The Solve call and the SolveBatch stream.

mod chunk;
mod notes;
mod task;
mod work;

use std::{
    sync::Arc,
    task::{Context, Poll, ready},
};

use tonic::Status;

#[cfg(test)]
pub(crate) use self::task::POISON;
use self::{
    task::{Backlog, Solving},
    work::Work,
};
use crate::{
    board::Boards,
    server::{
        daemon::Daemon,
        stream::{
            Caller, Cut, Intake, Items, Next, Operation, Outlet, Reader, Replies, Reply, Size,
            weigh,
        },
        transport::{Failure, Requests},
    },
    solver::memory,
    wire::{self, Bounded, Packed, Settings, proto},
};

pub(super) async fn solve(
    caller: Caller,
    Bounded(request): Bounded<proto::SolveRequest>,
) -> Result<Reply, Failure> {
    let settings = caller.daemon.settings(request.options)?;
    let (boards, id) = wire::only_board(request.board)?;
    solve_one(&caller, boards, id, settings).await
}

/// The `SolveResponse` for a list of one board.
pub(super) async fn solve_one(
    caller: &Caller,
    boards: Boards,
    id: String,
    settings: Settings,
) -> Result<Reply, Failure> {
    let shape = boards.get(0).shape;
    let weight = weigh(shape, SolveReader::extra_grids(&settings));
    let rules = boards.get(0).rules.map_or(0, |rules| memory::variant(rules.bytes()));
    let size = Size {
        boards: 1,
        weight,
        workspace: memory::run(1, shape.cells(), &settings.options) + rules,
    };
    let start = |outlet: Outlet| {
        let (pool, work) =
            (outlet.pool.clone(), Work::unary(caller.daemon.solver, boards, id, settings, outlet));
        pool.submit(Solving::new(work, false));
    };
    caller.one(size, start).await
}

pub(super) async fn solve_batch(caller: Caller, requests: Requests) -> Result<Replies, Failure> {
    let daemon = Arc::clone(&caller.daemon);
    let reader = SolveReader { settings: daemon.settings(None)?, unordered: None, daemon };
    let batch =
        SolveBatch { intake: Intake::new(&caller, requests, reader), backlog: Backlog::default() };
    Ok(caller.stream(batch))
}

struct SolveReader {
    daemon: Arc<Daemon>,
    /// Those of the last request that had options.
    settings: Settings,
    unordered: Option<bool>,
}

impl Reader for SolveReader {
    type Request = proto::SolveBatchRequest;
    type Settings = Settings;

    fn accept(&mut self, head: Self::Request) -> Result<(Settings, Option<Packed>), Status> {
        self.unordered.get_or_insert(head.unordered);
        if head.options.is_some() {
            self.settings = self.daemon.settings(head.options)?;
        }
        Ok((self.settings, head.packed.map(Packed::new).transpose()?))
    }

    fn extra_grids(settings: &Settings) -> usize {
        settings.extra_grids
    }
}

/// No board's rules take more bytes than this, if any board has rules.
fn most_rule_bytes(items: &Items) -> Option<usize> {
    match items {
        Items::Messages(boards) => {
            boards.iter().filter(|board| wire::encodes_rules(board)).map(|board| board.len()).max()
        }
        Items::Packed(_, runs) => {
            runs.iter().filter_map(|run| Some(run.rules.as_ref()?.bytes())).max()
        }
    }
}

struct SolveBatch {
    intake: Intake<SolveReader>,
    backlog: Backlog,
}

impl Operation for SolveBatch {
    type Chunk = Cut<Settings>;

    fn poll_chunk(&mut self, cx: &mut Context<'_>, in_flight: usize) -> Poll<Next<Self::Chunk>> {
        Poll::Ready(Ok(ready!(self.intake.poll_cut(cx, in_flight))?.map(|cut| {
            let Cut { boards, weight, most_cells, .. } = cut;
            let rules = most_rule_bytes(&cut.items).map_or(0, memory::variant);
            let workspace = memory::run(boards, most_cells, &cut.settings.options) + rules;
            (cut, Size { boards, weight, workspace })
        })))
    }

    fn start(&mut self, cut: Self::Chunk, outlet: Outlet) {
        let (solver, unordered) = (self.intake.reader.daemon.solver, self.is_unordered());
        self.backlog.submit(solver, cut, outlet, unordered);
    }

    fn is_unordered(&self) -> bool {
        self.intake.reader.unordered == Some(true)
    }
}
