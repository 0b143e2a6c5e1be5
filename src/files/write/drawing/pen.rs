//! SVG shapes, placed by rows and columns.

use std::fmt::{Display, Write};

/// The side of a cell, in the units of `rules.css`.
const CELL: f32 = 40.0;

/// A place on the board: cells from its top, and from its left.
pub(crate) type Point = (f32, f32);

/// A cell's row and column, which may lie off the board.
pub(crate) type Place = (i32, i32);

pub(crate) fn middle((row, column): Place) -> Point {
    (row as f32 + 0.5, column as f32 + 0.5)
}

/// The `viewBox` of a board with `margin` cells around it.
pub(crate) fn view_box(side: usize, margin: f32) -> String {
    let (size, start) = scaled((0.0 - margin, side as f32 + 2.0 * margin));
    format!("{start} {start} {size} {size}")
}

/// The point that is `length` from `from`, on the way to `to`.
pub(super) fn towards(from: Point, to: Point, length: f32) -> Point {
    let (down, across) = (to.0 - from.0, to.1 - from.1);
    let share = length / down.hypot(across);
    (from.0 + down * share, from.1 + across * share)
}

/// An arrow's head at `tip`, with arms of this length that open towards `tail`.
pub(super) fn chevron(tip: Point, tail: Point, arms: f32) -> [Point; 3] {
    let back = towards(tip, tail, arms * 0.75);
    let (down, across) = ((back.1 - tip.1) * 0.8, (tip.0 - back.0) * 0.8);
    [(back.0 + down, back.1 + across), tip, (back.0 - down, back.1 - across)]
}

#[derive(Default)]
pub(crate) struct Pen(pub String);

impl Pen {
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

    /// A closed shape, whose corners are given from its `centre`.
    pub fn polygon(&mut self, class: &str, centre: Point, corners: &[Point]) {
        let closed = corners.iter().chain(corners.first());
        self.lines(class, [closed.map(|(down, across)| (centre.0 + down, centre.1 + across))]);
    }

    /// A square whose sides are `reach` from its `centre`.
    pub fn square(&mut self, class: &str, centre: Point, reach: f32) {
        let corners = [(-reach, -reach), (-reach, reach), (reach, reach), (reach, -reach)];
        self.polygon(class, centre, &corners);
    }

    /// Adds what was drawn for the rule at this position in the board's list.
    pub fn group(&mut self, position: usize, drawn: &Self) {
        if !drawn.0.is_empty() {
            self.put(format_args!("<g data-rule=\"{position}\">{}</g>", drawn.0));
        }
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
