//! Moves cells between frames, which hold one board each, and registers, which hold one cell each.

use fearless_simd::{prelude::*, u16x8};

/// The 16-bit lanes in 128 bits. Shuffles within such a block are cheap on every processor.
pub(super) const BLOCK: usize = 8;

/// Transposes the 8x8 matrix in each block of eight registers.
#[inline(always)]
pub(super) fn transpose<S: Simd, R: Register<S>>(mut rows: [R; BLOCK]) -> [R; BLOCK] {
    for _ in 0..BLOCK.ilog2() {
        let before = rows;
        for row in 0..BLOCK / 2 {
            [rows[2 * row], rows[2 * row + 1]] = before[row].zip(before[row + BLOCK / 2]);
        }
    }
    rows
}

/// A register of 16-bit lanes, seen as blocks.
pub(super) trait Register<S: Simd>: SimdInt<S, Element = u16> {
    /// Interleaves the low halves, and the high halves, of each block.
    fn zip(self, other: Self) -> [Self; 2];
    /// Takes the block at `start` from every eighth frame.
    fn load_blocks(simd: S, frames: &[&mut [u16]], start: usize) -> Self;
    /// The inverse of [`Self::load_blocks`].
    fn store_blocks(self, frames: &mut [&mut [u16]], start: usize);
}

impl<S: Simd> Register<S> for u16x8<S> {
    #[inline(always)]
    fn zip(self, other: Self) -> [Self; 2] {
        [self.zip_low(other), self.zip_high(other)]
    }

    #[inline(always)]
    fn load_blocks(simd: S, frames: &[&mut [u16]], start: usize) -> Self {
        Self::from_slice(simd, &frames[0][start..][..BLOCK])
    }

    #[inline(always)]
    fn store_blocks(self, frames: &mut [&mut [u16]], start: usize) {
        self.store_slice(&mut frames[0][start..][..BLOCK]);
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    use fearless_simd::{
        kernel,
        prelude::*,
        u16x8, u16x16, u16x32,
        x86::{Avx2, Avx512},
    };

    use super::{BLOCK, Register};

    // The portable zip crosses blocks, which takes twice the shuffles, so these name the instructions.
    kernel!(
        #[inline(always)]
        fn zip_256(_proof: Avx2, a: __m256i, b: __m256i) -> [__m256i; 2] {
            [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)]
        }
    );
    kernel!(
        #[inline(always)]
        fn zip_512(_proof: Avx512, a: __m512i, b: __m512i) -> [__m512i; 2] {
            [_mm512_unpacklo_epi16(a, b), _mm512_unpackhi_epi16(a, b)]
        }
    );

    impl Register<Avx2> for u16x16<Avx2> {
        #[inline(always)]
        fn zip(self, other: Self) -> [Self; 2] {
            let [low, high] = zip_256(self.token(), self.into(), other.into());
            [low.simd_into(self.token()), high.simd_into(self.token())]
        }

        #[inline(always)]
        fn load_blocks(simd: Avx2, frames: &[&mut [u16]], start: usize) -> Self {
            load_pair(simd, frames, start)
        }

        #[inline(always)]
        fn store_blocks(self, frames: &mut [&mut [u16]], start: usize) {
            store_pair(self, frames, start);
        }
    }

    impl Register<Avx512> for u16x32<Avx512> {
        #[inline(always)]
        fn zip(self, other: Self) -> [Self; 2] {
            let [low, high] = zip_512(self.token(), self.into(), other.into());
            [low.simd_into(self.token()), high.simd_into(self.token())]
        }

        #[inline(always)]
        fn load_blocks(simd: Avx512, frames: &[&mut [u16]], start: usize) -> Self {
            load_pair(simd, frames, start).combine(load_pair(simd, &frames[2 * BLOCK..], start))
        }

        #[inline(always)]
        fn store_blocks(self, frames: &mut [&mut [u16]], start: usize) {
            let (first, second) = self.split();
            store_pair(first, frames, start);
            store_pair(second, &mut frames[2 * BLOCK..], start);
        }
    }

    #[inline(always)]
    fn load_pair<S: Simd>(simd: S, frames: &[&mut [u16]], start: usize) -> u16x16<S> {
        let first = u16x8::load_blocks(simd, frames, start);
        first.combine(u16x8::load_blocks(simd, &frames[BLOCK..], start))
    }

    #[inline(always)]
    fn store_pair<S: Simd>(pair: u16x16<S>, frames: &mut [&mut [u16]], start: usize) {
        let (first, second) = pair.split();
        first.store_blocks(frames, start);
        second.store_blocks(&mut frames[BLOCK..], start);
    }
}
