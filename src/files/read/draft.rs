//! A board as a layout found it, before its symbols have a meaning.

use serde_json::{Map, Value};

use super::{
    cells::{self, Cells},
    fields::{self, Field, Name, Role},
    options::Options,
    prose,
    row::{self, Row},
};
use crate::{
    board::symbols,
    files::variant::{self, Puzzle, Variant, record},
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
    /// A doubt that does not stop the board from being read.
    pub warning: Option<String>,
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
    #[error("the puzzle seems to stand inside prose, as in a prompt: pass --extract")]
    InProse,
    #[error("{0}")]
    Other(String),
}

impl Fault {
    /// Whether a file that has it in its first boards has it in all.
    pub fn is_of_file(&self) -> bool {
        !matches!(self, Self::Other(_))
    }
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

    /// What a field or a string holds. If it is prose, also gives the boards in it.
    pub fn of_text(line: u64, text: &str, options: &Options) -> (Self, Option<Vec<Cells>>) {
        if cells::is_plain(text.as_bytes()) {
            return (Self::new(line, Cells::of_codes(text.as_bytes())), None);
        }
        if let Some(draft) = Self::of_notation(line, text, options) {
            return (draft, None);
        }
        let mut draft = Self::new(line, row::flatten(text.as_bytes()));
        let is_board = draft.puzzle.digits().is_some() && !draft.puzzle.is_prose
            || draft.puzzle.side_of_marks().is_some() && draft.puzzle.is_boardlike();
        if options.extracts() && !is_board {
            return (draft, Some(prose::boards(text)));
        }
        if fields::is_rounded(text) {
            draft.fault = Some(Fault::Rounded(text.into()));
        }
        (draft, None)
    }

    /// Blames prose for a puzzle's `text` being no board, if it has one among its words.
    pub fn blame_prose(&mut self, text: &str) {
        if self.puzzle.digits().is_none() && prose::hides_board(text) {
            self.fault = Some(Fault::InProse);
        }
    }

    /// The puzzle that a text states in one of the notations for variants.
    pub fn of_notation(line: u64, text: &str, options: &Options) -> Option<Self> {
        variant::read(text, options.longest()).map(|puzzle| Self::of_puzzle(line, puzzle))
    }

    pub fn of_puzzle(line: u64, puzzle: Result<Puzzle, String>) -> Self {
        match puzzle {
            Ok(Puzzle { title, cells, marks, solution, variant }) => Self {
                id: title,
                marks,
                answer: solution.map(|text| row::flatten(text.as_bytes())),
                variant,
                ..Self::new(line, Cells::of_chars(&symbols::to_string(&cells)))
            },
            Err(why) => Self::damaged(line, Cells::default(), why),
        }
    }

    /// Takes what the keys of its record say of regions, rules and boxes.
    pub fn with_rules(self, members: &Map<String, Value>) -> Self {
        match record::read(members, self.puzzle.board_cells().isqrt()) {
            Ok(variant) => self.with_variant(variant),
            Err(why) => self.refused(why),
        }
    }

    pub fn with_variant(mut self, mut variant: Variant) -> Self {
        if self.variant.has_rules() && variant.has_rules() {
            return self.refused("the board has rules in two places".into());
        }
        self.variant.unread.append(&mut variant.unread);
        if !self.variant.has_rules() {
            self.variant.shape = variant.shape.or(self.variant.shape);
            (self.variant.regions, self.variant.rules) = (variant.regions, variant.rules);
        }
        self
    }

    fn refused(self, why: String) -> Self {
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
            && self.warning.is_none()
            && self.variant == Variant::default()
    }

    /// The bytes that it holds, roughly.
    pub fn size(&self) -> usize {
        let texts = self.carried.iter().flatten().chain([&self.id]).map(String::len);
        let cells = self.puzzle.len() + self.answer.as_ref().map_or(0, Cells::len);
        self.variant.size() + texts.sum::<usize>() + cells
    }
}
