//! What the planes and the lanes have in common: where their boards come from, and where they go.

use std::{
    collections::{BTreeSet, VecDeque},
    time::Duration,
};

use super::{Options, branches::Branches, classic::CELLS, columns::AnswerColumns, tally::Tally};
use crate::board::{Board, Boards, Shape};

pub(super) const SWEEPS_PER_ROUND: usize = 2;

/// A board that has made this many guesses and never backtracked is *lucky*. It probably has room to
/// spare, so it guesses in every round, and does not wait until a sweep settles no cell. With one,
/// 17-clue boards lose a little; with three, boards with two solutions gain less.
pub(super) const LUCKY_GUESSES: u32 = 2;

/// A search of many boards of one [`Kind`] at once, built for one instruction set.
pub(super) trait Kernel: Send {
    /// Works for well under a millisecond, and takes boards from the queue as it has room. Gives
    /// the time that it took, which it shares among its boards.
    fn advance(&mut self, queue: &mut Queue, lists: &mut [List<'_>]) -> Duration;
    /// Whether it holds no board, and would take none from the queue.
    fn is_done(&self, queue: &Queue) -> bool;
}

/// Boards, and the answers that they have so far.
pub(crate) struct List<'a> {
    pub boards: &'a Boards,
    pub answers: &'a mut AnswerColumns,
}

/// Names a board by the position of its [`List`], and its position there.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ticket {
    pub list: u32,
    pub board: u32,
}

impl Ticket {
    #[inline(always)]
    pub fn board<'a>(self, lists: &[List<'a>]) -> Board<'a> {
        lists[self.list as usize].boards.get(self.board as usize)
    }
}

/// The boards that can share a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// 9x9 without pencilmarks, which has [a round of its own](super::classic).
    Classic,
    General(Shape),
}

impl Kind {
    #[inline(always)]
    pub fn of(board: Board<'_>) -> Self {
        match (board.shape, board.marks) {
            (Shape::CLASSIC, None) => Self::Classic,
            (shape, _) => Self::General(shape),
        }
    }

    pub fn shape(self) -> Shape {
        match self {
            Self::Classic => Shape::CLASSIC,
            Self::General(shape) => shape,
        }
    }
}

/// How long a turn of each search is, in a [relay](super::relay).
#[derive(Clone, Copy, Debug)]
pub(super) struct Patience {
    /// The dead ends that the lanes may meet with no solution between them.
    pub dead_ends: u32,
    /// In the units of [`Learner::work`](super::learning::Learner::work).
    pub learning_work: u64,
}

impl Patience {
    /// The first turns. The search that is usually better on such boards gets about five sixths
    /// of the time.
    pub fn for_shape(shape: Shape) -> Self {
        let (dead_ends, learning_work) = match shape.side() {
            ..=9 => (2048, 4000),
            10..=15 => (4096, 20_000),
            16 => (16_384, 100_000),
            _ => (32, 800_000),
        };
        Self { dead_ends, learning_work }
    }

    /// The turns that follow these.
    pub fn grown(self) -> Self {
        Self {
            dead_ends: self.dead_ends.saturating_add(self.dead_ends / 2),
            learning_work: self.learning_work.saturating_add(self.learning_work / 2),
        }
    }
}

/// Boards of one kind between searches.
pub(super) struct Queue {
    pub options: Options,
    pub patience: Patience,
    pub fresh: VecDeque<Ticket>,
    /// While there are planes, the fresh boards are theirs.
    pub has_planes: bool,
    /// From the planes to the lanes.
    pub under_way: Vec<UnderWay>,
    /// From the lanes to learning.
    pub stalled: Vec<Stalled>,
    /// From learning to the lanes, and the solutions of that board which learning has counted.
    pub returning: Option<Stalled>,
    pub counted: BTreeSet<Vec<u8>>,
}

impl Queue {
    pub fn new(options: Options, patience: Patience, fresh: VecDeque<Ticket>) -> Self {
        let (under_way, stalled, returning, counted) = Default::default();
        Self { options, patience, fresh, has_planes: false, under_way, stalled, returning, counted }
    }

    pub fn has_work_for_lanes(&self) -> bool {
        !self.under_way.is_empty()
            || self.returning.is_some()
            || !(self.has_planes || self.fresh.is_empty())
    }

    #[inline(always)]
    pub fn pop_for_lanes(&mut self) -> Option<Ticket> {
        if self.has_planes { None } else { self.fresh.pop_front() }
    }
}

/// A classic board between two rounds of its search.
pub(super) struct UnderWay {
    pub tally: Tally,
    pub dead_ends_in_a_row: u32,
    pub candidates: [u16; CELLS],
    /// For each cell, the depth at which it was last open.
    pub stamps: [u8; CELLS],
    /// For each depth from 1, the cell of the guess and the digits put off.
    pub put_off: Vec<(usize, u16)>,
}

/// A board that has used up the lanes' patience.
#[derive(Clone)]
pub(super) struct Stalled {
    pub tally: Tally,
    pub spent: Duration,
    pub unexplored: Branches,
}
