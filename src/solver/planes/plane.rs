//! A bit for each board, and numbers made of such bits.

use fearless_simd::prelude::*;

use crate::solver::bits::{Register, Wide, select, three};

/// One bit of each board in the kernel. A board's position in it is its *slot*.
pub(in crate::solver) trait Plane: Register {
    const WORDS: usize;
    const SLOTS: usize = 64 * Self::WORDS;

    fn splat(token: Self::Token, word: u64) -> Self;
    /// The same word throughout, for the processor that `self` proves.
    fn constant(self, word: u64) -> Self;
    fn words(&self) -> &[u64];
    fn words_mut(&mut self) -> &mut [u64];
    /// Shifts each word.
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;
    fn is_empty(self) -> bool;

    #[inline(always)]
    fn len(self) -> usize {
        self.words().iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    fn has(&self, slot: usize) -> bool {
        self.words()[slot / 64] >> (slot % 64) & 1 == 1
    }
}

#[rustfmt::skip]
impl<S: Simd, R: SimdInt<S, Element = u64>> Plane for Wide<S, R> {
    const WORDS: usize = R::LEN;

    #[inline(always)] fn splat(simd: S, word: u64) -> Self { Self::new(R::splat(simd, word)) }
    #[inline(always)] fn constant(self, word: u64) -> Self { Self::splat(self.0.token(), word) }
    #[inline(always)] fn words(&self) -> &[u64] { self.0.as_slice() }
    #[inline(always)] fn words_mut(&mut self) -> &mut [u64] { self.0.as_mut_slice() }
    #[inline(always)] fn shift_left(self, bits: u32) -> Self { Self::new(self.0 << bits) }
    #[inline(always)] fn shift_right(self, bits: u32) -> Self { Self::new(self.0 >> bits) }
    #[inline(always)] fn is_empty(self) -> bool { self.0.simd_eq(0).all_true() }
}

/// A binary number for each board, from the lowest bit up.
#[derive(Clone, Copy)]
pub(super) struct Number<P, const BITS: usize>(pub [P; BITS]);

impl<P: Plane, const BITS: usize> Number<P, BITS> {
    pub const MAX: u32 = (1 << BITS) - 1;

    #[inline(always)]
    pub fn increment(&mut self, mut boards: P) {
        for bit in &mut self.0 {
            (*bit, boards) = (*bit ^ boards, *bit & boards);
        }
    }

    #[inline(always)]
    pub fn decrement(&mut self, mut boards: P) {
        for bit in &mut self.0 {
            (*bit, boards) = (*bit ^ boards, !*bit & boards);
        }
    }

    #[inline(always)]
    pub fn clear(&mut self, boards: P) {
        for bit in &mut self.0 {
            *bit = *bit & !boards;
        }
    }

    #[inline(always)]
    pub fn assign(&mut self, boards: P, other: &Self) {
        for (bit, &other) in self.0.iter_mut().zip(&other.0) {
            *bit = select(boards, other, *bit);
        }
    }

    /// Those of `boards` whose number is `value`, which must fit.
    #[inline(always)]
    pub fn is(&self, value: u32, mut boards: P) -> P {
        for (place, &bit) in self.0.iter().enumerate() {
            boards = boards & (bit ^ bit.constant(u64::from(value >> place & 1).wrapping_sub(1)));
        }
        boards
    }

    /// Those of `boards` whose two numbers are equal.
    #[inline(always)]
    pub fn equals(&self, other: &Self, mut boards: P) -> P {
        for (&bit, &other) in self.0.iter().zip(&other.0) {
            boards = boards & !(bit ^ other);
        }
        boards
    }

    #[inline(always)]
    pub fn is_less_than(&self, other: &Self) -> P {
        let mut less = self.0[0].constant(0);
        for (&bit, &other) in self.0.iter().zip(&other.0) {
            less = (!bit & other) | (less & !(bit & !other));
        }
        less
    }

    /// The sum, which must fit.
    #[inline(always)]
    pub fn add(mut self, other: &Self) -> Self {
        let mut carry = self.0[0].constant(0);
        for (bit, &other) in self.0.iter_mut().zip(&other.0) {
            [*bit, carry] = add_bits([*bit, other, carry]);
        }
        self
    }

    /// How many of nine bits are set.
    #[inline(always)]
    pub fn count(bits: [[P; 3]; 3]) -> Self {
        let sums = three!(|i| add_bits(bits[i]));
        let [one, two] = add_bits(three!(|i| sums[i][0]));
        let [other_two, four] = add_bits(three!(|i| sums[i][1]));
        let other_four = two & other_two;
        let mut count = [one.constant(0); BITS];
        count[..4].copy_from_slice(&[one, two ^ other_two, four ^ other_four, four & other_four]);
        Self(count)
    }
}

/// One board's bit from each of these planes, from the lowest up.
pub(super) fn bits_of<P: Plane>(planes: &[P], slot: usize) -> u32 {
    planes.iter().rev().fold(0, |bits, plane| bits << 1 | u32::from(plane.has(slot)))
}

/// The low and the high bit of the sum of three.
#[inline(always)]
pub(super) fn add_bits<P: Plane>([a, b, c]: [P; 3]) -> [P; 2] {
    [a ^ b ^ c, (a & b) | ((a ^ b) & c)]
}
