//! The task that takes chunks through the solver.

use std::{
    mem,
    time::{Duration, Instant},
};

use super::{
    chunk::{Chunk, Terms},
    outlet::Outlet,
    sheet::Sheet,
};
use crate::{
    board::Boards,
    pool::{Progress, Task, Turn},
    solver::{AnswerColumns, List, Run},
};

/// Work with this budget of recursions panics its worker.
#[cfg(test)]
pub(crate) const POISON: u64 = 0xdead_0bad;

/// Where a task gets its chunks.
pub(super) trait Supply: Send + 'static {
    type Sheet: Sheet;

    /// A chunk, checked. After the first, only one that can share its run.
    fn next(&mut self) -> Option<Supplied<Self::Sheet>>;

    /// Keeps the time that a task ends with, and that no board has had its share of.
    fn leave_overhead(&mut self, _time: Duration) {}

    /// Takes what the call's earlier tasks have left.
    fn take_overhead(&mut self) -> Duration {
        Duration::ZERO
    }
}

pub(super) struct Supplied<S> {
    pub sheet: S,
    pub terms: Terms,
    pub outlet: Outlet,
}

/// The one chunk of a unary call.
impl<S: Sheet> Supply for Option<Supplied<S>> {
    type Sheet = S;

    fn next(&mut self) -> Self {
        self.take()
    }
}

pub(super) struct Solving<P: Supply> {
    supply: P,
    /// From the first chunk on.
    run: Option<Run>,
    /// By the number of their list in the run. A finished chunk leaves its place to the next.
    chunks: Vec<Option<Chunk<P::Sheet>>>,
    /// The time that was not spent on any one board, and that none has had its share of yet.
    overhead: Duration,
}

impl<P: Supply> Solving<P> {
    pub fn new(supply: P) -> Self {
        Self { supply, run: None, chunks: Vec::new(), overhead: Duration::ZERO }
    }

    /// Takes another chunk into the run, and says whether there was one.
    fn take_chunk(&mut self) -> bool {
        let Some(Supplied { sheet, terms, outlet }) = self.supply.next() else { return false };
        #[cfg(test)]
        assert_ne!(terms.options.max_recursions, POISON, "injected");
        let solver = &outlet.caller.daemon.solver;
        let run = self.run.get_or_insert_with(|| Run::new(solver, &terms.options));
        let place = self.chunks.iter().position(Option::is_none).unwrap_or_else(|| {
            self.chunks.push(None);
            self.chunks.len() - 1
        });
        self.chunks[place] = Some(Chunk::new(sheet, terms, outlet, run, place));
        true
    }

    /// Concludes some rows, or else takes another chunk, or else advances the run. Gives the time
    /// that went to boards of its own.
    fn step(&mut self, turn: &mut Turn) -> Duration {
        for chunk in self.chunks.iter_mut().flatten() {
            if let Some(time) = chunk.conclude_some(turn) {
                return time;
            }
        }
        // The kernel is fast only while it is full, and a chunk ends in a long tail of its hardest
        // boards. A worker that is waking up for the next chunk should have it, though.
        let wants_more =
            self.run.as_ref().is_none_or(|run| run.is_running_low() && turn.all_workers_are_busy());
        if wants_more && self.take_chunk() {
            return Duration::ZERO;
        }
        let Some(run) = self.run.as_mut().filter(|run| !run.is_done()) else {
            return Duration::ZERO;
        };
        let (no_boards, mut slow) = (Boards::new(), Vec::new());
        let vacant = self.chunks.iter().filter(|chunk| chunk.is_none());
        let mut no_answers: Vec<_> = vacant.map(|_| AnswerColumns::default()).collect();
        let mut no_lists =
            no_answers.iter_mut().map(|answers| List { boards: &no_boards, answers });
        let lists = self.chunks.iter_mut().filter_map(|chunk| match chunk {
            Some(chunk) => Some(chunk.list()),
            None => no_lists.next(),
        });
        let mut time = run.advance(&mut lists.collect::<Vec<_>>(), &mut slow);
        for board in slow {
            if let Some(chunk) = &mut self.chunks[board.list()] {
                time += chunk.try_briefly(board.row(), Some(board), turn);
            }
        }
        time
    }
}

impl<P: Supply> Task for Solving<P> {
    fn run(&mut self, turn: &mut Turn) -> Progress {
        self.overhead += self.supply.take_overhead();
        let mut counted_until = Instant::now();
        let progress = loop {
            let for_boards = self.step(turn);
            let began = mem::replace(&mut counted_until, Instant::now());
            self.overhead += (counted_until - began).saturating_sub(for_boards);
            for place in &mut self.chunks {
                place.take_if(|chunk| {
                    chunk.is_finished()
                        && chunk.send_ready(turn, &mut self.overhead) == Progress::Done
                });
            }
            if self.chunks.iter().all(Option::is_none) {
                self.run = None;
                break Progress::Done;
            }
            if turn.is_over() {
                for chunk in self.chunks.iter_mut().flatten() {
                    chunk.send_overdue(turn, &mut self.overhead);
                }
                break Progress::Yield;
            }
        };
        self.overhead += counted_until.elapsed();
        if progress == Progress::Done {
            self.supply.leave_overhead(self.overhead);
        }
        progress
    }
}
