//! A board as a layout found it, before its symbols have a meaning.

use serde_json::{Map, Value};

use super::{
    cells::Cells,
    fields::{Field, Name, Role},
    row::Row,
};
use crate::{
    board::symbols,
    files::variant::{Variant, fpuzzles, record},
};

/// For each column to carry, the record's value if it has one.
pub(super) type Carried = Vec<Option<String>>;

#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
    pub line: u64,
    pub id: String,
    pub carried: Carried,
    pub cue: Cue,
    pub puzzle: Cells,
    /// A set of candidates for each cell, or nothing.
    pub marks: Vec<u32>,
    /// What stands in the record's place for an answer, if it has such a place.
    pub answer: Option<Cells>,
    pub variant: Variant,
    pub fault: Option<Fault>,
}

/// What the text says of a board's part: whether it may pair up with the next or the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Cue {
    /// A line, a field or a JSON value.
    #[default]
    Record,
    /// A grid, or a board under a name such as "Puzzle". The next board may be its answer.
    Puzzle,
    /// A board under a name such as "Solution".
    Answer,
}

impl Cue {
    /// The cue of a board that has a label or a tag before it.
    pub fn named(name: &str) -> Self {
        match Name::of(name) {
            name if name.is(Role::Puzzle) => Self::Puzzle,
            name if name.is(Role::Answer) => Self::Answer,
            _ => Self::Record,
        }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(
        "a spreadsheet turned the puzzle into the number {0}, and its cells are lost: \
         import the column as text, and save the file again"
    )]
    Rounded(String),
    #[error("{0}")]
    Other(String),
}

impl Draft {
    pub fn new(line: u64, puzzle: Cells) -> Self {
        Self { line, puzzle, ..Self::default() }
    }

    pub fn damaged(line: u64, puzzle: Cells, why: impl Into<String>) -> Self {
        Self { fault: Some(Fault::Other(why.into())), ..Self::new(line, puzzle) }
    }

    /// The board that `rows` make, which is damaged unless they are a square of `side`.
    pub fn of_rows(rows: &[Row], side: usize) -> Self {
        let (line, puzzle) = (rows[0].line, Cells::join(rows.iter().map(|row| &row.cells)));
        let grid = format_args!("a {side}x{side} grid has {side}");
        let why = match (rows.len(), rows.iter().find(|row| row.width() != side)) {
            (1, _) => format!("1 row, but {grid}"),
            (count, _) if count != side => format!("{count} rows, but {grid}"),
            (_, Some(row)) => {
                format!("{} cells on line {}, but a row of {grid}", row.width(), row.line)
            }
            (_, None) => return Self::new(line, puzzle),
        };
        Self::damaged(line, puzzle, why)
    }

    /// The puzzle and the answer that were [picked](super::fields::pick) from `fields`.
    pub fn of_fields(line: u64, fields: &[Field], picked: (usize, Option<usize>)) -> Self {
        let cells = |at: usize| fields[at].cells.clone();
        Self { answer: picked.1.map(cells), ..Self::new(line, cells(picked.0)) }
    }

    pub fn of_fpuzzles(line: u64, file: &Map<String, Value>) -> Self {
        let cells = |digits: &[u8]| Cells::of_chars(&symbols::to_string(digits));
        match fpuzzles::read(file) {
            Ok(puzzle) => Self {
                id: puzzle.title,
                answer: puzzle.solution.as_deref().map(cells),
                variant: puzzle.variant,
                ..Self::new(line, cells(&puzzle.cells))
            },
            Err(why) => Self::damaged(line, Cells::default(), why),
        }
    }

    /// Takes what the keys of its record say of regions, rules and boxes.
    pub fn with_rules(self, members: &Map<String, Value>) -> Self {
        let why = match record::read(members) {
            Ok(variant) if variant == Variant::default() => return self,
            Ok(variant) if !self.variant.has_rules() => return Self { variant, ..self },
            Ok(variant) if !variant.has_rules() => return self,
            Ok(_) => "the board has rules in two places".into(),
            Err(why) => why,
        };
        // Its cells alone would read back as a classic puzzle.
        Self { puzzle: Cells::default(), fault: Some(Fault::Other(why)), ..self }
    }

    /// Whether it is no more than a board in digits, and perhaps an answer like it.
    pub fn is_plain(&self) -> bool {
        let is_like = |answer: &Cells| answer.len() == self.puzzle.len() && answer.is_in_digits();
        self.puzzle.is_in_digits()
            && self.answer.as_ref().is_none_or(is_like)
            && self.marks.is_empty()
            && self.fault.is_none()
            && self.variant == Variant::default()
    }

    /// The bytes that it holds, roughly.
    pub fn size(&self) -> usize {
        let texts = self.carried.iter().flatten().chain([&self.id]).map(String::len);
        let cells = self.puzzle.len() + self.answer.as_ref().map_or(0, Cells::len);
        self.variant.size() + texts.sum::<usize>() + cells
    }
}
