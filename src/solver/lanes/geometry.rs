//! A shape that is known when compiling, or only when running.

use crate::board::Shape;

pub(super) trait Geometry: Copy + Send + 'static {
    fn shape(self) -> Shape;
}

/// One shape, whose loops the compiler unrolls.
#[derive(Clone, Copy)]
pub(super) struct Fixed<const BOX_ROWS: u32, const BOX_COLS: u32>;

impl<const BOX_ROWS: u32, const BOX_COLS: u32> Geometry for Fixed<BOX_ROWS, BOX_COLS> {
    #[inline(always)]
    fn shape(self) -> Shape {
        const {
            match Shape::new(BOX_ROWS, BOX_COLS) {
                Ok(shape) => shape,
                Err(_) => panic!("not a box"),
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Any(pub Shape);

impl Geometry for Any {
    #[inline(always)]
    fn shape(self) -> Shape {
        self.0
    }
}

/// Where the cells of a band are. A stack is a band with the strides swapped.
///
/// A band is a square table of *triads*: the cells that one of its lines shares with one of its
/// boxes. The name comes from 9x9, and other shapes have other lengths.
#[derive(Clone, Copy)]
pub(super) struct Band {
    /// The number of lines, and of boxes.
    pub size: usize,
    /// The cells in a triad, which is also the number of such bands on a board.
    pub triad_len: usize,
    line_stride: usize,
    cell_stride: usize,
}

impl Band {
    #[inline(always)]
    pub fn of_rows(shape: Shape) -> Self {
        let (size, triad_len) = (shape.box_rows(), shape.box_cols());
        Self { size, triad_len, line_stride: shape.side(), cell_stride: 1 }
    }

    #[inline(always)]
    pub fn of_columns(shape: Shape) -> Self {
        let (size, triad_len) = (shape.box_cols(), shape.box_rows());
        Self { size, triad_len, line_stride: 1, cell_stride: shape.side() }
    }

    /// The part of the grid from the first cell of band `index` to its last.
    #[inline(always)]
    pub fn slice<V>(self, grid: &mut [V], index: usize) -> &mut [V] {
        let last = self.cell(self.size - 1, self.size - 1, self.triad_len - 1);
        &mut grid[index * self.size * self.line_stride..][..last + 1]
    }

    /// The position in [`Self::slice`] of a triad's cell `i`.
    #[inline(always)]
    pub fn cell(self, line: usize, block: usize, i: usize) -> usize {
        line * self.line_stride + (block * self.triad_len + i) * self.cell_stride
    }
}
