//! A chain as it is told: links, each of which follows from earlier ones.

use std::sync::Arc;

use crate::{
    board::bit,
    puzzle::logic::{Candidate, Deduction, Finding, Grid, House},
};

/// That a candidate holds, or that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Claim {
    pub candidate: Candidate,
    pub holds: bool,
}

pub(in crate::puzzle) struct Link {
    pub claim: Claim,
    pub reason: Reason,
    /// The earlier links of its branch that it follows from.
    pub premises: Vec<u32>,
}

pub(in crate::puzzle) enum Reason {
    Assumed,
    /// A rival holds.
    RuledOut,
    /// Nothing else is left in its cell, or of its digit in a house.
    Last(Option<House>),
    /// A deduction removes it, once the premises are gone.
    Deduced(Arc<Deduction>),
}

/// How the branches make a conclusion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::puzzle) enum Argument {
    /// The one branch comes back to its assumption, so its claims all hold or are all reversed.
    Cycle,
    /// The one branch ends in the opposite of an earlier claim.
    Contradiction,
    /// A candidate's holding and its not holding end in the same claim.
    EitherWay,
    /// So does every candidate of a cell, or every place of a digit in a house.
    Cases(Option<House>),
}

pub(in crate::puzzle) struct Chain {
    pub argument: Argument,
    /// Each begins with its assumption.
    pub branches: Vec<Vec<Link>>,
    /// Sudoku Explainer's measure of its length.
    pub(in crate::puzzle::logic) complexity: u32,
}

impl Chain {
    /// The cells of its claims, each once, in their order.
    pub(in crate::puzzle::logic) fn cells(&self) -> Vec<usize> {
        let mut cells = Vec::new();
        for link in self.branches.iter().flatten() {
            if !cells.contains(&link.claim.candidate.cell) {
                cells.push(link.claim.candidate.cell);
            }
        }
        cells
    }
}

impl Deduction {
    /// Appends the candidates of `grid` that could have kept this from being found. Those that are
    /// gone from the grid where it was found are its premises there.
    pub(super) fn obstacles(&self, grid: &Grid, obstacles: &mut Vec<Candidate>) {
        let chain = match &self.finding {
            Finding::Pattern(pattern) => return pattern.obstacles(grid, obstacles),
            Finding::Chain(chain) => chain,
            Finding::Deadly(_) | Finding::Aligned { .. } | Finding::Rules { .. } => return,
        };
        for branch in &chain.branches {
            for Link { claim, reason, premises } in branch {
                let Candidate { cell, digit } = claim.candidate;
                let group = match (reason, chain.argument) {
                    (&Reason::Last(house), _) | (Reason::Assumed, Argument::Cases(house)) => house,
                    (Reason::RuledOut, Argument::Cycle) => {
                        let rival = branch[premises[0] as usize].claim.candidate.cell;
                        grid.layout
                            .shared(&[rival, cell])
                            .next()
                            .map(|(house, _)| house)
                            .filter(|_| rival != cell)
                    }
                    (Reason::Deduced(inner), _) => {
                        inner.obstacles(grid, obstacles);
                        continue;
                    }
                    _ => continue,
                };
                match group {
                    Some(house) => obstacles.extend(grid.among(
                        house,
                        grid.places_for(house, digit),
                        bit(digit),
                    )),
                    None => obstacles.extend(grid.within(cell, u32::MAX)),
                }
            }
        }
    }
}
