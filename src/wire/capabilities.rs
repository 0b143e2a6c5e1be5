//! What a daemon can do, of the things that an older one would refuse or drop unseen.

use std::collections::BTreeSet;

use super::{proto, questions::purpose};
use crate::{board::RuleKind, puzzle::Question};

/// An RPC or an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Capability {
    /// Its entry in `GetStatusResponse.capabilities`.
    pub name: &'static str,
    /// What a daemon without it is too old to do.
    pub purpose: &'static str,
}

impl Capability {
    pub const VALIDATE_BATCH: Self = Self::new("ValidateBatch", "validate in batches");
    pub const REGIONS: Self = Self::new("regions", "know regions and rules");
    pub const RULES: Self = Self::new("rules", "know regions and rules");
    pub const REQUIRE_ANSWER: Self = Self::new("require_answer", "require an answer");
    pub const FIND_MISTAKES: Self = Self::new("find_mistakes", "find mistakes");
    pub const PROGRESS: Self = Self::new("progress", "explain a game in progress");
    pub const MARKS: Self = Self::new("marks", "explain a game in progress");
    pub const SYMBOLS: Self = Self::new("symbols", "explain in other symbols");
    pub const MIN_CLUES: Self = Self::new("min_clues", "limit the count of clues");
    pub const MAX_CLUES: Self = Self::new("max_clues", "limit the count of clues");
    pub const MIN_SCORE: Self = Self::new("min_score_tenths", "limit the score");
    pub const MAX_SCORE: Self = Self::new("max_score_tenths", "limit the score");
    pub const GENERATE_RATE: Self = Self::new("generate_rate", "rate what it generates");
    pub const ON_TRACK: Self = Self::new("on_track", "say whether a game is on track");
    pub const UNTIL_PLACEMENT: Self = Self::new("until_placement", "explain up to a placement");
    pub const STYLE: Self = Self::new("style", "make killers and jigsaws");
    pub const SIDE: Self = Self::new("side", "generate by size");
    pub const VARIANT_TECHNIQUES: Self =
        Self::new("variant_techniques", "grade puzzles with rules");
    pub const ARROW_VALUE: Self = Self::new("arrow_value", "know arrows from several cells");

    /// What came with ValidateBatch, before any daemon listed its capabilities.
    const WITH_VALIDATE_BATCH: &[Self] = &[
        Self::VALIDATE_BATCH,
        Self::REGIONS,
        Self::RULES,
        Self::REQUIRE_ANSWER,
        Self::FIND_MISTAKES,
        Self::PROGRESS,
        Self::MARKS,
        Self::SYMBOLS,
        Self::MIN_CLUES,
        Self::MAX_CLUES,
        Self::MIN_SCORE,
        Self::MAX_SCORE,
        Self::GENERATE_RATE,
    ];
    const QUESTIONS_WITH_VALIDATE_BATCH: &[Question] =
        &[Question::Score, Question::Canonical, Question::TrueCandidates, Question::Minimize];

    /// What has come since, apart from questions.
    const LATER: &[Self] = &[
        Self::ON_TRACK,
        Self::UNTIL_PLACEMENT,
        Self::STYLE,
        Self::SIDE,
        Self::VARIANT_TECHNIQUES,
        Self::ARROW_VALUE,
        Self::new("SolveMany", "solve small batches"),
        Self::new("ValidateMany", "validate small batches"),
        Self::new("GenerateMany", "generate small batches"),
        Self::new("Parse", "read texts"),
    ];

    const fn new(name: &'static str, purpose: &'static str) -> Self {
        Self { name, purpose }
    }

    /// One for each kind of rule that [`Self::RULES`] does not cover. They follow `quad`.
    fn of_kind(kind: RuleKind) -> Option<Self> {
        let is_later = kind as usize > RuleKind::Quad as usize;
        is_later.then(|| Self::new(kind.name(), "know a kind of rule that a board has"))
    }

    fn of_rule(rule: &proto::Rule) -> Option<Self> {
        match super::rules::kind(rule.kind).ok()? {
            RuleKind::Arrow if rule.value > 0 => Some(Self::ARROW_VALUE),
            kind => Self::of_kind(kind),
        }
    }
}

impl From<Question> for Capability {
    fn from(question: Question) -> Self {
        Self::new(question.name(), purpose(question))
    }
}

/// The capabilities of one daemon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Capabilities(BTreeSet<String>);

impl Capabilities {
    /// Those of this build.
    pub fn own() -> Self {
        let mut all = [Capability::WITH_VALIDATE_BATCH, Capability::LATER].concat();
        all.extend(RuleKind::ALL.iter().copied().filter_map(Capability::of_kind));
        Self::listing(&all, &Question::ALL)
    }

