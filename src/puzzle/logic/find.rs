//! The search for each technique. Each one assumes that no easier technique helps.

use super::{Candidate, Grid, House, Pattern, Technique, members, pattern};
use crate::board::{Shape, Unit, digits};

/// The first use of `technique` that places or removes something. A technique that works within
/// one house looks only at those in `unchecked`, and takes out the ones where it finds nothing.
pub(super) fn pattern(grid: &Grid, technique: Technique, unchecked: &mut u128) -> Option<Pattern> {
    match technique {
        Technique::NakedSingle => naked_single(grid),
        Technique::HiddenSingle => by_house(unchecked, |house| hidden_single(grid, house)),
        Technique::LockedCandidates => by_house(unchecked, |house| locked(grid, house)),
        Technique::NakedPair => by_house(unchecked, |house| naked(grid, house, 2)),
        Technique::HiddenPair => by_house(unchecked, |house| hidden(grid, house, 2)),
        Technique::NakedTriple => by_house(unchecked, |house| naked(grid, house, 3)),
        Technique::HiddenTriple => by_house(unchecked, |house| hidden(grid, house, 3)),
        Technique::NakedQuad => by_house(unchecked, |house| naked(grid, house, 4)),
        Technique::HiddenQuad => by_house(unchecked, |house| hidden(grid, house, 4)),
        Technique::XWing => fish(grid, 2),
        Technique::Swordfish => fish(grid, 3),
        Technique::Jellyfish => fish(grid, 4),
        Technique::XyWing => wing(grid, 2),
        Technique::XyzWing => wing(grid, 3),
    }
}

fn by_house(unchecked: &mut u128, find: impl Fn(House) -> Option<Pattern>) -> Option<Pattern> {
    loop {
        if let Some(pattern) = find(House::first(*unchecked)?) {
            return Some(pattern);
        }
        *unchecked &= *unchecked - 1;
    }
}

#[inline]
pub(super) fn naked_single(grid: &Grid) -> Option<Pattern> {
    let cell = grid.first_single()?;
    let digit = digits(grid.candidates(cell)).next()?;
    Some(Pattern::NakedSingle(Candidate { cell, digit }))
}

fn hidden_single(grid: &Grid, house: House) -> Option<Pattern> {
    let digit = digits(select(grid.places(house), u32::is_power_of_two)).next()?;
    let cell = grid.cells_for(house, digit).next()?;
    Some(Pattern::HiddenSingle(Candidate { cell, digit }, house))
}

fn locked(grid: &Grid, base: House) -> Option<Pattern> {
    digits(select(grid.places(base), |places| places != 0)).find_map(|digit| {
        let houses = grid.cells_for(base, digit).map(|cell| grid.layout.addresses[cell].set);
        let cover = House::first(houses.fold(!(1 << base.id()), |shared, set| shared & set))?;
        pattern::outside(grid, digit, base, cover).next()?;
        Some(Pattern::Locked { digit, base, cover })
    })
}

fn naked(grid: &Grid, house: House, size: u32) -> Option<Pattern> {
    let candidates = |position| grid.candidates(grid.layout.cell(house, position));
    let (positions, digits) = closed_among(grid, candidates, size)?;
    Some(Pattern::Naked { house, positions, digits })
}

fn hidden(grid: &Grid, house: House, size: u32) -> Option<Pattern> {
    let (digits, positions) = closed(grid.places(house), size)?;
    Some(Pattern::Hidden { house, positions, digits })
}

fn fish(grid: &Grid, size: u32) -> Option<Pattern> {
    digits(grid.shape().all_digits()).find_map(|digit| {
        [Unit::Row, Unit::Column].into_iter().find_map(|unit| {
            let places = |line| grid.places(House::new(unit, line))[usize::from(digit) - 1];
            let (bases, covers) = closed_among(grid, places, size)?;
            Some(Pattern::Fish { digit, unit, bases, covers })
        })
    })
}

/// A wing whose pivot has `size` candidates.
fn wing(grid: &Grid, size: u32) -> Option<Pattern> {
    let pivots =
        (0..grid.shape().cells()).filter(|&cell| grid.candidates(cell).count_ones() == size);
    let mut pincers = Vec::new();
    for pivot in pivots {
        let own = grid.candidates(pivot);
        // A pincer that shares two digits with the pivot is listed twice, which does no harm.
        let peers = digits(own).flat_map(|digit| grid.peers_for(pivot, digit));
        pincers.clear();
        peers
            .filter(|&cell| grid.candidates(cell).count_ones() == 2)
            .for_each(|cell| pincers.push(cell));
        for (i, &first) in pincers.iter().enumerate() {
            for &second in &pincers[i + 1..] {
                let (a, b) = (grid.candidates(first), grid.candidates(second));
                if own != if size == 2 { a ^ b } else { a | b } {
                    continue;
                }
                let (digit, pincers) = (digits(a & b).next()?, [first, second]);
                if pattern::in_sight(grid, digit, pivot, pincers).next().is_some() {
                    return Some(Pattern::Wing { digit, pivot, pincers });
                }
            }
        }
    }
    None
}

/// [`closed`], on one set for each index below the board's side.
fn closed_among(grid: &Grid, set: impl Fn(usize) -> u32, size: u32) -> Option<(u32, u32)> {
    let mut sets = [0; Shape::MAX_SIDE];
    let sets = &mut sets[..grid.shape().side()];
    sets.iter_mut().enumerate().for_each(|(index, slot)| *slot = set(index));
    closed(sets, size)
}

/// Finds `size` of the `sets` that have only `size` members between them, one of which is in some
/// other set too. Returns their indices and their union.
///
/// Naked subsets, hidden subsets and fish are all this pattern: in the candidates of a house's
/// cells, in the places of a house's digits, and in the places of one digit on parallel lines.
fn closed(sets: &[u32], size: u32) -> Option<(u32, u32)> {
    let open = select(sets, |set| set != 0);
    // With fewer, the other sets form a smaller pattern that removes the same candidates.
    if open.count_ones() < 2 * size {
        return None;
    }
    let small = open & select(sets, |set| set.count_ones() <= size);
    extend(sets, size, small, 0, 0)
}

/// Completes the sets `chosen` so far from `options`.
fn extend(
    sets: &[u32],
    size: u32,
    mut options: u32,
    chosen: u32,
    union: u32,
) -> Option<(u32, u32)> {
    let missing = size - chosen.count_ones();
    if missing == 0 {
        return (select(sets, |set| set & union != 0) != chosen).then_some((chosen, union));
    }
    let starts = options.count_ones().saturating_sub(missing - 1);
    members(options).take(starts as usize).find_map(|index| {
        options &= options - 1;
        let union = Some(union | sets[index]).filter(|union| union.count_ones() <= size)?;
        extend(sets, size, options, chosen | 1 << index, union)
    })
}

/// The indices of the sets that pass `test`.
#[inline]
fn select(sets: &[u32], test: impl Fn(u32) -> bool) -> u32 {
    sets.iter().rfold(0, |indices, &set| indices << 1 | u32::from(test(set)))
}
