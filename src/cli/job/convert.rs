//! Between the contract's types and the files': enum values are written in lower case, with no
//! prefix.

use std::sync::LazyLock;

use crate::{
    files::write::{Conflict, Subject},
    proto::{self, Difficulty, Ending, Outcome, Search, Technique, Unit},
};

/// The names of one enum's values, by number.
pub(crate) struct Names(LazyLock<Vec<String>>);

pub(crate) static OUTCOMES: Names = Names(LazyLock::new(|| all(Outcome::as_str_name)));
pub(crate) static SEARCHES: Names = Names(LazyLock::new(|| all(Search::as_str_name)));
pub(crate) static DIFFICULTIES: Names = Names(LazyLock::new(|| all(Difficulty::as_str_name)));
pub(crate) static TECHNIQUES: Names = Names(LazyLock::new(|| all(Technique::as_str_name)));
pub(crate) static ENDINGS: Names = Names(LazyLock::new(|| all(Ending::as_str_name)));
pub(crate) static REASONS: Names = Names(LazyLock::new(|| all(proto::Reason::as_str_name)));
pub(crate) static UNITS: Names = Names(LazyLock::new(|| all(Unit::as_str_name)));

fn all<E: TryFrom<i32>>(name: fn(&E) -> &'static str) -> Vec<String> {
    let names = (1..).map_while(|number| E::try_from(number).ok()).map(|value| name(&value));
    let short = names.map(|name| name.split_once('_').map_or(name, |(_prefix, rest)| rest));
    std::iter::once("").chain(short).map(str::to_lowercase).collect()
}

impl Names {
    /// Empty for the unspecified value.
    #[inline]
    pub fn of(&self, value: impl Into<i32>) -> &str {
        self.0.get(value.into() as usize).map_or("unknown", String::as_str)
    }
}

pub(crate) fn conflicts(conflicts: &[proto::Conflict]) -> Vec<Conflict<'_>> {
    (conflicts.iter())
        .map(|proto::Conflict { unit, unit_index, symbol, cells }| Conflict {
            unit: UNITS.of(*unit),
            unit_index: *unit_index,
            symbol,
            cells,
        })
        .collect()
}

/// The message for a board that is not damaged. Its id stays here.
pub(crate) fn board(subject: &Subject<'_>) -> Option<proto::Board> {
    let shape = subject.shape?;
    Some(proto::Board {
        cells: String::from_utf8_lossy(subject.puzzle).into(),
        candidates: subject.marks.to_vec(),
        ..proto::Board::blank(shape, subject.rules)
    })
}
