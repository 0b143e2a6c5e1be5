//! Guessing and backtracking without copies of the board.
//!
//! Each cell has a *stamp*: the depth at which it was last open. Backtracking gives every cell whose
//! stamp is the current depth all its candidates back, and the next sweep takes the wrong ones out
//! again. So the stack holds only the cell of each guess, and the digits put off.

use super::{
    choice::Choice,
    grid::Grid,
    plane::{Number, Plane},
};
use crate::solver::{
    bits::select,
    classic::{CELLS, SIDE},
};

pub(super) const DEPTH_BITS: usize = 5;
pub(super) const MAX_DEPTH: usize = (1 << DEPTH_BITS) - 1;

pub(super) type Depth<P> = Number<P, DEPTH_BITS>;

pub(super) struct Stack<P> {
    /// The choices that are open.
    pub depth: Depth<P>,
    pub stamps: [Depth<P>; CELLS],
    /// The choice at each depth from 1.
    pub put_off: [Choice<P>; MAX_DEPTH],
}

impl<P: Plane> Stack<P> {
    pub fn new(none: P) -> Self {
        let zero = Number([none; DEPTH_BITS]);
        Self { depth: zero, stamps: [zero; CELLS], put_off: [Choice::new(none); MAX_DEPTH] }
    }

    /// Has the boards that are `guessing` try the first digit of their `choice`, and those that are
    /// `returning` the next digit of their last one. Gives the boards that leave a digit put off.
    #[inline(always)]
    pub fn branch(
        &mut self,
        grid: &mut Grid<P>,
        mut choice: Choice<P>,
        guessing: P,
        returning: P,
    ) -> P {
        let (none, branching, before) = (guessing.constant(0), guessing | returning, self.depth);
        self.depth.increment(guessing);

        // Each board reads or writes its own level, so every level that has a board is visited.
        let (mut at_level, mut levels, mut deeper) = ([none; MAX_DEPTH], 0, branching);
        while !deeper.is_empty() {
            let here = self.depth.is(levels as u32 + 1, deeper);
            let level = &mut self.put_off[levels];
            let (reading, writing) = (here & returning, here & guessing);
            exchange(&mut choice.row, &mut level.row, reading, writing);
            exchange(&mut choice.column, &mut level.column, reading, writing);
            exchange(&mut choice.digits, &mut level.digits, reading, none);
            (at_level[levels], deeper) = (here, deeper & !here);
            levels += 1;
        }

        let (mut rest, mut any_lower, mut any_rest) = (choice.digits, none, none);
        for (rest, &digit) in rest.iter_mut().zip(&choice.digits) {
            *rest = digit & any_lower;
            (any_lower, any_rest) = (any_lower | digit, any_rest | *rest);
        }
        for (level, &here) in self.put_off.iter_mut().zip(&at_level[..levels]) {
            for (digit, &rest) in level.digits.iter_mut().zip(&rest) {
                *digit = select(here, rest, *digit);
            }
        }
        for (digit, rest) in choice.digits.iter_mut().zip(rest) {
            *digit = *digit & !rest;
        }

        self.depth.decrement(branching & !any_rest);
        self.enter(grid, &choice, &before, returning);
        any_rest
    }

    /// Reopens what the `returning` boards settled at their depth `before`, stamps every open cell,
    /// and settles the cell of the choice to its one digit.
    #[inline(always)]
    fn enter(&mut self, grid: &mut Grid<P>, choice: &Choice<P>, before: &Depth<P>, returning: P) {
        let mut change = self.depth.0;
        for (bit, &before) in change.iter_mut().zip(&before.0) {
            *bit = *bit ^ before;
        }
        let mut reopened = [returning; CELLS];
        for (cell, stamp) in self.stamps.iter_mut().enumerate() {
            reopened[cell] = stamp.equals(before, returning);
            let open = reopened[cell] | !grid.settled[cell];
            // The stamp of an open cell is the depth, so it changes in the same bits.
            for (bit, change) in stamp.0.iter_mut().zip(change) {
                *bit = *bit ^ (change & open);
            }
            grid.settled[cell] = !open;
        }
        for row in 0..SIDE {
            for column in 0..SIDE {
                let (cell, chosen) = (row * SIDE + column, choice.row[row] & choice.column[column]);
                grid.settled[cell] = grid.settled[cell] | chosen;
                for (candidates, digit) in grid.candidates.iter_mut().zip(choice.digits) {
                    candidates[cell] = (candidates[cell] | reopened[cell]) & !(chosen & !digit);
                }
            }
        }
    }
}

/// Adds a level's bits to `top` for the boards `reading`, and replaces them for those `writing`.
#[inline(always)]
fn exchange<P: Plane>(top: &mut [P; SIDE], level: &mut [P; SIDE], reading: P, writing: P) {
    for (top, level) in top.iter_mut().zip(level) {
        *top = *top | (*level & reading);
        *level = select(writing, *top, *level);
    }
}
