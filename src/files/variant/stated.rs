//! Regions and rules that a file has stated, and their check.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::board::{RuleKind, Rules, Shape, Stated};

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
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    pub(super) kind: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) cells: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(super) value: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) digits: Vec<u32>,
}

fn is_zero(value: &u32) -> bool {
    *value == 0
}

impl Rule {
    pub(super) fn new(kind: RuleKind, cells: Vec<u32>, value: u32) -> Self {
        Self { kind: kind.name().into(), cells, value, digits: Vec::new() }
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
    /// A jigsaw's regions, given as a symbol for each cell. Any symbols will do.
    pub fn jigsaw<T: PartialEq>(symbols: impl IntoIterator<Item = T>) -> Self {
        let mut seen = Vec::new();
        let number = |symbol| {
            seen.iter().position(|known| *known == symbol).unwrap_or_else(|| {
                seen.push(symbol);
                seen.len() - 1
            }) as u32
        };
        Self { regions: symbols.into_iter().map(number).collect(), ..Self::default() }
    }

    /// The regions in the second half of a line of 162 symbols. A puzzle and its solution also have
    /// nine of each symbol there, but never two side by side.
    pub fn of_jigsaw_line(codes: &[u8]) -> Option<Self> {
        let regions = codes.get(81..).filter(|regions| regions.len() == 81)?;
        let joined = regions.windows(2).filter(|pair| pair[0] == pair[1]).count();
        let is_named = regions.iter().all(u8::is_ascii_alphanumeric);
        let jigsaw = Self::jigsaw(regions);
        (joined >= 9 && is_named && jigsaw.regions.iter().max() == Some(&8)).then_some(jigsaw)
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

/// Whether a value says nothing.
pub(super) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(true) | Value::Number(_) => false,
    }
}
