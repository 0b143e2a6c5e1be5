//! The steps of a solution, written out for a player.

use super::{
    Candidate, Claim, Technique,
    logic::{self, Deduction, Finding, Pause, Player, Stopped, chains::Reason, deadly},
    sentence::Teller,
};
use crate::board::{Board, Unit};

/// The steps stop before they come to more than this on the wire. Clients accept 4 MiB.
const MOST_BYTES: usize = 3 << 20;

/// More than a link, a cell or a candidate takes on the wire, with a premise or two.
const BYTES_PER_PART: usize = 24;

/// One deduction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub technique: Technique,
    /// The cells that justify it.
    pub cells: Vec<usize>,
    pub placement: Option<Candidate>,
    pub removals: Vec<Candidate>,
    /// A chain's links, from each of its assumptions.
    pub branches: Vec<Vec<StepLink>>,
    pub sentence: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StepLink {
    pub claim: Claim,
    pub because: Because,
    /// Earlier links of its branch.
    pub premises: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Because {
    Assumed,
    RuledOut,
    /// Nothing else is left in its cell, or of its digit in one of its units.
    Last(Option<Unit>),
    Step(Box<Step>),
}

/// Why there are no more steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Solved,
    StepLimit,
    TooLong,
    OutOfTechniques,
    /// The search for the next step was stopped, or needed too much memory.
    Stopped,
}

#[derive(Clone, Debug)]
pub(crate) struct Explanation {
    pub steps: Vec<Step>,
    pub ending: Ending,
    /// The board after the steps.
    pub cells: Vec<u8>,
}

/// What to explain.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    /// It has this one solution.
    pub board: Board<'a>,
    pub solution: &'a [u8],
    /// What the sentences call each digit, from 1.
    pub symbols: &'a [String],
    pub step_limit: usize,
}

/// The steps that [`rate`](super::rate) counts, and where those run out, the easiest harder one.
pub(crate) fn explain(question: Question<'_>, pause: Pause<'_>) -> Explanation {
    let mut player = Player::new(question.board);
    let (mut steps, mut bytes) = (Vec::new(), 0);
    let ending = loop {
        if player.grid().is_solved() {
            break Ending::Solved;
        }
        if steps.len() == question.step_limit {
            break Ending::StepLimit;
        }
        let deduction = match next(&mut player, question.solution, pause) {
            Ok(Some(deduction)) => deduction,
            Ok(None) => break Ending::OutOfTechniques,
            Err(Stopped) => break Ending::Stopped,
        };
        let teller = Teller { grid: player.grid(), symbols: question.symbols };
        let Some(step) = tell(teller, &deduction, &mut bytes) else { break Ending::TooLong };
        steps.push(step);
        player.follow(&deduction);
    };
    Explanation { steps, ending, cells: player.grid().cells().to_vec() }
}

fn next(
    player: &mut Player,
    solution: &[u8],
    pause: Pause<'_>,
) -> Result<Option<Deduction>, Stopped> {
    if let Some((technique, pattern)) = player.find() {
        return Ok(Some(Deduction::of_pattern(player.grid(), technique, pattern)));
    }
    pause()?;
    match deadly::unique_loop(player.grid(), pause)? {
        None => logic::harder(player.grid(), solution, pause),
        found => Ok(found),
    }
}

/// A deduction as a step, unless it would take the `bytes` so far over the limit.
fn tell(teller: Teller<'_>, deduction: &Deduction, bytes: &mut usize) -> Option<Step> {
    let Deduction { technique, cells, placement, removals, finding, .. } = deduction;
    let mut branches = Vec::new();
    if let Finding::Chain(chain) = finding {
        for branch in &chain.branches {
            let links = branch.iter().map(|link| {
                *bytes += BYTES_PER_PART + 2 * link.premises.len();
                let because = match &link.reason {
                    Reason::Assumed => Because::Assumed,
                    Reason::RuledOut => Because::RuledOut,
                    Reason::Last(house) => Because::Last(house.map(|house| house.unit())),
                    Reason::Deduced(inner) => Because::Step(Box::new(tell(teller, inner, bytes)?)),
                };
                Some(StepLink { claim: link.claim, because, premises: link.premises.clone() })
            });
            branches.push(links.collect::<Option<_>>()?);
        }
    }
    let sentence = teller.sentence(deduction);
    *bytes += sentence.len() + 3 * cells.len() + BYTES_PER_PART * (1 + removals.len());
    (*bytes <= MOST_BYTES).then(|| Step {
        technique: *technique,
        cells: cells.clone(),
        placement: *placement,
        removals: removals.clone(),
        branches,
        sentence,
    })
}
