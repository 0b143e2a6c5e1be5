//! The members of a JSON object that may state rules.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::keys::Key;
use crate::files::{
    read::parser::*,
    variant::{fpuzzles, record},
};

/// More keys than any f-puzzles file has.
const MAX_KEYS: usize = 256;

#[derive(Default)]
pub(super) struct RuleMembers {
    pub kept: Map<String, Value>,
    /// The keys whose values went by before it was known that this is an f-puzzles file.
    passed: Vec<Rc<Key>>,
    is_fpuzzles: bool,
}

impl RuleMembers {
    pub fn wants(&self, key: &Key) -> bool {
        self.is_fpuzzles || key.may_state_rules
    }

    /// Keeps a member that it [wants](Self::wants), and says whether it may still be a board.
    pub fn keep(&mut self, key: &str, value: &Value) -> bool {
        self.is_fpuzzles |= key == "grid" && fpuzzles::is_grid(value);
        if self.kept.len() < MAX_KEYS && (key != "grid" || self.is_fpuzzles) {
            self.kept.insert(key.into(), value.clone());
        }
        !self.is_fpuzzles && !record::is_key(key) && !fpuzzles::is_marks(value)
    }

    pub fn pass(&mut self, key: Rc<Key>) {
        if self.passed.len() < MAX_KEYS {
            self.passed.push(key);
        }
    }

    /// Takes on the rules of a member that is an object with no board, such as `metadata`.
    pub fn adopt(&mut self, inner: Map<String, Value>) {
        for (key, value) in inner.into_iter().filter(|(key, _)| record::is_key(key)) {
            self.kept.entry(key).or_insert(value);
        }
    }

    /// Whether the members so far make the object's board another puzzle.
    pub fn has_rules(&self) -> bool {
        record::read(&self.kept).ok().is_none_or(|it| it.has_rules())
    }

    /// The object's board, if it is an f-puzzles file.
    pub fn fpuzzles(&mut self, line: u64) -> Option<Draft> {
        if !self.is_fpuzzles {
            return None;
        }
        self.kept.extend(self.passed.iter().map(|key| (key.field.key.clone(), Value::Bool(true))));
        Some(Draft::of_fpuzzles(line, &self.kept))
    }
}
