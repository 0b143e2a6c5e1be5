//! The results that an earlier run left in the output, for a job that carries on.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use memchr::memmem;
use serde_json::Value;

use super::{Files, Start, note};
use crate::files::write::{Format, Report, Subject, Validated, Writer, printable};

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
    pub fn read(path: &Path, format: Format) -> Result<Self, String> {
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
                Format::Csv | Format::Jsonl => earlier.add(format, &line).ok_or_else(foreign)?,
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

    /// Counts a record. Parsing all of each would take longer than solving its board again.
    fn add(&mut self, format: Format, line: &[u8]) -> Option<()> {
        let (index, outcome) = if format == Format::Csv {
            let mut is_quoted = false;
            let mut fields = line.split(|&byte| {
                is_quoted ^= byte == b'"';
                byte == b',' && !is_quoted
            });
            (fields.next()?, fields.nth(4).filter(|_| !self.header.is_empty())?)
        } else {
            const KEY: &[u8] = b",\"outcome\":\"";
            let outcome = &line[memmem::find(line, KEY)? + KEY.len()..];
            let index = line.strip_prefix(JSON_START)?.split(|&byte| byte == b',').next()?;
            (index, outcome.split(|&byte| byte == b'"').next()?)
        };
        self.next = str::from_utf8(index).ok()?.parse::<u64>().ok()?.checked_add(1)?;
        let outcome = str::from_utf8(outcome).ok()?;
        if !self.outcomes.contains_key(outcome) && self.outcomes.len() < MAX_OUTCOMES {
            self.outcomes.insert(outcome.into(), 0);
        }
        *self.outcomes.get_mut(outcome)? += 1;
        Some(())
    }

    /// The last record, if it has the fields that `writer` gives a report such as `like`.
    pub fn last(&self, writer: &Writer, like: &impl Report) -> Result<Option<Last>, String> {
        let mut header = Vec::new();
        writer.header(like, &mut header);
        let fields = parse(writer.format, &self.header, &self.last);
        let names = rendered(writer, &Subject::default(), like).into_keys();
        let has_same_header = self.whole == 0 || self.header == header;
        if !has_same_header || self.next > 0 && !fields.keys().cloned().eq(names) {
            return Err("its results have other fields than this job's".into());
        }
        Ok((self.next > 0).then(|| Last { fields, writer: writer.clone() }))
    }
}

/// The last whole record.
#[derive(Clone)]
pub(super) struct Last {
    fields: BTreeMap<String, String>,
    writer: Writer,
}

impl Last {
    /// Whether it is the result for a board and its answer. The file's name may differ, since
    /// files move.
    pub fn is_for(&self, subject: &Subject<'_>, answer: &[u8]) -> bool {
        self.is_like(subject, &Validated { answer, ..Validated::default() })
    }

    pub fn is_like(&self, subject: &Subject<'_>, report: &impl Report) -> bool {
        let own = rendered(&self.writer, subject, report);
        let agrees =
            |name: &&str| self.fields.get(*name).is_none_or(|old| own.get(*name) == Some(old));
        ["line", "id", "puzzle", "answer"].iter().all(agrees)
    }
}

fn rendered(
    writer: &Writer,
    subject: &Subject<'_>,
    report: &impl Report,
) -> BTreeMap<String, String> {
    let (mut header, mut record) = (Vec::new(), Vec::new());
    writer.header(report, &mut header);
    writer.write(subject, report, &mut record);
    parse(writer.format, &header, &record)
}

/// The fields of a record by name, without the lists and boxes that only some records have.
fn parse(format: Format, header: &[u8], record: &[u8]) -> BTreeMap<String, String> {
    if format == Format::Csv {
        let text = [header, record].concat();
        let record = csv::Reader::from_reader(&text[..]).into_deserialize().next();
        return record.and_then(Result::ok).unwrap_or_default();
    }
    let fields: BTreeMap<String, Value> = serde_json::from_slice(record).unwrap_or_default();
    let always =
        fields.into_iter().filter(|(name, value)| !value.is_array() && !name.starts_with("box_"));
    always.map(|(name, value)| (name, value.to_string())).collect()
}

/// Where `--skip` adds to an output of `length` bytes, with a warning if the two do not fit.
pub(super) fn append(path: &Path, name: &str, length: u64, files: &Files) -> Start {
    let warn = |text: String| note(printable(&format!("sudokud: warning: {name}{text}")));
    match Earlier::read(path, files.format) {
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
