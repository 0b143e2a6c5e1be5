//! Aligned exclusion: two or three cells cannot take digits that would empty a cell that sees them
//! all, which is their *excluder*.

use super::{Candidate, Deduction, Finding, Grid, Technique, members};

/// A set of cells. Boards that have more are left to the chains, which find all that this does.
type Cells = u128;

/// The first exclusion among `size` cells.
pub(super) fn exclusion(grid: &Grid, size: usize) -> Option<Deduction> {
    let count = Some(grid.shape().cells()).filter(|&cells| cells <= Cells::BITS as usize)?;
    let mut excluders: Vec<Cells> = vec![0; count];
    for small in
        (0..count).filter(|&cell| (2..=size as u32).contains(&grid.candidates(cell).count_ones()))
    {
        for peer in grid.layout.peers(small).filter(|&peer| grid.candidates(peer) != 0) {
            excluders[peer] |= 1 << small;
        }
    }
    let are_several = |cells: Cells| cells & cells.wrapping_sub(1) != 0;
    let bases: Vec<_> = (0..count).filter(|&cell| are_several(excluders[cell])).collect();
    for (place, &second) in bases.iter().enumerate() {
        for &first in &bases[..place] {
            let common = excluders[first] & excluders[second];
            if !are_several(common) {
                continue;
            }
            let found = if size == 2 {
                exclude(grid, &[first, second], common)
            } else {
                let thirds = (excluders[first] | excluders[second]) & !(1 << first | 1 << second);
                let thirds = each(thirds).filter(|&third| are_several(common & excluders[third]));
                let found = thirds.filter_map(|third| {
                    exclude(grid, &[first, second, third], common & excluders[third])
                });
                let peers = || grid.layout.peers(first).chain(grid.layout.peers(second));
                found.min_by_key(|found| peers().position(|peer| peer == found.cells[2]))
            };
            if found.is_some() {
                return found;
            }
        }
    }
    None
}

fn exclude(grid: &Grid, base: &[usize], excluders: Cells) -> Option<Deduction> {
    let offered = base.iter().fold(0, |all, &cell| all | grid.candidates(cell));
    let (mut sets, mut count) = ([0; Cells::BITS as usize / 4], 0);
    for set in each(excluders).map(|cell| grid.candidates(cell)).filter(|set| set & !offered == 0) {
        sets[count] = set;
        count += 1;
    }
    let sets = Some(&sets[..count]).filter(|sets| !sets.is_empty())?;

    // A pair is a triplet whose third cell has one digit that no board has.
    let candidates = |at: usize| base.get(at).map_or(1 << 31, |&cell| grid.candidates(cell));
    let clash = |a: usize, b: usize| match base.get(b) {
        Some(&cell) if grid.layout.sees(base[a], cell) => u32::MAX,
        _ => 0,
    };
    let (first_second, first_third, second_third) = (clash(0, 1), clash(0, 2), clash(1, 2));
    let mut survivors = [0; 3];
    for a in members(candidates(0)).map(|digit| 1 << digit) {
        for b in members(candidates(1) & !(a & first_second)).map(|digit| 1 << digit) {
            let mut thirds = candidates(2) & !(a & first_third) & !(b & second_third);
            for left in sets.iter().map(|set| set & !(a | b)) {
                thirds &= if left == 0 {
                    0
                } else if left.is_power_of_two() {
                    !left
                } else {
                    u32::MAX
                };
            }
            if thirds != 0 {
                survivors = [survivors[0] | a, survivors[1] | b, survivors[2] | thirds];
            }
        }
    }
    let removals =
        base.iter().zip(survivors).flat_map(|(&cell, survivors)| grid.within(cell, !survivors));
    let removals =
        Some(removals.collect::<Vec<Candidate>>()).filter(|removals| !removals.is_empty())?;
    let (technique, tenths) = if base.len() == 2 {
        (Technique::AlignedPair, 62)
    } else {
        (Technique::AlignedTriplet, 75)
    };
    let in_play = each(excluders).filter(|&cell| grid.candidates(cell) & !offered == 0);
    let cells = base.iter().copied().chain(in_play).collect();
    Deduction::removing(technique, tenths, Finding::Aligned { size: base.len() }, cells, removals)
}

fn each(mut cells: Cells) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let cell = (cells != 0).then(|| cells.trailing_zeros() as usize)?;
        cells &= cells - 1;
        Some(cell)
    })
}
