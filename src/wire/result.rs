//! One board's result, in each of its two forms on the wire.

use super::{Malformed, Notes, Settings, packed::encode_packed, proto};
use crate::{
    board::{Board, Conflict, Shape, Unit, symbols},
    metrics::Verdict,
    solver::{Answer, Answers, Limit, Options, Outcome, Search, Stats},
};

/// Everything known about a board that was searched.
#[derive(Clone, Copy)]
pub(crate) struct Solved<'a> {
    pub board: Board<'a>,
    pub options: &'a Options,
    pub answer: &'a Answer,
    pub answers: &'a Answers,
    pub notes: Option<&'a Notes>,
}

pub(crate) type Finished<'a> = Result<Solved<'a>, &'a Malformed>;

/// A board's result as a message of its own.
pub(crate) fn solve_result(index: u64, id: String, finished: Finished<'_>) -> proto::SolveResult {
    let Solved { board, options, answer, answers, notes } = match finished {
        Ok(solved) => solved,
        Err(malformed) => {
            return proto::SolveResult {
                index,
                id,
                outcome: proto::Outcome::Malformed.into(),
                stats: Some(proto::Stats::default()),
                detail: malformed.to_string(),
                ..Default::default()
            };
        }
    };
    let (conflicts, broken_rules) = match answer.outcome {
        Outcome::Conflict => (board.conflicts(), board.broken_positions()),
        _ => Default::default(),
    };
    let mut solutions = answers.solutions(answer).map(symbols::to_string);
    let mut result = proto::SolveResult {
        index,
        id,
        outcome: outcome(Some(answer.outcome)).into(),
        solution: solutions.next().unwrap_or_default(),
        solution_count: answer.solution_count,
        count_is_exact: answer.count_is_exact,
        extra_solutions: solutions.collect(),
        stats: Some(answer.stats.into()),
        detail: match answer.limit {
            Some(limit) => describe_limit(limit, options, answer.solution_count),
            None if answer.outcome == Outcome::Conflict => board.describe_conflicts(&conflicts),
            None => String::new(),
        },
        conflicts: conflicts.into_iter().map(Into::into).collect(),
        broken_rules,
        ..Default::default()
    };
    if let Some(notes) = notes {
        notes.write(&mut result);
    }
    result
}

fn describe_limit(limit: Limit, options: &Options, found: u32) -> String {
    let budget = match limit {
        Limit::Recursions => format!("max_recursions ({})", options.max_recursions),
        Limit::Time => format!("timeout_ms ({})", options.timeout.as_millis()),
        Limit::Clauses => "the memory for learnt clauses".to_owned(),
    };
    match found {
        0 => format!("{budget} ran out before any solution was found"),
        1 => format!("{budget} ran out after 1 solution, before it was proved unique"),
        _ => format!("{budget} ran out after {found} solutions, and there may be more"),
    }
}

/// Stands for the solution of a board that has none.
static BLANKS: [u8; Shape::MAX_CELLS] = [0; _];

/// Builds the columns for consecutive boards of one shape.
pub(crate) struct PackedColumns<'a> {
    shape: Shape,
    settings: Settings,
    /// Each board's cells, which are copied once, into the response.
    solutions: Vec<&'a [u8]>,
    canonical_forms: Vec<u8>,
    columns: proto::PackedResults,
}

impl<'a> PackedColumns<'a> {
    pub fn new(first_index: u64, shape: Shape, settings: &Settings, capacity: usize) -> Self {
        let columns = proto::PackedResults {
            first_index,
            box_rows: shape.box_rows() as u32,
            box_cols: shape.box_cols() as u32,
            outcomes: Vec::with_capacity(capacity),
            solution_counts: Vec::with_capacity(capacity),
            recursion_counts: Vec::with_capacity(capacity),
            guess_counts: Vec::with_capacity(capacity),
            backtrack_counts: Vec::with_capacity(capacity),
            max_depths: Vec::with_capacity(capacity),
            solve_nanos: Vec::with_capacity(capacity),
            clue_counts: Vec::with_capacity(capacity),
            counts_are_exact: Vec::with_capacity(capacity),
            searches: Vec::with_capacity(capacity),
            ..Default::default()
        };
        let (solutions, canonical_forms) = (Vec::with_capacity(capacity), Vec::new());
        Self { shape, settings: *settings, solutions, canonical_forms, columns }
    }

    fn next_index(&self) -> u64 {
        self.columns.first_index + self.columns.outcomes.len() as u64
    }

