//! Protobuf's JSON mapping for any method, by `prost-reflect` from the contract's descriptors.
//!
//! Whatever takes more than a moment is done on the pool, in the client's own time. A decoded
//! message can be a hundred times its encoding, so a reply is decoded an entry of a list at a time.

use std::{collections::VecDeque, error::Error, io::Write, sync::LazyLock};

use bytes::Bytes;
use prost::{
    Message,
    encoding::{DecodeContext, decode_key, decode_varint, skip_field},
};
use prost_reflect::{
    DescriptorPool, DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, MethodDescriptor,
};
use prost_types::FileDescriptorSet;
use tonic::Status;

use super::spellings::add_short_names;
use crate::{
    metrics::Method,
    pool::{Reservation, Stage},
    server::{
        stream::{Caller, Reply},
        transport::{Failure, PREFIX_BYTES, Received, unframe},
    },
    wire::DESCRIPTORS,
};

/// A message of up to this size is translated on the spot: any board and its solution, and the
/// daemon's status, which must come however full the daemon is.
const MOMENT_BYTES: usize = 8 << 10;

/// More than an encoded byte takes as JSON in a growing buffer, and as a decoded message.
const TEXT_PER_BYTE: usize = 16;
const DECODED_PER_BYTE: usize = 128;

/// The same for a byte of JSON as it is decoded. An empty entry of a list takes most.
const DECODED_PER_TEXT_BYTE: usize = 32;

/// A parser's error may quote the request, of which this many characters are enough.
const MAX_CAUSE_CHARS: usize = 200;

type Fault = Box<dyn Error + Send + Sync>;

/// The services, by which responses are written.
static STANDARD: LazyLock<Result<DescriptorPool, Fault>> =
    LazyLock::new(|| with_health(FileDescriptorSet::decode(DESCRIPTORS)?));

/// The same with the short names of enums' values, by which requests are read.
static LENIENT: LazyLock<Result<DescriptorPool, Fault>> = LazyLock::new(|| {
    let mut contract = FileDescriptorSet::decode(DESCRIPTORS)?;
    contract.file.iter_mut().for_each(add_short_names);
    with_health(contract)
});

fn with_health(contract: FileDescriptorSet) -> Result<DescriptorPool, Fault> {
    let mut pool = DescriptorPool::from_file_descriptor_set(contract)?;
    pool.decode_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)?;
    Ok(pool)
}

fn describe(
    pool: &Result<DescriptorPool, Fault>,
    Method { service, name, .. }: Method,
) -> Result<MethodDescriptor, Status> {
    let service = pool.as_ref().map_err(unprintable)?.get_service_by_name(service);
    let method = service.and_then(|it| it.methods().find(|method| method.name() == name));
    method.ok_or_else(|| Status::unimplemented(format!("{name} has no JSON")))
}

/// The translator of one call.
#[derive(Clone)]
pub(super) struct Json {
    request: MessageDescriptor,
    response: MessageDescriptor,
    caller: Caller,
}

impl Json {
    pub fn of(method: Method, caller: Caller) -> Result<Self, Status> {
        let request = describe(&LENIENT, method)?.input();
        let response = describe(&STANDARD, method)?.output();
        Ok(Self { request, response, caller })
    }

    /// A request in JSON, as protobuf.
    pub async fn parse(self, request: Received) -> Result<Received, Failure> {
        let (kind, limit, text) = (self.request, request.limit, self.caller.unpack(request).await?);
        let encoded = if text.len() <= MOMENT_BYTES {
            parse(kind, &text)?
        } else {
            let memory = self
                .caller
                .account
                .reserve(Stage::Boards, text.len() * DECODED_PER_TEXT_BYTE)
                .await;
            self.caller
                .finish(
                    (kind, text, memory),
                    |_| Ok(true),
                    |(kind, text, _memory)| parse(kind, &text),
                )
                .await??
        };
        let bytes = self.caller.account.charge(Stage::Unpacked, encoded.len()).cover(encoded);
        Ok(Received { bytes, encoding: None, limit })
    }

    /// A reply with its messages in JSON, each still behind a prefix.
    pub async fn print(self, reply: Reply) -> Result<Reply, Failure> {
        let length = reply.messages.len();
        let mut printer = Printer::new(self.response, reply.messages).map_err(unprintable)?;
        let needs = length * TEXT_PER_BYTE + printer.largest_part() * DECODED_PER_BYTE;
        let account = &self.caller.account;
        let messages = if length <= MOMENT_BYTES {
            while !printer.step()? {}
            printer.finish(account.charge(Stage::Json, needs))
        } else {
            let state = (printer, account.reserve(Stage::Json, needs).await);
            self.caller.finish(state, |it| it.0.step(), |it| it.0.finish(it.1)).await?
        };
        Ok(Reply { messages, ..reply })
    }
}

/// A message of the contract in JSON, as protobuf.
pub(super) fn parse_message(name: &str, text: &[u8]) -> Result<Vec<u8>, Status> {
    let kind = LENIENT.as_ref().map_err(unprintable)?.get_message_by_name(name);
    parse(kind.ok_or_else(|| unprintable(name))?, text)
}

