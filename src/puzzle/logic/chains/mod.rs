//! Chains: assume that a candidate holds, or that it does not, and follow what that implies.
//!
//! Each search visits candidates in Sudoku Explainer's order, and a claim keeps the premises of its
//! first derivation. Ratings depend on both.

mod forcing;
mod graph;
mod linear;
mod nested;
mod proof;
mod ranking;
mod trace;

pub(crate) use self::proof::Claim;
pub(in crate::puzzle) use self::proof::{Argument, Chain, Link, Reason};
use self::{graph::Graph, ranking::Ranking};
use super::{Deduction, Grid, Pause, Stopped};

/// The most candidates on which chains are tried. A search keeps a trace for each, so its memory
/// goes as their square.
const MOST_CANDIDATES: usize = 1536;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// Cycles and forcing chains, which never branch.
    Linear,
    /// What one digit's places imply, with each step remembering those before it.
    Nishio,
    /// What every candidate of a cell, or every place of a digit, implies.
    Multiple,
    /// All of that together. From level 1 a step may be a pattern, and from level 2 another chain.
    Dynamic(u8),
}

impl Method {
    pub const DEEPEST: u8 = 5;
}

pub(super) struct Search<'a> {
    grid: &'a Grid,
    graph: Graph,
    /// For each candidate, whether it holds, if that is known.
    truth: Option<Vec<bool>>,
}

impl<'a> Search<'a> {
    pub fn new(grid: &'a Grid, solution: Option<&[u8]>) -> Self {
        let graph = Graph::new(grid);
        let truth = solution
            .map(|cells| graph.candidates.iter().map(|it| cells[it.cell] == it.digit).collect());
        Self { grid, graph, truth }
    }

    /// The easiest chain of a method.
    pub fn best(&self, method: Method, pause: Pause<'_>) -> Result<Option<Deduction>, Stopped> {
        Ok(self.run(method, Ranking::of_one(), pause)?.pop())
    }

    /// The easiest chain that removes each candidate, easiest first.
    fn all(&self, method: Method, pause: Pause<'_>) -> Result<Vec<Deduction>, Stopped> {
        self.run(method, Ranking::for_each(self.graph.len()), pause)
    }

    fn run(
        &self,
        method: Method,
        mut ranking: Ranking,
        pause: Pause<'_>,
    ) -> Result<Vec<Deduction>, Stopped> {
        match method {
            Method::Linear => linear::search(self, &mut ranking, pause)?,
            _ if self.graph.len() > MOST_CANDIDATES => {}
            _ => forcing::search(self, method, &mut ranking, pause)?,
        }
        Ok(ranking.finish())
    }

    /// Whether assuming that a candidate `holds`, or does not, may lead to a contradiction.
    fn may_fail(&self, candidate: graph::Id, holds: bool) -> bool {
        self.truth.as_ref().is_none_or(|truth| truth[usize::from(candidate)] != holds)
    }
}
