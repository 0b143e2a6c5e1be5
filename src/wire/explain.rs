//! Games in progress, and explanations, on the wire.

use tonic::Status;

use super::{
    enums::number,
    invalid, proto,
    reading::{self, Garbled},
};
use crate::{
    board::{Board, Boards, symbols},
    puzzle::{
        Because, Candidate, Claim, Ending, Explanation, Game, Lesson, Step, StepLink, Technique,
        Telling,
    },
};

const MAX_SYMBOL_BYTES: usize = 8;

/// Checks what a request asks about its board, `puzzle`.
pub(crate) fn lesson(puzzle: Board<'_>, request: proto::ExplainRequest) -> Result<Lesson, Status> {
    let game = game(puzzle, &request.progress, request.marks)?;
    let telling = Telling {
        symbols: symbol_names(puzzle, request.symbols)?,
        step_limit: if request.step_limit == 0 { usize::MAX } else { request.step_limit as usize },
        until_placement: request.until_placement,
    };
    Ok(Lesson { game, telling })
}

/// Checks what a player has done to `puzzle`.
fn game(puzzle: Board<'_>, progress: &str, marks: Vec<u32>) -> Result<Game, Status> {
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
fn symbol_names(puzzle: Board<'_>, given: Vec<String>) -> Result<Vec<String>, Status> {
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
            Because::LastInRule => proto::Reason::LastInRule,
            Because::Step(step) => {
                link.step = Some((*step).into());
                proto::Reason::Step
            }
            Because::Unknown => proto::Reason::Unspecified,
        };
        link.set_reason(reason);
        link
    };
    proto::Branch { links: links.into_iter().map(link).collect() }
}

pub(crate) fn explain_response(explanation: Explanation) -> proto::ExplainResponse {
    let Explanation { verdict, steps, ending, detail, cells, difficulty, mistakes } = explanation;
    proto::ExplainResponse {
        outcome: proto::Outcome::from(verdict).into(),
        steps: steps.into_iter().map(Into::into).collect(),
        ending: number::<proto::Ending>(ending),
        detail,
        cells: symbols::to_string(&cells),
        difficulty: number::<proto::Difficulty>(difficulty),
        mistakes,
    }
}

pub(crate) fn read_explanation(response: proto::ExplainResponse) -> Result<Explanation, Garbled> {
    let has_ending = response.ending != proto::Ending::Unspecified as i32;
    Ok(Explanation {
        verdict: reading::verdict(response.outcome)?,
        ending: has_ending.then_some(response.ending().known().unwrap_or(Ending::Unknown)),
        difficulty: response.difficulty().known(),
        cells: reading::cells(&response.cells)?,
        steps: read_each(response.steps, read_step)?,
        detail: response.detail,
        mistakes: response.mistakes,
    })
}

fn read_step(step: proto::Step) -> Result<Step, Garbled> {
    let technique = step.technique().known().unwrap_or(Technique::Unknown);
    let placement = match read_each(step.placements, read_candidate)?[..] {
        [] => None,
        [only] => Some(only),
        _ => return Err(Garbled::Unknown),
    };
    Ok(Step {
        technique,
        cells: read_each(step.cells, reading::cell)?,
        placement,
        removals: read_each(step.removals, read_candidate)?,
        branches: read_each(step.branches, |branch| read_each(branch.links, read_link))?,
        sentence: step.sentence,
    })
}

fn read_link(link: proto::Link) -> Result<StepLink, Garbled> {
    let unit = link.unit().known();
    let because = match (link.reason(), link.step) {
        (proto::Reason::Assumed, _) => Because::Assumed,
        (proto::Reason::RuledOut, _) => Because::RuledOut,
        (proto::Reason::LastInCell, _) => Because::Last(None),
        (proto::Reason::LastInUnit, _) if unit.is_some() => Because::Last(unit),
        (proto::Reason::LastInRule, _) => Because::LastInRule,
        (proto::Reason::Step, Some(step)) => Because::Step(Box::new(read_step(step)?)),
        _ => Because::Unknown,
    };
    let candidate = read_candidate(link.candidate.unwrap_or_default())?;
    Ok(StepLink { claim: Claim { candidate, holds: link.holds }, because, premises: link.premises })
}

fn read_candidate(candidate: proto::Candidate) -> Result<Candidate, Garbled> {
    Ok(Candidate {
        cell: reading::cell(candidate.cell)?,
        digit: reading::digit(&candidate.symbol)?,
    })
}

fn read_each<W, T>(
    list: Vec<W>,
    read: impl Fn(W) -> Result<T, Garbled>,
) -> Result<Vec<T>, Garbled> {
    list.into_iter().map(read).collect()
}
