//! The metrics that move with every board.
//!
//! The library's histogram takes a lock for each observation, which costs a fair part of solving an
//! easy board. So a response carries plain [`Counts`], which are added to the totals as it leaves.

use std::{
    fmt,
    ops::Range,
    sync::{Mutex, PoisonError},
};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, MetricEncoder, NoLabelSet},
    metrics::MetricType,
};

use crate::{
    board::{Boards, Shape},
    puzzle::{Grade, Verdict},
    solver::{AnswerColumns, Search},
};

/// The place of [`Verdict::Malformed`], which follows the outcomes.
const MALFORMED: usize = Verdict::ALL.len() - 1;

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

    /// Counts some values, but for this many of their zeros.
    fn observe(&mut self, values: &[u64], zeros_left_out: u64) {
        // Neighbours mostly share a bucket, and one comparison finds that out.
        let (mut bucket, mut within, mut count) = (0, Self::range(0), 0);
        for value in values {
            if !within.contains(value) {
                self.buckets[bucket] += count;
                bucket = Self::bucket(*value);
                (within, count) = (Self::range(bucket), 0);
            }
            count += 1;
        }
        self.buckets[bucket] += count;
        self.buckets[0] -= zeros_left_out;
        self.sum = values.iter().fold(self.sum, |sum, &value| sum.wrapping_add(value));
    }

    fn bucket(value: u64) -> usize {
        let power = u64::BITS - value.saturating_sub(1).leading_zeros();
        (power.saturating_sub(FIRST).div_ceil(STEP) as usize).min(N - 1)
    }

    fn range(bucket: usize) -> std::ops::RangeInclusive<u64> {
        let below = bucket.checked_sub(1).and_then(Self::bound);
        below.map_or(0, |below| below + 1)..=Self::bound(bucket).unwrap_or(u64::MAX)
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

/// How often a value is in a column. Byte-wide sums vectorise best.
fn count_of<T: Copy + PartialEq>(column: &[T], wanted: T) -> u64 {
    let count = |part: &[T]| part.iter().map(|&value| u8::from(value == wanted)).sum::<u8>();
    column.chunks(128).map(|part| u64::from(count(part))).sum()
}

fn add_each(totals: &mut [u64], counts: &[u64]) {
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
}

/// The counts for the boards of one side.
#[derive(Clone, Copy, Debug)]
struct Side {
    verdicts: [u64; Verdict::ALL.len()],
    recursions: Recursions,
    nanos: Nanos,
    generated: u64,
}

impl Side {
    const EMPTY: Self =
        Self { verdicts: [0; _], recursions: Powers::EMPTY, nanos: Powers::EMPTY, generated: 0 };
}

/// What one response adds to the metrics.
#[derive(Debug, Default)]
pub(crate) struct Counts {
    sides: Vec<(usize, Side)>,
    validations: [u64; Grade::ALL.len()],
    searches: [u64; Search::ALL.len()],
}

impl Counts {
    /// Counts those of some rows that the solver has answered.
    pub fn answered(&mut self, boards: &Boards, answers: &AnswerColumns, rows: Range<usize>) {
        for (shape, rows) in boards.runs_in(rows) {
            let (outcomes, searches) =
                (&answers.outcomes[rows.clone()], &answers.searches[rows.clone()]);
            let mut searched = 0;
            for search in Search::ALL {
                let count = count_of(searches, Some(search));
                self.searches[search as usize] += count;
                searched += count;
            }
            let side = self.side(shape.side());
            for (total, verdict) in side.verdicts.iter_mut().zip(Verdict::ALL) {
                if let Verdict::Outcome(outcome) = verdict {
                    *total += count_of(outcomes, Some(outcome));
                }
            }
            // The rows that had no search are zero, and do not belong in the histograms.
            let unsearched = rows.len() as u64 - searched;
            side.recursions.observe(&answers.recursion_counts[rows.clone()], unsearched);
            side.nanos.observe(&answers.solve_nanos[rows], unsearched);
        }
    }

    pub fn malformed(&mut self, boards: usize) {
        if boards > 0 {
            self.side(UNKNOWN_SIDE).verdicts[MALFORMED] += boards as u64;
        }
    }

    pub fn generated(&mut self, shape: Shape, puzzles: usize) {
        self.side(shape.side()).generated += puzzles as u64;
    }

    pub fn validated(&mut self, grade: Grade, boards: usize) {
        self.validations[grade as usize] += boards as u64;
    }

    pub fn append(&mut self, mut other: Self) {
        add_each(&mut self.validations, &other.validations);
        add_each(&mut self.searches, &other.searches);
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
    validations: [u64; Grade::ALL.len()],
    searches: [u64; Search::ALL.len()],
}

#[derive(Debug)]
pub(crate) struct BoardMetrics(Mutex<Totals>);

impl Default for BoardMetrics {
    fn default() -> Self {
        Self(Mutex::new(Totals { sides: [Side::EMPTY; _], validations: [0; _], searches: [0; _] }))
    }
}

impl BoardMetrics {
    pub fn add(&self, counts: &Counts) {
        let Totals { sides, validations, searches } =
            &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        add_each(validations, &counts.validations);
        add_each(searches, &counts.searches);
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

    /// In the order of [`Grade`]'s variants.
    pub fn validations(&self) -> [u64; Grade::ALL.len()] {
        self.snapshot().validations
    }

    pub fn searches(&self) -> impl Iterator<Item = (Search, u64)> {
        Search::ALL.into_iter().zip(self.snapshot().searches)
    }

    /// The boards of all sides, by verdict.
    pub fn totals(&self) -> impl Iterator<Item = (Verdict, u64)> {
        let sides = self.snapshot().sides;
        let total = move |index: usize| sides.iter().map(|side| side.verdicts[index]).sum();
        Verdict::ALL.into_iter().enumerate().map(move |(index, verdict)| (verdict, total(index)))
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
        let Totals { sides, validations, searches } = self.snapshot();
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
                .encode_family(&[("outcome", Verdict::ALL[index].name()), ("side", side)])?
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
        for (outcome, boards) in Grade::ALL.map(Grade::name).into_iter().zip(validations) {
            family
                .encode_family(&[("outcome", outcome)])?
                .encode_counter::<NoLabelSet, _, u64>(&boards, None)?;
        }

        let (name, help) = ("sudokud_searches", "Boards, by the search that finished them.");
        let mut family = encoder.encode_descriptor(name, help, None, MetricType::Counter)?;
        for (search, boards) in Search::ALL.into_iter().zip(searches) {
            family
                .encode_family(&[("search", search.name())])?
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
            nanos.observe(&[0, value], 1);
            let expected = (0..).find(|&i| Nanos::bound(i).is_none_or(|bound| value <= bound));
            assert_eq!(nanos.buckets.iter().position(|&n| n == 1), expected, "{value}");
        }
    }

    #[test]
    fn labels_follow_the_order_of_outcomes() {
        for (index, verdict) in Verdict::ALL.into_iter().enumerate() {
            match verdict {
                Verdict::Outcome(outcome) => assert_eq!(outcome as usize, index),
                Verdict::Malformed => assert_eq!(index, MALFORMED),
            }
        }
    }
}
