//! Nine lines of up to nine characters, with a space for each blank.

use crate::files::read::parser::*;

pub(super) fn read(_: &str, input: &mut Input<'_>) -> Result<bool> {
    let is_named = input.options.layout == Some(Layout::Spaces);
    let is_row = |row: &&[u8]| row.len() <= 9 && row.iter().all(|b| b" 123456789".contains(b));
    let mut codes = Vec::new();
    for ahead in 0..9 {
        let line = input.text.line(ahead).filter(|line| is_named || !line.is_empty());
        let Some(row) = line.map(<[u8]>::trim_ascii_end).filter(is_row) else { return Ok(false) };
        codes.extend(row.iter().chain(&[b' '; 9]).take(9));
    }
    // A full grid that has lost a cell has few holes, and a smaller one has them at every step.
    let has_hole = |row: &&[u8]| row.trim_ascii_end().contains(&b' ');
    let is_spaced = |row: &&[u8]| row.chunks_exact(2).all(|two| two[0] == b' ' || two[1] == b' ');
    if !is_named && codes.chunks(9).filter(has_hole).filter(|row| !is_spaced(row)).count() < 2 {
        return Ok(false);
    }
    let draft = Draft::new(input.text.number, Cells::of_codes(&codes));
    input.text.skip(9);
    input.push_grid(draft)
}
