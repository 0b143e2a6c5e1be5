//! Random layouts of regions, each in one piece, and none a rectangle.
//!
//! The board is first cut into blocks along a snake. Neighbouring regions then trade cells.

use super::patch::{Neighbours, any_of};
use crate::{puzzle::random::Random, solver::Set};

/// The trades for each cell of the board. More make thin regions, which few grids fit.
const TRADES_PER_CELL: f32 = 0.5;

/// Each cell's region, numbered in the order of their first cells.
pub(super) fn regions(side: usize, random: &mut Random) -> Vec<u8> {
    let (neighbours, mut regions) = (Neighbours::new(side), blocks(side, random.below(2) == 0));
    let mut trades = (TRADES_PER_CELL * (side * side) as f32) as usize;
    while trades > 0 || regions.iter().any(|&region| is_rectangle(region, side)) {
        let pair = [random.below(side), random.below(side)];
        if let Some(traded) = trade(pair.map(|index| regions[index]), &neighbours, random) {
            [regions[pair[0]], regions[pair[1]]] = traded;
            trades = trades.saturating_sub(1);
        }
    }
    regions.sort_by_key(|region| region.iter().next());
    let mut numbers = vec![0; side * side];
    for (region, number) in regions.into_iter().zip(0..) {
        region.for_each(|cell| numbers[usize::from(cell)] = number);
    }
    numbers
}

/// Walks strips of a few rows, up and down each column, and turns at the end of a strip.
fn blocks(side: usize, is_transposed: bool) -> Vec<Set> {
    let (height, mut walk) = (side.isqrt(), Vec::new());
    for (strip, top) in (0..side).step_by(height).enumerate() {
        for step in 0..side {
            let column = if strip % 2 == 0 { step } else { side - 1 - step };
            let rows = top..side.min(top + height);
            let cell =
                |row: usize| if is_transposed { column * side + row } else { row * side + column };
            walk.extend(rows.map(|row| cell(row) as u8));
        }
    }
    walk.chunks(side).map(Set::of).collect()
}

/// Two regions after each has given the other a cell, if both stay in one piece.
fn trade([a, b]: [Set; 2], neighbours: &Neighbours, random: &mut Random) -> Option<[Set; 2]> {
    let from_a = Set::only(any_of(neighbours.around(b) & a, random)?);
    let from_b = Set::only(any_of(neighbours.around(a - from_a) & b, random)?);
    let traded = [(a - from_a) | from_b, (b - from_b) | from_a];
    traded.iter().all(|&region| neighbours.is_one_piece(region)).then_some(traded)
}

fn is_rectangle(region: Set, side: usize) -> bool {
    let lines =
        |line: fn(u8, u8) -> u8| region.iter().map(|cell| line(cell, side as u8)).collect::<Set>();
    lines(|cell, side| cell / side).len() * lines(|cell, side| cell % side).len() == region.len()
}
