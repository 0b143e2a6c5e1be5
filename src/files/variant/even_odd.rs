//! A [sized](super::sized) grid in which `E` stands for an even cell, and `O` for an odd one.

use super::{
    sized,
    stated::{Puzzle, Rule, Variant},
};
use crate::board::RuleKind;

/// From this side on, `E` is a symbol of its own.
const SIDE_WITH_E: usize = 14;

pub(super) fn read(text: &str) -> Option<Result<Puzzle, String>> {
    let (side, words) = sized::words(text, 1)?;
    let marked = |mark| (0..).zip(&words).filter(move |(_, word)| **word == mark).map(|at| at.0);
    let (even, odd): (Vec<u32>, Vec<u32>) = (marked("E").collect(), marked("O").collect());
    let unmarked: Vec<_> =
        words.iter().map(|&w| if w == "E" || w == "O" { "-" } else { w }).collect();
    // With no other blank, an O alone is a zero that was mistyped.
    let has_blank = words.iter().any(|word| sized::number(word) == Some(0));
    let has_marks = match (even.is_empty(), odd.is_empty()) {
        (true, true) => false,
        (true, false) => has_blank,
        (false, true) => side < SIDE_WITH_E,
        (false, false) => true,
    };
    if !has_marks || unmarked.iter().any(|word| sized::number(word).is_none()) {
        return None;
    }
    let rules = [(RuleKind::Even, even), (RuleKind::Odd, odd)].into_iter();
    let rules = rules.filter(|(_, cells)| !cells.is_empty());
    let variant = Variant::of_rules(rules.map(|(kind, cells)| Rule::new(kind, cells, 0)).collect());
    Some(sized::clues(&unmarked, side).map(|cells| Puzzle::new(cells, variant)))
}
