//! The results of solving. The daemon fills them in, `wire` carries them, and a client reads them.

use std::collections::BTreeMap;

use super::{limits::ran_out_solving, questions::Findings};
use crate::{
    board::{Board, Conflict},
    solver::{AnswerColumns, Options, Outcome, Stats},
};

/// What became of something that was sent as a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Outcome(Outcome),
    Malformed,
}

impl Verdict {
    /// The outcomes in the order of their variants, and then the malformed.
    pub const ALL: [Self; 7] = [
        Self::Outcome(Outcome::Unique),
        Self::Outcome(Outcome::Multiple),
        Self::Outcome(Outcome::Solved),
        Self::Outcome(Outcome::Unsolvable),
        Self::Outcome(Outcome::Conflict),
        Self::Outcome(Outcome::LimitReached),
        Self::Malformed,
    ];
    pub const UNIQUE: Self = Self::Outcome(Outcome::Unique);

    /// The verdict on a row of the solver's answers. Only a malformed board has none there.
    #[inline]
    pub fn of(outcome: Option<Outcome>) -> Self {
        outcome.map_or(Self::Malformed, Self::Outcome)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Outcome(outcome) => outcome.name(),
            Self::Malformed => "malformed",
        }
    }
}

/// What only some results have.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Notes {
    /// A sentence for people, where the result needs one.
    pub detail: String,
    pub conflicts: Vec<Conflict>,
    /// Positions among the board's rules.
    pub broken_rules: Vec<u32>,
    pub findings: Findings,
}

static NO_NOTES: Notes = Notes {
    detail: String::new(),
    conflicts: Vec::new(),
    broken_rules: Vec::new(),
    findings: Findings::NONE,
};

impl Notes {
    pub fn of_detail(detail: String) -> Self {
        Self { detail, ..Self::default() }
    }

    /// Whether [`Self::of_answer`] has anything to say about a row.
    #[inline]
    pub fn are_needed(answers: &AnswerColumns, row: usize) -> bool {
        answers.limits[row].is_some() || answers.outcomes[row] == Some(Outcome::Conflict)
    }

    /// Says why a search ended early, or what conflicts in its board.
    pub fn of_answer(
        board: Board<'_>,
        answers: &AnswerColumns,
        row: usize,
        options: &Options,
    ) -> Self {
        if let Some(limit) = answers.limits[row] {
            return Self::of_detail(ran_out_solving(limit, options, answers.solution_counts[row]));
        }
        if answers.outcomes[row] != Some(Outcome::Conflict) {
            return Self::default();
        }
        let conflicts = board.conflicts();
        Self {
            detail: board.describe_conflicts(&conflicts),
            conflicts,
            broken_rules: board.broken_positions(),
            findings: Findings::default(),
        }
    }

    /// Adds to the detail.
    pub fn remark(&mut self, remark: &str) {
        if !self.detail.is_empty() {
            self.detail.push_str("; ");
        }
        self.detail.push_str(remark);
    }
}

/// The results for consecutive boards.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Results {
    pub answers: AnswerColumns,
    /// By row.
    pub notes: BTreeMap<usize, Notes>,
    /// An id for each row, or none at all.
    pub ids: Vec<String>,
}

impl Results {
    pub fn len(&self) -> usize {
        self.answers.len()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Solved<'_> {
        Solved {
            id: self.ids.get(row).map_or("", String::as_str),
            verdict: Verdict::of(self.answers.outcomes[row]),
            solution: self.answers.solution(row),
            extra_solutions: self.answers.extra_solutions(row),
            solution_count: self.answers.solution_counts[row],
            count_is_exact: self.answers.counts_are_exact[row],
            stats: self.answers.stats(row),
            notes: self.notes.get(&row).unwrap_or(&NO_NOTES),
        }
    }

    /// The results of just one of these rows.
    pub fn only(&self, row: usize) -> Self {
        Self {
            answers: self.answers.only(row),
            notes: self.notes.get(&row).map(|notes| (0, notes.clone())).into_iter().collect(),
            ids: self.ids.get(row).cloned().into_iter().collect(),
        }
    }
}

/// One board's result, borrowed from its columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solved<'a> {
    pub id: &'a str,
    pub verdict: Verdict,
    /// The cells of the first solution, or nothing.
    pub solution: &'a [u8],
    /// Those of the others that were kept, back to back.
    pub extra_solutions: &'a [u8],
    pub solution_count: u32,
    pub count_is_exact: bool,
    pub stats: Stats,
    pub notes: &'a Notes,
}

impl<'a> Solved<'a> {
    /// The result for something that is no board. The notes say why.
    pub fn malformed(notes: &'a Notes) -> Self {
        Self {
            id: "",
            verdict: Verdict::Malformed,
            solution: &[],
            extra_solutions: &[],
            solution_count: 0,
            count_is_exact: false,
            stats: Stats::default(),
            notes,
        }
    }

    pub fn each_extra_solution(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.extra_solutions.chunks(self.solution.len().max(1))
    }
}
