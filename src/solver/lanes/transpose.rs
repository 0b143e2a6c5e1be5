//! Moves cells between frames, which hold one board each, and registers, which hold one cell each.

use std::cell::Cell;

use fearless_simd::{prelude::*, u16x8};

/// The 16-bit lanes in 128 bits. Shuffles within such a block are cheap on every processor.
pub(super) const BLOCK: usize = 8;

/// The candidates of every cell of one board. Lanes without work all share one.
pub(super) type Frame<T> = [Cell<[T; BLOCK]>];

/// Transposes the 8x8 matrix in each block of eight registers.
#[inline(always)]
pub(super) fn transpose<S: Simd, R: Blocks<S>>(mut rows: [R; BLOCK]) -> [R; BLOCK] {
    for _ in 0..BLOCK.ilog2() {
        let before = rows;
        for row in 0..BLOCK / 2 {
            [rows[2 * row], rows[2 * row + 1]] = before[row].zip(before[row + BLOCK / 2]);
        }
    }
    rows
}

/// A register of 16-bit lanes, seen as blocks.
pub(super) trait Blocks<S: Simd>: SimdInt<S, Element = u16> {
    /// Interleaves the low halves, and the high halves, of each block.
    fn zip(self, other: Self) -> [Self; 2];
    /// Takes a block from every eighth frame.
    fn load_blocks(simd: S, frames: &[&Frame<u16>], block: usize) -> Self;
    /// The inverse of [`Self::load_blocks`].
    fn store_blocks(self, frames: &[&Frame<u16>], block: usize);
}

impl<S: Simd> Blocks<S> for u16x8<S> {
    #[inline(always)]
    fn zip(self, other: Self) -> [Self; 2] {
        [self.zip_low(other), self.zip_high(other)]
    }

    #[inline(always)]
    fn load_blocks(simd: S, frames: &[&Frame<u16>], block: usize) -> Self {
        frames[0][block].get().simd_into(simd)
    }

    #[inline(always)]
    fn store_blocks(self, frames: &[&Frame<u16>], block: usize) {
        frames[0][block].set(self.into());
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

    use super::{BLOCK, Blocks, Frame};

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

    impl Blocks<Avx2> for u16x16<Avx2> {
        #[inline(always)]
        fn zip(self, other: Self) -> [Self; 2] {
            let [low, high] = zip_256(self.token(), self.into(), other.into());
            [low.simd_into(self.token()), high.simd_into(self.token())]
        }

        #[inline(always)]
        fn load_blocks(simd: Avx2, frames: &[&Frame<u16>], block: usize) -> Self {
            load_pair(simd, frames, block)
        }

        #[inline(always)]
        fn store_blocks(self, frames: &[&Frame<u16>], block: usize) {
            store_pair(self, frames, block);
        }
    }

    impl Blocks<Avx512> for u16x32<Avx512> {
        #[inline(always)]
        fn zip(self, other: Self) -> [Self; 2] {
            let [low, high] = zip_512(self.token(), self.into(), other.into());
            [low.simd_into(self.token()), high.simd_into(self.token())]
        }

        #[inline(always)]
        fn load_blocks(simd: Avx512, frames: &[&Frame<u16>], block: usize) -> Self {
            load_pair(simd, frames, block).combine(load_pair(simd, &frames[2 * BLOCK..], block))
        }

        #[inline(always)]
        fn store_blocks(self, frames: &[&Frame<u16>], block: usize) {
            let (first, second) = self.split();
            store_pair(first, frames, block);
            store_pair(second, &frames[2 * BLOCK..], block);
        }
    }

    #[inline(always)]
    fn load_pair<S: Simd>(simd: S, frames: &[&Frame<u16>], block: usize) -> u16x16<S> {
        let first = u16x8::load_blocks(simd, frames, block);
        first.combine(u16x8::load_blocks(simd, &frames[BLOCK..], block))
    }

    #[inline(always)]
    fn store_pair<S: Simd>(pair: u16x16<S>, frames: &[&Frame<u16>], block: usize) {
        let (first, second) = pair.split();
        first.store_blocks(frames, block);
        second.store_blocks(&frames[BLOCK..], block);
    }
}
