//! What a user can say about a file, where its structure does not.

use crate::{
    board::{RuleKind, Shape},
    files::{Alphabet, limit::LONGEST},
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// The boxes, one for each size of board. If there are any, other sizes are malformed.
    pub boxes: Vec<Shape>,
    /// Whole-board rules for every board.
    pub rules: Vec<RuleKind>,
    pub layout: Option<Layout>,
    pub alphabet: Option<Alphabet>,
    /// The puzzle's column or key. Like the others here, it is a name or a number from 1.
    pub column: Option<String>,
    /// Whether answers are wanted. If not, a damaged answer is no fault.
    pub answers: bool,
    pub answer_column: Option<String>,
    /// A full board after a puzzle is its answer, whatever it holds and however late it comes.
    pub answers_below: bool,
    /// The columns or keys to copy into each entry.
    pub carry: Vec<String>,
    pub prose: Prose,
    /// A lower limit on the bytes of a line, of a value, and of a link's puzzle.
    pub longest: Option<usize>,
}

/// What is prose, in which boards stand among words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Prose {
    #[default]
    Nothing,
    /// The fields of a table or of JSON, or else the whole text.
    Fields,
    /// The whole text, whatever it looks like.
    Text,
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
    /// CSV or TSV under a header, with a board in one column
    #[value(aliases = ["csv", "tsv"])]
    Table,
    /// CSV or TSV under a header, with a column for each cell
    Wide,
    /// JSON or JSON Lines
    #[value(alias = "jsonl")]
    Json,
    /// Boards in the attributes or the text of elements
    Xml,
    /// A 9x9 grid with the candidates of each cell as a word
    Pencilmarks,
    /// A 9x9 grid with spaces for blanks
    Spaces,
    /// Lines of HoDoKu's library format
    Hodoku,
}

impl Options {
    pub(super) fn longest(&self) -> usize {
        self.longest.unwrap_or(LONGEST)
    }

    pub(super) fn extracts(&self) -> bool {
        self.prose != Prose::Nothing
    }

    /// Whether a block may be read in `layout`. The three layouts that people mix only settle
    /// doubts among themselves, and any other that is named is the only one.
    pub(super) fn allows(&self, layout: Layout) -> bool {
        let has_columns = matches!(layout, Layout::Table | Layout::Json | Layout::Xml);
        match self.layout {
            None | Some(Layout::Lines | Layout::Grid | Layout::Sheet) => {
                has_columns || self.column.is_none()
            }
            Some(named) => named == layout,
        }
    }

    /// Whether lines of 16 cells are 4x4 boards or the rows of a grid, if the flags say.
    pub(super) fn are_4x4(&self) -> Option<bool> {
        let has_box = |side| self.boxes.iter().any(|shape| shape.side() == side);
        match self.layout {
            Some(Layout::Lines) => Some(true),
            Some(Layout::Grid | Layout::Sheet) => Some(false),
            _ => (has_box(4) != has_box(16)).then(|| has_box(4)),
        }
    }
}
