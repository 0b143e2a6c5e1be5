//! ValidateBatch, as the dispatcher sends it. A daemon that lacks it gets a Validate call for each
//! board instead.

use std::ops::Range;

use futures_util::{StreamExt, stream};
use tonic::{Code, Status};

use super::{
    daemon::{Daemon, Profile, Stub},
    operation::{self, Boards, Operation, Pipe, Requests},
    run::Results,
};
use crate::{
    proto::{
        Board, PackedBoards, ValidateBatchRequest, ValidateBatchResponse, ValidateRequest,
        ValidateResponse, ValidateResult,
    },
    puzzle::{Faults, Judged, Judgements},
    wire::{self, Capability},
};

#[derive(Clone)]
pub(crate) struct Validate;

impl Operation for Validate {
    type Request = ValidateBatchRequest;
    type Results = Judgements;

    fn cost(&self, request: &ValidateBatchRequest) -> usize {
        operation::batch_cost(request, request.packed.is_none(), 0)
    }

    fn malformed(&self, request: ValidateBatchRequest, why: String) -> Judgements {
        let boards = request.items.into_iter().filter_map(|item| item.board);
        Judgements {
            faults: [(0, Faults::malformed(why))].into(),
            ids: boards.map(|board| board.id).collect(),
            ..Judgements::blank(1, false)
        }
    }

    async fn open(
        &self,
        daemon: &Daemon,
        profile: &Profile,
        requests: Requests<ValidateBatchRequest>,
    ) -> Result<Pipe<Result<Judgements, Status>>, Status> {
        let responses = if profile.lacks(Capability::VALIDATE_BATCH) {
            let items = |batch: ValidateBatchRequest| {
                stream::iter(0..batch.len()).map(move |index| item(&batch, index))
            };
            let items = requests.flat_map(items).enumerate();
            let call = |stub, (index, item)| validate_one(stub, index as u64, item);
            operation::in_unary_calls(daemon, profile, items, call)
        } else {
            let requests = stream::iter([ValidateBatchRequest::default()]).chain(requests);
            daemon.stub.clone().validate_batch(requests).await?.into_inner().boxed()
        };
        Ok(operation::decoded(responses, wire::read_judgements))
    }
}

/// A request for these items, which are packed if they can be.
pub(super) fn request(items: Vec<ValidateRequest>) -> ValidateBatchRequest {
    packed(&items).unwrap_or(ValidateBatchRequest { items, ..Default::default() })
}

fn packed(items: &[ValidateRequest]) -> Option<ValidateBatchRequest> {
    let boards = || items.iter().flat_map(|item| &item.board);
    let (first, shape) = (items.first()?, operation::packed_shape(boards())?);
    let is_like_first = |ValidateRequest { board, answer, require_answer, find_mistakes }: &_| {
        let has_like_answer = match first.answer.as_str() {
            "" => answer.is_empty(),
            _ => operation::is_grid(answer, shape),
        };
        board.is_some()
            && has_like_answer
            && *require_answer == first.require_answer
            && *find_mistakes == first.find_mistakes
    };
    if !items.iter().all(is_like_first) {
        return None;
    }
    let cells: String = boards().map(|board| board.cells.as_str()).collect();
    Some(ValidateBatchRequest {
        items: Vec::new(),
        packed: Some(PackedBoards::of(shape, cells.into())),
        packed_answers: items.iter().map(|item| item.answer.as_str()).collect::<String>().into(),
        require_answer: first.require_answer,
        find_mistakes: first.find_mistakes,
    })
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
    item
}

/// The response that a batch would have had for this item.
async fn validate_one(
    mut stub: Stub,
    index: u64,
    item: ValidateRequest,
) -> Result<ValidateBatchResponse, Status> {
    let id = item.board.as_ref().map(|board| board.id.clone()).unwrap_or_default();
    let mut result = ValidateResult { index, id, ..ValidateResult::default() };
    let lacks_answer = item.require_answer && item.answer.is_empty();
    match stub.validate(item).await {
        Ok(_) if lacks_answer => {
            let detail = Faults::no_answer().detail;
            result.response = Some(ValidateResponse { detail, ..Default::default() });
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
    fn len(&self) -> usize {
        self.packed.as_ref().map_or(self.items.len(), operation::packed_len)
    }

    fn part(&self, range: Range<usize>) -> Self {
        let answered = self.packed.as_ref().filter(|_| !self.packed_answers.is_empty());
        let size = answered.map_or(0, operation::board_size);
        Self {
            packed: self.packed.as_ref().map(|packed| operation::packed_part(packed, &range)),
            packed_answers: self.packed_answers.slice(range.start * size..range.end * size),
            items: self.items.get(range).unwrap_or_default().to_vec(),
            ..*self
        }
    }
}

impl Results for Judgements {
    type Row<'a> = Judged<'a>;

    fn len(&self) -> usize {
        self.len()
    }

    #[inline]
    fn row(&self, row: usize) -> Judged<'_> {
        self.get(row)
    }
}
