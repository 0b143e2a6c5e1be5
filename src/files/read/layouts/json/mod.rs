//! JSON and JSON Lines.

mod keys;
mod rules;
mod values;
mod walk;

use std::io::{self, BufRead, Read};

use serde::de::IgnoredAny;

use self::walk::{Progress, Walk};
use crate::files::read::parser::*;

#[derive(Default)]
pub(super) struct Json {
    /// There have been values on one line each.
    has_records: bool,
    keys: keys::Keys,
}

impl Json {
    pub fn read(&mut self, line: &str, input: &mut Input<'_>) -> Result<bool> {
        // A line that needs no mending is parsed where it lies, and not a byte at a time.
        let is_sound = line.starts_with('{')
            && input.text.line(0) == Some(line.as_bytes())
            && serde_json::from_str::<IgnoredAny>(line).is_ok();
        let is_record = if is_sound { Some(true) } else { self.is_record(line, input) };
        let Some(is_record) = is_record else { return Ok(false) };
        let (number, count, progress) = (input.text.number, input.count(), &Progress::default());
        self.has_records |= is_record;
        progress.line.set(number);
        let walk = Walk::new(input.options, &input.out, &self.keys, progress);
        let walked = if is_sound {
            walk.top(&mut serde_json::Deserializer::from_str(line))
        } else {
            Bytes { text: &mut input.text, progress, is_record, state: Lex::Out }.walk(walk)
        };
        walk.flush()?;
        progress.failure.take().map_or(Ok(()), Err)?;
        if input.text.line(0).is_some_and(|rest| is_sound || rest.is_empty() || walked.is_err()) {
            input.text.skip(1);
        }
        input.above = if is_record && input.count() > 0 { Above::Record } else { Above::Nothing };
        // A broken record is one damaged board, unless some of its boards have gone.
        let has_none = is_record && input.count() == count;
        match walked.map_err(|error| describe(&error)) {
            Err(why) if has_none => input.push(Draft::damaged(number, Cells::default(), why)),
            Err(why) => Err(Error::Line(progress.line.get().max(number), why)),
            Ok(()) if has_none && count > 0 => input.push(values::no_board(number)),
            Ok(()) => Ok(true),
        }
    }

    /// Whether the JSON that starts at `line` is meant to end there; none if it is not JSON.
    fn is_record(&self, line: &str, input: &mut Input<'_>) -> Option<bool> {
        let assigned = row::assigned(line)
            .filter(|list| list.starts_with("[[") && line.find('[') == line.find("[["));
        let text = Some(assigned.unwrap_or(line).trim()).filter(|t| t.starts_with(['[', '{']))?;
        let inside = text.trim_start_matches(['[', ' ', '\t']).strip_prefix('{').map(str::trim);
        let is_object = inside.is_some_and(|rest| rest.is_empty() || rest.starts_with(['"', '}']));
        // Where prose is expected, a list of numbers is a part of it.
        let is_prose = input.options.extracts() && !text.starts_with("[\"") && text != "[";
        if input.options.layout != Some(Layout::Json)
            && !is_object
            && (is_prose || is_pasted(text, input))
        {
            return None;
        }
        match serde_json::from_str::<IgnoredAny>(&text.replace("NaN", "0")) {
            _ if input.text.line(0).is_none() => Some(false),
            Ok(_) => Some(true),
            // A line that ends early is cut short, if others like it stand around it.
            Err(error) if error.is_eof() && assigned.is_none() => {
                let goes_on = text.len() <= 2
                    || text.ends_with('[')
                    || text.ends_with("],")
                    || text.starts_with('[') && text.ends_with(',');
                let is_like = |next: &[u8]| next.starts_with(&text.as_bytes()[..2]);
                let is_cut =
                    !goes_on && (self.has_records || input.text.line(1).is_some_and(is_like));
                Some(is_cut || text.matches('"').count() % 2 == 1)
            }
            _ if is_object
                || self.has_records && input.above == Above::Record
                || text.starts_with("[\"") =>
            {
                Some(true)
            }
            // A whole board as Python or NumPy prints it is text.
            _ => (line.starts_with("[[") && row::split(text).0.digits().is_none()).then_some(true),
        }
    }
}

/// Whether a list has a row of cells on each line. Source code has such lists too, with commas and
/// comments that JSON forbids.
fn is_pasted(line: &str, input: &mut Input<'_>) -> bool {
    let is_row = |line: &str| line.trim().starts_with(['[', '{']) && Row::parse(0, line).is_some();
    let mut lines = (1..4).map_while(|ahead| input.text.string(ahead));
    is_row(line) || line == "[" && lines.find(|line| line.trim() != "[").is_some_and(|l| is_row(&l))
}

fn describe(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let cause = text.split_once(" at line ").map_or(&text[..], |(cause, _)| cause);
    match error.is_io() {
        true => cause.into(),
        false => format!("broken JSON at column {}: {cause}", error.column()),
    }
}

/// The text a byte at a time, so that the parser takes nothing after a value. `NaN`, which is how
/// Python writes a missing value, becomes an empty string.
struct Bytes<'r, 't> {
    text: &'r mut Text<'t>,
    progress: &'r Progress,
    /// The text ends with the line.
    is_record: bool,
    state: Lex,
}

#[derive(Clone, Copy)]
enum Lex {
    Out,
    String,
    Escape,
    Nan,
}

impl Bytes<'_, '_> {
    /// Walks the values that follow one another from the first bracket on.
    fn walk(mut self, walk: Walk<'_, '_>) -> serde_json::Result<()> {
        let start = memchr::memchr2(b'[', b'{', self.text.unread(0)).unwrap_or(0);
        self.text.consume(start);
        while matches!(self.peek(), Some(b'[' | b'{')) {
            walk.top(&mut serde_json::Deserializer::from_reader(&mut self))?;
            while self.peek().is_some_and(|byte| b" \t,;)".contains(&byte)) {
                self.text.consume(1);
            }
        }
        Ok(())
    }

    fn peek(&mut self) -> Option<u8> {
        self.text.unread(0).first().copied().filter(|&byte| byte != b'\n' || !self.is_record)
    }
}

impl Read for Bytes<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.progress.run.replace(self.progress.run.get() + 1) > self.text.longest {
            return Err(io::Error::other(too_long("a JSON value", self.text.longest)));
        }
        let (Some(slot), Some(byte)) = (buffer.first_mut(), self.peek()) else { return Ok(0) };
        self.progress.line.set(self.text.number);
        (*slot, self.state) = match (self.state, byte) {
            (Lex::Out, b'N') if self.text.unread(2).starts_with(b"NaN") => (b'"', Lex::Nan),
            (Lex::Nan, b'a') => (b' ', Lex::Nan),
            (Lex::Nan, _) | (Lex::String, b'"') => (b'"', Lex::Out),
            (Lex::Out, b'"') | (Lex::Escape, _) => (byte, Lex::String),
            (Lex::String, b'\\') => (byte, Lex::Escape),
            (state, _) => (byte, state),
        };
        self.text.consume(1);
        Ok(1)
    }
}
