//! ValidateBatch, as the dispatcher sends it and as its results are read. A daemon of the first
//! release gets a Validate call for each board instead.

use std::ops::Range;

use futures_util::{Stream, StreamExt, stream};
use tonic::{Code, Status};

use super::{
    Run, Stub,
    operation::{self, Boards, Operation, Responses, Results},
};
use crate::{
    proto::{
        Board, Conflict, GetStatusResponse, Outcome, PackedBoards, ValidateBatchRequest,
        ValidateBatchResponse, ValidateRequest, ValidateResponse, ValidateResult,
    },
    puzzle::Faults,
};

/// The Validate calls under way at once, for each stream that they stand in for.
const CALLS: usize = 8;

#[derive(Clone)]
pub(super) struct Validate;

impl Operation for Validate {
    type Request = ValidateBatchRequest;
    type Response = ValidateBatchResponse;

    fn opening(&self) -> ValidateBatchRequest {
        ValidateBatchRequest::default()
    }

    fn grids_per_result(&self) -> usize {
        0
    }

    async fn call(
        mut stub: Stub,
        daemon: Option<&GetStatusResponse>,
        requests: impl Stream<Item = ValidateBatchRequest> + Send + 'static,
    ) -> Result<Responses<ValidateBatchResponse>, Status> {
        if daemon.is_some_and(|daemon| daemon.validations.is_none()) {
            return Ok(one_by_one(stub, requests));
        }
        Ok(Box::pin(stub.validate_batch(requests).await?.into_inner()))
    }
}

fn one_by_one(
    stub: Stub,
    requests: impl Stream<Item = ValidateBatchRequest> + Send + 'static,
) -> Responses<ValidateBatchResponse> {
    let items =
        requests.flat_map(|request| stream::iter(0..request.len()).map(move |i| item(&request, i)));
    let calls = items.enumerate().map(move |(index, item)| validate_one(stub.clone(), index, item));
    calls.buffered(CALLS).boxed()
}

/// One board of a batch, as a request of its own.
fn item(batch: &ValidateBatchRequest, index: usize) -> ValidateRequest {
    let part = batch.part(index..index + 1);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut item = match part.packed {
        Some(PackedBoards { cells, box_rows, box_cols, .. }) => ValidateRequest {
            board: Some(Board { cells: text(&cells), box_rows, box_cols, ..Board::default() }),
            answer: text(&part.packed_answers),
            ..ValidateRequest::default()
        },
        None => part.items.into_iter().next().unwrap_or_default(),
    };
    item.require_answer |= batch.require_answer;
    item.find_mistakes |= batch.find_mistakes;
    item
}

async fn validate_one(
    mut stub: Stub,
    index: usize,
    item: ValidateRequest,
) -> Result<ValidateBatchResponse, Status> {
    // The daemon would drop the field unseen.
    if item.find_mistakes {
        return Err(Status::unimplemented("this daemon is too old to find mistakes: upgrade it"));
    }
    let id = item.board.as_ref().map(|board| board.id.clone()).unwrap_or_default();
    let mut result = ValidateResult { index: index as u64, id, ..ValidateResult::default() };
    let lacks_answer = item.require_answer && item.answer.is_empty();
    match stub.validate(item).await {
        Ok(_) if lacks_answer => {
            result.response =
                Some(ValidateResponse { detail: Faults::no_answer().detail, ..Default::default() });
        }
        Ok(response) => result.response = Some(response.into_inner()),
        Err(status) if status.code() == Code::InvalidArgument => {
            result.malformed = status.message().into()
        }
        Err(status) => return Err(status),
    }
    Ok(ValidateBatchResponse { results: vec![result], packed: None })
}

impl Boards for ValidateBatchRequest {
    fn packed(&self) -> Option<&PackedBoards> {
        self.packed.as_ref()
    }

    fn len(&self) -> usize {
        self.packed()
            .map_or(self.items.len(), |packed| packed.cells.len() / operation::board_size(packed))
    }

    fn has_rules(&self) -> bool {
        let mut boards = self.items.iter().filter_map(|item| item.board.as_ref());
        self.packed().is_some_and(PackedBoards::has_rules) || boards.any(Board::has_rules)
    }

    fn part(&self, range: Range<usize>) -> Self {
        let answered = self.packed().filter(|_| !self.packed_answers.is_empty());
        let size = answered.map_or(0, operation::board_size);
        Self {
            packed: self.packed().map(|packed| operation::packed_part(packed, &range)),
            packed_answers: self.packed_answers.slice(range.start * size..range.end * size),
            items: self.items.get(range).unwrap_or_default().to_vec(),
            ..*self
        }
    }
}

impl Results for ValidateBatchResponse {
    fn len_from(&self, first_index: u64) -> Option<usize> {
        let Some(packed) = &self.packed else {
            let mut indices = self.results.iter().zip(first_index..);
            return indices
                .all(|(result, index)| result.index == index)
                .then_some(self.results.len());
        };
        let len = packed.valid.len();
        let is_whole = self.results.is_empty()
            && packed.complete.len() == len
            && [0, len].contains(&packed.outcomes.len());
        (is_whole && packed.first_index == first_index).then_some(len)
    }
}

/// One result, borrowed from its response.
#[derive(Default)]
pub(crate) struct Judged<'a> {
    pub valid: bool,
    pub complete: bool,
    pub conflicts: &'a [Conflict],
    pub broken_rules: &'a [u32],
    pub changed_clues: &'a [u32],
    pub detail: &'a str,
    /// Of the puzzle, if its mistakes were asked for.
    pub outcome: Outcome,
    pub mistakes: &'a [u32],
    /// Empty unless the daemon found no board there.
    pub malformed: &'a str,
}

impl Run<ValidateBatchResponse> {
    /// Takes the first result as a message, if the run is not in the packed form.
    pub(super) fn pop_message(&mut self) -> Option<ValidateResult> {
        self.pop_owned(|response| &response.results, |response| &mut response.results)
    }

    /// Takes the first result.
    #[inline]
    pub fn pop(&mut self) -> Option<Judged<'_>> {
        let (response, i) = self.pop_place()?;
        let Some(packed) = &response.packed else { return Some(Judged::of(&response.results[i])) };
        let index = packed.first_index + i as u64;
        Some(match packed.details.binary_search_by_key(&index, |result| result.index) {
            Ok(found) => Judged::of(&packed.details[found]),
            Err(_) => Judged {
                valid: packed.valid[i],
                complete: packed.complete[i],
                outcome: packed
                    .outcomes
                    .get(i)
                    .and_then(|&it| it.try_into().ok())
                    .unwrap_or_default(),
                ..Judged::default()
            },
        })
    }
}

impl<'a> Judged<'a> {
    fn of(result: &'a ValidateResult) -> Self {
        let Some(response) = &result.response else {
            return Self { malformed: &result.malformed, ..Self::default() };
        };
        Self {
            valid: response.valid,
            complete: response.complete,
            conflicts: &response.conflicts,
            broken_rules: &response.broken_rules,
            changed_clues: &response.changed_clues,
            detail: &response.detail,
            outcome: response.outcome(),
            mistakes: &response.mistakes,
            malformed: "",
        }
    }
}
