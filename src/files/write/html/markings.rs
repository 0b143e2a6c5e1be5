//! Rules as setters draw them. One that has no usual drawing, or no room for it, is put in words.

use super::pen::{Pen, Place, Point, middle};
use crate::board::{Rule, RuleKind, Rules};

const CAGE_INSET: f32 = 0.09;

/// The layers of a board's rules, from the bottom up, and their meaning.
#[derive(Default)]
pub(super) struct Markings {
    pub shading: Pen,
    pub lines: Pen,
    /// These lie over the board's own lines.
    pub signs: Pen,
    /// Whether any sign is outside the board.
    pub needs_margin: bool,
    pub legend: Vec<String>,
    side: i32,
    /// The cells of the extra regions that are shaded.
    shaded: Vec<Place>,
    caged: Vec<Place>,
    /// Where there is a sign already.
    signed: Vec<Point>,
}

impl Markings {
    pub fn of(rules: &Rules) -> Self {
        let shape = rules.shape();
        let mut markings = Self { side: shape.side() as i32, ..Self::default() };
        if rules.iter().any(|rule| rule.kind == RuleKind::Windoku) {
            let (height, width) = (shape.box_rows(), shape.box_cols());
            for (top, left) in shape.windows() {
                let place = |i| ((top + i / width) as i32, (left + i % width) as i32);
                markings.shade(&(0..height * width).map(place).collect::<Vec<_>>());
            }
        }
        for rule in rules.iter() {
            let place =
                |&cell: &u8| (i32::from(cell) / markings.side, i32::from(cell) % markings.side);
            let places: Vec<_> = rule.cells.iter().map(place).collect();
            let (name, value) = markings.draw(rule, &places).unwrap_or_else(|| {
                let cells =
                    places.iter().map(|(row, column)| format!("r{}c{}", row + 1, column + 1));
                (cells.collect::<Vec<_>>().join(" "), shown(rule))
            });
            let line = format!("{name}: {}.", rule.demand_with(&value));
            if !markings.legend.contains(&line) {
                markings.legend.push(line);
            }
        }
        markings
    }

    /// Draws a rule if it can. Gives the drawing's name, and the words for its value.
    fn draw(&mut self, rule: Rule<'_>, places: &[Place]) -> Option<(String, String)> {
        use RuleKind::*;
        let (edge, mut value) = (self.side as f32, "the number shown".to_owned());
        let name = match rule.kind {
            Diagonal | Antidiagonal => {
                let left = if rule.kind == Diagonal { 0.0 } else { edge };
                self.lines.lines("diagonal", [[(0.0, left), (edge, edge - left)]]);
                "Grey diagonal"
            }
            Windoku => "Shaded windows",
            kind if kind.is_whole_board() => "Everywhere",
            Distinct => self.shade(places).then_some("Shaded region")?,
            Cage if rule.value == 0 => self.cage("cage", places, 0).then_some("Cage")?,
            Cage => self.cage("cage", places, rule.value).then_some("Cage with a number")?,
            Sum if matches!(rule.value, 5 | 10) && between(places).is_some() => {
                let at = self.claim(between(places)?)?;
                let letter = if rule.value == 5 { "V" } else { "X" };
                self.signs.circle("badge", at, 0.19);
                self.signs.label("sign", at, letter);
                value = shown(rule);
                letter
            }
            Sum if self.point_along_diagonal(places, rule.value)
                || self.point_along_diagonal(&reversed(places), rule.value) =>
            {
                "Diagonal from an arrow outside"
            }
            Sum => self.cage("sum", places, rule.value).then_some("Dotted cage")?,
            Consecutive => self.dot("white", places).then_some("White dot")?,
            Double => self.dot("black", places).then_some("Black dot")?,
            Greater => {
                let (at, from) = (self.claim(between(places)?)?, middle(places[0]));
                self.signs.circle("badge", at, 0.15);
                self.signs.lines("sign", [chevron(towards(at, from, -0.07), from, 0.2)]);
                "Sign, read from its open end"
            }
            Even => {
                places.iter().for_each(|&place| self.shading.shade(place, 0.12));
                "Grey square"
            }
            Odd => {
                places.iter().for_each(|&place| self.shading.circle("shade", middle(place), 0.4));
                "Grey circle"
            }
            Sandwich => {
                let ((row, column), is_row) = (*places.iter().min()?, places[0].0 == places[1].0);
                let at = self.claim(middle(if is_row { (row, -1) } else { (-1, column) }))?;
                self.outside(at, rule.value);
                "Number beside a row or column"
            }
            Quad => {
                let (row, column) = *places.iter().min()?;
                let square = [(row, column + 1), (row + 1, column), (row + 1, column + 1)];
                if places.len() != 4
                    || rule.digits.len() > 4
                    || !square.iter().all(|place| places.contains(place))
                {
                    return None;
                }
                let (y, x) = self.claim((row as f32 + 1.0, column as f32 + 1.0))?;
                self.signs.circle("white", (y, x), 0.3);
                for (digits, line) in rule.digits.chunks(2).zip([0.0, 0.24]) {
                    let top = if rule.digits.len() > 2 { y - 0.12 } else { y };
                    self.signs.label("label", (top + line, x), listed(digits, " "));
                }
                value = "its digits".into();
                "Around a small circle"
            }
            _ => {
                value = shown(rule);
                self.line(rule, places)?
            }
        };
        Some((name.to_owned(), value))
    }

