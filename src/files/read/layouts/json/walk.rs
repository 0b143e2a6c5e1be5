//! Walks a JSON value, and sends boards on as they are parsed, so it may be of any length.

use std::{
    cell::{Cell, RefCell},
    fmt,
};

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{
    rules::RuleMembers,
    values::{Array, MAX_MEMBERS, Node, Object},
};
use crate::files::read::parser::*;

const MAX_DEPTH: usize = 32;
/// Keys whose values may look like boards, but are notes about one.
const NOTES: &[&str] = &["candidates", "conflicts", "history", "moves", "notes", "steps"];
const CHAT: &str = "this seems to be a chat with the puzzle in a prompt: give it a key of its own";
const MUTED: &str = "these boards seem to be answers with no puzzles: --column names their key";
const SHARED_RULES: &str = "rules stand beside several boards: give each board's record its own";

/// How far the parser has read.
#[derive(Default)]
pub(super) struct Place {
    pub line: Cell<u64>,
    /// The bytes since the last value began.
    pub run: Cell<usize>,
}

pub(super) struct Walk<'w, 'a> {
    options: &'a Options,
    out: &'w RefCell<Decoder<'a>>,
    place: &'w Place,
    /// A message to a language model has come since the last board.
    has_prompt: bool,
    /// The objects around this place that state rules, which only a single board can take.
    under_rules: usize,
    /// What the member just read says of rules, if it was an object with no board.
    loose_rules: Option<RuleMembers>,
    /// The reason for an error that is not about syntax.
    pub failure: Option<Error>,
}

impl<'w, 'a> Walk<'w, 'a> {
    pub fn new(options: &'a Options, out: &'w RefCell<Decoder<'a>>, place: &'w Place) -> Self {
        Self {
            options,
            out,
            place,
            has_prompt: false,
            under_rules: 0,
            loose_rules: None,
            failure: None,
        }
    }

    pub fn top<'de, D: de::Deserializer<'de>>(&mut self, json: D) -> Result<(), D::Error> {
        match (Value { walk: self, depth: 0, in_array: false, is_muted: false })
            .deserialize(json)?
        {
            (_, Node::Board(draft)) => self.send(*draft),
            (line, Node::Cells(cells)) if cells.len() >= 12 => self.send(Draft::new(line, cells)),
            _ => Ok(()),
        }
    }

    fn send<E: de::Error>(&mut self, draft: Draft) -> Result<(), E> {
        let sent = match std::mem::take(&mut self.has_prompt) && draft.puzzle.is_full() {
            _ if self.under_rules > 0 => Err(Error::Line(draft.line, SHARED_RULES.into())),
            true => Err(Error::Line(draft.line, CHAT.into())),
            false => self.out.borrow_mut().push(draft),
        };
        self.check(sent)
    }

    fn check<T, E: de::Error>(&mut self, result: Result<T>) -> Result<T, E> {
        result.map_err(|failure| E::custom(self.failure.insert(failure)))
    }
}

/// One value to be parsed.
struct Value<'v, 'w, 'a> {
    walk: &'v mut Walk<'w, 'a>,
    depth: usize,
    in_array: bool,
    /// Lists in here hold solutions or notes, so their boards are not sent on.
    is_muted: bool,
}

