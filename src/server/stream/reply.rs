//! What a method gives the transport.

use bytes::Bytes;
use futures_util::stream::BoxStream;
use prost::Message;

use crate::{
    metrics::Counts,
    server::transport::{Failure, frame},
};

pub(crate) type Replies = BoxStream<'static, Result<Reply, Failure>>;

/// Encoded responses, and what they count for when they go out.
#[derive(Default)]
pub(crate) struct Reply {
    /// One or more messages, each with its prefix.
    pub messages: Bytes,
    pub boards: usize,
    pub counts: Counts,
}

impl Reply {
    /// A small response that answers no board.
    pub fn of(message: &impl Message) -> Self {
        Self { messages: frame(message).into(), ..Self::default() }
    }
}
