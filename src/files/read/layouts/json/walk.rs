//! Walks a JSON value, and sends boards on as they are parsed, so it may be of any length.

use std::{
    cell::{Cell, RefCell},
    fmt,
};

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{
    keys::Keys,
    rules::RuleMembers,
    values::{Array, MAX_MEMBERS, Node, Object},
};
use crate::files::{read::parser::*, variant::values::coordinates};

const MAX_DEPTH: usize = 32;
/// So many boards of an object's lists wait to see whether it names a puzzle of its own.
const MAX_HELD: usize = 256;
const CHAT: &str = "this seems to be a chat with the puzzle in a prompt: give it a key of its own";
const MUTED: &str = "these boards seem to be answers with no puzzles: --column names their key";
const SHARED_RULES: &str = "rules stand beside several boards: give each board's record its own";

/// What the text and every value in it share.
#[derive(Default)]
pub(super) struct Progress {
    pub line: Cell<u64>,
    /// The bytes since the last value began.
    pub run: Cell<usize>,
    /// A message to a language model has come since the last board.
    has_prompt: Cell<bool>,
    /// The values so far that say something, and those that are names of cells.
    facts: Cell<u64>,
    cell_names: Cell<u64>,
    /// The latest boards of lists in objects.
    held: RefCell<Vec<Draft>>,
    /// The reason for an error that is not about syntax.
    pub failure: Cell<Option<Error>>,
}

/// One value to be parsed.
#[derive(Clone, Copy)]
pub(super) struct Walk<'w, 'a> {
    options: &'a Options,
    out: &'w Out<'a>,
    keys: &'w Keys,
    progress: &'w Progress,
    depth: usize,
    in_array: bool,
    in_object: bool,
    /// Lists in here hold solutions or notes, so their boards are not sent on.
    is_muted: bool,
    /// An object around this value states rules, which only a single board can take.
    under_rules: bool,
}

impl<'w, 'a> Walk<'w, 'a> {
    pub fn new(
        options: &'a Options,
        out: &'w Out<'a>,
        keys: &'w Keys,
        progress: &'w Progress,
    ) -> Self {
        let (depth, in_array, in_object, is_muted, under_rules) = Default::default();
        Self { options, out, keys, progress, depth, in_array, in_object, is_muted, under_rules }
    }

