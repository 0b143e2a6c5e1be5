//! What a round does with a grid, which depends on the kind of board.

use super::{
    geometry::Geometry,
    pairs,
    survey::Survey,
    sweep::Sweeper,
    tree::{BranchId, Trees},
    vector::{Set, Vector},
};
use crate::{board::Shape, solver::kernel::SWEEPS_PER_ROUND};

pub(super) trait Round: Copy + Send + 'static {
    fn shape(self) -> Shape;

    /// Sweeps the grid, and judges the `busy` lanes. The `lucky` ones guess without waiting.
    /// `spare` has room for another grid.
    fn run<V: Vector>(self, grid: &mut [V], spare: &mut [V], busy: u32, lucky: u32) -> Verdicts<V>;

    /// The cell in which a lane guesses, from its `key` and its `cells`.
    fn chosen_cell<T: Set>(self, key: u32, cells: &[T]) -> usize;

    /// Forks a branch, and leaves `digits` of one cell to the new one.
    fn put_off<T: Set>(self, trees: &mut Trees<T>, branch: BranchId, cell: usize, digits: u32);

    /// Goes on with the lowest candidate of the chosen cell, and puts the others off.
    #[inline(always)]
    fn guess<T: Set>(self, trees: &mut Trees<T>, branch: BranchId, key: u32) {
        let cells = trees.cells(self.shape(), branch);
        let cell = self.chosen_cell(key, cells);
        let digits: u32 = cells[cell].into();
        self.put_off(trees, branch, cell, digits.without_lowest());
        trees.cells(self.shape(), branch)[cell] = T::from_bits(digits ^ digits.without_lowest());
    }
}

/// The lanes that need serving after a round, a bit each.
pub(super) struct Verdicts<V> {
    pub solved: u32,
    pub dead: u32,
    pub guessing: u32,
    /// For [`Round::chosen_cell`].
    pub keys: V,
}

/// The round for any shape `G` whose boxes have no side longer than `N`, and for pencilmarks.
#[derive(Clone, Copy)]
pub(super) struct General<G, const N: usize>(pub G);

impl<G: Geometry, const N: usize> Round for General<G, N> {
    #[inline(always)]
    fn shape(self) -> Shape {
        self.0.shape()
    }

    #[inline(always)]
    fn run<V: Vector>(self, grid: &mut [V], spare: &mut [V], busy: u32, lucky: u32) -> Verdicts<V> {
        let (token, shape) = (grid[0].token(), self.shape());
        let mut sweeper = Sweeper::<V, N>::new(token, shape);
        for _ in 0..SWEEPS_PER_ROUND {
            sweeper.sweep(shape, grid);
        }
        let survey = Survey::<V, N>::take(token, shape, grid);
        let solved = busy & survey.missing.zero_lanes();
        let dead = busy & (survey.smallest.zero_lanes() | !sweeper.broken.zero_lanes());
        let open = busy & !solved & !dead;
        let stuck = open & (survey.solved ^ sweeper.solved_before).zero_lanes();

        let mut verdicts = Verdicts { solved, dead, guessing: stuck, keys: V::splat(token, 0) };
        if stuck | (open & lucky) != 0 {
            verdicts.keys = pairs::best(&survey, shape, stuck | (open & lucky), grid, spare);
            verdicts.guessing |= open & lucky & !verdicts.keys.zero_lanes();
        }
        verdicts
    }

    /// The best pair, or else the first open cell with the fewest candidates.
    #[inline(always)]
    fn chosen_cell<T: Set>(self, key: u32, cells: &[T]) -> usize {
        if key != 0 {
            return key as usize % (1 << (T::BITS / 2));
        }
        let counts = cells.iter().map(|&set| set.into().count_ones()).enumerate();
        counts.min_by_key(|&(_, count)| count.wrapping_sub(2)).map_or(0, |(cell, _)| cell)
    }

    #[inline(always)]
    fn put_off<T: Set>(self, trees: &mut Trees<T>, branch: BranchId, cell: usize, digits: u32) {
        trees.fork(self.shape(), branch, |set| set, cell, digits);
    }
}
