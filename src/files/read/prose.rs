//! Finds the boards in prose, such as a language model's prompt or reply.
//!
//! A board is a word, or one run of cells, or as many rows as each has cells. Rows may stand on lines
//! or in brackets. Whatever is no whole board is text, so nothing here is ever damaged.

use std::borrow::Cow;

use super::{
    cells::{self, Cells},
    row::{self, Row},
};
use crate::board::Shape;

/// Every board in a text, in order.
pub(super) fn boards(text: &str) -> Vec<Cells> {
    let mut finder = Finder::default();
    for line in row::simplify(text.as_bytes()).lines() {
        finder.read_line(0, line);
    }
    finder.end_rows();
    finder.found.into_iter().map(|found| found.cells).collect()
}

/// Whether a text has a board in a sentence, and not just beside a label.
pub(super) fn hides_board(text: &str) -> bool {
    const WORDS_IN_A_SENTENCE: usize = 3;
    let words = text.split_whitespace().filter(|word| has_words(word));
    words.count() >= WORDS_IN_A_SENTENCE && !boards(text).is_empty()
}

pub(super) struct Found {
    pub line: u64,
    pub cells: Cells,
}

#[derive(Default)]
pub(super) struct Finder {
    pub found: Vec<Found>,
    /// The latest rows, which are all of one width.
    rows: Vec<Row>,
    /// There are more of them than any run of grids has, and the rest are not kept.
    has_too_many: bool,
}

/// A few grids may follow each other with nothing between them.
const MOST_ROWS: usize = 8 * Shape::MAX_SIDE;

impl Finder {
    pub fn read_line(&mut self, number: u64, line: &str) {
        let line = &*without_bold(without_marker(without_label(line).trim()));
        if row::is_empty(line) {
            // A gap may also part the bands of one grid.
            if self.rows.first().is_some_and(|first| self.rows.len().is_multiple_of(first.width()))
            {
                self.end_rows();
            }
        } else if is_drawing(line) {
            // What stands above the rule of a table is its header.
            if matches!(&self.rows[..], [only] if only.is_ruler()) {
                self.rows.clear();
            }
        } else if has_words(line) {
            self.read_sentence(number, line);
        } else {
            self.read_cells(number, line);
        }
    }

    /// Reads what stands between the words of a line.
    fn read_sentence(&mut self, number: u64, line: &str) {
        let mut start = 0;
        for word in row::tokens(line) {
            let is_text = word.contains(char::is_alphabetic) && word_board(word).is_none();
            if is_text {
                let at = word.as_ptr().addr() - line.as_ptr().addr();
                self.read_cells(number, &line[start..at]);
                self.end_rows();
                start = at + word.len();
            }
        }
        self.read_cells(number, &line[start..]);
    }

    /// Reads a stretch that has no words. Each list in it is a run of its own.
    fn read_cells(&mut self, number: u64, text: &str) {
        for run in text.split([']', '}', '<', '>', ':', '=', '`', '\\', '(', ')']) {
            if run.len() < Shape::SMALLEST.side() {
                if run.contains(|c: char| c.is_ascii_digit()) {
                    self.end_rows();
                }
                continue;
            }
            let run = run.trim_start_matches([',', ';']).replace(['&', '['], " ");
            let words: Vec<_> = row::tokens(&run).filter_map(word_board).collect();
            let (whole, row) = (row::split(&run).0, Row::parse(number, &run));
            let whole = without_full_stop(whole);
            // Sixteen cells are the row of a grid, unless they start one and are a 4x4 board.
            let is_board = self.rows.is_empty() && (whole.is_some() || !words.is_empty());
            match (row, whole) {
                (Some(row), _) if !is_board => self.push_row(row),
                _ if !words.is_empty() => words.into_iter().for_each(|it| self.push(number, it)),
                (_, Some(cells)) => self.push(number, cells),
                _ if run.contains(|c: char| c.is_ascii_digit()) => self.end_rows(),
                _ => {}
            }
        }
    }

    fn push(&mut self, line: u64, cells: Cells) {
        self.end_rows();
        self.found.push(Found { line, cells });
    }

    fn push_row(&mut self, row: Row) {
        if self.rows.first().is_some_and(|first| first.width() != row.width()) {
            self.end_rows();
        }
        self.has_too_many = self.rows.len() == MOST_ROWS;
        if !self.has_too_many {
            self.rows.push(row);
        }
    }

