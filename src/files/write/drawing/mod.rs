//! A board's lines, regions and rules as SVG, for the printed page and for the console.
//!
//! `marks` and `lines` say how setters draw each rule, and `room` alone decides whether it may be
//! drawn. A rule that has no usual mark, or no room for it, is written out in the `legend`.

mod legend;
mod lines;
mod marks;
pub(super) mod pen;
mod places;
mod regions;
mod room;

use self::{
    legend::Legend,
    marks::Setter,
    pen::{Pen, view_box},
    room::Room,
};
use crate::board::{Rule, RuleKind, Rules, Shape};

/// The width of the band for clues outside the board, in cells.
const MARGIN: f32 = 0.9;

/// Everything of a board but its digits, which go between or above the two layers.
pub(crate) struct Drawing {
    side: usize,
    /// Shading, lines and cages.
    pub(super) under: Pen,
    /// The lines between cells, the borders of boxes or regions, and signs.
    pub(super) over: Pen,
    /// The cells to leave free on each side of the board.
    pub margin: f32,
    /// Sentences that explain the marks, and give the rules that have none.
    pub legend: Vec<String>,
}

impl Drawing {
    /// The styles of both layers, for an `svg` element of the class `rules`.
    pub const STYLE: &str = include_str!("rules.css");

    pub fn of(shape: Shape, rules: Option<&Rules>) -> Self {
        let (under, over) = (Pen::default(), regions::borders(shape, rules));
        let mut drawing = Self { side: shape.side(), under, over, margin: 0.0, legend: Vec::new() };
        if let Some(rules) = rules {
            drawing.add(rules);
        }
        drawing
    }

    fn add(&mut self, rules: &Rules) {
        let (setter, mut room, mut legend) =
            (Setter::of(rules), Room::default(), Legend::of(rules));
        for (position, rule) in in_turn(rules) {
            match setter.marks(rule, &room).into_iter().find(|mark| room.admit(mark)) {
                Some(mark) => {
                    self.under.group(position, &mark.under);
                    self.over.group(position, &mark.over);
                    legend.explain(mark.name, &mark.meaning);
                }
                None => legend.write_out(rule),
            }
        }
        if room.reaches_outside() {
            self.margin = MARGIN;
        }
        self.legend = regions::key(rules, &mut room, &mut self.over);
        self.legend.extend(legend.sentences());
    }

    /// The lower and the upper layer as documents, which cover the board and its margin exactly.
    pub fn layers(&self) -> [String; 2] {
        let view = view_box(self.side, self.margin);
        let start = "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"rules\"";
        [&self.under, &self.over].map(|pen| format!("{start} viewBox=\"{view}\">{}</svg>", pen.0))
    }
}

/// The rules and their positions, in the order in which they ask for room. A rule that holds for
/// each of its cells alone comes a cell at a time, and one for the whole board comes once.
fn in_turn(rules: &Rules) -> Vec<(usize, Rule<'_>)> {
    use RuleKind::*;
    let mut turns: Vec<(usize, Rule<'_>)> = Vec::new();
    let mut whole_board = Vec::new();
    for (position, rule) in rules.iter().enumerate() {
        if matches!(rule.kind, Even | Odd | ColumnIndexer | RowIndexer) {
            turns.extend(rule.cells.chunks(1).map(|cells| (position, Rule { cells, ..rule })));
        } else if !whole_board.contains(&rule.kind) {
            turns.push((position, rule));
            whole_board.extend(Some(rule.kind).filter(|kind| kind.is_whole_board()));
        }
    }
    // Lines are the hardest to follow in words. Cages come last, because a total can move aside.
    turns.sort_by_key(|(_, rule)| match rule.kind {
        Windoku => 0,
        Consecutive | Double | Greater | Quad => 2,
        Sum if marks::is_xv(*rule, rules.shape().side()) => 2,
        Even | Odd | ColumnIndexer | RowIndexer => 3,
        Diagonal | Antidiagonal => 4,
        Cage => 5,
        Sum => 6,
        _ => 1,
    });
    turns
}
