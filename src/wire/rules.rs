//! Regions and rules on the wire.

use std::sync::Arc;

use bytes::Buf;
use prost::{
    DecodeError, Message,
    encoding::{self, DecodeContext, WireType},
};

use super::proto;
use crate::board::{RuleError, RuleKind, Rules, Shape, Stated};

/// The field numbers of `Board.regions` and `Board.rules`.
const RULE_FIELDS: [u32; 2] = [6, 7];

/// That of `board`, in each request that has one.
const BOARD_FIELD: u32 = 1;

impl From<RuleKind> for proto::RuleKind {
    fn from(kind: RuleKind) -> Self {
        Self::try_from(kind as i32 + 1).unwrap_or_default()
    }
}

pub(super) fn kind(number: i32) -> Result<RuleKind, i32> {
    let index = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
    index.and_then(|index| RuleKind::ALL.get(index)).copied().ok_or(number)
}

/// Checks a message's regions and rules for a board of `shape`.
pub(super) fn checked(
    shape: Shape,
    regions: &[u32],
    rules: &[proto::Rule],
) -> Result<Arc<Rules>, RuleError> {
    let stated = rules.iter().map(|rule| Stated {
        kind: kind(rule.kind),
        cells: &rule.cells,
        value: rule.value,
        digits: &rule.digits,
    });
    Rules::new(shape, regions, stated).map(Arc::new)
}

impl proto::Board {
    /// A board with no cells yet, of this shape and with these rules.
    pub(crate) fn blank(shape: Shape, rules: Option<&Rules>) -> Self {
        let wide = |numbers: &[u8]| numbers.iter().copied().map(u32::from).collect();
        let mut board = Self::default();
        if shape.has_boxes() {
            (board.box_rows, board.box_cols) = (shape.box_rows() as u32, shape.box_cols() as u32);
        }
        if let Some(rules) = rules {
            board.regions = wide(rules.irregular_regions());
            board.rules.extend(rules.iter().map(|rule| proto::Rule {
                kind: proto::RuleKind::from(rule.kind).into(),
                cells: wide(rule.cells),
                value: rule.value,
                digits: wide(rule.digits),
            }));
        }
        board
    }

    pub(crate) fn has_rules(&self) -> bool {
        !self.regions.is_empty() || !self.rules.is_empty()
    }
}

impl proto::PackedBoards {
    /// Boards of a shape that has boxes, with no rules.
    pub(crate) fn of(shape: Shape, cells: Vec<u8>) -> Self {
        let (box_rows, box_cols) = (shape.box_rows() as u32, shape.box_cols() as u32);
        Self { cells: cells.into(), box_rows, box_cols, ..Self::default() }
    }

    pub(crate) fn has_rules(&self) -> bool {
        !self.regions.is_empty() || !self.rules.is_empty()
    }
}

/// Whether an encoded `Board` has regions or rules.
pub(super) fn encodes_rules(board: &[u8]) -> bool {
    fields(board).any(|(field, _)| RULE_FIELDS.contains(&field))
}

/// The same for the `Board` of an encoded request.
pub(super) fn encodes_board_with_rules(request: &[u8]) -> bool {
    fields(request).any(|(field, mut value)| {
        field == BOARD_FIELD && encoding::decode_varint(&mut value).is_ok() && encodes_rules(value)
    })
}

/// The number and the bytes of each field of a message, as far as it can be read.
fn fields(mut message: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        message.first()?;
        let (field, kind) = encoding::decode_key(&mut message).ok()?;
        let value = message;
        encoding::skip_field(kind, field, &mut message, DecodeContext::default()).ok()?;
        Some((field, &value[..value.len() - message.len()]))
    })
}

impl proto::WholeBoardRules {
    fn flags(&mut self) -> [(RuleKind, &mut bool); 10] {
        [
            (RuleKind::Diagonal, &mut self.diagonal),
            (RuleKind::Antidiagonal, &mut self.antidiagonal),
            (RuleKind::Windoku, &mut self.windoku),
            (RuleKind::DisjointGroups, &mut self.disjoint_groups),
            (RuleKind::AntiKnight, &mut self.anti_knight),
            (RuleKind::AntiKing, &mut self.anti_king),
            (RuleKind::NonConsecutive, &mut self.non_consecutive),
            (RuleKind::NegativeConsecutive, &mut self.negative_consecutive),
            (RuleKind::NegativeDouble, &mut self.negative_double),
            (RuleKind::NegativeXv, &mut self.negative_xv),
        ]
    }

    pub(crate) fn of(kinds: &[RuleKind]) -> Self {
        let mut rules = Self::default();
        for (kind, is_set) in rules.flags() {
            *is_set = kinds.contains(&kind);
        }
        rules
    }

    /// The checked rules for boards of `shape`, if any is set.
    pub(crate) fn checked(mut self, shape: Shape) -> Result<Option<Rules>, RuleError> {
        let set = self.flags().into_iter().filter(|(_, is_set)| **is_set);
        let stated: Vec<_> = set.map(|(kind, _)| Stated::from(kind)).collect();
        (!stated.is_empty()).then(|| Rules::new(shape, &[], stated.into_iter())).transpose()
    }
}

/// A message that may hold rules. An empty rule is 2 bytes on the wire and 56 in memory, so the
/// daemon decodes these through [`Bounded`].
pub(crate) trait HoldsRules: Message + Default {
    /// Like `merge_field`, but keeps only enough of a list that is over its limit to show that.
    fn merge_bounded(
        &mut self,
        field: u32,
        kind: WireType,
        buf: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        self.merge_field(field, kind, buf, context)
    }
}

