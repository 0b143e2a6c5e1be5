//! Finds the boards in a file by its structure, in constant memory.
//!
//! ```text
//! source ─ lines ─ text ─┬─ line, table, wide ─┬─ decode ─ pair ─ Sink
//!                        ├─ row ─ grid ────────┤
//!                        └─ json ──────────────┘
//! ```
//!
//! Each line is classed as it arrives, so layouts may be mixed and a slow pipe is answered as it
//! goes. The layouts yield a [`Draft`] for each board; `decode` settles its alphabet, and `pair`
//! joins an answer to the puzzle before it.

mod caption;
mod cells;
mod choose;
mod decode;
mod grid;
mod json;
mod line;
mod lines;
mod pair;
mod row;
mod sheet;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod wide;

use std::io::{self, Read};

pub(crate) use source::Pipe;

use self::{
    cells::Cells,
    choose::{Name, Role},
};
use super::{Alphabet, Symbols};
use crate::board::Shape;

/// The longest line, and the longest string in JSON, in bytes.
const MAX_LINE: usize = 1 << 20;
/// The deepest nesting in JSON.
const MAX_DEPTH: usize = 32;

/// What a user can say about a file, where its structure does not.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// The boxes, one for each size of board. If there are any, other sizes are malformed.
    pub boxes: Vec<Shape>,
    pub layout: Option<Layout>,
    pub alphabet: Option<Alphabet>,
    /// The puzzle's column or JSON key: a name, or a number from 1.
    pub column: Option<String>,
    /// Whether [`Entry::answer`] is wanted. If not, a damaged answer is no fault.
    pub answers: bool,
}

/// How boards lie in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Layout {
    /// One board a line; a full board is never the answer to the line before
    #[value(alias = "line")]
    Lines,
    /// One row a line; empty rows above a spreadsheet's board are not part of it
    #[value(alias = "grids")]
    Grid,
    /// One row a line; empty rows above a spreadsheet's board are its first rows
    Sheet,
}

/// One board of a file, sound or damaged.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The line where the board starts, from 1.
    pub line: u64,
    pub id: String,
    pub shape: Shape,
    pub symbols: Symbols,
    /// The cells in the API's symbols, or for a damaged board its text.
    pub cells: Vec<u8>,
    /// A set of candidates for each cell, or nothing.
    pub marks: Vec<u32>,
    /// The file's answer in the API's symbols, or nothing.
    pub answer: Vec<u8>,
    /// Why this is not a board.
    pub fault: Option<String>,
}

impl Default for Entry {
    fn default() -> Self {
        Self {
            line: 0,
            id: String::new(),
            shape: Shape::CLASSIC,
            symbols: Symbols::default(),
            cells: Vec::new(),
            marks: Vec::new(),
            answer: Vec::new(),
            fault: None,
        }
    }
}

/// Takes the boards of a file, in order.
pub(crate) trait Sink {
    fn take(&mut self, entry: &Entry) -> Result<(), Error>;

    /// The input has run dry for now, so nothing should wait for more of it.
    fn flush(&mut self) -> Result<(), Error>;
}

/// Why a file cannot be read to its end.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    File(String),
    #[error("{1}")]
    Line(u64, String),
    #[error("the job ended before the file did")]
    Stopped,
}

impl Error {
    /// The message, led by the place.
    pub fn in_file(&self, name: &str) -> String {
        match self {
            Self::Line(line, message) => format!("{name}:{line}: {message}"),
            _ => format!("{name}: {self}"),
        }
    }
}

/// Gives `sink` every board of `input`. After an error, it has the boards before the error.
pub(crate) fn read(input: impl Read, options: &Options, sink: &mut dyn Sink) -> Result<(), Error> {
    let lines = lines::Lines::new(source::open(input)?);
    text::read(lines, options, decode::Decoder::new(options, sink))
}

/// A board as a layout found it, before its symbols have a meaning.
#[derive(Clone, Debug, Default)]
struct Draft {
    line: u64,
    id: String,
    form: Form,
    puzzle: Cells,
    answer: Cells,
    fault: Option<Fault>,
    /// It is known to be a board up to 9x9, in digits and blanks.
    is_small: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Form {
    /// A line, a field or a JSON value.
    #[default]
    Record,
    /// A grid, or a board under a name such as "Puzzle". The next board may be its answer.
    Puzzle,
    /// A board under a name such as "Solution".
    Answer,
}

impl Form {
    /// The form of a board that has a label or a tag before it.
    fn named(name: &str) -> Self {
        match Name::of(name) {
            Name { role: Role::Puzzle, exact: true } => Self::Puzzle,
            Name { role: Role::Answer, exact: true } => Self::Answer,
            _ => Self::Record,
        }
    }
}

#[derive(Clone, Debug)]
enum Fault {
    /// A spreadsheet took the board for a number, and wrote this.
    Rounded(String),
    Other(String),
}

impl Draft {
    fn new(line: u64, puzzle: Cells) -> Self {
        Self { line, puzzle, ..Self::default() }
    }

    fn damaged(line: u64, puzzle: Cells, why: String) -> Self {
        Self { fault: Some(Fault::Other(why)), ..Self::new(line, puzzle) }
    }

    fn size(&self) -> usize {
        self.id.len() + self.puzzle.len() + self.answer.len()
    }

    /// Makes this the draft of a board that [`cells::is_plain`], and keeps the memory.
    fn refill(&mut self, line: u64, id: &[u8], puzzle: &[u8]) {
        self.line = line;
        self.is_small = puzzle.len() <= 81;
        self.id.clear();
        if !id.is_empty() {
            self.id.push_str(&String::from_utf8_lossy(id));
        }
        self.puzzle.codes.clear();
        self.puzzle.codes.extend_from_slice(puzzle);
    }
}
