//! Regions and rules that a file has stated, and their check.

use std::sync::Arc;

use serde::Serialize;

use crate::board::{RuleKind, Rules, Shape, Stated};

/// A puzzle as a notation states it.
#[derive(Default)]
pub(crate) struct Puzzle {
    pub title: String,
    /// A digit for each cell, or 0.
    pub cells: Vec<u8>,
    /// A set of candidates for each cell, or nothing.
    pub marks: Vec<u32>,
    /// The text of its solution, if it states one.
    pub solution: Option<String>,
    pub variant: Variant,
}

impl Puzzle {
    pub(super) fn new(cells: Vec<u8>, variant: Variant) -> Self {
        Self { cells, variant, ..Self::default() }
    }
}

/// What a file says of a board beyond its cells. Nothing of it is checked yet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Variant {
    pub shape: Option<Shape>,
    pub regions: Vec<u32>,
    pub rules: Vec<Rule>,
    /// What may stand for a rule, and is not read.
    pub unread: Vec<String>,
}

/// A rule in the form of JSON Lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Rule {
    pub(super) kind: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) cells: Vec<u32>,
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) value: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) digits: Vec<u32>,
}

fn is_zero(value: &u32) -> bool {
    *value == 0
}

impl Rule {
    pub(super) fn new(kind: RuleKind, cells: Vec<u32>, value: u32) -> Self {
        Self { kind: kind.name().into(), cells, value, digits: Vec::new() }
    }

    /// The cells that have each number, given the [number](numbered) of each cell.
    pub(super) fn cells_by_number(numbers: &[u32]) -> Vec<Vec<u32>> {
        let mut groups =
            vec![Vec::new(); numbers.iter().max().map_or(0, |&last| last as usize + 1)];
        for (cell, &number) in (0..).zip(numbers) {
            groups[number as usize].push(cell);
        }
        groups
    }

    /// Each of some checked rules.
    pub fn list(rules: &Rules) -> Vec<Self> {
        let wide = |numbers: &[u8]| numbers.iter().copied().map(u32::from).collect();
        let stated = |rule: crate::board::Rule<'_>| Self {
            digits: wide(rule.digits),
            ..Self::new(rule.kind, wide(rule.cells), rule.value)
        };
        rules.iter().map(stated).collect()
    }
}

impl Variant {
    pub(super) fn of_rules(rules: Vec<Rule>) -> Self {
        Self { rules, ..Self::default() }
    }

    /// Whether it makes the board another puzzle.
    pub fn has_rules(&self) -> bool {
        !self.regions.is_empty() || !self.rules.is_empty()
    }

    pub fn warning(&self) -> Option<String> {
        let keys = Some(self.unread.join(", ")).filter(|keys| !keys.is_empty())?;
        Some(format!("the board may have rules that were not read, in: {keys}"))
    }

    /// The shape that the file states, by regions or by boxes.
    pub fn shape(&self) -> Result<Option<Shape>, String> {
        Shape::stated(&self.regions, self.shape).map_err(|error| error.to_string())
    }

    /// The checked rules of a board of `shape`, with those of `added` that it lacks, if it has any.
    pub fn check(&self, shape: Shape, added: &[RuleKind]) -> Result<Option<Arc<Rules>>, String> {
        let mut stated = Vec::with_capacity(self.rules.len() + added.len());
        for (position, Rule { kind, cells, value, digits }) in self.rules.iter().enumerate() {
            let kind = kind.parse().map_err(|error| format!("rules[{position}]: {error}"))?;
            stated.push(Stated { kind: Ok(kind), cells, value: *value, digits });
        }
        for &kind in added {
            if stated.iter().all(|rule| rule.kind != Ok(kind)) {
                stated.push(kind.into());
            }
        }
        if added.is_empty() && !self.has_rules() {
            return Ok(None);
        }
        let rules = Rules::new(shape, &self.regions, stated.into_iter());
        rules.map(|rules| Some(Arc::new(rules))).map_err(|error| error.to_string())
    }

    /// The bytes that it holds, roughly.
    pub fn size(&self) -> usize {
        let numbers = self.rules.iter().map(|rule| rule.cells.len() + rule.digits.len());
        4 * (self.regions.len() + numbers.sum::<usize>()) + size_of_val(&self.rules[..])
    }
}

/// Numbers some names from 0, in the order in which they first appear.
pub(super) fn numbered<T: PartialEq>(names: impl IntoIterator<Item = T>) -> Vec<u32> {
    let mut seen = Vec::new();
    let number = |name| {
        seen.iter().position(|known| *known == name).unwrap_or_else(|| {
            seen.push(name);
            seen.len() - 1
        }) as u32
    };
    names.into_iter().map(number).collect()
}
