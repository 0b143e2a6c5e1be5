//! A board that `dedup` or `shuffle` passes on, in forms that the reader takes back.

use super::{
    columns::{Columns, Record},
    escape::printable,
    report::{Report, Subject, rule_columns, source_columns},
};
use crate::files::Cells;

/// Whose copies they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Copying {
    Shuffles,
    /// The boards that `dedup` keeps.
    Firsts,
    /// Those that it drops.
    Matches,
}

#[derive(Debug)]
pub(crate) struct Copied<'a> {
    pub copying: Copying,
    pub subject: &'a Subject<'a>,
    pub outcome: &'static str,
    /// Why the command could do nothing with the board.
    pub detail: &'a str,
    pub canonical: &'a [u8],
    pub first: Likeness<'a>,
}

/// Where a board's first equivalent is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Likeness<'a> {
    pub file: &'a str,
    pub line: u64,
}

impl<'a> Copied<'a> {
    pub fn new(copying: Copying, subject: &'a Subject<'a>, outcome: &'static str) -> Self {
        Self { copying, subject, outcome, detail: "", canonical: &[], first: Likeness::default() }
    }

    /// A duplicate's line of text.
    pub fn match_line(&self) -> String {
        let (Subject { file, line, .. }, first) = (self.subject, self.first);
        printable(&format!("{file}:{line}: the same puzzle as {}:{}", first.file, first.line))
            .into()
    }
}

impl Record for Copied<'_> {
    type Choices = Copying;

    fn choices(&self) -> Copying {
        self.copying
    }

    fn columns(copying: Copying, columns: &mut impl Columns<Self>) {
        source_columns(columns);
        columns.word("outcome", |row| row.outcome);
        columns.board("answer", |row| row.answer());
        columns.text("detail", |row| row.detail);
        if copying != Copying::Shuffles {
            columns.board("canonical", |row| Cells::Digits(row.canonical));
        }
        if copying == Copying::Matches {
            columns.text("first_file", |row| row.first.file);
            columns.number("first_line", |row| row.first.line);
        }
        rule_columns(columns);
    }
}

impl Report for Copied<'_> {
    const IS_PUZZLE: bool = true;

    fn subject(&self) -> &Subject<'_> {
        self.subject
    }

    fn board(&self) -> Cells<'_> {
        self.subject.cells()
    }

    fn verdict(&self, out: &mut Vec<u8>) {
        if !self.detail.is_empty() {
            out.extend_from_slice(self.outcome.as_bytes());
        }
    }

    fn answer(&self) -> Cells<'_> {
        Cells::Symbols(self.subject.answer)
    }

    fn detail(&self) -> &str {
        self.detail
    }
}
