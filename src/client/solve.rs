//! SolveBatch, as the dispatcher sends it.

use std::{collections::BTreeMap, ops::Range};

use futures_util::{StreamExt, stream};
use tonic::Status;

use super::{
    daemon::{Daemon, Profile},
    error::Error,
    operation::{self, Boards, Operation, Pipe, Requests},
    run::Results,
};
use crate::{
    proto::{Board, PackedBoards, SolveBatchRequest, SolveOptions},
    puzzle::{self, Notes, Solved},
    solver::AnswerColumns,
    wire,
};

impl Operation for SolveOptions {
    type Request = SolveBatchRequest;
    type Results = puzzle::Results;

    fn cost(&self, request: &SolveBatchRequest) -> usize {
        let has_notes = request.packed.is_none() || !self.questions().is_empty();
        operation::batch_cost(request, has_notes, 1 + self.extra_grids())
    }

    fn check(&self, profile: &Profile, request: &SolveBatchRequest) -> Result<(), Error> {
        profile.check(request).and(profile.check(self))
    }

    fn malformed(&self, request: SolveBatchRequest, why: String) -> puzzle::Results {
        puzzle::Results {
            answers: AnswerColumns::blank(vec![0], 0),
            notes: BTreeMap::from([(0, Notes::of_detail(why))]),
            ids: request.boards.into_iter().map(|board| board.id).collect(),
        }
    }

    async fn open(
        &self,
        daemon: &Daemon,
        _: &Profile,
        requests: Requests<SolveBatchRequest>,
    ) -> Result<Pipe<Result<puzzle::Results, Status>>, Status> {
        let opening = SolveBatchRequest { options: Some(*self), ..Default::default() };
        let responses =
            daemon.stub.clone().solve_batch(stream::iter([opening]).chain(requests)).await?;
        Ok(operation::decoded(responses.into_inner(), wire::read_results))
    }
}

/// A request for these boards, which are packed if they can be.
pub(super) fn request(boards: Vec<Board>) -> SolveBatchRequest {
    let Some(shape) = operation::packed_shape(boards.iter()) else {
        return SolveBatchRequest { boards, ..Default::default() };
    };
    let cells: String = boards.iter().map(|board| board.cells.as_str()).collect();
    SolveBatchRequest { packed: Some(PackedBoards::of(shape, cells.into())), ..Default::default() }
}

impl Boards for SolveBatchRequest {
    fn len(&self) -> usize {
        self.packed.as_ref().map_or(self.boards.len(), operation::packed_len)
    }

    fn part(&self, range: Range<usize>) -> Self {
        Self {
            packed: self.packed.as_ref().map(|packed| operation::packed_part(packed, &range)),
            boards: self.boards.get(range).unwrap_or_default().to_vec(),
            ..Self::default()
        }
    }
}

impl Results for puzzle::Results {
    type Row<'a> = Solved<'a>;

    fn len(&self) -> usize {
        self.len()
    }

    #[inline]
    fn row(&self, row: usize) -> Solved<'_> {
        self.get(row)
    }
}
