//! Writes results as text, drawn grids, JSON Lines, CSV or a page to print.

mod copied;
mod explained;
mod generated;
mod grid;
mod html;
mod record;
mod solved;
#[cfg(test)]
mod tests;
mod validated;

use std::{borrow::Cow, iter::repeat};

pub(crate) use copied::{Copied, Likeness};
pub(crate) use explained::{Explained, Link, Step};
pub(crate) use generated::Generated;
pub(crate) use html::Book;
pub(crate) use solved::{Findings, Rating, Score, Solved, Stats};
pub(crate) use validated::{Mistakes, Validated};

use self::record::{Record, Syntax};
use super::Symbols;
use crate::board::{Rules, Shape};

/// How results are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// One line a board, in the file's own symbols
    Text,
    /// Each board drawn with its boxes, in the file's own symbols
    Grid,
    /// One JSON object a line
    Jsonl,
    /// A header, then one row a board
    Csv,
    /// A page to print, with the solutions at the back; for generate and solve
    Html,
}

/// A board, and where it came from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Subject<'a> {
    pub index: u64,
    pub file: &'a str,
    pub line: u64,
    pub id: &'a str,
    /// The values of the columns that the writer carries. Those that are missing are empty.
    pub carried: &'a [String],
    /// None for a damaged board.
    pub shape: Option<Shape>,
    pub symbols: Symbols,
    /// The cells in the API's symbols, or the text of a damaged board.
    pub puzzle: &'a [u8],
    /// A set of candidates for each cell, or nothing.
    pub marks: &'a [u32],
    pub rules: Option<&'a Rules>,
}

/// A symbol that repeats in a unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conflict<'a> {
    pub unit: &'a str,
    pub unit_index: u32,
    pub symbol: &'a str,
    pub cells: &'a [u32],
}

/// What a command has to say about one board.
pub(crate) trait Report {
    /// Whether `html` can show it: its board is then the puzzle's solution.
    const PRINTS: bool = false;
    /// Whether its board is the puzzle, to be read again, so that `text` must keep any pencilmarks.
    const IS_PUZZLE: bool = false;

