//! The records of CSV and TSV under a header.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder, Terminator};
use memchr::memchr;

use super::parser::*;

/// A heading of units, such as `(ms)`, is shorter than this.
const LONG_UNIT: usize = 30;

pub(super) struct Header {
    pub delimiter: u8,
    /// Empty if the table has no header.
    pub names: Vec<String>,
    pub id: Option<usize>,
    carried: Vec<usize>,
}

impl Header {
    pub fn new(delimiter: u8, names: Vec<String>, input: &Input<'_>) -> Result<Self> {
        let id = fields::id(names.iter().map(|name| Name::of(name)));
        let header = Self { delimiter, names, id, carried: Vec::new() };
        Ok(Self { carried: header.columns(&input.options.carry, input)?, ..header })
    }

    /// The columns that the user means, each by its name or by its number from 1.
    pub fn columns(&self, wanted: &[String], input: &Input<'_>) -> Result<Vec<usize>> {
        let (line, width) = (input.text.number, self.names.len());
        let column = |name: &String| {
            let named = self.names.iter().position(|known| known.eq_ignore_ascii_case(name));
            let numbered = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let lacks = || Error::Line(line, format!("the table has no column named {name:?}"));
            named.or(numbered.filter(|&at| width == 0 || at < width)).ok_or_else(lacks)
        };
        wanted.iter().map(column).collect()
    }

    /// Gives `take` the records from the current line on, until it gives false for one.
    #[inline]
    pub fn read(
        &self,
        input: &mut Input<'_>,
        mut take: impl FnMut(&Record<'_>, &mut Input<'_>) -> Result<bool>,
    ) -> Result {
        let longest = input.text.longest;
        let mut csv = ReaderBuilder::new()
            .delimiter(self.delimiter)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(longest + 1)
            .from_reader(Feed { input, delimiter: self.delimiter, lines: 0, is_unclosed: false });
        let mut record = Record { header: self, line: 0, fields: ByteRecord::new() };
        while let Some(line) = csv.get_mut().next_record() {
            record.line = line;
            csv.read_byte_record(&mut record.fields).map_err(io::Error::from)?;
            if csv.get_ref().is_unclosed {
                csv.get_mut().report_quote(&record)?;
            } else if !take(&record, csv.get_mut().input)? {
                break;
            }
        }
        Ok(())
    }
}

pub(super) struct Record<'h> {
    pub header: &'h Header,
    pub line: u64,
    pub fields: ByteRecord,
}

impl Record<'_> {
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
    pub fn is_aligned(&self) -> bool {
        self.header.names.is_empty() || self.fields.len() == self.header.names.len()
    }

    /// Whether it has text beyond the header's last column.
    pub fn has_surplus(&self) -> bool {
        let mut beyond = self.header.names.len()..self.fields.len();
        !self.is_aligned() && beyond.any(|column| !self.field(column).is_empty())
    }

    /// Says that the record is not aligned.
    pub fn misfit(&self) -> String {
        format!("{} fields, but the header has {}", self.fields.len(), self.header.names.len())
    }

    /// The other columns where the field that is meant for this one may stand, if the record has
    /// too many fields or too few.
    pub fn strays_from(&self, column: usize) -> impl Iterator<Item = usize> {
        let (found, named) = (self.fields.len(), self.header.names.len());
        match found > named {
            _ if self.is_aligned() || column >= found => 0..0,
            true => column + 1..column + 1 + found - named,
            false => column.saturating_sub(named - found)..column,
        }
    }

    /// The draft of a puzzle in this record, with its id and the columns to carry.
    pub fn draft(&self, puzzle: Cells, answer: Option<Cells>) -> Draft {
        let id = self.header.id.map(|column| self.string(column)).unwrap_or_default();
        Draft { id, carried: self.carried(), answer, ..Draft::new(self.line, puzzle) }
    }

    /// Sends on the record's boards if they are plain, and says whether it did.
    #[inline(always)]
    pub fn push_plain(&self, puzzle: &[u8], answer: Option<&[u8]>, to: &mut Input) -> Result<bool> {
        let is_like = |answer: &[u8]| answer.len() == puzzle.len() && cells::is_plain(answer);
        if !(self.is_aligned() && cells::is_plain(puzzle) && answer.is_none_or(is_like)) {
            return Ok(false);
        }
        let id = self.header.id.map_or(&[][..], |column| self.field(column));
        to.above = Above::Record;
        let plain = Plain { id, puzzle, answer, cue: Cue::Record };
        to.out.borrow_mut().push_plain(self.line, plain, self.carried()).map(|()| true)
    }

    #[inline]
    fn carried(&self) -> Vec<Option<String>> {
        self.header.carried.iter().map(|&column| Some(self.string(column))).collect()
    }

    /// Whether this is a row of units below the header, or of sums below the table.
    pub fn is_decoration(&self) -> bool {
        let is_unit = |field: &[u8]| match field.trim_ascii() {
            unit @ [b'(' | b'[', ..] => unit.len() < LONG_UNIT,
            other => matches!(other, b"" | b"-"),
        };
        self.fields.iter().all(is_unit) || self.field(0).eq_ignore_ascii_case(b"total")
    }
}

