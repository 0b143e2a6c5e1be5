//! The Parse call: the command's reader, on the workers.

use bytes::Bytes;
use tonic::Status;

use crate::{
    files::read::{self, Entry, Error, Options, Prose, Sink},
    metrics::{Rejection, Work},
    pool::{Effort, Progress, Stage, Turn},
    server::{
        stream::{Caller, MAX_RESPONSE_BYTES, Opened, Reply},
        transport::{Failure, Requests, frame_with},
    },
    solver::{Budget, Interrupted},
    wire::{MAX_BOARDS_PER_CALL, ParsedTexts, invalid, proto},
};

/// The longest line, value or link. The reader can pause only between them.
const LONGEST: usize = 64 << 10;

/// What the reader holds: its buffers, and for each byte of a line the JSON that it may become.
const READER_BYTES: usize = 4 * LONGEST;
const BYTES_PER_TEXT_BYTE: usize = 128;

/// The response so far is held twice while it grows, and once more when it is framed.
const RESPONSE_COPIES: usize = 3;

pub(super) async fn parse(caller: Caller, requests: Requests) -> Result<Reply, Failure> {
    let opened = caller.open::<proto::ParseRequest>(requests.only_received().await?).await;
    let Opened { envelope, memory: _memory } = opened.map_err(|failure| match failure.reason {
        Some(Rejection::BoardsPerMessage) => too_many("texts"),
        _ => failure,
    })?;
    let prose = if envelope.head.extract { Prose::Text } else { Prose::Nothing };
    let options = Options { prose, longest: Some(LONGEST), ..Options::default() };

    let _busy = caller.activity.busy();
    let mut call = caller.daemon.pool.call(&caller.account, Work::Parse);
    let sender = call.sender().clone();
    let mut search = Some(move |effort: &mut dyn Effort| {
        let reply = read_all(&envelope.items, &options, effort)?.map(|(encoded, boards)| {
            let framed = frame_with(encoded.len(), |out| out.extend(encoded));
            let memory = sender.account().charge(Stage::Response, framed.len());
            Reply { messages: memory.cover(framed), boards, ..Reply::default() }
        });
        sender.send(reply);
        Ok(())
    });
    let pool = call.sender().clone();
    call.sender().submit(move |turn: &mut Turn| {
        if let Some(mut search) = search.take()
            && turn.briefly(&mut search).is_err()
        {
            pool.set_aside(search);
        }
        Progress::Done
    });
    call.recv().await?
}

/// The encoded response, and the boards in it.
type Parsed = Result<(Vec<u8>, usize), Failure>;

fn read_all(
    texts: &[Bytes],
    options: &Options,
    effort: &mut dyn Effort,
) -> Result<Parsed, Interrupted> {
    let budget = Budget::new(effort);
    let mut sink =
        Gathered { budget, texts: ParsedTexts::default(), boards: 0, reader_bytes: 0, stop: None };
    for (position, text) in texts.iter().enumerate() {
        if let Err(error) = str::from_utf8(text) {
            return Ok(Err(invalid(&format!("texts[{position}]"), error).into()));
        }
        sink.reader_bytes = READER_BYTES + BYTES_PER_TEXT_BYTE * text.len().min(LONGEST);
        let read = sink.pace().and_then(|()| read::read(&text[..], options, &mut sink));
        sink.texts.end_text(read.err());
        if sink.pace().is_err() {
            return match sink.stop {
                Some(Stop::Refused(failure)) => Ok(Err(failure)),
                _ => Err(Interrupted),
            };
        }
    }
    Ok(Ok((sink.texts.into_encoded(), sink.boards)))
}

struct Gathered<'a> {
    budget: Budget<'a>,
    texts: ParsedTexts,
    /// Sound or damaged.
    boards: usize,
    reader_bytes: usize,
    stop: Option<Stop>,
}

/// Why the reader has been told to stop.
enum Stop {
    Interrupted,
    Refused(Failure),
}

impl Gathered<'_> {
    fn stop(&mut self, stop: Stop) -> Result<(), Error> {
        self.stop.get_or_insert(stop);
        Err(Error::Stopped)
    }
}

impl Sink for Gathered<'_> {
    fn take(&mut self, entry: &Entry) -> Result<(), Error> {
        self.boards += 1;
        if self.boards > MAX_BOARDS_PER_CALL {
            return self.stop(Stop::Refused(too_many("boards")));
        }
        self.texts.add(entry);
        self.pace()
    }

    fn flush(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn pace(&mut self) -> Result<(), Error> {
        if self.texts.bytes() > MAX_RESPONSE_BYTES {
            let cause = "the response would pass the 4 MiB that clients accept: send less text";
            let status = Status::resource_exhausted(cause);
            return self.stop(Stop::Refused(Failure::refused(Rejection::MessageSize, status)));
        }
        let bytes = self.reader_bytes + RESPONSE_COPIES * self.texts.bytes();
        if self.stop.is_some() || self.budget.holding(bytes, |_| Ok::<_, Interrupted>(())).is_err()
        {
            return self.stop(Stop::Interrupted);
        }
        Ok(())
    }
}

fn too_many(what: &str) -> Failure {
    let cause = format!(
        "one Parse call takes at most {MAX_BOARDS_PER_CALL} {what}: send fewer, or give the file to the command"
    );
    Failure::refused(Rejection::BoardsPerMessage, Status::resource_exhausted(cause))
}
