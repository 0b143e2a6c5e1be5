//! A killer's cages under the key `cages`: each has a sum, and its cells as `[row, column]` or by name.

use serde_json::Value;

use super::{
    stated::Rule,
    values::{list, named_cell, quoted, whole, wholes},
};
use crate::board::RuleKind;

const SUM_KEYS: [&str; 4] = ["sum", "total", "value", "target"];

/// Keys of a cage that say nothing of its digits.
const INERT_KEYS: [&str; 4] = ["id", "name", "color", "colour"];

pub(super) fn read(cages: &Value, side: usize) -> Result<Vec<Rule>, String> {
    let cages = list(cages).map_err(|why| format!("cages: {why}"))?;
    let first_line = first_line(cages, side);
    let read = |(position, cage)| {
        read_cage(cage, &first_line, side).map_err(|why| format!("cages[{position}]: {why}"))
    };
    cages.iter().enumerate().map(read).collect()
}

fn read_cage(cage: &Value, first_line: &Result<u32, String>, side: usize) -> Result<Rule, String> {
    let members = cage.as_object().ok_or("expected an object with cells and a sum")?;
    let mut sums = Vec::new();
    for (key, value) in members {
        if SUM_KEYS.contains(&key.as_str()) {
            sums.push(whole(value)?);
        } else if key != "cells" && !INERT_KEYS.contains(&key.as_str()) {
            return Err(format!("the key {:?} is not known", format!("{key:.20}")));
        }
    }
    let [sum] = sums[..] else { return Err("expected one sum, under \"sum\"".into()) };
    let cell = |cell: &Value| match (cell.as_str(), wholes(cell).as_deref()) {
        (Some(name), _) => named_cell(name, side),
        (_, Ok(&[row, column])) => {
            let shift = 1 - u64::from(first_line.clone()?);
            named_cell(&format!("R{}C{}", u64::from(row) + shift, u64::from(column) + shift), side)
        }
        _ => Err(format!("{} is not a cell such as [0, 8] or \"r1c9\"", quoted(cell))),
    };
    let cells = list(&cage["cells"])?.iter().map(cell).collect::<Result<_, _>>()?;
    Ok(Rule::new(RuleKind::Cage, cells, sum))
}

/// The number of the first row and column, which shows if a cage lies at an edge that has a number
/// in only one way of counting.
fn first_line(cages: &[Value], side: usize) -> Result<u32, String> {
    let cells = cages.iter().filter_map(|cage| cage["cells"].as_array()).flatten();
    let lines: Vec<u32> = cells.filter_map(|cell| wholes(cell).ok()).flatten().collect();
    match (lines.contains(&0), lines.contains(&(side as u32))) {
        (true, false) => Ok(0),
        (false, true) => Ok(1),
        _ => {
            Err("do its rows and columns count from 0 or from 1? Name each cell, as in \"r1c9\""
                .into())
        }
    }
}
