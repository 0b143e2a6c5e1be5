//! The generated types of the contract, and conversions to and from the domain's.

mod batch;
mod capabilities;
mod checked;
mod enums;
mod explain;
mod generate;
mod packed;
mod parse;
mod questions;
mod reading;
mod request;
mod rules;
mod solve;
mod validate;

pub(crate) use batch::{
    BatchRequest, Envelope, MAX_BOARDS_PER_CALL, MAX_BOARDS_PER_MESSAGE, Packed, Unreadable,
};
pub(crate) use capabilities::{Capabilities, Capability, Needs};
pub(crate) use checked::Checked;
pub(crate) use explain::{explain_response, lesson, read_explanation};
pub(crate) use generate::{generated, given_up, read_puzzle, recipe};
pub(crate) use packed::Rows;
pub(crate) use parse::ParsedTexts;
pub(crate) use reading::Garbled;
pub(crate) use request::{
    MAX_EXTRA_SOLUTION_LIMIT, MAX_ID_BYTES, MAX_SOLUTION_LIMIT, Malformed, Settings, invalid,
    millis, stated_shape, undecodable,
};
pub(crate) use rules::{Bounded, HoldsRules};
pub(crate) use solve::{SolveRows, read_results, solve_result};
pub(crate) use validate::{ValidateRows, read_judgements, validate_result};

/// The messages and the client stub of `sudoku.v1`.
///
/// Later releases add fields and enum values, so build messages with `..Default::default()` and
/// give each `match` on an enum a catch-all arm.
#[allow(missing_docs)]
pub mod proto {
    tonic::include_proto!("sudoku.v1");
}

/// The metadata in which a caller gives its own name.
pub(crate) const CLIENT_METADATA: &str = "sudokud-client";
pub(crate) const CLIENT_NAME_RULE: &str = "a client's name is 1 to 128 printable ASCII characters";

pub(crate) fn is_client_name(name: &[u8]) -> bool {
    (1..=128).contains(&name.len()) && name.iter().all(|byte| matches!(byte, b' '..=b'~'))
}

/// The contract as an encoded `FileDescriptorSet`, for reflection.
pub(crate) const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
