//! A text that is prose from its first line to its last, as under `--extract`.

use crate::files::read::{
    parser::*,
    prose::{Finder, Found},
};

pub(super) fn read(_: &str, input: &mut Input<'_>) -> Result<bool> {
    let (mut finder, mut puzzle) = (Finder::default(), None);
    while let Some(line) = input.text.string(0) {
        input.pace()?;
        finder.read_line(input.text.number, &line);
        input.text.skip(1);
        finder.found.drain(..).try_for_each(|found| take(found, &mut puzzle, input))?;
    }
    finder.end_rows();
    finder.found.drain(..).try_for_each(|found| take(found, &mut puzzle, input))?;
    puzzle.map_or(Ok(true), |puzzle| input.push(puzzle))
}

/// Sends a board on. If answers are wanted, a `puzzle` waits for the last attempt at it.
fn take(found: Found, puzzle: &mut Option<Draft>, input: &mut Input<'_>) -> Result {
    let draft = Draft::new(found.line, found.cells);
    match puzzle {
        _ if !input.options.answers => _ = input.push(draft)?,
        Some(puzzle) if is_attempt(&draft.puzzle, &puzzle.puzzle) => {
            puzzle.answer = Some(draft.puzzle)
        }
        _ => _ = puzzle.replace(draft).map(|last| input.push(last)).transpose()?,
    }
    Ok(())
}

/// Whether a board of the puzzle's size is full, or keeps every clue.
fn is_attempt(board: &Cells, puzzle: &Cells) -> bool {
    let is_kept = |(&clue, &cell): (&u8, &u8)| cells::is_blank(clue) || clue == cell;
    board.len() == puzzle.len()
        && puzzle.is_open()
        && (board.is_full() || puzzle.codes.iter().zip(&board.codes).all(is_kept))
}
