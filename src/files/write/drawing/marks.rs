//! Rules as setters draw them, and the spots that each drawing needs.

use super::{
    lines::{self, SHAPE},
    pen::{Place, chevron, middle, towards},
    places::{Ray, pieces, places, share_an_edge},
    room::{Mark, Room, Spot},
};
use crate::board::{Rule, RuleKind, Rules, Shape};

const CAGE_INSET: f32 = 0.09;

/// A longer number would run out of its spot. No board reaches such a total.
const LARGEST_NUMBER: u32 = 999;

const SHOWN: &str = "the number shown";

/// What a rule asks, with its digits as numbers.
pub(super) fn meaning(rule: Rule<'_>) -> String {
    if rule.digits.is_empty() {
        rule.demand()
    } else {
        rule.demand_with(&listed(rule.digits, ", "))
    }
}

/// Whether the rule is a sum of 5 or 10 on two neighbours.
pub(super) fn is_xv(rule: Rule<'_>, side: usize) -> bool {
    rule.kind == RuleKind::Sum
        && matches!(rule.value, 5 | 10)
        && matches!(places(rule.cells, side)[..], [a, b] if share_an_edge(a, b))
}

/// Knows the marks for the rules of one board.
pub(super) struct Setter {
    shape: Shape,
    /// Whether its sums are a frame: they each go from an edge of the board across one box.
    is_framed: bool,
}

impl Setter {
    pub fn of(rules: &Rules) -> Self {
        let setter = Self { shape: rules.shape(), is_framed: false };
        let sums = || rules.iter().filter(|rule| rule.kind == RuleKind::Sum);
        let side = setter.shape.side();
        let is_framed = sums().count() >= side
            && sums().all(|rule| setter.frame(rule, &places(rule.cells, side)).is_some())
            && rules.iter().all(|rule| rule.kind != RuleKind::NegativeXv);
        Self { is_framed, ..setter }
    }

    /// The ways to draw a rule, with the best first.
    pub fn marks(&self, rule: Rule<'_>, room: &Room) -> Vec<Mark> {
        use RuleKind::*;
        let side = self.shape.side();
        let places = &places(rule.cells, side)[..];
        let mark = match rule.kind {
            _ if rule.value > LARGEST_NUMBER => None,
            Diagonal | Antidiagonal => lines::diagonal(rule.kind, side),
            Windoku => Some(shaded("Shaded windows", rule, &self.windows())),
            Distinct if pieces(places).len() == 1 => Some(shaded("Shaded region", rule, places)),
            Cage => cage(rule, places, room),
            Sum if self.is_framed => self.frame(rule, places),
            Sum if is_xv(rule, side) => sign(rule, places),
            Sum => {
                let arrows = Ray::all(places, side).filter_map(|ray| little_killer(rule, &ray));
                return arrows.chain(cage(rule, places, room)).collect();
            }
            Consecutive | Double | Greater => sign(rule, places),
            Even | Odd | ColumnIndexer | RowIndexer => Some(shape(rule, places[0])),
            Sandwich => {
                let mut rays: Vec<_> = Ray::all(places, side).collect();
                rays.sort_by_key(|ray| ray.first);
                return rays.iter().map(|ray| beside_a_line(rule, ray)).collect();
            }
            Skyscraper | XSum => Ray::of(places, side).map(|ray| beside_a_line(rule, &ray)),
            Quad => quad(rule, places),
            _ => lines::line(rule, places),
        };
        mark.into_iter().collect()
    }

    fn windows(&self) -> Vec<Place> {
        let (height, width) = (self.shape.box_rows(), self.shape.box_cols());
        let window = |(top, left): (usize, usize)| {
            (0..height * width).map(move |i| ((top + i / width) as i32, (left + i % width) as i32))
        };
        self.shape.windows().flat_map(window).collect()
    }

    fn frame(&self, rule: Rule<'_>, places: &[Place]) -> Option<Mark> {
        let ray = Ray::all(places, self.shape.side()).next().filter(|ray| !ray.is_slanting())?;
        let across = if ray.step.0 == 0 { self.shape.box_cols() } else { self.shape.box_rows() };
        if !self.shape.has_boxes() || places.len() != across {
            return None;
        }
        let meaning = "the digits from there to the next thick line must add up to it";
        Some(outside("Number outside", meaning.into(), ray.source, rule.value))
    }
}

fn shaded(name: &'static str, rule: Rule<'_>, places: &[Place]) -> Mark {
    let mut mark = Mark::new(name, rule.demand(), []);
    for &(row, column) in places {
        let corners = [(row, column), (row, column + 1), (row + 1, column), (row + 1, column + 1)];
        mark.spots.extend(corners.map(Spot::Ground));
        mark.under.square("shade", middle((row, column)), 0.5);
    }
    mark
}

/// A cage in one piece. Its total goes in the first cell that has room for it.
fn cage(rule: Rule<'_>, places: &[Place], room: &Room) -> Option<Mark> {
    let (name, class) = match (rule.kind, rule.value) {
        (RuleKind::Cage, 0) => ("Dashed cage without a number", "cage"),
        (RuleKind::Cage, _) => ("Dashed cage with a number", "cage"),
        _ => ("Dotted cage", "sum"),
    };
    let mut mark = Mark::new(name, rule.demand_with(SHOWN), places.iter().copied().map(Spot::Rim));
    if !room.is_free(&mark.spots) || pieces(places).len() > 1 {
        return None;
    }
    mark.under.outline(class, places, CAGE_INSET);
    if rule.value > 0 {
        let spots = |place| [Spot::Body(place), Spot::Corner(place)];
        let place = places.iter().copied().filter(|&place| room.is_free(&spots(place))).min()?;
        mark.spots.extend(spots(place));
        mark.over.label("small total", (place.0 as f32 + 0.19, place.1 as f32 + 0.07), rule.value);
    }
    Some(mark)
}

