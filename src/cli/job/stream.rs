//! Pairs the boards of a job with their results from a batch RPC.

use std::collections::VecDeque;

use tokio::sync::mpsc;

use super::{Batch, Input, Item, Kind, Output, Stop};
use crate::{
    client::{Client, Results, Run, Runs},
    proto::{SolveBatchResponse, SolveOptions},
};

/// The results for one request of a batch.
struct Request<R> {
    kind: Kind,
    /// How many have not arrived.
    due: usize,
    runs: VecDeque<Run<R>>,
}

/// What sends each batch to be solved, and the results.
pub(crate) fn solve(
    client: &Client,
    options: SolveOptions,
) -> (impl FnMut(&Batch) -> bool + Send + 'static, Runs<SolveBatchResponse>) {
    let (sender, requests) = mpsc::channel(1);
    let send =
        move |batch: &Batch| batch.to_solve().all(|request| sender.blocking_send(request).is_ok());
    (send, client.solve_requests(requests, options))
}

/// Calls `write` for each board in order, with the run that starts with its result. A damaged board
/// has none. Each batch must have gone out as one request for each of its kinds, in their order.
pub(crate) async fn write_all<R: Results>(
    input: &mut Input,
    runs: &mut Runs<R>,
    output: &mut Output,
    mut write: impl FnMut(&Item<'_>, Option<&mut Run<R>>, &mut Output) -> Result<(), Stop>,
) -> Result<(), Stop> {
    while let Some(batch) = input.next(output).await? {
        let request = |&(kind, due)| Request { kind, due, runs: VecDeque::new() };
        let mut requests: Vec<_> = batch.kinds().iter().map(request).collect();
        for item in batch.items() {
            let Some(own) = requests.iter().position(|request| Some(request.kind) == item.kind)
            else {
                write(&item, None, output)?;
                continue;
            };
            loop {
                match requests[own].runs.front_mut() {
                    Some(run) if run.len() > 0 => break write(&item, Some(run), output)?,
                    Some(_) => drop(requests[own].runs.pop_front()),
                    None => receive(runs, &mut requests, output).await?,
                }
            }
        }
    }
    // The streams end in good order, and the job is complete whatever they say.
    output.wait_for(runs.next()).await.map(drop)
}

/// Files the next run. Runs come in the order of their requests, and none spans two.
async fn receive<R: Results>(
    runs: &mut Runs<R>,
    requests: &mut [Request<R>],
    output: &mut Output,
) -> Result<(), Stop> {
    let run = output.wait_for(runs.next()).await?.transpose()?;
    let (Some(run), Some(request)) = (run, requests.iter_mut().find(|r| r.due > 0)) else {
        return Err(Stop::Failed("the results ended before the boards did".into()));
    };
    request.due -= run.len();
    request.runs.push_back(run);
    Ok(())
}

/// The end of a job's summary, if a broken stream cost it anything.
pub(crate) fn resent<R>(runs: &Runs<R>) -> String {
    match runs.resent() {
        0 => String::new(),
        boards => format!("; {boards} boards resent"),
    }
}
