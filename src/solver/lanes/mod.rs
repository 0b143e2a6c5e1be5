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
//!           [ frame ]                       |          the branches that it has put off
//!           [ frame ] <---------------------+          a lane without a board takes one up
//! ```
//!
//! A [round] loads a frame into every lane, sweeps the grid, judges it, and stores it back. All of
//! that is straight-line vector code. Scalar code then serves only the [lanes](lane) that must
//! guess, backtrack or take a new board.
//!
//! A lane sees only its own frame, a frame always enters at the start of a round, and findings count
//! in the order of the [tree]. That keeps the statistics independent of the neighbours and of the
//! vector width.

mod classic;
mod geometry;
mod lane;
mod pairs;
mod round;
mod rounds;
mod seen;
mod survey;
mod sweep;
mod transpose;
mod tree;
mod vector;

use fearless_simd::Level;

use self::{
    classic::Classic,
    geometry::{Any, Fixed},
    round::General,
    rounds::Rounds,
    vector::Vector,
};
use super::{
    InstructionSet, Options,
    bits::Wide,
    kernel::{Kernel, Kind},
};
use crate::board::Shape;

/// The largest side whose candidates fit a 16-bit lane.
const MAX_NARROW_SIDE: usize = 16;

/// The longest side of any box, which bounds a band's table of triads.
const MAX_BOX_SIDE: usize = Shape::MAX_SIDE / 2;

/// No lane works ahead while the trees have this many branches. Counting needs more,
/// because work far ahead is not reached for a long time.
pub(super) fn branches_ahead(options: &Options) -> usize {
    if options.solution_limit <= 2 { 384 } else { 2048 }
}

pub(super) fn kernel(instruction_set: InstructionSet, kind: Kind) -> Box<dyn Kernel> {
    #[allow(unused_imports)]
    use fearless_simd::{u16x8, u16x16, u16x32};

    match instruction_set.level {
        _ if kind.shape().side() > MAX_NARROW_SIDE => scalar(kind),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(simd) => for_kind::<Wide<_, u16x32<_>>>(simd, kind),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(simd) => for_kind::<Wide<_, u16x16<_>>>(simd, kind),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse4_2(simd) => for_kind::<Wide<_, u16x8<_>>>(simd, kind),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse2(simd) => for_kind::<Wide<_, u16x8<_>>>(simd, kind),
        #[cfg(target_arch = "aarch64")]
        Level::Neon(simd) => for_kind::<Wide<_, u16x8<_>>>(simd, kind),
        _ => scalar(kind),
    }
}

/// The common shapes get their own unrolled code, and the rest share two sizes of tables.
fn for_kind<V: Vector>(token: V::Token, kind: Kind) -> Box<dyn Kernel> {
    let Kind::General(shape) = kind else { return Rounds::<V, _>::boxed(token, Classic) };
    match (shape.box_rows(), shape.box_cols()) {
        (3, 3) => Rounds::<V, _>::boxed(token, General::<_, 3>(Fixed::<3, 3>)),
        (4, 4) => Rounds::<V, _>::boxed(token, General::<_, 4>(Fixed::<4, 4>)),
        (..=4, ..=4) => Rounds::<V, _>::boxed(token, General::<_, 4>(Any(shape))),
        _ => Rounds::<V, _>::boxed(token, General::<_, { MAX_NARROW_SIDE / 2 }>(Any(shape))),
    }
}

fn scalar(kind: Kind) -> Box<dyn Kernel> {
    match kind {
        Kind::Classic => Rounds::<u32, _>::boxed((), Classic),
        Kind::General(shape) => Rounds::<u32, _>::boxed((), General::<_, MAX_BOX_SIDE>(Any(shape))),
    }
}
