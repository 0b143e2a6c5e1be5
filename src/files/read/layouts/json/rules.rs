//! The members of a JSON object that may state rules.

use serde_json::{Map, Value};

use crate::files::{
    read::parser::*,
    variant::{Variant, fpuzzles},
};

/// More keys than any f-puzzles file has.
const MAX_KEYS: usize = 256;

#[derive(Default)]
pub(super) struct RuleMembers {
    pub kept: Map<String, Value>,
    /// The keys whose values went by before it was known that this is an f-puzzles file.
    passed: Vec<String>,
    is_fpuzzles: bool,
}

impl RuleMembers {
    pub fn wants(&self, key: &str) -> bool {
        self.is_fpuzzles || fpuzzles::is_key(key) || Variant::is_key(key)
    }

    /// Keeps a member that it [wants](Self::wants), and says whether it may still be a board.
    pub fn keep(&mut self, key: &str, value: &Value) -> bool {
        self.is_fpuzzles |= key == "grid" && fpuzzles::is_grid(value);
        if self.kept.len() < MAX_KEYS && (key != "grid" || self.is_fpuzzles) {
            self.kept.insert(key.into(), value.clone());
        }
        !self.is_fpuzzles && !Variant::is_key(key) && !fpuzzles::is_marks(value)
    }

    pub fn pass(&mut self, key: String) {
        if self.passed.len() < MAX_KEYS {
            self.passed.push(key);
        }
    }

    /// Takes on the rules of a member that is an object with no board, such as `metadata`.
    pub fn adopt(&mut self, inner: Map<String, Value>) {
        for (key, value) in inner.into_iter().filter(|(key, _)| Variant::is_key(key)) {
            self.kept.entry(key).or_insert(value);
        }
    }

    /// Whether the members so far make the object's board another puzzle.
    pub fn has_rules(&self) -> bool {
        Variant::of_record(&self.kept).ok().is_none_or(|it| it.has_rules())
    }

    /// The object's board, if it is an f-puzzles file.
    pub fn fpuzzles(&mut self, line: u64) -> Option<Draft> {
        self.is_fpuzzles.then(|| {
            self.kept.extend(self.passed.drain(..).map(|key| (key, Value::Bool(true))));
            Draft::of_fpuzzles(line, &self.kept)
        })
    }
}
