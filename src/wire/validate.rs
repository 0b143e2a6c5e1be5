//! Judgements, on the wire.

use std::ops::Range;

use prost::Message;

use super::{
    enums::number,
    packed::{Fields, Rows},
    proto,
    reading::{self, Garbled},
};
use crate::{
    board::Shape,
    puzzle::{Comparison, Faults, Judged, Judgements, Verdict},
};

/// More than the bytes of a row's entries in the columns.
const FIXED_BYTES: usize = 8;

/// The field numbers of `PackedValidations`.
mod field {
    pub const VALID: u32 = 2;
    pub const COMPLETE: u32 = 3;
}

/// The judgement on a board as a message of its own.
pub(crate) fn validate_result(index: u64, judged: Judged<'_>) -> proto::ValidateResult {
    let mut result =
        proto::ValidateResult { index, id: judged.id.to_owned(), ..Default::default() };
    if judged.faults.is_malformed {
        result.malformed.clone_from(&judged.faults.detail);
    } else {
        result.response = Some(response(judged));
    }
    result
}

fn response(judged: Judged<'_>) -> proto::ValidateResponse {
    let Judged { valid, complete, comparison, faults, .. } = judged;
    proto::ValidateResponse {
        valid,
        complete,
        conflicts: faults.conflicts.iter().map(Into::into).collect(),
        changed_clues: faults.changed_clues.clone(),
        detail: faults.detail.clone(),
        mistakes: faults.mistakes.clone(),
        broken_rules: faults.broken_rules.clone(),
        outcome: number::<proto::Outcome>(comparison.verdict),
        on_track: comparison.on_track,
        right_cells: comparison.right_cells,
        blank_cells: comparison.blank_cells,
    }
}

pub(crate) struct ValidateRows<'a>(pub &'a Judgements);

impl Rows for ValidateRows<'_> {
    fn only(&self) -> impl Message {
        response(self.0.get(0))
    }

    fn message(&self, row: usize, index: u64) -> impl Message {
        validate_result(index, self.0.get(row))
    }

    fn packed_bytes(&self, rows: Range<usize>) -> usize {
        let faulty = self.0.faults.range(rows.clone());
        let details = faulty.map(|(&row, _)| self.message(row, 0).encoded_len());
        FIXED_BYTES * rows.len() + details.sum::<usize>()
    }

    fn pack(&self, rows: Range<usize>, index: u64, _: Shape, fields: &mut Fields<'_>) {
        let Judgements { valid, complete, comparisons, faults, .. } = self.0;
        fields.small(field::VALID, &valid[rows.clone()], u8::from);
        fields.small(field::COMPLETE, &complete[rows.clone()], u8::from);
        let detail =
            |row: usize| validate_result(index + (row - rows.start) as u64, self.0.get(row));
        let comparisons = comparisons.get(rows.clone()).unwrap_or_default().iter();
        let outcome =
            |it: &Comparison| proto::Outcome::from(it.verdict.unwrap_or(Verdict::Malformed)).into();
        fields.rest(&proto::PackedValidations {
            first_index: index,
            details: faults.range(rows.clone()).map(|(&row, _)| detail(row)).collect(),
            outcomes: comparisons.clone().map(outcome).collect(),
            on_track: comparisons.clone().map(|it| it.on_track).collect(),
            right_cells: comparisons.clone().map(|it| it.right_cells).collect(),
            blank_cells: comparisons.map(|it| it.blank_cells).collect(),
            ..Default::default()
        });
    }
}

/// The judgements of a response in either form, which must start at `first_index`.
pub(crate) fn read_judgements(
    response: proto::ValidateBatchResponse,
    first_index: u64,
) -> Result<Judgements, Garbled> {
    let Some(packed) = response.packed else {
        reading::in_order(response.results.iter().map(|result| result.index), first_index)?;
        let mut judgements = Judgements::blank(response.results.len(), true);
        for (row, mut message) in response.results.into_iter().enumerate() {
            judgements.ids.push(std::mem::take(&mut message.id));
            read_message(message, row, &mut judgements)?;
        }
        return Ok(judgements);
    };
    let rows = packed.valid.len();
    reading::check(response.results.is_empty() && packed.first_index == first_index)?;
    reading::check(packed.complete.len() == rows && [0, rows].contains(&packed.outcomes.len()))?;
    // A daemon whose capabilities lack `on_track` sends only the outcomes.
    let comparison = |(row, &outcome): (usize, &i32)| {
        Ok(Comparison {
            verdict: Some(reading::verdict(outcome)?),
            on_track: packed.on_track.get(row) == Some(&true),
            right_cells: packed.right_cells.get(row).copied().unwrap_or_default(),
            blank_cells: packed.blank_cells.get(row).copied().unwrap_or_default(),
        })
    };
    let mut judgements = Judgements {
        comparisons: packed
            .outcomes
            .iter()
            .enumerate()
            .map(comparison)
            .collect::<Result<_, _>>()?,
        valid: packed.valid,
        complete: packed.complete,
        ..Judgements::default()
    };
    for message in packed.details {
        let row = reading::row(message.index, first_index, rows)?;
        read_message(message, row, &mut judgements)?;
    }
    Ok(judgements)
}

fn read_message(
    message: proto::ValidateResult,
    row: usize,
    judgements: &mut Judgements,
) -> Result<(), Garbled> {
    let is_malformed = message.response.is_none();
    let response = message.response.unwrap_or_default();
    judgements.valid[row] = response.valid;
    judgements.complete[row] = response.complete;
    if let Some(comparison) = judgements.comparisons.get_mut(row) {
        let was_solved = response.outcome != proto::Outcome::Unspecified as i32;
        *comparison = Comparison {
            verdict: if was_solved { Some(reading::verdict(response.outcome)?) } else { None },
            on_track: response.on_track,
            right_cells: response.right_cells,
            blank_cells: response.blank_cells,
        };
    }
    let faults = Faults {
        detail: if is_malformed { message.malformed } else { response.detail },
        conflicts: reading::conflicts(&response.conflicts)?,
        broken_rules: response.broken_rules,
        changed_clues: response.changed_clues,
        mistakes: response.mistakes,
        is_malformed,
    };
    if faults != Faults::default() {
        judgements.faults.insert(row, faults);
    }
    Ok(())
}
