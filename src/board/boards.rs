//! Many checked boards in one allocation.

use std::{ops::Range, sync::Arc};

use super::{Board, BoardError, Rules, Shape, symbols};

/// A list of checked boards of any mix of shapes, stored back to back.
#[derive(Clone, Debug, Default)]
pub struct Boards {
    entries: Vec<Entry>,
    cells: Vec<u8>,
    marks: Vec<u32>,
    /// Neighbours with the same rules share an entry.
    rules: Vec<Arc<Rules>>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    shape: Shape,
    cells: usize,
    marks: Option<u32>,
    /// A position in `rules`, or [`NO_RULES`].
    rules: u32,
}

const NO_RULES: u32 = u32::MAX;

impl Boards {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of boards.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there is no board.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Removes every board, and keeps the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.cells.clear();
        self.marks.clear();
        self.rules.clear();
    }

    /// Adds a board written row by row in `1-9A-P`, with `.` for a blank. White space is skipped.
    /// Without a shape, the number of cells gives the default one. An error adds nothing.
    pub fn push_text(&mut self, text: &str, shape: Option<Shape>) -> Result<(), BoardError> {
        let plain = fit(text.len(), shape).ok();
        if plain.is_some_and(|shape| self.push_packed(text.as_bytes(), shape).is_ok()) {
            return Ok(());
        }
        let symbols = || text.chars().filter(|c| !matches!(c, ' ' | '\t'..='\r'));
        let shape = fit(symbols().count(), shape)?;
        let text: String = symbols().collect();
        BoardError::check_symbols(text.as_bytes(), shape)?;
        self.push_packed(text.as_bytes(), shape)
    }

    /// Adds boards written back to back, one byte for each cell. An error adds nothing.
    pub fn push_packed(&mut self, text: &[u8], shape: Shape) -> Result<(), BoardError> {
        let (start, size) = (self.cells.len(), shape.cells());
        let cells = text.len() % size;
        if cells != 0 {
            return Err(BoardError::CellCount { cells, shape });
        }
        if !symbols::read(text, shape, &mut self.cells) {
            self.cells.truncate(start);
            return text.chunks(size).try_for_each(|text| BoardError::check_symbols(text, shape));
        }
        self.entries.extend((0..text.len() / size).map(|i| Entry {
            shape,
            cells: start + i * size,
            marks: None,
            rules: NO_RULES,
        }));
        Ok(())
    }

    /// Adds a board with pencilmarks. Empty `text` means that every cell is blank.
    pub(crate) fn push_marked(
        &mut self,
        text: &str,
        marks: &[u32],
        shape: Option<Shape>,
    ) -> Result<(), BoardError> {
        let mut clues = Self::new();
        if text.is_empty() {
            let shape = fit(marks.len(), shape)?;
            clues.push_blank(shape);
        } else {
            clues.push_text(text, shape)?;
        }
        let Board { shape, cells, .. } = clues.get(0);
        if marks.len() != cells.len() {
            return Err(BoardError::MarkCount { sets: marks.len(), shape });
        }
        if let Some(cell) = marks.iter().position(|&set| set > shape.all_digits()) {
            return Err(BoardError::Mark { cell, shape });
        }
        self.push(Board { marks: Some(marks), ..Board::new(shape, cells) });
        Ok(())
    }

    /// Adds a board with no clues.
    pub(crate) fn push_blank(&mut self, shape: Shape) {
        self.push(Board::new(shape, &[0; Shape::MAX_CELLS][..shape.cells()]));
    }

    pub(crate) fn push(&mut self, board: Board<'_>) {
        self.entries.push(Entry {
            shape: board.shape,
            cells: self.cells.len(),
            marks: board.marks.map(|_| self.marks.len() as u32),
            rules: NO_RULES,
        });
        self.cells.extend_from_slice(board.cells);
        self.marks.extend_from_slice(board.marks.unwrap_or_default());
        if let Some(rules) = board.rules {
            let last = self.rules.last().filter(|last| ***last == *rules);
            let rules = last.cloned().unwrap_or_else(|| Arc::new(rules.clone()));
            self.set_rules(self.len() - 1, &rules);
        }
    }

    /// Gives `rules` to the boards from `start` on, which must be of their size.
    pub(crate) fn set_rules(&mut self, start: usize, rules: &Arc<Rules>) {
        if self.rules.last() != Some(rules) {
            self.rules.push(Arc::clone(rules));
        }
        for entry in &mut self.entries[start..] {
            assert_eq!(entry.shape.side(), rules.shape().side());
            (entry.shape, entry.rules) = (rules.shape(), self.rules.len() as u32 - 1);
        }
    }

    /// Takes back the last board, which has no rules yet.
    pub(crate) fn pop(&mut self) {
        if let Some(Entry { cells, marks, .. }) = self.entries.pop() {
            self.cells.truncate(cells);
            self.marks.truncate(marks.map_or(usize::MAX, |start| start as usize));
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Board<'_> {
        let Entry { shape, cells, marks, rules } = self.entries[index];
        Board {
            shape,
            cells: &self.cells[cells..][..shape.cells()],
            marks: marks.map(|start| &self.marks[start as usize..][..shape.cells()]),
            rules: self.rules.get(rules as usize).map(Arc::as_ref),
        }
    }

    /// A list of just one of these boards.
    pub(crate) fn only(&self, index: usize) -> Self {
        let mut only = Self::new();
        only.push(Board { rules: None, ..self.get(index) });
        if let Some(rules) = self.rules.get(self.entries[index].rules as usize) {
            only.set_rules(0, rules);
        }
        only
    }

    /// Where each board starts among the cells of them all.
    pub(crate) fn starts(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().map(|entry| entry.cells)
    }

    /// The cells of all the boards together.
    pub(crate) fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// The positions of each run of neighbours that have one shape and the same rules, and all or
    /// none pencilmarks.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (Shape, Range<usize>)> {
        self.runs_in(0..self.len())
    }

    /// The same among some of the boards.
    pub(crate) fn runs_in(
        &self,
        rows: Range<usize>,
    ) -> impl Iterator<Item = (Shape, Range<usize>)> {
        let alike = |a: &Entry, b: &Entry| {
            a.shape == b.shape && a.rules == b.rules && a.marks.is_some() == b.marks.is_some()
        };
        self.entries[rows.clone()].chunk_by(alike).scan(rows.start, |end, run| {
            *end += run.len();
            Some((run[0].shape, *end - run.len()..*end))
        })
    }
}

