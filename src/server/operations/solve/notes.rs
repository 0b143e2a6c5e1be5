//! Answers the questions that callers may ask about a board, besides its solutions.

use std::time::Duration;

use crate::{
    board::{Board, Shape, bit},
    pool::Needs,
    puzzle::{self, Inquiry, Pause, Stopped, budget},
    server::operations::{SCORING, needs_of_solving},
    solver::{Cancelled, Outcome, Solver, Watch, memory},
    wire::{Notes, Settings, Solved},
};

const CLASSIC_ONLY: &str = "the techniques know only the rules of classic Sudoku";

/// The questions that may take long.
#[derive(Default)]
struct Open<'a> {
    /// The board's solution, if it is to be scored.
    score: Option<&'a [u8]>,
    true_candidates: bool,
    minimize: bool,
}

/// The notes, unless one of them may take longer than a turn.
pub(super) fn at_once(solved: Solved<'_>, settings: &Settings) -> Option<Notes> {
    let (mut notes, open) = begin(solved, settings);
    if open.true_candidates || open.minimize {
        return None;
    }
    if let Some(solution) = open.score {
        notes.score = Some(puzzle::score(solved.board, solution, &mut || Err(Stopped)).ok()?);
    }
    Some(notes)
}

/// The memory that [`slowly`] needs.
pub(super) fn needs(board: Board<'_>, settings: &Settings) -> Needs {
    let mut needs = if settings.score { SCORING } else { Needs::default() };
    if settings.true_candidates || settings.minimize {
        let rules = board.rules.map_or(0, |rules| memory::variant(rules.bytes()));
        let own = Inquiry::BYTES_PER_CELL * board.cells.len() + rules;
        needs = needs.or(needs_of_solving(board.shape, Inquiry::WAVE, own));
    }
    needs
}

/// The notes, within what is left of the board's budgets.
pub(super) fn slowly(
    solver: &Solver,
    solved: Solved<'_>,
    settings: &Settings,
    watch: &mut Watch<'_>,
) -> Result<Notes, Cancelled> {
    let (Solved { board, answer, answers, options, .. }, (mut notes, open)) =
        (solved, begin(solved, settings));
    let allowed = options.timeout.saturating_sub(Duration::from_nanos(answer.stats.solve_nanos));
    let recursions = options.max_recursions.saturating_sub(answer.stats.recursion_count);
    let search = |pause: Pause<'_>| {
        let mut inquiry = Inquiry::new(solver, board, recursions, pause);
        if open.true_candidates {
            match inquiry.true_candidates(answers.solutions(answer)) {
                Ok(sets) => notes.true_candidates = sets,
                Err(spent) => notes.ran_out("no true candidates", spent, options),
            }
        }
        if open.minimize {
            match inquiry.minimize() {
                Ok(minimized) => notes.minimized = Some(minimized),
                Err(spent) => notes.ran_out("not minimised", spent, options),
            }
        }
        open.score.map(|solution| puzzle::score(board, solution, pause))
    };
    let (score, spent) = budget::within(allowed, watch, search)?;
    if let Some(score @ (Ok(so_far) | Err(so_far))) = score {
        (notes.score, notes.score_is_lower_bound) = (Some(so_far), score.is_err());
        if score.is_err() {
            notes.ran_out("the score is a lower bound", spent, options);
        }
    }
    Ok(notes)
}

/// The notes that are always quick, and the questions that are left.
fn begin<'a>(solved: Solved<'a>, settings: &Settings) -> (Notes, Open<'a>) {
    let Solved { board, answer, answers, .. } = solved;
    let (mut notes, mut open, solution) =
        (Notes::default(), Open::default(), answers.solutions(answer).next());
    if settings.canonical {
        match puzzle::canonical_form(board) {
            Ok(form) => notes.canonical = form,
            Err(why) => notes.remarks.push(format!("no canonical form: {why}")),
        }
    }
    match (answer.outcome, solution) {
        _ if !settings.true_candidates => {}
        (Outcome::Unsolvable | Outcome::Conflict, _) => {
            notes.true_candidates = vec![0; board.cells.len()]
        }
        (Outcome::Unique, Some(cells)) => {
            notes.true_candidates = cells.iter().map(|&digit| bit(digit)).collect()
        }
        _ => open.true_candidates = true,
    }
    if answer.outcome != Outcome::Unique {
        return (notes, open);
    }
    open.minimize = settings.minimize;
    match board.rules {
        _ if !settings.rate => {}
        Some(_) => notes.remarks.push(format!("not rated: {CLASSIC_ONLY}")),
        None => notes.rating = Some(puzzle::rate(board)),
    }
    match why_unscored(board) {
        _ if !settings.score => {}
        Some(reason) => notes.remarks.push(format!("not scored: {reason}")),
        None => open.score = solution,
    }
    (notes, open)
}

fn why_unscored(board: Board<'_>) -> Option<&'static str> {
    match () {
        () if board.rules.is_some() => Some(CLASSIC_ONLY),
        () if board.shape != Shape::CLASSIC => Some("the scale is for 9x9 boards"),
        () => board.is_complete().then_some("the board has no blank"),
    }
}
