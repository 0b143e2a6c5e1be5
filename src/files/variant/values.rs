//! Numbers and cells in JSON, as people and spreadsheets write them.

use serde_json::Value;

/// Whether a value says nothing.
pub(crate) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_empty),
        Value::Object(members) => members.values().all(is_empty),
        Value::Bool(true) | Value::Number(_) => false,
    }
}

/// A whole number, which may be written as `16`, `16.0` or `"16"`.
pub(super) fn whole(value: &Value) -> Result<u32, String> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    match number {
        Some(number) if f64::from(number as u32) == number => Ok(number as u32),
        _ => Err(format!("the value {} is not a whole number", quoted(value))),
    }
}

/// The same, or nothing.
pub(super) fn optional(value: &Value) -> Result<Option<u32>, String> {
    if is_empty(value) { Ok(None) } else { whole(value).map(Some) }
}

pub(super) fn list(value: &Value) -> Result<&[Value], String> {
    match value {
        Value::Array(items) => Ok(items),
        Value::Null => Ok(&[]),
        other => Err(format!("{} is not a list", quoted(other))),
    }
}

pub(super) fn wholes(value: &Value) -> Result<Vec<u32>, String> {
    list(value)?.iter().map(whole).collect()
}

/// The start of a value, for a message.
pub(super) fn quoted(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    format!("{:?}", format!("{text:.20}"))
}

/// The row and the column, from 1, of a name such as `r1c9` in either case.
pub(crate) fn coordinates(name: &str) -> Option<(u32, u32)> {
    let (row, column) = name.trim().strip_prefix(['R', 'r'])?.split_once(['C', 'c'])?;
    row.parse().ok().zip(column.parse().ok())
}

/// The number of the cell that has such a name.
pub(super) fn named_cell(name: &str, side: usize) -> Result<u32, String> {
    let unknown = || format!("{:?} is not a cell such as R1C9", format!("{name:.20}"));
    let (row, column) = coordinates(name).ok_or_else(unknown)?;
    let lines = 1..=side as u32;
    if lines.contains(&row) && lines.contains(&column) {
        Ok((row - 1) * side as u32 + column - 1)
    } else {
        Err(format!("R{row}C{column} is off the board"))
    }
}

pub(super) fn cell_name(cell: usize, side: usize) -> String {
    format!("R{}C{}", cell / side + 1, cell % side + 1)
}
