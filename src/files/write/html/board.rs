//! One board as SVG: its drawing, and its digits.

use crate::{
    board::{Shape, digits, symbols::symbol},
    files::{
        Cells,
        write::{
            drawing::{
                Drawing,
                pen::{Pen, Place, middle, view_box},
            },
            report::Subject,
        },
    },
};

/// Room for the outer half of the board's border, in cells.
const BORDER: f32 = 0.05;

#[derive(Debug, Default)]
pub(super) struct Picture {
    pub svg: String,
    /// The sentences that explain the board's rules.
    pub legend: Vec<String>,
}

/// Draws a puzzle, with the digits of `solution` or else the `sets` in its blanks, if there are any.
pub(super) fn draw(subject: &Subject<'_>, solution: Cells<'_>, sets: &[u32]) -> Picture {
    let Some(shape) = subject.shape else { return Picture::default() };
    let (side, cells) = (shape.side(), 0..shape.cells());
    let place = |cell: usize| -> Place { ((cell / side) as i32, (cell % side) as i32) };
    let Drawing { under, over, margin, mut legend, .. } = Drawing::of(shape, subject.rules);
    let has_rules = subject.rules.is_some_and(|rules| rules.iter().len() > 0);
    if has_rules {
        legend.extend(values(subject, shape));
    }

    let mut pen = Pen::default();
    let (clues, blanks): (Vec<_>, Vec<_>) = cells.partition(|&cell| subject.puzzle[cell] != b'.');
    let size = if subject.symbols.numbers || has_rules { 0.55 } else { 0.65 };
    let digit = |board: Cells<'_>, cell| {
        (middle(place(cell)), subject.symbols.name(symbol(board.digit(cell))))
    };
    pen.digits("clue", size, clues.iter().map(|&cell| digit(subject.cells(), cell)));
    if !solution.is_empty() {
        pen.digits("filled", size, blanks.iter().map(|&cell| digit(solution, cell)));
    } else if !sets.is_empty() {
        // Each digit has its own spot in a cell, clear of any signs and small print.
        let (spots, span) = ((side - 1).isqrt() + 1, if legend.is_empty() { 0.84 } else { 0.54 });
        let spot = |nth: usize| ((nth as f32 + 0.5) / spots as f32 - 0.5) * span;
        let marks = blanks.iter().flat_map(|&cell| {
            let (row, column) = middle(place(cell));
            digits(sets.get(cell).map_or(0, |set| set & shape.all_digits())).map(move |digit| {
                let nth = usize::from(digit - 1);
                (
                    (row + spot(nth / spots), column + spot(nth % spots)),
                    subject.symbols.name(symbol(digit)),
                )
            })
        });
        pen.digits("filled", size * 1.5 * span / spots as f32, marks);
    }
    let view = view_box(side, margin + BORDER);
    let mut svg =
        format!("<svg class=\"rules\" viewBox=\"{view}\">{}{}{}</svg>", under.0, over.0, pen.0);
    svg.shrink_to_fit();
    Picture { svg, legend }
}

/// Rules speak of numbers, so this says which each symbol stands for, unless that is plain.
fn values(subject: &Subject<'_>, shape: Shape) -> Option<String> {
    let values: Vec<_> = (1..=shape.side() as u8)
        .map(|digit| (subject.symbols.name(symbol(digit)), digit.to_string()))
        .filter(|(name, value)| name != value)
        .map(|(name, value)| format!("{name} is {value}"))
        .collect();
    if values.is_empty() { None } else { Some(format!("In the rules, {}.", values.join(", "))) }
}
