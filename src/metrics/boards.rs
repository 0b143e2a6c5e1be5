//! The metrics that move with every board.
//!
//! The library's histogram takes a lock for each observation, which costs a fair part of solving an
//! easy board. So a response carries plain [`Counts`], which are added to the totals as it leaves.

use std::{
    fmt,
    sync::{Mutex, PoisonError},
};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, MetricEncoder, NoLabelSet},
    metrics::MetricType,
};

use crate::{
    board::Shape,
    solver::{Answer, Outcome},
};

/// A board's outcome, or none for a malformed one.
pub(crate) type Verdict = Option<Outcome>;

/// In the order of [`Outcome`]'s variants.
const VERDICTS: [(Verdict, &str); 7] = [
    (Some(Outcome::Unique), "unique"),
    (Some(Outcome::Multiple), "multiple"),
    (Some(Outcome::Solved), "solved"),
    (Some(Outcome::Unsolvable), "unsolvable"),
    (Some(Outcome::Conflict), "conflict"),
    (Some(Outcome::LimitReached), "limit_reached"),
    (None, "malformed"),
];
const MALFORMED: usize = VERDICTS.len() - 1;

/// The place of boards that have no known side.
const UNKNOWN_SIDE: usize = 0;

/// A histogram whose bounds are `2^(FIRST + STEP * i)`; the last of its `N` buckets has none.
#[derive(Clone, Copy, Debug)]
struct Powers<const FIRST: u32, const STEP: u32, const N: usize> {
    sum: u64,
    buckets: [u64; N],
}

impl<const FIRST: u32, const STEP: u32, const N: usize> Powers<FIRST, STEP, N> {
    const EMPTY: Self = Self { sum: 0, buckets: [0; N] };

    fn observe(&mut self, value: u64) {
        let power = u64::BITS - value.saturating_sub(1).leading_zeros();
        self.buckets[(power.saturating_sub(FIRST).div_ceil(STEP) as usize).min(N - 1)] += 1;
        self.sum = self.sum.wrapping_add(value);
    }

    fn add(&mut self, other: &Self) {
        self.sum = self.sum.wrapping_add(other.sum);
        add_each(&mut self.buckets, &other.buckets);
    }

    fn bound(bucket: usize) -> Option<u64> {
        (bucket < N - 1).then(|| 1 << (FIRST + STEP * bucket as u32))
    }

    fn encode(&self, mut encoder: MetricEncoder<'_>, per_unit: f64) -> fmt::Result {
        let bound =
            |bucket| Self::bound(bucket).map_or(f64::INFINITY, |bound| bound as f64 / per_unit);
        let buckets: Vec<_> = (0..N).map(|bucket| (bound(bucket), self.buckets[bucket])).collect();
        let count = self.buckets.iter().sum();
        encoder.encode_histogram::<NoLabelSet>(self.sum as f64 / per_unit, count, &buckets, None)
    }
}

/// From 1 to 16 million.
type Recursions = Powers<0, 1, 26>;
/// From 256 nanoseconds to 69 seconds.
type Nanos = Powers<8, 2, 16>;

fn add_each(totals: &mut [u64], counts: &[u64]) {
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
}

/// The counts for the boards of one side.
#[derive(Clone, Copy, Debug)]
struct Side {
    verdicts: [u64; VERDICTS.len()],
    recursions: Recursions,
    nanos: Nanos,
    generated: u64,
}

impl Side {
    const EMPTY: Self =
        Self { verdicts: [0; _], recursions: Powers::EMPTY, nanos: Powers::EMPTY, generated: 0 };
}

/// What a validation finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Validation {
    Valid,
    /// In a puzzle that has no answer.
    Conflict,
    Wrong,
    Malformed,
}

/// In the order of [`Validation`]'s variants.
const VALIDATIONS: [&str; 4] = ["valid", "conflict", "wrong", "malformed"];

/// What one response adds to the metrics.
#[derive(Debug, Default)]
pub(crate) struct Counts {
    sides: Vec<(usize, Side)>,
    validations: [u64; VALIDATIONS.len()],
}

impl Counts {
    #[inline]
    pub fn answered(&mut self, shape: Shape, answer: &Answer) {
        let side = self.side(shape.side());
        side.verdicts[answer.outcome as usize] += 1;
        if answer.stats.search.is_some() {
            side.recursions.observe(answer.stats.recursion_count);
            side.nanos.observe(answer.stats.solve_nanos);
        }
    }

    pub fn malformed(&mut self) {
        self.side(UNKNOWN_SIDE).verdicts[MALFORMED] += 1;
    }

    pub fn generated(&mut self, shape: Shape, puzzles: usize) {
        self.side(shape.side()).generated += puzzles as u64;
    }

    pub fn validated(&mut self, validation: Validation) {
        self.validations[validation as usize] += 1;
    }

    pub fn append(&mut self, mut other: Self) {
        add_each(&mut self.validations, &other.validations);
        self.sides.append(&mut other.sides);
    }

    /// The memory that these counts take.
    pub fn bytes(&self) -> usize {
        self.sides.capacity() * size_of::<(usize, Side)>()
    }

    #[inline]
    fn side(&mut self, side: usize) -> &mut Side {
        let place = self.sides.iter().position(|(known, _)| *known == side).unwrap_or_else(|| {
            self.sides.reserve_exact(1);
            self.sides.push((side, Side::EMPTY));
            self.sides.len() - 1
        });
        &mut self.sides[place].1
    }
}

