//! Constraints that follow from the others, which propagation would not find by itself.
//!
//! Each looks at an area made of whole houses, whose digits are therefore known, and takes away the
//! cages or other houses that cover most of it.

use super::{
    model::{Equation, Model},
    propagator::Propagator,
    set::Set,
    sum::Sum,
};

/// The most cells in an implied sum that takes the smaller part of each piece, and in one that lies
/// on one side of an edge. Larger ones cost the hardest killers more time than they save.
const MAX_MIXED: usize = 6;
const MAX_ONE_SIDED: usize = 5;

/// The most stated sums to derive others from, and to try to merge. These bound the set-up.
pub(super) const MAX_PIECES: usize = 256;
const MAX_MERGED: usize = 16;

/// A merged sum with more room than this for each cell rules out too little.
const MAX_ROOM: f32 = 1.25;

/// Cells that hold every digit `houses` times.
#[derive(Clone, Copy)]
struct Area {
    cells: Set,
    houses: usize,
}

/// Every run of neighbouring rows, and of neighbouring columns.
fn bands(model: &Model) -> impl Iterator<Item = Area> {
    model.houses.chunks(model.side).take(2).flat_map(|lines| {
        (0..lines.len()).flat_map(move |first| {
            lines[first..].iter().scan(Area { cells: Set::EMPTY, houses: 0 }, |area, &line| {
                *area = Area { cells: area.cells | line, houses: area.houses + 1 };
                Some(*area)
            })
        })
    })
}

/// The houses that are left when other houses fill all but one line's worth of a band, such as the
/// cells between the windows of a windoku.
pub(super) fn houses(model: &Model) -> Vec<Set> {
    let mut found = Vec::new();
    let extra = &model.houses[3 * model.side..];
    if extra.is_empty() {
        return found;
    }
    for band in bands(model) {
        let mut rest = band;
        for &house in extra.iter().chain(&found) {
            if (house - rest.cells).is_empty() {
                rest = Area { cells: rest.cells - house, houses: rest.houses - 1 };
            }
        }
        if rest.houses == 1 && !model.houses.contains(&rest.cells) && !found.contains(&rest.cells) {
            found.push(rest.cells);
        }
    }
    found
}

/// The cells that regions leave over in a band hold the same digits as those that stick out of it.
pub(super) fn leftovers(model: &Model) -> Vec<Propagator> {
    let trades = bands(model).filter_map(|band| trade(model, band.cells));
    let mut trades: Vec<_> = trades.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    trades.sort_unstable();
    trades.dedup();
    trades.iter().map(|[a, b]| Propagator::Same(a.iter().chain(b.iter()).collect())).collect()
}

/// The cells of a band that the regions which lie mostly in it leave over, and those that they have
/// outside it, if they are few.
pub(super) fn trade(model: &Model, band: Set) -> Option<[Set; 2]> {
    let regions = &model.houses[2 * model.side..][..model.side];
    let inside = regions.iter().filter(|&&region| 2 * (region & band).len() > model.side);
    let cover = inside.fold(Set::EMPTY, |cover, &region| cover | region);
    let (left, right) = (band - cover, cover - band);
    (left.len() == right.len() && (1..=MAX_MIXED).contains(&left.len())).then_some([left, right])
}

/// The sums that follow from the stated ones, smallest first.
pub(super) fn sums(model: &Model, stated: &[Equation]) -> Vec<Sum> {
    let pieces = stated.iter().filter(|equation| equation.subtracted.is_empty());
    let pieces: Vec<_> = pieces.take(MAX_PIECES).copied().collect();
    if pieces.is_empty() {
        return Vec::new();
    }
    let regions = model.houses[2 * model.side..].iter().map(|&cells| Area { cells, houses: 1 });
    let mut found = Vec::new();
    for area in bands(model).chain(regions) {
        let total = (area.houses * model.side * (model.side + 1) / 2) as i32;
        let left_over = remainders(area.cells, total, &pieces).into_iter().flatten();
        found.extend(left_over.map(Equation::normalised));
    }
    found.extend(merged(model, &pieces));
    found.sort_unstable_by_key(|equation| (equation.len(), *equation));
    found.dedup();
    found.retain(|equation| !pieces.contains(equation));
    found.iter().map(|equation| Sum::new(model, equation)).collect()
}

