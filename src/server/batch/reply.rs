//! One response, filled with as many ready results as belong together.

use prost::Message;

use crate::{
    board::Shape,
    metrics::Recorder,
    wire::{self, Finished, PackedColumns, proto},
};

/// A response takes no more results once it has this many bytes. The largest result, a 25x25 board
/// with 1,000 extra solutions, then leaves it far below the 4 MiB that a default client accepts.
const FULL: usize = 256 << 10;

/// More than the bytes of a result's outcome, counts and statistics.
const FIXED_BYTES: usize = 32;

pub(super) struct Reply<'a> {
    results: Vec<proto::SolveResult>,
    packed: Option<PackedColumns>,
    boards: usize,
    bytes: usize,
    /// A board counts in the metrics when its result goes out.
    recorder: Recorder<'a>,
}

impl<'a> Reply<'a> {
    pub fn new(recorder: Recorder<'a>) -> Self {
        Self { results: Vec::new(), packed: None, boards: 0, bytes: 0, recorder }
    }

    pub fn boards(&self) -> usize {
        self.boards
    }

    /// Adds a result as a message, unless it must go in another response.
    pub fn add_message(
        &mut self,
        index: u64,
        id: impl FnOnce() -> String,
        finished: Finished<'_>,
    ) -> bool {
        if self.bytes >= FULL || self.packed.is_some() {
            return false;
        }
        let result = wire::solve_result(index, id(), finished);
        self.count(finished, result.encoded_len());
        self.results.push(result);
        true
    }

    /// Adds a result to the columns, unless it must go in another response. About `expected` more
    /// are on their way.
    #[inline]
    pub fn add_packed(
        &mut self,
        index: u64,
        shape: Shape,
        rated: bool,
        expected: usize,
        finished: Finished<'_>,
    ) -> bool {
        if self.bytes >= FULL || !self.results.is_empty() {
            return false;
        }
        let columns =
            self.packed.get_or_insert_with(|| PackedColumns::new(index, shape, rated, expected));
        if !columns.continues_with(index, shape, rated) {
            return false;
        }
        let detail_bytes = columns.push(finished).map_or(0, Message::encoded_len);
        self.count(finished, FIXED_BYTES + shape.cells() + detail_bytes);
        true
    }

    #[inline]
    fn count(&mut self, finished: Finished<'_>, bytes: usize) {
        self.boards += 1;
        self.bytes += bytes;
        match finished {
            Ok(solved) => self.recorder.answered(solved.board.shape, solved.answer),
            Err(_) => self.recorder.malformed(),
        }
    }

    pub fn finish(self) -> Option<proto::SolveBatchResponse> {
        let packed = self.packed.map(PackedColumns::finish);
        (self.boards > 0).then_some(proto::SolveBatchResponse { results: self.results, packed })
    }
}
