//! The generated types of the contract, and conversions to and from the domain's.

mod batch;
mod explain;
mod notes;
mod packed;
mod puzzle;
mod request;
mod result;
mod rules;

pub(crate) use batch::{BatchRequest, Envelope, MAX_BOARDS_PER_MESSAGE, Packed, Unreadable};
pub(crate) use explain::{explained, game, has_rules, mistaken, no_single_solution, symbol_names};
pub(crate) use notes::Notes;
pub(crate) use puzzle::{generated, given_up, recipe};
pub(crate) use request::{
    MAX_EXTRA_SOLUTION_LIMIT, MAX_ID_BYTES, MAX_SOLUTION_LIMIT, Malformed, Settings, invalid,
    millis, only_board, push_board, stated_shape, undecodable,
};
pub(crate) use result::{Finished, PackedColumns, Solved, outcome, solve_result};
pub(crate) use rules::{Bounded, HoldsRules, encodes_rules};

/// The messages and the client stub of `sudoku.v1`.
///
/// Later releases add fields and enum values, so build messages with `..Default::default()` and
/// give each `match` on an enum a catch-all arm.
#[allow(missing_docs)]
pub mod proto {
    tonic::include_proto!("sudoku.v1");
}

/// The detail of a validation whose answer is required and missing.
pub(crate) const NO_ANSWER: &str = "no answer";

/// The metadata in which a caller gives its own name.
pub(crate) const CLIENT_METADATA: &str = "sudokud-client";
pub(crate) const CLIENT_NAME_RULE: &str = "a client's name is 1 to 128 printable ASCII characters";

pub(crate) fn is_client_name(name: &[u8]) -> bool {
    (1..=128).contains(&name.len()) && name.iter().all(|byte| matches!(byte, b' '..=b'~'))
}

/// The contract as an encoded `FileDescriptorSet`, for reflection.
pub(crate) const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