#[derive(Clone, Copy, Debug)]
struct Totals {
    sides: [Side; Shape::MAX_SIDE + 1],
    validations: [u64; VALIDATIONS.len()],
}

#[derive(Debug)]
pub(crate) struct BoardMetrics(Mutex<Totals>);

impl Default for BoardMetrics {
    fn default() -> Self {
        Self(Mutex::new(Totals { sides: [Side::EMPTY; _], validations: [0; _] }))
    }
}

impl BoardMetrics {
    pub fn add(&self, counts: &Counts) {
        let Totals { sides, validations } =
            &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        add_each(validations, &counts.validations);
        for (side, counts) in &counts.sides {
            let totals = &mut sides[*side];
            add_each(&mut totals.verdicts, &counts.verdicts);
            totals.recursions.add(&counts.recursions);
            totals.nanos.add(&counts.nanos);
            totals.generated += counts.generated;
        }
    }

    fn snapshot(&self) -> Totals {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// In the order of [`Validation`]'s variants.
    pub fn validations(&self) -> [u64; VALIDATIONS.len()] {
        self.snapshot().validations
    }

    /// The boards of all sides, by verdict.
    pub fn totals(&self) -> impl Iterator<Item = (Verdict, u64)> {
        let sides = self.snapshot().sides;
        let total = move |index: usize| sides.iter().map(|side| side.verdicts[index]).sum();
        VERDICTS.into_iter().enumerate().map(move |(index, (verdict, _))| (verdict, total(index)))
    }

    /// Each bucket's upper bound, and its boards of all sides.
    pub fn recursions(&self) -> impl Iterator<Item = (u64, u64)> {
        let sides = self.snapshot().sides;
        (0..Recursions::EMPTY.buckets.len()).map(move |bucket| {
            let boards = sides.iter().map(|side| side.recursions.buckets[bucket]).sum();
            (Recursions::bound(bucket).unwrap_or(u64::MAX), boards)
        })
    }
}

impl Collector for BoardMetrics {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let Totals { sides, validations } = self.snapshot();
        // A side appears with its first board. 9x9 is there from the start, so that a rate sees it.
        let shown = |&(side, counts): &(usize, &Side)| {
            side == Shape::CLASSIC.side() || counts.verdicts[..MALFORMED].iter().any(|&n| n > 0)
        };
        let shown: Vec<_> = sides
            .iter()
            .enumerate()
            .filter(shown)
            .map(|(side, counts)| (side.to_string(), counts))
            .collect();

        let help = "Boards answered.";
        let mut family =
            encoder.encode_descriptor("sudokud_boards", help, None, MetricType::Counter)?;
        let solved = shown.iter().flat_map(|(side, counts)| {
            (0..MALFORMED).map(move |index| (side.as_str(), *counts, index))
        });
        for (side, counts, index) in solved.chain([("unknown", &sides[UNKNOWN_SIDE], MALFORMED)]) {
            family
                .encode_family(&[("outcome", VERDICTS[index].1), ("side", side)])?
                .encode_counter::<NoLabelSet, _, u64>(&counts.verdicts[index], None)?;
        }

        let (name, help) = ("sudokud_board_recursions", "Search nodes entered for a board.");
        let mut family = encoder.encode_descriptor(name, help, None, MetricType::Histogram)?;
        for (side, counts) in &shown {
            counts.recursions.encode(family.encode_family(&[("side", side.as_str())])?, 1.0)?;
        }

        let (name, help) = ("sudokud_board_solve_seconds", "A board's share of worker time.");
        let mut family = encoder.encode_descriptor(name, help, None, MetricType::Histogram)?;
        for (side, counts) in &shown {
            counts.nanos.encode(family.encode_family(&[("side", side.as_str())])?, 1e9)?;
        }

        let (name, help) = ("sudokud_validations", "Boards validated.");
        let mut family = encoder.encode_descriptor(name, help, None, MetricType::Counter)?;
        for (outcome, boards) in VALIDATIONS.into_iter().zip(validations) {
            family
                .encode_family(&[("outcome", outcome)])?
                .encode_counter::<NoLabelSet, _, u64>(&boards, None)?;
        }

        let (name, help) = ("sudokud_puzzles_generated", "Puzzles sent by Generate.");
        let mut family = encoder.encode_descriptor(name, help, None, MetricType::Counter)?;
        for (side, counts) in sides.iter().enumerate() {
            if side == Shape::CLASSIC.side() || counts.generated > 0 {
                family
                    .encode_family(&[("side", side)])?
                    .encode_counter::<NoLabelSet, _, u64>(&counts.generated, None)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_falls_in_the_first_bucket_that_bounds_it() {
        for value in (0..40).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]) {
            let mut nanos = Nanos::EMPTY;
            nanos.observe(value);
            let expected = (0..).find(|&i| Nanos::bound(i).is_none_or(|bound| value <= bound));
            assert_eq!(nanos.buckets.iter().position(|&n| n == 1), expected, "{value}");
        }
    }

    #[test]
    fn labels_follow_the_order_of_outcomes() {
        for (index, (verdict, _)) in VERDICTS.into_iter().enumerate() {
            assert_eq!(verdict.map_or(MALFORMED, |outcome| outcome as usize), index);
        }
    }
}
