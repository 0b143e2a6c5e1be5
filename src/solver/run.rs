//! A list of boards on its way through the searches.
//!
//! The work has two kinds. The kernels keep their state explicit, so a [`Run`] advances in short
//! steps. The other searches keep theirs on the call stack, so a [`SlowBoard`] is finished in one
//! call, under a [`Watch`].

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use super::{
    Algorithm, Answers, Cancelled, InstructionSet, Options, Search, Solver, Watch, backtracking,
    branches::Branches,
    budget::{Clock, Stop},
    kernel::{Kernel, Kind, List, Patience, Queue, Stalled, Ticket},
    lanes, learning, planes,
    tally::{End, Tally},
    variant,
};
use crate::board::Boards;

/// How far backtracking may go as part of a [`Run`]: about half a millisecond.
const QUICK_BACKTRACKING_POLLS: u32 = 8;

/// The quick part of the work on some lists of boards.
pub(crate) struct Run {
    solver: Solver,
    options: Options,
    current: Option<Kernels>,
    /// The boards of each kind that has not had its turn in the kernels.
    waiting: BTreeMap<Kind, VecDeque<Ticket>>,
    to_backtrack: VecDeque<Ticket>,
    with_rules: variant::Queue,
}

impl Run {
    pub fn new(solver: &Solver, options: &Options) -> Self {
        let (waiting, to_backtrack) = Default::default();
        let with_rules = variant::Queue::new(solver.instruction_set);
        let (solver, options) = (*solver, *options);
        Self { solver, options, current: None, waiting, to_backtrack, with_rules }
    }

    /// Gives each board of a list to its search. `list` is its position among those that
    /// [`Self::advance`] gets, which it keeps until each of its boards has come out.
    pub fn add(&mut self, list: usize, boards: &Boards) {
        let list = list as u32;
        for (_, run) in boards.runs() {
            let first = boards.get(run.start);
            let kind = Kind::of(first);
            let queue = match (self.options.algorithm, &mut self.current) {
                (Algorithm::Backtracking, _) => &mut self.to_backtrack,
                (Algorithm::Auto, _) if first.rules.is_some() => &mut self.with_rules.fresh,
                (Algorithm::Auto, Some(current)) if current.kind == kind => {
                    &mut current.queue.fresh
                }
                (Algorithm::Auto, _) => self.waiting.entry(kind).or_default(),
            };
            queue.extend((run.start as u32..run.end as u32).map(|board| Ticket { list, board }));
        }
    }

    pub fn is_done(&self) -> bool {
        self.current.is_none()
            && self.waiting.is_empty()
            && self.to_backtrack.is_empty()
            && self.with_rules.is_empty()
    }

    /// Whether another list would keep the planes full, or help to start them.
    pub fn is_running_low(&self) -> bool {
        let current = self.current.iter().map(|current| (&current.kind, &current.queue.fresh));
        let mut queues = current.chain(&self.waiting).peekable();
        queues.peek().is_some()
            && queues
                .all(|(kind, fresh)| *kind == Kind::Classic && fresh.len() < planes::MOST_SLOTS)
    }

    /// Works for well under a millisecond. Each board ends up in its list's answers or in `slow`, in
    /// no fixed order.
    pub fn advance(&mut self, lists: &mut [List<'_>], slow: &mut Vec<SlowBoard>) {
        if let Some(Ticket { list, board }) = self.to_backtrack.pop_front() {
            // Most boards take less time than a thread does to start. The others begin again.
            let mut polls = 0..QUICK_BACKTRACKING_POLLS;
            let mut briefly = || polls.next().map(drop).ok_or(Cancelled);
            let fresh = || SlowBoard {
                tally: Tally { list, board, ..Tally::default() },
                spent: Duration::ZERO,
                search: SlowSearch::Backtracking,
            };
            let List { boards, answers } = &mut lists[list as usize];
            if fresh().finish(boards, &self.options, &mut briefly, answers).is_err() {
                slow.push(fresh());
            }
        }
        self.with_rules.advance(&self.options, lists, slow);
        if self.current.is_none()
            && let Some((kind, fresh)) = self.waiting.pop_first()
        {
            let patience = self.solver.patience.unwrap_or(Patience::for_shape(kind.shape()));
            let queue = Queue::new(self.options, patience, fresh);
            self.current = Some(Kernels { kind, queue, planes: None, lanes: None });
        }
        if let Some(current) = &mut self.current {
            current.advance(&self.solver, lists);
            slow.extend(current.queue.stalled.drain(..).map(SlowBoard::from));
        }
        self.current.take_if(|current| current.is_done());
    }
}

/// The boards of one kind, and the kernels that hold some of them.
struct Kernels {
    kind: Kind,
    queue: Queue,
    planes: Option<Box<dyn Kernel>>,
    lanes: Option<Box<dyn Kernel>>,
}

impl Kernels {
    fn is_done(&self) -> bool {
        self.planes.is_none() && self.lanes.is_none() && self.queue.fresh.is_empty()
    }

    fn advance(&mut self, solver: &Solver, lists: &mut [List<'_>]) {
        let Self { kind, queue, planes, lanes } = self;
        if *kind == Kind::Classic && planes.is_none() {
            *planes = planes::kernel(solver.instruction_set, queue);
        }
        // The planes wait for the lanes to take what they have handed over, which bounds it.
        if let Some(planes) = planes.as_mut().filter(|_| queue.under_way.is_empty()) {
            planes.advance(queue, lists);
        }
        planes.take_if(|planes| planes.is_done(queue));
        queue.has_planes = planes.is_some();

        if lanes.is_some() || queue.has_work_for_lanes() {
            let lanes = lanes.get_or_insert_with(|| lanes::kernel(solver.instruction_set, *kind));
            lanes.advance(queue, lists);
        }
        lanes.take_if(|lanes| lanes.is_done(queue));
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
    Learning(Option<Branches>),
    Variant(InstructionSet),
}

impl From<Stalled> for SlowBoard {
    fn from(Stalled { tally, spent, unexplored }: Stalled) -> Self {
        Self { tally, spent, search: SlowSearch::Learning(unexplored) }
    }
}

impl SlowBoard {
    /// The position of its list in the run.
    pub fn list(&self) -> usize {
        self.tally.list as usize
    }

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
            SlowSearch::Variant(_) => Search::Variant,
        };
        let result = match search {
            _ if board.has_conflict() => Ok(()),
            SlowSearch::Backtracking => {
                backtracking::search(board, options, &mut tally, &mut clock)
            }
            SlowSearch::Variant(set) => {
                variant::search(set, board, options, &mut tally, &mut clock)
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
