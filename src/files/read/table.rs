//! CSV and TSV whose columns are known, from a header or from `--column`.

use std::io::{Cursor, SeekFrom};

use super::{
    Draft, Error, Fault,
    cells::{self, Cells},
    choose::{self, Choice, Name, Role},
    row,
};
use crate::board::{BoardError, Shape};

pub(super) struct Table {
    delimiter: u8,
    csv: csv::Reader<Cursor<Vec<u8>>>,
    /// The header's fields; none if the file has no header.
    headings: Vec<String>,
    id: Option<usize>,
    /// The columns of the puzzle and of its answer, once a row has shown them.
    columns: Option<(usize, Option<usize>)>,
    /// The column that the user named.
    stated: Option<usize>,
}

impl Table {
    /// A table with no header, divided as `text` is.
    pub fn like(text: &str) -> Self {
        let count = |delimiter: &u8| {
            let unquoted = text.split('"').step_by(2);
            unquoted.map(|part| part.matches(char::from(*delimiter)).count()).sum::<usize>()
        };
        // Commas come last among equals, because they also turn up inside fields.
        let likeliest = |all: &[u8]| all.iter().copied().max_by_key(count).filter(|d| count(d) > 0);
        let delimiter = likeliest(b",|;\t").or_else(|| likeliest(b": ")).unwrap_or(b',');
        let csv = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(Cursor::default());
        Self { delimiter, csv, headings: Vec::new(), id: None, columns: None, stated: None }
    }

    /// The table that `text` is the header of, if it names a column that matters.
    pub fn from_header(text: &str, column: Option<&str>) -> Option<Self> {
        let mut table = Self::like(text);
        let headings = table.fields(text);
        let names = || headings.iter().map(|heading| Name::of(heading));
        table.id = choose::id(names());
        let is_named = |column: &str| headings.iter().position(|h| h.eq_ignore_ascii_case(column));
        table.stated = column.and_then(|column| is_named(column).or(number(column)));
        let has_names = headings.iter().filter(|heading| !heading.is_empty()).count() > 1
            && !matches!(table.delimiter, b' ' | b':')
            && names().any(|name| name.role != Role::Other);
        let is_header = match column {
            Some(column) if number(column).is_none() => table.stated.is_some(),
            _ => has_names,
        };
        let has_board = headings.iter().any(|heading| row::flatten(heading).is_boardlike());
        (is_header && !has_board).then_some(Self { headings, ..table })
    }

    /// The table of a file with no header, if `column` is a number.
    pub fn from_row(text: &str, column: &str) -> Option<Self> {
        Some(Self { stated: Some(number(column)?), ..Self::like(text) })
    }

    /// Whether a row has shown where the puzzles are.
    pub fn is_bound(&self) -> bool {
        self.columns.is_some()
    }

    fn width(&self) -> usize {
        self.headings.len()
    }

