//! The API's alphabet: `1-9` then `A-P`, with `.` for a blank.
//!
//! The loops here have no branches, so that the compiler turns them into vector code.

use super::Shape;

/// What [`cell`] gives for a byte that is no symbol; it is above every side.
const INVALID: u8 = u8::MAX;

/// The symbol of a cell, as an ASCII byte.
pub const fn symbol(cell: u8) -> u8 {
    let offset = if cell > 9 { b'A' - 10 } else { b'0' };
    if cell == 0 { b'.' } else { cell.wrapping_add(offset) }
}

/// The cell that a byte stands for. `zero` is the meaning of `0`.
pub const fn cell(byte: u8, zero: u8) -> u8 {
    let digit = byte.wrapping_sub(b'1');
    let letter = (byte | 0x20).wrapping_sub(b'a');
    let mut cell = INVALID;
    cell = if digit < 9 { digit.wrapping_add(1) } else { cell };
    cell = if letter < 26 { letter.wrapping_add(10) } else { cell };
    cell = if byte == b'0' { zero } else { cell };
    if byte == b'.' { 0 } else { cell }
}

/// Appends the symbols of `cells` to `text`.
pub fn write(cells: &[u8], text: &mut Vec<u8>) {
    // Whole vectors first: left to itself, the compiler does the last 17 cells of 81 one by one.
    let (vectors, rest) = cells.as_chunks::<16>();
    text.reserve(cells.len());
    vectors.iter().for_each(|vector| text.extend(vector.iter().map(|&cell| symbol(cell))));
    text.extend(rest.iter().map(|&cell| symbol(cell)));
}

/// The symbols of `cells`.
pub fn to_string(cells: &[u8]) -> String {
    let mut text = Vec::new();
    write(cells, &mut text);
    String::from_utf8(text).unwrap_or_default()
}

/// The cells that the symbols of any board stand for, unless one of the bytes is no symbol.
pub fn to_cells(text: &[u8]) -> Option<Vec<u8>> {
    let cells: Vec<_> = text.iter().map(|&byte| cell(byte, INVALID)).collect();
    let highest = cells.iter().fold(0, |high, &cell| cell.max(high));
    (usize::from(highest) <= Shape::MAX_SIDE).then_some(cells)
}

/// Appends one cell for each byte of `text`, and says whether all are symbols of `shape`.
pub(super) fn read(text: &[u8], shape: Shape, cells: &mut Vec<u8>) -> bool {
    let start = cells.len();
    if shape.side() <= 9 {
        // Digits alone take a third of the work: any other byte lands above 9.
        cells.extend(
            text.iter().map(|&byte| if byte == b'.' { 0 } else { byte.wrapping_sub(b'0') }),
        );
    } else {
        cells.extend(text.iter().map(|&byte| cell(byte, INVALID)));
    }
    let highest = cells[start..].iter().fold(0, |high, &cell| cell.max(high));
    usize::from(highest) <= shape.side()
}

/// The first byte of `text` that is no symbol of `shape`.
pub(super) fn first_wrong(text: &[u8], shape: Shape) -> Option<usize> {
    text.iter().position(|&byte| usize::from(cell(byte, zero(shape))) > shape.side())
}

/// The symbols of a shape, for messages.
pub(super) fn range(shape: Shape) -> String {
    let last = char::from(symbol(shape.side() as u8));
    match shape.side() {
        ..=9 => format!("1-{last}"),
        10 => "1-9 and A".to_owned(),
        _ => format!("1-9 and A-{last}"),
    }
}

fn zero(shape: Shape) -> u8 {
    if shape.side() <= 9 { 0 } else { INVALID }
}
