//! What a caller may ask about a board besides its solutions, and how each answer is found.

use std::time::Duration;

use super::{
    canonical::canonical_form,
    inquiry::{Inquiry, Minimized, Suspects},
    limits::ran_out,
    rating::{Rating, rate},
    score::{Score, score},
};
use crate::{
    board::{Board, Shape, bit},
    solver::{AnswerColumns, Budget, Interrupted, Limit, Options, Outcome, Solver, Stop},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    Canonical,
    Rate,
    TrueCandidates,
    Minimize,
    Score,
    Suspects,
}

impl Question {
    /// In the order of the variants, which is the order in which they spend a board's limits.
    pub const ALL: [Self; 6] = [
        Self::Canonical,
        Self::Rate,
        Self::TrueCandidates,
        Self::Minimize,
        Self::Score,
        Self::Suspects,
    ];

    /// Its name as an option, as a capability and in the metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::Canonical => "canonical",
            Self::Rate => "rate",
            Self::TrueCandidates => "true_candidates",
            Self::Minimize => "minimize",
            Self::Score => "score",
            Self::Suspects => "suspects",
        }
    }
}

/// The questions that a caller asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Questions {
    pub canonical: bool,
    pub rate: bool,
    pub true_candidates: bool,
    pub minimize: bool,
    pub score: bool,
    pub suspects: bool,
}

impl Questions {
    pub fn asked(self) -> impl Iterator<Item = Question> {
        let Self { canonical, rate, true_candidates, minimize, score, suspects } = self;
        let flags: [bool; Question::ALL.len()] =
            [canonical, rate, true_candidates, minimize, score, suspects];
        Question::ALL.into_iter().filter(move |&question| flags[question as usize])
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

/// The answers to the questions. Each is empty if it was not asked for, or the board has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Findings {
    pub canonical: Vec<u8>,
    pub rating: Option<Rating>,
    pub true_candidates: Vec<u32>,
    pub minimized: Option<Minimized>,
    pub score: Option<Score>,
    pub score_is_lower_bound: bool,
    pub suspects: Suspects,
}

impl Findings {
    pub const NONE: Self = Self {
        canonical: Vec::new(),
        rating: None,
        true_candidates: Vec::new(),
        minimized: None,
        score: None,
        score_is_lower_bound: false,
        suspects: Suspects::NONE,
    };
}

/// Answers the questions about one solved board, within what is left of its limits.
pub(crate) struct Survey<'a> {
    solver: &'a Solver,
    board: Board<'a>,
    answers: &'a AnswerColumns,
    row: usize,
    options: &'a Options,
    time_left: Duration,
    recursions_left: u64,
    findings: Findings,
    /// Why a question has no answer for such a board.
    refusals: Vec<String>,
    /// What is missing because a limit ran out.
    shortfalls: Vec<String>,
}

impl<'a> Survey<'a> {
    /// For the `board` that has this `row` of the `answers`.
    pub fn new(
        solver: &'a Solver,
        board: Board<'a>,
        answers: &'a AnswerColumns,
        row: usize,
        options: &'a Options,
    ) -> Self {
        let spent = answers.stats(row);
        Self {
            solver,
            board,
            answers,
            row,
            options,
            time_left: options.timeout.saturating_sub(Duration::from_nanos(spent.solve_nanos)),
            recursions_left: options.max_recursions.saturating_sub(spent.recursion_count),
            findings: Findings::default(),
            refusals: Vec::new(),
            shortfalls: Vec::new(),
        }
    }