/// Three sums for an area without the pieces within it: with those that straddle its edge left in,
/// taken out if they lie mostly inside, and all taken out. Only small ones are worth their time.
pub(super) fn remainders(area: Set, total: i32, pieces: &[Equation]) -> [Option<Equation>; 3] {
    let mut inner = Equation { added: area, subtracted: Set::EMPTY, total };
    let mut straddling = Vec::new();
    for piece in pieces {
        if (piece.added - inner.added).is_empty() {
            inner = inner.without(piece, area);
        } else if !(piece.added & inner.added).is_empty() {
            straddling.push(piece);
        }
    }
    let (mut mixed, mut outer) = (inner, inner);
    for piece in straddling {
        let (inside, outside) = (piece.added & area, piece.added - area);
        let has_room =
            |sum: Equation| ((inside - sum.added) | (outside & sum.subtracted)).is_empty();
        if has_room(mixed) && inside.len() > outside.len() {
            mixed = mixed.without(piece, area);
        }
        if has_room(outer) {
            outer = outer.without(piece, area);
        }
    }
    [(inner, MAX_ONE_SIDED), (mixed, MAX_MIXED), (outer, MAX_ONE_SIDED)].map(|(sum, most)| {
        let is_telling = sum.added != area && (sum.len() > 0 || sum.total != 0);
        (is_telling && sum.len() <= most).then_some(sum)
    })
}

/// Long sums that run side by side share houses, so together they may have far less room than
/// apart. This merges the pair with the least room for each cell, for as long as that shrinks.
fn merged(model: &Model, pieces: &[Equation]) -> Vec<Equation> {
    let measured = |equation: Equation| (Sum::new(model, &equation).room(model), equation);
    let is_long =
        |piece: &&Equation| piece.len() > 3 && model.large_group(piece.added) != piece.added;
    let mut sums: Vec<_> =
        pieces.iter().filter(is_long).take(MAX_MERGED).map(|&piece| measured(piece)).collect();
    loop {
        let pairs =
            sums.iter().enumerate().flat_map(|(i, a)| sums[..i].iter().map(move |b| (a, b)));
        let merges =
            pairs.filter(|(a, b)| (a.1.added & b.1.added).is_empty()).filter_map(|(a, b)| {
                let both =
                    Equation { added: a.1.added | b.1.added, total: a.1.total + b.1.total, ..a.1 };
                Some((measured(both), [a.1, b.1])).filter(|((room, _), _)| *room < a.0.min(b.0))
            });
        let Some((merge, parts)) = merges.min_by(|(a, _), (b, _)| a.0.total_cmp(&b.0)) else {
            break;
        };
        sums.retain(|(_, sum)| !parts.contains(sum));
        sums.push(merge);
    }
    sums.into_iter().filter(|&(room, _)| room <= MAX_ROOM).map(|(_, sum)| sum).collect()
}

impl Equation {
    fn len(&self) -> usize {
        (self.added | self.subtracted).len()
    }

    /// Takes away a sum whose cells in `area` are all added here, and whose others are not here.
    fn without(self, piece: &Self, area: Set) -> Self {
        let subtracted = self.subtracted | (piece.added - area);
        Self { added: self.added - piece.added, subtracted, total: self.total - piece.total }
    }

    /// The same one of the two ways to write this, so that repeats can be found.
    fn normalised(self) -> Self {
        let Self { added, subtracted, total } = self;
        if added < subtracted {
            Self { added: subtracted, subtracted: added, total: -total }
        } else {
            self
        }
    }
}
