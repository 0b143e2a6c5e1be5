//! The questions about a board and their findings, on the wire.
//!
//! Every struct is taken apart or built whole here, so a question that is left out fails to build.

use super::{Garbled, proto, reading};
use crate::{
    board::symbols,
    puzzle::{Findings, Minimized, Question, Questions, Rating, Suspects, Technique},
};

impl proto::SolveOptions {
    pub(crate) fn questions(&self) -> Questions {
        let Self {
            solution_limit: _,
            extra_solution_limit: _,
            algorithm: _,
            max_recursions: _,
            timeout_ms: _,
            rate,
            score,
            canonical,
            true_candidates,
            minimize,
            suspects,
        } = *self;
        Questions { canonical, rate, true_candidates, minimize, score, suspects }
    }

    /// The most that a result holds besides its first solution, in boards' worth of bytes.
    pub(crate) fn extra_grids(&self) -> usize {
        let solutions = self.extra_solution_limit.min(self.solution_limit.max(2) - 1) as usize;
        let grids = |question| match question {
            Question::Rate | Question::Score => 0,
            Question::Canonical => 1,
            Question::Minimize | Question::Suspects => 3,
            Question::TrueCandidates => 4,
        };
        solutions + self.questions().asked().map(grids).sum::<usize>()
    }
}

/// What a daemon that cannot answer a question is too old to do.
pub(super) fn purpose(question: Question) -> &'static str {
    match question {
        Question::Canonical => "find canonical forms",
        Question::Rate => "rate boards",
        Question::TrueCandidates => "find true candidates",
        Question::Minimize => "minimise puzzles",
        Question::Score => "score boards",
        Question::Suspects => "find suspects",
    }
}

/// What only a unique board can do, if the question is for those alone.
pub(super) fn privilege_of_unique_boards(question: Question) -> Option<&'static str> {
    match question {
        Question::Rate | Question::Score => Some("has a rating"),
        Question::Minimize => Some("can be minimised"),
        Question::Canonical | Question::TrueCandidates | Question::Suspects => None,
    }
}

/// Fills in the findings of a board's own message.
pub(super) fn write(findings: &Findings, result: &mut proto::SolveResult) {
    let Findings {
        canonical,
        rating,
        true_candidates,
        minimized,
        score,
        score_is_lower_bound,
        suspects,
    } = findings;
    proto::Rating { difficulty: result.difficulty, techniques: result.techniques } =
        write_rating(rating.as_ref());
    result.score = score.map_or(0.0, f64::from);
    result.score_is_lower_bound = *score_is_lower_bound;
    result.canonical = symbols::to_string(canonical);
    result.true_candidates.clone_from(true_candidates);
    Suspects { clues: result.suspect_clues, rules: result.suspect_rules } = suspects.clone();
    if let Some(Minimized { redundant, minimal }) = minimized {
        result.redundant_clues = redundant.iter().map(|&cell| cell as u32).collect();
        result.minimal = symbols::to_string(minimal);
    }
}

pub(super) fn read(result: &proto::SolveResult) -> Result<Findings, Garbled> {
    let redundant = result.redundant_clues.iter().copied().map(reading::cell);
    let minimized = Minimized {
        redundant: redundant.collect::<Result<_, _>>()?,
        minimal: reading::cells(&result.minimal)?,
    };
    Ok(Findings {
        canonical: reading::cells(&result.canonical)?,
        rating: read_rating(result.difficulty(), &result.techniques),
        true_candidates: result.true_candidates.clone(),
        minimized: Some(minimized).filter(|minimized| !minimized.minimal.is_empty()),
        score: reading::score(result.score),
        score_is_lower_bound: result.score_is_lower_bound,
        suspects: Suspects {
            clues: result.suspect_clues.clone(),
            rules: result.suspect_rules.clone(),
        },
    })
}

/// Whether the columns of a packed response can say it all.
pub(super) fn fit_columns(findings: &Findings) -> bool {
    let Findings {
        canonical: _,
        rating: _,
        score: _,
        true_candidates,
        minimized,
        score_is_lower_bound,
        suspects,
    } = findings;
    true_candidates.is_empty()
        && minimized.is_none()
        && !score_is_lower_bound
        && *suspects == Suspects::NONE
}

/// The columns for the `questions`, of boards that have this many `cells`.
pub(super) fn write_columns<'a>(
    questions: Questions,
    cells: usize,
    rows: impl Iterator<Item = &'a Findings> + Clone,
) -> proto::PackedResults {
    let mut columns = proto::PackedResults::default();
    for question in questions.asked() {
        let rows = rows.clone();
        match question {
            Question::Rate => {
                columns.ratings = rows.map(|row| write_rating(row.rating.as_ref())).collect();
            }
            Question::Score => {
                columns.scores = rows.map(|row| row.score.map_or(0.0, f64::from)).collect();
            }
            Question::Canonical => {
                let mut forms = Vec::new();
                for row in rows {
                    let end = forms.len() + cells;
                    symbols::write(&row.canonical, &mut forms);
                    forms.resize(end, b'.');
                }
                columns.canonical_forms = forms.into();
            }
            Question::TrueCandidates | Question::Minimize | Question::Suspects => {}
        }
    }
    columns
}

/// Whether a packed response has a column for any question.
pub(super) fn has_columns(packed: &proto::PackedResults) -> bool {
    !(packed.ratings.is_empty() && packed.scores.is_empty() && packed.canonical_forms.is_empty())
}

/// The findings of a row that has no message of its own.
pub(super) fn read_columns(
    packed: &proto::PackedResults,
    row: usize,
    cells: usize,
) -> Result<Findings, Garbled> {
    let form = packed.canonical_forms.get(row * cells..(row + 1) * cells);
    Ok(Findings {
        canonical: reading::cells(form.unwrap_or_default())?,
        rating: packed.ratings.get(row).and_then(|it| read_rating(it.difficulty(), &it.techniques)),
        score: packed.scores.get(row).copied().and_then(reading::score),
        true_candidates: Vec::new(),
        minimized: None,
        score_is_lower_bound: false,
        suspects: Suspects::NONE,
    })
}

fn write_rating(rating: Option<&Rating>) -> proto::Rating {
    let Some(Rating { difficulty, techniques }) = rating else { return proto::Rating::default() };
    let count = |&(technique, count): &(Technique, u32)| proto::TechniqueCount {
        technique: proto::Technique::from(technique).into(),
        count,
    };
    proto::Rating {
        difficulty: proto::Difficulty::from(*difficulty).into(),
        techniques: techniques.iter().map(count).collect(),
    }
}

fn read_rating(difficulty: proto::Difficulty, counts: &[proto::TechniqueCount]) -> Option<Rating> {
    let count = |used: &proto::TechniqueCount| {
        (used.technique().known().unwrap_or(Technique::Unknown), used.count)
    };
    Some(Rating { difficulty: difficulty.known()?, techniques: counts.iter().map(count).collect() })
}