    pub fn top<'de, D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        match self.deserialize(json)? {
            (_, Node::Board(draft)) => self.send(*draft),
            (line, Node::Cells(cells)) if cells.len() >= cells::MIN_BOARD => {
                self.send(Draft::new(line, cells))
            }
            _ => Ok(()),
        }
    }

    fn inner(self, in_array: bool, is_muted: bool) -> Self {
        let in_object = self.in_object || !in_array;
        Self {
            depth: self.depth + 1,
            in_array,
            in_object,
            is_muted: is_muted || self.is_muted,
            ..self
        }
    }

    /// The line and the number of boards so far.
    fn place(self) -> (u64, u64) {
        (
            self.progress.line.get(),
            self.out.borrow().count + self.progress.held.borrow().len() as u64,
        )
    }

    fn send<E: de::Error>(self, draft: Draft) -> Result<(), E> {
        if self.progress.has_prompt.take() && draft.puzzle.is_full() {
            return self.check(Err(Error::Line(draft.line, CHAT.into())));
        }
        if !self.in_object {
            return self.check(self.flush().and_then(|()| self.out.borrow_mut().push(draft)));
        }
        let line = draft.line;
        self.progress.held.borrow_mut().push(draft);
        if self.progress.held.borrow().len() < MAX_HELD {
            return Ok(());
        }
        if self.under_rules { self.refuse_shared_rules(line) } else { self.check(self.flush()) }
    }

    /// Sends on the boards that are held.
    pub fn flush(self) -> Result {
        let held = self.progress.held.take();
        held.into_iter().try_for_each(|draft| self.out.borrow_mut().push(draft))
    }

    /// Takes back the boards that are held, but for the first `count` of all.
    fn take_back(self, count: u64) {
        let kept = count.saturating_sub(self.out.borrow().count);
        self.progress.held.borrow_mut().truncate(kept as usize);
    }

    fn refuse_shared_rules<T, E: de::Error>(self, line: u64) -> Result<T, E> {
        self.take_back(0);
        self.check(Err(Error::Line(line, SHARED_RULES.into())))
    }

    /// Sends on the boards of a list. In a muted one, the first stays to stand for them all.
    fn send_list<E: de::Error>(self, drafts: &mut Vec<Draft>) -> Result<(), E> {
        if !self.is_muted {
            drafts.drain(..).try_for_each(|draft| self.send(draft))?;
        } else if drafts.len() > 1 {
            drafts.truncate(1);
            drafts[0].fault = Some(Fault::Other(MUTED.into()));
        }
        Ok(())
    }

    /// What an array or object is, now that it has ended. A single board is left for the value
    /// around it, which may have its id or its answer. `count` boards came before it.
    fn close<E: de::Error>(self, count: u64, mut held: Vec<Draft>, bare: Node) -> Result<Node, E> {
        if held.len() > 1 {
            self.send_list(&mut held)?;
        }
        let rest = if self.place().1 > count { Node::Sent } else { bare };
        Ok(held.pop().map_or(rest, |draft| Node::Board(Box::new(draft))))
    }

    fn check<T, E: de::Error>(self, result: Result<T>) -> Result<T, E> {
        result.map_err(|failure| {
            self.progress.failure.set(Some(failure));
            E::custom("stopped")
        })
    }

    fn text<E>(self, text: impl ToString, is_string: bool) -> Result<(u64, Node), E> {
        let (text, Progress { facts, cell_names, .. }) = (text.to_string(), self.progress);
        let is_nothing = text.is_empty() || !is_string && text == "false";
        facts.update(|count| count + u64::from(!is_nothing));
        cell_names.update(|count| count + u64::from(coordinates(&text).is_some()));
        Ok((self.progress.line.get(), Node::Text(text, is_string)))
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_, '_> {
    type Value = (u64, Node);

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        self.progress.run.set(0);
        if self.depth > MAX_DEPTH {
            let why = format!("JSON is nested deeper than the limit of {MAX_DEPTH} levels");
            return self.check(Err(Error::Line(self.place().0, why)));
        }
        self.check(self.out.borrow_mut().pairs.pace())?;
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_, '_> {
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

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let (line, count) = self.place();
        let mut array = Array::new(self.options, self.in_array);
        while let Some((line, node)) = items.next_element_seed(self.inner(true, false))? {
            self.check(array.push(line, node))?;
            self.send_list(&mut array.drafts)?;
        }
        self.check(array.cut_rows(true))?;
        let mut node = self.close(count, array.drafts, Node::Cells(array.cells))?;
        if let Node::Board(only) = &mut node {
            (only.line, only.cue) = (line, Cue::Record);
        }
        Ok((line, node))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let ((line, count), options, mut within) = (self.place(), self.options, self);
        let (mut object, mut rules) = (Object::new(options), RuleMembers::default());
        // The boards up to the last list that is named as one of puzzles.
        let (mut message_keys, mut listed) = (0, count);
        while let Some(name) = members.next_key::<String>()? {
            let key = self.keys.get(&name, options);
            let lists_puzzles = key.is_puzzle || key.field.name.role == Role::Puzzle;
            let is_muted = key.is_note
                || !key.is_puzzle && key.is_answer
                || !lists_puzzles && object.has_puzzle;
            let inner = within.inner(false, is_muted);
            let (facts, cell_names) = (self.progress.facts.get(), self.progress.cell_names.get());
            let before = self.place().1;
            let member = if key.carried.is_none() && !key.may_state_rules {
                members.next_value_seed(inner)?
            } else {
                let (start, mut value) = (self.progress.line.get(), Some(members.next_value()?));
                if let Some((at, value)) = key.carried.zip(value.as_ref()) {
                    object.carry(at, value);
                }
                if key.may_state_rules {
                    value = value.and_then(|value| rules.keep(&name, value));
                    within.under_rules = self.under_rules || rules.has_rules;
                }
                let Some(value) = value else { continue };
                self.progress.line.set(start);
                inner.deserialize(value).map_err(de::Error::custom)?
            };
            if lists_puzzles && self.place().1 > before {
                listed = self.place().1;
            }
            let names_cells =
                matches!(member.1, Node::Cells(_)) && self.progress.cell_names.get() > cell_names;
            match member {
                (_, Node::Bare(inner)) => rules.adopt(inner),
                (_, Node::Cells(_) | Node::Board(_)) if key.is_note => {}
                (line, node) => object.push(&key.field, line, node),
            }
            message_keys += usize::from(name == "role" || name == "content");
            if !key.may_state_rules && self.progress.facts.get() > facts {
                let names_cells = names_cells && !key.is_note;
                rules.pass(key, names_cells);
            }
            if object.fields.len() > MAX_MEMBERS {
                within.inner(false, false).send_list(&mut object.take_all())?;
                listed = self.place().1;
            }
        }
        if let Some(draft) = rules.fpuzzles(line, &object.fields) {
            self.take_back(count);
            return Ok((line, Node::Board(Box::new(Draft { carried: object.carried, ..draft }))));
        }
        // Other lists beside a puzzle are notes on it, whether they come before it or after.
        if object.has_puzzle {
            self.take_back(listed);
        }
        let has_lists = self.place().1 > count;
        if has_lists && rules.has_rules {
            return self.refuse_shared_rules(line);
        }
        let mut drafts = rules.apply(line, self.check(object.finish(line, has_lists))?);
        if message_keys == 2 {
            if options.extracts() && options.answers {
                return self.check(Err(Error::Line(line, CHAT.into())));
            }
            drafts.retain(|draft| draft.puzzle.digits().is_some());
            self.progress.has_prompt.update(|has| has || drafts.is_empty() && !self.is_muted);
        }
        Ok((line, self.close(count, drafts, Node::Bare(rules.kept))?))
    }
}
