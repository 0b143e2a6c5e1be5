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
use super::{Deduction, Grid};
use crate::solver::{Budget, Stop};

/// The most candidates on which chains are tried. A search keeps a trace for each, so its memory
/// goes as their square.
const MOST_CANDIDATES: usize = 1536;

/// The memory that a candidate takes in the graph, with the chains that are kept, and in one trace.
const GRAPH_BYTES_PER_CANDIDATE: usize = 1 << 10;
const TRACE_BYTES_PER_CANDIDATE: usize = 10;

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
    pub fn best(&self, method: Method, budget: &mut Budget<'_>) -> Result<Option<Deduction>, Stop> {
        Ok(self.run(method, Ranking::of_one(), budget)?.pop())
    }

    /// The easiest chain that removes each candidate, easiest first.
    fn all(&self, method: Method, budget: &mut Budget<'_>) -> Result<Vec<Deduction>, Stop> {
        self.run(method, Ranking::for_each(self.graph.len()), budget)
    }

    fn run(
        &self,
        method: Method,
        mut ranking: Ranking,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Deduction>, Stop> {
        let candidates = self.graph.len();
        let graph_bytes = GRAPH_BYTES_PER_CANDIDATE * candidates;
        match method {
            Method::Linear => {
                budget.holding(graph_bytes, |budget| linear::search(self, &mut ranking, budget))?
            }
            _ if candidates > MOST_CANDIDATES => {}
            _ => {
                let bytes = graph_bytes + TRACE_BYTES_PER_CANDIDATE * candidates.pow(2);
                budget
                    .holding(bytes, |budget| forcing::search(self, method, &mut ranking, budget))?
            }
        }
        Ok(ranking.finish())
    }

    /// Whether assuming that a candidate `holds`, or does not, may lead to a contradiction.
    fn may_fail(&self, candidate: graph::Id, holds: bool) -> bool {
        self.truth.as_ref().is_none_or(|truth| truth[usize::from(candidate)] != holds)
    }
}
