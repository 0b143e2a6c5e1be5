//! The input of a call that has arrived and is not read yet.

use std::{collections::VecDeque, mem};

use super::message::PREFIX_BYTES;

/// Small messages share a buffer of at least this size, and a larger one has its own.
const SHARED_BYTES: usize = 16 << 10;

/// A message's own buffer starts no larger than this. Its length is only the client's word.
const MOST_TRUSTED_BYTES: usize = 256 << 10;

/// Bytes in order. A large message starts a buffer, so that it can be taken out without a copy.
#[derive(Default)]
pub(super) struct Unread {
    buffers: VecDeque<Vec<u8>>,
    /// How much of the first buffer is read.
    start: usize,
    len: usize,
    /// Of the message that is arriving: as much of its prefix as has come, or what its body lacks.
    prefix: [u8; PREFIX_BYTES],
    prefix_len: usize,
    lacking: usize,
    /// The room to make for the next bytes, if they start a buffer.
    next_buffer: Option<usize>,
}

impl Unread {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Notes that this much of a message's body has come, and gone elsewhere.
    pub fn skip(&mut self, bytes: usize) {
        if bytes > 0 {
            self.lacking -= bytes;
            self.next_buffer = Some(0);
        }
    }

    pub fn push(&mut self, mut data: &[u8]) {
        while !data.is_empty() {
            let wanted =
                if self.lacking > 0 { self.lacking } else { PREFIX_BYTES - self.prefix_len };
            let (part, rest) = data.split_at(wanted.min(data.len()));
            self.append(part, data.len());
            if self.lacking > 0 {
                self.lacking -= part.len();
            } else {
                self.read_prefix(part);
            }
            data = rest;
        }
    }

    /// Takes up to this many bytes off the front.
    pub fn take(&mut self, bytes: usize) -> Vec<u8> {
        let bytes = bytes.min(self.len);
        if self.start == 0 && self.buffers.front().is_some_and(|first| first.len() == bytes) {
            self.len -= bytes;
            return self.buffers.pop_front().unwrap_or_default();
        }
        let mut taken = vec![0; bytes];
        self.read(&mut taken);
        taken
    }

    /// Fills `out` from the front. There must be that many bytes.
    pub fn read(&mut self, mut out: &mut [u8]) {
        self.len -= out.len();
        while let Some(first) = self.buffers.front().filter(|_| !out.is_empty()) {
            let count = out.len().min(first.len() - self.start);
            let (filled, rest) = mem::take(&mut out).split_at_mut(count);
            filled.copy_from_slice(&first[self.start..][..count]);
            (out, self.start) = (rest, self.start + count);
            if self.start == first.len() {
                self.buffers.pop_front();
                self.start = 0;
            }
        }
    }

    fn read_prefix(&mut self, part: &[u8]) {
        self.prefix[self.prefix_len..][..part.len()].copy_from_slice(part);
        self.prefix_len = (self.prefix_len + part.len()) % PREFIX_BYTES;
        if self.prefix_len == 0 {
            let [_flag, length @ ..] = self.prefix;
            self.lacking = u32::from_be_bytes(length) as usize;
            if self.lacking >= SHARED_BYTES {
                self.next_buffer = Some(self.lacking.min(MOST_TRUSTED_BYTES));
            }
        }
    }

    /// `coming` counts this part and the rest of its frame.
    fn append(&mut self, part: &[u8], coming: usize) {
        self.len += part.len();
        let has_room = |last: &Vec<u8>| last.capacity() - last.len() >= part.len();
        let is_first = self.buffers.is_empty();
        if self.next_buffer.is_some() || !self.buffers.back().is_some_and(has_room) {
            // The one small request of a unary call needs no room to spare.
            let least = if is_first { coming.min(SHARED_BYTES) } else { SHARED_BYTES };
            let room = self.next_buffer.take().unwrap_or(0).max(least).max(part.len());
            self.buffers.push_back(Vec::with_capacity(room));
        }
        if let Some(last) = self.buffers.back_mut() {
            last.extend_from_slice(part);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{
        collection::vec,
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;
    use crate::server::transport::frame_with;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(64) })]

        #[test]
        fn messages_come_out_whole_however_they_are_cut_and_take_little_more_than_their_size(
            lengths in vec(prop_oneof![0..200_usize, 0..40_000_usize, Just(300_000)], 1..12),
            frame in prop_oneof![1..9_usize, 1..70_000_usize],
        ) {
            let body = |length: usize| (0..length).map(move |byte| (byte % 251 + length) as u8);
            let framed = lengths.iter().flat_map(|&length| frame_with(0, |out| out.extend(body(length))));
            let (framed, mut unread) = (framed.collect::<Vec<_>>(), Unread::default());
            framed.chunks(frame).for_each(|data| unread.push(data));
            let held: usize = unread.buffers.iter().map(Vec::capacity).sum();
            prop_assert!(held <= 3 * framed.len() + 2 * SHARED_BYTES);
            for length in lengths {
                unread.read(&mut [0; PREFIX_BYTES]);
                prop_assert!(unread.take(length).into_iter().eq(body(length)));
            }
            prop_assert_eq!((unread.len(), unread.buffers.len()), (0, 0));
        }
    }
}
