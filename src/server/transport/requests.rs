//! A call's input as messages, each of which has its memory before it is let in.

use std::{iter, time::Duration};

use bytes::Bytes;
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use http_body_util::BodyExt;
use hyper::body::Body as _;
use prost::Message;
use tokio::time::timeout;
use tonic::{Status, body::Body};

use super::{
    failure::Failure,
    inbox::Inbox,
    message::{Encoding, PREFIX_BYTES, Received, SizeLimit, unframe},
};
use crate::{
    pool::{Account, Reservation, Stage},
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

/// How an HTTP/1 body holds its messages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Framing {
    /// It is one message.
    Bare,
    /// Each has gRPC's prefix.
    Prefixed,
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

    /// The messages of an HTTP/1 body, which has the time `allowed` to arrive.
    pub fn of_body(body: Body, framing: Framing, allowed: Duration, reading: Reading) -> Self {
        let patience = reading.patience;
        let messages = stream::once(async move {
            let body = timeout(allowed, reading.whole(body, framing)).await;
            let body = body.map_err(|_| Failure::too_slow(allowed))??;
            Ok::<_, Failure>(reading.split(body, framing))
        });
        Self { messages: messages.try_flatten().boxed(), patience }
    }

    /// Puts each message through `translate`.
    pub fn translated<F>(self, translate: impl FnMut(Received) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<Received, Failure>> + Send + 'static,
    {
        Self { messages: self.messages.and_then(translate).boxed(), ..self }
    }

    pub async fn next(&mut self) -> Result<Option<Received>, Failure> {
        self.messages.try_next().await
    }

    /// The next request of a method whose requests are small.
    pub async fn next_decoded<M: Message + Default>(&mut self) -> Result<Option<M>, Failure> {
        let Some(received) = self.next().await? else { return Ok(None) };
        Ok(Some(M::decode(received.contents()?).map_err(undecodable)?))
    }

    /// The request of a method that takes just one.
    pub async fn only_received(mut self) -> Result<Received, Failure> {
        let patience = self.patience;
        let only = async {
            match (self.next().await?, self.next().await?) {
                (Some(request), None) => Ok(request),
                _ => Err(Status::unimplemented("this method takes exactly one request").into()),
            }
        };
        timeout(patience, only).await.map_err(|_| never_came(patience))?
    }

    /// The same, decoded, for a method whose request is small.
    pub async fn only<M: Message + Default>(self) -> Result<M, Failure> {
        Ok(M::decode(self.only_received().await?.contents()?).map_err(undecodable)?)
    }
}

impl Reading {
    async fn next(&self, inbox: &Inbox) -> Result<Option<Received>, Failure> {
        let Some((flag, length)) = inbox.prefix().await? else { return Ok(None) };
        let encoding = self.encoding_of(flag)?;
        self.limit.check(length)?;
        let memory = self.reserve(length).await?;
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

    /// The whole of an HTTP/1 body. One that states no length has room for the longest.
    async fn whole(&self, mut body: Body, framing: Framing) -> Result<Bytes, Failure> {
        let spare = if framing == Framing::Prefixed { PREFIX_BYTES } else { 0 };
        let check = |length: usize| self.limit.check(length.saturating_sub(spare));
        let stated = body.size_hint().exact().map(|it| usize::try_from(it).unwrap_or(usize::MAX));
        let room = stated.unwrap_or(self.limit.bytes + spare);
        check(room)?;
        let memory = self.reserve(room).await?;
        let mut bytes = Vec::with_capacity(room);
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|error| {
                Status::invalid_argument(format!("the body is broken: {}", error.message()))
            })?;
            let data = frame.into_data().unwrap_or_default();
            check(bytes.len() + data.len())?;
            bytes.extend_from_slice(&data);
        }
        Ok(memory.cover(bytes))
    }

    /// The messages of a whole body.
    fn split(
        self,
        mut body: Bytes,
        framing: Framing,
    ) -> BoxStream<'static, Result<Received, Failure>> {
        let Self { encoding, limit, .. } = self;
        if framing == Framing::Bare {
            // Connect's clients need not compress an empty message.
            let encoding = encoding.filter(|_| !body.is_empty());
            return stream::iter([Ok(Received { bytes: body, encoding, limit })]).boxed();
        }
        let messages = iter::from_fn(move || unframe(&mut body).transpose()).map(move |message| {
            let (flag, bytes) = message?;
            Ok(Received { bytes, encoding: self.encoding_of(flag)?, limit })
        });
        stream::iter(messages).boxed()
    }

    fn encoding_of(&self, flag: u8) -> Result<Option<Encoding>, Status> {
        match (flag, self.encoding) {
            (0, _) => Ok(None),
            (1, Some(encoding)) => Ok(Some(encoding)),
            _ => Err(Status::invalid_argument(
                "a message's compression flag must be 0, or 1 with a grpc-encoding",
            )),
        }
    }

    async fn reserve(&self, length: usize) -> Result<Reservation, Failure> {
        match self.account.try_reserve(Stage::Request, length) {
            Some(memory) => Ok(memory),
            None if self.may_wait => Ok(self.account.reserve(Stage::Request, length).await),
            None if length <= TINY_BYTES => Ok(self.account.charge(Stage::Request, length)),
            None => Err(Failure::out_of_memory()),
        }
    }
}

fn never_came(patience: Duration) -> Failure {
    Failure::stalled(patience, "the request did not arrive")
}
