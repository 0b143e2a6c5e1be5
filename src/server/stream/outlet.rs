//! How a chunk's results get from the workers to their stream.

use bytes::Bytes;
use prost::Message;

use crate::{
    metrics::Counts,
    pool::{Reservation, Sender, Stage},
    server::transport::{Failure, frame},
};

/// Encoded responses, and what they count for when they go out.
#[derive(Default)]
pub(crate) struct Reply {
    /// One or more messages, each with its prefix.
    pub messages: Bytes,
    pub boards: usize,
    pub counts: Counts,
}

impl Reply {
    /// A response takes no more results once it has this many bytes. The largest result, a 25x25
    /// board with 1,000 extra solutions, then leaves it far below the 4 MiB that clients accept.
    pub const FULL: usize = 256 << 10;

    /// A small response that answers no board.
    pub fn of(message: &impl Message) -> Self {
        Self { messages: frame(message).into(), ..Self::default() }
    }
}

/// What became of consecutive boards of one chunk.
pub(crate) struct Piece {
    /// The first one's position in the stream.
    pub(super) first: u64,
    pub(super) boards: usize,
    pub(super) reply: Result<Reply, Failure>,
}

/// A chunk's way back to its stream. It holds the chunk's memory until it is dropped.
pub(crate) struct Outlet {
    /// The position of the chunk's first board in the stream.
    pub first: u64,
    boards: usize,
    /// Submits the chunk's tasks.
    pub pool: Sender<Piece>,
    _memory: Reservation,
}

impl Outlet {
    pub(super) fn new(first: u64, boards: usize, pool: Sender<Piece>, memory: Reservation) -> Self {
        Self { first, boards, pool, _memory: memory }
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
