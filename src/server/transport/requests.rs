//! A call's input as messages, each of which has its memory before it is let in.

use std::time::Duration;

use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use prost::Message;
use tokio::time::timeout;
use tonic::Status;

use super::{Failure, Inbox, Received, SizeLimit, message::Encoding};
use crate::{
    pool::{Account, Stage},
    wire::undecodable,
};

/// A probe's request is no longer than this, and gets in however full the daemon is.
const TINY_BYTES: usize = 64;

/// The terms on which a call's input is read.
pub(crate) struct Reading {
    pub account: Account,
    pub limit: SizeLimit,
    pub encoding: Option<Encoding>,
    /// Whether the call waits for memory, or is refused.
    pub may_wait: bool,
    /// The longest pause inside a message, and before a call's only one.
    pub patience: Duration,
}

/// Nothing may be read after an error, because the framing may be lost.
pub(crate) struct Requests {
    messages: BoxStream<'static, Result<Received, Failure>>,
    patience: Duration,
}

impl Requests {
    pub fn new(inbox: Inbox, reading: Reading) -> Self {
        let patience = reading.patience;
        let messages = stream::try_unfold((inbox, reading), async |(inbox, reading)| {
            Ok(reading.next(&inbox).await?.map(|message| (message, (inbox, reading))))
        });
        Self { messages: messages.boxed(), patience }
    }

    pub async fn next(&mut self) -> Result<Option<Received>, Failure> {
        self.messages.try_next().await
    }

    /// The next request of a method whose requests are small.
    pub async fn next_decoded<M: Message + Default>(&mut self) -> Result<Option<M>, Failure> {
        let Some(received) = self.next().await? else { return Ok(None) };
        let contents = match received.encoding {
            None => received.bytes,
            Some(_) => received.unpack_within(received.limit.bytes)?.unwrap_or_default().into(),
        };
        Ok(Some(M::decode(contents).map_err(undecodable)?))
    }

    /// The request of a method that takes just one.
    pub async fn only<M: Message + Default>(mut self) -> Result<M, Failure> {
        let patience = self.patience;
        let only = async {
            match (self.next_decoded().await?, self.next().await?) {
                (Some(request), None) => Ok(request),
                _ => Err(Status::unimplemented("this method takes exactly one request").into()),
            }
        };
        timeout(patience, only).await.map_err(|_| never_came(patience))?
    }
}

impl Reading {
    async fn next(&self, inbox: &Inbox) -> Result<Option<Received>, Failure> {
        let Some((flag, length)) = inbox.prefix().await? else { return Ok(None) };
        let encoding = match (flag, self.encoding) {
            (0, _) => None,
            (1, Some(encoding)) => Some(encoding),
            _ => {
                let cause = "a message's compression flag must be 0, or 1 with a grpc-encoding";
                return Err(Status::internal(cause).into());
            }
        };
        self.limit.check(length)?;
        let memory = match self.account.try_reserve(Stage::Request, length) {
            Some(memory) => memory,
            None if length <= TINY_BYTES && !self.may_wait => {
                self.account.charge(Stage::Request, length)
            }
            None if self.may_wait => self.account.reserve(Stage::Request, length).await,
            None => return Err(Failure::out_of_memory()),
        };
        inbox.expect(length);
        loop {
            let missing = inbox.missing();
            match timeout(self.patience, inbox.message()).await {
                Ok(message) => {
                    let bytes = memory.cover(message?);
                    return Ok(Some(Received { bytes, encoding, limit: self.limit }));
                }
                Err(_) if inbox.missing() < missing => {}
                Err(_) => return Err(never_came(self.patience)),
            }
        }
    }
}

fn never_came(patience: Duration) -> Failure {
    Failure::stalled(patience, "the request did not arrive")
}
