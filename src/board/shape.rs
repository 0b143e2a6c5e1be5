//! The geometry of a board.

use std::{fmt, str::FromStr};

use super::BoardError;

/// The height and width of a board's boxes, which fix its whole geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shape {
    box_rows: u8,
    box_cols: u8,
}

/// A kind of group of cells that holds each digit once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Row,
    Column,
    Box,
}

impl Unit {
    pub const ALL: [Self; 3] = [Self::Row, Self::Column, Self::Box];

    pub fn name(self) -> &'static str {
        match self {
            Self::Row => "row",
            Self::Column => "column",
            Self::Box => "box",
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Shape {
    /// The 9x9 board.
    pub const CLASSIC: Self = Self { box_rows: 3, box_cols: 3 };
    pub(crate) const SMALLEST: Self = Self { box_rows: 2, box_cols: 2 };
    pub(crate) const MAX_SIDE: usize = 25;
    pub(crate) const MAX_CELLS: usize = Self::MAX_SIDE * Self::MAX_SIDE;

    /// Checks that both sides of the box are at least 2, and that their product is at most 25.
    pub const fn new(box_rows: u32, box_cols: u32) -> Result<Self, BoardError> {
        let side = box_rows as u64 * box_cols as u64;
        if box_rows < 2 || box_cols < 2 || side > Self::MAX_SIDE as u64 {
            return Err(BoardError::Box { box_rows, box_cols });
        }
        Ok(Self { box_rows: box_rows as u8, box_cols: box_cols as u8 })
    }

    /// The shape of a board whose regions replace its boxes, which counts as one row high.
    pub(crate) const fn without_boxes(side: usize) -> Self {
        Self { box_rows: 1, box_cols: side as u8 }
    }

    pub(crate) const fn has_boxes(self) -> bool {
        self.box_rows > 1
    }

    /// Every shape with boxes, by rising box height and then width.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let max = Self::MAX_SIDE as u8;
        (2..=max / 2).flat_map(move |box_rows| {
            (2..=max / box_rows).map(move |box_cols| Self { box_rows, box_cols })
        })
    }

    /// The squarest box of `side` cells that is at least as wide as it is tall.
    pub(crate) fn for_side(side: usize) -> Option<Self> {
        let side = u32::try_from(side).ok()?;
        let box_rows = (2..=side.isqrt()).rfind(|&rows| side.is_multiple_of(rows))?;
        Self::new(box_rows, side / box_rows).ok()
    }

    /// The default shape of a board with this many cells.
    pub(crate) fn for_cells(cells: usize) -> Option<Self> {
        if cells == Self::CLASSIC.cells() {
            return Some(Self::CLASSIC);
        }
        Self::for_side(cells.isqrt()).filter(|shape| shape.cells() == cells)
    }

    /// The height of a box.
    pub const fn box_rows(self) -> usize {
        self.box_rows as usize
    }

    /// The width of a box.
    pub const fn box_cols(self) -> usize {
        self.box_cols as usize
    }

    /// The number of rows, of columns, of boxes and of digits.
    pub const fn side(self) -> usize {
        self.box_rows() * self.box_cols()
    }

    /// The number of cells.
    pub const fn cells(self) -> usize {
        self.side() * self.side()
    }

    pub(crate) const fn all_digits(self) -> u32 {
        (1 << self.side()) - 1
    }

    /// The row, the column and the box of a cell, in the order of [`Unit::ALL`].
    pub(crate) const fn units_of(self, cell: usize) -> [usize; 3] {
        let (row, column) = (cell / self.side(), cell % self.side());
        let band = row / self.box_rows();
        [row, column, band * self.box_rows() + column / self.box_cols()]
    }

    /// The cells of a unit, in rising order.
    pub(crate) fn unit_cells(
        self,
        unit: Unit,
        index: usize,
    ) -> impl Iterator<Item = usize> + Clone {
        let (side, rows, cols) = (self.side(), self.box_rows(), self.box_cols());
        let (top, left, width) = match unit {
            Unit::Row => (index, 0, side),
            Unit::Column => (0, index, 1),
            Unit::Box => (index / rows * rows, index % rows * cols, cols),
        };
        (0..side).map(move |i| (top + i / width) * side + left + i % width)
    }

    /// The top row and the left column of each of a windoku's windows.
    pub(crate) fn windows(self) -> impl Iterator<Item = (usize, usize)> {
        let starts = move |size: usize| (1..self.side() - size).step_by(size + 1);
        starts(self.box_rows())
            .flat_map(move |top| starts(self.box_cols()).map(move |left| (top, left)))
    }

    /// Every unit with its index: rows, then columns, then boxes.
    pub(crate) fn units(self) -> impl Iterator<Item = (Unit, usize)> {
        Unit::ALL.into_iter().flat_map(move |unit| (0..self.side()).map(move |index| (unit, index)))
    }
}

/// Writes the box as `RxC`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.box_rows, self.box_cols)
    }
}

/// Reads a box written as `RxC`.
impl FromStr for Shape {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let (rows, cols) = text.split_once(['x', 'X']).ok_or(BoardError::BoxSyntax)?;
        let number = |text: &str| text.parse().map_err(|_| BoardError::BoxSyntax);
        Self::new(number(rows)?, number(cols)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_box_is_the_squarest_wide_one() {
        let default = |side| Shape::for_side(side).map(|shape| shape.to_string());
        for (side, expected) in [(4, "2x2"), (6, "2x3"), (12, "3x4"), (18, "3x6"), (25, "5x5")] {
            assert_eq!(default(side).as_deref(), Some(expected));
        }
        for side in [0, 1, 2, 3, 7, 23, 26, 36] {
            assert_eq!(default(side), None);
        }
    }

    #[test]
    fn units_and_cells_agree_on_every_shape() {
        for shape in Shape::all() {
            for (unit, index) in shape.units() {
                let expected =
                    (0..shape.cells()).filter(|&cell| shape.units_of(cell)[unit as usize] == index);
                assert!(shape.unit_cells(unit, index).eq(expected), "{shape} {unit}");
            }
        }
    }

    #[test]
    fn box_sides_that_overflow_are_refused() {
        assert!(Shape::new(1 << 16, 1 << 16).is_err());
        assert!(Shape::new(258, 2).is_err());
        assert!("1x9".parse::<Shape>().is_err());
        assert_eq!("4X3".parse(), Shape::new(4, 3));
    }
}
