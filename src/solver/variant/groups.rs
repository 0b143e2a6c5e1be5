//! What follows for a group of cells that all differ.

use super::{
    grid::{Dead, Grid},
    model::Model,
    set::{Digits, bits, is_single},
};

/// Places each of the `required` digits that only one of the cells can hold.
#[inline(always)]
pub(super) fn hidden_singles(grid: &mut Grid, cells: &[u8], required: Digits) -> Result<(), Dead> {
    let (mut once, mut twice, mut placed) = (0, 0, 0);
    for &cell in cells {
        twice |= once & grid[cell];
        once |= grid[cell];
        placed |= if is_single(grid[cell]) { grid[cell] } else { 0 };
    }
    if required & !once != 0 {
        return Err(Dead);
    }
    let hidden = required & !twice & !placed;
    if hidden != 0 {
        for &cell in cells {
            match grid[cell] & hidden {
                0 => {}
                digit if is_single(digit) => grid.keep(cell, digit)?,
                _ => return Err(Dead),
            }
        }
    }
    Ok(())
}

/// The cells hold each of the `required` digits, so a cell that sees all of a digit's places
/// cannot hold it.
#[inline(always)]
pub(super) fn require(
    grid: &mut Grid,
    model: &Model,
    cells: &[u8],
    required: Digits,
) -> Result<(), Dead> {
    if required == 0 {
        return Ok(());
    }
    hidden_singles(grid, cells, required)?;
    for bit in bits(required) {
        let places = cells.iter().filter(|&&cell| grid[cell] >> bit & 1 != 0);
        let seeing = places.fold(grid.places[bit], |seeing, &cell| seeing & model.peers(cell));
        grid.clear(seeing, bit)?;
    }
    Ok(())
}

/// Cells that all differ hold one of `sets`, each of which has a digit for every cell, and they hold
/// the digits of `held`. Each set has a vector lane, in which its hidden and naked singles are placed.
#[inline(always)]
pub(super) fn one_of(
    grid: &mut Grid,
    model: &Model,
    cells: &[u8],
    sets: &[Digits],
    held: Digits,
) -> Result<(), Dead> {
    const LANES: usize = 16;
    type Lanes = [Digits; LANES];
    let mask = |is: bool| if is { Digits::MAX } else { 0 };
    let (mut union, mut twice, mut placed) = (0, 0, 0);
    for &cell in cells {
        twice |= union & grid[cell];
        union |= grid[cell];
        placed |= if is_single(grid[cell]) { grid[cell] } else { 0 };
    }
    let mut possible = [0; 16];
    let mut required = union;
    let mut within = [[0; LANES]; 16];
    for chunk in sets.chunks(LANES) {
        let mut sets: Lanes = [0; LANES];
        sets[..chunk.len()].copy_from_slice(chunk);
        let mut singles: Lanes = [0; LANES];
        let mut fails: Lanes = sets.map(|set| held & !set);
        for (&cell, within) in cells.iter().zip(&mut within) {
            let digits = grid[cell];
            for i in 0..LANES {
                let (any, own) = (sets[i] & digits, sets[i] & digits & !twice);
                within[i] = own | any & mask(own == 0);
                let single = within[i] & mask(is_single(within[i]));
                fails[i] |= singles[i] & single | own & !single;
                singles[i] |= single;
            }
        }
        let mut covered: Lanes = [0; LANES];
        for within in &mut within[..cells.len()] {
            for i in 0..LANES {
                within[i] &= !singles[i] | mask(is_single(within[i]));
                fails[i] |= mask(within[i] == 0);
                covered[i] |= within[i];
            }
        }
        let fits: Lanes = std::array::from_fn(|i| mask(fails[i] | sets[i] ^ covered[i] == 0));
        required &= (0..LANES).fold(Digits::MAX, |all, i| all & (sets[i] | !fits[i]));
        for (possible, within) in possible.iter_mut().zip(&within[..cells.len()]) {
            *possible |= (0..LANES).fold(0, |any, i| any | within[i] & fits[i]);
        }
    }
    cells.iter().zip(possible).try_for_each(|(&cell, digits)| grid.keep(cell, digits))?;
    require(grid, model, cells, required & !placed)
}
