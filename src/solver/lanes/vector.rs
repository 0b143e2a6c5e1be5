//! The few vector operations that the kernel needs, for every width.
//!
//! Everything here and in its callers is `#[inline(always)]`: code gets the instructions that a
//! token proves only when it is inlined into [`Vector::enable`].

use std::{
    marker::PhantomData,
    ops::{BitAnd, BitOr, BitXor, Not},
};

use fearless_simd::prelude::*;

use super::transpose::{BLOCK, Register, transpose};

/// The most lanes that any vector has.
pub(super) const MAX_LANES: usize = 32;

/// The candidates of one cell of one board.
pub(super) trait Set: Copy + Default + Send + Into<u32> + 'static {
    const BITS: u32;

    /// Keeps the low bits.
    fn from_bits(bits: u32) -> Self;
    /// The digit of a set that has just one.
    fn digit(self) -> u8;
}

impl Set for u16 {
    const BITS: u32 = 16;

    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        bits as Self
    }

    #[inline(always)]
    fn digit(self) -> u8 {
        self.wrapping_sub(1).count_ones() as u8 + 1
    }
}

impl Set for u32 {
    const BITS: u32 = 32;

    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        bits
    }

    #[inline(always)]
    fn digit(self) -> u8 {
        self.wrapping_sub(1).count_ones() as u8 + 1
    }
}

/// One [`Set`] for each lane. Arithmetic is unsigned, and wraps.
pub(super) trait Vector:
    Copy
    + Send
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + 'static
{
    /// A value whose existence proves that the processor has the instructions.
    type Token: Copy + Send;
    type Set: Set;
    const LANES: usize;

    /// Runs `code`, which must be inlined, with the token's instructions.
    fn enable<R>(token: Self::Token, code: impl FnOnce() -> R) -> R;
    fn splat(token: Self::Token, bits: u32) -> Self;
    /// The same bits in every lane, for the processor that `self` proves.
    fn constant(self, bits: u32) -> Self;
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
    /// Turns the block at `start` of each lane's frame into a vector for each of its cells.
    fn load(token: Self::Token, frames: &[&mut [Self::Set]], start: usize) -> [Self; BLOCK];
    /// The inverse of [`Self::load`].
    fn store(cells: [Self; BLOCK], frames: &mut [&mut [Self::Set]], start: usize);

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
#[derive(Clone, Copy)]
pub(super) struct Scalar(pub u32);

/// As many 16-bit lanes as the register type `R` holds.
#[derive(Clone, Copy)]
pub(super) struct Wide<S, R>(R, PhantomData<S>);

impl<S, R> Wide<S, R> {
    #[inline(always)]
    fn new(register: R) -> Self {
        Self(register, PhantomData)
    }
}

macro_rules! forward_operators {
    ($($operator:ident $method:ident($($other:ident)?);)*) => {$(
        impl $operator for Scalar {
            type Output = Self;

            #[inline(always)]
            fn $method(self $(, $other: Self)?) -> Self {
                Self(self.0.$method($($other.0)?))
            }
        }

        impl<S: Simd, R: Register<S>> $operator for Wide<S, R> {
            type Output = Self;

            #[inline(always)]
            fn $method(self $(, $other: Self)?) -> Self {
                Self::new(self.0.$method($($other.0)?))
            }
        }
    )*};
}

forward_operators! {
    BitAnd bitand(other);
    BitOr bitor(other);
    BitXor bitxor(other);
    Not not();
}

#[rustfmt::skip]
impl Vector for Scalar {
    type Token = ();
    type Set = u32;
    const LANES: usize = 1;

    #[inline(always)] fn enable<R>((): (), code: impl FnOnce() -> R) -> R { code() }
    #[inline(always)] fn splat((): (), bits: u32) -> Self { Self(bits) }
    #[inline(always)] fn constant(self, bits: u32) -> Self { Self(bits) }
    #[inline(always)] fn add(self, other: Self) -> Self { Self(self.0.wrapping_add(other.0)) }
    #[inline(always)] fn saturating_sub(self, other: Self) -> Self { Self(self.0.saturating_sub(other.0)) }
    #[inline(always)] fn shift_left(self, bits: u32) -> Self { Self(self.0 << bits) }
    #[inline(always)] fn min(self, other: Self) -> Self { Self(self.0.min(other.0)) }
    #[inline(always)] fn max(self, other: Self) -> Self { Self(self.0.max(other.0)) }
    #[inline(always)] fn count_ones(self) -> Self { Self(self.0.count_ones()) }
    #[inline(always)] fn zero_lanes(self) -> u32 { u32::from(self.0 == 0) }
    #[inline(always)] fn lane(&self, _: usize) -> u32 { self.0 }

    #[inline(always)]
    fn if_zero(self, then: Self, otherwise: Self) -> Self {
        std::hint::select_unpredictable(self.0 == 0, then, otherwise)
    }

    #[inline(always)]
    fn load((): (), frames: &[&mut [u32]], start: usize) -> [Self; BLOCK] {
        std::array::from_fn(|cell| Self(frames[0][start + cell]))
    }

    #[inline(always)]
    fn store(cells: [Self; BLOCK], frames: &mut [&mut [u32]], start: usize) {
        frames[0][start..][..BLOCK].copy_from_slice(&cells.map(|cell| cell.0));
    }
}

#[rustfmt::skip]
impl<S: Simd, R: Register<S>> Vector for Wide<S, R> {
    type Token = S;
    type Set = u16;
    const LANES: usize = R::LEN;

    #[inline(always)] fn enable<T>(simd: S, code: impl FnOnce() -> T) -> T { simd.vectorize(code) }
    #[inline(always)] fn splat(simd: S, bits: u32) -> Self { Self::new(R::splat(simd, bits as u16)) }
    #[inline(always)] fn constant(self, bits: u32) -> Self { Self::splat(self.0.token(), bits) }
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
    fn load(simd: S, frames: &[&mut [u16]], start: usize) -> [Self; BLOCK] {
        let mut rows = [R::splat(simd, 0); BLOCK];
        for (row, register) in rows.iter_mut().enumerate() {
            *register = R::load_blocks(simd, &frames[row..], start);
        }
        transpose(rows).map(Self::new)
    }

    #[inline(always)]
    fn store(cells: [Self; BLOCK], frames: &mut [&mut [u16]], start: usize) {
        for (row, register) in transpose(cells.map(|cell| cell.0)).into_iter().enumerate() {
            register.store_blocks(&mut frames[row..], start);
        }
    }
}
