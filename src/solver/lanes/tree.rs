//! The search trees of the boards in the lanes, as lists of branches in depth-first order.
//!
//! A *branch* starts at a board's root or at something put off, and follows the first candidate of
//! each guess down to one leaf. What it puts off on the way goes right behind it in the list. Its
//! course depends on its first frame alone, so any lane may explore any branch at any time.

use std::cell::Cell;

use super::{
    transpose::{BLOCK, Frame},
    vector::Set,
};
use crate::{board::Shape, solver::branches::Branches};

/// A branch's position in the [`Trees`].
pub(super) type BranchId = u32;

/// Ends a list. Its frame is for the lanes that have nothing to do.
pub(super) const NO_BRANCH: BranchId = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leaf {
    DeadEnd,
    Solution,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Branch {
    pub next: BranchId,
    /// The branches that have no leaf yet are in a second list, in the same order.
    pub next_open: BranchId,
    previous_open: BranchId,
    /// The choices that were open at its start, and that are now.
    first_depth: u16,
    pub depth: u16,
    pub leaf: Option<Leaf>,
}

pub(super) struct Trees<T> {
    branches: Vec<Branch>,
    /// For each branch the frame that it has come to, and then the one that it started with.
    frames: Vec<[T; BLOCK]>,
    /// The first of the branches that are not in use, which form a list too.
    free: BranchId,
    len: usize,
}

/// The blocks in a frame.
#[inline(always)]
pub(super) fn blocks(shape: Shape) -> usize {
    shape.cells().div_ceil(BLOCK)
}

impl<T: Set> Trees<T> {
    pub fn new(shape: Shape, capacity: usize) -> Self {
        let mut trees = Self {
            branches: Vec::with_capacity(capacity + 1),
            frames: Vec::with_capacity((capacity + 1) * 2 * blocks(shape)),
            free: NO_BRANCH,
            len: 0,
        };
        trees.grow(shape);
        trees
    }

    /// The branches in use.
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, id: BranchId) -> Branch {
        self.branches[id as usize]
    }

    #[inline(always)]
    pub fn cells(&mut self, shape: Shape, id: BranchId) -> &mut [T] {
        let frame = &mut self.frames[id as usize * 2 * blocks(shape)..][..blocks(shape)];
        &mut frame.as_flattened_mut()[..shape.cells()]
    }

    /// Points each of `frames` at the frame of a branch.
    #[inline(always)]
    pub fn lend<'a>(&'a mut self, shape: Shape, ids: &[BranchId], frames: &mut [&'a Frame<T>]) {
        let all = Cell::from_mut(&mut self.frames[..]).as_slice_of_cells();
        for (frame, &id) in frames.iter_mut().zip(ids) {
            *frame = &all[id as usize * 2 * blocks(shape)..][..blocks(shape)];
        }
    }

    /// Starts a tree. Its root's cells are to be filled in.
    #[inline(always)]
    pub fn plant(&mut self, shape: Shape) -> BranchId {
        let id = self.allocate(shape);
        self.branches[id as usize] = Branch::default();
        id
    }

    /// Takes an open branch one choice deeper, and gives a new branch for the alternative. That
    /// has `digits` in one cell, and in the others what `keep` makes of their candidates.
    #[inline(always)]
    pub fn fork(
        &mut self,
        shape: Shape,
        id: BranchId,
        keep: impl Fn(T) -> T,
        cell: usize,
        digits: u32,
    ) -> BranchId {
        let new = self.allocate(shape);
        let Branch { next, next_open, depth, .. } = self.get(id);
        self.branches[new as usize] =
            Branch { next, next_open, previous_open: id, first_depth: depth, depth, leaf: None };
        self.branches[next_open as usize].previous_open = new;
        let branch = &mut self.branches[id as usize];
        (branch.next, branch.next_open, branch.depth) = (new, new, depth + 1);

        let len = blocks(shape);
        let [from, to] = [id, new].map(|id| id as usize * 2 * len);
        let Ok([from, to]) = self.frames.get_disjoint_mut([from..from + len, to..to + 2 * len])
        else {
            unreachable!("each branch has its own frames");
        };
        let (frame, first_frame) = to.split_at_mut(len);
        let (frame, first_frame) = (frame.as_flattened_mut(), first_frame.as_flattened_mut());
        // Whole pairs of blocks first: left to itself, the compiler takes all eleven one by one.
        let (from, pairs) = (from.as_flattened(), len / 2 * 2 * BLOCK);
        for cells in [0..pairs, pairs..len * BLOCK] {
            for (set, &from) in frame[cells.clone()].iter_mut().zip(&from[cells]) {
                *set = keep(from);
            }
        }
        first_frame.copy_from_slice(frame);
        (frame[cell], first_frame[cell]) = (T::from_bits(digits), T::from_bits(digits));
        new
    }

    #[inline(always)]
    pub fn close(&mut self, id: BranchId, leaf: Leaf) {
        let branch = &mut self.branches[id as usize];
        branch.leaf = Some(leaf);
        let Branch { previous_open, next_open, .. } = *branch;
        self.branches[previous_open as usize].next_open = next_open;
        self.branches[next_open as usize].previous_open = previous_open;
    }

    /// Drops the first branch of a list, and gives the next.
    #[inline(always)]
    pub fn remove(&mut self, id: BranchId) -> BranchId {
        self.len -= 1;
        let free = std::mem::replace(&mut self.free, id);
        std::mem::replace(&mut self.branches[id as usize].next, free)
    }

    /// All that lies in a list, as the stack that a lone lane would have: without the work done ahead.
    pub fn unexplored(&self, shape: Shape, mut id: BranchId) -> Branches {
        let (mut frames, mut depth) = (Vec::new(), u16::MAX);
        while id != NO_BRANCH {
            let Branch { next, first_depth, .. } = self.get(id);
            if first_depth < depth {
                let cells = self.frames[(id as usize * 2 + 1) * blocks(shape)..].as_flattened();
                frames.push(&cells[..shape.cells()]);
                depth = first_depth;
            }
            id = next;
        }
        let widen = |cells: &[T]| cells.iter().map(|&set| set.into()).collect();
        Branches::from_top(frames.into_iter().map(widen))
    }

    /// Makes a list of what was [unexplored](Self::unexplored), and gives its first branch.
    pub fn replant(&mut self, shape: Shape, unexplored: Branches) -> BranchId {
        let mut next = NO_BRANCH;
        for (depth, frame) in (0..).zip(unexplored.into_frames()) {
            let id = self.allocate(shape);
            self.branches[id as usize] =
                Branch { next, next_open: next, first_depth: depth, depth, ..Branch::default() };
            self.branches[next as usize].previous_open = id;
            let both = &mut self.frames[id as usize * 2 * blocks(shape)..][..2 * blocks(shape)];
            for copy in both.chunks_mut(blocks(shape)) {
                let sets = copy.as_flattened_mut().iter_mut();
                sets.zip(&frame).for_each(|(set, &digits)| *set = T::from_bits(digits));
            }
            next = id;
        }
        next
    }

    #[inline(always)]
    fn allocate(&mut self, shape: Shape) -> BranchId {
        self.len += 1;
        match self.free {
            NO_BRANCH => self.grow(shape),
            id => {
                self.free = self.get(id).next;
                id
            }
        }
    }

    #[cold]
    fn grow(&mut self, shape: Shape) -> BranchId {
        self.frames.resize(self.frames.len() + 2 * blocks(shape), [T::default(); BLOCK]);
        self.branches.push(Branch::default());
        self.branches.len() as BranchId - 1
    }
}
