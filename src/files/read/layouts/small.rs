//! Boards on a line no longer than a row of a grid: 4x4 boards, or any under `--layout lines`.

use crate::files::read::parser::*;

#[derive(Default)]
pub(super) struct Small {
    /// Lines of 16 cells have turned out to be 4x4 boards.
    is_usual: bool,
}

impl Small {
    pub fn read(&mut self, _: &str, input: &mut Input<'_>) -> Result<bool> {
        // A comma at the end of a line makes a seventeenth field.
        let Some(mut rows) = Rows::at(&mut input.text, Some(0..16)) else { return Ok(false) };
        let is_small = match (input.options.are_4x4(), &rows.seen[0]) {
            (_, first) if first.is_number => false,
            (Some(is), first) => is && (first.width() == 16 || input.options.layout.is_some()),
            (_, first) if first.cells.digits().is_none() => false,
            (_, first) if first.cells.speaks_for_4x4() => true,
            (_, first) if self.is_usual && first.cells.blanks() < 16 => true,
            _ => {
                let is_whole = (16..=LOOKAHEAD).step_by(16).any(|count| rows.ends(count));
                let is_whole = is_whole || rows.get(LOOKAHEAD).is_some();
                row::are_4x4(rows.first(16), is_whole && !self.is_usual)?
            }
        };
        if is_small {
            self.is_usual = true;
            let row = rows.take(1).remove(0);
            input.push(Draft::new(row.line, row.cells))?;
            input.push_plain(|line| Plain::alone(line).filter(|_| line.len() == 16))?;
        }
        Ok(is_small)
    }
}
