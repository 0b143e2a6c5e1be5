//! JSON and JSON Lines. Boards are sent on as they are parsed, so a document may be of any length.

mod values;

use std::{
    cell::Cell,
    fmt,
    io::{self, Read},
};

use serde_core::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use self::values::{Array, MAX_MEMBERS, NO_BOARD, Node, Object};
use super::{
    Draft, Error, MAX_DEPTH, MAX_LINE, Options,
    cells::Cells,
    choose::{Name, Role},
    decode::Decoder,
    lines::Lines,
    row,
};

/// Keys whose values may look like boards, but are notes about one.
const NOTES: &[&str] = &["candidates", "conflicts", "history", "moves", "notes", "steps"];

/// How a line that starts like JSON goes on.
pub(super) enum Start {
    /// The line is meant to be one value.
    Record,
    /// The value runs over more lines.
    Document,
    /// The line is not JSON.
    Text,
}

/// Whether `text` opens an object, or a list of them.
pub(super) fn is_object(text: &str) -> bool {
    let inside = text.trim_start_matches(['[', ' ', '\t']).strip_prefix('{').map(str::trim_start);
    inside.is_some_and(|rest| rest.is_empty() || rest.starts_with(['"', '}']))
}

/// Classes a line by itself and by the text `ahead` of it.
pub(super) fn start(text: &str, ahead: &[u8], follows_records: bool) -> Start {
    let text = text.trim();
    let is_object = is_object(text);
    if !(is_object || text.starts_with(['[', '"']) || follows_records) {
        return Start::Text;
    }
    match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) if text.starts_with(['[', '{']) => Start::Record,
        Err(error) if error.is_eof() && text.starts_with(['[', '{']) => {
            let opening = &text.as_bytes()[..text.len().min(2)];
            let is_repeated = ahead.starts_with(opening) && opening.len() == 2;
            let goes_on = text.ends_with('[') || text.starts_with('[') && text.ends_with(',');
            let is_cut = text.matches('"').count() % 2 == 1
                || (is_repeated || follows_records && text.len() > 2) && !goes_on;
            if is_cut { Start::Record } else { Start::Document }
        }
        _ if is_object || follows_records && text.starts_with(['[', '{']) => Start::Record,
        Err(_) if text.starts_with("[[") || text.starts_with("[\"") => {
            // A list as Python or NumPy prints it is read as text.
            if row::split(text).0.digits().is_some() { Start::Text } else { Start::Record }
        }
        _ => Start::Text,
    }
}

/// Reads a line that is one value. If it is broken, it is one damaged board.
pub(super) fn read_record(
    line: u64,
    text: &str,
    options: &Options,
    out: &mut Decoder<'_>,
) -> Result<(), Error> {
    let (place, count) = (Place::at(line), out.count());
    let mut walk = Walk { options, out, place: &place, failure: None };
    let mut json = serde_json::Deserializer::from_str(text.trim_end().trim_end_matches(','));
    let mut read = || loop {
        walk.top(&mut json)?;
        if json.end().is_ok() {
            return Ok(());
        }
    };
    let why = match (read(), walk.failure) {
        (_, Some(failure)) => return Err(failure),
        (Err(error), _) if out.count() > count => return Err(Error::Line(line, describe(&error))),
        (Err(error), _) => describe(&error),
        (Ok(()), _) if out.count() == count && count > 0 => NO_BOARD.into(),
        (Ok(()), _) => return Ok(()),
    };
    out.push(&Draft::damaged(line, Cells::default(), why))
}

/// Reads one value of any length, from the start of the current line.
pub(super) fn read_document(
    lines: &mut Lines<'_>,
    options: &Options,
    out: &mut Decoder<'_>,
) -> Result<(), Error> {
    lines.rewind();
    let place = Place::at(lines.number());
    let mut walk = Walk { options, out, place: &place, failure: None };
    let result =
        walk.top(&mut serde_json::Deserializer::from_reader(Bytes { lines, place: &place }));
    match (result, walk.failure) {
        (_, Some(failure)) => Err(failure),
        (Err(error), _) => Err(Error::Line(place.line.get(), describe(&error))),
        (Ok(()), _) => Ok(()),
    }
}

fn describe(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let cause = text.split_once(" at line ").map_or(&text[..], |(cause, _)| cause);
    match error.is_io() {
        true => cause.into(),
        false => format!("broken JSON at column {}: {cause}", error.column()),
    }
}

/// How far the parser has read.
struct Place {
    line: Cell<u64>,
    /// The bytes since the last value began.
    run: Cell<usize>,
}

impl Place {
    fn at(line: u64) -> Self {
        Self { line: Cell::new(line), run: Cell::new(0) }
    }
}

struct Bytes<'a, 'b> {
    lines: &'a mut Lines<'b>,
    place: &'a Place,
}

impl Read for Bytes<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.place.run.replace(self.place.run.get() + 1) > MAX_LINE {
            return Err(io::Error::other("a JSON value is longer than the limit of 1 MiB"));
        }
        let Some(slot) = buffer.first_mut() else { return Ok(0) };
        let Some(byte) = self.lines.byte()? else { return Ok(0) };
        *slot = byte;
        self.place.line.set(self.lines.number());
        Ok(1)
    }
}

