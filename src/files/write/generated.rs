//! The puzzles of `generate`, in forms that the reader takes back.

use super::{Book, Format, Rating, Record, Score, Solved, Subject, Syntax, grid, html};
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
    /// Present on every puzzle of a run that limits it.
    pub score: Option<Score>,
    pub rules: Option<&'a Rules>,
}

impl Generated<'_> {
    /// Appends what goes before the first puzzle.
    pub fn header(&self, format: Format, out: &mut Vec<u8>) {
        match format {
            Format::Csv => self.record(Syntax::Header, out),
            Format::Html => html::head(out),
            Format::Text | Format::Grid | Format::Jsonl => {}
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
                    grid::draw(
                        &Subject { puzzle, ..self.subject() },
                        &Solved::default(),
                        false,
                        out,
                    );
                    out.push(b'\n');
                }
            }
            Format::Html => html::puzzle(&self.subject(), &self.solved(), [].into_iter(), out),
        }
    }

    /// Keeps the solution for the back of a book.
    pub fn keep(&self, book: &mut Book) -> Result<(), &'static str> {
        book.keep(&self.subject(), &self.solved())
    }

    fn subject(&self) -> Subject<'_> {
        let Self { index, shape, puzzle, rules, .. } = *self;
        Subject { index, shape: Some(shape), puzzle, rules, ..Subject::default() }
    }

    fn solved(&self) -> Solved<'_> {
        let Self { solution, difficulty, score, .. } = *self;
        let rating = Some(Rating { difficulty, ..Rating::default() });
        Solved { outcome: "unique", solution, rating, score, ..Solved::default() }
    }

    fn record(&self, syntax: Syntax, out: &mut Vec<u8>) {
        let mut record = Record::new(syntax, out);
        record.number("index", self.index);
        record.word("puzzle", self.puzzle);
        record.word("solution", self.solution);
        record.number("seed", self.seed);
        record.word("difficulty", self.difficulty.as_bytes());
        if let Some(score) = self.score {
            record.decimal("score", score.text().as_deref());
        }
        record.rules(self.rules);
        record.end();
    }
}