// These have rules only in their lists of boards, which an `Envelope` leaves encoded.
impl HoldsRules for proto::SolveManyRequest {}
impl HoldsRules for proto::ValidateManyRequest {}
impl HoldsRules for proto::ParseRequest {}

/// Decodes a message in memory that its limits bound.
#[derive(Default)]
pub(crate) struct Bounded<M>(pub M);

impl<M: HoldsRules> Message for Bounded<M> {
    fn encode_raw(&self, buf: &mut impl bytes::BufMut) {
        self.0.encode_raw(buf);
    }

    #[inline]
    fn merge_field(
        &mut self,
        field: u32,
        kind: WireType,
        buf: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        self.0.merge_bounded(field, kind, buf, context)
    }

    fn encoded_len(&self) -> usize {
        self.0.encoded_len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

fn trim(regions: &mut Vec<u32>, rules: &mut Vec<proto::Rule>) {
    rules.truncate(Rules::MAX_RULES + 1);
    let last = rules.last_mut().into_iter().flat_map(|rule| [&mut rule.cells, &mut rule.digits]);
    for numbers in last.chain([regions]).filter(|numbers| numbers.len() > Rules::MAX_RULE_CELLS) {
        numbers.truncate(Rules::MAX_RULE_CELLS + 1);
        numbers.shrink_to(4 * Rules::MAX_RULE_CELLS);
    }
}

/// Each message is given with the field that holds its rules, unless it has them itself.
macro_rules! holds_rules {
    ($($message:ident $(: $inner:ident = $number:literal)?;)*) => {$(
        impl HoldsRules for proto::$message {
            #[inline]
            fn merge_bounded(
                &mut self,
                field: u32,
                kind: WireType,
                buf: &mut impl Buf,
                context: DecodeContext,
            ) -> Result<(), DecodeError> {
                holds_rules!(@merge self field kind buf context $($inner $number)?)
            }
        }
    )*};
    (@merge $self:ident $field:ident $kind:ident $buf:ident $context:ident) => {{
        $self.merge_field($field, $kind, $buf, $context)?;
        if $self.has_rules() {
            trim(&mut $self.regions, &mut $self.rules);
        }
        Ok(())
    }};
    (@merge $self:ident $field:ident $kind:ident $buf:ident $context:ident $inner:ident $number:literal) => {{
        if $field != $number {
            return $self.merge_field($field, $kind, $buf, $context);
        }
        let mut inner = Bounded($self.$inner.take().unwrap_or_default());
        encoding::message::merge($kind, &mut inner, $buf, $context)?;
        $self.$inner = Some(inner.0);
        Ok(())
    }};
}

holds_rules! {
    Board;
    PackedBoards;
    SolveRequest: board = 1;
    ValidateRequest: board = 1;
    ExplainRequest: board = 1;
    SolveBatchRequest: packed = 3;
    ValidateBatchRequest: packed = 2;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_contract_numbers_every_kind_as_the_board_does() {
        for &known in RuleKind::ALL {
            let wire = proto::RuleKind::from(known);
            assert_eq!(wire.as_str_name(), format!("RULE_KIND_{}", known.name().to_uppercase()));
            assert_eq!(kind(wire.into()), Ok(known));
            let flagged = proto::WholeBoardRules::of(&[known]).checked(Shape::CLASSIC).unwrap();
            let kinds = flagged.map(|rules| rules.iter().map(|rule| rule.kind).collect());
            assert_eq!(kinds, known.is_whole_board().then(|| vec![known]));
        }
        assert!(proto::RuleKind::try_from(RuleKind::ALL.len() as i32 + 1).is_err());
    }

    #[test]
    fn a_flood_of_rules_decodes_to_little_in_every_request() {
        fn decoded<M: HoldsRules>(message: M) -> M {
            Bounded::<M>::decode(&message.encode_to_vec()[..]).unwrap().0
        }
        let long = proto::Rule { cells: vec![0; 9999], digits: vec![0; 9999], ..<_>::default() };
        let rules = [vec![long], vec![proto::Rule::default(); 9999]].concat();
        let regions = vec![0; 9999];
        let (rules, regions) = (|| rules.clone(), || regions.clone());
        let board = || Some(proto::Board { regions: regions(), rules: rules(), ..<_>::default() });
        let packed =
            Some(proto::PackedBoards { regions: regions(), rules: rules(), ..<_>::default() });
        let boards = [
            board().map(decoded),
            decoded(proto::SolveRequest { board: board(), ..<_>::default() }).board,
            decoded(proto::ValidateRequest { board: board(), ..<_>::default() }).board,
            decoded(proto::ExplainRequest { board: board(), ..<_>::default() }).board,
        ];
        let packs = [
            decoded(proto::SolveBatchRequest { packed: packed.clone(), ..<_>::default() }).packed,
            decoded(proto::ValidateBatchRequest { packed, ..<_>::default() }).packed,
        ];
        let boards = boards.map(|board| board.map(|board| (board.regions, board.rules)));
        let packs = packs.map(|packed| packed.map(|packed| (packed.regions, packed.rules)));
        for (regions, rules) in boards.into_iter().chain(packs).map(Option::unwrap) {
            let lens = [regions.len(), rules.len(), rules[0].cells.len(), rules[0].digits.len()];
            assert_eq!(lens, [257, 1025, 257, 257]);
        }
    }

    #[test]
    fn rules_are_seen_without_decoding() {
        let plain = proto::Board { cells: "2:".repeat(99), candidates: vec![50], ..<_>::default() };
        let with_regions = proto::Board { regions: vec![0], ..plain.clone() };
        let with_rules = proto::Board { rules: vec![<_>::default()], ..plain.clone() };
        let seen = [plain, with_regions, with_rules].map(|it| encodes_rules(&it.encode_to_vec()));
        assert_eq!(seen, [false, true, true]);
    }
}
