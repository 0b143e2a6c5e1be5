//! Ratings, explanations and generated puzzles on the wire.

use super::proto;
use crate::{
    board::symbols,
    puzzle::{Candidate, Difficulty, Ending, Explanation, Rating, Step, Technique},
};

impl From<Difficulty> for proto::Difficulty {
    fn from(difficulty: Difficulty) -> Self {
        match difficulty {
            Difficulty::Simple => Self::Simple,
            Difficulty::Easy => Self::Easy,
            Difficulty::Intermediate => Self::Intermediate,
            Difficulty::Hard => Self::Hard,
            Difficulty::Expert => Self::Expert,
        }
    }
}

impl From<Technique> for proto::Technique {
    fn from(technique: Technique) -> Self {
        match technique {
            Technique::NakedSingle => Self::NakedSingle,
            Technique::HiddenSingle => Self::HiddenSingle,
            Technique::LockedCandidates => Self::LockedCandidates,
            Technique::NakedPair => Self::NakedPair,
            Technique::HiddenPair => Self::HiddenPair,
            Technique::NakedTriple => Self::NakedTriple,
            Technique::HiddenTriple => Self::HiddenTriple,
            Technique::NakedQuad => Self::NakedQuad,
            Technique::HiddenQuad => Self::HiddenQuad,
            Technique::XWing => Self::XWing,
            Technique::Swordfish => Self::Swordfish,
            Technique::Jellyfish => Self::Jellyfish,
            Technique::XyWing => Self::XyWing,
            Technique::XyzWing => Self::XyzWing,
        }
    }
}

impl From<&Rating> for proto::Rating {
    fn from(rating: &Rating) -> Self {
        let count = |(technique, count)| proto::TechniqueCount {
            technique: proto::Technique::from(technique).into(),
            count,
        };
        Self {
            difficulty: proto::Difficulty::from(rating.difficulty).into(),
            techniques: rating.techniques().map(count).collect(),
        }
    }
}

impl From<Candidate> for proto::Candidate {
    fn from(Candidate { cell, digit }: Candidate) -> Self {
        Self { cell: cell as u32, symbol: symbols::to_string(&[digit]) }
    }
}

impl From<Step> for proto::Step {
    fn from(step: Step) -> Self {
        Self {
            technique: proto::Technique::from(step.technique).into(),
            cells: step.cells.into_iter().map(|cell| cell as u32).collect(),
            placements: step.placement.into_iter().map(Into::into).collect(),
            removals: step.removals.into_iter().map(Into::into).collect(),
            sentence: step.sentence,
        }
    }
}

impl From<Explanation> for proto::ExplainResponse {
    fn from(explanation: Explanation) -> Self {
        let (ending, detail) = match explanation.ending {
            Ending::Solved => (proto::Ending::Solved, "The board is solved."),
            Ending::StepLimit => {
                (proto::Ending::StepLimit, "The step limit is reached, and more steps follow.")
            }
            Ending::OutOfTechniques => (
                proto::Ending::OutOfTechniques,
                "The techniques have run out: going on takes a harder one, or a guess.",
            ),
        };
        Self {
            outcome: proto::Outcome::Unique.into(),
            steps: explanation.steps.into_iter().map(Into::into).collect(),
            ending: ending.into(),
            detail: detail.to_owned(),
            cells: symbols::to_string(&explanation.cells),
            difficulty: proto::Difficulty::from(explanation.difficulty).into(),
        }
    }
}
