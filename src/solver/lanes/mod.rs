//! The lane kernel: one board in each vector lane.
//!
//! ```text
//!            lane 0     lane 1          lane 15
//!          +----------+----------+-- --+----------+
//!  cell 0  | .1..4.7. | ......7. |     | 12...... |   one vector; a lane holds the cell's
//!  cell 1  | ..3..... | 1.3.5... | ... | .....6.. |   candidates as bits
//!   ...    |          |          |     |          |
//!  cell 80 | 1....... | ....5..8 |     | ..34.... |
//!          +----------+----------+-- --+----------+
//!               ^|         ^|               ^|         a transposition each way, each round
//!               |v         |v               |v
//!           [ frame ]  [ frame ]        [ frame ]      the branch that the lane explores
//!           [ frame ]                   [ frame ]      the branches that it has put off
//!           [ frame ]
//! ```
//!
//! A round loads the top frame of every lane's stack into the grid, [sweeps](sweep) it, takes a
//! [survey], and stores it back. All of that is straight-line vector code. Scalar code then serves
//! only the [lanes](lane) that must guess, backtrack or take a new board.
//!
//! A lane sees only its own board, and a board always enters at the start of a round. That keeps
//! the statistics independent of the neighbours and of the vector width.

mod geometry;
mod lane;
mod rounds;
mod survey;
mod sweep;
mod transpose;
mod vector;

use fearless_simd::Level;

use self::{
    geometry::{Any, Fixed},
    rounds::Rounds,
    vector::{Scalar, Vector, Wide},
};
use super::{Answers, InstructionSet, Options, SlowBoard};
use crate::board::{Boards, Shape};

/// The largest side whose candidates fit a 16-bit lane.
const MAX_NARROW_SIDE: usize = 16;

/// The longest side of any box, which bounds a band's table of triads.
const MAX_BOX_SIDE: usize = Shape::MAX_SIDE / 2;

/// The dead ends in a row that a board may meet before it moves to clause learning.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patience {
    pub before_a_solution: u32,
    pub after_a_solution: u32,
}

impl Patience {
    /// Roughly the dead ends that cost as much as learning would.
    pub fn for_shape(shape: Shape) -> Self {
        let dead_ends = match shape.side() {
            ..=9 => 2048,
            10..=MAX_NARROW_SIDE => 4096,
            _ => 32,
        };
        Self { before_a_solution: dead_ends, after_a_solution: dead_ends }
    }
}

/// Boards of one shape to run through the lanes.
pub(super) struct Queue {
    pub shape: Shape,
    /// Their positions in the list that [`Kernel::advance`] is given.
    pub boards: Vec<u32>,
    pub options: Options,
    pub patience: Patience,
}

/// The lanes, built for one shape and one instruction set.
pub(super) trait Kernel: Send {
    /// Runs a few rounds, and says whether any board is left.
    fn advance(&mut self, boards: &Boards, done: &mut Answers, slow: &mut Vec<SlowBoard>) -> bool;
}

pub(super) fn kernel(instruction_set: InstructionSet, queue: Queue) -> Box<dyn Kernel> {
    #[allow(unused_imports)]
    use fearless_simd::{u16x8, u16x16, u16x32};

    match instruction_set.level {
        _ if queue.shape.side() > MAX_NARROW_SIDE => scalar(queue),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(simd) => for_shape::<Wide<_, u16x32<_>>>(simd, queue),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(simd) => for_shape::<Wide<_, u16x16<_>>>(simd, queue),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse4_2(simd) => for_shape::<Wide<_, u16x8<_>>>(simd, queue),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse2(simd) => for_shape::<Wide<_, u16x8<_>>>(simd, queue),
        #[cfg(target_arch = "aarch64")]
        Level::Neon(simd) => for_shape::<Wide<_, u16x8<_>>>(simd, queue),
        _ => scalar(queue),
    }
}

/// The common shapes get their own unrolled code, and the rest share one version.
fn for_shape<V: Vector>(token: V::Token, queue: Queue) -> Box<dyn Kernel> {
    match (queue.shape.box_rows(), queue.shape.box_cols()) {
        (3, 3) => Box::new(Rounds::<V, _, 3>::new(token, Fixed::<3, 3>, queue)),
        (4, 4) => Box::new(Rounds::<V, _, 4>::new(token, Fixed::<4, 4>, queue)),
        _ => Box::new(Rounds::<V, _, { MAX_NARROW_SIDE / 2 }>::new(token, Any(queue.shape), queue)),
    }
}

fn scalar(queue: Queue) -> Box<dyn Kernel> {
    Box::new(Rounds::<Scalar, _, MAX_BOX_SIDE>::new((), Any(queue.shape), queue))
}

/// Sweeps one board's candidates until nothing changes, and says whether it may have a solution.
pub(super) fn propagate(shape: Shape, candidates: &mut [u32]) -> bool {
    let mut grid: Vec<Scalar> = candidates.iter().copied().map(Scalar).collect();
    let mut sweeper = sweep::Sweeper::<Scalar, MAX_BOX_SIDE>::new((), shape);
    loop {
        sweeper.sweep(shape, &mut grid);
        let mut changed = false;
        for (before, &Scalar(after)) in candidates.iter_mut().zip(&grid) {
            changed |= std::mem::replace(before, after) != after;
        }
        if sweeper.broken.0 != 0 || candidates.contains(&0) {
            return false;
        }
        if !changed {
            return true;
        }
    }
}