    /// Makes boards of the rows so far, if they come to whole ones.
    pub fn end_rows(&mut self) {
        let mut rows = std::mem::take(&mut self.rows);
        if std::mem::take(&mut self.has_too_many) || rows.is_empty() {
            return;
        }
        let labels: Vec<_> = rows.iter().map(|row| row.cells.codes[0]).collect();
        let are_bullets = |bullet| labels.iter().all(|&label| label == bullet);
        let are_labels = row::counts_up(&labels) || are_bullets(b'-') || are_bullets(b'*');
        if rows[0].width() == rows.len() + 1 && are_labels {
            rows.iter_mut().for_each(|row| row.cells.drop_first());
        } else if rows[0].width() + 1 == rows.len() && rows[0].is_ruler() {
            rows.remove(0);
        }
        let side = rows[0].width();
        if rows.len().is_multiple_of(side) {
            for grid in rows.chunks(side) {
                let cells = Cells::join(grid.iter().map(|row| &row.cells));
                self.found.extend(is_board(&cells).then(|| Found { line: grid[0].line, cells }));
            }
        }
    }
}

/// Dots or dashes alone are no board, however many they are.
fn is_board(cells: &Cells) -> bool {
    cells.blanks() < cells.len() && cells.digits().is_some()
}

/// The board that a word is, perhaps in bold or at the end of a sentence.
fn word_board(word: &str) -> Option<Cells> {
    if word.len() < Shape::SMALLEST.cells() || word.len() > 2 * Shape::MAX_CELLS {
        return None;
    }
    // Words have letters too, so a board in letters alone must be longer than any word.
    let is_sound =
        |cells: &Cells| cells.len() >= cells::LONG_WORD || cells.numerals() == cells.len();
    let in_bold = word
        .trim_end_matches(['.', '!', '?'])
        .strip_prefix("**")
        .and_then(|it| it.strip_suffix("**"));
    let without_blanks = word.trim_matches(['.', '!', '?', '*', '_']);
    without_full_stop(Cells::of_chars(in_bold.unwrap_or(word)))
        .or_else(|| Some(Cells::of_chars(without_blanks)).filter(Cells::is_full))
        .filter(is_sound)
}

/// The board that some cells are, or are but for the mark that ends a sentence.
fn without_full_stop(mut cells: Cells) -> Option<Cells> {
    if !is_board(&cells) {
        cells.codes.pop_if(|last| matches!(last, b'.' | b'!' | b'?'));
    }
    is_board(&cells).then_some(cells)
}

/// Whether a line has two small letters in a row, other than the `x` of a blank.
fn has_words(line: &str) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_lowercase() && *byte != b'x' || !byte.is_ascii();
    line.as_bytes().windows(2).any(|pair| pair.iter().all(is_letter))
}

/// Whether a line only draws a frame or a table's rule.
fn is_drawing(line: &str) -> bool {
    line == "\\hline"
        || row::is_rule(line)
        || line.contains("---") && row::split(line).0.filler().is_some()
}

/// A line without a label such as `Row 1:` or `| R1 |` at its start.
fn without_label(line: &str) -> &str {
    let start = line.trim_start_matches([' ', '\t', '*', '-', '|']);
    let name = ["Row", "row", "ROW", "R", "r"].iter().find_map(|name| start.strip_prefix(name));
    let Some(number) = name.map(str::trim_start) else { return line };
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_label =
        matches!(number.len() - rest.len(), 1 | 2) && rest.starts_with([' ', ':', '*', '=']);
    if is_label { rest.trim_start_matches([' ', ':', '*', '=']) } else { line }
}

/// A line without the `1.`, `1)` or `-` of a list. A bullet that could be a blank stays, and is
/// dropped if every row has one.
fn without_marker(line: &str) -> &str {
    let Some((marker, rest)) = line.split_once(' ') else { return line };
    let is_marker = match marker.as_bytes() {
        [b'-' | b'*'] => rest.contains(['[', ',']),
        [b'1'..=b'9', b')'] | [b'1' | b'2', b'0'..=b'9', b')'] => true,
        // A row that is written in boxes, such as `1. .2` or `12. ..5 .9.`, starts in the same way.
        [b'1'..=b'9', b'.'] | [b'1' | b'2', b'0'..=b'9', b'.'] => {
            row::tokens(rest).any(|word| word.len() != marker.len())
        }
        _ => false,
    };
    if is_marker { rest.trim_start() } else { line }
}

/// A row without the marks around its cells that are in bold, as in `5 3 **4** 6`.
fn without_bold(line: &str) -> Cow<'_, str> {
    let is_cell = |word: &str| {
        let inner = word.strip_prefix("**").and_then(|it| it.strip_suffix("**")).unwrap_or(word);
        matches!(inner.len(), 1 | 2) && !inner.contains('*')
    };
    let is_row =
        || row::tokens(line).count() >= Shape::SMALLEST.side() && row::tokens(line).all(is_cell);
    if line.contains("**") && is_row() { line.replace("**", "").into() } else { line.into() }
}
