//! The contract's enums, and the domain's.

use super::proto;
use crate::{
    board::Unit,
    puzzle::{Difficulty, Ending, Style, Technique, Verdict},
    solver::{Outcome, Search},
};

/// Converts an enum both ways. A variant has the same name in the contract, unless one is given.
/// The variant after a `;` stands for values that this build does not know.
macro_rules! same_enum {
    ($name:ident: $($variant:ident $(= $wire:ident)?),* $(; $unknown:ident)?) => {
        impl From<$name> for proto::$name {
            #[inline]
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => same_enum!(@wire $variant $($wire)?),)*
                    $($name::$unknown => Self::Unspecified,)?
                }
            }
        }

        impl proto::$name {
            /// The domain's value, if there is one.
            #[inline]
            pub(crate) fn known(self) -> Option<$name> {
                match self {
                    $(same_enum!(@wire $variant $($wire)?) => Some($name::$variant),)*
                    _ => None,
                }
            }
        }
    };
    (@wire $variant:ident) => { Self::$variant };
    (@wire $variant:ident $wire:ident) => { Self::$wire };
}

same_enum!(Outcome: Unique, Multiple, Solved, Unsolvable, Conflict, LimitReached);
same_enum!(Search: Lanes, Learning, Backtracking, Variant);
same_enum!(Style: Classic, Killer, Jigsaw);
same_enum!(Unit: Row, Column, Box);
same_enum!(Difficulty: Simple, Easy, Intermediate, Hard, Expert);
same_enum!(Ending:
    Solved, StepLimit, OutOfTechniques, NoSingleSolution, HasRules, Mistakes, LimitReached; Unknown
);
same_enum!(Technique:
    NakedSingle, HiddenSingle, LockedCandidates, NakedPair, HiddenPair, NakedTriple, HiddenTriple,
    NakedQuad, HiddenQuad, XWing, Swordfish, Jellyfish, XyWing, XyzWing, UniqueRectangle,
    UniqueLoop, Grave = Bug, AlignedPair = AlignedPairExclusion, Cycle, ForcingChain,
    AlignedTriplet = AlignedTripletExclusion, Nishio, MultipleChains, DynamicChains, NestedChains,
    Rule, UnitSum, RulePointing, RegionTrade, BandSum, Trial;
    Unknown
);

impl From<Verdict> for proto::Outcome {
    #[inline]
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Outcome(outcome) => outcome.into(),
            Verdict::Malformed => Self::Malformed,
        }
    }
}

impl proto::Outcome {
    #[inline]
    pub(crate) fn verdict(self) -> Option<Verdict> {
        match self {
            Self::Malformed => Some(Verdict::Malformed),
            _ => self.known().map(Verdict::Outcome),
        }
    }
}

/// The number of a value in the contract's enum `W`, or 0 for none.
#[inline]
pub(super) fn number<W: Into<i32>>(value: Option<impl Into<W>>) -> i32 {
    value.map_or(0, |value| value.into().into())
}