/// Gives the CSV parser one line at a time, so that it takes nothing from the block after a table.
struct Feed<'r, 't> {
    input: &'r mut Input<'t>,
    delimiter: u8,
    /// The lines of the record so far.
    lines: usize,
    /// The record's last quote never closes, so the parser has been told that it does.
    is_unclosed: bool,
}

impl Feed<'_, '_> {
    /// Passes over the last record, blank lines and comments, and gives the next record's line.
    #[inline]
    fn next_record(&mut self) -> Option<u64> {
        self.input.text.skip(std::mem::take(&mut self.lines));
        while is_skipped(self.input.text.line(0)?, self.delimiter) {
            self.input.skip_gap();
        }
        Some(self.input.text.number)
    }

    /// Reports the record as damaged, and goes on after the line where its last quote opens.
    #[cold]
    fn report_quote(&mut self, record: &Record<'_>) -> Result {
        let earlier_fields = record.fields.iter().rev().skip(1);
        let before = earlier_fields.flatten().filter(|&&byte| byte == b'\n').count();
        let line = record.line + before as u64;
        if self.input.text.far_line(self.lines).is_none() && !self.input.text.is_all_seen() {
            let what = "the field whose quote opens on this line";
            return Err(Error::Line(line, too_long(what, self.input.text.longest)));
        }
        (self.lines, self.is_unclosed) = (before + 1, false);
        let why = "a quote opens on this line, and never closes";
        self.input.push(Draft::damaged(line, Cells::default(), why)).map(drop)
    }
}

impl Read for Feed<'_, '_> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (delimiter, lines) = (self.delimiter, self.lines);
        // The parser asks for a second line only within quotes.
        let mut is_quoted = lines > 0;
        let line = self.input.text.far_line(lines);
        let line = line.filter(|line| !is_quoted || closes_well(line, delimiter));
        self.is_unclosed = line.is_none();
        self.lines += usize::from(line.is_some());
        let mut line = line.unwrap_or(b"\"");
        let tidied: Vec<u8>;
        if delimiter == b' ' || memchr(b'"', line).is_some() {
            // A quote opens a field only as its first character, and a run of spaces parts two.
            line = if delimiter == b' ' && lines == 0 { line.trim_ascii() } else { line };
            let mut is_padding = |at: usize| {
                is_quoted ^= line[at] == b'"';
                line[at] == b' '
                    && !is_quoted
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

/// For a line that starts within quotes: whether they stay open, or close at the end of a field. If
/// not, the quote that seems to close them opens a field of a later row.
fn closes_well(mut line: &[u8], delimiter: u8) -> bool {
    while let Some(quote) = memchr(b'"', line) {
        match &line[quote + 1..] {
            [b'"', rest @ ..] => line = rest,
            rest => {
                return rest
                    .iter()
                    .find(|&&byte| byte == delimiter || byte != b' ')
                    .is_none_or(|&next| next == delimiter);
            }
        }
    }
    true
}

/// Whether a line is blank or a comment. An id such as #12 does not make its row one.
#[inline]
fn is_skipped(line: &[u8], delimiter: u8) -> bool {
    if line.first().is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'.') {
        return false;
    }
    let text = row::simplify(line);
    let is_spaced = text.trim_start_matches(['#', '%', '/']).starts_with(' ');
    row::is_empty(&text) || row::is_comment(&text) && (is_spaced || !starts_record(line, delimiter))
}

/// Whether a line has fields, with a board among them or a quote that goes on.
fn starts_record(line: &[u8], delimiter: u8) -> bool {
    let mut fields = line.split(|&byte| byte == delimiter || byte == b'"');
    let count = |wanted: u8| line.iter().filter(|&&byte| byte == wanted).count();
    count(delimiter) > row::MAX_WIDTH
        || count(delimiter) > 0
            && (count(b'"') % 2 == 1 || fields.any(|field| cells::is_plain(field.trim_ascii())))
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
