//! The results that an earlier run left in the output, for a job that carries on.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use memchr::memmem;
use serde_json::Value;

use super::{destination::Start, flags::Files, outcome::Outcome, progress::warn};
use crate::files::write::{Format, Header, Subject};

/// No result is longer, even with its input's longest line escaped.
const MAX_RECORD: u64 = 16 << 20;
const MAX_OUTCOMES: usize = 64;
const JSON_START: &[u8] = b"{\"index\":";

#[derive(Debug, Default)]
pub(super) struct Earlier {
    /// The bytes up to the end of the last whole record. Any others are a torn one.
    pub whole: u64,
    /// The index of the board after that record.
    pub next: u64,
    /// The number of records with each outcome, in `jsonl` and `csv`.
    pub outcomes: BTreeMap<String, u64>,
    header: Vec<u8>,
    last: Vec<u8>,
}

impl Earlier {
    /// Reads the file at `path`, or says why it does not hold results in `format`.
    pub fn read<O: Outcome>(path: &Path, format: Format) -> Result<Self, String> {
        let mut file = BufReader::new(File::open(path).map_err(|error| error.to_string())?);
        let (mut earlier, mut line, mut length) = (Self::default(), Vec::new(), 0);
        for number in 1u64.. {
            let read = file.by_ref().take(MAX_RECORD).read_until(b'\n', &mut line);
            length += read.map_err(|error| error.to_string())? as u64;
            let foreign = || format!("line {number} is not a result in this --format");
            let start = if format == Format::Csv { b"index,file," } else { JSON_START };
            let starts_well = line.starts_with(start) || start.starts_with(&line);
            if !line.ends_with(b"\n") {
                let is_ours = earlier.whole > 0 || number == 1 && starts_well;
                let has_ended = (line.len() as u64) < MAX_RECORD;
                return if is_ours && has_ended { Ok(earlier) } else { Err(foreign()) };
            }
            match format {
                Format::Csv if number == 1 && starts_well => earlier.header.clone_from(&line),
                Format::Csv | Format::Jsonl => {
                    earlier.add::<O>(format, &line).ok_or_else(foreign)?
                }
                // The steps of an explanation follow its board, on lines of their own.
                Format::Text => {
                    let board = line.split(|&byte| byte == b' ').next().unwrap_or_default();
                    earlier.next += u64::from(board == b"-" || board.len() >= 16);
                }
                Format::Html => return Err(foreign()),
                Format::Grid => earlier.next += u64::from(line == b"\n"),
            }
            if earlier.next > 0 && (format != Format::Grid || line == b"\n")
                || line == earlier.header
            {
                earlier.whole = length;
            }
            std::mem::swap(&mut earlier.last, &mut line);
            line.clear();
        }
        Ok(earlier)
    }

    fn add<O: Outcome>(&mut self, format: Format, line: &[u8]) -> Option<()> {
        let word = |name: &str| match format {
            Format::Csv => csv_word(&self.header, line, name),
            _ => json_word(line, name),
        };
        let index = if format == Format::Csv { line } else { line.strip_prefix(JSON_START)? };
        let index = str::from_utf8(index.split(|&byte| byte == b',').next()?).ok()?;
        let outcome = O::name_in(word)?;
        self.next = index.parse::<u64>().ok()?.checked_add(1)?;
        if !self.outcomes.contains_key(outcome) && self.outcomes.len() < MAX_OUTCOMES {
            self.outcomes.insert(outcome.into(), 0);
        }
        *self.outcomes.get_mut(outcome)? += 1;
        Some(())
    }

    /// The last record, if it has the columns of `header`.
    pub fn last(&self, format: Format, header: &mut Header) -> Result<Option<Last>, String> {
        let fields = parse(format, &self.header, &self.last);
        let fits = match format {
            Format::Csv => self.whole == 0 || header.carry_on(&self.header),
            _ => self.next == 0 || header.fits(&Vec::from_iter(fields.keys().map(String::as_str))),
        };
        if !fits || self.next > 0 && fields.is_empty() {
            return Err("its results have other fields than this job's".into());
        }
        Ok((self.next > 0).then_some(Last { format, fields }))
    }
}

/// A field of a row that needs no escapes. Parsing all of each record would take longer than solving
/// its board again.
fn csv_word<'a>(header: &[u8], row: &'a [u8], name: &str) -> Option<&'a str> {
    let column = header.split(|&byte| byte == b',').position(|known| known == name.as_bytes())?;
    let mut is_quoted = false;
    let mut fields = row.split(|&byte| {
        is_quoted ^= byte == b'"';
        byte == b',' && !is_quoted
    });
    str::from_utf8(fields.nth(column)?).ok()
}

/// The same for an object. Within a string, a quote would have a backslash before it.
fn json_word<'a>(object: &'a [u8], name: &str) -> Option<&'a str> {
    let key = [b",\"", name.as_bytes(), b"\":\""].concat();
    let value = &object[memmem::find(object, &key)? + key.len()..];
    str::from_utf8(value.split(|&byte| byte == b'"').next()?).ok()
}

/// The last whole record.
#[derive(Clone)]
pub(super) struct Last {
    format: Format,
    fields: BTreeMap<String, Value>,
}

impl Last {
    /// Whether it is the result for a board, its rules and its answer. The file's name may differ,
    /// since files move.
    pub fn is_for(&self, subject: &Subject<'_>) -> bool {
        let (header, mut record) = (Header::of::<Subject<'_>>((), &[]), Vec::new());
        match self.format {
            Format::Csv => header.write::<_, false>(subject, &[], &mut record),
            _ => header.write::<_, true>(subject, &[], &mut record),
        }
        let own = parse(self.format, &header.line(), &record);
        let agrees = |name| self.fields.get(name).is_none_or(|old| own.get(name) == Some(old));
        let is_equal = |name| self.fields.get(name) == own.get(name);
        ["line", "id", "puzzle", "answer"].into_iter().all(agrees)
            && (self.format == Format::Csv || ["regions", "rules"].into_iter().all(is_equal))
    }
}

/// The fields of a record by name, or none if it is damaged.
fn parse(format: Format, header: &[u8], record: &[u8]) -> BTreeMap<String, Value> {
    if format != Format::Csv {
        return serde_json::from_slice(record).unwrap_or_default();
    }
    let text = [header, record].concat();
    let record = csv::Reader::from_reader(&text[..]).into_deserialize().next();
    let fields: BTreeMap<String, String> = record.and_then(Result::ok).unwrap_or_default();
    fields.into_iter().map(|(name, value)| (name, value.into())).collect()
}

/// Where `--skip` adds to an output of `length` bytes, with a warning if the two do not fit.
pub(super) fn append<O: Outcome>(path: &Path, length: u64, files: &Files) -> Start {
    let warn = |text: String| warn(&(files.target.name() + &text));
    match Earlier::read::<O>(path, files.target.format()) {
        Ok(Earlier { whole, next, .. }) => {
            if whole < length {
                warn(" ends in a torn result, which is dropped".into());
            }
            if next != files.skip {
                warn(format!(" ends after board {next}, but --skip is {}", files.skip));
            }
            Start::Cut(whole)
        }
        Err(why) => {
            warn(format!(": {why}"));
            let ends_line = |mut file: File| {
                let mut last = [0];
                file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)).is_ok()
                    && last == *b"\n"
            };
            if File::open(path).is_ok_and(ends_line) { Start::Cut(length) } else { Start::NewLine }
        }
    }
}
