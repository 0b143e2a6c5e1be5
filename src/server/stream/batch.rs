//! A stream of requests that hold boards, for any [`Reader`].

use std::{
    collections::VecDeque,
    mem,
    sync::{Arc, Mutex},
    task::{Context, Poll, ready},
    time::Duration,
};

use super::{
    caller::Caller,
    chunk::Terms,
    intake::{Cut, Intake},
    outlet::Outlet,
    pipeline::{Next, Operation, Size},
    reader::{BatchSettings, Items, Reader},
    sheet::Sheet,
    solving::{Solving, Supplied, Supply},
};
use crate::{
    metrics::Work,
    pool::lock,
    server::transport::Requests,
    solver::{Options, memory},
    wire::{self, BatchRequest},
};

pub(in crate::server) struct Batch<R: Reader> {
    intake: Intake<R>,
    backlog: Arc<Mutex<Backlog<R::Settings>>>,
}

/// A stream's chunks that no task has taken. Admission bounds their number.
struct Backlog<S> {
    chunks: VecDeque<(Cut<S>, Outlet)>,
    /// The tasks that have had no turn. There is one for each chunk at least.
    new_tasks: usize,
    overhead: Duration,
}

impl<R: Reader> Batch<R> {
    pub fn new(caller: &Caller, requests: Requests, reader: R) -> Self {
        Self::of(Intake::new(caller, requests, reader))
    }

    pub(super) fn of(intake: Intake<R>) -> Self {
        let backlog = Backlog { chunks: VecDeque::new(), new_tasks: 0, overhead: Duration::ZERO };
        Self { intake, backlog: Arc::new(Mutex::new(backlog)) }
    }
}

impl<R: Reader> Operation for Batch<R> {
    type Chunk = Cut<R::Settings>;

    const WORK: Work = <R::Settings as BatchSettings>::Sheet::WORK;

    fn poll_chunk(&mut self, cx: &mut Context<'_>, in_flight: usize) -> Poll<Next<Self::Chunk>> {
        let Some(cut) = ready!(self.intake.poll_cut(cx, in_flight))? else {
            return Poll::Ready(Ok(None));
        };
        let workspace = cut.settings.solving(&cut.items).map_or(0, |options| {
            let for_rules = most_rule_bytes::<R>(&cut.items).map_or(0, memory::variant);
            memory::run(cut.boards, cut.most_cells, &options) + for_rules
        });
        let size = Size { boards: cut.boards, weight: cut.weight, workspace };
        Poll::Ready(Ok(Some((cut, size))))
    }

    fn start(&mut self, cut: Self::Chunk, outlet: Outlet) {
        let (pool, mut backlog) = (outlet.pool.clone(), lock(&self.backlog));
        backlog.chunks.push_back((cut, outlet));
        if backlog.new_tasks >= backlog.chunks.len() {
            return;
        }
        backlog.new_tasks += 1;
        drop(backlog);
        let (backlog, unordered) = (Arc::clone(&self.backlog), self.is_unordered());
        pool.submit(Solving::new(FromBacklog { backlog, unordered, settings: None }));
    }

    fn is_unordered(&self) -> bool {
        self.intake.reader.is_unordered()
    }
}

/// No board's rules take more bytes than this, if any board has rules.
fn most_rule_bytes<R: Reader>(items: &Items) -> Option<usize> {
    match items {
        Items::Messages(messages) => {
            let with_rules = messages.iter().filter(|item| R::Request::item_has_rules(item));
            with_rules.map(|item| item.len()).max()
        }
        Items::Packed(_, runs) => {
            runs.iter().filter_map(|run| Some(run.rules.as_ref()?.bytes())).max()
        }
    }
}

/// One task's way to the backlog.
struct FromBacklog<S> {
    backlog: Arc<Mutex<Backlog<S>>>,
    unordered: bool,
    /// Those of its first chunk.
    settings: Option<S>,
}

impl<S: BatchSettings> Supply for FromBacklog<S> {
    type Sheet = S::Sheet;

    fn next(&mut self) -> Option<Supplied<S::Sheet>> {
        let mut backlog = lock(&self.backlog);
        match &self.settings {
            None => backlog.new_tasks -= 1,
            Some(own) => {
                backlog.chunks.front().filter(|(cut, _)| cut.settings == *own)?;
            }
        }
        let (Cut { settings, items, .. }, outlet) = backlog.chunks.pop_front()?;
        drop(backlog);
        let (sheet, decoded) = settings.check(&outlet.caller.daemon, &items);
        if let Err(error) = decoded {
            outlet.fail(sheet.rows(), wire::undecodable(error));
        }
        let options = settings.solving(&items).unwrap_or(Options::DEFAULT);
        self.settings = Some(settings);
        let terms = Terms { options, form: items.form(), unordered: self.unordered };
        Some(Supplied { sheet, terms, outlet })
    }

    fn leave_overhead(&mut self, time: Duration) {
        lock(&self.backlog).overhead += time;
    }

    fn take_overhead(&mut self) -> Duration {
        mem::take(&mut lock(&self.backlog).overhead)
    }
}
