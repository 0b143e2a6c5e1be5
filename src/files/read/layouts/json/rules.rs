//! The members of a JSON object that may state rules.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::keys::Key;
use crate::files::{
    read::parser::*,
    variant::{foreign, fpuzzles, record},
};

/// More keys than any f-puzzles file has.
const MAX_KEYS: usize = 256;

/// What a member gets here depends on its key and its value alone, so their order does not matter.
#[derive(Default)]
pub(super) struct RuleMembers {
    pub kept: Map<String, Value>,
    /// The other keys whose values say something.
    others: Vec<Rc<Key>>,
    /// Those of them whose values are lists that name cells.
    unread: Vec<String>,
    is_fpuzzles: bool,
    /// The members so far make the object's board another puzzle.
    pub has_rules: bool,
}

impl RuleMembers {
    /// Keeps a member whose key may state rules. Gives its value back if that may still be a board.
    pub fn keep(&mut self, key: &str, value: Value) -> Option<Value> {
        let is_grid = key == "grid" && fpuzzles::is_grid(&value);
        self.is_fpuzzles |= is_grid;
        self.has_rules |= record::states_rules(key, &value);
        if is_grid || record::is_key(key) || fpuzzles::is_marks(&value) {
            self.kept.insert(key.into(), value);
            return None;
        }
        if key != "grid" {
            self.kept.insert(key.into(), value.clone());
        }
        Some(value)
    }

    /// Notes any other member that says something.
    pub fn pass(&mut self, key: Rc<Key>, names_cells: bool) {
        if self.others.len() < MAX_KEYS {
            self.unread.extend(names_cells.then(|| key.field.key.clone()));
            self.others.push(key);
        }
    }

    /// Takes on the rules of a member that is an object with no board, such as `metadata`.
    pub fn adopt(&mut self, inner: Map<String, Value>) {
        for (key, value) in inner.into_iter().filter(|(key, _)| record::is_key(key)) {
            self.has_rules |= record::states_rules(&key, &value);
            self.kept.entry(key).or_insert(value);
        }
    }

    /// The object's board, if it is an f-puzzles file. Its solution is among its `fields`.
    pub fn fpuzzles(&mut self, line: u64, fields: &[Field]) -> Option<Draft> {
        if !self.is_fpuzzles {
            return None;
        }
        let others = self.others.iter().map(|key| &key.field.key).filter(|key| *key != "solution");
        self.kept.extend(others.map(|key| (key.clone(), Value::Bool(true))));
        let solution = fields.iter().find(|field| field.key == "solution");
        let draft = Draft::of_puzzle(line, fpuzzles::read(&self.kept));
        Some(Draft { answer: solution.map(|field| field.cells.clone()), ..draft })
    }

    /// Gives the object's boards their rules.
    pub fn apply(&mut self, line: u64, drafts: Vec<Draft>) -> Vec<Draft> {
        if drafts.is_empty() && self.others.iter().any(|key| key.field.key == "cells") {
            let named = foreign::of_members(&self.kept);
            return Vec::from_iter(named.map(|why| Draft::damaged(line, Cells::default(), why)));
        }
        if self.kept.is_empty() && self.unread.is_empty() {
            return drafts;
        }
        self.unread.sort();
        let apply = |mut draft: Draft| {
            draft.variant.unread.extend_from_slice(&self.unread);
            draft.with_rules(&self.kept)
        };
        drafts.into_iter().map(apply).collect()
    }
}