/// No request holds a message of its own kind, so the contract bounds how deep this goes.
fn parse(kind: MessageDescriptor, text: &[u8]) -> Result<Vec<u8>, Status> {
    let mut reader = serde_json::Deserializer::from_slice(text);
    let mut track = serde_path_to_error::Track::new();
    let tracked = serde_path_to_error::Deserializer::new(&mut reader, &mut track);
    let message = DynamicMessage::deserialize(kind.clone(), tracked);
    message.and_then(|message| reader.end().map(|()| message.encode_to_vec())).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let (name, cause) = (kind.name(), error.to_string());
        let cause = cause.trim_end_matches(&place);
        let mut message = format!("not a {name} in JSON{place}: {cause:.MAX_CAUSE_CHARS$}");
        let field = track.path();
        if field.iter().len() > 0 {
            message += &format!(" (in {:.MAX_CAUSE_CHARS$})", field.to_string());
        }
        Status::invalid_argument(message)
    })
}

/// What is decoded at once.
enum Part {
    /// An entry of one of a message's lists of messages. The entries of a list are neighbours.
    Entry(FieldDescriptor, MessageDescriptor, Bytes),
    /// The message's other fields, with which it ends.
    Rest(Bytes),
}

struct Printer {
    kind: MessageDescriptor,
    parts: VecDeque<Part>,
    text: Vec<u8>,
    /// Where the message that is being written starts in `text`.
    start: usize,
    open_list: Option<u32>,
}

impl Printer {
    fn new(kind: MessageDescriptor, mut messages: Bytes) -> Result<Self, Fault> {
        let mut parts = VecDeque::new();
        while let Some((_, mut unread)) = unframe(&mut messages)? {
            let mut rest = Vec::new();
            while !unread.is_empty() {
                let mut field = unread.clone();
                let (number, wire_type) = decode_key(&mut unread)?;
                skip_field(wire_type, number, &mut unread, DecodeContext::default())?;
                field.truncate(field.len() - unread.len());
                let list = kind.get_field(number).filter(FieldDescriptor::is_list);
                match list.map(|list| (list.kind(), list)) {
                    Some((Kind::Message(entry), list)) => {
                        decode_key(&mut field)?;
                        decode_varint(&mut field)?;
                        parts.push_back(Part::Entry(list, entry, field));
                    }
                    _ => rest.extend_from_slice(&field),
                }
            }
            parts.push_back(Part::Rest(rest.into()));
        }
        Ok(Self { kind, parts, text: Vec::new(), start: 0, open_list: None })
    }

    fn largest_part(&self) -> usize {
        let length = |(Part::Entry(.., bytes) | Part::Rest(bytes)): &Part| bytes.len();
        self.parts.iter().map(length).max().unwrap_or(0)
    }

    /// Writes a part, and says whether that was all.
    fn step(&mut self) -> Result<bool, Failure> {
        if let Some(part) = self.parts.pop_front() {
            self.write(part).map_err(unprintable)?;
        }
        Ok(self.parts.is_empty())
    }

    fn write(&mut self, part: Part) -> Result<(), Fault> {
        let text = &mut self.text;
        if text.len() == self.start {
            text.extend([0; PREFIX_BYTES]);
            text.push(b'{');
        }
        match part {
            Part::Entry(list, kind, bytes) => {
                match self.open_list.replace(list.number()) {
                    Some(open) if open == list.number() => text.push(b','),
                    Some(_) => write!(text, "],\"{}\":[", list.json_name())?,
                    None => write!(text, "\"{}\":[", list.json_name())?,
                }
                serde_json::to_writer(text, &DynamicMessage::decode(kind, bytes)?)?;
            }
            Part::Rest(bytes) => {
                let object =
                    serde_json::to_vec(&DynamicMessage::decode(self.kind.clone(), bytes)?)?;
                if self.open_list.take().is_some() {
                    text.extend(if object == b"{}" { "]" } else { "]," }.as_bytes());
                }
                text.extend(&object[1..]);
                let length = (text.len() - self.start - PREFIX_BYTES) as u32;
                text[self.start..][1..PREFIX_BYTES].copy_from_slice(&length.to_be_bytes());
                self.start = text.len();
            }
        }
        Ok(())
    }

    /// The text, which keeps as much of `memory` as it needs.
    fn finish(mut self, mut memory: Reservation) -> Bytes {
        self.text.shrink_to_fit();
        memory.shrink_to(self.text.len());
        memory.cover(self.text)
    }
}

fn unprintable(cause: impl ToString) -> Status {
    Status::internal(format!("cannot write JSON: {}", cause.to_string()))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::{proto, server::transport::frame};

    #[test]
    fn a_message_printed_in_parts_is_the_message_printed_whole() {
        let bucket = |boards| proto::RecursionBucket { boards, ..Default::default() };
        let one_list = proto::GetStatusResponse {
            recursions: vec![bucket(0), bucket(u64::MAX)],
            ..Default::default()
        };
        let two_lists =
            proto::GetStatusResponse { clients: vec![Default::default()], ..one_list.clone() };
        let more = proto::GetStatusResponse { version: "\"}".into(), ..two_lists.clone() };
        let messages = [one_list, Default::default(), two_lists, more];

        let pool = STANDARD.as_ref().unwrap();
        let kind = pool.get_message_by_name("sudoku.v1.GetStatusResponse").unwrap();
        let mut printer =
            Printer::new(kind.clone(), messages.iter().flat_map(frame).collect()).unwrap();
        while !printer.step().unwrap() {}
        let mut printed = Bytes::from(printer.text);
        for message in messages {
            let whole = DynamicMessage::decode(kind.clone(), &*message.encode_to_vec()).unwrap();
            let (_, text) = unframe(&mut printed).unwrap().unwrap();
            let text: Value = serde_json::from_slice(&text).unwrap();
            assert_eq!(text, serde_json::to_value(whole).unwrap());
        }
        assert!(printed.is_empty());
    }
}
