//! What the lanes and the planes ask of a register in common: bitwise logic.
//!
//! Everything that touches a register is `#[inline(always)]`. Code gets the instructions that a
//! token proves only when it is inlined into [`Register::enable`].

use std::{
    marker::PhantomData,
    ops::{BitAnd, BitOr, BitXor, Not},
};

use fearless_simd::prelude::*;

/// An array of three values. Unlike a closure, a macro cannot fail to be inlined.
macro_rules! three {
    (|$index:ident| $value:expr) => {
        [three!($index = 0, $value), three!($index = 1, $value), three!($index = 2, $value)]
    };
    ($index:ident = $at:literal, $value:expr) => {{
        let $index: usize = $at;
        $value
    }};
}
pub(super) use three;

/// Truth values side by side.
pub(super) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T> Bits for T where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>
{
}

#[inline(always)]
pub(super) fn any<B: Bits>([a, b, c]: [B; 3]) -> B {
    a | b | c
}

#[inline(always)]
pub(super) fn at_least_two<B: Bits>([a, b, c]: [B; 3]) -> B {
    (a & b) | ((a | b) & c)
}

/// Takes `then` where `mask` is set, and `otherwise` in the rest.
#[inline(always)]
pub(super) fn select<B: Bits>(mask: B, then: B, otherwise: B) -> B {
    (mask & then) | (!mask & otherwise)
}

/// The positions of the bits that are set.
#[inline(always)]
pub(super) fn each(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(position)
    })
}

/// Bits that need certain instructions.
pub(super) trait Register: Bits + Send + 'static {
    /// A value whose existence proves that the processor has the instructions.
    type Token: Copy + Send;

    /// Runs `code`, which must be inlined, with the token's instructions.
    fn enable<R>(token: Self::Token, code: impl FnOnce() -> R) -> R;
}

impl Register for u32 {
    type Token = ();

    #[inline(always)]
    fn enable<R>((): (), code: impl FnOnce() -> R) -> R {
        code()
    }
}

/// A vector register of the type `R`.
#[derive(Clone, Copy)]
pub(super) struct Wide<S, R>(pub R, PhantomData<S>);

impl<S, R> Wide<S, R> {
    #[inline(always)]
    pub fn new(register: R) -> Self {
        Self(register, PhantomData)
    }
}

impl<S: Simd, R: SimdInt<S>> Register for Wide<S, R> {
    type Token = S;

    #[inline(always)]
    fn enable<T>(simd: S, code: impl FnOnce() -> T) -> T {
        simd.vectorize(code)
    }
}

macro_rules! forward_operators {
    ($($operator:ident $method:ident($($other:ident)?);)*) => {$(
        impl<S: Simd, R: SimdInt<S>> $operator for Wide<S, R> {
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
