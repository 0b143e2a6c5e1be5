//! The search for each technique. Each one assumes that no easier technique helps.

use super::{Candidate, Grid, House, Pattern, Technique, pattern};
use crate::board::{Shape, Unit, digits};

/// The first use of `technique` that places or removes something. A technique that works within
/// one house looks only at those in `unchecked`, and takes out the ones where it finds nothing.
pub(super) fn pattern(grid: &Grid, technique: Technique, unchecked: &mut u128) -> Option<Pattern> {
    match technique {
        Technique::NakedSingle => naked_single(grid),
        Technique::HiddenSingle => by_house(unchecked, |house| hidden_single(grid, house)),
        Technique::LockedCandidates => by_house(unchecked, |house| locked(grid, house)),
        Technique::NakedPair => by_house(unchecked, |house| naked::<2>(grid, house)),
        Technique::HiddenPair => by_house(unchecked, |house| hidden::<2>(grid, house)),
        Technique::NakedTriple => by_house(unchecked, |house| naked::<3>(grid, house)),
        Technique::HiddenTriple => by_house(unchecked, |house| hidden::<3>(grid, house)),
        Technique::NakedQuad => by_house(unchecked, |house| naked::<4>(grid, house)),
        Technique::HiddenQuad => by_house(unchecked, |house| hidden::<4>(grid, house)),
        Technique::XWing => fish::<2>(grid),
        Technique::Swordfish => fish::<3>(grid),
        Technique::Jellyfish => fish::<4>(grid),
        Technique::XyWing => wing::<2>(grid),
        Technique::XyzWing => wing::<3>(grid),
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
    digits(grid.missing(base)).find_map(|digit| {
        let first = grid.cells_for(base, digit).next()?;
        let strays =
            |house, other| grid.places_for(house, digit) & grid.layout.outside(house, other);
        let mut covers = grid.layout.addresses[first].houses.into_iter();
        let cover =
            covers.find(|&cover| (strays(base, cover) == 0) & (strays(cover, base) != 0))?;
        Some(Pattern::Locked { digit, base, cover })
    })
}

fn naked<const SIZE: u32>(grid: &Grid, house: House) -> Option<Pattern> {
    let candidates = |position| grid.candidates(grid.layout.cell(house, position));
    let (positions, digits) = closed::<SIZE>(grid, grid.missing(house).count_ones(), candidates)?;
    Some(Pattern::Naked { house, positions, digits })
}

fn hidden<const SIZE: u32>(grid: &Grid, house: House) -> Option<Pattern> {
    let places = |digit| grid.places(house)[digit];
    let (digits, positions) = closed::<SIZE>(grid, grid.missing(house).count_ones(), places)?;
    Some(Pattern::Hidden { house, positions, digits })
}

fn fish<const SIZE: u32>(grid: &Grid) -> Option<Pattern> {
    digits(grid.shape().all_digits()).find_map(|digit| {
        [Unit::Row, Unit::Column].into_iter().find_map(|unit| {
            let places = |line| grid.places_for(House::new(unit, line), digit);
            let open = (0..grid.shape().side()).filter(|&line| places(line) != 0).count();
            let (bases, covers) = closed::<SIZE>(grid, open as u32, places)?;
            Some(Pattern::Fish { digit, unit, bases, covers })
        })
    })
}

/// A wing whose pivot has `SIZE` candidates.
fn wing<const SIZE: u32>(grid: &Grid) -> Option<Pattern> {
    let pivots =
        (0..grid.shape().cells()).filter(|&cell| grid.candidates(cell).count_ones() == SIZE);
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
                if own != if SIZE == 2 { a ^ b } else { a | b } {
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

/// Among one `set` for each index below the board's side, of which `open` are not empty, finds
/// `SIZE` that have only `SIZE` members between them, one of which is in some other set too.
/// Returns their indices and their union.
///
/// Naked subsets, hidden subsets and fish are all this pattern: in the candidates of a house's
/// cells, in the places of a house's digits, and in the places of one digit on parallel lines.
#[inline]
fn closed<const SIZE: u32>(
    grid: &Grid,
    open: u32,
    set: impl Fn(usize) -> u32,
) -> Option<(u32, u32)> {
    // With fewer, the other sets form a smaller pattern that removes the same candidates.
    if open < 2 * SIZE {
        return None;
    }
    let mut sets = [0; Shape::MAX_SIDE];
    let sets = &mut sets[..grid.shape().side()];
    sets.iter_mut().enumerate().for_each(|(index, slot)| *slot = set(index));
    extend::<SIZE>(sets, select(sets, |set| set != 0 && at_most(SIZE, set)), 0, 0)
}

/// Completes the sets `chosen` so far from `options`.
fn extend<const SIZE: u32>(
    sets: &[u32],
    mut options: u32,
    chosen: u32,
    union: u32,
) -> Option<(u32, u32)> {
    if !at_most(SIZE - 1, chosen) {
        return (select(sets, |set| set & union != 0) != chosen).then_some((chosen, union));
    }
    while !at_most(SIZE - 1, chosen | options) {
        let index = options.trailing_zeros();
        options &= options - 1;
        let union = union | sets[index as usize];
        if at_most(SIZE, union)
            && let Some(found) = extend::<SIZE>(sets, options, chosen | 1 << index, union)
        {
            return Some(found);
        }
    }
    None
}

/// Whether a set has at most `count` members. The portable build has no instruction to count them.
#[inline]
fn at_most(count: u32, set: u32) -> bool {
    (0..count).fold(set, |set, _| set & set.wrapping_sub(1)) == 0
}

/// The indices of the sets that pass `test`.
#[inline]
fn select(sets: &[u32], test: impl Fn(u32) -> bool) -> u32 {
    sets.iter().rfold(0, |indices, &set| indices << 1 | u32::from(test(set)))
}
