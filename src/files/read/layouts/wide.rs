//! CSV and TSV with one board a row, under a header that names a column for each cell.

use std::{collections::HashSet, ops::Range};

use crate::files::read::{
    parser::*,
    records::{self, Header, Record},
};

/// The latest table. It goes on after any other text in its midst.
#[derive(Default)]
pub(super) struct Wide(Option<(Header, CellColumns)>);

/// The column of each cell of the puzzle, and of the answer if the file has one.
struct CellColumns {
    puzzle: Vec<usize>,
    answer: Option<Vec<usize>>,
}

impl Wide {
    pub fn read(&mut self, line: &str, input: &mut Input<'_>) -> Result<bool> {
        let (start, (delimiter, fields)) = (input.text.number, records::glance(line));
        if fields.len() <= MAX_WIDTH || b" :".contains(&delimiter) {
            return Ok(false);
        }
        if let Some(columns) = CellColumns::under(&fields) {
            let mut header = Header::new(delimiter, fields, input)?;
            // One column before the cells is an index, whatever its name.
            header.id = header.id.or((columns.puzzle.iter().min() == Some(&1)).then_some(0));
            self.0 = Some((header, columns));
        }
        if let Some((header, columns)) = self.0.as_ref().filter(|t| t.0.delimiter == delimiter) {
            header.read(input, |row, input| columns.take(row, start, input))?;
        }
        Ok(input.text.number > start)
    }
}

impl CellColumns {
    /// The columns under `headings`, if a run of them is like `c0 c1`, `r1c1 r1c2` or `0 1`.
    fn under(headings: &[String]) -> Option<Self> {
        let is_numbered = |name: &String| name.ends_with(|c: char| c.is_ascii_digit());
        let start = headings.iter().position(is_numbered)?;
        let len = headings[start..].iter().take_while(|name| is_numbered(name)).count();
        let is_size = |cells| Shape::for_cells(cells).is_some();
        let has_answer = len.is_multiple_of(2) && is_size(len / 2) && !is_size(len);
        let middle = start + if has_answer { len / 2 } else { len };

        // The cells of a board repeat, and the names of columns do not.
        let distinct = headings[start..middle].iter().collect::<HashSet<_>>().len();
        let is_header = distinct > MAX_WIDTH && distinct == middle - start;
        (is_header && !headings.iter().any(|name| Name::of(name).is(Role::Puzzle))).then(|| Self {
            puzzle: in_order(headings, start..middle),
            answer: has_answer.then(|| in_order(headings, middle..start + len)),
        })
    }

    /// Reads a record. Only the one at `start` may be a header, or have too few fields for a row.
    fn take(&self, row: &Record<'_>, start: u64, input: &mut Input<'_>) -> Result<bool> {
        let (width, known) = (row.fields.len(), row.header.names.len());
        let cells = |columns: &[usize]| Cells::of_words(columns.iter().map(|&at| row.field(at)));
        let puzzle = cells(&self.puzzle);
        let answer = self.answer.as_deref().filter(|_| input.options.answers).map(cells);
        let codes = answer.as_ref().map(|answer| &answer.codes[..]);
        let may_be_plain = puzzle.len() <= 81 && !row.is_decoration();
        if may_be_plain && row.push_plain(&puzzle.codes, codes, input)? {
            return Ok(true);
        }
        let mut draft = row.draft(puzzle, self.answer.as_deref().map(cells));
        // A header has names, or numbers that no board holds.
        let is_header = draft.puzzle.digits().is_none() && Self::under(&row.strings()).is_some();
        if row.line > start && (is_header || width <= MAX_WIDTH) {
            return Ok(false);
        }
        if width != known && (width != known + 1 || !row.field(known).is_empty()) {
            draft.fault = Some(Fault::Other(format!("{width} fields, but the header has {known}")));
        }
        if is_header || row.is_decoration() { Ok(true) } else { input.push(draft) }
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
