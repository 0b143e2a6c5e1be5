//! Grids under a line that gives their size, such as `9 9`, with a word for each cell.

use crate::board::Rules;

/// The side that a line gives twice.
pub(crate) fn side(line: &str) -> Option<usize> {
    let (rows, columns) = line.trim().split_once([' ', '\t'])?;
    let side = rows.parse().ok().filter(|side| (2..=Rules::MAX_SIDE).contains(side))?;
    (columns.trim_start() == rows).then_some(side)
}

/// The side and the words of a text that has just so many such grids.
pub(super) fn words(text: &str, grids: usize) -> Option<(usize, Vec<&str>)> {
    let (first, rest) = text.split_once('\n')?;
    let (side, mut words) = (side(first)?, Vec::new());
    for row in rest.lines().filter(|row| !row.trim().is_empty()).take(grids * side + 1) {
        let before = words.len();
        words.extend(row.split_whitespace().take(side + 1));
        if words.len() != before + side {
            return None;
        }
    }
    (words.len() == grids * side * side).then_some((side, words))
}

/// The number in a cell, or 0 for a blank.
pub(super) fn number(word: &str) -> Option<u32> {
    match word {
        "-" | "." | "_" => Some(0),
        _ => word.parse().ok(),
    }
}

/// The digit in each cell, or 0.
pub(super) fn clues(words: &[&str], side: usize) -> Result<Vec<u8>, String> {
    let clue = |(cell, word): (usize, &&str)| match number(word) {
        Some(digit) if digit as usize <= side => Ok(digit as u8),
        _ => {
            let place = super::values::cell_name(cell, side);
            Err(format!("the clue at {place} is not from 1 to {side}"))
        }
    };
    words.iter().enumerate().map(clue).collect()
}
