//! Takes a call's chunks through the solver.
//!
//! The kernel is fast only while it is full, and a chunk ends in a long tail of its hardest boards.
//! So a task that runs low takes the stream's next chunk into the same run, if one is waiting.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use super::{chunk::Chunk, work::Work};
use crate::{
    board::Boards,
    pool::{Progress, Task, Turn, lock},
    server::stream::{Cut, Outlet},
    solver::{Answers, List, Run, Solver},
    wire::Settings,
};

/// Work with this budget of recursions panics its worker.
#[cfg(test)]
pub(crate) const POISON: u64 = 0xdead_0bad;

/// A stream's chunks that no task has taken. Admission bounds their number.
#[derive(Clone, Default)]
pub(super) struct Backlog(Arc<Mutex<Waiting>>);

#[derive(Default)]
struct Waiting {
    chunks: VecDeque<(Cut<Settings>, Outlet)>,
    /// The tasks that have had no turn. There is one for each chunk at least.
    new_tasks: usize,
}

impl Backlog {
    /// Has the pool solve a chunk.
    pub fn submit(&self, solver: Solver, cut: Cut<Settings>, outlet: Outlet, unordered: bool) {
        let (pool, mut waiting) = (outlet.pool.clone(), lock(&self.0));
        waiting.chunks.push_back((cut, outlet));
        if waiting.new_tasks >= waiting.chunks.len() {
            return;
        }
        waiting.new_tasks += 1;
        drop(waiting);

        let (mut backlog, mut solving) = (Some(self.clone()), None);
        pool.submit(move |turn: &Turn| {
            if let Some(backlog) = backlog.take()
                && let Some(work) = backlog.take_first(solver)
            {
                let supply = Some((backlog, unordered));
                solving = Some(Solving { supply, ..Solving::new(work, unordered) });
            }
            solving.as_mut().map_or(Progress::Done, |solving| solving.run(turn))
        });
    }

    /// The next chunk, for a new task.
    fn take_first(&self, solver: Solver) -> Option<Work> {
        let mut waiting = lock(&self.0);
        waiting.new_tasks -= 1;
        let (cut, outlet) = waiting.chunks.pop_front()?;
        drop(waiting);
        Some(Work::check(solver, cut, outlet))
    }

    /// The next chunk, if it has these settings.
    fn take_alike(&self, solver: Solver, settings: &Settings) -> Option<Work> {
        let mut waiting = lock(&self.0);
        waiting.chunks.front().filter(|(cut, _)| cut.settings == *settings)?;
        let (cut, outlet) = waiting.chunks.pop_front()?;
        drop(waiting);
        Some(Work::check(solver, cut, outlet))
    }
}

pub(super) struct Solving {
    solver: Solver,
    run: Run,
    settings: Settings,
    /// By the number of their list in the run. A finished chunk leaves its place to the next.
    chunks: Vec<Option<Chunk>>,
    /// Where more chunks may come from, and whether their results are unordered.
    supply: Option<(Backlog, bool)>,
}

impl Solving {
    pub fn new(work: Work, unordered: bool) -> Self {
        let Work { solver, settings, .. } = work;
        let run = Run::new(&solver, &settings.options);
        let mut solving = Self { solver, run, settings, chunks: Vec::new(), supply: None };
        solving.add(work, unordered);
        solving
    }

    fn add(&mut self, work: Work, unordered: bool) {
        let place = self.chunks.iter().position(Option::is_none).unwrap_or_else(|| {
            self.chunks.push(None);
            self.chunks.len() - 1
        });
        self.run.add(place, &work.boards);
        self.chunks[place] = Some(Chunk::new(work, unordered));
    }

    /// Takes the notes on one answer, or else takes another chunk, or else advances the run.
    fn step(&mut self, turn: &Turn) {
        if self.chunks.iter_mut().flatten().any(Chunk::file_answers) {
            return;
        }
        if let Some((backlog, unordered)) = &self.supply
            && self.run.is_running_low()
            // A worker that is waking up for the chunk should have it.
            && turn.all_workers_are_busy()
            && let Some(work) = backlog.take_alike(self.solver, &self.settings)
        {
            return self.add(work, *unordered);
        }

        let (no_boards, mut slow) = (Boards::new(), Vec::new());
        let mut no_answers: Vec<_> = self.chunks.iter().map(|_| Answers::default()).collect();
        let lists = self.chunks.iter_mut().zip(&mut no_answers).map(|(chunk, answers)| {
            chunk.as_mut().map_or(List { boards: &no_boards, answers }, Chunk::list)
        });
        self.run.advance(&mut lists.collect::<Vec<_>>(), &mut slow);
        for board in slow {
            if let Some(chunk) = &mut self.chunks[board.list()] {
                chunk.hand_over(board);
            }
        }
    }
}

impl Task for Solving {
    fn run(&mut self, turn: &Turn) -> Progress {
        #[cfg(test)]
        assert_ne!(self.settings.options.max_recursions, POISON, "injected");

        loop {
            self.step(turn);
            for place in &mut self.chunks {
                place.take_if(|chunk| {
                    chunk.is_finished() && chunk.send_ready(turn) == Progress::Done
                });
            }
            if self.chunks.iter().all(Option::is_none) {
                return Progress::Done;
            }
            if turn.is_over() {
                self.chunks.iter_mut().flatten().for_each(|chunk| chunk.send_overdue(turn));
                return Progress::Yield;
            }
        }
    }
}
