//! Games in progress, and explanations, on the wire.

use tonic::Status;

use super::{invalid, notes::describe_spent, proto};
use crate::{
    board::{Board, Boards, symbols},
    puzzle::{Because, Candidate, Ending, Explanation, Game, Step, StepLink, budget::Spent},
    solver::Options,
};

const MAX_SYMBOL_BYTES: usize = 8;

/// The mistakes that a sentence names.
const MISTAKES_NAMED: usize = 5;

/// Checks what a player has done to `puzzle`.
pub(crate) fn game(puzzle: Board<'_>, progress: &str, marks: Vec<u32>) -> Result<Game, Status> {
    let (shape, mut boards) = (Some(puzzle.shape), Boards::new());
    if !marks.is_empty() {
        Boards::new().push_marked("", &marks, shape).map_err(|error| invalid("marks", error))?;
    }
    if progress.is_empty() {
        return Ok(Game { cells: Vec::new(), marks });
    }
    boards.push_text(progress, shape).map_err(|error| invalid("progress", error))?;
    Ok(Game { cells: boards.get(0).cells.to_vec(), marks })
}

/// What sentences call each digit of `puzzle`.
pub(crate) fn symbol_names(puzzle: Board<'_>, given: Vec<String>) -> Result<Vec<String>, Status> {
    let side = puzzle.shape.side();
    let is_name = |name: &String| {
        (1..=MAX_SYMBOL_BYTES).contains(&name.len()) && !name.contains(char::is_control)
    };
    match given.len() {
        0 => Ok((1..=side as u8).map(|digit| symbols::to_string(&[digit])).collect()),
        count if count != side => {
            Err(invalid("symbols", format!("{count} names, but the board has {side} symbols")))
        }
        _ if !given.iter().all(is_name) => Err(invalid(
            "symbols",
            format!("a name is 1 to {MAX_SYMBOL_BYTES} bytes, with no control character"),
        )),
        _ => Ok(given),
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
            branches: step.branches.into_iter().map(branch).collect(),
        }
    }
}

fn branch(links: Vec<StepLink>) -> proto::Branch {
    let link = |StepLink { claim, because, premises }| {
        let mut link = proto::Link {
            candidate: Some(claim.candidate.into()),
            holds: claim.holds,
            premises,
            ..Default::default()
        };
        let reason = match because {
            Because::Assumed => proto::Reason::Assumed,
            Because::RuledOut => proto::Reason::RuledOut,
            Because::Last(None) => proto::Reason::LastInCell,
            Because::Last(Some(unit)) => {
                link.set_unit(unit.into());
                proto::Reason::LastInUnit
            }
            Because::Step(step) => {
                link.step = Some((*step).into());
                proto::Reason::Step
            }
        };
        link.set_reason(reason);
        link
    };
    proto::Branch { links: links.into_iter().map(link).collect() }
}

/// The steps for a unique board. If they were stopped, `spent` says by what.
pub(crate) fn explained(
    explanation: Explanation,
    spent: Spent,
    options: &Options,
) -> proto::ExplainResponse {
    let out_of_budget =
        format!("The next step was not found: {} ran out.", describe_spent(spent, options));
    let (ending, detail) = match explanation.ending {
        Ending::Solved => (proto::Ending::Solved, "The board is solved."),
        Ending::StepLimit => {
            (proto::Ending::StepLimit, "The step limit is reached, and more steps follow.")
        }
        Ending::TooLong => {
            (proto::Ending::StepLimit, "The response has no room for the steps that follow.")
        }
        Ending::OutOfTechniques => (
            proto::Ending::OutOfTechniques,
            "The techniques have run out: going on takes a harder one, or a guess.",
        ),
        Ending::Stopped => (proto::Ending::LimitReached, &*out_of_budget),
    };
    proto::ExplainResponse {
        outcome: proto::Outcome::Unique.into(),
        steps: explanation.steps.into_iter().map(Into::into).collect(),
        ending: ending.into(),
        detail: detail.to_owned(),
        cells: symbols::to_string(&explanation.cells),
        ..Default::default()
    }
}

/// What Explain says of a game at `position` that has these mistakes. It gives no right digit away.
pub(crate) fn mistaken(
    position: Board<'_>,
    mistakes: &[usize],
    names: &[String],
) -> proto::ExplainResponse {
    let describe = |&cell: &usize| {
        let [row, column, _] = position.shape.units_of(cell).map(|index| index + 1);
        match usize::from(position.cells[cell]).checked_sub(1) {
            Some(digit) => format!("the {} at row {row}, column {column} is wrong", names[digit]),
            None => format!("the marks at row {row}, column {column} lack the right digit"),
        }
    };
    let named: Vec<_> = mistakes.iter().take(MISTAKES_NAMED).map(describe).collect();
    let count = mistakes.len();
    let (plural, more) =
        (if count == 1 { "" } else { "s" }, if count > named.len() { "; and more" } else { "" });
    proto::ExplainResponse {
        outcome: proto::Outcome::Unique.into(),
        ending: proto::Ending::Mistakes.into(),
        detail: format!("The game has {count} mistake{plural}: {}{more}.", named.join("; ")),
        cells: symbols::to_string(position.cells),
        mistakes: mistakes.iter().map(|&cell| cell as u32).collect(),
        ..Default::default()
    }
}

/// What Explain says of a board that is not unique.
pub(crate) fn no_single_solution(
    board: Board<'_>,
    result: &proto::SolveResult,
) -> proto::ExplainResponse {
    use proto::Outcome;
    let detail = match result.outcome() {
        Outcome::Multiple => "The board has no single solution: it has more than one.".to_owned(),
        Outcome::Unsolvable => "The board has no solution.".to_owned(),
        Outcome::Conflict => format!("The board has no solution: {}.", result.detail),
        _ => format!("The board was not shown to have a single solution: {}.", result.detail),
    };
    proto::ExplainResponse {
        outcome: result.outcome,
        ending: proto::Ending::NoSingleSolution.into(),
        detail,
        cells: symbols::to_string(board.cells),
        ..Default::default()
    }
}

/// What Explain says of a unique board with regions or rules.
pub(crate) fn has_rules(board: Board<'_>) -> proto::ExplainResponse {
    proto::ExplainResponse {
        outcome: proto::Outcome::Unique.into(),
        ending: proto::Ending::HasRules.into(),
        detail: "The board is not explained: the techniques know only the rules of classic Sudoku."
            .to_owned(),
        cells: symbols::to_string(board.cells),
        ..Default::default()
    }
}
