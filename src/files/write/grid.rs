//! Draws a board with its boxes.

use anstyle::{AnsiColor, Style};

use super::{Report, Subject};

const CLUE: Style = Style::new().bold();
const FILLED: Style = AnsiColor::Cyan.on_default();
const LOOSE: Style = AnsiColor::Yellow.on_default();
const WRONG: Style = AnsiColor::Red.on_default().bold().invert();

/// Draws the report's candidates, or else its board, or else the puzzle.
pub(super) fn draw(subject: &Subject<'_>, report: &impl Report, colour: bool, out: &mut Vec<u8>) {
    let Some(shape) = subject.shape else { return };
    let board = Some(report.board(subject)).filter(|board| board.len() == shape.cells());
    let board = board.unwrap_or(subject.puzzle);
    // Without a solution, the clues say more than the empty sets do.
    let sets = Some(report.candidates()).filter(|sets| sets.len() == shape.cells() && sets[0] != 0);
    let in_conflict = report.conflicts().iter().flat_map(|conflict| conflict.cells);
    let wrong = in_conflict.chain(report.changed_clues()).chain(report.mistakes());
    let wrong: Vec<_> = wrong.map(|&c| c as usize).collect();
    let style = |cell: usize| match board[cell] {
        _ if !colour => Style::new(),
        _ if wrong.contains(&cell) => WRONG,
        _ if sets.is_some_and(|sets| sets[cell].count_ones() > 1) => LOOSE,
        b'.' => Style::new(),
        _ if subject.puzzle[cell] == b'.' => FILLED,
        _ => CLUE,
    };
    let texts: Vec<_> = match sets {
        Some(sets) => sets.iter().map(|&set| subject.symbols.set(set)).collect(),
        None => board.iter().map(|&cell| subject.symbols.name(cell)).collect(),
    };

    let (side, narrowest) = (shape.side(), if subject.symbols.numbers { 2 } else { 1 });
    let width =
        |column| texts[column..].iter().step_by(side).map(String::len).fold(narrowest, usize::max);
    let widths: Vec<_> = (0..side).map(width).collect();
    let top =
        |stack: &[usize]| format!("+{}", "-".repeat(stack.iter().sum::<usize>() + stack.len() + 1));
    let rule = widths.chunks(shape.box_cols()).map(top).collect::<String>() + "+\n";
    let mut drawing = String::new();
    // Regions are not drawn, so a board with them has only its frame.
    let band = if shape.has_boxes() { shape.box_rows() } else { side };
    for (cell, text) in texts.iter().enumerate() {
        if cell % (side * band) == 0 {
            drawing += &rule;
        }
        if cell % shape.box_cols() == 0 {
            drawing += "| ";
        }
        let (style, width) = (style(cell), widths[cell % side]);
        drawing += &format!("{style}{text:>width$}{style:#} ");
        if (cell + 1) % side == 0 {
            drawing += "|\n";
        }
    }
    out.extend(drawing.bytes().chain(rule.bytes()));
}
