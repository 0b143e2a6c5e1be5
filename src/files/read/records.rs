//! The records of CSV and TSV from the current line on.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder, Terminator};
use memchr::memchr;

use super::{
    cells,
    entry::Error,
    row,
    text::{MAX_LINE, Text},
};

/// The most lines in a record, beyond which a quote is taken for a stray one.
const MAX_LINES: usize = 1000;

pub(super) struct Records<'r, 't> {
    csv: csv::Reader<Feed<'r, 't>>,
    /// The record at the current line, after [`Self::look`].
    pub fields: ByteRecord,
}

impl<'r, 't> Records<'r, 't> {
    pub fn new(text: &'r mut Text<'t>, delimiter: u8) -> Self {
        let csv = ReaderBuilder::new()
            .delimiter(delimiter)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(MAX_LINE + 1)
            .from_reader(Feed { text, delimiter, lines: 0 });
        Self { csv, fields: ByteRecord::new() }
    }

    pub fn first_line(&mut self) -> String {
        self.csv.get_mut().text.string(0).unwrap_or_default()
    }

    /// Parses the next record, past blank lines and comments, and gives its line if there is one.
    #[inline]
    pub fn look(&mut self) -> Result<Option<u64>, Error> {
        let Feed { text, delimiter, lines } = self.csv.get_mut();
        *lines = 0;
        while let Some(line) = text.line(0) {
            if line.first().is_some_and(|&byte| byte > b'/' && byte.is_ascii() && byte != b';')
                || !is_skipped(line, *delimiter)
            {
                let number = text.number;
                self.csv.read_byte_record(&mut self.fields).map_err(io::Error::from)?;
                return Ok(Some(number));
            }
            text.skip(1);
        }
        Ok(None)
    }

    /// Passes over the record.
    #[inline]
    pub fn take(&mut self) {
        let Feed { text, lines, .. } = self.csv.get_mut();
        text.skip(*lines);
    }

    /// A field without the space around it; empty if the record is too short.
    #[inline]
    pub fn field(&self, column: usize) -> &[u8] {
        self.fields.get(column).unwrap_or_default().trim_ascii()
    }

    pub fn string(&self, column: usize) -> String {
        String::from_utf8_lossy(self.field(column)).into()
    }

    pub fn strings(&self) -> Vec<String> {
        (0..self.fields.len()).map(|column| self.string(column)).collect()
    }

    #[inline]
    pub fn carried(&self, columns: &[usize]) -> Vec<Option<String>> {
        columns.iter().map(|&column| Some(self.string(column))).collect()
    }

    /// Whether this is a row of units below the header, or of sums below the table.
    pub fn is_decoration(&self) -> bool {
        let is_unit = |field: &[u8]| match field.trim_ascii() {
            unit @ [b'(' | b'[', ..] => unit.len() < 30,
            other => matches!(other, b"" | b"-"),
        };
        self.fields.iter().all(is_unit) || self.field(0).eq_ignore_ascii_case(b"total")
    }
}

/// Gives the CSV parser one line at a time, so that it takes nothing from the block after a table.
struct Feed<'r, 't> {
    text: &'r mut Text<'t>,
    delimiter: u8,
    /// The lines of the record so far.
    lines: usize,
}

impl Read for Feed<'_, '_> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (delimiter, lines) = (self.delimiter, self.lines);
        // A stray quote is closed, before it swallows the rows after it.
        let belongs = |line: &&[u8]| lines == 0 || lines < MAX_LINES && !is_row(line, delimiter);
        let line = self.text.line(lines).filter(belongs);
        self.lines += usize::from(line.is_some());
        let mut line = line.unwrap_or(b"\"");
        let tidied: Vec<u8>;
        if delimiter == b' ' || memchr(b'"', line).is_some() {
            // A quote opens a field only as its first character, and a run of spaces parts two.
            line = if delimiter == b' ' && lines == 0 { line.trim_ascii() } else { line };
            let is_padding = |at: usize| {
                line[at] == b' '
                    && line[..at].last() == Some(&delimiter)
                    && (delimiter == b' ' || line.get(at + 1) == Some(&b'"'))
            };
            tidied = (0..line.len()).filter(|&at| !is_padding(at)).map(|at| line[at]).collect();
            line = &tidied;
        }
        buffer[..line.len()].copy_from_slice(line);
        buffer[line.len()] = b'\n';
        Ok(line.len() + 1)
    }
}

/// Whether a line is blank or a comment. An id such as #12 does not make its row one.
fn is_skipped(line: &[u8], delimiter: u8) -> bool {
    let text = row::simplify(line);
    let is_spaced = text.trim_start_matches(['#', '%', '/']).starts_with(' ');
    row::is_empty(&text) || row::is_comment(&text) && (is_spaced || !is_row(line, delimiter))
}

/// Whether a line is a whole record that has a board.
fn is_row(line: &[u8], delimiter: u8) -> bool {
    let mut fields = line.split(|&byte| byte == delimiter || byte == b'"');
    let count = |wanted: u8| line.iter().filter(|&&byte| byte == wanted).count();
    count(b'"') % 2 == 0
        && (count(delimiter) > row::MAX_WIDTH
            || count(delimiter) > 0 && fields.any(|field| cells::is_plain(field.trim_ascii())))
}

/// The likeliest delimiter of a line, and the fields that it makes, which for a header is enough.
pub(super) fn glance(line: &str) -> (u8, Vec<String>) {
    let count = |&delimiter: &u8| {
        let unquoted = line.split('"').step_by(2).flat_map(str::bytes);
        unquoted.filter(|&byte| byte == delimiter).count()
    };
    // Commas come last among equals, because they also turn up inside fields.
    let likeliest = |all: &[u8]| all.iter().copied().max_by_key(count).filter(|d| count(d) > 0);
    let delimiter = likeliest(b",|;\t").or_else(|| likeliest(b": ")).unwrap_or(b',');
    let mut is_quoted = false;
    let fields = line.split(|c: char| {
        is_quoted ^= c == '"';
        !is_quoted && c == char::from(delimiter)
    });
    (delimiter, fields.map(|field| field.trim().trim_matches('"').trim().into()).collect())
}

/// The columns that the user means, each by its heading or by its number from 1.
pub(super) fn positions<'a>(
    line: u64,
    headings: &[String],
    wanted: impl IntoIterator<Item = &'a String>,
) -> Result<Vec<usize>, Error> {
    let position = |name: &String| {
        let named = headings.iter().position(|heading| heading.eq_ignore_ascii_case(name));
        let numbered = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let found = named.or(numbered.filter(|&at| headings.is_empty() || at < headings.len()));
        found.ok_or_else(|| Error::Line(line, format!("the table has no column named {name:?}")))
    };
    wanted.into_iter().map(position).collect()
}
