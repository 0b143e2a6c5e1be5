//! Validate, ValidateMany and the ValidateBatch stream.

mod sheet;

use prost::{DecodeError, Message};
use tonic::Status;

use self::sheet::{Asks, Entries, ValidateSheet};
use crate::{
    server::{
        daemon::Daemon,
        stream::{Batch, BatchSettings, Caller, Items, Reader, Replies, Reply},
        transport::{Failure, Requests},
    },
    solver::Options,
    wire::{Bounded, Packed, proto},
};

pub(super) const STREAM: &str = "ValidateBatch";

pub(super) async fn validate(caller: Caller, requests: Requests) -> Result<Reply, Failure> {
    let check = |daemon: &Daemon, Bounded(request): Bounded<proto::ValidateRequest>| {
        let mut entries = Entries::default();
        entries.push_message(&request, Asks::default());
        entries.puzzles.require_boards()?;
        Ok(ValidateSheet::new(daemon, entries))
    };
    let sheet = caller.check(requests, check).await?;
    caller.one(sheet, caller.daemon.settings(None)?.options, 0).await
}

pub(super) async fn validate_many(caller: Caller, requests: Requests) -> Result<Reply, Failure> {
    let reader = ManyReader { options: caller.daemon.settings(None)?.options };
    caller.many(requests, reader, STREAM).await
}

pub(super) async fn validate_batch(caller: Caller, requests: Requests) -> Result<Replies, Failure> {
    let reader = ValidateReader { options: caller.daemon.settings(None)?.options };
    let batch = Batch::new(&caller, requests, reader);
    Ok(caller.stream(batch))
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct ValidateSettings {
    asks: Asks,
    /// For the puzzles that must be solved.
    options: Options,
}

struct ValidateReader {
    options: Options,
}

impl Reader for ValidateReader {
    type Request = proto::ValidateBatchRequest;
    type Settings = ValidateSettings;

    fn accept(&mut self, head: Self::Request) -> Result<(Self::Settings, Option<Packed>), Status> {
        let asks = Asks { require_answer: head.require_answer, find_mistakes: head.find_mistakes };
        let packed = Packed::with_answers(head.packed, head.packed_answers)?;
        Ok((ValidateSettings { asks, options: self.options }, packed))
    }
}

struct ManyReader {
    options: Options,
}

impl Reader for ManyReader {
    type Request = proto::ValidateManyRequest;
    type Settings = ValidateSettings;

    fn accept(&mut self, _: Self::Request) -> Result<(Self::Settings, Option<Packed>), Status> {
        Ok((ValidateSettings { asks: Asks::default(), options: self.options }, None))
    }
}

impl BatchSettings for ValidateSettings {
    type Sheet = ValidateSheet;

    fn extra_grids(&self) -> usize {
        0
    }

    fn solving(&self, items: &Items) -> Option<Options> {
        // Each message may ask for its own mistakes.
        let may_solve = self.asks.find_mistakes || matches!(items, Items::Messages(_));
        may_solve.then_some(self.options)
    }

    fn check(&self, daemon: &Daemon, items: &Items) -> (ValidateSheet, Result<(), DecodeError>) {
        let (mut entries, mut decoded) = (Entries::default(), Ok(()));
        match items {
            Items::Messages(messages) => {
                decoded = messages.iter().try_for_each(|message| {
                    let Bounded(request) = Message::decode(&message[..])?;
                    entries.push_message(&request, self.asks);
                    Ok(())
                });
            }
            Items::Packed(_, runs) => {
                runs.iter().for_each(|run| entries.push_packed(run, self.asks));
            }
        }
        (ValidateSheet::new(daemon, entries), decoded)
    }
}
