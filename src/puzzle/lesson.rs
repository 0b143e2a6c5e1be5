//! What a player is told about a game: its next steps, or why it has none.

use std::time::Duration;

use super::{
    explain::{Halt, Step, Telling, Walkthrough, walk_through},
    game::Game,
    limits::ran_out,
    rating::{Difficulty, rate},
    results::{Solved, Verdict},
};
use crate::{
    board::Board,
    solver::{Budget, Interrupted, Options, Outcome},
};

/// The mistakes that a sentence names.
const MISTAKES_NAMED: usize = 5;

/// Why an explanation ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Solved,
    StepLimit,
    OutOfTechniques,
    NoSingleSolution,
    /// From a daemon that explains only classic boards.
    HasRules,
    Mistakes,
    LimitReached,
    /// One that a newer daemon has given.
    Unknown,
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::StepLimit => "step_limit",
            Self::OutOfTechniques => "out_of_techniques",
            Self::NoSingleSolution => "no_single_solution",
            Self::HasRules => "has_rules",
            Self::Mistakes => "mistakes",
            Self::LimitReached => "limit_reached",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Explanation {
    pub verdict: Verdict,
    pub steps: Vec<Step>,
    /// None for a malformed board.
    pub ending: Option<Ending>,
    /// The same, as a sentence.
    pub detail: String,
    /// The board after the steps.
    pub cells: Vec<u8>,
    /// Of a unique board.
    pub difficulty: Option<Difficulty>,
    /// The cells that have a wrong digit, or marks that lack the right one.
    pub mistakes: Vec<u32>,
}

impl Explanation {
    pub fn malformed(detail: String) -> Self {
        Self {
            verdict: Verdict::Malformed,
            steps: Vec::new(),
            ending: None,
            detail,
            cells: Vec::new(),
            difficulty: None,
            mistakes: Vec::new(),
        }
    }

    /// Of a unique board.
    fn without_steps(ending: Ending, detail: impl Into<String>, cells: &[u8]) -> Self {
        let (verdict, ending, cells) = (Verdict::UNIQUE, Some(ending), cells.to_vec());
        Self { verdict, ending, cells, ..Self::malformed(detail.into()) }
    }
}

/// What a player asks about a puzzle.
#[derive(Clone)]
pub(crate) struct Lesson {
    pub game: Game,
    pub telling: Telling,
}

impl Lesson {
    /// Explains a puzzle that has been `solved`, within what is left of its timeout.
    pub fn give(
        &self,
        puzzle: Board<'_>,
        solved: Solved<'_>,
        options: &Options,
        budget: &mut Budget<'_>,
    ) -> Result<Explanation, Interrupted> {
        if solved.verdict != Verdict::UNIQUE {
            return Ok(no_single_solution(puzzle, solved));
        }
        let (cells, marks) = self.game.position(puzzle);
        let position = Board { cells: &cells, marks: Some(&marks), ..puzzle };
        let mistakes = self.game.mistakes(puzzle, solved.solution);
        let spent = Duration::from_nanos(solved.stats.solve_nanos);
        budget.within(&mut options.timeout.saturating_sub(spent), |budget| {
            let difficulty = match rate(puzzle, budget) {
                Ok(rating) => Some(rating.difficulty),
                Err(stop) => stop.limit().map(|_| None)?,
            };
            let explanation = if mistakes.is_empty() {
                with_steps(walk_through(position, solved.solution, &self.telling, budget)?, options)
            } else {
                mistaken(position, &mistakes, &self.telling.symbols)
            };
            Ok(Explanation { difficulty, ..explanation })
        })
    }
}

fn with_steps(Walkthrough { steps, halt, cells }: Walkthrough, options: &Options) -> Explanation {
    let out_of_budget;
    let (ending, detail) = match halt {
        Halt::Solved => (Ending::Solved, "The board is solved."),
        Halt::StepLimit => (Ending::StepLimit, "The step limit is reached, and more steps follow."),
        Halt::Placed => (Ending::StepLimit, "A digit is placed, and more steps follow."),
        Halt::TooLong => (Ending::StepLimit, "The response has no room for the steps that follow."),
        Halt::OutOfTechniques => (
            Ending::OutOfTechniques,
            "The techniques have run out: going on takes a harder one, or a guess.",
        ),
        Halt::RanOut(limit) => {
            out_of_budget = format!("The next step was not found: {}.", ran_out(limit, options));
            (Ending::LimitReached, out_of_budget.as_str())
        }
    };
    Explanation { steps, ..Explanation::without_steps(ending, detail, &cells) }
}

/// It gives no right digit away.
fn mistaken(position: Board<'_>, mistakes: &[usize], names: &[String]) -> Explanation {
    let describe = |&cell: &usize| {
        let [row, column, _] = position.shape.units_of(cell).map(|index| index + 1);
        match usize::from(position.cells[cell]).checked_sub(1) {
            Some(digit) => format!("the {} at row {row}, column {column} is wrong", names[digit]),
            None => format!("the marks at row {row}, column {column} lack the right digit"),
        }
    };
    let named: Vec<_> = mistakes.iter().take(MISTAKES_NAMED).map(describe).collect();
    let count = mistakes.len();
    let plural = if count == 1 { "" } else { "s" };
    let more = if count > named.len() { "; and more" } else { "" };
    let detail = format!("The game has {count} mistake{plural}: {}{more}.", named.join("; "));
    Explanation {
        mistakes: mistakes.iter().map(|&cell| cell as u32).collect(),
        ..Explanation::without_steps(Ending::Mistakes, detail, position.cells)
    }
}

fn no_single_solution(puzzle: Board<'_>, Solved { verdict, notes, .. }: Solved<'_>) -> Explanation {
    let detail = match verdict {
        Verdict::Outcome(Outcome::Multiple) => {
            "The board has no single solution: it has more than one.".to_owned()
        }
        Verdict::Outcome(Outcome::Unsolvable) => "The board has no solution.".to_owned(),
        Verdict::Outcome(Outcome::Conflict) => {
            format!("The board has no solution: {}.", notes.detail)
        }
        _ => format!("The board was not shown to have a single solution: {}.", notes.detail),
    };
    let ending = Ending::NoSingleSolution;
    Explanation { verdict, ..Explanation::without_steps(ending, detail, puzzle.cells) }
}
