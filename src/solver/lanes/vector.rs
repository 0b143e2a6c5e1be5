//! The few vector operations that the kernel needs, for every width.

use fearless_simd::prelude::*;

use super::transpose::{BLOCK, Blocks, Frame, transpose};
use crate::solver::bits::{Register, Wide};

/// The most lanes that any vector has.
pub(super) const MAX_LANES: usize = 32;

/// The candidates of one cell of one board.
pub(super) trait Set: Copy + Default + Send + Into<u32> + 'static {
    const BITS: u32;

    /// Keeps the low bits.
    fn from_bits(bits: u32) -> Self;
    /// The digit of a set that has just one.
    fn digit(self) -> u8;
    /// The set itself if it has at most one digit, and otherwise `all`.
    fn reopened(self, all: Self) -> Self;
}

macro_rules! impl_set {
    ($($set:ty),*) => {$(
        impl Set for $set {
            const BITS: u32 = <$set>::BITS;

            #[inline(always)]
            fn from_bits(bits: u32) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn digit(self) -> u8 {
                // Of the ways to a logarithm, a float's exponent takes the fewest vector instructions.
                ((self as i32 as f32).to_bits() >> 23) as u8 - 126
            }

            #[inline(always)]
            fn reopened(self, all: Self) -> Self {
                if self & self.wrapping_sub(1) == 0 { self } else { all }
            }
        }
    )*};
}

impl_set!(u16, u32);

/// One [`Set`] for each lane. Arithmetic is unsigned, and wraps.
pub(super) trait Vector: Register {
    type Set: Set;
    const LANES: usize;

    fn splat(token: Self::Token, bits: u32) -> Self;
    fn token(self) -> Self::Token;
    fn add(self, other: Self) -> Self;
    fn saturating_sub(self, other: Self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn count_ones(self) -> Self;
    /// Takes `then` in the lanes where `self` is zero, and `otherwise` in the rest.
    fn if_zero(self, then: Self, otherwise: Self) -> Self;
    /// A bit for each lane that is zero.
    fn zero_lanes(self) -> u32;
    fn lane(&self, lane: usize) -> u32;
    /// Turns a block of each lane's frame into a vector for each of its cells.
    fn load(token: Self::Token, frames: &[&Frame<Self::Set>], block: usize) -> [Self; BLOCK];
    /// The inverse of [`Self::load`].
    fn store(cells: [Self; BLOCK], frames: &[&Frame<Self::Set>], block: usize);

    /// The same bits in every lane, for the processor that `self` proves.
    #[inline(always)]
    fn constant(self, bits: u32) -> Self {
        Self::splat(self.token(), bits)
    }

    /// Every bit in the lanes that are zero, and none in the rest.
    #[inline(always)]
    fn is_zero(self) -> Self {
        self.if_zero(self.constant(u32::MAX), self.constant(0))
    }

    /// The sets without their lowest digit.
    #[inline(always)]
    fn without_lowest(self) -> Self {
        self & self.add(self.constant(u32::MAX))
    }

    /// The sets that have exactly one digit; the others become empty.
    #[inline(always)]
    fn singles(self) -> Self {
        // The XOR has every bit up to the lowest digit, so any higher digit outweighs it.
        let below = self.add(self.constant(u32::MAX));
        (self ^ below).saturating_sub(below)
    }
}

/// One 32-bit lane, for boards whose candidates do not fit 16 bits.
#[rustfmt::skip]
impl Vector for u32 {
    type Set = u32;
    const LANES: usize = 1;

    #[inline(always)] fn splat((): (), bits: u32) -> Self { bits }
    #[inline(always)] fn token(self) {}
    #[inline(always)] fn add(self, other: Self) -> Self { self.wrapping_add(other) }
    #[inline(always)] fn saturating_sub(self, other: Self) -> Self { self.saturating_sub(other) }
    #[inline(always)] fn shift_left(self, bits: u32) -> Self { self << bits }
    #[inline(always)] fn min(self, other: Self) -> Self { Ord::min(self, other) }
    #[inline(always)] fn max(self, other: Self) -> Self { Ord::max(self, other) }
    #[inline(always)] fn count_ones(self) -> Self { self.count_ones() }
    #[inline(always)] fn zero_lanes(self) -> u32 { u32::from(self == 0) }
    #[inline(always)] fn lane(&self, _: usize) -> u32 { *self }

    #[inline(always)]
    fn if_zero(self, then: Self, otherwise: Self) -> Self {
        std::hint::select_unpredictable(self == 0, then, otherwise)
    }

    #[inline(always)]
    fn load((): (), frames: &[&Frame<u32>], block: usize) -> [Self; BLOCK] {
        frames[0][block].get()
    }

    #[inline(always)]
    fn store(cells: [Self; BLOCK], frames: &[&Frame<u32>], block: usize) {
        frames[0][block].set(cells);
    }
}

/// As many 16-bit lanes as the register type `R` holds.
#[rustfmt::skip]
impl<S: Simd, R: Blocks<S>> Vector for Wide<S, R> {
    type Set = u16;
    const LANES: usize = R::LEN;

    #[inline(always)] fn splat(simd: S, bits: u32) -> Self { Self::new(R::splat(simd, bits as u16)) }
    #[inline(always)] fn token(self) -> S { self.0.token() }
    #[inline(always)] fn add(self, other: Self) -> Self { Self::new(self.0 + other.0) }
    #[inline(always)] fn saturating_sub(self, other: Self) -> Self { Self::new(self.0.saturating_sub(other.0)) }
    #[inline(always)] fn shift_left(self, bits: u32) -> Self { Self::new(self.0 << bits) }
    #[inline(always)] fn min(self, other: Self) -> Self { Self::new(self.0.min(other.0)) }
    #[inline(always)] fn max(self, other: Self) -> Self { Self::new(self.0.max(other.0)) }
    #[inline(always)] fn count_ones(self) -> Self { Self::new(self.0.count_ones()) }
    #[inline(always)] fn zero_lanes(self) -> u32 { self.0.simd_eq(0).to_bitmask() as u32 }
    #[inline(always)] fn lane(&self, lane: usize) -> u32 { self.0.as_slice()[lane].into() }

    #[inline(always)]
    fn if_zero(self, then: Self, otherwise: Self) -> Self {
        Self::new(self.0.simd_eq(0).select(then.0, otherwise.0))
    }

    #[inline(always)]
    fn load(simd: S, frames: &[&Frame<u16>], block: usize) -> [Self; BLOCK] {
        let mut rows = [R::splat(simd, 0); BLOCK];
        for (row, register) in rows.iter_mut().enumerate() {
            *register = R::load_blocks(simd, &frames[row..], block);
        }
        transpose(rows).map(Self::new)
    }

    #[inline(always)]
    fn store(cells: [Self; BLOCK], frames: &[&Frame<u16>], block: usize) {
        for (row, register) in transpose(cells.map(|cell| cell.0)).into_iter().enumerate() {
            register.store_blocks(&frames[row..], block);
        }
    }
}
