//! Each board drawn with its boxes.

use std::{io::Write, iter::repeat_n};

use anstyle::{AnsiColor, Style};

use super::{
    report::{Report, Subject},
    text,
};
use crate::{board::Shape, files::Cells};

const CLUE: Style = Style::new().bold();
const FILLED: Style = AnsiColor::Cyan.on_default();
const LOOSE: Style = AnsiColor::Yellow.on_default();
const WRONG: Style = AnsiColor::Red.on_default().bold().invert();

pub(super) fn write<R: Report>(report: &R, carry: &[String], colour: bool, out: &mut Vec<u8>) {
    let subject = report.subject();
    if R::HAS_SOURCE {
        text::place(subject, out);
        text::summary(report, carry, out);
        out.push(b'\n');
    }
    if !report.detail().is_empty() {
        text::detail(report, out);
        out.push(b'\n');
    }
    if let Some(shape) = subject.shape {
        let (board, sets) = (report.board(), report.candidates());
        let puzzle = Drawing { subject, shape, board: subject.cells(), sets: &[], colour };
        let own = Drawing {
            board: if board.len() == shape.cells() { board } else { puzzle.board },
            // Without a solution, the clues say more than the empty sets do.
            sets: if sets.len() == shape.cells() && sets[0] != 0 { sets } else { &[] },
            ..puzzle
        };
        let is_in_conflict = |cell| report.conflicts().iter().any(|it| it.cells.contains(&cell));
        own.draw(|cell| is_in_conflict(cell) || report.is_wrong(cell), out);
        let mut follow = |name: &str, board: Cells<'_>| {
            if board.len() == shape.cells() {
                out.extend(if R::HAS_SOURCE { format!("{name}:\n") } else { "\n".into() }.bytes());
                Drawing { board, ..puzzle }.draw(|_| false, out);
            }
        };
        follow("solution", report.answer());
        report.more_boards(follow);
    }
    report.postscript(out);
    out.push(b'\n');
}

#[derive(Clone, Copy)]
struct Drawing<'a> {
    subject: &'a Subject<'a>,
    shape: Shape,
    board: Cells<'a>,
    /// A set for each cell, to draw in place of the board; or nothing.
    sets: &'a [u32],
    colour: bool,
}

impl Drawing<'_> {
    fn draw(&self, is_wrong: impl Fn(usize) -> bool, out: &mut Vec<u8>) {
        let (side, stack) = (self.shape.side(), self.shape.box_cols());
        // Regions are not drawn, so a board with them has only its frame.
        let band = if self.shape.has_boxes() { self.shape.box_rows() } else { side };
        let widths = &self.widths(out)[..side];

        let start = out.len();
        for stack in widths.chunks(stack) {
            out.push(b'+');
            out.extend(repeat_n(b'-', stack.iter().sum::<usize>() + stack.len() + 1));
        }
        out.extend_from_slice(b"+\n");
        let rule = start..out.len();

        let mut cell = 0;
        for row in 1..=side {
            for stack in widths.chunks(stack) {
                out.extend_from_slice(b"| ");
                for &width in stack {
                    if self.colour {
                        let style = if is_wrong(cell) { WRONG } else { self.style(cell) };
                        write!(out, "{style}").ok();
                        self.cell(cell, width, out);
                        write!(out, "{style:#}").ok();
                    } else {
                        self.cell(cell, width, out);
                    }
                    out.push(b' ');
                    cell += 1;
                }
            }
            out.extend_from_slice(b"|\n");
            if row % band == 0 {
                out.extend_from_within(rule.clone());
            }
        }
    }

    /// That of each column. The sets are measured at the end of `out`, which is left as it was.
    fn widths(&self, out: &mut Vec<u8>) -> [usize; Shape::MAX_SIDE] {
        let mut widths = [if self.subject.symbols.numbers { 2 } else { 1 }; _];
        let start = out.len();
        for (cell, &set) in self.sets.iter().enumerate() {
            self.subject.symbols.write_set(set, out);
            let width = &mut widths[cell % self.shape.side()];
            *width = (out.len() - start).max(*width);
            out.truncate(start);
        }
        widths
    }

    #[inline(always)]
    fn cell(&self, cell: usize, width: usize, out: &mut Vec<u8>) {
        let start = out.len();
        match self.sets.get(cell) {
            Some(&set) => self.subject.symbols.write_set(set, out),
            None => self.subject.symbols.write_digit(self.board.digit(cell), out),
        }
        while out.len() < start + width {
            out.insert(start, b' ');
        }
    }

    fn style(&self, cell: usize) -> Style {
        if self.sets.get(cell).is_some_and(|set| set.count_ones() > 1) {
            LOOSE
        } else if self.board.digit(cell) == 0 {
            Style::new()
        } else if self.subject.puzzle[cell] == b'.' {
            FILLED
        } else {
            CLUE
        }
    }
}
