//! The answers to the questions that callers may ask about a board, besides its solutions.

use std::time::Duration;

use super::{Settings, proto};
use crate::puzzle::{Rating, Score, budget::Spent};

#[derive(Default)]
pub(crate) struct Notes {
    pub rating: Option<Rating>,
    pub score: Option<Score>,
    pub score_is_lower_bound: bool,
    /// For each question without a full answer, why.
    pub remarks: Vec<String>,
}

impl Notes {
    /// Records that `what` is so because a budget ran out.
    pub fn ran_out(&mut self, what: &str, spent: Spent, timeout: Duration) {
        self.remarks.push(format!("{what}: {} ran out", describe_spent(spent, timeout)));
    }

    pub(super) fn write(&self, result: &mut proto::SolveResult) {
        let rating = self.rating.as_ref().map(proto::Rating::from).unwrap_or_default();
        (result.difficulty, result.techniques) = (rating.difficulty, rating.techniques);
        result.score = self.score.map_or(0.0, f64::from);
        result.score_is_lower_bound = self.score_is_lower_bound;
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
        self.remarks.is_empty()
    }
}

pub(super) fn describe_spent(spent: Spent, timeout: Duration) -> String {
    match spent {
        Spent::Time => format!("timeout_ms ({})", timeout.as_millis()),
        Spent::Memory => "the memory for nested chains".to_owned(),
    }
}
