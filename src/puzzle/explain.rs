//! The steps of a solution, written out for a player.

use super::{
    logic::{
        self, Candidate, Deduction, Finding, Player, Setting, Technique,
        chains::{Claim, Reason},
        deadly,
    },
    sentence::Teller,
};
use crate::{
    board::{Board, Unit},
    solver::{Budget, Interrupted, Limit, Stop},
};

/// The steps stop before they come to more than this on the wire. Clients accept 4 MiB.
const MOST_BYTES: usize = 3 << 20;

/// More than a link, a cell or a candidate takes on the wire, with a premise or two.
const BYTES_PER_PART: usize = 24;

/// The steps take this many times their bytes on the wire: as they are found, as a message, and
/// encoded.
const MEMORY_PER_BYTE: usize = 10;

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
    /// The same in a house that a rule makes.
    LastInRule,
    Step(Box<Step>),
    /// A reason that a newer daemon has given.
    Unknown,
}

impl Because {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Assumed => "assumed",
            Self::RuledOut => "ruled_out",
            Self::Last(None) => "last_in_cell",
            Self::Last(Some(_)) => "last_in_unit",
            Self::LastInRule => "last_in_rule",
            Self::Step(_) => "step",
            Self::Unknown => "unknown",
        }
    }
}

/// Why there are no more steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    Solved,
    StepLimit,
    Placed,
    TooLong,
    OutOfTechniques,
    /// In the search for the next step.
    RanOut(Limit),
}

/// Which steps are wanted, and in what words.
#[derive(Clone, Debug)]
pub(crate) struct Telling {
    /// What the sentences call each digit, from 1.
    pub symbols: Vec<String>,
    pub step_limit: usize,
    /// Stop after the first step that places a digit.
    pub until_placement: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Walkthrough {
    pub steps: Vec<Step>,
    pub halt: Halt,
    /// The board after the steps.
    pub cells: Vec<u8>,
}

/// The steps that [`rate`](super::rating::rate) counts, and where those run out, the easiest harder one.
/// The board has this one `solution`.
pub(super) fn walk_through(
    board: Board<'_>,
    solution: &[u8],
    telling: &Telling,
    budget: &mut Budget<'_>,
) -> Result<Walkthrough, Interrupted> {
    let setting = Setting::new(board.shape, board.rules);
    let (mut player, rulebook) = (Player::new(&setting, board), setting.rulebook.as_deref());
    let (mut steps, mut bytes) = (Vec::<Step>::new(), 0);
    let halt = loop {
        if player.grid().is_solved() {
            break Halt::Solved;
        }
        if steps.len() == telling.step_limit {
            break Halt::StepLimit;
        }
        if telling.until_placement && steps.last().is_some_and(|step| step.placement.is_some()) {
            break Halt::Placed;
        }
        let held = MEMORY_PER_BYTE * bytes + Setting::bytes(board);
        let found = budget.holding(held, |budget| next(&mut player, board, solution, budget));
        let deduction = match found {
            Ok(Some(deduction)) => deduction,
            Ok(None) => break Halt::OutOfTechniques,
            Err(stop) => break Halt::RanOut(stop.limit()?),
        };
        let teller = Teller { grid: player.grid(), symbols: &telling.symbols, rulebook };
        let Some(step) = tell(teller, &deduction, &mut bytes) else { break Halt::TooLong };
        steps.push(step);
        player.follow(&deduction);
    };
    Ok(Walkthrough { steps, halt, cells: player.grid().cells().to_vec() })
}

fn next(
    player: &mut Player,
    board: Board<'_>,
    solution: &[u8],
    budget: &mut Budget<'_>,
) -> Result<Option<Deduction>, Stop> {
    if let Some((technique, found)) = player.find(Technique::XyzWing, budget)? {
        return Ok(Some(player.deduction(technique, found)));
    }
    budget.check()?;
    // A rule may forbid the swap that would make a second solution, so loops prove nothing there.
    if board.rules.is_some() {
        return logic::trial(player, solution, budget);
    }
    match deadly::unique_loop(player.grid(), budget)? {
        None => logic::harder(player.grid(), solution, budget),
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
                    Reason::Last(Some(house)) if house.is_extra() => Because::LastInRule,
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
