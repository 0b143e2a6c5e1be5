//! SVG shapes, placed by rows and columns.

use std::fmt::{Display, Write};

/// The side of a cell, in the units of `page.css`.
const CELL: f32 = 40.0;

/// A place on the board: cells from its top, and from its left.
pub(super) type Point = (f32, f32);

/// A cell's row and column, which may lie off the board.
pub(super) type Place = (i32, i32);

pub(super) fn middle((row, column): Place) -> Point {
    (row as f32 + 0.5, column as f32 + 0.5)
}

#[derive(Default)]
pub(super) struct Pen(pub String);

impl Pen {
    /// An `svg` element's start, for a board with `margin` cells around it.
    pub fn open(side: usize, margin: f32) -> Self {
        let (start, size) = (-margin * CELL - 2.0, (side as f32 + 2.0 * margin) * CELL + 4.0);
        Self(format!("<svg viewBox=\"{start} {start} {size} {size}\">"))
    }

    fn put(&mut self, text: impl Display) {
        write!(self.0, "{text}").ok();
    }

    /// Lines, each through its points.
    pub fn lines<L: IntoIterator<Item = Point>>(
        &mut self,
        class: &str,
        lines: impl IntoIterator<Item = L>,
    ) {
        self.put(format_args!("<path class=\"{class}\" d=\""));
        for (i, point) in lines.into_iter().flat_map(|line| line.into_iter().enumerate()) {
            let (x, y) = scaled(point);
            self.put(format_args!("{}{x} {y}", if i == 0 { 'M' } else { 'L' }));
        }
        self.put("\"/>");
    }

    pub fn circle(&mut self, class: &str, centre: Point, radius: f32) {
        let ((x, y), (r, _)) = (scaled(centre), scaled((radius, radius)));
        self.put(format_args!("<circle class=\"{class}\" cx=\"{x}\" cy=\"{y}\" r=\"{r}\"/>"));
    }

    /// Shades a cell, short of its edges by `inset`.
    pub fn shade(&mut self, place: Place, inset: f32) {
        let ((row, column), reach) = (middle(place), 0.5 - inset);
        let corners = [(-reach, -reach), (-reach, reach), (reach, reach), (reach, -reach)];
        self.lines("shade", [corners.map(|(down, across)| (row + down, column + across))]);
    }

    /// The border of some cells, inside it by `inset`.
    pub fn outline(&mut self, class: &str, places: &[Place], inset: f32) {
        let mut edges = Vec::new();
        for &(row, column) in places {
            let has = |down, across| places.contains(&(row + down, column + across));
            for (down, across) in [(-1, 0), (1, 0), (0, -1), (0, 1)] {
                let end = |(on_down, on_across): Place| {
                    // The border turns inwards here, or outwards, or goes straight on.
                    let along =
                        match (has(on_down, on_across), has(on_down + down, on_across + across)) {
                            (false, _) => 0.5 - inset,
                            (true, true) => 0.5 + inset,
                            (true, false) => 0.5,
                        };
                    let offset = |out: i32, on: i32| out as f32 * (0.5 - inset) + on as f32 * along;
                    let (y, x) = middle((row, column));
                    (y + offset(down, on_down), x + offset(across, on_across))
                };
                if !has(down, across) {
                    edges.push([(across, down), (-across, -down)].map(end));
                }
            }
        }
        self.lines(class, edges);
    }

    fn text(&mut self, at: Point, text: impl Display) {
        let (x, y) = scaled(at);
        self.put(format_args!("<text x=\"{x}\" y=\"{y}\">{text}</text>"));
    }

    /// Writes text of our own, which needs no escapes.
    pub fn label(&mut self, class: &str, at: Point, text: impl Display) {
        let (x, y) = scaled(at);
        self.put(format_args!("<text class=\"{class}\" x=\"{x}\" y=\"{y}\">{text}</text>"));
    }

    /// Digits of a `size` in cells.
    pub fn digits(
        &mut self,
        class: &str,
        size: f32,
        digits: impl IntoIterator<Item = (Point, String)>,
    ) {
        self.put(format_args!("<g class=\"{class}\" font-size=\"{}\">", scaled((size, size)).0));
        digits.into_iter().for_each(|(at, digit)| self.text(at, digit));
        self.put("</g>");
    }
}

/// The x and y of a point, to a tenth.
fn scaled((row, column): Point) -> (f32, f32) {
    let scale = |cells: f32| (cells * CELL * 10.0).round() / 10.0;
    (scale(column), scale(row))
}
