//! Sends the boards of a job to its daemons, and pairs each with its result.

use std::collections::VecDeque;

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{
    batch::{Batch, Group, Item},
    input::{Input, Reading},
    outcome::Outcome,
    output::Output,
    stop::Stop,
};
use crate::client::{Client, Operation, Results, Run, Runs};

pub(crate) struct Pairs<R> {
    input: Input,
    runs: Runs<R>,
}

/// The results for one group of a batch. Its `boards` are those whose results have not arrived.
struct Arrivals<R> {
    due: Group,
    runs: VecDeque<Run<R>>,
}

impl<R: Results> Pairs<R> {
    /// `requests` must ask for the boards of a batch group by group, and never for two in one.
    pub fn start<O: Operation<Results = R>>(
        reading: Reading<'_>,
        client: &Client,
        operation: O,
        requests: impl Fn(&Batch) -> Vec<O::Request> + Send + 'static,
    ) -> Result<Self, String> {
        let (sender, receiver) = mpsc::channel(1);
        let send = move |batch: &Batch| {
            requests(batch).into_iter().all(|request| sender.blocking_send(request).is_ok())
        };
        let input = Input::start(reading, send)?;
        Ok(Self { input, runs: client.start(operation, ReceiverStream::new(receiver)) })
    }

    /// Calls `write` for each board in order, with its result if it went to a daemon.
    pub async fn each<O: Outcome>(
        &mut self,
        output: &mut Output<O>,
        mut write: impl FnMut(&Item<'_>, Option<R::Row<'_>>, &mut Output<O>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        while let Some(batch) = output.wait_for(self.input.next()).await?? {
            let arrivals = |&due| Arrivals { due, runs: VecDeque::new() };
            let mut groups: Vec<_> = batch.groups().iter().map(arrivals).collect();
            for item in batch.items() {
                let Some(own) = groups.iter().position(|group| Some(group.due.kind) == item.kind)
                else {
                    write(&item, None, output)?;
                    continue;
                };
                loop {
                    match groups[own].runs.front_mut() {
                        Some(run) if run.len() > 0 => break write(&item, run.pop(), output)?,
                        Some(_) => drop(groups[own].runs.pop_front()),
                        None => self.receive(&mut groups, output).await?,
                    }
                }
            }
        }
        // The streams end in good order, and the job is complete whatever they say.
        output.wait_for(self.runs.next()).await.map(drop)
    }

    /// Files the next run. Runs come in the order of their requests.
    async fn receive<O: Outcome>(
        &mut self,
        groups: &mut [Arrivals<R>],
        output: &mut Output<O>,
    ) -> Result<(), Stop> {
        let run = output.wait_for(self.runs.next()).await?.transpose()?;
        let (Some(run), Some(group)) = (run, groups.iter_mut().find(|it| it.due.boards > 0)) else {
            return Err(Stop::Failed("the results ended before the boards did".into()));
        };
        group.due.boards -= run.len();
        group.runs.push_back(run);
        Ok(())
    }

    /// A part of the job's summary, if a broken stream has cost it anything.
    pub fn resent(&self) -> String {
        match self.runs.resent() {
            0 => String::new(),
            boards => format!("; {boards} boards resent"),
        }
    }
}
