//! Unpacks a batch's requests and finds their boards. Whatever takes more than a moment is done on
//! the pool, in the client's own time, so that one client's large requests hold up no other's.

use std::sync::Arc;

use bytes::Bytes;
use prost::Message;
use tokio::task::coop::consume_budget;
use tonic::Status;

use super::caller::Caller;
use crate::{
    metrics::{Rejection, Work},
    pool::{Progress, Reservation, Stage, Turn},
    server::{
        daemon::Daemon,
        transport::{Failure, Received, Requests, Unpacker},
    },
    wire::{BatchRequest, Envelope, Unreadable, undecodable},
};

/// A compressed request is unpacked on the spot if it comes to no more than this: any one board.
const MOMENT_BYTES: usize = 4 << 10;

/// A request for one board is checked on the spot if it has no more bytes than this. Only rules, or
/// a large board with pencilmarks, take more.
const MOMENT_REQUEST_BYTES: usize = 2 << 10;

/// The fields that can be read in a moment.
const MOMENT_FIELDS: usize = 4096;

/// A request, with the memory of its list of boards.
pub(in crate::server) struct Opened<R> {
    pub envelope: Envelope<R>,
    pub memory: Reservation,
}

impl From<Unreadable> for Failure {
    fn from(unreadable: Unreadable) -> Self {
        let cause = unreadable.to_string();
        match unreadable {
            Unreadable::Undecodable(_) => Status::invalid_argument(cause).into(),
            Unreadable::TooManyBoards => {
                Self::refused(Rejection::BoardsPerMessage, Status::resource_exhausted(cause))
            }
        }
    }
}

impl Caller {
    pub async fn open<R: BatchRequest>(&self, request: Received) -> Result<Opened<R>, Failure> {
        let mut envelope = Envelope::new(self.unpack(request).await?);
        if !envelope.read(MOMENT_FIELDS)? {
            envelope = self.finish(envelope, |it| Ok(it.read(MOMENT_FIELDS)?), |it| it).await?;
        }
        let list_bytes = envelope.items.capacity() * size_of::<Bytes>();
        Ok(Opened { envelope, memory: self.account.charge(Stage::Request, list_bytes) })
    }

    /// Decodes the one request of a call, and has `check` make a value of it.
    pub async fn check<M: Message + Default + 'static, T: Send + 'static>(
        &self,
        requests: Requests,
        check: fn(&Daemon, M) -> Result<T, Status>,
    ) -> Result<T, Failure> {
        let encoded = self.unpack(requests.only_received().await?).await?;
        if encoded.len() <= MOMENT_REQUEST_BYTES {
            return Ok(check(&self.daemon, M::decode(encoded).map_err(undecodable)?)?);
        }
        let state = (Arc::clone(&self.daemon), encoded, check);
        let checked = self.finish(
            state,
            |_| Ok(true),
            |(daemon, encoded, check)| check(&daemon, M::decode(encoded).map_err(undecodable)?),
        );
        // Boxed, so that a small request's task has no room to keep for it.
        Ok(Box::pin(checked).await??)
    }

    /// The contents of a request, which may be compressed.
    pub async fn unpack(&self, request: Received) -> Result<Bytes, Failure> {
        if request.encoding.is_none() {
            return Ok(request.bytes);
        }
        Box::pin(self.decompress(request)).await
    }

    async fn decompress(&self, request: Received) -> Result<Bytes, Failure> {
        consume_budget().await;
        if request.bytes.len() <= MOMENT_BYTES
            && let Some(contents) = request.unpack_within(MOMENT_BYTES)?
        {
            return Ok(self.account.charge(Stage::Unpacked, contents.capacity()).cover(contents));
        }
        let memory = self.account.reserve(Stage::Unpacked, request.unpacking_needs()).await;
        let finish = |(unpacker, memory): (Unpacker, _)| unpacker.finish(memory);
        self.finish((request.unpacker()?, memory), |(unpacker, _)| unpacker.step(), finish).await
    }

    /// Has the pool repeat `step` until it says that it is done, and then `conclude`.
    pub async fn finish<S: Send + 'static, T: Send + 'static>(
        &self,
        state: S,
        step: fn(&mut S) -> Result<bool, Failure>,
        conclude: fn(S) -> T,
    ) -> Result<T, Failure> {
        let _busy = self.activity.busy();
        let mut call = self.daemon.pool.call(&self.account, Work::Other);
        let (mut state, sender) = (Some(state), call.sender().clone());
        call.sender().submit(move |turn: &mut Turn| {
            while let Some(mut current) = state.take() {
                match step(&mut current) {
                    Ok(false) => state = Some(current),
                    done => sender.send(done.map(|_| conclude(current))),
                }
                if state.is_some() && turn.is_over() {
                    return Progress::Yield;
                }
            }
            Progress::Done
        });
        call.recv().await?
    }
}
