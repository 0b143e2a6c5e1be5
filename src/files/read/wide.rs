//! CSV and TSV with one board a row, under a header that names a column for each cell.

use std::{collections::HashSet, ops::Range};

use super::{
    Draft,
    cells::{Cells, EMPTY},
    choose::{self, Name, Role},
    row::MAX_WIDTH,
    table::Table,
};
use crate::board::Shape;

pub(super) struct Wide {
    table: Table,
    width: usize,
    id: Option<usize>,
    puzzle: Range<usize>,
    /// Empty if the file has no answers.
    answer: Range<usize>,
}

impl Wide {
    /// The table that `text` heads, if a run of its names is like `c0 c1`, `r1c1 r1c2` or `0 1`.
    pub fn from_header(text: &str) -> Option<Self> {
        if text.matches([',', ';', '\t', '|']).count() < MAX_WIDTH {
            return None;
        }
        let mut table = Table::like(text);
        let headings = table.fields(text);
        let is_numbered = |name: &String| name.ends_with(|c: char| c.is_ascii_digit());
        let start = headings.iter().position(is_numbered)?;
        let run = headings[start..].iter().take_while(|name| is_numbered(name));
        let len = run.clone().count();
        let is_size = |&cells: &usize| cells > MAX_WIDTH && Shape::for_cells(cells).is_some();
        let cells = [len, len / 2].into_iter().find(|cells| is_size(cells) && len % cells == 0)?;

        let names = || headings.iter().map(|heading| Name::of(heading));
        // The cells of a board repeat, and the names of columns do not.
        let is_header = run.take(cells).collect::<HashSet<_>>().len() == cells;
        let has_puzzle_column = names().any(|name| name.role == Role::Puzzle && name.exact);
        (is_header && !has_puzzle_column).then(|| Self {
            table,
            width: headings.len(),
            id: choose::id(names()).or((start == 1).then_some(0)),
            puzzle: start..start + cells,
            answer: start + cells..start + len,
        })
    }

    /// The board in a record, or nothing if it is not a row of this table.
    pub fn parse(&mut self, line: u64, text: &str) -> Option<Draft> {
        let mut fields = self.table.fields(text);
        if fields.len() <= MAX_WIDTH {
            return None;
        }
        if fields.len() > self.width {
            fields.pop_if(|last| last.is_empty());
        }
        let cells = |range: &Range<usize>| {
            Cells::of_words(fields.iter().take(range.end).skip(range.start).map(String::as_str))
        };
        let id = self.id.and_then(|id| fields.get(id)).cloned().unwrap_or_default();
        if fields.len() != self.width {
            let why = format!("{} fields, but the header has {}", fields.len(), self.width);
            return Some(Draft { id, ..Draft::damaged(line, cells(&self.puzzle), why) });
        }
        let answer = Some(cells(&self.answer)).filter(|cells| cells.count(|c| c != EMPTY) > 0);
        Some(Draft {
            id,
            answer: answer.unwrap_or_default(),
            ..Draft::new(line, cells(&self.puzzle))
        })
    }
}
