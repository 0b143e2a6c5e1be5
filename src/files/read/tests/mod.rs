//! Tests of the reader as a whole: text in, entries out.

mod answers;
mod cases;
mod damage;
mod grading;
mod layouts;
mod notations;
mod pauses;
mod prose;
mod reported;
mod saving;
mod shortcuts;
mod tables;
mod wide;

use std::io::Read;

use proptest::test_runner::{Config, RngSeed};

use super::{Entry, Error, Layout, Options, Pause, Sink};
use crate::board::{Shape, symbols};

const PUZZLE: &str =
    "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
const SOLUTION: &str =
    "534678912672195348198342567859761423426853791713924856961537284287419635345286179";
const OTHER: &str =
    "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..";

impl Sink for Vec<Entry> {
    fn take(&mut self, entry: &Entry) -> Result<(), Error> {
        self.push(entry.clone());
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

fn read_with(input: impl Read, options: &Options) -> Result<Vec<Entry>, String> {
    let mut entries = Vec::new();
    super::read(input, options, &mut entries).map_err(|error| error.in_file("f"))?;
    Ok(entries)
}

fn entries(text: impl AsRef<[u8]>) -> Vec<Entry> {
    read_with(text.as_ref(), &judging()).unwrap()
}

fn judging() -> Options {
    Options { answers: true, ..Options::default() }
}

/// A board's cells, or a damaged one's line and fault.
fn show(entry: &Entry) -> String {
    match &entry.fault {
        Some(fault) => format!("{}: {fault}", entry.line),
        None => String::from_utf8_lossy(&entry.cells).into(),
    }
}

fn boards_with(text: impl AsRef<[u8]>, options: &Options) -> Vec<String> {
    match read_with(text.as_ref(), options) {
        Ok(entries) => entries.iter().map(show).collect(),
        Err(message) => vec![message],
    }
}

/// What a file gives with no options: its boards, or its error.
fn boards(text: impl AsRef<[u8]>) -> Vec<String> {
    boards_with(text, &Options::default())
}

fn assert_starts(found: &[String], expected: &[&str]) {
    let is_like = found.len() == expected.len()
        && found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
    assert!(is_like, "{found:#?} is not like {expected:#?}");
}

fn with_layout(layout: Layout) -> Options {
    Options { layout: Some(layout), ..Options::default() }
}

/// `cells` with one row on each line.
fn grid(cells: &str) -> String {
    let rows = cells.as_bytes().chunks(cells.len().isqrt());
    rows.map(|row| format!("{}\n", String::from_utf8_lossy(row))).collect()
}

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

/// A small seeded generator (SplitMix64).
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    fn order(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..len).collect();
        (1..len).for_each(|i| order.swap(i, self.below(i + 1)));
        order
    }

    /// A shuffle that keeps each group of `size` lines together.
    fn lines(&mut self, side: usize, size: usize) -> Vec<usize> {
        let groups = self.order(side / size);
        groups
            .iter()
            .flat_map(|g| self.order(size).into_iter().map(move |i| g * size + i))
            .collect()
    }
}

/// A puzzle and a grid that completes it, as digits.
#[derive(Clone, Debug)]
struct Sample {
    shape: Shape,
    puzzle: Vec<u8>,
    solution: Vec<u8>,
}

impl Sample {
    fn new(side: usize, random: &mut Random) -> Self {
        let shape = Shape::for_side(side).unwrap();
        let (height, width) = (shape.box_rows(), shape.box_cols());
        let (rows, columns) = (random.lines(side, height), random.lines(side, width));
        let digits = random.order(side);
        let digit =
            |row: usize, column| digits[(row % height * width + row / height + column) % side];
        let cells = rows.iter().flat_map(|&row| columns.iter().map(move |&column| (row, column)));
        let solution: Vec<_> = cells.map(|(row, column)| digit(row, column) as u8 + 1).collect();
        // Every digit is a clue somewhere, so that the alphabet shows.
        let order = random.order(side * side);
        let mut puzzle = vec![0; side * side];
        for (i, &cell) in order.iter().enumerate() {
            if i * 5 < order.len() * 2 || !puzzle.contains(&solution[cell]) {
                puzzle[cell] = solution[cell];
            }
        }
        Self { shape, puzzle, solution }
    }

    fn text(&self) -> String {
        symbols::to_string(&self.puzzle)
    }
}
