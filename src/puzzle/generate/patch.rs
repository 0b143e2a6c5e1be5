//! Cells that share edges.

use crate::{puzzle::random::Random, solver::Set};

/// The cells that share an edge with each cell of a board.
pub(super) struct Neighbours(Vec<Set>);

impl Neighbours {
    pub fn new(side: usize) -> Self {
        let of = |cell: usize| {
            let (row, column) = (cell / side, cell % side);
            let beside = [
                (row > 0).then(|| cell - side),
                (column > 0).then(|| cell - 1),
                (column + 1 < side).then_some(cell + 1),
                (row + 1 < side).then_some(cell + side),
            ];
            beside.into_iter().flatten().map(|cell| cell as u8).collect()
        };
        Self((0..side * side).map(of).collect())
    }

    pub fn of(&self, cell: u8) -> Set {
        self.0[usize::from(cell)]
    }

    /// The cells outside a patch that share an edge with it.
    pub fn around(&self, patch: Set) -> Set {
        let mut all = Set::EMPTY;
        patch.for_each(|cell| all = all | self.of(cell));
        all - patch
    }

    pub fn is_one_piece(&self, patch: Set) -> bool {
        let (mut edge, mut rest) = (patch.iter().take(1).collect::<Set>(), patch);
        while !edge.is_empty() {
            rest = rest - edge;
            edge = self.around(edge) & rest;
        }
        rest.is_empty()
    }
}

pub(super) fn any_of(cells: Set, random: &mut Random) -> Option<u8> {
    cells.iter().nth(random.below(cells.len()))
}
