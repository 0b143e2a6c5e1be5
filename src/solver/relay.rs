//! The lanes and clause learning take turns on a board that has stalled, until one of them ends.
//!
//! Either may be a thousand times faster than the other, and nothing tells beforehand which. So
//! their turns grow together, and a board costs a small multiple of its better search. Turns count
//! work and never time, so they fall in the same places on every machine.
//!
//! Both search the whole board, and each solution counts for the one that meets it first. The lanes
//! are told what learning has counted, and learning is told what the lanes have still to search.

use std::{collections::VecDeque, time::Duration};

use super::{
    InstructionSet, Limit, Options, Search,
    budget::{Budget, Interrupted, Stop},
    kernel::{Kernel, Kind, List, Patience, Queue, Stalled},
    lanes,
    learning::{Learner, Pause},
    tally::{End, Unwind},
};
use crate::board::Board;

/// Learning checks the budget after this much work: about a tenth of a millisecond.
const WORK_PER_CHECK: u64 = 10_000;

/// The most that a board may hold of what it has learnt and counted.
const MOST_GROWN_BYTES: usize = 40 << 20;

/// What a solution takes in a set, beside its cells.
const BYTES_PER_COUNTED: usize = 64;

pub(super) struct Relay<'a> {
    /// The only list that the lanes see.
    list: List<'a>,
    queue: Queue,
    lanes: Box<dyn Kernel>,
}

impl<'a> Relay<'a> {
    pub fn new(
        instruction_set: InstructionSet,
        list: List<'a>,
        kind: Kind,
        options: &Options,
        patience: Patience,
    ) -> Self {
        // The budget keeps the time.
        let options = Options { timeout: Duration::MAX, ..*options };
        let queue = Queue::new(options, patience, VecDeque::new());
        Self { list, queue, lanes: lanes::kernel(instruction_set, kind) }
    }

    /// Answers a board of the list.
    pub fn finish(
        mut self,
        mut stalled: Stalled,
        budget: &mut Budget<'_>,
    ) -> Result<(), Interrupted> {
        stalled.tally.list = 0;
        let board = self.list.boards.get(stalled.tally.board as usize);
        let end = match Learner::new(board, &self.queue.options, &mut stalled.tally) {
            Err(end) => end,
            Ok(mut learner) => loop {
                match self.learning_turn(&mut learner, &mut stalled, budget) {
                    Ok(()) => {}
                    Err(Unwind::End(end)) => break end,
                    Err(Unwind::Interrupted) => return Err(Interrupted),
                }
                self.queue.patience = self.queue.patience.grown();
                let grown_bytes = self.grown_bytes(&learner, board);
                match budget.holding(grown_bytes, |budget| self.lanes_turn(stalled, budget))? {
                    Some(again) => stalled = again,
                    None => return Ok(()),
                }
            },
        };
        self.list.answers.answer(board, &stalled.tally, Search::Learning, end);
        Ok(())
    }

    fn learning_turn(
        &mut self,
        learner: &mut Learner,
        Stalled { tally, unexplored, .. }: &mut Stalled,
        budget: &mut Budget<'_>,
    ) -> Result<(), Unwind> {
        let (board, options) = (self.list.boards.get(tally.board as usize), self.queue.options);
        let turn_ends = learner.work().saturating_add(self.queue.patience.learning_work);
        while learner.work() < turn_ends {
            let next_check = turn_ends.min(learner.work() + WORK_PER_CHECK);
            if let Pause::Solution(solution) = learner.advance(next_check, &options, tally)? {
                if let Some(cells) = unexplored.cells_that_exclude(&solution) {
                    // The lanes have been there, and at every solution that shares these cells.
                    learner.rule_out_cells(&cells, &solution)?;
                } else {
                    tally.solution(&options, |kept| kept.extend(&solution))?;
                    self.queue.counted.insert(solution);
                    learner.rule_out_solution()?;
                }
            }
            let grown_bytes = self.grown_bytes(learner, board);
            if grown_bytes > MOST_GROWN_BYTES {
                return Err(End::Limit(Limit::Clauses).into());
            }
            budget.holding(grown_bytes, Budget::check)?;
        }
        Ok(())
    }

    /// Gives the board back if it stalls again. Otherwise the lanes have answered it.
    fn lanes_turn(
        &mut self,
        stalled: Stalled,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Stalled>, Interrupted> {
        self.queue.returning = Some(stalled);
        while !self.lanes.is_done(&self.queue) {
            match budget.check() {
                Ok(()) => {}
                Err(Stop::Spent(_)) => self.queue.options.timeout = Duration::ZERO,
                Err(Stop::Interrupted) => return Err(Interrupted),
            }
            self.lanes.advance(&mut self.queue, std::slice::from_mut(&mut self.list));
        }
        Ok(self.queue.stalled.pop())
    }

    fn grown_bytes(&self, learner: &Learner, board: Board<'_>) -> usize {
        learner.grown_bytes() + self.queue.counted.len() * (board.cells.len() + BYTES_PER_COUNTED)
    }
}
