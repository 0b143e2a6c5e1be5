//! The answers to the questions that callers may ask about a board, besides its solutions.

use super::{Settings, proto};
use crate::{
    board::symbols,
    puzzle::{Minimized, Rating, Score, budget::Spent},
    solver::Options,
};

#[derive(Default)]
pub(crate) struct Notes {
    pub rating: Option<Rating>,
    pub score: Option<Score>,
    pub score_is_lower_bound: bool,
    /// Empty if there is none, as are the true candidates.
    pub canonical: Vec<u8>,
    pub true_candidates: Vec<u32>,
    pub minimized: Option<Minimized>,
    /// For each question without a full answer, why.
    pub remarks: Vec<String>,
}

impl Notes {
    /// Records that `what` is so because a budget ran out.
    pub fn ran_out(&mut self, what: &str, spent: Spent, options: &Options) {
        self.remarks.push(format!("{what}: {} ran out", describe_spent(spent, options)));
    }

    pub(super) fn write(&self, result: &mut proto::SolveResult) {
        let rating = self.rating.as_ref().map(proto::Rating::from).unwrap_or_default();
        (result.difficulty, result.techniques) = (rating.difficulty, rating.techniques);
        result.score = self.score.map_or(0.0, f64::from);
        result.score_is_lower_bound = self.score_is_lower_bound;
        result.canonical = symbols::to_string(&self.canonical);
        result.true_candidates.clone_from(&self.true_candidates);
        if let Some(Minimized { redundant, minimal }) = &self.minimized {
            result.redundant_clues = redundant.iter().map(|&cell| cell as u32).collect();
            result.minimal = symbols::to_string(minimal);
        }
        for remark in &self.remarks {
            if !result.detail.is_empty() {
                result.detail.push_str("; ");
            }
            result.detail.push_str(remark);
        }
    }

    /// Adds an entry to each column that was asked for.
    pub(super) fn push_to(&self, columns: &mut proto::PackedResults, settings: &Settings) {
        if settings.rate {
            columns.ratings.push(self.rating.as_ref().map(Into::into).unwrap_or_default());
        }
        if settings.score {
            columns.scores.push(self.score.map_or(0.0, f64::from));
        }
    }

    /// Whether the columns of a packed response say it all.
    pub(super) fn fit_columns(&self) -> bool {
        self.remarks.is_empty() && self.true_candidates.is_empty() && self.minimized.is_none()
    }
}

pub(super) fn describe_spent(spent: Spent, options: &Options) -> String {
    match spent {
        Spent::Time => format!("timeout_ms ({})", options.timeout.as_millis()),
        Spent::Recursions => format!("max_recursions ({})", options.max_recursions),
        Spent::Memory => "the memory for one search".to_owned(),
    }
}
