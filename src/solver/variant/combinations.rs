//! The sets of different digits that have a given size and sum.

use std::sync::OnceLock;

use super::set::{Digits, bits, count};
use crate::board::Rules;

/// One more than the sum of all sixteen digits.
const SUMS: usize = 137;

pub(super) struct Combinations {
    /// Every set of digits, by size and then by sum.
    sets: Vec<Digits>,
    /// Where each size and sum starts in `sets`.
    starts: Vec<u32>,
}

impl Combinations {
    pub fn of(side: usize) -> &'static Self {
        static TABLES: [OnceLock<Combinations>; Rules::MAX_SIDE + 1] =
            [const { OnceLock::new() }; _];
        TABLES[side].get_or_init(|| Self::new(side))
    }

    fn new(side: usize) -> Self {
        let key = |&set: &Digits| count(set) * SUMS + bits(set).map(|bit| bit + 1).sum::<usize>();
        let mut sets: Vec<_> = (0..1_u32 << side).map(|set| set as Digits).collect();
        sets.sort_by_cached_key(key);
        let starts =
            (0..=(side + 1) * SUMS).map(|start| sets.partition_point(|set| key(set) < start));
        Self { starts: starts.map(|start| start as u32).collect(), sets }
    }

    /// The sets of `size` digits, at most the side, whose sum is from `least` to `most`.
    #[inline(always)]
    pub fn get(&self, size: usize, least: i32, most: i32) -> &[Digits] {
        let start =
            |sum: i32| self.starts[size * SUMS + sum.clamp(0, SUMS as i32) as usize] as usize;
        self.sets.get(start(least)..start(most + 1)).unwrap_or_default()
    }
}