    /// Answers a question as far as it can, and gives the limit that ran out if one did.
    pub fn answer(
        &mut self,
        question: Question,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Limit>, Interrupted> {
        let is_unique = self.answers.outcomes[self.row] == Some(Outcome::Unique);
        match question {
            Question::Canonical => self.find_canonical_form(),
            Question::TrueCandidates => return self.find_true_candidates(budget),
            Question::Suspects => return self.find_suspects(budget),
            Question::Rate | Question::Minimize | Question::Score if !is_unique => {}
            Question::Rate => return self.rate(budget),
            Question::Minimize => return self.minimize(budget),
            Question::Score => return self.score(budget),
        }
        Ok(None)
    }

    /// The findings, and a remark on each question that has no full answer.
    pub fn finish(self) -> (Findings, impl Iterator<Item = String> + use<>) {
        (self.findings, self.refusals.into_iter().chain(self.shortfalls))
    }

    fn find_canonical_form(&mut self) {
        match canonical_form(self.board) {
            Ok(form) => self.findings.canonical = form,
            Err(why) => self.refusals.push(why.remark()),
        }
    }

    fn rate(&mut self, budget: &mut Budget<'_>) -> Result<Option<Limit>, Interrupted> {
        let board = self.board;
        // Reading the clock would cost a board without rules a good part of its rating.
        let rated = match board.rules {
            Some(_) => budget.within(&mut self.time_left, |budget| rate(board, budget)),
            None => rate(board, budget),
        };
        match rated {
            Ok(rating) => self.findings.rating = Some(rating),
            Err(stop) => return self.fall_short("not rated", stop),
        }
        Ok(None)
    }

    fn find_suspects(&mut self, budget: &mut Budget<'_>) -> Result<Option<Limit>, Interrupted> {
        let outcome = self.answers.outcomes[self.row];
        if !matches!(outcome, Some(Outcome::Unsolvable | Outcome::Conflict)) {
            return Ok(None);
        }
        let mut suspects = Suspects::NONE;
        let ended = self.inquire(budget, |inquiry| inquiry.find_suspects(&mut suspects));
        self.findings.suspects = suspects;
        if let Err(stop) = ended {
            return self.fall_short("there may be more suspects", stop);
        }
        if self.findings.suspects == Suspects::NONE {
            self.refusals.push("no suspects: no one clue or rule is at fault alone".into());
        }
        Ok(None)
    }

    fn find_true_candidates(
        &mut self,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Limit>, Interrupted> {
        let (answers, row) = (self.answers, self.row);
        let found = match answers.outcomes[row] {
            Some(Outcome::Unsolvable | Outcome::Conflict) => Ok(vec![0; self.board.cells.len()]),
            Some(Outcome::Unique) => Ok(answers.solution(row).iter().copied().map(bit).collect()),
            _ => self.inquire(budget, |it| it.true_candidates(answers.kept_solutions(row))),
        };
        match found {
            Ok(sets) => self.findings.true_candidates = sets,
            Err(stop) => return self.fall_short("no true candidates", stop),
        }
        Ok(None)
    }

    fn minimize(&mut self, budget: &mut Budget<'_>) -> Result<Option<Limit>, Interrupted> {
        match self.inquire(budget, |inquiry| inquiry.minimize()) {
            Ok(minimized) => self.findings.minimized = Some(minimized),
            Err(stop) => return self.fall_short("not minimised", stop),
        }
        Ok(None)
    }

    fn score(&mut self, budget: &mut Budget<'_>) -> Result<Option<Limit>, Interrupted> {
        let (board, solution) = (self.board, self.answers.solution(self.row));
        if let Some(reason) = why_unscored(board) {
            self.refusals.push(format!("not scored: {reason}"));
            return Ok(None);
        }
        let scored = budget.within(&mut self.time_left, |budget| score(board, solution, budget))?;
        self.findings.score = Some(scored.score);
        self.findings.score_is_lower_bound = scored.ran_out.is_some();
        match scored.ran_out {
            Some(limit) => self.fall_short("the score is a lower bound", Stop::Spent(limit)),
            None => Ok(None),
        }
    }

    fn inquire<T>(
        &mut self,
        budget: &mut Budget<'_>,
        ask: impl FnOnce(&mut Inquiry<'_, '_>) -> T,
    ) -> T {
        budget.within(&mut self.time_left, |budget| {
            ask(&mut Inquiry::new(self.solver, self.board, &mut self.recursions_left, budget))
        })
    }

    fn fall_short(&mut self, what: &str, stop: Stop) -> Result<Option<Limit>, Interrupted> {
        let limit = stop.limit()?;
        self.shortfalls.push(format!("{what}: {}", ran_out(limit, self.options)));
        Ok(Some(limit))
    }
}

fn why_unscored(board: Board<'_>) -> Option<&'static str> {
    if board.rules.is_some() {
        Some("the scale is for boards without regions or rules")
    } else if board.shape != Shape::CLASSIC {
        Some("the scale is for 9x9 boards")
    } else if board.is_complete() {
        Some("the board has no blank")
    } else {
        None
    }
}
