//! Regions and rules under the keys of a JSON record, or the columns of a table.

use serde_json::{Map, Value};

use super::{
    cages, foreign, fpuzzles,
    stated::{Rule, Variant, numbered},
    values::{is_empty, list, named_cell, optional, quoted, whole, wholes},
};
use crate::board::{RuleKind, Shape};

/// The keys of a record that say more of its board than the cells.
const KEYS: [&str; 8] =
    ["regions", "rules", "ruleset", "cages", "box_rows", "box_cols", "boxrows", "boxcols"];

/// The API's key for pencilmarks. Other records have it too, for other things.
pub(crate) const CANDIDATES: &str = "candidates";

/// Whether [`read`] reads this key.
pub(crate) fn is_key(key: &str) -> bool {
    let whole_board = RuleKind::ALL.iter().filter(|kind| kind.is_whole_board());
    let mut keys = KEYS.into_iter().chain(whole_board.map(|kind| kind.name()));
    keys.any(|known| known.eq_ignore_ascii_case(key)) || foreign::is_key(key)
}

/// Whether a member makes its record's board another puzzle.
pub(crate) fn states_rules(key: &str, value: &Value) -> bool {
    let says_something = !is_empty(value) && !value.is_number() && !is_in_words(key, value);
    says_something && is_key(key) && !key.to_ascii_lowercase().starts_with("box") && value != "[]"
        || fpuzzles::is_marks(value)
}

fn is_in_words(key: &str, value: &Value) -> bool {
    ["rules", "ruleset", "constraints"].iter().any(|known| known.eq_ignore_ascii_case(key))
        && value.as_str().is_some_and(|text| !text.starts_with(['[', '{']))
}

/// Reads the members of a record whose board has this side. Those whose keys [`is_key`] are enough.
pub(crate) fn read(members: &Map<String, Value>, side: usize) -> Result<Variant, String> {
    let (mut variant, mut box_rows, mut box_cols) = (Variant::default(), 0, 0);
    for (key, value) in members.iter().filter(|(_, value)| !is_empty(value)) {
        let wrong = |why| format!("{key}: {why}");
        match &key.to_ascii_lowercase()[..] {
            _ if is_in_words(key, value) => variant.unread.push(key.clone()),
            "regions" => variant.regions = regions(value).map_err(wrong)?,
            // They come first, so that a rule's position is that in its list.
            "rules" => _ = variant.rules.splice(..0, rules(value, side)?),
            "cages" if !value.is_number() => variant.rules.extend(cages::read(value, side)?),
            "box_rows" | "boxrows" => box_rows = whole(value).map_err(wrong)?,
            "box_cols" | "boxcols" => box_cols = whole(value).map_err(wrong)?,
            CANDIDATES
                if value[0].is_number()
                    && wholes(value).is_ok_and(|it| it.len() == side * side) =>
            {
                let advice = "write pencilmarks as text, with a place for each digit of each cell";
                return Err(wrong(format!("sets of digits as numbers are not read: {advice}")));
            }
            _ if states_rules(key, value) => return Err(foreign::of_key(key)),
            _ => {}
        }
    }
    if (box_rows, box_cols) != (0, 0) {
        variant.shape = Some(Shape::new(box_rows, box_cols).map_err(|error| error.to_string())?);
    }
    Ok(variant)
}

/// A number for each cell, or a string with a symbol for each.
fn regions(value: &Value) -> Result<Vec<u32>, String> {
    match value.as_str() {
        Some(text) => {
            let symbols = text.chars().filter(|symbol| !symbol.is_whitespace());
            Ok(numbered(symbols.take(Shape::MAX_CELLS)))
        }
        None => wholes(value),
    }
}

fn rules(value: &Value, side: usize) -> Result<Vec<Rule>, String> {
    let rules = value.as_array().ok_or("rules: expected a list of objects, each with a kind")?;
    let read =
        |(position, value)| rule(value, side).map_err(|why| format!("rules[{position}]: {why}"));
    rules.iter().enumerate().map(read).collect()
}

fn rule(value: &Value, side: usize) -> Result<Rule, String> {
    let members = value.as_object().ok_or("expected an object with a kind")?;
    let mut rule = Rule::default();
    for (key, value) in members {
        match &key.to_ascii_lowercase()[..] {
            "kind" => rule.kind = kind(value)?,
            "cells" => rule.cells = cells(value, side)?,
            "value" => rule.value = optional(value)?.unwrap_or(0),
            "digits" => rule.digits = wholes(value)?,
            _ => {
                return Err(format!(
                    "unknown field `{key:.20}`: use kind, cells, value and digits"
                ));
            }
        }
    }
    if rule.kind.is_empty() { Err("it has no kind".into()) } else { Ok(rule) }
}

/// A kind in any letter case, as the manual or the contract writes it.
fn kind(value: &Value) -> Result<String, String> {
    let name = value.as_str().ok_or_else(|| format!("{} is not a kind of rule", quoted(value)))?;
    let name = name.trim().to_ascii_lowercase().replace([' ', '-'], "_");
    Ok(name.strip_prefix("rule_kind_").unwrap_or(&name).into())
}

/// A list of numbers from 0 or of names such as `r1c9`, or a string of such names.
fn cells(value: &Value, side: usize) -> Result<Vec<u32>, String> {
    if let Some(names) = value.as_str() {
        let names = names.split([' ', ',']).filter(|name| !name.is_empty());
        return names.map(|name| named_cell(name, side)).collect();
    }
    let cell = |cell: &Value| match cell.as_str() {
        Some(name) if name.contains(char::is_alphabetic) => named_cell(name, side),
        _ => whole(cell),
    };
    list(value)?.iter().map(cell).collect()
}
