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

impl Formless {
    /// Why such a board has no form, if it has none.
    pub fn of(shape: Shape, has_rules: bool, has_marks: bool) -> Option<Self> {
        if has_rules {
            Some(Self::Rules)
        } else if has_marks {
            Some(Self::Marks)
        } else if shape.box_rows().max(shape.box_cols()) > 3 {
            Some(Self::Size)
        } else {
            None
        }
    }

    /// What a result says of it.
    pub fn remark(self) -> String {
        format!("no canonical form: {self}")
    }
}

/// The smallest cells, with blanks lowest, over every order of the symbols, the bands, the stacks,
/// and the rows and columns within them, and over transposition if the boxes are square.
pub(crate) fn canonical_form(board: Board<'_>) -> Result<Vec<u8>, Formless> {
    if let Some(why) = Formless::of(board.shape, board.rules.is_some(), board.marks.is_some()) {
        return Err(why);
    }
    let search = match (board.shape.box_rows(), board.shape.box_cols()) {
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