    /// The fields after `puzzle`.
    fn fields(&self, record: &mut Record<'_>);
    /// The board that `text` starts with and `grid` draws, in the API's symbols; or nothing.
    fn board<'a>(&'a self, subject: &Subject<'a>) -> &'a [u8];
    /// The outcome, and its figures.
    fn verdict(&self, out: &mut Vec<u8>);
    fn detail(&self) -> &str;
    fn conflicts(&self) -> &[Conflict<'_>];
    /// The cells to mark besides those of the conflicts.
    fn changed_clues(&self) -> &[u32] {
        &[]
    }
    fn mistakes(&self) -> &[u32] {
        &[]
    }
    /// A set for each cell, to show in place of the board; or nothing.
    fn candidates(&self) -> &[u32] {
        &[]
    }
    /// A board that follows its own in `text` and `grid`, as an answer does in a file; or nothing.
    fn answer(&self) -> &[u8] {
        &[]
    }
    /// Further boards, each with its name.
    fn more_boards(&self) -> Vec<(&str, &[u8])> {
        Vec::new()
    }
    /// What `html` says under the puzzle.
    fn caption(&self) -> Vec<String> {
        Vec::new()
    }
    /// Whole lines that follow the board in `text` and `grid`.
    fn postscript(&self, _out: &mut Vec<u8>) {}
}

#[derive(Clone, Debug)]
pub(crate) struct Writer {
    pub format: Format,
    /// Whether grids may use a terminal's colours.
    pub colour: bool,
    /// The names of the input's columns that follow each result.
    pub carry: Vec<String>,
}

impl Writer {
    /// Appends what goes before the first result, given a report with the fields of the rest.
    pub fn header(&self, like: &impl Report, out: &mut Vec<u8>) {
        match self.format {
            Format::Csv => self.record(Syntax::Header, &Subject::default(), like, out),
            Format::Html => html::head(out),
            Format::Text | Format::Grid | Format::Jsonl => {}
        }
    }

    #[inline]
    pub fn write<R: Report>(&self, subject: &Subject<'_>, report: &R, out: &mut Vec<u8>) {
        match self.format {
            Format::Jsonl => self.record(Syntax::Json, subject, report, out),
            Format::Csv => self.record(Syntax::Csv, subject, report, out),
            Format::Text => {
                match report.board(subject) {
                    [] => out.push(b'-'),
                    _ if R::IS_PUZZLE && !subject.marks.is_empty() => {
                        out.extend(pencilmarks(subject.marks))
                    }
                    board => subject.symbols.write(board, out),
                }
                if !report.answer().is_empty() {
                    out.push(b' ');
                    subject.symbols.write(report.answer(), out);
                }
                out.push(b' ');
                self.summary(subject, report, out);
                if !report.candidates().is_empty() {
                    let sets: Vec<_> =
                        report.candidates().iter().map(|&set| subject.symbols.set(set)).collect();
                    out.extend(format!(" true_candidates={}", sets.join(",")).bytes());
                }
                for (name, board) in report.more_boards() {
                    out.extend(format!(" {name}=").bytes());
                    subject.symbols.write(board, out);
                }
                if !report.detail().is_empty() {
                    out.push(b' ');
                    place(subject, out);
                    detail(subject, report, out);
                }
                out.push(b'\n');
                report.postscript(out);
            }
            Format::Grid => {
                place(subject, out);
                self.summary(subject, report, out);
                out.push(b'\n');
                if !report.detail().is_empty() {
                    detail(subject, report, out);
                    out.push(b'\n');
                }
                grid::draw(subject, report, self.colour, out);
                let answer = Some(("solution", report.answer())).filter(|it| !it.1.is_empty());
                for (name, solution) in answer.into_iter().chain(report.more_boards()) {
                    out.extend(format!("{name}:\n").bytes());
                    let board = Solved { solution, ..Solved::default() };
                    grid::draw(subject, &board, self.colour, out);
                }
                report.postscript(out);
                out.push(b'\n');
            }
            Format::Html => {
                let carried = self.carried(subject).filter(|(_, value)| !value.is_empty());
                html::puzzle(
                    subject,
                    report,
                    carried.map(|(name, value)| format!("{name}: {value}")),
                    out,
                );
            }
        }
    }

    /// Refuses a format that cannot show a report such as `like`, and a carried column whose name
    /// it has already.
    pub fn check<R: Report>(&self, like: &R) -> Result<(), String> {
        if self.format == Format::Html && !R::PRINTS {
            return Err("--format html is for generate and solve".into());
        }
        let mut header = Vec::new();
        self.record(Syntax::Header, &Subject::default(), like, &mut header);
        let header = String::from_utf8_lossy(&header);
        let names = || {
            header.trim_end().split(',').chain([
                "regions",
                "rules",
                "box_rows",
                "box_cols",
                "broken_rules",
                "conflicts",
                "changed_clues",
            ])
        };
        match self.carry.iter().find(|&name| names().filter(|known| known == name).count() > 1) {
            Some(name) if matches!(self.format, Format::Jsonl | Format::Csv) => {
                Err(format!("--carry {name}: the results have a field of that name already"))
            }
            _ => Ok(()),
        }
    }

    fn carried<'a>(&'a self, subject: &Subject<'a>) -> impl Iterator<Item = (&'a String, &'a str)> {
        self.carry.iter().zip(subject.carried.iter().map(|value| &value[..]).chain(repeat("")))
    }

    #[inline]
    fn summary(&self, subject: &Subject<'_>, report: &impl Report, out: &mut Vec<u8>) {
        let start = out.len();
        report.verdict(out);
        // The space that leads a verdict goes if there is none.
        if out.len() == start {
            out.pop();
        }
        if !subject.id.is_empty() {
            out.extend_from_slice(b" id=");
            out.extend_from_slice(printable(subject.id).as_bytes());
        }
        for (name, value) in self.carried(subject).filter(|(_, value)| !value.is_empty()) {
            out.extend(format!(" {}={}", printable(name), printable(value)).bytes());
        }
    }

    #[inline(always)]
    fn record(
        &self,
        syntax: Syntax,
        subject: &Subject<'_>,
        report: &impl Report,
        out: &mut Vec<u8>,
    ) {
        let mut record = Record::new(syntax, out);
        record.number("index", subject.index);
        record.text("file", subject.file);
        record.number("line", subject.line);
        record.text("id", subject.id);
        match subject {
            Subject { shape: None, puzzle, .. } => {
                record.text("puzzle", &String::from_utf8_lossy(puzzle))
            }
            Subject { marks: [], puzzle, .. } => record.word("puzzle", puzzle),
            Subject { marks, .. } => record.word("puzzle", &pencilmarks(marks)),
        }
        report.fields(&mut record);
        record.rules(subject.rules);
        self.carried(subject).for_each(|(name, value)| record.carried(name, value));
        record.end();
    }
}

/// The form with nine characters for each cell.
fn pencilmarks(marks: &[u32]) -> Vec<u8> {
    let cell = |&set: &u32| (0..9).map(move |i| if set >> i & 1 == 1 { b'1' + i } else { b'.' });
    marks.iter().flat_map(cell).collect()
}

fn place(subject: &Subject<'_>, out: &mut Vec<u8>) {
    out.extend(format!("{}:{}: ", printable(subject.file), subject.line).bytes());
}

/// The detail, with the symbol that leads a conflict's sentence written as the file has it.
fn detail(subject: &Subject<'_>, report: &impl Report, out: &mut Vec<u8>) {
    let mut detail = report.detail();
    if let Some(Conflict { symbol, .. }) = report.conflicts().first()
        && let Some(rest) = detail.strip_prefix(symbol).filter(|rest| rest.starts_with(' '))
    {
        subject.symbols.write(symbol.as_bytes(), out);
        detail = rest;
    }
    out.extend_from_slice(printable(detail).as_bytes());
}

/// Whether a terminal would act on a character, or reorder the text around it.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with escapes for what a terminal would act on.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_unprintable(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// Cells of a board with this side, as `r1c2,r3c4`.
fn places(cells: &[u32], side: u32) -> String {
    let place = |cell: &u32| format!("r{}c{}", cell / side + 1, cell % side + 1);
    cells.iter().map(place).collect::<Vec<_>>().join(",")
}

#[inline]
fn number(value: u64, out: &mut Vec<u8>) {
    match value {
        ..10 => out.push(b'0' + value as u8),
        _ => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
    }
}

fn named_count(name: &str, count: u32, out: &mut Vec<u8>) {
    out.extend_from_slice(name.as_bytes());
    out.push(b'=');
    number(count.into(), out);
}
