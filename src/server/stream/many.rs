//! The unary forms of the streams. Each runs its stream, and joins the responses into one.
//!
//! A `Many` response has the fields of its stream's responses, and protobuf reads messages that are
//! written one after another as one message that has all their entries.

use futures_util::TryStreamExt;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{
    batch::Batch,
    caller::Caller,
    form::Form,
    intake::Intake,
    opening::Opened,
    pipeline::Operation,
    reader::{BatchSettings, Items, Reader},
    reply::Reply,
};
use crate::{
    board::Shape,
    metrics::{Counts, Rejection},
    pool::Stage,
    server::transport::{Failure, PREFIX_BYTES, Requests, frame_with, unframe},
    solver::Options,
    wire::{BatchRequest, MAX_BOARDS_PER_CALL},
};

/// What clients accept by default.
pub(in crate::server) const MAX_RESPONSE_BYTES: usize = 4 << 20;

/// More than a result takes besides its grids and its id: its statistics, rating and detail.
const BYTES_PER_RESULT: usize = 384;

/// So many boards, in so many bytes, may take only a moment.
const MOMENT_BOARDS: usize = 32;
const MOMENT_BYTES: usize = 8 << 10;

impl Caller {
    /// Answers the boards of one request. `stream` names the RPC for larger ones.
    pub async fn many<R: Reader>(
        self,
        requests: Requests,
        mut reader: R,
        stream: &str,
    ) -> Result<Reply, Failure> {
        let opened = self.open::<R::Request>(requests.only_received().await?).await;
        let Opened { envelope, memory } = opened.map_err(|failure| match failure.reason {
            Some(Rejection::BoardsPerMessage) => too_many(stream),
            _ => failure,
        })?;
        let (settings, _) = reader.accept(envelope.head)?;
        let items = envelope.items;
        let request_bytes: usize = items.iter().map(|item| item.len()).sum();
        if items.is_empty() {
            return Ok(Reply::of(&()));
        }
        if items.len() <= MOMENT_BOARDS
            && request_bytes <= MOMENT_BYTES
            && !items.iter().any(|item| R::Request::item_has_rules(item))
        {
            let few = Items::Messages(items.clone());
            let options = settings.solving(&few).unwrap_or(Options::DEFAULT);
            if let (mut sheet, Ok(())) = settings.check(&self.daemon, &few)
                && let Some(reply) = self.in_a_moment(&mut sheet, &options, Form::Messages).await
            {
                return Ok(reply);
            }
        }
        // A message has at least a byte for each cell of its board.
        let grids: usize = items.iter().map(|item| item.len().min(Shape::MAX_CELLS)).sum();
        let bytes = request_bytes + grids * settings.extra_grids() + items.len() * BYTES_PER_RESULT;
        let batch = Batch::of(Intake::of_one(&self, reader, settings, items, memory));
        Box::pin(self.join(batch, bytes, stream)).await
    }

    /// Runs an operation that makes so many `boards` of this shape.
    pub async fn make_many(
        self,
        operation: impl Operation,
        boards: u64,
        bytes_each: usize,
        stream: &str,
    ) -> Result<Reply, Failure> {
        if boards > MAX_BOARDS_PER_CALL as u64 {
            return Err(too_many(stream));
        }
        self.join(operation, boards as usize * (bytes_each + BYTES_PER_RESULT), stream).await
    }

    /// Runs an operation whose responses should come to no more than these `bytes`.
    async fn join(
        self,
        operation: impl Operation,
        bytes: usize,
        stream: &str,
    ) -> Result<Reply, Failure> {
        if bytes > MAX_RESPONSE_BYTES {
            return Err(too_large(stream));
        }
        let mut memory = self.account.reserve(Stage::Response, bytes).await;
        let (mut joined, mut boards, mut counts) =
            (Vec::with_capacity(bytes), 0, Counts::default());
        // Like any unary call, it is finished in a drain.
        let mut replies = self.stream_until(CancellationToken::new(), operation);
        while let Some(mut reply) = replies.try_next().await? {
            while let Some((_, message)) = unframe(&mut reply.messages)? {
                joined.extend_from_slice(&message);
            }
            // Only long lists of conflicts get this far.
            if joined.len() > MAX_RESPONSE_BYTES {
                return Err(too_large(stream));
            }
            boards += reply.boards;
            counts.append(reply.counts);
        }
        memory.shrink_to(PREFIX_BYTES + joined.len());
        let framed = frame_with(joined.len(), |out| out.extend(joined));
        Ok(Reply { messages: memory.cover(framed), boards, counts })
    }
}

fn too_many(stream: &str) -> Failure {
    let cause = format!(
        "one call takes at most {MAX_BOARDS_PER_CALL} boards: use the {stream} stream for more"
    );
    Failure::refused(Rejection::BoardsPerMessage, Status::resource_exhausted(cause))
}

fn too_large(stream: &str) -> Failure {
    let cause = format!(
        "the response could pass the 4 MiB that clients accept: ask for less, or use the {stream} stream"
    );
    Failure::refused(Rejection::MessageSize, Status::resource_exhausted(cause))
}
