//! A stream's chunks in flight, and the order in which their results go.

use std::collections::BTreeMap;

use super::{outlet::Piece, reply::Reply};
use crate::{
    pool::Permit,
    server::{policy::Busy, transport::Failure},
};

/// Pieces smaller than this go in one write with those that follow. Clients pay for each frame, and
/// may close a connection on which many small ones wait.
const SMALL_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Order {
    /// The chunks that have unsent results, by the position of their first board.
    chunks: BTreeMap<u64, InFlight>,
    /// The pieces that are here, likewise.
    ready: BTreeMap<u64, Piece>,
    taken: u64,
    sent: u64,
}

struct InFlight {
    unsent: usize,
    /// The permit goes with the last result, so a slow reader holds back its own stream.
    _held: (Permit, Busy),
}

impl Order {
    pub fn chunks(&self) -> usize {
        self.chunks.len()
    }

    /// Gives the position of the chunk's first board.
    pub fn add_chunk(&mut self, boards: usize, permit: Permit, busy: Busy) -> u64 {
        let first = self.taken;
        self.chunks.insert(first, InFlight { unsent: boards, _held: (permit, busy) });
        self.taken += boards as u64;
        first
    }

    pub fn receive(&mut self, piece: Piece) {
        self.ready.insert(piece.first, piece);
    }

    /// The results that may go now, or the failure that has no unsent result before it.
    pub fn next_reply(&mut self, unordered: bool) -> Result<Option<Reply>, Failure> {
        let Some(mut reply) = self.take(unordered, usize::MAX) else {
            return self.failure().map_or(Ok(None), Err);
        };
        let mut following = Vec::new();
        while reply.messages.len() + following.len() < SMALL_BYTES
            && let Some(next) = self.take(unordered, SMALL_BYTES)
        {
            following.extend_from_slice(&next.messages);
            reply.boards += next.boards;
            reply.counts.append(next.counts);
        }
        if !following.is_empty() {
            reply.messages = [&reply.messages[..], &following].concat().into();
        }
        Ok(Some(reply))
    }

    /// The first piece, if it may go and has at most `most_bytes`.
    fn take(&mut self, unordered: bool, most_bytes: usize) -> Option<Reply> {
        let entry = self.ready.first_entry()?;
        let Piece { first, boards, ref reply } = *entry.get();
        if !(unordered || first == self.sent) || reply.as_ref().ok()?.messages.len() > most_bytes {
            return None;
        }
        let (&start, chunk) = self.chunks.range_mut(..=first).next_back()?;
        chunk.unsent -= boards;
        if chunk.unsent == 0 {
            self.chunks.remove(&start);
        }
        self.sent += boards as u64;
        entry.remove().reply.ok()
    }

    fn failure(&self) -> Option<Failure> {
        let (_, Piece { first, boards, reply }) = self.ready.first_key_value()?;
        let failure = reply.as_ref().err()?;
        let mut before = self.chunks.range(..=first).map(|(_, chunk)| chunk.unsent);
        (before.next() == Some(*boards) && before.next().is_none()).then(|| failure.clone())
    }
}