    /// Draws a line through cells that touch, and names it.
    fn line(&mut self, rule: Rule<'_>, places: &[Place]) -> Option<&'static str> {
        let touch =
            |pair: &[Place]| (pair[0].0 - pair[1].0).abs().max((pair[0].1 - pair[1].1).abs()) == 1;
        let points: Vec<_> = places.iter().copied().map(middle).collect();
        let &[.., before_last, last] = &points[..] else { return None };
        let (class, name) = match rule.kind {
            _ if !places.windows(2).all(touch) => return None,
            RuleKind::Thermometer => ("thermometer", "Thermometer"),
            RuleKind::Arrow if rule.value <= 1 => ("arrow", "Arrow, from its circle"),
            RuleKind::Between => ("arrow", "Line between circles"),
            RuleKind::Whisper => ("whisper", "Green line"),
            RuleKind::Renban => ("renban", "Wide purple line"),
            RuleKind::Palindrome => ("palindrome", "Dashed line"),
            RuleKind::RegionSum => ("region_sum", "Thin blue line"),
            _ => return None,
        };
        // Green lines with other differences would look the same.
        if rule.kind == RuleKind::Whisper && rule.value != (self.side as u32).div_ceil(2) {
            self.signs.label("label", towards(points[0], points[1], 0.5), rule.value);
        }
        self.lines.lines(class, [points.iter().copied()]);
        match rule.kind {
            RuleKind::Thermometer => self.lines.circle("bulb", points[0], 0.38),
            RuleKind::Arrow => {
                self.lines.lines(class, [chevron(last, before_last, 0.25)]);
                self.lines.circle("ring", points[0], 0.4);
            }
            RuleKind::Between => {
                [points[0], last].into_iter().for_each(|end| self.lines.circle("ring", end, 0.4))
            }
            _ => {}
        }
        Some(name)
    }

    /// Shades a region, if it is in one piece and would not run into another.
    fn shade(&mut self, places: &[Place]) -> bool {
        let is_clear = |&place| self.shaded.iter().all(|&other| distance(place, other) > 1);
        let fits = is_one_piece(places) && places.iter().all(is_clear);
        if fits {
            places.iter().for_each(|&place| self.shading.shade(place, 0.0));
            self.shaded.extend(places);
        }
        fits
    }

    /// Outlines a cage, if it is in one piece and overlaps no other. A total of 0 is not shown.
    fn cage(&mut self, class: &str, places: &[Place], total: u32) -> bool {
        let fits = is_one_piece(places) && places.iter().all(|place| !self.caged.contains(place));
        let Some(&(row, column)) = places.iter().min().filter(|_| fits) else { return false };
        self.caged.extend(places);
        self.lines.outline(class, places, CAGE_INSET);
        if total > 0 {
            self.signs.label("label total", (row as f32 + 0.19, column as f32 + 0.07), total);
        }
        true
    }

    fn dot(&mut self, class: &str, places: &[Place]) -> bool {
        let at = between(places).and_then(|at| self.claim(at));
        at.map(|at| self.signs.circle(class, at, 0.12)).is_some()
    }

    /// Points at the cells from outside, if they make a diagonal from edge to edge.
    fn point_along_diagonal(&mut self, places: &[Place], total: u32) -> bool {
        let &[first, second, ..] = places else { return false };
        let (down, across) = (second.0 - first.0, second.1 - first.1);
        let nth = |n: i32| (first.0 + n * down, first.1 + n * across);
        let is_inside = |(row, column): Place| row.min(column) >= 0 && row.max(column) < self.side;
        let is_diagonal = (down.abs(), across.abs()) == (1, 1)
            && (0..).map(nth).take_while(|&place| is_inside(place)).eq(places.iter().copied())
            && !is_inside(nth(-1))
            && self.claim(middle(nth(-1))).is_some();
        if is_diagonal {
            let (from, to) = (middle(nth(-1)), middle(first));
            let tip = towards(from, to, 0.62);
            self.signs.lines(
                "sign",
                [&[towards(from, to, 0.36), tip][..], &chevron(tip, from, 0.13)].map(<[_]>::to_vec),
            );
            self.outside(from, total);
        }
        is_diagonal
    }

    /// Takes a spot for a sign, if it is free.
    fn claim(&mut self, at: Point) -> Option<Point> {
        (!self.signed.contains(&at)).then(|| self.signed.push(at)).map(|()| at)
    }

    fn outside(&mut self, at: Point, value: u32) {
        self.needs_margin = true;
        self.signs.label("outside", at, value);
    }
}

/// A rule's value, or its digits.
fn shown(rule: Rule<'_>) -> String {
    if rule.digits.is_empty() { rule.value.to_string() } else { listed(rule.digits, ", ") }
}

fn listed(digits: &[u8], separator: &str) -> String {
    digits.iter().map(u8::to_string).collect::<Vec<_>>().join(separator)
}

fn reversed(places: &[Place]) -> Vec<Place> {
    places.iter().rev().copied().collect()
}

fn distance(a: Place, b: Place) -> i32 {
    (a.0 - b.0).abs() + (a.1 - b.1).abs()
}

fn is_one_piece(places: &[Place]) -> bool {
    let (mut reached, mut rest) = (Vec::new(), places.to_vec());
    reached.extend(rest.pop());
    while let Some(place) = reached.pop() {
        reached.extend(rest.extract_if(.., |&mut other| distance(place, other) == 1));
    }
    rest.is_empty()
}

/// The middle of the edge between two neighbours.
fn between(places: &[Place]) -> Option<Point> {
    let &[a, b] = places else { return None };
    (distance(a, b) == 1).then(|| towards(middle(a), middle(b), 0.5))
}

/// The point that is `length` from `from`, on the way to `to`.
fn towards(from: Point, to: Point, length: f32) -> Point {
    let (down, across) = (to.0 - from.0, to.1 - from.1);
    let share = length / down.hypot(across);
    (from.0 + down * share, from.1 + across * share)
}

/// An arrow's head at `tip`, with arms of this length that open towards `tail`.
fn chevron(tip: Point, tail: Point, arms: f32) -> [Point; 3] {
    let back = towards(tip, tail, arms * 0.75);
    let (down, across) = ((back.1 - tip.1) * 0.8, (tip.0 - back.0) * 0.8);
    [(back.0 + down, back.1 + across), tip, (back.0 - down, back.1 - across)]
}
