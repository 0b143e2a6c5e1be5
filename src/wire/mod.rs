//! The generated types of the contract, and conversions to and from the domain's.

mod puzzle;

/// The messages and the client stub of `sudoku.v1`.
///
/// Later releases add fields and enum values, so build messages with `..Default::default()` and
/// give each `match` on an enum a catch-all arm.
#[allow(missing_docs)]
pub mod proto {
    tonic::include_proto!("sudoku.v1");
}

/// The contract as an encoded `FileDescriptorSet`, for reflection.
pub(crate) const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
