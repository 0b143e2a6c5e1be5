//! Writes results into a response, as a message for each or as packed columns.
//!
//! prost measures a column of numbers three times and then writes it byte by byte, which costs more
//! than solving an easy board. Fields may come in any order, so the columns are written here, and
//! prost writes the rest of their message.

use std::ops::Range;

use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint},
};

use crate::board::{Shape, symbols};

/// The field numbers of `results` and `packed`, in every response that has them.
const RESULTS_FIELD: u32 = 1;
const PACKED_FIELD: u32 = 2;

/// The bytes for the length of a packed message, which is filled in last. They can say 256 MiB.
const LENGTH_BYTES: usize = 4;

/// An operation's results for consecutive boards, in each form that a response can have.
pub(crate) trait Rows {
    /// The response of a unary call.
    fn only(&self) -> impl Message;

    /// A row's own message, as the board with this index in its stream.
    fn message(&self, row: usize, index: u64) -> impl Message;

    /// About the bytes of some rows when they are packed.
    fn packed_bytes(&self, rows: Range<usize>) -> usize;

    /// Writes the fields of the packed message for some rows. `index` is that of the first.
    fn pack(&self, rows: Range<usize>, index: u64, shape: Shape, fields: &mut Fields<'_>);

    /// Adds a row to a response's `results`.
    fn write_message(&self, row: usize, index: u64, out: &mut Vec<u8>) {
        prost::encoding::message::encode(RESULTS_FIELD, &self.message(row, index), out);
    }

    /// Writes some rows as a response's `packed`.
    fn write_packed(&self, rows: Range<usize>, index: u64, shape: Shape, out: &mut Vec<u8>) {
        encode_key(PACKED_FIELD, WireType::LengthDelimited, out);
        with_length(out, |out| self.pack(rows, index, shape, &mut Fields(out)));
    }
}

/// The fields of a packed message.
pub(crate) struct Fields<'a>(&'a mut Vec<u8>);

impl Fields<'_> {
    /// A column of numbers that are all below 128, such as flags and the values of an enum.
    #[inline]
    pub(super) fn small<T: Copy>(&mut self, field: u32, column: &[T], byte: impl Fn(T) -> u8) {
        self.begin(field, column.len());
        self.0.extend(column.iter().map(|&value| byte(value)));
    }

    pub(super) fn numbers<T: Copy + Into<u64>>(&mut self, field: u32, column: &[T]) {
        if column.iter().fold(0, |bits, &value| bits | value.into()) < 0x80 {
            return self.small(field, column, |value| value.into() as u8);
        }
        encode_key(field, WireType::LengthDelimited, self.0);
        with_length(self.0, |out| {
            for &value in column {
                let mut value: u64 = value.into();
                while value >= 0x80 {
                    out.push(value as u8 | 0x80);
                    value >>= 7;
                }
                out.push(value as u8);
            }
        });
    }

    /// The symbols of some boards of one shape.
    pub(super) fn symbols(&mut self, field: u32, cells: &[u8], shape: Shape) {
        if shape.side() <= 9 {
            // With no letters, this takes half the work.
            self.small(field, cells, |cell| if cell == 0 { b'.' } else { cell | b'0' });
        } else {
            self.small(field, cells, symbols::symbol);
        }
    }

    /// The fields that prost writes.
    pub(super) fn rest(&mut self, message: &impl Message) {
        message.encode_raw(self.0);
    }

    fn begin(&mut self, field: u32, length: usize) {
        encode_key(field, WireType::LengthDelimited, self.0);
        encode_varint(length as u64, self.0);
    }
}

/// Puts its length before what `write` appends. A varint may have more bytes than it needs.
fn with_length(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    out.extend([0; LENGTH_BYTES]);
    let start = out.len();
    write(out);
    let length = out.len() - start;
    for (place, byte) in out[start - LENGTH_BYTES..start].iter_mut().enumerate() {
        let more = if place + 1 < LENGTH_BYTES { 0x80 } else { 0 };
        *byte = (length >> (7 * place)) as u8 & 0x7f | more;
    }
}

#[cfg(test)]
mod tests {
    use proptest::{
        collection::vec,
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;
    use crate::proto::PackedResults;

    /// Numbers of every length in bits, so that some columns have only short ones.
    fn column() -> impl Strategy<Value = Vec<u64>> {
        let bits = prop_oneof![6..9_u32, 1..65_u32];
        bits.prop_flat_map(|bits| vec(0..=u64::MAX >> (64 - bits), 0..3000))
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(64) })]

        #[test]
        fn prost_reads_back_a_column(recursion_counts in column()) {
            let mut encoded = Vec::new();
            Fields(&mut encoded).numbers(5, &recursion_counts);
            let expected = PackedResults { recursion_counts, ..PackedResults::default() };
            prop_assert_eq!(PackedResults::decode(&encoded[..]).unwrap(), expected);
        }
    }
}