    /// The id and the puzzle of a row with a plain board and nothing that needs unquoting.
    #[inline]
    pub fn as_usual<'a>(&self, line: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let (column, answer) = self.columns?;
        if matches!(line.first(), Some(b'#' | b'/')) || self.delimiter == b' ' {
            return None;
        }
        let (mut id, mut puzzle, mut start, mut count) = (&line[..0], &line[..0], 0, 0);
        let mut answer_len = 0;
        for end in memchr::memchr_iter(self.delimiter, line).chain([line.len()]) {
            let field = line[start..end].trim_ascii();
            let field = match field {
                [b'"', inner @ .., b'"'] if memchr::memchr(b'"', inner).is_none() => inner,
                [b'"', ..] => return None,
                _ => field,
            };
            if count == column {
                puzzle = field;
            } else if Some(count) == self.id {
                id = field.trim_ascii();
            } else if Some(count) == answer {
                answer_len = field.len();
            }
            (start, count) = (end + 1, count + 1);
        }
        let is_aligned = count == self.width() || self.headings.is_empty();
        (is_aligned && answer_len <= puzzle.len() && cells::is_plain(puzzle))
            .then_some((id, puzzle))
    }

    /// Whether `text` ends inside a quoted field, so that the record goes on.
    pub fn is_unfinished(&self, text: &str) -> bool {
        let (mut is_quoted, mut may_open) = (false, true);
        for byte in text.bytes() {
            if byte == b'"' && (is_quoted || may_open) {
                (is_quoted, may_open) = (!is_quoted, true);
            } else if !is_quoted {
                may_open = byte == self.delimiter;
            }
        }
        is_quoted
    }

    /// Whether `text` is a header, as where two files were joined.
    pub fn has_headings(&mut self, text: &str) -> bool {
        let fields = self.fields(text);
        fields == self.headings || fields.iter().filter(|field| Name::of(field).exact).count() > 1
    }

    /// Whether `text` is a row with a board where the table has them.
    pub fn has_board(&mut self, text: &str) -> bool {
        let fields = self.fields(text);
        let is_board = |field: &String| cells::is_plain(field.as_bytes());
        fields.len() == self.width()
            && match self.columns {
                Some((column, _)) => fields.get(column).is_some_and(is_board),
                None => fields.iter().any(is_board),
            }
    }

    /// The board in a record, or nothing if it is not a row of this table.
    pub fn parse(&mut self, line: u64, text: &str) -> Result<Option<Draft>, Error> {
        let fields = self.fields(text);
        let cells: Vec<_> = fields.iter().map(|field| row::flatten(field)).collect();
        let is_aligned = self.headings.is_empty() || fields.len() == self.width();
        if !self.is_bound() && (fields.len() > 1 || is_aligned) {
            self.columns = self.bind(line, &cells)?;
        }
        // A row of units may follow the header, and a sentence may follow the last row.
        let is_sentence = !is_aligned && fields.len() == 1 && text.trim().contains(' ');
        if is_sentence || !self.is_bound() && fields.iter().all(|field| is_unit(field)) {
            return Ok(None);
        }
        let named = || self.names().position(|name| name.role == Role::Puzzle && name.exact);
        let unbound = || self.stated.or_else(named).filter(|_| is_aligned).map(|c| (c, None));
        let Some((column, answer)) = self.columns.or_else(unbound) else { return Ok(None) };

        let puzzle = cells.get(column).cloned().unwrap_or_default();
        // With a field too many or too few, another field may have moved into the column.
        let is_open = puzzle.is_boardlike() && puzzle.blanks() > 0;
        if !is_aligned && !is_open && self.stated.is_none() && cells.iter().any(Cells::is_boardlike)
        {
            return Ok(None);
        }
        let field = |column: Option<usize>| fields.get(column?).cloned();
        let text = field(Some(column)).unwrap_or_default();
        // A spreadsheet keeps 15 digits of a number, and may write the rest as zeros.
        let is_padded = |text: &str| !text.starts_with('0') && text.ends_with(&"0".repeat(60));
        let is_rounded = choose::is_rounded(&text)
            || is_padded(&text) && field(answer).is_some_and(|answer| is_padded(&answer));
        let answer = answer.and_then(|answer| cells.get(answer)).filter(|cells| !is_missing(cells));
        // A board that has lost its leading zeros can have the size of a smaller one.
        let longer = answer.filter(|answer| answer.len() > puzzle.len() && answer.is_full());
        let fault = match longer.and_then(|answer| Shape::for_cells(answer.len())) {
            _ if is_rounded => Some(Fault::Rounded(text)),
            _ if puzzle.is_empty() => {
                Some(Fault::Other(format!("column {} has no board", column + 1)))
            }
            Some(shape) => {
                Some(Fault::Other(BoardError::CellCount { cells: puzzle.len(), shape }.to_string()))
            }
            None => None,
        };
        Ok(Some(Draft {
            id: field(self.id).unwrap_or_default(),
            answer: answer.cloned().unwrap_or_default(),
            fault,
            ..Draft::new(line, puzzle)
        }))
    }

    fn names(&self) -> impl Iterator<Item = Name> {
        self.headings.iter().map(|heading| Name::of(heading))
    }

    fn bind(&self, line: u64, cells: &[Cells]) -> Result<Option<(usize, Option<usize>)>, Error> {
        let names = self.names().chain(std::iter::repeat(Name::of("")));
        let fields: Vec<_> = names.zip(cells).collect();
        if let Some(column) = self.stated {
            let is_board = cells.get(column).is_some_and(Cells::is_boardlike);
            return Ok(is_board.then(|| (column, choose::answer_to(column, &fields))));
        }
        match choose::by_name(&fields) {
            Choice::None => Ok(None),
            Choice::One { puzzle, answer } => Ok(Some((puzzle, answer))),
            Choice::Either(a, b) => {
                let [a, b] = [a, b].map(|column| match self.headings.get(column) {
                    Some(heading) => format!("column {} ({heading:?})", column + 1),
                    None => format!("column {}", column + 1),
                });
                let why = format!("the puzzle is in either {a} or {b}: pass --column");
                Err(Error::Line(line, why))
            }
        }
    }

    /// The fields of one record, without the space around them.
    pub fn fields(&mut self, text: &str) -> Vec<String> {
        if self.delimiter == b' ' {
            return text.split_whitespace().map(String::from).collect();
        }
        // A quote opens a field only as its first character.
        let delimiter = char::from(self.delimiter);
        let text = text.replace(&format!("{delimiter} \""), &format!("{delimiter}\""));
        *self.csv.get_mut().get_mut() = text.into_bytes();
        let mut record = csv::StringRecord::new();
        let read = self.csv.seek_raw(SeekFrom::Start(0), csv::Position::new());
        match read.and_then(|()| self.csv.read_record(&mut record)) {
            Ok(true) => record.iter().map(|field| field.trim().into()).collect(),
            _ => Vec::new(),
        }
    }
}

/// Whether a field could be in a row of units below the header.
pub(super) fn is_unit(field: &str) -> bool {
    matches!(field, "" | "-") || field.starts_with(['(', '[']) && field.len() < 30
}

/// Whether a field says that there is no answer.
pub(super) fn is_missing(cells: &Cells) -> bool {
    let words = ["-", "NA", "nan", "null", "none"];
    cells.len() < 5 && words.iter().any(|word| word.eq_ignore_ascii_case(&cells.text()))
}

fn number(column: &str) -> Option<usize> {
    column.parse::<usize>().ok()?.checked_sub(1)
}
