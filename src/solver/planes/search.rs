//! The depth-first searches of all the boards, a round at a time.

use super::{
    choice::{Choice, Chooser},
    grid::{Grid, Swept},
    plane::{Number, Plane},
    record::{self, GRID_WORDS, Records},
    stack::{DEPTH_BITS, Depth, Stack},
};
use crate::solver::{
    classic::CELLS,
    kernel::{LUCKY_GUESSES, SWEEPS_PER_ROUND},
};

pub(super) const COUNT_BITS: usize = 10;

pub(super) type Count<P> = Number<P, COUNT_BITS>;

pub(super) struct Searches<P: Plane> {
    token: P::Token,
    /// The slots whose boards are being searched.
    pub busy: P,
    /// The boards that have not backtracked yet.
    diving: P,
    pub guesses: Count<P>,
    pub found: Count<P>,
    pub dead_ends_in_a_row: Count<P>,
    pub max_depth: Depth<P>,
    pub grid: Box<Grid<P>>,
    pub stack: Box<Stack<P>>,
    pub first_solutions: Box<Records<P, GRID_WORDS>>,
    chooser: Box<Chooser<P>>,
}

impl<P: Plane> Searches<P> {
    pub fn new(token: P::Token) -> Self {
        let none = P::splat(token, 0);
        Self {
            token,
            busy: none,
            diving: none,
            guesses: Number([none; COUNT_BITS]),
            found: Number([none; COUNT_BITS]),
            dead_ends_in_a_row: Number([none; COUNT_BITS]),
            max_depth: Number([none; DEPTH_BITS]),
            grid: Box::new(Grid::new(none)),
            stack: Box::new(Stack::new(none)),
            first_solutions: Box::new(Records::new(none)),
            chooser: Box::new(Chooser::new(none)),
        }
    }

    /// Starts on `boards`, whose clues are in planes.
    #[inline(always)]
    pub fn start(&mut self, boards: P, clues: &[P]) {
        for cell in 0..CELLS {
            let bits = &clues[record::nibble(cell)..][..4];
            let (candidates, has_clue) = record::decode([bits[0], bits[1], bits[2], bits[3]]);
            for (digit, candidate) in self.grid.candidates.iter_mut().zip(candidates) {
                record::assign(&mut digit[cell..], boards, [candidate]);
            }
            record::assign(&mut self.grid.settled[cell..], boards, [has_clue]);
            self.stack.stamps[cell].clear(boards);
        }
        for count in [&mut self.guesses, &mut self.found, &mut self.dead_ends_in_a_row] {
            count.clear(boards);
        }
        self.stack.depth.clear(boards);
        self.max_depth.clear(boards);
        (self.busy, self.diving) = (self.busy | boards, self.diving | boards);
    }

    /// Sweeps, and has each board guess or backtrack if it must. A board stops being busy when its
    /// search is exhausted, or has found `solution_limit` solutions.
    #[inline(always)]
    pub fn round(&mut self, solution_limit: u32) {
        let mut swept = self.sweep();
        for _ in 1..SWEEPS_PER_ROUND {
            let dead_before = swept.dead;
            swept = self.sweep();
            swept.dead = swept.dead | dead_before;
        }
        let (dead, alive) = (self.busy & swept.dead, self.busy & !swept.dead);
        // Cells that were settled together may clash, until a sweep has seen them.
        let solved = alive & swept.full & !swept.moved;
        let mut lucky = self.diving;
        for depth in 0..LUCKY_GUESSES {
            lucky = lucky & !self.stack.depth.is(depth, lucky);
        }
        let guessing = alive & !swept.full & (lucky | !swept.moved);

        self.keep_solutions(self.found.is(0, solved));
        self.found.increment(solved);
        self.dead_ends_in_a_row.increment(dead);
        self.dead_ends_in_a_row.clear(solved);
        let at_leaf = dead | solved;
        let finished = self.stack.depth.is(0, at_leaf) | self.found.is(solution_limit, solved);
        (self.busy, self.diving) = (self.busy & !finished, self.diving & !at_leaf);
        self.branch(guessing, at_leaf & !finished);
    }

    /// A function of its own, which the compiler gives all the registers.
    #[inline(never)]
    fn sweep(&mut self) -> Swept<P> {
        let (token, grid) = (self.token, &mut *self.grid);
        P::enable(
            token,
            #[inline(always)]
            || grid.sweep(P::splat(token, 0)),
        )
    }

    #[inline(always)]
    fn keep_solutions(&mut self, boards: P) {
        if boards.is_empty() {
            return;
        }
        for cell in 0..CELLS {
            let planes = &mut self.first_solutions.planes()[record::nibble(cell)..];
            record::assign(planes, boards, record::encode(self.grid.cell(cell)));
        }
    }

    #[inline(always)]
    fn branch(&mut self, guessing: P, returning: P) {
        if (guessing | returning).is_empty() {
            return;
        }
        let choice = if guessing.is_empty() {
            Choice::new(guessing)
        } else {
            self.chooser.choose(&self.grid, guessing)
        };
        self.max_depth.increment(self.max_depth.equals(&self.stack.depth, guessing));
        let guessed = self.stack.branch(&mut self.grid, choice, guessing, returning);
        self.guesses.increment(guessed);
    }
}