    /// Adds an entry, and gives its full result if it needed one.
    #[inline(always)]
    pub fn push(&mut self, finished: Finished<'a>) -> Option<&proto::SolveResult> {
        let index = self.next_index();
        let answer = finished.ok().map(|solved| solved.answer);
        let stats = answer.map(|answer| answer.stats).unwrap_or_default();
        let columns = &mut self.columns;
        columns.outcomes.push(outcome(answer.map(|answer| answer.outcome)).into());
        columns.solution_counts.push(answer.map_or(0, |answer| answer.solution_count));
        columns.counts_are_exact.push(answer.is_some_and(|answer| answer.count_is_exact));
        columns.recursion_counts.push(stats.recursion_count);
        columns.guess_counts.push(stats.guess_count);
        columns.backtrack_counts.push(stats.backtrack_count);
        columns.max_depths.push(stats.max_depth);
        columns.solve_nanos.push(stats.solve_nanos);
        columns.clue_counts.push(stats.clue_count);
        columns.searches.push(search(stats.search).into());
        if self.settings.has_questions() {
            let notes = finished.ok().and_then(|solved| solved.notes);
            notes.unwrap_or(&Notes::default()).push_to(columns, &self.settings);
            if self.settings.canonical {
                let form = notes.map(|notes| &notes.canonical[..]).filter(|form| !form.is_empty());
                symbols::write(
                    form.unwrap_or(&BLANKS[..self.shape.cells()]),
                    &mut self.canonical_forms,
                );
            }
        }

        let mut solutions = finished.ok().map(|solved| solved.answers.solutions(solved.answer));
        let mut next_solution = || solutions.as_mut()?.next();
        self.solutions.push(next_solution().unwrap_or(&BLANKS[..self.shape.cells()]));
        let is_plain = |Solved { answer, notes, .. }: Solved<'_>| {
            answer.limit.is_none()
                && answer.outcome != Outcome::Conflict
                && notes.is_none_or(Notes::fit_columns)
        };
        if finished.is_ok_and(is_plain) && next_solution().is_none() {
            return None;
        }
        columns.details.push(solve_result(index, String::new(), finished));
        columns.details.last()
    }

    /// Appends the `packed` field of a response.
    pub fn encode(mut self, out: &mut Vec<u8>) {
        self.columns.canonical_forms = self.canonical_forms.into();
        encode_packed(self.columns, &self.solutions, out);
    }
}

pub(crate) fn outcome(verdict: Verdict) -> proto::Outcome {
    match verdict {
        Some(Outcome::Unique) => proto::Outcome::Unique,
        Some(Outcome::Multiple) => proto::Outcome::Multiple,
        Some(Outcome::Solved) => proto::Outcome::Solved,
        Some(Outcome::Unsolvable) => proto::Outcome::Unsolvable,
        Some(Outcome::Conflict) => proto::Outcome::Conflict,
        Some(Outcome::LimitReached) => proto::Outcome::LimitReached,
        None => proto::Outcome::Malformed,
    }
}

fn search(search: Option<Search>) -> proto::Search {
    match search {
        Some(Search::Lanes) => proto::Search::Lanes,
        Some(Search::Learning) => proto::Search::Learning,
        Some(Search::Backtracking) => proto::Search::Backtracking,
        Some(Search::Variant) => proto::Search::Variant,
        None => proto::Search::Unspecified,
    }
}

impl From<Stats> for proto::Stats {
    fn from(stats: Stats) -> Self {
        Self {
            recursion_count: stats.recursion_count,
            guess_count: stats.guess_count,
            backtrack_count: stats.backtrack_count,
            max_depth: stats.max_depth,
            clue_count: stats.clue_count,
            solve_nanos: stats.solve_nanos,
            search: search(stats.search).into(),
        }
    }
}

impl From<Conflict> for proto::Conflict {
    fn from(conflict: Conflict) -> Self {
        Self {
            unit: proto::Unit::from(conflict.unit).into(),
            unit_index: conflict.index as u32,
            symbol: symbols::to_string(&[conflict.digit]),
            cells: conflict.cells.into_iter().map(|cell| cell as u32).collect(),
        }
    }
}

impl From<Unit> for proto::Unit {
    fn from(unit: Unit) -> Self {
        match unit {
            Unit::Row => Self::Row,
            Unit::Column => Self::Column,
            Unit::Box => Self::Box,
        }
    }
}
