//! Draws a board with its boxes.

use anstyle::{AnsiColor, Style};

use super::{Report, Subject};

const CLUE: Style = Style::new().bold();
const FILLED: Style = AnsiColor::Cyan.on_default();
const WRONG: Style = AnsiColor::Red.on_default().bold().invert();

/// Draws the report's board, or the puzzle if it has none.
pub(super) fn draw(subject: &Subject<'_>, report: &impl Report, colour: bool, out: &mut Vec<u8>) {
    let Some(shape) = subject.shape else { return };
    let board = Some(report.board(subject)).filter(|board| board.len() == shape.cells());
    let board = board.unwrap_or(subject.puzzle);
    let in_conflict = report.conflicts().iter().flat_map(|conflict| conflict.cells);
    let wrong = in_conflict.chain(report.changed_clues()).chain(report.mistakes());
    let wrong: Vec<_> = wrong.map(|&c| c as usize).collect();
    let style = |cell: usize| match board[cell] {
        _ if !colour => Style::new(),
        _ if wrong.contains(&cell) => WRONG,
        b'.' => Style::new(),
        _ if subject.puzzle[cell] == b'.' => FILLED,
        _ => CLUE,
    };

    let (side, width) = (shape.side(), if subject.symbols.numbers { 2 } else { 1 });
    let top = "-".repeat(shape.box_cols() * (width + 1) + 1);
    let rule = format!("+{top}").repeat(shape.box_rows()) + "+\n";
    let mut text = String::new();
    // Regions are not drawn, so a board with them has only its frame.
    let band = if shape.has_boxes() { shape.box_rows() } else { side };
    for (cell, &digit) in board.iter().enumerate() {
        if cell % (side * band) == 0 {
            text += &rule;
        }
        if cell % shape.box_cols() == 0 {
            text += "| ";
        }
        let mut symbol = Vec::new();
        subject.symbols.write_cell(digit, &mut symbol);
        let (symbol, style) = (String::from_utf8_lossy(&symbol), style(cell));
        text += &format!("{style}{symbol:>width$}{style:#} ");
        if (cell + 1) % side == 0 {
            text += "|\n";
        }
    }
    out.extend(text.bytes().chain(rule.bytes()));
}
