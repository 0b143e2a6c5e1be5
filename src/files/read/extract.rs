//! Picks a record's puzzle and its answer from fields that are prose.

use super::{
    cells::Cells,
    fields::{self, Field, Role},
    options::Options,
};

/// Replaces each field's cells with the one of its [boards](Field::boards) that counts.
///
/// A prompt may show examples first, so its puzzle is the last board that has a blank. A reply may
/// change its mind, so its answer is the last board of the puzzle's size.
pub(super) fn settle(fields: &mut [Field], options: &Options) {
    let is_reply = |field: &Field| {
        let is_named = field.names_answer() || field.name.role == Role::Answer;
        field.is_in(&options.answer_column) || is_named && !field.is_in(&options.column)
    };
    for field in fields.iter_mut() {
        let Some(boards) = &field.boards else { continue };
        let puzzle = boards.iter().rfind(|board| board.is_open()).or(boards.last());
        if is_reply(field) {
            field.cells = Cells::default();
        } else if let Some(puzzle) = puzzle {
            field.cells = puzzle.clone();
        }
    }
    let stated = fields.iter().position(|field| field.is_in(&options.column));
    let Some(puzzle) = stated.or(fields::puzzles(fields).first().copied()) else { return };
    let size = fields[puzzle].cells.board_cells();
    for (_, field) in fields.iter_mut().enumerate().filter(|(at, _)| *at != puzzle) {
        if let Some(boards) = &field.boards {
            field.cells = boards.iter().rfind(|it| it.len() == size).cloned().unwrap_or_default();
        }
    }
}
