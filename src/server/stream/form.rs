//! The forms of a response, and how many results go in one.

use std::ops::Range;

use crate::{
    board::Shape,
    server::transport::{frame, frame_with},
    wire::Rows,
};

/// A response takes no more results once it has this many bytes. The largest result, a 25x25 board
/// with 1,000 extra solutions, then leaves it far below the 4 MiB that clients accept.
const FULL_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Unary,
    Messages,
    Packed(Shape),
}

/// One response, with its prefix.
pub(crate) struct Framed {
    pub bytes: Vec<u8>,
    /// The rows that it answers.
    pub rows: Range<usize>,
}

impl Form {
    /// A response for the first of these `rows`, and as many more as fit. `index` is the position
    /// of the first in its stream.
    pub fn frame(self, results: &impl Rows, mut rows: Range<usize>, index: u64) -> Framed {
        let bytes = match self {
            Self::Unary => frame(&results.only()),
            Self::Messages => {
                let mut bytes = frame_with(0, |out| {
                    for (row, index) in rows.clone().zip(index..) {
                        results.write_message(row, index, out);
                        if out.len() >= FULL_BYTES {
                            rows.end = row + 1;
                            break;
                        }
                    }
                });
                bytes.shrink_to_fit();
                bytes
            }
            Self::Packed(shape) => {
                let mut bytes = results.packed_bytes(rows.clone());
                while bytes > FULL_BYTES && rows.len() > 1 {
                    rows.end = rows.start + rows.len().div_ceil(bytes.div_ceil(FULL_BYTES));
                    bytes = results.packed_bytes(rows.clone());
                }
                frame_with(bytes, |out| results.write_packed(rows.clone(), index, shape, out))
            }
        };
        Framed { bytes, rows }
    }
}
