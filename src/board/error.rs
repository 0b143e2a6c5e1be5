//! Why some text is not a board.

use super::{Shape, symbols};

/// Why some text is not a board. The message names the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BoardError {
    #[error(
        "a {box_rows}x{box_cols} box is not allowed: both sides must be at least 2, \
         and their product at most 25"
    )]
    Box { box_rows: u32, box_cols: u32 },

    #[error("write the box as ROWSxCOLUMNS, such as 3x4")]
    BoxSyntax,

    #[error("{cells} cell{2}, but a {0}x{0} board has {1}", .shape.side(), .shape.cells(), if *.cells == 1 { "" } else { "s" })]
    CellCount { cells: usize, shape: Shape },

    #[error("{0} cells make a {side}x{side} board, which no box divides evenly", .side * .side)]
    PrimeSide { side: usize },

    #[error(
        "{symbol:?} at {0} is not a symbol of a {1}x{1} board: use {2}, or '.' for a blank",
        place(*.shape, *.cell), .shape.side(), symbols::range(*.shape)
    )]
    Symbol { symbol: char, cell: usize, shape: Shape },

    #[error("byte {byte:#04x} at {} is not an ASCII symbol", place(*.shape, *.cell))]
    Byte { byte: u8, cell: usize, shape: Shape },

    #[error(
        "'0' at {} is refused above 9x9, because hexadecimal puzzles use it as a value: \
         use {}, and '.' for a blank",
        place(*.shape, *.cell), symbols::range(*.shape)
    )]
    Zero { cell: usize, shape: Shape },

    #[error("{sets} candidate sets, but a {0}x{0} board has {1} cells", .shape.side(), .shape.cells())]
    MarkCount { sets: usize, shape: Shape },

    #[error("the candidates at {} go beyond the board's {} symbols", place(*.shape, *.cell), .shape.side())]
    Mark { cell: usize, shape: Shape },
}

impl BoardError {
    /// Names the first byte of one board's `text` that is no symbol of `shape`.
    pub(super) fn check_symbols(text: &[u8], shape: Shape) -> Result<(), Self> {
        let Some(cell) = symbols::first_wrong(text, shape) else { return Ok(()) };
        // Everything before `cell` is ASCII, so a character starts there if the text is UTF-8.
        let rest = text[cell..].utf8_chunks().next();
        Err(match rest.and_then(|chunk| chunk.valid().chars().next()) {
            Some('0') => Self::Zero { cell, shape },
            Some(symbol) => Self::Symbol { symbol, cell, shape },
            None => Self::Byte { byte: text[cell], cell, shape },
        })
    }

    /// The error for a number of cells that no shape has.
    pub(crate) fn for_cell_count(cells: usize) -> Self {
        let side = cells.isqrt();
        if side * side == cells && (5..Shape::MAX_SIDE).contains(&side) {
            return Self::PrimeSide { side };
        }
        let shape = Shape::all()
            .min_by_key(|shape| shape.cells().abs_diff(cells))
            .filter(|_| cells > 0)
            .unwrap_or(Shape::CLASSIC);
        Self::CellCount { cells, shape }
    }
}

fn place(shape: Shape, cell: usize) -> String {
    let [row, column, _] = shape.units_of(cell);
    format!("row {}, column {}", row + 1, column + 1)
}
