//! A board that `dedup` or `shuffle` passes on, in forms that the reader takes back.

use super::{Conflict, Record, Report, Subject, printable};

#[derive(Debug, Default)]
pub(crate) struct Copied<'a> {
    pub outcome: &'a str,
    /// The file's answer, or nothing.
    pub answer: &'a [u8],
    /// Why the command could do nothing with the board.
    pub detail: &'a str,
    /// From `dedup`.
    pub canonical: Option<&'a [u8]>,
    /// For a duplicate.
    pub first: Option<Likeness<'a>>,
}

/// Where a board's first equivalent is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Likeness<'a> {
    pub file: &'a str,
    pub line: u64,
}

impl Copied<'_> {
    /// A duplicate's line of text.
    pub fn match_line(subject: &Subject<'_>, first: Likeness<'_>) -> String {
        let (Subject { file, line, .. }, Likeness { file: first_file, line: first_line }) =
            (subject, first);
        printable(&format!("{file}:{line}: the same puzzle as {first_file}:{first_line}")).into()
    }
}

impl Report for Copied<'_> {
    const IS_PUZZLE: bool = true;

    fn fields(&self, record: &mut Record<'_>) {
        record.word("outcome", self.outcome.as_bytes());
        record.word("answer", self.answer);
        record.text("detail", self.detail);
        if let Some(form) = self.canonical {
            record.word("canonical", form);
        }
        if let Some(Likeness { file, line }) = self.first {
            record.text("first_file", file);
            record.number("first_line", line);
        }
    }

    fn board<'a>(&'a self, subject: &Subject<'a>) -> &'a [u8] {
        subject.shape.map_or(&[], |_| subject.puzzle)
    }

    fn verdict(&self, out: &mut Vec<u8>) {
        if !self.detail.is_empty() {
            out.extend_from_slice(self.outcome.as_bytes());
        }
    }

    fn answer(&self) -> &[u8] {
        self.answer
    }

    fn detail(&self) -> &str {
        self.detail
    }

    fn conflicts(&self) -> &[Conflict<'_>] {
        &[]
    }
}
