//! What a rule allows, what sums leave over, and what regions trade.

use std::cmp::Ordering;

use super::{Teller, list};
use crate::{
    board::{Rule, RuleKind, bit, digits},
    puzzle::logic::{
        Candidate, Deduction, Technique,
        rules::{Extent, Rulebook, Source},
    },
    solver::{Equation, Set},
};

/// The most cells whose digits a sentence repeats.
const MOST_RECALLED: usize = 3;

impl Teller<'_> {
    /// `before` has each cell's digit or candidates.
    pub(super) fn of_rules(
        self,
        deduction: &Deduction,
        source: &Source,
        before: &[u32],
        is_whole: bool,
    ) -> String {
        let book = self.rulebook.expect("only a board with rules has such steps");
        let reason = match *source {
            Source::Stated(index) => {
                let position = book.reasoner.stated[index].position;
                let rule = book.rules.iter().nth(position).expect("a demand is of a rule");
                self.rule(rule, deduction, before)
            }
            Source::Remainder { area, sum } => self.remainder(book, area, sum),
            Source::Trade(index) => {
                let trade = &book.trades[index];
                format!(
                    "The regions that lie mostly in {} leave out {} and stick out at {}, which must therefore hold the same digits",
                    self.extent(&trade.extent),
                    self.cells(trade.left_over),
                    self.cells(trade.sticking_out),
                )
            }
        };
        if deduction.technique != Technique::RulePointing {
            return match self.kept(&deduction.removals, before).filter(|_| is_whole) {
                Some(kept) => format!("{reason}, so keep only {kept}."),
                None => format!("{reason}, so remove {}.", self.all_of(&deduction.removals)),
            };
        }
        let held = deduction.removals.iter().fold(0, |held, removal| held | bit(removal.digit));
        format!(
            "{reason}. That cannot be done without {}, and a cell that sees every place for a digit cannot have it, so remove {}.",
            self.set(held, "and"),
            self.all_of(&deduction.removals),
        )
    }

    fn rule(self, rule: Rule<'_>, deduction: &Deduction, before: &[u32]) -> String {
        let name = rule.kind.name().replace('_', " ");
        let place = match *rule.cells {
            [] => String::new(),
            [first, .., last] if rule.kind.needs_a_line() => {
                format!(" from {} to {}", self.name(first.into()), self.name(last.into()))
            }
            _ => format!(" at {}", self.names(rule.cells.iter().map(|&cell| cell.into()))),
        };
        let removed = deduction.removals.iter().fold(0, |all, removal| all | bit(removal.digit));
        let (cells, is_single) = (deduction.cells.iter().copied(), u32::is_power_of_two);
        let recalled: Vec<_> = match (rule.cells, &deduction.cells[..]) {
            ([], [only]) => vec![*only],
            ([], _) => {
                cells.filter(|&it| is_single(before[it]) && before[it] & removed != 0).collect()
            }
            _ => cells.filter(|&cell| is_single(before[cell])).collect(),
        };
        let is_target = |cell: &usize| deduction.removals.iter().any(|it| it.cell == *cell);
        let recalled: Vec<_> = recalled.into_iter().filter(|cell| !is_target(cell)).collect();
        let mut text = format!("By the {name} rule{place}, {}", rule.demand());
        if (1..=MOST_RECALLED).contains(&recalled.len()) {
            let fact =
                |cell: usize| format!("{} is {}", self.name(cell), self.set(before[cell], "or"));
            text += &format!("; {}", list(recalled.into_iter().map(fact), "and"));
        }
        text
    }

    fn remainder(self, book: &Rulebook, area: usize, sum: Equation) -> String {
        let area = &book.areas[area];
        let has_other_sums = book.rules.iter().any(|rule| rule.kind == RuleKind::Sum);
        let sums = if has_other_sums { "sums" } else { "cages" };
        let (inside, outside) = (self.cells(sum.added), self.cells(sum.subtracted));
        let make = |cells: Set| if cells.len() == 1 { "be" } else { "add up to" };
        let rest = if sum.subtracted.is_empty() {
            format!("leave out {inside}, which must {} {}", make(sum.added), sum.total)
        } else if sum.added.is_empty() {
            format!("stick out at {outside}, which must {} {}", make(sum.subtracted), -sum.total)
        } else {
            let gap = match sum.total.cmp(&0) {
                Ordering::Less => format!("{} less than", -sum.total),
                Ordering::Equal => "as much as".to_owned(),
                Ordering::Greater => format!("{} more than", sum.total),
            };
            format!(
                "leave out {inside} but stick out at {outside}. What they leave out must come to {gap} what sticks out"
            )
        };
        let (extent, total) = (self.extent(&area.extent), area.whole.total);
        let known = total - sum.total;
        format!(
            "The digits of {extent} add up to {total}. The {sums} and filled cells there come to {known}, and {rest}"
        )
    }

    /// What is left of the narrowed cells, unless that is more than they lose.
    fn kept(self, removals: &[Candidate], before: &[u32]) -> Option<String> {
        let mut left = Vec::new();
        for of_cell in removals.chunk_by(|a, b| a.cell == b.cell) {
            let cell = of_cell[0].cell;
            let set = of_cell.iter().fold(before[cell], |set, removal| set & !bit(removal.digit));
            left.extend(digits(set).map(|digit| Candidate { cell, digit }));
        }
        (1..=removals.len())
            .contains(&left.len())
            .then(|| self.grouped(&left, "in", "and").join("; "))
    }

    fn extent(self, extent: &Extent) -> String {
        match extent {
            Extent::House(house) => self.house(*house),
            Extent::Band(unit, lines) if lines.len() == 1 => format!("{unit} {}", lines.end),
            Extent::Band(unit, lines) => format!("{unit}s {} to {}", lines.start + 1, lines.end),
        }
    }

    fn cells(self, cells: Set) -> String {
        self.names(cells.iter().map(usize::from))
    }
}
