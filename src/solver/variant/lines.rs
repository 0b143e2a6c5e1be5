//! What the constraints on a whole row or column rule out.

use super::{
    grid::{Dead, Grid},
    model::Model,
    set::{Digits, bits, is_single, lowest, span, up_to},
};

/// Tries each pair of places for the lowest and the highest digit, with each filling.
#[inline(always)]
pub(super) fn sandwich(
    grid: &mut Grid,
    model: &Model,
    cells: &[u8],
    total: i32,
) -> Result<(), Dead> {
    let (side, all) = (cells.len(), model.all);
    let crusts = 1 | 1 << (side - 1);
    let mut line = [0; 16];
    for (digits, &cell) in line.iter_mut().zip(cells) {
        *digits = grid[cell];
    }
    // For a set of digits, the places that can hold one of them.
    let reach = |set: Digits| (0..16).fold(0, |at, i| at | u16::from(line[i] & set != 0) << i);
    let (lows, highs) = (reach(1), reach(1 << (side - 1)));
    let mut possible = [0; 16];
    for size in 0..side - 1 {
        let (rising, falling) = (lows & highs >> (size + 1), highs & lows >> (size + 1));
        if rising | falling == 0 {
            continue;
        }
        for &filling in model.combinations.get(size, total, total) {
            if filling & crusts != 0 {
                continue;
            }
            let rest = all & !crusts & !filling;
            let (inner_places, outer_places) = (reach(filling), reach(rest));
            for start in bits(rising | falling) {
                let end = start + size + 1;
                let inside = span(start as i32 + 2, end as i32);
                let outside = all & !span(start as i32 + 1, end as i32 + 1);
                let held = |places| bits(places).fold(0, |held, place| held | line[place]);
                if inside & !inner_places != 0
                    || outside & !outer_places != 0
                    || filling & !held(inside) != 0
                    || rest & !held(outside) != 0
                {
                    continue;
                }
                let (up, down) = (rising >> start & 1, falling >> start & 1);
                possible[start] |= up | down << (side - 1);
                possible[end] |= down | up << (side - 1);
                bits(inside).for_each(|place| possible[place] |= filling);
                bits(outside).for_each(|place| possible[place] |= rest);
            }
        }
    }
    cells.iter().zip(possible).try_for_each(|(&cell, digits)| grid.keep(cell, digits))
}

/// Walks the line with the highest digit so far, and the counts that it may have been reached by.
pub(super) fn skyline(grid: &mut Grid, cells: &[u8], count: usize) -> Result<(), Dead> {
    let side = cells.len();
    if count > side {
        return Err(Dead);
    }
    // The digits that may come at a place, with the highest after them, and what they add to the count.
    let moves = |place: usize, top: usize| {
        let digits = bits(grid[cells[place]]).map(|bit| bit + 1).filter(move |&it| it != top);
        let moves = digits.map(move |digit| (digit, digit.max(top), u32::from(digit > top)));
        // Different digits need room below the highest.
        moves.filter(move |&(_, top, _)| top > place)
    };
    // For each place and highest digit before it, a bit for each count.
    let (mut reached, mut finishing) = ([[0_u32; 17]; 17], [[0_u32; 17]; 17]);
    (reached[0][0], finishing[side][side]) = (1, 1 << count);
    for place in 0..side {
        for top in 0..=side {
            let counts = reached[place][top];
            moves(place, top)
                .for_each(|(_, next, added)| reached[place + 1][next] |= counts << added);
        }
    }
    let mut possible = [0; 16];
    for place in (0..side).rev() {
        for top in 0..=side {
            for (digit, next, added) in moves(place, top) {
                let counts = finishing[place + 1][next] >> added & reached[place][top];
                finishing[place][top] |= counts;
                possible[place] |= Digits::from(counts != 0) << (digit - 1);
            }
        }
    }
    cells.iter().zip(possible).try_for_each(|(&cell, digits)| grid.keep(cell, digits))
}

/// Tries each first digit, with each set of digits that could follow it.
pub(super) fn leading_sum(
    grid: &mut Grid,
    model: &Model,
    cells: &[u8],
    total: i32,
) -> Result<(), Dead> {
    let fits = |cells: &[u8], set: Digits| {
        set & !grid.union(cells) == 0 && cells.iter().all(|&cell| grid[cell] & set != 0)
    };
    let mut possible = [0; 16];
    for followers in bits(grid[cells[0]]) {
        let (first, rest) = (1 << followers, total - followers as i32 - 1);
        let (inside, outside) = cells[1..].split_at(followers);
        for &set in model.combinations.get(followers, rest, rest) {
            let others = model.all & !first & !set;
            if set & first == 0 && fits(inside, set) && fits(outside, others) {
                possible[0] |= first;
                for (place, possible) in possible.iter_mut().enumerate().skip(1) {
                    *possible |= if place <= followers { set } else { others };
                }
            }
        }
    }
    cells.iter().zip(possible).try_for_each(|(&cell, digits)| grid.keep(cell, digits))
}

/// The indexer's candidates are the places of its digit, and the other way round.
pub(super) fn index(grid: &mut Grid, cells: &[u8], at: usize) -> Result<(), Dead> {
    let (indexer, digit) = (cells[at], 1 << at);
    let places =
        cells.iter().rfold(0, |all, &cell| all << 1 | Digits::from(grid[cell] & digit != 0));
    grid.keep(indexer, places)?;
    for place in bits(up_to(cells.len() as i32) & !grid[indexer]) {
        grid.keep(cells[place], !digit)?;
    }
    if is_single(grid[indexer]) {
        grid.keep(cells[lowest(grid[indexer]) as usize - 1], digit)?;
    }
    Ok(())
}