impl<'w, 'a> Value<'_, 'w, 'a> {
    fn inner(&mut self, in_array: bool, is_muted: bool) -> Value<'_, 'w, 'a> {
        let is_muted = is_muted || self.is_muted;
        Value { walk: self.walk, depth: self.depth + 1, in_array, is_muted }
    }

    /// The line and the number of boards so far.
    fn place(&self) -> (u64, u64) {
        (self.walk.place.line.get(), self.walk.out.borrow().count)
    }

    /// Sends on the boards of a list. In a muted one, the first stays to stand for them all.
    fn send<E: de::Error>(&mut self, drafts: &mut Vec<Draft>) -> Result<(), E> {
        if !self.is_muted {
            drafts.drain(..).try_for_each(|draft| self.walk.send(draft))?;
        } else if drafts.len() > 1 {
            drafts.truncate(1);
            drafts[0].fault = Some(Fault::Other(MUTED.into()));
        }
        Ok(())
    }

    fn text<E>(self, text: impl ToString, is_string: bool) -> Result<(u64, Node), E> {
        Ok((self.place().0, Node::Text(text.to_string(), is_string)))
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_, '_, '_> {
    type Value = (u64, Node);

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        self.walk.place.run.set(0);
        if self.depth > MAX_DEPTH {
            let why = format!("JSON is nested deeper than the limit of {MAX_DEPTH} levels");
            return self.walk.check(Err(Error::Line(self.place().0, why)));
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
        let (line, count) = self.place();
        let mut array = Array::new(self.walk.options, self.in_array);
        while let Some((line, node)) = items.next_element_seed(self.inner(true, false))? {
            self.walk.check(array.push(line, node))?;
            self.send(&mut array.drafts)?;
        }
        self.walk.check(array.cut_rows(true))?;
        if array.drafts.len() > 1 {
            self.send(&mut array.drafts)?;
        }
        let node = match array.drafts.pop() {
            Some(draft) => Node::Board(Box::new(Draft { line, form: Form::Record, ..draft })),
            None if self.place().1 > count => Node::Sent,
            None => Node::Cells(array.cells),
        };
        Ok((line, node))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self::Value, A::Error> {
        let ((line, count), options) = (self.place(), self.walk.options);
        let (mut object, mut message_keys) = (Object::new(options), 0);
        let (mut rules, under_rules) = (RuleMembers::default(), self.walk.under_rules);
        while let Some(key) = members.next_key::<String>()? {
            let field = Field::new(&key, Cells::default());
            let is_puzzle = field.is_in(&options.column);
            let is_note = !is_puzzle && NOTES.contains(&&key[..]);
            let is_answer = field.name.role == Role::Answer || field.is_in(&options.answer_column);
            let (place, is_kept) = (self.walk.place, rules.wants(&key));
            let inner =
                self.inner(false, is_note || !is_puzzle && (is_answer || object.has_puzzle()));
            let (line, node) = match options.carry.iter().position(|name| field.is_in([name])) {
                None if !is_kept => members.next_value_seed(inner)?,
                carried => {
                    let (start, value) = (place.line.get(), members.next_value()?);
                    if let Some(at) = carried {
                        object.carry(at, &value);
                    }
                    if is_kept && !rules.keep(&key, &value) {
                        self.walk.under_rules = under_rules + usize::from(rules.has_rules());
                        continue;
                    }
                    place.line.set(start);
                    inner.deserialize(value).map_err(de::Error::custom)?
                }
            };
            if let Some(inner) = self.walk.loose_rules.take() {
                rules.adopt(inner);
            }
            message_keys += usize::from(key == "role" || key == "content");
            if !is_note || matches!(node, Node::Text(..)) {
                object.push(field, line, node);
            }
            if !is_kept {
                rules.pass(key);
            }
            if object.fields.len() > MAX_MEMBERS {
                self.send(&mut object.take_all())?;
            }
        }
        self.walk.under_rules = under_rules;
        if let Some(draft) = rules.fpuzzles(line) {
            return Ok((line, Node::Board(Box::new(Draft { carried: object.carried, ..draft }))));
        }
        let has_lists = self.place().1 > count;
        if has_lists && rules.has_rules() {
            return self.walk.check(Err(Error::Line(line, SHARED_RULES.into())));
        }
        let mut drafts = self.walk.check(object.finish(line, has_lists))?;
        drafts.iter_mut().for_each(|draft| rules.give_to(draft));
        if drafts.is_empty() && !self.in_array && self.depth > 0 {
            self.walk.loose_rules = Some(rules);
        }
        let is_message = message_keys == 2;
        drafts.retain(|draft| !is_message || draft.puzzle.digits().is_some());
        if drafts.len() > 1 {
            self.send(&mut drafts)?;
        }
        self.walk.has_prompt |= is_message && drafts.is_empty() && !self.is_muted;
        let bare = if self.place().1 > count { Node::Sent } else { Node::Bare };
        Ok((line, drafts.pop().map_or(bare, |draft| Node::Board(Box::new(draft)))))
    }
}
