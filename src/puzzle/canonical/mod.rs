//! The canonical form: the smallest of all the boards that are the same puzzle in disguise.
//!
//! People store it as a key, so no release may change what it is.

mod columns;
mod leaders;
mod opening;
mod search;
#[cfg(test)]
mod tests;

use self::search::FormSearch;
use crate::board::{Board, Shape};

/// Why a board has no canonical form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Formless {
    #[error("only 4x4, 6x6 and 9x9 boards have one")]
    Size,
    #[error("the board has regions or rules")]
    Rules,
    #[error("the board has pencilmarks")]
    Marks,
}

/// The smallest cells, with blanks lowest, over every order of the symbols, the bands, the stacks,
/// and the rows and columns within them, and over transposition if the boxes are square.
pub(crate) fn canonical_form(board: Board<'_>) -> Result<Vec<u8>, Formless> {
    let search = match (board.shape.box_rows(), board.shape.box_cols()) {
        _ if board.rules.is_some() => return Err(Formless::Rules),
        _ if board.marks.is_some() => return Err(Formless::Marks),
        (2, 2) => FormSearch::<2, 2>::run,
        (2, 3) => FormSearch::<2, 3>::run,
        (3, 2) => FormSearch::<3, 2>::run,
        (3, 3) => FormSearch::<3, 3>::run,
        _ => return Err(Formless::Size),
    };
    let is_grid = board.shape == Shape::CLASSIC && board.is_complete() && !board.has_conflict();
    let mut form = vec![0; board.cells.len()];
    search(board.cells, is_grid, &mut form);
    Ok(form)
}
