//! Sets of cells, and sets of digits.

use std::{
    array, iter,
    ops::{BitAnd, BitOr, Sub},
};

/// A set of cells, or of any other numbers that fit a byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Set([u64; 4]);

impl Set {
    pub const EMPTY: Self = Self([0; 4]);

    /// A table, because a whole set loads slowly just after one of its words was stored.
    #[inline(always)]
    pub fn only(member: u8) -> Self {
        static SETS: [Set; 256] = {
            let (mut sets, mut member) = ([Set::EMPTY; 256], 0);
            while member < 256 {
                sets[member].0[member / 64] = 1 << (member % 64);
                member += 1;
            }
            sets
        };
        SETS[usize::from(member)]
    }

    pub fn of(members: &[u8]) -> Self {
        members.iter().copied().collect()
    }

    pub fn below(end: usize) -> Self {
        Self(array::from_fn(|i| !u64::MAX.unbounded_shl(end.saturating_sub(64 * i) as u32)))
    }

    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn contains(&self, member: u8) -> bool {
        self.0[usize::from(member / 64)] >> (member % 64) & 1 != 0
    }

    pub fn insert(&mut self, member: u8) {
        *self = *self | Self::only(member);
    }

    #[inline(always)]
    pub fn remove(&mut self, member: u8) {
        *self = *self - Self::only(member);
    }

    /// Takes out the lowest member.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<u8> {
        let (i, word) = self.0.iter().enumerate().find(|(_, word)| **word != 0)?;
        let member = 64 * i as u8 + word.trailing_zeros() as u8;
        self.remove(member);
        Some(member)
    }

    /// Faster than [`Self::iter`].
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(u8)) {
        for (first, mut word) in [0, 64, 128, 192].into_iter().zip(self.0) {
            while word != 0 {
                visit(first + word.trailing_zeros() as u8);
                word &= word - 1;
            }
        }
    }

    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = u8> {
        iter::from_fn(move || self.pop())
    }
}

impl FromIterator<u8> for Set {
    fn from_iter<I: IntoIterator<Item = u8>>(members: I) -> Self {
        let mut set = Self::EMPTY;
        for member in members {
            set.insert(member);
        }
        set
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] & other.0[i]))
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] | other.0[i]))
    }
}

impl Sub for Set {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|i| self.0[i] & !other.0[i]))
    }
}

/// A set of digits, in which bit 0 stands for the digit 1.
pub(super) type Digits = u16;

/// Whether a set that is not empty has one digit.
pub(super) fn is_single(digits: Digits) -> bool {
    digits & digits.wrapping_sub(1) == 0
}

pub(super) fn count(digits: Digits) -> usize {
    digits.count_ones() as usize
}

pub(super) fn lowest(digits: Digits) -> i32 {
    digits.trailing_zeros() as i32 + 1
}

pub(super) fn highest(digits: Digits) -> i32 {
    16 - digits.leading_zeros() as i32
}

/// The digits from 1 to `last`, which may be any number.
pub(super) fn up_to(last: i32) -> Digits {
    ((1_u32 << last.clamp(0, 16)) - 1) as Digits
}

/// The digits from `first` to `last`, which may be any numbers.
pub(super) fn span(first: i32, last: i32) -> Digits {
    up_to(last) & !up_to(first - 1)
}

/// The position of each bit, which is one less than its digit.
pub(super) fn bits(mut digits: Digits) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let bit = (digits != 0).then(|| digits.trailing_zeros() as usize % 16)?;
        digits &= digits - 1;
        Some(bit)
    })
}
