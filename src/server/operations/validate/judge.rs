//! The verdict on one puzzle and its answer.

use crate::{
    board::Board,
    metrics::Validation,
    puzzle::Repeats,
    solver::{Answer, Answers, Outcome},
    wire::{self, proto},
};

#[derive(Clone, Copy)]
pub(super) struct Claim<'a> {
    pub puzzle: Board<'a>,
    pub answer: Option<Board<'a>>,
    pub require_answer: bool,
    /// If its mistakes are wanted, the puzzle's place among those that are solved.
    pub solved_at: Option<u32>,
}

/// What the solver says of a puzzle.
pub(super) type Solution<'a> = (&'a Answers, &'a Answer);

impl Claim<'_> {
    /// The response, with everything that is wrong.
    pub fn judge(self, solution: Option<Solution<'_>>) -> proto::ValidateResponse {
        let judged = self.answer.unwrap_or(self.puzzle);
        let response = if self.answer.is_none() && self.require_answer {
            proto::ValidateResponse { detail: wire::NO_ANSWER.to_owned(), ..Default::default() }
        } else {
            let (conflicts, changed_clues) =
                (judged.conflicts(), self.puzzle.changed_clues(judged));
            let (complete, broken_rules) = (judged.is_complete(), judged.broken_positions());
            proto::ValidateResponse {
                valid: conflicts.is_empty()
                    && broken_rules.is_empty()
                    && changed_clues.is_empty()
                    && (complete || self.answer.is_none()),
                complete,
                broken_rules,
                detail: judged.describe_conflicts(&conflicts),
                conflicts: conflicts.into_iter().map(Into::into).collect(),
                changed_clues: changed_clues.into_iter().map(|cell| cell as u32).collect(),
                ..Default::default()
            }
        };
        self.with_mistakes(response, solution)
    }

    /// Whether a check that is far quicker than [`Self::judge`] shows it to be valid.
    #[inline]
    pub fn is_plainly_valid(self, repeats: &mut Repeats) -> bool {
        let is_in_order = match self.answer {
            Some(answer) => fills(answer, self.puzzle),
            None => !self.require_answer,
        };
        is_in_order
            && self.puzzle.rules.is_none()
            && !repeats.any_in(self.answer.unwrap_or(self.puzzle))
    }

    /// The response for a claim that is known to be valid.
    pub fn accept(self, solution: Option<Solution<'_>>) -> proto::ValidateResponse {
        let response = proto::ValidateResponse {
            valid: true,
            complete: self.is_complete(),
            ..Default::default()
        };
        self.with_mistakes(response, solution)
    }

    /// For a claim that is known to be valid.
    #[inline]
    pub fn is_complete(self) -> bool {
        self.answer.is_some() || self.puzzle.is_complete()
    }

    pub fn verdict(self, response: &proto::ValidateResponse) -> Validation {
        match response.valid {
            true => Validation::Valid,
            false if self.answer.is_some() || self.require_answer => Validation::Wrong,
            false => Validation::Conflict,
        }
    }

    #[inline]
    fn with_mistakes(
        self,
        mut response: proto::ValidateResponse,
        solution: Option<Solution<'_>>,
    ) -> proto::ValidateResponse {
        let Some((solutions, found)) = solution else { return response };
        response.set_outcome(wire::outcome(Some(found.outcome)));
        if let (Outcome::Unique, Some(answer), Some(solution)) =
            (found.outcome, self.answer, solutions.solutions(found).next())
            && answer.cells != solution
        {
            let cells = (0..).zip(answer.cells.iter().zip(solution));
            let wrong = cells.filter(|(_, (given, right))| **given != 0 && given != right);
            response.mistakes = wrong.map(|(cell, _)| cell).collect();
        }
        response
    }
}

/// Whether `answer` has no blank and keeps every clue. It has no branch, so that it vectorises.
#[inline]
fn fills(answer: Board<'_>, puzzle: Board<'_>) -> bool {
    let cells = answer.cells.iter().zip(puzzle.cells);
    cells.fold(true, |all, (&given, &clue)| all & (given != 0) & ((clue == 0) | (clue == given)))
}
