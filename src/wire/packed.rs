//! A faster encoding of packed results, which any protobuf decoder reads.
//!
//! prost measures a column of numbers three times and then writes it byte by byte, which costs
//! more than solving an easy board. Fields may come in any order, so the columns go first, and
//! prost writes the rest of the message.

use std::mem;

use bytes::BufMut;
use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint},
};

use super::proto::PackedResults;
use crate::board::symbols::symbol;

/// The field number of `SolveBatchResponse.packed`.
const PACKED_FIELD: u32 = 2;

/// The field number of `PackedResults.solutions`.
const SOLUTIONS_FIELD: u32 = 3;

/// Writes `results` as the `packed` field of a response, with the symbols of these `solutions`.
pub(super) fn encode_packed(mut results: PackedResults, solutions: &[&[u8]], out: &mut Vec<u8>) {
    let mut columns = Columns(Vec::with_capacity(16 * results.outcomes.len()));
    columns.take(2, &mut results.outcomes, |outcome| outcome as u64);
    columns.take(4, &mut results.solution_counts, u64::from);
    columns.take(5, &mut results.recursion_counts, u64::from);
    columns.take(6, &mut results.guess_counts, u64::from);
    columns.take(7, &mut results.backtrack_counts, u64::from);
    columns.take(8, &mut results.max_depths, u64::from);
    columns.take(9, &mut results.solve_nanos, u64::from);
    columns.take(11, &mut results.clue_counts, u64::from);
    columns.take(12, &mut results.counts_are_exact, u64::from);
    columns.take(13, &mut results.searches, |search| search as u64);

    let cells = solutions.iter().map(|cells| cells.len()).sum();
    begin_field(SOLUTIONS_FIELD, cells, &mut columns.0);

    begin_field(PACKED_FIELD, columns.0.len() + cells + results.encoded_len(), out);
    out.put_slice(&columns.0);
    let start = out.len();
    solutions.iter().for_each(|cells| out.extend_from_slice(cells));
    out[start..].iter_mut().for_each(|cell| *cell = symbol(*cell));
    results.encode_raw(out);
}

struct Columns(Vec<u8>);

impl Columns {
    /// Empties `column` into a packed field of varints.
    fn take<T: Copy>(&mut self, field: u32, column: &mut Vec<T>, widen: impl Fn(T) -> u64) {
        let column = mem::take(column);
        let values = column.iter().map(|&value| widen(value));
        let bytes: Vec<u8> = if values.clone().fold(0, |bits, value| bits | value) < 0x80 {
            values.map(|value| value as u8).collect()
        } else {
            let mut bytes = Vec::with_capacity(2 * column.len());
            for mut value in values {
                while value >= 0x80 {
                    bytes.push(value as u8 | 0x80);
                    value >>= 7;
                }
                bytes.push(value as u8);
            }
            bytes
        };
        begin_field(field, bytes.len(), &mut self.0);
        self.0.extend(bytes);
    }
}

fn begin_field(field: u32, len: usize, out: &mut impl BufMut) {
    encode_key(field, WireType::LengthDelimited, out);
    encode_varint(len as u64, out);
}

#[cfg(test)]
mod tests {
    use proptest::{
        collection::vec,
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;
    use crate::proto::{SolveBatchResponse, SolveResult};

    /// Numbers of every length in bits, so that some columns have only short ones.
    fn column() -> impl Strategy<Value = Vec<u64>> {
        let bits = prop_oneof![6..9_u32, 1..65_u32];
        bits.prop_flat_map(|bits| vec(0..=u64::MAX >> (64 - bits), 0..200))
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(64) })]

        #[test]
        fn prost_reads_back_what_was_written(columns in vec(column(), 10)) {
            let narrow = |index: usize| columns[index].iter().map(|&value| value as u32);
            let results = PackedResults {
                first_index: 300,
                outcomes: narrow(0).map(u32::cast_signed).collect(),
                solutions: "12.G".into(),
                solution_counts: narrow(1).collect(),
                recursion_counts: columns[2].clone(),
                guess_counts: columns[3].clone(),
                backtrack_counts: columns[4].clone(),
                max_depths: narrow(5).collect(),
                solve_nanos: columns[6].clone(),
                details: vec![SolveResult { index: 7, ..SolveResult::default() }],
                clue_counts: narrow(7).collect(),
                counts_are_exact: narrow(8).map(|value| value % 2 == 1).collect(),
                searches: narrow(9).map(u32::cast_signed).collect(),
                ..PackedResults::default()
            };
            let mut encoded = Vec::new();
            let columns = PackedResults { solutions: Default::default(), ..results.clone() };
            encode_packed(columns, &[&[1, 2], &[0, 16]], &mut encoded);
            prop_assert_eq!(SolveBatchResponse::decode(&encoded[..]).unwrap().packed, Some(results));
        }
    }
}
