//! HoDoKu's library lines: `:technique:digits:cells:deleted candidates:...`.

use crate::{
    board::{Unit, bit},
    files::read::parser::*,
};

pub(super) fn read(line: &str, input: &mut Input<'_>) -> Result<bool> {
    let Some(line) = line.trim().strip_prefix(':') else { return Ok(false) };
    let parts: Vec<_> = line.splitn(5, ':').chain([""]).collect();
    let [technique, _, cells, deleted, ..] = parts[..] else { return Ok(false) };
    if technique.len() < 4 || !cells::HALF.is_met(cells.len(), Shape::CLASSIC.cells()) {
        return Ok(false);
    }
    // A plus marks a digit that the player has placed.
    let mut draft = Draft::new(input.text.number, Cells::of_chars(&cells.replace('+', "")));
    input.text.skip(1);
    if let Some(digits) = draft.puzzle.digits().filter(|d| d.len() == 81 && !deleted.is_empty()) {
        draft.marks = (0..81).map(|cell| candidates(&digits, cell)).collect();
        for word in deleted.split_whitespace() {
            let &[d @ b'1'..=b'9', row @ b'1'..=b'9', col @ b'1'..=b'9'] = word.as_bytes() else {
                let why = format!("the candidate {word:?} is not a digit, a row and a column");
                return input.push(Draft::damaged(draft.line, draft.puzzle, why));
            };
            draft.marks[usize::from((row - b'1') * 9 + (col - b'1'))] &= !bit(d - b'0');
        }
    }
    input.push(draft)
}

/// The digit in a cell, or those that it sees nowhere.
fn candidates(digits: &[u8], cell: usize) -> u32 {
    let units = Unit::ALL.into_iter().zip(Shape::CLASSIC.units_of(cell));
    let peers = units.flat_map(|(unit, index)| Shape::CLASSIC.unit_cells(unit, index));
    let seen = peers.filter(|&peer| digits[peer] != 0).fold(0, |set, at| set | bit(digits[at]));
    if digits[cell] == 0 { Shape::CLASSIC.all_digits() & !seen } else { bit(digits[cell]) }
}
