//! Answers the questions that callers may ask about a board, besides its solutions.

use std::time::Duration;

use crate::{
    board::Shape,
    puzzle::{self, Stopped, budget},
    solver::{Cancelled, Outcome, Watch},
    wire::{Notes, Settings, Solved},
};

const CLASSIC_ONLY: &str = "the techniques know only the rules of classic Sudoku";

/// The notes, unless one of them may take longer than a turn.
pub(super) fn at_once(solved: Solved<'_>, settings: &Settings) -> Option<Notes> {
    let (mut notes, to_score) = begin(solved, settings);
    if let Some(solution) = to_score {
        notes.score = Some(puzzle::score(solved.board, solution, &mut || Err(Stopped)).ok()?);
    }
    Some(notes)
}

/// The notes, within what is left of the board's timeout.
pub(super) fn slowly(
    solved: Solved<'_>,
    settings: &Settings,
    watch: &mut Watch<'_>,
) -> Result<Notes, Cancelled> {
    let timeout = settings.options.timeout;
    let allowed = timeout.saturating_sub(Duration::from_nanos(solved.answer.stats.solve_nanos));
    let (mut notes, to_score) = begin(solved, settings);
    if let Some(solution) = to_score {
        let (score, spent) =
            budget::within(allowed, watch, |pause| puzzle::score(solved.board, solution, pause))?;
        let (Ok(so_far) | Err(so_far)) = score;
        (notes.score, notes.score_is_lower_bound) = (Some(so_far), score.is_err());
        if score.is_err() {
            notes.ran_out("the score is a lower bound", spent, timeout);
        }
    }
    Ok(notes)
}

/// The notes that are always quick, and the board's solution if it is to be scored.
fn begin<'a>(solved: Solved<'a>, settings: &Settings) -> (Notes, Option<&'a [u8]>) {
    let (Solved { board, answer, answers, .. }, mut notes) = (solved, Notes::default());
    if answer.outcome != Outcome::Unique {
        return (notes, None);
    }
    match board.rules {
        _ if !settings.rate => {}
        Some(_) => notes.remarks.push(format!("not rated: {CLASSIC_ONLY}")),
        None => notes.rating = Some(puzzle::rate(board)),
    }
    let reason = match () {
        () if !settings.score => return (notes, None),
        () if board.rules.is_some() => CLASSIC_ONLY,
        () if board.shape != Shape::CLASSIC => "the scale is for 9x9 boards",
        () if board.is_complete() => "the board has no blank",
        () => return (notes, answers.solutions(answer).next()),
    };
    notes.remarks.push(format!("not scored: {reason}"));
    (notes, None)
}