/// A dot, a letter or a wedge on the edge between two neighbours.
fn sign(rule: Rule<'_>, places: &[Place]) -> Option<Mark> {
    let &[a, b] = places else { return None };
    if !share_an_edge(a, b) {
        return None;
    }
    let at = towards(middle(a), middle(b), 0.5);
    let mut mark = Mark::new("", rule.demand(), [Spot::joining(a, b)]);
    match rule.kind {
        RuleKind::Consecutive => {
            mark.name = "White dot";
            mark.over.circle("white", at, 0.12);
        }
        RuleKind::Double => {
            mark.name = "Black dot";
            mark.over.circle("black", at, 0.12);
        }
        RuleKind::Greater => {
            mark.name = "Sign, read from its open end";
            mark.over.circle("badge", at, 0.14);
            mark.over.lines("sign", [chevron(towards(at, middle(a), -0.07), middle(a), 0.2)]);
        }
        _ => {
            mark.name = if rule.value == 5 { "V" } else { "X" };
            mark.over.circle("badge", at, 0.15);
            mark.over.label("sign", at, mark.name);
        }
    }
    Some(mark)
}

/// A shape behind the digit of one cell.
fn shape(rule: Rule<'_>, place: Place) -> Mark {
    let mut mark = Mark::new("", rule.demand(), [Spot::Middle(place), Spot::Body(place)]);
    let (at, rightwards) = (middle(place), [(-0.3, -0.26), (0.0, SHAPE), (0.3, -0.26)]);
    match rule.kind {
        RuleKind::Even => {
            mark.name = "Grey square";
            mark.under.square("shape", at, 0.29);
        }
        RuleKind::Odd => {
            mark.name = "Grey circle";
            mark.under.circle("shape", at, SHAPE);
        }
        RuleKind::ColumnIndexer => {
            mark.name = "Triangle that points right";
            mark.under.polygon("shape", at, &rightwards);
        }
        _ => {
            mark.name = "Triangle that points down";
            mark.under.polygon("shape", at, &rightwards.map(|(down, across)| (across, down)));
        }
    }
    mark
}

/// Up to four digits, in a circle on the corner of four cells.
fn quad(rule: Rule<'_>, places: &[Place]) -> Option<Mark> {
    let (row, column) = *places.iter().min()?;
    let others = [(row, column + 1), (row + 1, column), (row + 1, column + 1)];
    let is_square = places.len() == 4 && others.iter().all(|place| places.contains(place));
    let per_line = if rule.digits.iter().any(|&digit| digit > 9) { 1 } else { 2 };
    let lines = rule.digits.chunks(per_line);
    if !is_square || lines.len() > 2 {
        return None;
    }
    let spot = Spot::Corner((row + 1, column + 1));
    let mut mark = Mark::new("Around a small circle", rule.demand_with("its digits"), [spot]);
    let (y, x) = (row as f32 + 1.0, column as f32 + 1.0);
    mark.over.circle("white", (y, x), 0.28);
    let top = if lines.len() == 2 { y - 0.11 } else { y };
    for (digits, down) in lines.zip([0.0, 0.22]) {
        mark.over.label("quad", (top + down, x), listed(digits, " "));
    }
    Some(mark)
}

/// A clue for a whole row or column.
fn beside_a_line(rule: Rule<'_>, ray: &Ray) -> Mark {
    let (at, meaning) = (middle(ray.source), rule.demand_with(SHOWN));
    let mut mark = outside("Number outside", meaning, ray.source, rule.value);
    if rule.kind == RuleKind::Skyscraper {
        mark.name = "Number in a square, looking in";
        mark.over.square("frame", at, 0.3);
    } else if rule.kind == RuleKind::XSum {
        mark.name = "Number in a circle, looking in";
        mark.over.circle("frame", at, 0.35);
    }
    mark
}

/// An arrow outside, for a diagonal from edge to edge.
fn little_killer(rule: Rule<'_>, ray: &Ray) -> Option<Mark> {
    if !ray.is_slanting() || !ray.is_whole {
        return None;
    }
    let name = "Diagonal from an arrow outside";
    let mut mark = outside(name, rule.demand_with(SHOWN), ray.source, rule.value);
    let (from, to) = (middle(ray.source), middle(ray.first));
    let tip = towards(from, to, 0.58);
    let shaft = vec![towards(from, to, 0.33), tip];
    mark.over.lines("sign", [shaft, chevron(tip, from, 0.13).to_vec()]);
    Some(mark)
}

fn outside(name: &'static str, meaning: String, place: Place, value: u32) -> Mark {
    let mut mark = Mark::new(name, meaning, [Spot::Outside(place)]);
    mark.over.label("outside", middle(place), value);
    mark
}

fn listed(digits: &[u8], separator: &str) -> String {
    digits.iter().map(u8::to_string).collect::<Vec<_>>().join(separator)
}
