//! One lane's depth-first search: its stack of frames, and its tally.

use super::{Patience, transpose::BLOCK, vector::Set};
use crate::{
    board::{Board, Shape},
    solver::{
        Options,
        learning::Branches,
        tally::{End, Tally},
    },
};

/// With one, 17-clue boards lose a little; with three, boards with two solutions gain less.
const LUCKY_GUESSES: usize = 2;

/// Why a board leaves its lane.
pub(super) enum Exit {
    End(End),
    /// It has met too many dead ends in a row, and moves to clause learning.
    Stalled,
}

impl From<End> for Exit {
    fn from(end: End) -> Self {
        Self::End(end)
    }
}

/// The length of a frame, which holds the candidates of every cell in whole blocks.
#[inline(always)]
pub(super) fn frame_len(shape: Shape) -> usize {
    shape.cells().next_multiple_of(BLOCK)
}

pub(super) struct Lane<T> {
    /// Frames `0..=depth` are the unexplored branches, which never overlap. Each guess solves a
    /// cell, so there are never more frames than cells.
    frames: Vec<T>,
    depth: usize,
    /// The dead ends that the board may still meet before its next solution.
    patience: u32,
    /// The round at which the board entered.
    pub since: u64,
    pub tally: Tally,
}

impl<T: Set> Lane<T> {
    pub fn new(shape: Shape) -> Self {
        let frames = vec![T::default(); frame_len(shape)];
        Self { frames, depth: 0, patience: 0, since: 0, tally: Tally::default() }
    }

    /// The branch being explored.
    #[inline(always)]
    pub fn top(&mut self, shape: Shape) -> &mut [T] {
        &mut self.frames[self.depth * frame_len(shape)..][..frame_len(shape)]
    }

    #[inline(always)]
    pub fn start(&mut self, shape: Shape, index: u32, board: Board<'_>, patience: Patience) {
        self.depth = 0;
        self.patience = patience.before_a_solution;
        self.tally.reset(index);
        self.tally.stats.recursion_count = 1;

        // With the length restated, a fixed shape gets straight-line code.
        let cells = &board.cells[..shape.cells()];
        self.tally.stats.clue_count = Board::new(shape, cells).clue_count();
        let root = &mut self.frames[..shape.cells()];
        for (set, &digit) in root.iter_mut().zip(cells) {
            *set = T::from_bits(if digit == 0 { shape.all_digits() } else { 1 << (digit - 1) });
        }
        for (set, &marks) in root.iter_mut().zip(board.marks.unwrap_or_default()) {
            *set = T::from_bits((*set).into() & marks);
        }
    }

    /// Goes on with the lowest candidate of a cell, and puts the others off. Without a `cell`, it
    /// takes the first open one with the fewest candidates.
    #[inline(always)]
    pub fn guess(
        &mut self,
        shape: Shape,
        cell: Option<usize>,
        options: &Options,
    ) -> Result<(), Exit> {
        self.tally.enter(options)?;
        let cell = cell.unwrap_or_else(|| fewest_candidates(&self.top(shape)[..shape.cells()]));
        let len = frame_len(shape);
        let start = self.depth * len;
        if self.frames.len() < start + 2 * len {
            self.frames.resize(start + 2 * len, T::default());
        }
        let (put_off, guessed) = self.frames[start..][..2 * len].split_at_mut(len);
        guessed.copy_from_slice(put_off);
        let candidates: u32 = put_off[cell].into();
        let lowest = candidates & candidates.wrapping_neg();
        guessed[cell] = T::from_bits(lowest);
        put_off[cell] = T::from_bits(candidates ^ lowest);

        self.depth += 1;
        self.tally.guess(self.depth as u32);
        Ok(())
    }

    /// Whether the board has guessed a few times and never been wrong. It probably has room to
    /// spare, so it does better to guess in every round than to wait until the sweeps run dry.
    #[inline(always)]
    pub fn is_lucky(&self) -> bool {
        self.tally.stats.backtrack_count == 0 && self.depth >= LUCKY_GUESSES
    }

    #[inline(always)]
    pub fn dead_end(&mut self, options: &Options) -> Result<(), Exit> {
        self.tally.stats.backtrack_count += 1;
        self.patience = self.patience.saturating_sub(1);
        self.backtrack(options)
    }

    #[inline(always)]
    pub fn solution(
        &mut self,
        shape: Shape,
        options: &Options,
        patience: Patience,
    ) -> Result<(), Exit> {
        let cells = &self.frames[self.depth * frame_len(shape)..][..shape.cells()];
        self.tally.solution(
            options,
            #[inline(always)]
            |kept| {
                let start = kept.len();
                kept.resize(start + cells.len(), 0);
                for (digit, &set) in kept[start..][..shape.cells()].iter_mut().zip(cells) {
                    *digit = set.digit();
                }
            },
        )?;
        self.patience = patience.after_a_solution;
        self.backtrack(options)
    }

    #[inline(always)]
    fn backtrack(&mut self, options: &Options) -> Result<(), Exit> {
        self.depth = self.depth.checked_sub(1).ok_or(End::Exhausted)?;
        self.tally.enter(options)?;
        if self.patience == 0 { Err(Exit::Stalled) } else { Ok(()) }
    }

    /// What is left to search, for a board that has stalled after finding a solution. Until then
    /// none can be counted twice, and learning does better with the whole puzzle than with the
    /// corner that the lane is stuck in.
    pub fn unexplored(&self, shape: Shape) -> Option<Branches> {
        let frames = self.frames.chunks(frame_len(shape)).take(self.depth + 1).rev();
        let widen = |frame: &[T]| frame[..shape.cells()].iter().map(|&set| set.into()).collect();
        (self.tally.found > 0).then(|| Branches::from_top(frames.map(widen)))
    }
}

fn fewest_candidates<T: Set>(cells: &[T]) -> usize {
    let counts = cells.iter().map(|&set| set.into().count_ones()).enumerate();
    counts.min_by_key(|&(_, count)| count.wrapping_sub(2)).map_or(0, |(cell, _)| cell)
}
