//! One gRPC message: its prefix, and its compression.

use std::io::Read;

use bytes::{Buf, Bytes};
use prost::Message;
use tonic::Status;

use super::failure::Failure;
use crate::{metrics::Rejection, pool::Reservation};

/// A flag for compression, and a length.
pub(crate) const PREFIX_BYTES: usize = 5;

/// What one step of an [`Unpacker`] gives: about a fifth of a turn.
const STEP_BYTES: usize = 64 << 10;

/// More than the tables and buffers of either decoder, zstd's window aside.
const DECODER_BYTES: usize = 128 << 10;

/// A message with its prefix.
pub(crate) fn frame(message: &impl Message) -> Vec<u8> {
    frame_with(message.encoded_len(), |out| message.encode_raw(out))
}

/// The message that `write` appends, of about `bytes`, with its prefix.
pub(crate) fn frame_with(bytes: usize, write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut framed = Vec::with_capacity(PREFIX_BYTES + bytes);
    framed.extend([0; PREFIX_BYTES]);
    write(&mut framed);
    let length = (framed.len() - PREFIX_BYTES) as u32;
    framed[1..PREFIX_BYTES].copy_from_slice(&length.to_be_bytes());
    framed
}

/// Takes the first message from the front of `framed`, with its flag.
pub(crate) fn unframe(framed: &mut Bytes) -> Result<Option<(u8, Bytes)>, Status> {
    if framed.is_empty() {
        return Ok(None);
    }
    let [flag, length @ ..] = *framed.first_chunk::<PREFIX_BYTES>().ok_or_else(cut_short)?;
    framed.advance(PREFIX_BYTES);
    match u32::from_be_bytes(length) as usize {
        length if length <= framed.len() => Ok(Some((flag, framed.split_to(length)))),
        _ => Err(cut_short()),
    }
}

pub(super) fn cut_short() -> Status {
    Status::invalid_argument("unexpected EOF: the input ends inside a message")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Gzip,
    Zstd,
}

/// The largest request of a method, before and after decompression.
#[derive(Clone, Copy)]
pub(crate) struct SizeLimit {
    pub method: &'static str,
    pub bytes: usize,
    /// Whether `--max-message-bytes` sets it. If not, it is fixed.
    pub is_from_flag: bool,
    /// The method that takes larger requests, if there is one.
    pub stream: Option<&'static str>,
}

impl SizeLimit {
    pub(super) fn check(self, length: usize) -> Result<(), Failure> {
        let Self { method, bytes, is_from_flag, stream } = self;
        if length <= bytes {
            return Ok(());
        }
        let advice = stream.map(|stream| format!(": use the {stream} stream")).unwrap_or_default();
        let flag = if is_from_flag { " (max_message_bytes)" } else { "" };
        let message = format!(
            "the request is too large: the limit for {method}{flag} is {bytes} bytes{advice}"
        );
        Err(Failure::refused(Rejection::MessageSize, Status::resource_exhausted(message)))
    }
}

/// A request as it came. Its bytes count in the memory budget until they are dropped.
#[derive(Clone)]
pub(crate) struct Received {
    pub bytes: Bytes,
    /// If it is compressed.
    pub encoding: Option<Encoding>,
    pub limit: SizeLimit,
}

impl Received {
    /// The most memory that unpacking takes.
    pub fn unpacking_needs(&self) -> usize {
        let copies = if self.encoding == Some(Encoding::Zstd) { 2 } else { 1 };
        copies * self.limit.bytes + DECODER_BYTES
    }

    /// The contents, or none if they come to more than `most` bytes.
    pub fn unpack_within(&self, most: usize) -> Result<Option<Vec<u8>>, Failure> {
        let mut unpacker = Unpacker::new(self.clone(), 0)?;
        Ok(unpacker.read(most + 1)?.then_some(unpacker.contents))
    }

    /// The contents of a request that is small enough to unpack at once.
    pub fn contents(self) -> Result<Bytes, Failure> {
        Ok(match self.encoding {
            None => self.bytes,
            Some(_) => self.unpack_within(self.limit.bytes)?.unwrap_or_default().into(),
        })
    }

    /// Starts to unpack in steps.
    pub fn unpacker(self) -> Result<Unpacker, Failure> {
        let capacity = self.limit.bytes + STEP_BYTES;
        Unpacker::new(self, capacity)
    }
}

pub(crate) struct Unpacker {
    source: Box<dyn Read + Send>,
    contents: Vec<u8>,
    limit: SizeLimit,
}

impl Unpacker {
    fn new(received: Received, capacity: usize) -> Result<Self, Failure> {
        let packed = received.bytes.reader();
        let source: Box<dyn Read + Send> = match received.encoding {
            None => Box::new(packed),
            Some(Encoding::Gzip) => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Some(Encoding::Zstd) => Box::new(zstd::Decoder::with_buffer(packed).map_err(damaged)?),
        };
        Ok(Self { source, contents: Vec::with_capacity(capacity), limit: received.limit })
    }

    /// Unpacks some more, and says whether that was all.
    pub fn step(&mut self) -> Result<bool, Failure> {
        self.read(STEP_BYTES)
    }

    /// The contents, which keep as much of `memory` as they need.
    pub fn finish(mut self, mut memory: Reservation) -> Bytes {
        drop(self.source);
        self.contents.shrink_to_fit();
        memory.shrink_to(self.contents.len());
        memory.cover(self.contents)
    }

    fn read(&mut self, bytes: usize) -> Result<bool, Failure> {
        let mut source = (&mut self.source).take(bytes as u64);
        let read = source.read_to_end(&mut self.contents).map_err(damaged)?;
        self.limit.check(self.contents.len())?;
        Ok(read < bytes)
    }
}

fn damaged(error: std::io::Error) -> Status {
    Status::invalid_argument(format!("error decompressing the request: {error}"))
}
