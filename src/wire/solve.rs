//! The results of solving, on the wire.

use std::{collections::BTreeSet, ops::Range};

use prost::Message;

use super::{
    enums::number,
    packed::{Fields, Rows},
    proto, questions,
    reading::{self, Garbled},
};
use crate::{
    board::{Shape, symbols},
    puzzle::{Notes, Questions, Results, Solved, Verdict},
    solver::{AnswerColumns, Outcome, Stats},
};

/// More than the bytes of a packed result's outcome, counts and statistics.
const FIXED_BYTES: usize = 32;

/// The field numbers of `PackedResults`.
mod field {
    pub const OUTCOMES: u32 = 2;
    pub const SOLUTIONS: u32 = 3;
    pub const SOLUTION_COUNTS: u32 = 4;
    pub const RECURSION_COUNTS: u32 = 5;
    pub const GUESS_COUNTS: u32 = 6;
    pub const BACKTRACK_COUNTS: u32 = 7;
    pub const MAX_DEPTHS: u32 = 8;
    pub const SOLVE_NANOS: u32 = 9;
    pub const CLUE_COUNTS: u32 = 11;
    pub const COUNTS_ARE_EXACT: u32 = 12;
    pub const SEARCHES: u32 = 13;
}

/// A board's result as a message of its own.
pub(crate) fn solve_result(index: u64, solved: Solved<'_>) -> proto::SolveResult {
    let Notes { detail, conflicts, broken_rules, findings } = solved.notes;
    let mut result = proto::SolveResult {
        index,
        id: solved.id.to_owned(),
        outcome: proto::Outcome::from(solved.verdict).into(),
        solution: symbols::to_string(solved.solution),
        solution_count: solved.solution_count,
        count_is_exact: solved.count_is_exact,
        extra_solutions: solved.each_extra_solution().map(symbols::to_string).collect(),
        stats: Some(solved.stats.into()),
        detail: detail.clone(),
        conflicts: conflicts.iter().map(Into::into).collect(),
        broken_rules: broken_rules.clone(),
        ..Default::default()
    };
    questions::write(findings, &mut result);
    result
}

/// Results, with the questions that decide which columns they have.
pub(crate) struct SolveRows<'a> {
    pub results: &'a Results,
    pub questions: Questions,
}

impl SolveRows<'_> {
    /// The rows that need a message of their own beside the columns.
    fn detailed(&self, rows: Range<usize>) -> BTreeSet<usize> {
        let Results { answers, notes, .. } = self.results;
        let says_more =
            |notes: &Notes| !notes.detail.is_empty() || !questions::fit_columns(&notes.findings);
        let noted = notes.range(rows.clone()).filter(|(_, notes)| says_more(notes));
        let with_extras = answers.extra_solutions.range(rows);
        noted.map(|(&row, _)| row).chain(with_extras.map(|(&row, _)| row)).collect()
    }
}

impl Rows for SolveRows<'_> {
    fn only(&self) -> impl Message {
        proto::SolveResponse { result: Some(solve_result(0, self.results.get(0))) }
    }

    fn message(&self, row: usize, index: u64) -> impl Message {
        solve_result(index, self.results.get(row))
    }

    fn packed_bytes(&self, rows: Range<usize>) -> usize {
        let cells = self.results.answers.cells_of(rows.clone()).len();
        let columns = FIXED_BYTES * rows.len() + cells;
        let details = self.detailed(rows).into_iter().map(|row| self.message(row, 0).encoded_len());
        columns * if self.questions.is_empty() { 1 } else { 2 } + details.sum::<usize>()
    }

    fn pack(&self, rows: Range<usize>, index: u64, shape: Shape, fields: &mut Fields<'_>) {
        let (results, answers) = (self.results, &self.results.answers);
        let part = || rows.clone();
        let outcome = |outcome| proto::Outcome::from(Verdict::of(outcome)) as u8;
        let search = |search| number::<proto::Search>(search) as u8;
        fields.small(field::OUTCOMES, &answers.outcomes[part()], outcome);
        fields.symbols(field::SOLUTIONS, &answers.solutions[answers.cells_of(part())], shape);
        fields.numbers(field::SOLUTION_COUNTS, &answers.solution_counts[part()]);
        fields.numbers(field::RECURSION_COUNTS, &answers.recursion_counts[part()]);
        fields.numbers(field::GUESS_COUNTS, &answers.guess_counts[part()]);
        fields.numbers(field::BACKTRACK_COUNTS, &answers.backtrack_counts[part()]);
        fields.numbers(field::MAX_DEPTHS, &answers.max_depths[part()]);
        fields.numbers(field::SOLVE_NANOS, &answers.solve_nanos[part()]);
        fields.numbers(field::CLUE_COUNTS, &answers.clue_counts[part()]);
        fields.small(field::COUNTS_ARE_EXACT, &answers.counts_are_exact[part()], u8::from);
        fields.small(field::SEARCHES, &answers.searches[part()], search);

        let findings = part().map(|row| &results.get(row).notes.findings);
        let detail = |row: usize| solve_result(index + (row - rows.start) as u64, results.get(row));
        fields.rest(&proto::PackedResults {
            first_index: index,
            box_rows: shape.box_rows() as u32,
            box_cols: shape.box_cols() as u32,
            details: self.detailed(part()).into_iter().map(detail).collect(),
            ..questions::write_columns(self.questions, shape.cells(), findings)
        });
    }
}

