//! Regions and rules under the keys of a JSON record, or the columns of a table.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    fpuzzles,
    stated::{Rule, Variant, is_empty},
};
use crate::board::{RuleKind, Shape};

/// The keys of a record that say more of its board than the cells.
const KEYS: [&str; 4] = ["regions", "rules", "box_rows", "box_cols"];

/// Keys under which other programs keep rules. A board is not the same puzzle without them.
const FOREIGN_KEYS: &[&str] = &[
    "arrows",
    "cages",
    "constraints",
    "killer_cages",
    "killercage",
    "killercages",
    "thermometers",
    "thermos",
];

/// Whether [`read`] reads this key.
pub(crate) fn is_key(key: &str) -> bool {
    let whole_board = RuleKind::ALL.iter().filter(|kind| kind.is_whole_board());
    let mut keys =
        KEYS.iter().chain(FOREIGN_KEYS).copied().chain(whole_board.map(|kind| kind.name()));
    keys.any(|known| known.eq_ignore_ascii_case(key))
}

/// Reads the members of a record, of which those whose keys [`is_key`] are enough.
pub(crate) fn read(members: &Map<String, Value>) -> Result<Variant, String> {
    let (mut variant, mut sides) = (Variant::default(), [0; 2]);
    for (key, value) in members.iter().filter(|(_, value)| !is_empty(value)) {
        let wrong = |error| format!("{key}: {error}");
        match &key.to_ascii_lowercase()[..] {
            "regions" => variant.regions = regions(value).map_err(wrong)?,
            "rules" | "constraints"
                if value.as_str().is_some_and(|text| !text.starts_with(['[', '{'])) =>
            {
                variant.unread.push(key.clone())
            }
            "rules" => variant.rules = rules(value)?,
            "box_rows" => sides[0] = u32::deserialize(value).map_err(wrong)?,
            "box_cols" => sides[1] = u32::deserialize(value).map_err(wrong)?,
            _ if is_key(key) && !value.is_number() || fpuzzles::is_marks(value) => {
                return Err(format!(
                    "the key {key:?} seems to hold rules: list them under \"rules\""
                ));
            }
            _ => {}
        }
    }
    if sides != [0, 0] {
        variant.shape = Some(Shape::new(sides[0], sides[1]).map_err(|error| error.to_string())?);
    }
    Ok(variant)
}

/// A number for each cell, or a string with a symbol for each.
fn regions(value: &Value) -> Result<Vec<u32>, serde_json::Error> {
    match value.as_str() {
        Some(text) => {
            let symbols = text.chars().filter(|symbol| !symbol.is_whitespace());
            Ok(Variant::jigsaw(symbols.take(Shape::MAX_CELLS)).regions)
        }
        None => Vec::deserialize(value),
    }
}

fn rules(value: &Value) -> Result<Vec<Rule>, String> {
    let rules = value.as_array().ok_or("rules: expected a list of objects, each with a kind")?;
    let read = |(position, rule): (usize, &Value)| {
        Rule::deserialize(rule).map_err(|error| format!("rules[{position}]: {error}"))
    };
    rules.iter().enumerate().map(read).collect()
}
