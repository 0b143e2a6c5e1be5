//! How cells lie on a board.

use super::pen::Place;

pub(super) fn places(cells: &[u8], side: usize) -> Vec<Place> {
    let side = side as i32;
    cells.iter().map(|&cell| (i32::from(cell) / side, i32::from(cell) % side)).collect()
}

/// Some cells as `r1c2 r3c4`.
pub(super) fn named(places: &[Place]) -> String {
    let names = places.iter().map(|(row, column)| format!("r{}c{}", row + 1, column + 1));
    names.collect::<Vec<_>>().join(" ")
}

/// The move from one cell to another, in rows and columns.
pub(super) fn step(from: Place, to: Place) -> Place {
    (to.0 - from.0, to.1 - from.1)
}

pub(super) fn share_an_edge(a: Place, b: Place) -> bool {
    let (down, across) = step(a, b);
    down.abs() + across.abs() == 1
}

/// Whether two cells share an edge or a corner.
pub(super) fn touch(a: Place, b: Place) -> bool {
    let (down, across) = step(a, b);
    down.abs().max(across.abs()) == 1
}

/// The parts that some cells fall into, when only shared edges join them.
pub(super) fn pieces(places: &[Place]) -> Vec<Vec<Place>> {
    let (mut pieces, mut rest) = (Vec::new(), places.to_vec());
    while let Some(first) = rest.pop() {
        let (mut piece, mut done) = (vec![first], 0);
        while let Some(&place) = piece.get(done) {
            piece.extend(rest.extract_if(.., |&mut other| share_an_edge(place, other)));
            done += 1;
        }
        pieces.push(piece);
    }
    pieces
}

/// Cells in a straight line that starts at the board's edge.
pub(super) struct Ray {
    /// The place in the margin from which it comes.
    pub source: Place,
    pub first: Place,
    pub step: Place,
    /// Whether it goes on to another edge.
    pub is_whole: bool,
}

impl Ray {
    /// The ways to see these cells as a ray: from their first, and from their last.
    pub fn all(places: &[Place], side: usize) -> impl Iterator<Item = Self> + use<> {
        let reversed: Vec<_> = places.iter().rev().copied().collect();
        [Self::of(places, side), Self::of(&reversed, side)].into_iter().flatten()
    }

    pub fn of(places: &[Place], side: usize) -> Option<Self> {
        let &[first, second, ..] = places else { return None };
        let step = step(first, second);
        let nth = |n: i32| (first.0 + n * step.0, first.1 + n * step.1);
        let is_inside =
            |(row, column): Place| row.min(column) >= 0 && row.max(column) < side as i32;
        let length = places.len() as i32;
        let is_straight = touch(first, second) && (0..length).map(nth).eq(places.iter().copied());
        if !is_straight || is_inside(nth(-1)) {
            return None;
        }
        Some(Self { source: nth(-1), first, step, is_whole: !is_inside(nth(length)) })
    }

    pub fn is_slanting(&self) -> bool {
        self.step.0 != 0 && self.step.1 != 0
    }
}
