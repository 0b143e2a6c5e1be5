//! The techniques, and their names.

/// A kind of deduction, easiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Technique {
    NakedSingle,
    /// What one rule allows in its own cells.
    Rule,
    HiddenSingle,
    /// The sum that cages leave over in one house.
    UnitSum,
    LockedCandidates,
    /// A rule's cells must hold a digit, which a cell that sees all its places then cannot.
    RulePointing,
    NakedPair,
    HiddenPair,
    RegionTrade,
    /// The sum that cages leave over in several rows or columns.
    BandSum,
    NakedTriple,
    HiddenTriple,
    NakedQuad,
    HiddenQuad,
    XWing,
    Swordfish,
    Jellyfish,
    XyWing,
    XyzWing,
    UniqueRectangle,
    UniqueLoop,
    /// The bivalue universal grave.
    Grave,
    AlignedPair,
    Cycle,
    ForcingChain,
    AlignedTriplet,
    Nishio,
    MultipleChains,
    DynamicChains,
    NestedChains,
    Trial,
    /// One that a newer daemon has named.
    Unknown,
}

impl Technique {
    /// Those that decide a board's difficulty, in the order of the variants.
    pub const RATED: [Self; 19] = [
        Self::NakedSingle,
        Self::Rule,
        Self::HiddenSingle,
        Self::UnitSum,
        Self::LockedCandidates,
        Self::RulePointing,
        Self::NakedPair,
        Self::HiddenPair,
        Self::RegionTrade,
        Self::BandSum,
        Self::NakedTriple,
        Self::HiddenTriple,
        Self::NakedQuad,
        Self::HiddenQuad,
        Self::XWing,
        Self::Swordfish,
        Self::Jellyfish,
        Self::XyWing,
        Self::XyzWing,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::NakedSingle => "naked_single",
            Self::HiddenSingle => "hidden_single",
            Self::LockedCandidates => "locked_candidates",
            Self::NakedPair => "naked_pair",
            Self::HiddenPair => "hidden_pair",
            Self::NakedTriple => "naked_triple",
            Self::HiddenTriple => "hidden_triple",
            Self::NakedQuad => "naked_quad",
            Self::HiddenQuad => "hidden_quad",
            Self::XWing => "x_wing",
            Self::Swordfish => "swordfish",
            Self::Jellyfish => "jellyfish",
            Self::XyWing => "xy_wing",
            Self::XyzWing => "xyz_wing",
            Self::UniqueRectangle => "unique_rectangle",
            Self::UniqueLoop => "unique_loop",
            Self::Grave => "bug",
            Self::AlignedPair => "aligned_pair_exclusion",
            Self::Cycle => "cycle",
            Self::ForcingChain => "forcing_chain",
            Self::AlignedTriplet => "aligned_triplet_exclusion",
            Self::Nishio => "nishio",
            Self::MultipleChains => "multiple_chains",
            Self::DynamicChains => "dynamic_chains",
            Self::NestedChains => "nested_chains",
            Self::Rule => "rule",
            Self::UnitSum => "unit_sum",
            Self::RulePointing => "rule_pointing",
            Self::RegionTrade => "region_trade",
            Self::BandSum => "band_sum",
            Self::Trial => "trial",
            Self::Unknown => "unknown",
        }
    }
}
