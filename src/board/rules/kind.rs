//! The kinds of rule, and what each must be given.

use std::{fmt, ops::RangeInclusive};

use super::Rules;

/// What a kind of rule must be given.
pub(super) struct Form {
    pub cells: RangeInclusive<usize>,
    pub value: RangeInclusive<u32>,
}

const WHOLE_BOARD: Form = Form { cells: 0..=0, value: 0..=0 };
const PAIR: Form = Form { cells: 2..=2, value: 0..=0 };

const fn at_least(cells: usize) -> Form {
    Form { cells: cells..=Rules::MAX_RULE_CELLS, value: 0..=0 }
}

const fn valued(cells: usize, lowest: u32) -> Form {
    Form { value: lowest..=u32::MAX, ..at_least(cells) }
}

macro_rules! kinds {
    ($($kind:ident $name:literal $form:expr, $demand:literal;)*) => {
        /// A kind of rule. The order is that of the contract's `RuleKind`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum RuleKind { $($kind),* }

        impl RuleKind {
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }

            pub(super) fn form(self) -> Form {
                match self { $(Self::$kind => $form),* }
            }

            /// What the rule asks, for people. `{}` stands for its value or digits.
            pub(super) fn demand(self) -> &'static str {
                match self { $(Self::$kind => $demand),* }
            }
        }
    };
}

kinds! {
    Diagonal "diagonal" WHOLE_BOARD, "no digit may repeat on the diagonal";
    Antidiagonal "antidiagonal" WHOLE_BOARD, "no digit may repeat on the antidiagonal";
    Windoku "windoku" WHOLE_BOARD, "no digit may repeat in a window";
    DisjointGroups "disjoint_groups" WHOLE_BOARD, "cells in the same place of their boxes must differ";
    AntiKnight "anti_knight" WHOLE_BOARD, "cells a knight's move apart must differ";
    AntiKing "anti_king" WHOLE_BOARD, "cells a king's move apart must differ";
    NonConsecutive "non_consecutive" WHOLE_BOARD, "neighbours must not differ by 1";
    NegativeConsecutive "negative_consecutive" WHOLE_BOARD, "neighbours without a dot must not differ by 1";
    NegativeDouble "negative_double" WHOLE_BOARD, "neighbours without a dot must not be 1:2";
    NegativeXv "negative_xv" WHOLE_BOARD, "neighbours without an X or a V must not add up to 5 or 10";
    Distinct "distinct" at_least(2), "no digit may repeat";
    Cage "cage" valued(1, 0), "the digits must differ and add up to {}";
    Sum "sum" valued(1, 1), "the digits must add up to {}";
    Thermometer "thermometer" at_least(2), "the digits must rise from the bulb";
    Arrow "arrow" valued(2, 0), "the first digit must be the sum of the others";
    Consecutive "consecutive" PAIR, "the digits must differ by 1";
    Double "double" PAIR, "one digit must be twice the other";
    Greater "greater" PAIR, "the first digit must be the larger";
    Even "even" at_least(1), "the digit must be even";
    Odd "odd" at_least(1), "the digit must be odd";
    Whisper "whisper" valued(2, 1), "successive digits must differ by at least {}";
    Renban "renban" at_least(2), "the digits must make a run, in any order";
    Palindrome "palindrome" at_least(2), "the line must read the same both ways";
    Between "between" at_least(3), "the inner digits must lie between those at the ends";
    RegionSum "region_sum" at_least(2), "each stretch within a region must have the same sum";
    Sandwich "sandwich" valued(2, 0), "the digits between the lowest and the highest must add up to {}";
    Quad "quad" at_least(1), "the cells must hold {}";
    Skyscraper "skyscraper" valued(2, 1), "the count of digits that are higher than all before them must be {}";
    XSum "x_sum" valued(2, 1), "the first X digits, where X is the first of them, must add up to {}";
    ColumnIndexer "column_indexer" at_least(1), "a digit d in column c puts c in column d of its row";
    RowIndexer "row_indexer" at_least(1), "a digit d in row r puts r in row d of its column";
    Zipper "zipper" at_least(3), "cells equally far from the middle must have one sum, which a middle cell holds";
    Entropic "entropic" at_least(2), "any three successive cells must hold a low, a middle and a high digit";
    SlowThermometer "slow_thermometer" at_least(2), "the digits must never fall from the bulb";
}

impl RuleKind {
    /// Whether the rule covers the board, and so takes no cells.
    pub fn is_whole_board(self) -> bool {
        *self.form().cells.end() == 0
    }

    pub(super) fn may_repeat_a_cell(self) -> bool {
        matches!(self, Self::Whisper | Self::Palindrome | Self::Entropic)
    }

    /// Whether its cells are a whole row or column, from either end.
    pub fn needs_a_line(self) -> bool {
        matches!(self, Self::Sandwich | Self::Skyscraper | Self::XSum)
    }

    pub(super) fn needs_boxes(self) -> bool {
        matches!(self, Self::Windoku | Self::DisjointGroups)
    }
}

impl fmt::Display for RuleKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
