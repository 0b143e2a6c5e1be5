//! How a chunk's results get from the workers to their stream.

use super::{caller::Caller, reply::Reply};
use crate::{
    metrics::Counts,
    pool::{Call, Reservation, Sender, Stage},
    server::transport::Failure,
};

/// What became of consecutive boards of one chunk.
pub(crate) struct Piece {
    /// The first one's position in the stream.
    pub(super) first: u64,
    pub(super) boards: usize,
    pub(super) reply: Result<Reply, Failure>,
}

/// A chunk's way back to its stream. It holds the chunk's memory until it is dropped.
pub(in crate::server) struct Outlet {
    pub caller: Caller,
    /// The position of the chunk's first board in the stream.
    pub first: u64,
    boards: usize,
    /// Submits the chunk's tasks.
    pub pool: Sender<Piece>,
    _memory: Reservation,
}

impl Outlet {
    pub(super) fn new(
        caller: &Caller,
        first: u64,
        boards: usize,
        call: &Call<Piece>,
        memory: Reservation,
    ) -> Self {
        Self { caller: caller.clone(), first, boards, pool: call.sender().clone(), _memory: memory }
    }

    /// Sends the framed response for `boards` consecutive boards, from `offset` in the chunk.
    pub fn send(&self, offset: usize, boards: usize, framed: Vec<u8>, counts: Counts) {
        let bytes = framed.capacity() + counts.bytes() + size_of::<Piece>();
        let messages = self.pool.account().charge(Stage::Boards, bytes).cover(framed);
        let reply = Ok(Reply { messages, boards, counts });
        self.pool.send(Piece { first: self.first + offset as u64, boards, reply });
    }

    /// Gives up the boards from `offset` on. The call fails when those before them are answered.
    pub fn fail(&self, offset: usize, failure: impl Into<Failure>) {
        let (first, boards) = (self.first + offset as u64, self.boards - offset);
        self.pool.send(Piece { first, boards, reply: Err(failure.into()) });
    }
}
