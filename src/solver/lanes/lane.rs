//! The board that a lane is in charge of: its tree, and its tally.
//!
//! The lane explores the first branch of the tree, and counts findings in depth-first order only.
//! So what other lanes find further on changes nothing but the time that the search takes.

use std::collections::BTreeSet;

use super::{
    round::Round,
    tree::{BranchId, Leaf, NO_BRANCH, Trees},
    vector::Set,
};
use crate::{
    board::{Board, Shape},
    solver::{
        Options,
        kernel::{LUCKY_GUESSES, Patience, Queue, Stalled, Ticket, UnderWay},
        tally::{End, Tally},
    },
};

/// A board that dives deeper than this, or has a clue in fewer than one in this many cells, will
/// probably need little of what it puts off.
const MAX_HELPED_DIVE: u32 = 10;
const MAX_HELPED_CELLS_PER_CLUE: u32 = 5;

/// Why a board leaves its lane.
pub(super) enum Exit {
    End(End),
    /// It has met too many dead ends in a row, and clause learning gets a turn.
    Stalled,
}

impl From<End> for Exit {
    fn from(end: End) -> Self {
        Self::End(end)
    }
}

#[derive(Default)]
pub(super) struct Lane {
    /// The first branch whose leaf is not in the tally.
    pub first: BranchId,
    /// The choices that are open, as far as the tally has come.
    pub depth: u32,
    /// The dead ends that the board may still meet before its next solution.
    patience: u32,
    /// The round at which the board entered, and the rounds that other lanes have given it.
    pub since: u64,
    pub help: u64,
    pub tally: Tally,
}

impl Lane {
    #[inline(always)]
    pub fn start<T: Set>(
        &mut self,
        shape: Shape,
        trees: &mut Trees<T>,
        (ticket, board): (Ticket, Board<'_>),
        patience: Patience,
    ) {
        (self.first, self.depth, self.patience) = (trees.plant(shape), 0, patience.dead_ends);
        self.tally.reset(ticket.list, ticket.board);
        self.tally.stats.recursion_count = 1;

        // With the length restated, a fixed shape gets straight-line code.
        let cells = &board.cells[..shape.cells()];
        self.tally.stats.clue_count = Board::new(shape, cells).clue_count();
        let root = trees.cells(shape, self.first);
        for (set, &digit) in root.iter_mut().zip(cells) {
            *set = T::from_bits(if digit == 0 { shape.all_digits() } else { 1 << (digit - 1) });
        }
        for (set, &marks) in root.iter_mut().zip(board.marks.unwrap_or_default()) {
            *set = T::from_bits((*set).into() & marks);
        }
    }

    /// Goes on with a board from the planes.
    pub fn resume<T: Set>(
        &mut self,
        round: impl Round,
        trees: &mut Trees<T>,
        board: UnderWay,
        patience: Patience,
    ) {
        let (shape, root) = (round.shape(), trees.plant(round.shape()));
        for (depth, &(cell, digits)) in (1..).zip(&board.put_off) {
            let cells = trees.cells(shape, root);
            for ((set, &now), &stamp) in cells.iter_mut().zip(&board.candidates).zip(&board.stamps)
            {
                *set = T::from_bits(if stamp < depth { now.into() } else { shape.all_digits() });
            }
            round.put_off(trees, root, cell, digits.into());
        }
        for (set, now) in trees.cells(shape, root).iter_mut().zip(board.candidates) {
            *set = T::from_bits(now.into());
        }
        (self.first, self.depth) = (root, board.put_off.len() as u32);
        (self.patience, self.tally) = (patience.dead_ends - board.dead_ends_in_a_row, board.tally);
    }

    /// Goes on with a board that had stalled.
    #[cold]
    pub fn take_back<T: Set>(
        &mut self,
        shape: Shape,
        trees: &mut Trees<T>,
        board: Stalled,
        patience: Patience,
    ) {
        self.first = trees.replant(shape, board.unexplored);
        self.depth = trees.get(self.first).depth.into();
        (self.patience, self.tally) = (patience.dead_ends, board.tally);
    }

    /// See [`LUCKY_GUESSES`].
    #[inline(always)]
    pub fn is_lucky(&self) -> bool {
        self.is_diving() & (self.depth >= LUCKY_GUESSES)
    }

    /// Whether idle lanes should explore its branches, which slows the round a little.
    #[inline(always)]
    pub fn wants_help(&self, shape: Shape) -> bool {
        let is_sparse =
            self.tally.stats.clue_count * MAX_HELPED_CELLS_PER_CLUE < shape.cells() as u32;
        !(self.is_diving() & (is_sparse | (self.depth > MAX_HELPED_DIVE)))
    }

    /// Whether the board has never backtracked.
    #[inline(always)]
    fn is_diving(&self) -> bool {
        (self.tally.stats.backtrack_count == 0) & (self.tally.found == 0)
    }

    /// Counts a guess that the first branch has made.
    #[inline(always)]
    pub fn count_guess(&mut self, options: &Options) -> Result<(), End> {
        self.tally.enter(options)?;
        self.depth += 1;
        self.tally.guess(self.depth);
        Ok(())
    }

    /// Counts the leaf of the first branch, and what lies between it and the next open one.
    #[inline(always)]
    pub fn count_leaves<T: Set>(
        &mut self,
        shape: Shape,
        trees: &mut Trees<T>,
        queue: &Queue,
    ) -> Result<(), Exit> {
        let Queue { options, patience, counted, .. } = queue;
        while let Some(leaf) = trees.get(self.first).leaf {
            if leaf == Leaf::Solution {
                let cells = trees.cells(shape, self.first);
                if counted.is_empty() || !is_among(cells, counted) {
                    self.solution(cells, options)?;
                }
                self.patience = patience.dead_ends;
            } else {
                self.tally.stats.backtrack_count += 1;
                self.patience = self.patience.saturating_sub(1);
            }
            self.first = trees.remove(self.first);
            self.depth = self.depth.checked_sub(1).ok_or(End::Exhausted)?;
            self.tally.enter(options)?;
            if self.patience == 0 {
                return Err(Exit::Stalled);
            }
            self.tally.descend(&mut self.depth, trees.get(self.first).depth.into(), options)?;
        }
        Ok(())
    }

    /// Drops the branches that the search did not come to.
    #[inline(always)]
    pub fn clear<T: Set>(&mut self, trees: &mut Trees<T>) {
        while self.first != NO_BRANCH {
            self.first = trees.remove(self.first);
        }
    }

    #[inline(always)]
    fn solution<T: Set>(&mut self, cells: &[T], options: &Options) -> Result<(), End> {
        self.tally.solution(
            options,
            #[inline(always)]
            |kept| {
                let start = kept.len();
                kept.resize(start + cells.len(), 0);
                for (digit, &set) in kept[start..][..cells.len()].iter_mut().zip(cells) {
                    *digit = set.digit();
                }
            },
        )
    }
}

#[cold]
fn is_among<T: Set>(solution: &[T], solutions: &BTreeSet<Vec<u8>>) -> bool {
    solutions.contains(&solution.iter().map(|set| set.digit()).collect::<Vec<_>>())
}
