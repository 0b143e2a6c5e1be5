//! Two [sized](super::sized) grids, of which the second names each cell's region or cage. The first
//! has a jigsaw's clues, or a killer's sums.

use super::{
    jigsaw, sized,
    stated::{Puzzle, Rule, Variant, numbered},
    values::cell_name,
};
use crate::board::RuleKind;

pub(super) fn read(text: &str) -> Option<Result<Puzzle, String>> {
    let (side, words) = sized::words(text, 2)?;
    let (first, names) = words.split_at(side * side);
    if !is_map(names, side) {
        return None;
    }
    Some(match jigsaw::of_names(names) {
        Some(regions) => sized::clues(first, side).map(|cells| Puzzle::new(cells, regions)),
        None => killer(first, names, side),
    })
}

/// Whether a grid has no blank, and at least `side` pairs of neighbours with one name. A solution
/// has none, and a puzzle only its zeros.
fn is_map(names: &[&str], side: usize) -> bool {
    let beside = names.chunks(side).flat_map(|row| row.iter().zip(&row[1..]));
    let below = names.iter().zip(&names[side..]);
    let joined = beside.chain(below).filter(|(one, other)| one == other && **one != "0");
    joined.count() >= side && !names.iter().any(|name| matches!(*name, "-" | "." | "_" | "*" | "x"))
}

fn killer(sums: &[&str], names: &[&str], side: usize) -> Result<Puzzle, String> {
    let cage = |cells: Vec<u32>| {
        let numbers = cells.iter().map(|&cell| sized::number(sums[cell as usize]));
        match numbers.filter(|&number| number != Some(0)).collect::<Vec<_>>()[..] {
            [Some(sum)] => Ok(Rule::new(RuleKind::Cage, cells, sum)),
            _ => Err(format!(
                "the second grid has neither {side} regions of {side} cells, nor cages with one \
                 sum each: see the one at {}",
                cell_name(cells[0] as usize, side)
            )),
        }
    };
    let cages = Rule::cells_by_number(&numbered(names)).into_iter().map(cage);
    Ok(Puzzle::new(vec![0; side * side], Variant::of_rules(cages.collect::<Result<_, _>>()?)))
}