/// The shape of a board with this many cells.
fn fit(cells: usize, stated: Option<Shape>) -> Result<Shape, BoardError> {
    match stated {
        Some(shape) if shape.cells() == cells => Ok(shape),
        Some(shape) => Err(BoardError::CellCount { cells, shape }),
        None => Shape::for_cells(cells).ok_or_else(|| BoardError::for_cell_count(cells)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str, shape: Option<Shape>) -> String {
        let mut boards = Boards::new();
        let error = boards.push_text(text, shape).unwrap_err();
        assert!(boards.is_empty() && boards.cells.is_empty());
        error.to_string()
    }

    #[test]
    fn white_space_case_and_zeros_are_read() {
        let mut boards = Boards::new();
        boards.push_text("12 .0\n..21\r\n\t....\x0b4..3", None).unwrap();
        boards.push_text(&format!("aG{}", ".".repeat(254)), None).unwrap();
        assert_eq!(symbols::to_string(boards.get(0).cells), "12....21....4..3");
        assert_eq!(boards.get(1).cells[..3], [10, 16, 0]);
    }

    #[test]
    fn white_space_that_brings_the_length_to_another_size_is_still_skipped() {
        let mut boards = Boards::new();
        boards.push_text(&format!("{:36}", ".".repeat(16)), None).unwrap();
        assert_eq!(boards.get(0).shape.side(), 4);
    }

    #[test]
    fn errors_name_the_cause_and_the_place() {
        let dots = |count| ".".repeat(count);
        assert_eq!(error(&dots(80), None), "80 cells, but a 9x9 board has 81");
        assert_eq!(error("", Some(Shape::CLASSIC)), "0 cells, but a 9x9 board has 81");
        assert_eq!(error(&dots(162), Some(Shape::CLASSIC)), "162 cells, but a 9x9 board has 81");
        assert!(error(&dots(49), None).contains("7x7"));
        assert!(error(&format!("....5{}", dots(11)), None).starts_with("'5' at row 2, column 1"));
        assert!(error(&format!("５{}", dots(80)), None).starts_with("'５' at row 1, column 1"));
        assert!(error(&format!("\x1b{}", dots(80)), None).starts_with("'\\u{1b}' at"));
        assert!(error(&format!("0{}", dots(255)), None).contains("hexadecimal"));
    }

    #[test]
    fn pencilmarks_must_fit_the_board() {
        let mut boards = Boards::new();
        assert!(boards.push_marked("", &[16; 16], None).is_err());
        assert!(boards.push_marked(&".".repeat(16), &[1; 81], None).is_err());
        boards.push_marked("", &[5; 16], None).unwrap();
        assert_eq!((boards.len(), boards.get(0).allowed(3)), (1, 5));
    }
}
