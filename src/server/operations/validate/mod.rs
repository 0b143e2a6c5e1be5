//! The Validate call and the ValidateBatch stream.

mod claims;
mod judge;
mod results;

use std::{
    sync::Arc,
    task::{Context, Poll, ready},
};

use tonic::Status;

use self::{
    claims::{Asks, Claims},
    results::{Form, Results},
};
use crate::{
    metrics::Counts,
    pool::{Progress, Turn},
    server::{
        daemon::Daemon,
        stream::{
            Caller, Cut, Intake, Items, Next, Operation, Outlet, Reader, Replies, Reply, Size,
            weigh,
        },
        transport::{Failure, Requests},
    },
    solver::{Options, memory},
    wire::{self, Bounded, Packed, proto},
};

pub(super) async fn validate(
    caller: Caller,
    Bounded(request): Bounded<proto::ValidateRequest>,
) -> Result<Reply, Failure> {
    let mut claims = Claims::default();
    claims.push_message(&request, Asks::default());
    let claim = claims.get(0).map_err(|malformed| Status::from(malformed.clone()))?;
    if !request.find_mistakes {
        // This takes microseconds at most, so it needs no worker.
        let (response, mut counts) = (claim.judge(None), Counts::default());
        counts.validated(claim.verdict(&response));
        return Ok(Reply { boards: 1, counts, ..Reply::of(&response) });
    }
    let size = Size { boards: 1, weight: weigh(claim.puzzle.shape, 0), workspace: 0 };
    let options = caller.daemon.settings(None)?.options;
    let daemon = &caller.daemon;
    let start =
        |outlet| solve_first(daemon, options, Results::new(daemon, claims, Form::Unary, outlet));
    caller.one(size, start).await
}

pub(super) async fn validate_batch(caller: Caller, requests: Requests) -> Result<Replies, Failure> {
    let batch = ValidateBatch {
        intake: Intake::new(&caller, requests, ValidateReader),
        options: caller.daemon.settings(None)?.options,
        daemon: Arc::clone(&caller.daemon),
    };
    Ok(caller.stream(batch))
}

struct ValidateReader;

impl Reader for ValidateReader {
    type Request = proto::ValidateBatchRequest;
    type Settings = Asks;

    fn accept(&mut self, head: Self::Request) -> Result<(Asks, Option<Packed>), Status> {
        let asks = Asks { require_answer: head.require_answer, find_mistakes: head.find_mistakes };
        Ok((asks, Packed::with_answers(head.packed, head.packed_answers)?))
    }

    fn extra_grids(_: &Asks) -> usize {
        0
    }
}

struct ValidateBatch {
    intake: Intake<ValidateReader>,
    daemon: Arc<Daemon>,
    /// For the puzzles that must be solved.
    options: Options,
}

impl Operation for ValidateBatch {
    type Chunk = Cut<Asks>;

    fn poll_chunk(&mut self, cx: &mut Context<'_>, in_flight: usize) -> Poll<Next<Self::Chunk>> {
        Poll::Ready(Ok(ready!(self.intake.poll_cut(cx, in_flight))?.map(|cut| {
            let size = Size { boards: cut.boards, weight: cut.weight, workspace: 0 };
            (cut, size)
        })))
    }

    fn start(&mut self, cut: Self::Chunk, outlet: Outlet) {
        let (daemon, options, pool) = (Arc::clone(&self.daemon), self.options, outlet.pool.clone());
        let (mut unchecked, mut results) = (Some((cut, outlet)), None);
        pool.submit(move |turn: &Turn| {
            if let Some((cut, outlet)) = unchecked.take() {
                let (claims, form) = check(cut, &outlet);
                let checked = Results::new(&daemon, claims, form, outlet);
                if checked.claims.to_solve.is_empty() {
                    results = Some(checked);
                } else {
                    solve_first(&daemon, options, checked);
                }
            }
            while results.as_mut().is_some_and(Results::send_some) {
                if turn.is_over() {
                    return Progress::Yield;
                }
            }
            Progress::Done
        });
    }
}

fn check(cut: Cut<Asks>, outlet: &Outlet) -> (Claims, Form) {
    let mut claims = Claims::default();
    match cut.items {
        Items::Messages(messages) => {
            for message in messages {
                match prost::Message::decode(&message[..]) {
                    Ok(Bounded(request)) => claims.push_message(&request, cut.settings),
                    Err(error) => {
                        outlet.fail(claims.len(), wire::undecodable(error));
                        break;
                    }
                }
            }
            (claims, Form::Messages)
        }
        Items::Packed(_, runs) => {
            runs.iter().for_each(|run| claims.push_packed(run, cut.settings));
            (claims, Form::Packed { has_outcomes: cut.settings.find_mistakes })
        }
    }
}

/// Has a slow search solve the puzzles whose mistakes are wanted, and then send every result.
fn solve_first(daemon: &Daemon, options: Options, mut results: Results) {
    let (solver, puzzles) = (daemon.solver, &results.claims.to_solve);
    let Some(largest) = puzzles.runs().map(|(shape, _)| shape).max_by_key(|shape| shape.side())
    else {
        return;
    };
    // A board that begins again is searched beside the one that follows it.
    let rules = (0..puzzles.len()).filter_map(|board| puzzles.get(board).rules);
    let variant = rules.map(|rules| 2 * memory::variant(rules.bytes())).max().unwrap_or(0);
    let needs = super::needs_of_solving(largest, puzzles.len(), variant);
    results.outlet.pool.clone().submit_slow(needs, move |watch| {
        if results.solutions.is_empty() {
            results.solutions = solver.solve_with(&results.claims.to_solve, &options, watch)?;
        }
        while results.send_some() {
            watch()?;
        }
        Ok(())
    });
}
