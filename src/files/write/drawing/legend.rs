//! The sentences under a board: what its marks mean, and the rules that have none.

use super::{
    marks::{is_xv, meaning},
    places::{named, places},
};
use crate::board::{Rule, RuleKind, Rules};

pub(super) struct Legend<'a> {
    rules: &'a Rules,
    explained: Vec<String>,
    written: Vec<Written>,
    /// Whether a dot, an X or a V is written out, where a rule speaks of neighbours without one.
    lacks_a_sign: bool,
}

/// Rules that ask the same of different cells.
struct Written {
    demand: String,
    cells: Vec<String>,
}

impl<'a> Legend<'a> {
    pub fn of(rules: &'a Rules) -> Self {
        Self { rules, explained: Vec::new(), written: Vec::new(), lacks_a_sign: false }
    }

    pub fn explain(&mut self, name: &str, meaning: &str) {
        let sentence = format!("{name}: {meaning}.");
        if !self.explained.contains(&sentence) {
            self.explained.push(sentence);
        }
    }

    pub fn write_out(&mut self, rule: Rule<'_>) {
        use RuleKind::*;
        let demand = meaning(rule).replace("the bulb", "the first cell");
        let side = self.rules.shape().side();
        match rule.kind {
            Diagonal => return self.explain("From top left to bottom right", &demand),
            Antidiagonal => return self.explain("From top right to bottom left", &demand),
            kind if kind.is_whole_board() => return self.explain("Everywhere", &demand),
            _ => {}
        }
        let has = |kind| self.rules.iter().any(|rule| rule.kind == kind);
        self.lacks_a_sign |= match rule.kind {
            Consecutive | Double => has(NegativeConsecutive) || has(NegativeDouble),
            _ => is_xv(rule, side) && has(NegativeXv),
        };
        let cells = named(&places(rule.cells, side));
        match self.written.iter_mut().find(|written| written.demand == demand) {
            Some(written) => written.cells.push(cells),
            None => self.written.push(Written { demand, cells: vec![cells] }),
        }
    }

    pub fn sentences(self) -> Vec<String> {
        let mut sentences = self.explained;
        if !self.written.is_empty() {
            sentences.push("These rules are not drawn (r2c3 is row 2, column 3):".into());
        }
        for Written { demand, cells } in self.written {
            let each = if cells.len() > 1 { "Each of " } else { "" };
            sentences.push(format!("{each}{}: {demand}.", cells.join("; ")));
        }
        if self.lacks_a_sign {
            sentences.push("A pair that is listed here counts as having its dot, X or V.".into());
        }
        sentences
    }
}
