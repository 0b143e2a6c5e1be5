//! CSV and TSV with one board a row, under a header that names a column for each cell.

use std::{collections::HashSet, ops::Range};

use super::{
    Draft,
    cells::{Cells, EMPTY},
    choose::{self, Name, Role},
    row::MAX_WIDTH,
    table::{self, Table},
};
use crate::board::Shape;

pub(super) struct Wide {
    table: Table,
    width: usize,
    id: Option<usize>,
    /// The column of each cell.
    puzzle: Vec<usize>,
    /// The same for the answer, if the file has one.
    answer: Vec<usize>,
}

/// Whether `text` has more fields than any row of a grid.
pub(super) fn is_wide(text: &str) -> bool {
    text.matches([',', ';', '\t', '|']).count() >= MAX_WIDTH
}

impl Wide {
    /// The table that `text` heads, if a run of its names is like `c0 c1`, `r1c1 r1c2` or `0 1`.
    pub fn from_header(text: &str) -> Option<Self> {
        let mut table = is_wide(text).then(|| Table::like(text))?;
        let headings = table.fields(text);
        let is_numbered = |name: &String| name.ends_with(|c: char| c.is_ascii_digit());
        let start = headings.iter().position(is_numbered)?;
        let len = headings[start..].iter().take_while(|name| is_numbered(name)).count();
        let is_size = |cells| Shape::for_cells(cells).is_some();
        let has_answer = len.is_multiple_of(2) && is_size(len / 2) && !is_size(len);
        let middle = start + if has_answer { len / 2 } else { len };

        let names = || headings.iter().map(|heading| Name::of(heading));
        // The cells of a board repeat, and the names of columns do not.
        let distinct = headings[start..middle].iter().collect::<HashSet<_>>().len();
        let is_header = distinct > MAX_WIDTH && distinct == middle - start;
        let has_puzzle_column = names().any(|name| name.role == Role::Puzzle && name.exact);
        (is_header && !has_puzzle_column).then(|| Self {
            table,
            width: headings.len(),
            id: choose::id(names()).or((start == 1).then_some(0)),
            puzzle: in_order(&headings, start..middle),
            answer: in_order(&headings, middle..start + len),
        })
    }

    /// The board in a record, or nothing for a row of units.
    pub fn parse(&mut self, line: u64, text: &str) -> Option<Draft> {
        let mut fields = self.table.fields(text);
        if fields.iter().all(|field| table::is_unit(field)) {
            return None;
        }
        if fields.len() > self.width {
            fields.pop_if(|last| last.is_empty());
        }
        let field = |column: &usize| fields.get(*column).map(String::as_str);
        let cells = |columns: &[usize]| Cells::of_words(columns.iter().filter_map(field));
        let draft = if fields.len() == self.width {
            let answer = Some(cells(&self.answer)).filter(|cells| cells.count(|c| c != EMPTY) > 0);
            Draft { answer: answer.unwrap_or_default(), ..Draft::new(line, cells(&self.puzzle)) }
        } else {
            let why = format!("{} fields, but the header has {}", fields.len(), self.width);
            Draft::damaged(line, cells(&self.puzzle), why)
        };
        Some(Draft { id: self.id.as_ref().and_then(field).unwrap_or_default().into(), ..draft })
    }
}

/// The columns by their numbers, if those count the cells. Sorted names run `c0 c1 c10`.
fn in_order(headings: &[String], columns: Range<usize>) -> Vec<usize> {
    let number = |&column: &usize| {
        headings[column].rsplit(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()
    };
    let mut sorted: Vec<_> = columns.clone().collect();
    sorted.sort_by_key(number);
    let counts_from =
        |first: usize| sorted.iter().zip(first..).all(|(at, n)| number(at) == Some(n));
    if counts_from(0) || counts_from(1) { sorted } else { columns.collect() }
}
