//! Patterns of clues.

use crate::board::Shape;

/// A map of the board under which the set of clues stays the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symmetry {
    None,
    Rotate180,
    Rotate90,
    Mirror,
    Flip,
    Diagonal,
}

impl Symmetry {
    /// The groups of cells that are clues or blanks together.
    pub(super) fn orbits(self, shape: Shape) -> Vec<Vec<usize>> {
        let orbit = |start| {
            let next = |&cell: &usize| Some(self.image(shape, cell)).filter(|&next| next != start);
            std::iter::successors(Some(start), next).collect::<Vec<_>>()
        };
        (0..shape.cells()).map(orbit).filter(|orbit| orbit.iter().min() == orbit.first()).collect()
    }

    fn image(self, shape: Shape, cell: usize) -> usize {
        let ([row, column, _], last) = (shape.units_of(cell), shape.side() - 1);
        let (row, column) = match self {
            Self::None => (row, column),
            Self::Rotate180 => (last - row, last - column),
            Self::Rotate90 => (column, last - row),
            Self::Mirror => (row, last - column),
            Self::Flip => (last - row, column),
            Self::Diagonal => (column, row),
        };
        row * shape.side() + column
    }
}
