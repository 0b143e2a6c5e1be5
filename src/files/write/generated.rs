//! The puzzles of `generate`, in forms that the reader takes back.

use super::{Format, Record, Solved, Subject, Syntax, grid};
use crate::board::{Rules, Shape};

/// A puzzle and its solution, each with a symbol for every cell of the shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Generated<'a> {
    pub seed: u64,
    pub index: u64,
    pub shape: Shape,
    pub puzzle: &'a [u8],
    pub solution: &'a [u8],
    pub difficulty: &'a str,
    pub rules: Option<&'a Rules>,
}

impl Generated<'_> {
    /// Appends what goes before the first puzzle.
    pub fn header(&self, format: Format, out: &mut Vec<u8>) {
        if format == Format::Csv {
            self.record(Syntax::Header, out);
        }
    }

    /// Appends the puzzle. Records always have its solution.
    pub fn write(&self, format: Format, with_solution: bool, out: &mut Vec<u8>) {
        let boards = [self.puzzle, self.solution];
        let boards = &boards[..1 + usize::from(with_solution)];
        match format {
            Format::Jsonl => self.record(Syntax::Json, out),
            Format::Csv => self.record(Syntax::Csv, out),
            Format::Text => {
                out.extend(boards.join(&b' '));
                out.push(b'\n');
            }
            Format::Grid => {
                for puzzle in boards {
                    let subject = Subject { shape: Some(self.shape), puzzle, ..Subject::default() };
                    grid::draw(&subject, &Solved::default(), false, out);
                    out.push(b'\n');
                }
            }
        }
    }

    fn record(&self, syntax: Syntax, out: &mut Vec<u8>) {
        let mut record = Record::new(syntax, out);
        record.number("index", self.index);
        record.word("puzzle", self.puzzle);
        record.word("solution", self.solution);
        record.number("seed", self.seed);
        record.word("difficulty", self.difficulty.as_bytes());
        record.rules(self.rules);
        record.end();
    }
}
