//! What the dispatcher needs to know of a batch RPC.

use std::{fmt::Debug, ops::Range};

use futures_util::{Stream, stream::BoxStream};
use prost::Message;
use tonic::Status;

use super::Stub;
use crate::proto::{GetStatusResponse, PackedBoards};

pub(crate) type Responses<R> = BoxStream<'static, Result<R, Status>>;

/// A batch RPC, with the settings of one job.
pub(crate) trait Operation: Clone + Send + Sync + 'static {
    type Request: Boards;
    type Response: Results;

    /// The first request of each stream, which has no boards.
    fn opening(&self) -> Self::Request;

    /// The most grids in one result.
    fn grids_per_result(&self) -> usize;

    /// Opens a stream to a daemon, which has described itself if it could.
    fn call(
        stub: Stub,
        daemon: Option<&GetStatusResponse>,
        requests: impl Stream<Item = Self::Request> + Send + 'static,
    ) -> impl Future<Output = Result<Responses<Self::Response>, Status>> + Send;
}

/// A request, as a list of boards.
pub(crate) trait Boards: Message + Sized + 'static {
    fn packed(&self) -> Option<&PackedBoards>;

    fn len(&self) -> usize;

    /// Whether any board has regions or rules.
    fn has_rules(&self) -> bool;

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

/// A response, as a list of results.
pub(crate) trait Results: Debug + Default + Send + Sync + 'static {
    /// The number of results, if they are whole and start at `first_index`.
    fn len_from(&self, first_index: u64) -> Option<usize>;
}

/// The bytes of each board. Our requests always state their box or their regions.
pub(super) fn board_size(packed: &PackedBoards) -> usize {
    packed.regions.len().max((packed.box_rows * packed.box_cols).pow(2) as usize)
}

/// Some of the boards.
pub(super) fn packed_part(packed: &PackedBoards, range: &Range<usize>) -> PackedBoards {
    let size = board_size(packed);
    PackedBoards {
        cells: packed.cells.slice(range.start * size..range.end * size),
        ..packed.clone()
    }
}
