//! A link on each line, from f-puzzles or SudokuPad.

use crate::files::{read::parser::*, variant::link};

pub(super) fn read(line: &str, input: &mut Input<'_>) -> Result<bool> {
    let Some(payload) = link::payload(line) else { return Ok(false) };
    let parse = |json: String| {
        serde_json::from_str(&json).map_err(|error| format!("the link has broken JSON: {error}"))
    };
    let draft = match link::json(payload).and_then(parse) {
        Ok(file) => Draft::of_fpuzzles(input.text.number, &file),
        Err(why) => Draft::damaged(input.text.number, Cells::default(), why),
    };
    input.text.skip(1);
    input.push(draft)
}
