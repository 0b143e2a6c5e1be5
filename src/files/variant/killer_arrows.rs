//! A 9x9 killer with a character for each cell: its cage's sum, or an arrow to another cell of its
//! cage.

use super::{
    stated::{Puzzle, Rule, Variant, numbered},
    values::cell_name,
};
use crate::board::RuleKind;

const SIDE: usize = 9;
const CELLS: usize = SIDE * SIDE;

/// The characters of the sums from 0 to 45.
const SUMS: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghij";

/// The rows down and the columns across that an arrow points.
fn direction(symbol: u8) -> Option<(isize, isize)> {
    Some(match symbol {
        b'<' => (0, -1),
        b'^' => (-1, 0),
        b'>' => (0, 1),
        b'v' => (1, 0),
        b'`' => (-1, -1),
        b'\'' => (-1, 1),
        b',' => (1, -1),
        b'.' => (1, 1),
        _ => return None,
    })
}

/// Dots are a classic board's blanks, so the test is for as many arrows left or up as there are rows.
pub(super) fn read(text: &str) -> Option<Result<Puzzle, String>> {
    let symbols: &[u8; CELLS] = text.as_bytes().try_into().ok()?;
    let is_killer = symbols.iter().filter(|symbol| matches!(symbol, b'<' | b'^')).count() >= SIDE;
    is_killer.then(|| killer(symbols))
}

fn killer(symbols: &[u8; CELLS]) -> Result<Puzzle, String> {
    let heads = (0..CELLS).map(|cell| head(symbols, cell)).collect::<Result<Vec<_>, _>>()?;
    let cage = |cells: Vec<u32>| {
        let head = heads[cells[0] as usize];
        match SUMS.iter().position(|&sum| sum == symbols[head]) {
            Some(sum @ 1..) => Ok(Rule::new(RuleKind::Cage, cells, sum as u32)),
            _ => Err(format!(
                "the killer has neither a sum nor an arrow at {}",
                cell_name(head, SIDE)
            )),
        }
    };
    let cages = Rule::cells_by_number(&numbered(&heads)).into_iter().map(cage);
    Ok(Puzzle::new(vec![0; CELLS], Variant::of_rules(cages.collect::<Result<_, _>>()?)))
}

/// The cell that the arrows lead to.
fn head(symbols: &[u8; CELLS], start: usize) -> Result<usize, String> {
    let step = |line: usize, by: isize| line.checked_add_signed(by).filter(|&line| line < SIDE);
    let mut cell = start;
    for _ in 0..CELLS {
        let Some((down, across)) = direction(symbols[cell]) else { return Ok(cell) };
        let (Some(row), Some(column)) = (step(cell / SIDE, down), step(cell % SIDE, across)) else {
            return Err(format!(
                "the killer's arrow at {} leaves the board",
                cell_name(cell, SIDE)
            ));
        };
        cell = row * SIDE + column;
    }
    Err(format!("the killer's arrows from {} go round in a circle", cell_name(start, SIDE)))
}
