//! A list of boards on its way through the searches.
//!
//! The work has two kinds. The lanes keep their state explicit, so a [`Run`] advances in short
//! steps. The other searches keep theirs on the call stack, so a [`SlowBoard`] is finished in one
//! call, under a [`Watch`].

use std::{collections::BTreeMap, ops::Range, time::Duration};

use super::{
    Algorithm, Answers, Cancelled, Options, Search, Solver, Watch, backtracking,
    budget::{Clock, Stop},
    lanes::{self, Kernel, Patience},
    learning,
    tally::{End, Tally},
};
use crate::board::{Boards, Shape};

/// How far backtracking may go as part of a [`Run`]: about half a millisecond.
const QUICK_BACKTRACKING_POLLS: u32 = 8;

/// The quick part of the work on one list of boards.
pub(crate) struct Run {
    solver: Solver,
    options: Options,
    kernel: Option<Box<dyn Kernel>>,
    /// The boards of each shape that has not had its turn in the lanes.
    waiting: BTreeMap<Shape, Vec<u32>>,
    to_backtrack: Range<u32>,
}

impl Run {
    pub fn new(solver: &Solver, boards: &Boards, options: &Options) -> Self {
        let mut waiting = BTreeMap::<Shape, Vec<u32>>::new();
        let mut to_backtrack = 0..0;
        match options.algorithm {
            Algorithm::Backtracking => to_backtrack = 0..boards.len() as u32,
            Algorithm::Auto => {
                for (shape, run) in boards.runs() {
                    waiting.entry(shape).or_default().extend(run.map(|board| board as u32));
                }
            }
        }
        Self { solver: *solver, options: *options, kernel: None, waiting, to_backtrack }
    }

    pub fn is_done(&self) -> bool {
        self.kernel.is_none() && self.waiting.is_empty() && self.to_backtrack.is_empty()
    }

    /// Works for well under a millisecond on the boards that [`Self::new`] was given. Each board
    /// ends up in `answers` or in `slow`, in no fixed order.
    pub fn advance(&mut self, boards: &Boards, answers: &mut Answers, slow: &mut Vec<SlowBoard>) {
        if let Some(board) = self.to_backtrack.next() {
            // Most boards take less time than a thread does to start. The others begin again.
            let mut polls = 0..QUICK_BACKTRACKING_POLLS;
            let mut briefly = || polls.next().map(drop).ok_or(Cancelled);
            let fresh = || SlowBoard {
                tally: Tally { board, ..Tally::default() },
                spent: Duration::ZERO,
                search: SlowSearch::Backtracking,
            };
            if fresh().finish(boards, &self.options, &mut briefly, answers).is_err() {
                slow.push(fresh());
            }
        }
        if self.kernel.is_none()
            && let Some((shape, boards)) = self.waiting.pop_first()
        {
            let patience = self.solver.patience.unwrap_or(Patience::for_shape(shape));
            let queue = lanes::Queue { shape, boards, options: self.options, patience };
            self.kernel = Some(lanes::kernel(self.solver.instruction_set, queue));
        }
        self.kernel.take_if(|kernel| !kernel.advance(boards, answers, slow));
    }
}

/// A board that may take as long as its budgets allow.
#[derive(Clone)]
pub(crate) struct SlowBoard {
    pub(super) tally: Tally,
    /// The time that it has had already.
    pub(super) spent: Duration,
    pub(super) search: SlowSearch,
}

#[derive(Clone)]
pub(super) enum SlowSearch {
    Backtracking,
    Learning(Option<learning::Branches>),
}

impl SlowBoard {
    /// The board's position in its list.
    pub fn board(&self) -> usize {
        self.tally.board as usize
    }

    /// Whether its search learns clauses.
    pub fn learns(&self) -> bool {
        matches!(self.search, SlowSearch::Learning(_))
    }

    /// The memory that it holds while it waits.
    pub fn bytes(&self) -> usize {
        match &self.search {
            SlowSearch::Learning(Some(branches)) => branches.bytes(),
            _ => 0,
        }
    }

    /// Searches to the end, and adds the board's answer.
    pub fn finish(
        self,
        boards: &Boards,
        options: &Options,
        watch: &mut Watch<'_>,
        answers: &mut Answers,
    ) -> Result<(), Cancelled> {
        let Self { mut tally, spent, search } = self;
        let board = boards.get(tally.board as usize);
        tally.stats.clue_count = board.clue_count();
        let mut clock = Clock::start(options.timeout.saturating_sub(spent), watch);
        let name = match search {
            SlowSearch::Backtracking => Search::Backtracking,
            SlowSearch::Learning(_) => Search::Learning,
        };
        let result = match search {
            _ if board.has_conflict() => Ok(()),
            SlowSearch::Backtracking => {
                backtracking::search(board, options, &mut tally, &mut clock)
            }
            SlowSearch::Learning(branches) => {
                learning::search(board, branches, options, &mut tally, &mut clock)
            }
        };
        let end = match result {
            Ok(()) => End::Exhausted,
            Err(Stop::End(end)) => end,
            Err(Stop::Cancelled) => return Err(Cancelled),
        };
        tally.stats.solve_nanos += clock.spent().as_nanos() as u64;
        answers.push(board, &tally, name, end);
        Ok(())
    }
}