    /// Those that a daemon lists. For the releases that list none, they follow from its status.
    pub fn of(status: &proto::GetStatusResponse) -> Self {
        if !status.capabilities.is_empty() {
            return Self(status.capabilities.iter().cloned().collect());
        }
        if status.validations.is_none() {
            return Self::listing(&[], &[Question::Rate]);
        }
        let questions = [&[Question::Rate], Capability::QUESTIONS_WITH_VALIDATE_BATCH].concat();
        Self::listing(Capability::WITH_VALIDATE_BATCH, &questions)
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.0.contains(capability.name)
    }

    /// The first thing that a request needs and the daemon lacks.
    pub fn missing_for(&self, request: &impl Needs) -> Option<Capability> {
        request.needs().find(|&capability| !self.has(capability))
    }

    pub fn into_names(self) -> Vec<String> {
        self.0.into_iter().collect()
    }

    fn listing(capabilities: &[Capability], questions: &[Question]) -> Self {
        let names = capabilities.iter().map(|capability| capability.name);
        Self(names.chain(questions.iter().map(|it| it.name())).map(String::from).collect())
    }
}

/// A request, or a part of one.
pub(crate) trait Needs {
    /// What a daemon must have to answer it as it is meant. An entry may come more than once.
    fn needs(&self) -> impl Iterator<Item = Capability>;
}

fn those_used<const N: usize>(uses: [(bool, Capability); N]) -> impl Iterator<Item = Capability> {
    uses.into_iter().filter(|(is_used, _)| *is_used).map(|(_, capability)| capability)
}

fn of_variant<'a>(
    regions: &[u32],
    rules: &'a [proto::Rule],
) -> impl Iterator<Item = Capability> + use<'a> {
    those_used([(!regions.is_empty(), Capability::REGIONS), (!rules.is_empty(), Capability::RULES)])
        .chain(rules.iter().filter_map(Capability::of_rule))
}

impl Needs for proto::Board {
    fn needs(&self) -> impl Iterator<Item = Capability> {
        of_variant(&self.regions, &self.rules)
    }
}

impl Needs for proto::PackedBoards {
    fn needs(&self) -> impl Iterator<Item = Capability> {
        of_variant(&self.regions, &self.rules)
    }
}

impl Needs for proto::SolveOptions {
    fn needs(&self) -> impl Iterator<Item = Capability> {
        self.questions().asked().map(Capability::from)
    }
}

impl Needs for proto::SolveBatchRequest {
    fn needs(&self) -> impl Iterator<Item = Capability> {
        let boards = self.boards.iter().flat_map(Needs::needs);
        let packed = self.packed.iter().flat_map(Needs::needs);
        boards.chain(packed).chain(self.options.iter().flat_map(Needs::needs))
    }
}

/// A client can stand in for `require_answer` and for ValidateBatch itself, so those are left out.
impl Needs for proto::ValidateBatchRequest {
    fn needs(&self) -> impl Iterator<Item = Capability> {
        let boards = self.items.iter().flat_map(|item| &item.board).flat_map(Needs::needs);
        let packed = self.packed.iter().flat_map(Needs::needs);
        let find_mistakes = self.find_mistakes || self.items.iter().any(|item| item.find_mistakes);
        boards.chain(packed).chain(those_used([(find_mistakes, Capability::FIND_MISTAKES)]))
    }
}

impl Needs for proto::ExplainRequest {
    fn needs(&self) -> impl Iterator<Item = Capability> {
        self.board.iter().flat_map(Needs::needs).chain(those_used([
            (!self.progress.is_empty(), Capability::PROGRESS),
            (!self.marks.is_empty(), Capability::MARKS),
            (!self.symbols.is_empty(), Capability::SYMBOLS),
            (self.until_placement, Capability::UNTIL_PLACEMENT),
        ]))
    }
}

/// `rate` is left out: a daemon that drops it makes the same puzzles, and gives no difficulty.
impl Needs for proto::GenerateRequest {
    fn needs(&self) -> impl Iterator<Item = Capability> {
        those_used([
            (self.rules.is_some(), Capability::RULES),
            (self.rules.is_some() && self.difficulty != 0, Capability::VARIANT_TECHNIQUES),
            (self.style > proto::Style::Classic.into(), Capability::STYLE),
            (self.side > 0, Capability::SIDE),
            (self.min_clues > 0, Capability::MIN_CLUES),
            (self.max_clues > 0, Capability::MAX_CLUES),
            (self.min_score_tenths > 0, Capability::MIN_SCORE),
            (self.max_score_tenths > 0, Capability::MAX_SCORE),
        ])
    }
}