/// The results of a response in either form, which must start at `first_index`.
pub(crate) fn read_results(
    response: proto::SolveBatchResponse,
    first_index: u64,
) -> Result<Results, Garbled> {
    match response.packed {
        Some(packed) => {
            reading::check(response.results.is_empty() && packed.first_index == first_index)?;
            read_packed(packed)
        }
        None => {
            reading::in_order(response.results.iter().map(|result| result.index), first_index)?;
            read_messages(response.results)
        }
    }
}

fn read_messages(messages: Vec<proto::SolveResult>) -> Result<Results, Garbled> {
    let (mut starts, mut cells) = (Vec::new(), 0);
    for message in &messages {
        starts.push(cells);
        cells += message.solution.len();
    }
    let mut results =
        Results { answers: AnswerColumns::blank(starts, cells), ..Results::default() };
    for (row, message) in messages.into_iter().enumerate() {
        let answers = &mut results.answers;
        answers.outcomes[row] = read_outcome(message.outcome)?;
        answers.solution_counts[row] = message.solution_count;
        answers.counts_are_exact[row] = message.count_is_exact;
        answers.set_stats(row, message.stats.unwrap_or_default().into());
        read_details(&message, row, &mut results)?;
        results.ids.push(message.id);
    }
    Ok(results)
}

fn read_packed(mut packed: proto::PackedResults) -> Result<Results, Garbled> {
    use std::mem::take;
    let rows = packed.outcomes.len();
    let side = (packed.box_rows as usize).saturating_mul(packed.box_cols as usize);
    let cells = side.saturating_mul(side);
    let lengths = [
        packed.solution_counts.len(),
        packed.counts_are_exact.len(),
        packed.recursion_counts.len(),
        packed.guess_counts.len(),
        packed.backtrack_counts.len(),
        packed.max_depths.len(),
        packed.clue_counts.len(),
        packed.solve_nanos.len(),
        packed.searches.len(),
    ];
    reading::check(
        lengths == [rows; _] && rows.checked_mul(cells) == Some(packed.solutions.len()),
    )?;
    let search = |&number: &i32| proto::Search::try_from(number).ok()?.known();
    let answers = AnswerColumns {
        outcomes: packed.outcomes.iter().map(|&it| read_outcome(it)).collect::<Result<_, _>>()?,
        limits: vec![None; rows],
        solution_counts: take(&mut packed.solution_counts),
        counts_are_exact: take(&mut packed.counts_are_exact),
        recursion_counts: take(&mut packed.recursion_counts),
        guess_counts: take(&mut packed.guess_counts),
        backtrack_counts: take(&mut packed.backtrack_counts),
        max_depths: take(&mut packed.max_depths),
        clue_counts: take(&mut packed.clue_counts),
        solve_nanos: take(&mut packed.solve_nanos),
        searches: packed.searches.iter().map(search).collect(),
        solutions: reading::cells(&packed.solutions)?,
        starts: (0..rows).map(|row| row * cells).collect(),
        ..AnswerColumns::default()
    };
    let mut results = Results { answers, ..Results::default() };
    if questions::has_columns(&packed) {
        for row in 0..rows {
            let findings = questions::read_columns(&packed, row, cells)?;
            results.notes.insert(row, Notes { findings, ..Notes::default() });
        }
    }
    for message in &packed.details {
        let row = reading::row(message.index, packed.first_index, rows)?;
        read_details(message, row, &mut results)?;
    }
    Ok(results)
}

/// Takes a row's solutions and its notes from its own message.
fn read_details(
    message: &proto::SolveResult,
    row: usize,
    results: &mut Results,
) -> Result<(), Garbled> {
    if !message.solution.is_empty() {
        let cells = results.answers.cells_of(row..row + 1).len();
        let mut solutions = reading::grid(&message.solution, cells)?;
        for extra in &message.extra_solutions {
            solutions.extend(reading::grid(extra, cells)?);
        }
        results.answers.keep_solutions(row, cells, &solutions);
    }
    let notes = Notes {
        detail: message.detail.clone(),
        conflicts: reading::conflicts(&message.conflicts)?,
        broken_rules: message.broken_rules.clone(),
        findings: questions::read(message)?,
    };
    if notes == Notes::default() {
        results.notes.remove(&row);
    } else {
        results.notes.insert(row, notes);
    }
    Ok(())
}

#[inline]
fn read_outcome(number: i32) -> Result<Option<Outcome>, Garbled> {
    match reading::verdict(number)? {
        Verdict::Outcome(outcome) => Ok(Some(outcome)),
        Verdict::Malformed => Ok(None),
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
            search: number::<proto::Search>(stats.search),
        }
    }
}

impl From<proto::Stats> for Stats {
    fn from(stats: proto::Stats) -> Self {
        Self {
            recursion_count: stats.recursion_count,
            guess_count: stats.guess_count,
            backtrack_count: stats.backtrack_count,
            max_depth: stats.max_depth,
            clue_count: stats.clue_count,
            solve_nanos: stats.solve_nanos,
            search: stats.search().known(),
        }
    }
}