struct Walk<'a, 'b> {
    options: &'a Options,
    out: &'a mut Decoder<'b>,
    place: &'a Place,
    /// The reason for an error that is not about syntax.
    failure: Option<Error>,
}

impl Walk<'_, '_> {
    fn top<'de, D: de::Deserializer<'de>>(&mut self, json: D) -> Result<(), D::Error> {
        let value = Value { walk: self, depth: 0, in_array: false, is_muted: false };
        let draft = match value.deserialize(json)? {
            (_, Node::Board(draft)) => *draft,
            (line, Node::Cells(cells)) if cells.len() >= 12 => Draft::new(line, cells),
            _ => return Ok(()),
        };
        let sent = self.out.push(&draft);
        self.check(sent)
    }

    fn check<T, E: de::Error>(&mut self, result: Result<T, Error>) -> Result<T, E> {
        result.map_err(|failure| {
            self.failure = Some(failure);
            E::custom("stopped")
        })
    }
}

/// One value to be parsed.
struct Value<'w, 'a, 'b> {
    walk: &'w mut Walk<'a, 'b>,
    depth: usize,
    in_array: bool,
    /// Lists in here hold solutions or notes, so their boards are not sent on.
    is_muted: bool,
}

impl<'a, 'b> Value<'_, 'a, 'b> {
    fn inner(&mut self, in_array: bool, is_muted: bool) -> Value<'_, 'a, 'b> {
        let is_muted = is_muted || self.is_muted;
        Value { walk: self.walk, depth: self.depth + 1, in_array, is_muted }
    }

    fn send<E: de::Error>(&mut self, drafts: &mut Vec<Draft>) -> Result<(), E> {
        if self.is_muted {
            drafts.truncate(1);
            return Ok(());
        }
        let sent = drafts.drain(..).try_for_each(|draft| self.walk.out.push(&draft));
        self.walk.check(sent)
    }

    fn text<E>(self, text: impl ToString, is_string: bool) -> Result<(u64, Node), E> {
        Ok((self.walk.place.line.get(), Node::Text { text: text.to_string(), is_string }))
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_, '_, '_> {
    type Value = (u64, Node);

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        self.walk.place.run.set(0);
        if self.depth > MAX_DEPTH {
            let why = format!("JSON is nested deeper than the limit of {MAX_DEPTH} levels");
            return self.walk.check(Err(Error::Line(self.walk.place.line.get(), why)));
        }
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_, '_, '_> {
    type Value = (u64, Node);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        self.text("", false)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        self.text(value, false)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        self.text(value, false)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        self.text(value, false)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        self.text(format_args!("{value:?}"), false)
    }

    fn visit_str<E>(self, value: &str) -> Result<Self::Value, E> {
        self.text(value, true)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self::Value, A::Error> {
        let (start, count) = (self.walk.place.line.get(), self.walk.out.count());
        let mut array = Array::new(self.walk.options, self.in_array);
        while let Some((line, node)) = items.next_element_seed(self.inner(true, false))? {
            let pushed = array.push(line, node);
            self.walk.check(pushed)?;
            if array.is_list {
                self.send(&mut array.drafts)?;
            }
        }
        let closed = array.grids.close(&mut array.drafts);
        self.walk.check(closed)?;
        if array.drafts.len() > 1 {
            self.send(&mut array.drafts)?;
        }
        let node = match array.drafts.pop() {
            Some(draft) => {
                Node::Board(Box::new(Draft { line: start, form: <_>::default(), ..draft }))
            }
            None if array.cells.is_empty() || self.walk.out.count() > count => Node::Other,
            None => Node::Cells(array.cells),
        };
        Ok((start, node))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self::Value, A::Error> {
        let (start, count) = (self.walk.place.line.get(), self.walk.out.count());
        let mut object = Object::default();
        while let Some(key) = members.next_key::<String>()? {
            let name = Name::of(&key);
            let is_stated =
                self.walk.options.column.as_ref().is_some_and(|c| c.eq_ignore_ascii_case(&key));
            let is_note = NOTES.contains(&key.as_str());
            let is_muted =
                !is_stated && (is_note || name.role == Role::Answer || object.has_puzzle());
            let (line, node) = members.next_value_seed(self.inner(false, is_muted))?;
            if is_stated || !is_note || matches!(node, Node::Text { .. }) {
                object.push(key, name, is_stated, line, node);
            }
            if object.members.len() > MAX_MEMBERS {
                self.send(&mut object.take_all())?;
            }
        }
        let has_lists = self.walk.out.count() > count;
        if let Some(key) = object.loose_answers().filter(|_| has_lists && self.walk.options.answers)
        {
            let why = format!(
                "the answers under {key:?} stand apart from their puzzles, and were not judged: \
                 save each puzzle and its answer as one record"
            );
            return self.walk.check(Err(Error::Line(start, why)));
        }
        let mut drafts = object.finish(has_lists);
        if drafts.len() > 1 {
            self.send(&mut drafts)?;
        }
        let node = match drafts.pop() {
            Some(draft) => Node::Board(Box::new(draft)),
            None if self.walk.out.count() > count => Node::Other,
            None => Node::Bare,
        };
        Ok((start, node))
    }
}
