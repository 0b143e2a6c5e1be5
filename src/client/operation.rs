//! What the dispatcher needs to know of an RPC, and what the RPCs share.

use std::ops::Range;

use futures_util::{Stream, StreamExt, stream::BoxStream};
use prost::Message;
use tonic::Status;

use super::{
    daemon::{Daemon, Profile, Stub},
    error::Error,
    run::Results,
};
use crate::{
    board::Shape,
    proto::{Board, PackedBoards},
    wire::{Garbled, Needs, stated_shape},
};

pub(crate) type Requests<Q> = tokio_stream::wrappers::UnboundedReceiverStream<Q>;
pub(crate) type Pipe<T> = BoxStream<'static, T>;

/// An RPC, with the settings of one job. Its requests are answered in order, with one result for
/// each board.
pub(crate) trait Operation: Clone + Send + Sync + 'static {
    type Request: Boards;
    type Results: Results;

    /// The most requests that one stream may have unanswered.
    const MAX_UNANSWERED: usize = 1024;

    /// About the bytes of a request and its results.
    fn cost(&self, request: &Self::Request) -> usize;

    /// Refuses a daemon that cannot answer it.
    fn check(&self, profile: &Profile, request: &Self::Request) -> Result<(), Error> {
        profile.check(request)
    }

    /// The bytes of the largest request that a daemon takes.
    fn most_bytes(profile: &Profile) -> usize {
        profile.most_bytes()
    }

    /// The result for a request of one board, which is larger than that.
    fn malformed(&self, request: Self::Request, why: String) -> Self::Results;

    /// Opens a stream, or what stands in for one.
    fn open(
        &self,
        daemon: &Daemon,
        profile: &Profile,
        requests: Requests<Self::Request>,
    ) -> impl Future<Output = Result<Pipe<Result<Self::Results, Status>>, Status>> + Send;
}

/// A request, as a list of boards. It is never empty.
pub(crate) trait Boards: Message + Needs + Sized + 'static {
    fn len(&self) -> usize;

    /// A request for some of the boards.
    fn part(&self, range: Range<usize>) -> Self;

    /// The same boards in requests of at most `bytes`, as far as single boards allow.
    fn split_to_fit(self, bytes: usize) -> Vec<Self> {
        let len = self.len();
        if len <= 1 || self.encoded_len() <= bytes {
            return vec![self];
        }
        let halves = [0..len / 2, len / 2..len].into_iter();
        halves.flat_map(|half| self.part(half).split_to_fit(bytes)).collect()
    }
}

/// The cost of a request of a batch, whose results have this many grids each, and may each have
/// notes beside the columns.
pub(super) fn batch_cost(request: &impl Boards, has_notes: bool, grids: usize) -> usize {
    let each = if has_notes { 384 } else { 64 };
    request.encoded_len().saturating_mul(1 + grids) + request.len() * each + 2048
}

/// Decodes the responses of a stream. `decode` is told the index that each must start at.
pub(super) fn decoded<M, R: Results>(
    responses: impl Stream<Item = Result<M, Status>> + Send + 'static,
    decode: impl Fn(M, u64) -> Result<R, Garbled> + Send + 'static,
) -> Pipe<Result<R, Status>> {
    let mut index = 0;
    let next = move |response: Result<M, Status>| {
        let results = decode(response?, index).map_err(garbled)?;
        index += results.len() as u64;
        Ok(results)
    };
    responses.map(next).boxed()
}

pub(super) fn garbled(why: Garbled) -> Status {
    Status::data_loss(why.to_string())
}

/// Stands in for a stream with a unary call for each request, and enough of them at once to keep
/// the daemon's workers busy while a slow one holds up the order.
pub(super) fn in_unary_calls<Q, F: Future<Output: Send> + Send + 'static>(
    daemon: &Daemon,
    profile: &Profile,
    requests: impl Stream<Item = Q> + Send + 'static,
    call: impl Fn(Stub, Q) -> F + Send + 'static,
) -> Pipe<F::Output> {
    const CALLS_PER_WORKER: usize = 16;
    let (stub, places) = (daemon.stub.clone(), daemon.places(profile));
    let calls = requests.map(move |request| {
        let (places, call) = (places.clone(), call(stub.clone(), request));
        async move {
            let _place = places.acquire().await;
            call.await
        }
    });
    calls.buffered(CALLS_PER_WORKER * profile.workers).boxed()
}

/// The shape of `boards`, if packing them loses nothing and changes no result. They are then of one
/// shape, and have only a byte for each cell.
pub(super) fn packed_shape<'a>(mut boards: impl Iterator<Item = &'a Board>) -> Option<Shape> {
    let shape_of = |board: &Board| {
        let Board { cells, box_rows, box_cols, id, candidates, regions, rules } = board;
        let is_plain =
            id.is_empty() && candidates.is_empty() && regions.is_empty() && rules.is_empty();
        let shape = stated_shape(*box_rows, *box_cols).ok()?.or(Shape::for_cells(cells.len()))?;
        if is_plain && is_grid(cells, shape) { Some(shape) } else { None }
    };
    let first = shape_of(boards.next()?)?;
    if boards.all(|board| shape_of(board) == Some(first)) { Some(first) } else { None }
}

pub(super) fn is_grid(text: &str, shape: Shape) -> bool {
    text.len() == shape.cells() && text.bytes().fold(true, |all, it| all & it.is_ascii_graphic())
}

/// The bytes of each board. Our requests always state their box.
pub(super) fn board_size(packed: &PackedBoards) -> usize {
    (packed.box_rows * packed.box_cols).pow(2) as usize
}

pub(super) fn packed_len(packed: &PackedBoards) -> usize {
    packed.cells.len() / board_size(packed)
}

/// Some of the boards.
pub(super) fn packed_part(packed: &PackedBoards, range: &Range<usize>) -> PackedBoards {
    let size = board_size(packed);
    PackedBoards {
        cells: packed.cells.slice(range.start * size..range.end * size),
        ..packed.clone()
    }
}
