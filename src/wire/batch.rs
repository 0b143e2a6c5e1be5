//! The requests of batch streams, opened without decoding their boards.

use std::sync::Arc;

use bytes::Bytes;
use prost::{
    DecodeError,
    encoding::{self, DecodeContext, decode_key},
};
use tonic::Status;

use super::{HoldsRules, invalid, proto, rules, stated_shape};
use crate::board::{RuleError, Rules, Shape};

/// An empty board is 2 bytes on the wire and over 80 in memory, so size alone is no bound.
pub(crate) const MAX_BOARDS_PER_MESSAGE: usize = 16_384;

/// The most boards in one `Many` call.
pub(crate) const MAX_BOARDS_PER_CALL: usize = 1024;

/// A request that has a message for each of its boards, or else has them packed.
pub(crate) trait BatchRequest: HoldsRules + Send + 'static {
    /// The number of the field that has the messages.
    const ITEMS_FIELD: u32;
    const MAX_ITEMS: usize;

    /// Whether one of those messages has regions or rules.
    fn item_has_rules(item: &[u8]) -> bool;
}

macro_rules! batch_requests {
    ($($message:ident: $field:literal, $most:ident, $has_rules:ident;)*) => {$(
        impl BatchRequest for proto::$message {
            const ITEMS_FIELD: u32 = $field;
            const MAX_ITEMS: usize = $most;

            fn item_has_rules(item: &[u8]) -> bool {
                rules::$has_rules(item)
            }
        }
    )*};
}

batch_requests! {
    SolveBatchRequest: 2, MAX_BOARDS_PER_MESSAGE, encodes_rules;
    SolveManyRequest: 1, MAX_BOARDS_PER_CALL, encodes_rules;
    ValidateBatchRequest: 1, MAX_BOARDS_PER_MESSAGE, encodes_board_with_rules;
    ValidateManyRequest: 1, MAX_BOARDS_PER_CALL, encodes_board_with_rules;
}

impl BatchRequest for proto::ParseRequest {
    const ITEMS_FIELD: u32 = 1;
    const MAX_ITEMS: usize = MAX_BOARDS_PER_CALL;

    fn item_has_rules(_: &[u8]) -> bool {
        false
    }
}

/// Why a request cannot be opened.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error(transparent)]
    Undecodable(#[from] DecodeError),
    #[error(
        "too many boards in one request: the limit (max_boards_per_message) is \
         {MAX_BOARDS_PER_MESSAGE}, so split the request"
    )]
    TooManyBoards,
}

/// A request whose messages for boards are left encoded, for the workers to decode.
#[derive(Default)]
pub(crate) struct Envelope<R> {
    /// Every other field.
    pub head: R,
    pub items: Vec<Bytes>,
    unread: Bytes,
}

impl<R: BatchRequest> Envelope<R> {
    pub fn new(encoded: Bytes) -> Self {
        Self { unread: encoded, ..Self::default() }
    }

    /// Reads up to this many more fields, and says whether that was all.
    pub fn read(&mut self, fields: usize) -> Result<bool, Unreadable> {
        for _ in 0..fields {
            if self.unread.is_empty() {
                self.unread = Bytes::new();
                return Ok(true);
            }
            let (unread, context) = (&mut self.unread, DecodeContext::default());
            match decode_key(unread)? {
                (field, kind) if field != R::ITEMS_FIELD => {
                    self.head.merge_bounded(field, kind, unread, context)?;
                }
                _ if self.items.len() == R::MAX_ITEMS => {
                    return Err(Unreadable::TooManyBoards);
                }
                (_, kind) => {
                    encoding::bytes::merge_repeated(kind, &mut self.items, unread, context)?
                }
            }
        }
        Ok(false)
    }
}

/// A whole number of boards of one shape, back to back. Their symbols are not checked yet.
#[derive(Clone)]
pub(crate) struct Packed {
    pub shape: Shape,
    pub rules: Option<Arc<Rules>>,
    pub cells: Bytes,
    /// Nothing, or an answer for each board.
    pub answers: Bytes,
}

impl Packed {
    pub fn new(wire: proto::PackedBoards) -> Result<Self, Status> {
        let boxes = stated_shape(wire.box_rows, wire.box_cols)
            .map_err(|error| invalid("packed.box_rows", error))?;
        let senseless = |error: RuleError| {
            invalid(if error.is_of_regions() { "packed.regions" } else { "packed.rules" }, error)
        };
        let shape =
            Shape::stated(&wire.regions, boxes).map_err(senseless)?.unwrap_or(Shape::CLASSIC);
        let rules = wire.has_rules().then(|| rules::checked(shape, &wire.regions, &wire.rules));
        let rules = rules.transpose().map_err(senseless)?;
        let (bytes, side, cells) = (wire.cells.len(), shape.side(), shape.cells());
        if !bytes.is_multiple_of(cells) {
            let cause = format!(
                "{bytes} bytes are not a whole number of {side}x{side} boards of {cells} bytes"
            );
            return Err(invalid("packed.cells", cause));
        }
        Ok(Self { shape, rules, cells: wire.cells, answers: Bytes::new() })
    }

    /// The packed boards of a request, if it has any, with their answers.
    pub fn with_answers(
        wire: Option<proto::PackedBoards>,
        answers: Bytes,
    ) -> Result<Option<Self>, Status> {
        let packed = wire.map(Self::new).transpose()?;
        let (given, cells) =
            (answers.len(), packed.as_ref().map_or(0, |packed| packed.cells.len()));
        if given != 0 && given != cells {
            let cause = format!("{given} bytes, but packed.cells has {cells}");
            return Err(invalid("packed_answers", cause));
        }
        Ok(packed.map(|packed| Self { answers, ..packed }))
    }

    pub fn len(&self) -> usize {
        self.cells.len() / self.shape.cells()
    }

    /// Takes this many boards off the front.
    pub fn split_to(&mut self, boards: usize) -> Self {
        let bytes = boards * self.shape.cells();
        let answers = self.answers.split_to(bytes.min(self.answers.len()));
        Self {
            shape: self.shape,
            rules: self.rules.clone(),
            cells: self.cells.split_to(bytes),
            answers,
        }
    }
}
