//! One board as SVG.

use super::{
    markings::Markings,
    pen::{Pen, Place, middle},
};
use crate::{
    board::{digits, symbols::symbol},
    files::{Cells, write::report::Subject},
};

#[derive(Default)]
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
    let markings = subject.rules.map(Markings::of).unwrap_or_default();

    let mut pen = Pen::open(side, if markings.needs_margin { 0.9 } else { 0.0 });
    pen.0 += &(markings.shading.0 + &markings.lines.0);
    let (edge, inner) = (side as f32, (1..side).map(|line| line as f32));
    pen.lines("cells", inner.flat_map(|at| [[(at, 0.0), (at, edge)], [(0.0, at), (edge, at)]]));
    match subject.rules.filter(|_| !shape.has_boxes()) {
        Some(rules) => {
            for region in 0..side as u8 {
                let own = cells.clone().filter(|&cell| rules.regions()[cell] == region);
                pen.outline("boxes", &own.map(place).collect::<Vec<_>>(), 0.0);
            }
        }
        None => {
            let lines = |step| (0..=side).step_by(step).map(|line| line as f32);
            let across = lines(shape.box_rows()).map(|at| [(at, 0.0), (at, edge)]);
            pen.lines(
                "boxes",
                across.chain(lines(shape.box_cols()).map(|at| [(0.0, at), (edge, at)])),
            );
        }
    }
    pen.0 += &markings.signs.0;

    let (clues, blanks): (Vec<_>, Vec<_>) = cells.partition(|&cell| subject.puzzle[cell] != b'.');
    let size = if subject.symbols.numbers { 0.55 } else { 0.65 };
    let digit = |board: Cells<'_>, cell| {
        (middle(place(cell)), subject.symbols.name(symbol(board.digit(cell))))
    };
    pen.digits("clue", size, clues.iter().map(|&cell| digit(subject.cells(), cell)));
    if !solution.is_empty() {
        pen.digits("filled", size, blanks.iter().map(|&cell| digit(solution, cell)));
    } else if !sets.is_empty() {
        // Each digit has its own spot in a cell.
        let spots = (side - 1).isqrt() + 1;
        let spot = |nth: usize| (nth as f32 + 0.5) * 0.84 / spots as f32 - 0.42;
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
        pen.digits("filled", size * 1.25 / spots as f32, marks);
    }
    Picture { svg: pen.0 + "</svg>", legend: markings.legend }
}
