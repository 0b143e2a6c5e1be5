//! A list of boards on its way through the searches.
//!
//! The work has two kinds. The kernels keep their state explicit, so a [`Run`] advances in short
//! steps. A board that takes longer becomes a [`SlowBoard`], which is finished in one call, under a
//! [`Budget`](super::Budget) that accounts for its memory and can make it wait.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
    time::Duration,
};

use super::{
    Algorithm, Options, Solver,
    kernel::{Kernel, Kind, List, Patience, Queue, Ticket},
    lanes, planes,
    slow::SlowBoard,
    variant,
};
use crate::board::Boards;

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

    /// Gives some boards of a list to their searches. `list` is its position among those that
    /// [`Self::advance`] gets, which it keeps until each of its boards has come out.
    pub fn add(&mut self, list: usize, boards: &Boards, rows: Range<usize>) {
        let list = list as u32;
        for (_, run) in boards.runs_in(rows) {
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
    /// no fixed order. Gives the time that is shared among the boards, which leaves out setting up.
    pub fn advance(&mut self, lists: &mut [List<'_>], slow: &mut Vec<SlowBoard>) -> Duration {
        let mut shared = Duration::ZERO;
        slow.extend(self.to_backtrack.pop_front().map(SlowBoard::to_backtrack));
        slow.extend(self.with_rules.advance(&self.options, lists, &mut shared));
        if self.current.is_none()
            && let Some((kind, fresh)) = self.waiting.pop_first()
        {
            let patience = self.solver.patience.unwrap_or(Patience::for_shape(kind.shape()));
            let queue = Queue::new(self.options, patience, fresh);
            self.current = Some(Kernels { kind, queue, planes: None, lanes: None });
        }
        if let Some(current) = &mut self.current {
            shared += current.advance(&self.solver, lists);
            let (set, patience) = (self.solver.instruction_set, current.queue.patience);
            let to_relay = |stalled| SlowBoard::to_relay(stalled, set, patience);
            slow.extend(current.queue.stalled.drain(..).map(to_relay));
        }
        self.current.take_if(|current| current.is_done());
        shared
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

    fn advance(&mut self, solver: &Solver, lists: &mut [List<'_>]) -> Duration {
        let mut shared = Duration::ZERO;
        let Self { kind, queue, planes, lanes } = self;
        if *kind == Kind::Classic && planes.is_none() {
            *planes = planes::kernel(solver.instruction_set, queue);
        }
        // The planes wait for the lanes to take what they have handed over, which bounds it.
        if let Some(planes) = planes.as_mut().filter(|_| queue.under_way.is_empty()) {
            shared += planes.advance(queue, lists);
        }
        planes.take_if(|planes| planes.is_done(queue));
        queue.has_planes = planes.is_some();

        if lanes.is_some() || queue.has_work_for_lanes() {
            let lanes = lanes.get_or_insert_with(|| lanes::kernel(solver.instruction_set, *kind));
            shared += lanes.advance(queue, lists);
        }
        lanes.take_if(|lanes| lanes.is_done(queue));
        shared
    }
}
