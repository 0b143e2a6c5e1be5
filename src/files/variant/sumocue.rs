//! SumoCue's killers: `3x3::k:`, and then for each cell its cage's sum times 256 plus its number.
//! `3x3:d:k:` adds both diagonals.

use super::{
    stated::{Puzzle, Rule, Variant, numbered},
    values::cell_name,
};
use crate::board::{RuleKind, Shape};

pub(super) fn read(text: &str) -> Option<Result<Puzzle, String>> {
    let (head, codes) = text.split_once(":k:")?;
    let (boxes, flags) = head.split_once(':')?;
    Some(killer(boxes.parse().ok()?, flags, codes).map_err(|why| format!("SumoCue's code {why}")))
}

fn killer(shape: Shape, flags: &str, codes: &str) -> Result<Puzzle, String> {
    let mut rules = match flags {
        "" => Vec::new(),
        "d" => [RuleKind::Diagonal, RuleKind::Antidiagonal]
            .map(|kind| Rule::new(kind, Vec::new(), 0))
            .into(),
        _ => return Err(format!("has the unknown flag {:?}", format!("{flags:.20}"))),
    };
    let number = |code: &str| {
        code.parse().map_err(|_| format!("has {:?} for a cell", format!("{code:.20}")))
    };
    let codes: Vec<u32> = codes.split_terminator(':').map(number).collect::<Result<_, _>>()?;
    if codes.len() != shape.cells() {
        return Err(format!("has {} cells, but its board has {}", codes.len(), shape.cells()));
    }
    for cells in Rule::cells_by_number(&numbered(codes.iter().map(|code| code % 256))) {
        let (first, sum_at) = (cells[0], |cell: u32| codes[cell as usize] / 256);
        if sum_at(first) == 0 || cells.iter().any(|&cell| sum_at(cell) != sum_at(first)) {
            let place = cell_name(first as usize, shape.side());
            return Err(format!("does not give one sum to the cage at {place}"));
        }
        rules.push(Rule::new(RuleKind::Cage, cells, sum_at(first)));
    }
    Ok(Puzzle::new(
        vec![0; shape.cells()],
        Variant { shape: Some(shape), ..Variant::of_rules(rules) },
    ))
}
