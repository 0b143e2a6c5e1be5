//! What the name of a member says of it.

use std::{cell::RefCell, rc::Rc};

use crate::files::{
    read::parser::*,
    variant::{fpuzzles, record},
};

/// Keys whose values may look like boards, but are notes about one.
const NOTES: &[&str] = &["candidates", "conflicts", "history", "moves", "notes", "steps"];
/// The most keys to remember.
const MAX_KNOWN: usize = 64;

pub(super) struct Key {
    /// It has no cells.
    pub field: Field,
    /// The user gave it as the puzzle's.
    pub is_puzzle: bool,
    pub is_answer: bool,
    pub is_note: bool,
    pub may_state_rules: bool,
    /// Its place among the keys to carry.
    pub carried: Option<usize>,
}

/// Records repeat their keys, so each is worked out once.
#[derive(Default)]
pub(super) struct Keys(RefCell<Vec<Rc<Key>>>);

impl Keys {
    pub fn get(&self, text: &str, options: &Options) -> Rc<Key> {
        let mut known = self.0.borrow_mut();
        if let Some(key) = known.iter().find(|key| key.field.key == text) {
            return key.clone();
        }
        let field = Field::new(text, Cells::default());
        let is_puzzle = field.is_in(&options.column);
        let key = Rc::new(Key {
            is_puzzle,
            is_answer: field.name.role == Role::Answer || field.is_in(&options.answer_column),
            is_note: !is_puzzle && NOTES.contains(&text),
            may_state_rules: fpuzzles::is_key(text)
                || record::is_key(text)
                || text == record::CANDIDATES,
            carried: options.carry.iter().position(|name| field.is_in([name])),
            field,
        });
        known.truncate(MAX_KNOWN - 1);
        known.push(key.clone());
        key
    }
}
