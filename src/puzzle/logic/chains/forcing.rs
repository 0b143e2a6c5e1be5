//! Nishio, multiple and dynamic chains: an assumption that fails, or cases that all agree.

use super::{
    Argument, Chain, Method, Search,
    graph::{CELL, Graph, Id},
    ranking::{Conclusion, Rank, Ranking},
    trace::{Node, Trace, Tracer},
};
use crate::puzzle::logic::Technique;
use crate::solver::{Budget, Stop};

const STARTS_PER_CHECK: Id = 16;

pub(super) fn search(
    search: &Search<'_>,
    method: Method,
    ranking: &mut Ranking,
    budget: &mut Budget<'_>,
) -> Result<(), Stop> {
    let graph = &search.graph;
    let starts = || (0..graph.len() as Id).filter(|&id| graph.cell_mates(id).len() > 1);
    let (mut tracer, mut judge) = (Tracer::new(search, method), Judge::new(graph, method, ranking));
    let mut follow = |id: Id, holds, trace: &mut Trace| {
        if id.is_multiple_of(STARTS_PER_CHECK) {
            budget.check()?;
        }
        tracer.follow(Node { id, holds }, trace, budget)
    };

    let mut trace = Trace::default();
    if method == Method::Nishio {
        for (id, holds) in starts().flat_map(|id| [(id, true), (id, false)]) {
            if search.may_fail(id, holds) {
                follow(id, holds, &mut trace)?;
                judge.contradiction(Node { id, holds }, &trace);
            }
        }
        return Ok(());
    }

    // Each of these is a case of up to four groups.
    let mut if_on: Vec<_> = (0..graph.len()).map(|_| Trace::default()).collect();
    for (id, trace) in (0..).zip(&mut if_on) {
        follow(id, true, trace)?;
    }
    let is_dynamic = method != Method::Multiple;
    for id in starts() {
        let (mates, own) = (graph.cell_mates(id), &if_on[usize::from(id)]);
        if is_dynamic {
            judge.contradiction(Node { id, holds: true }, own);
            if mates.len() > 2 || search.may_fail(id, false) {
                follow(id, false, &mut trace)?;
                judge.contradiction(Node { id, holds: false }, &trace);
            }
            if mates.len() > 2 {
                judge.agreement(Argument::EitherWay, &[own, &trace]);
            }
        } else if mates.len() == 2 {
            continue;
        }
        let groups = graph.groups(id);
        let is_first =
            |&&group: &&Id| matches!(*graph.members.get(group), [first, _, ..] if first == id);
        let cell = (mates.last() == Some(&id)).then_some(&groups[CELL]);
        for &group in groups[CELL + 1..].iter().filter(is_first).chain(cell) {
            let cases: Vec<_> =
                graph.members.get(group).iter().map(|&case| &if_on[usize::from(case)]).collect();
            judge.agreement(Argument::Cases(graph.house(group)), &cases);
        }
    }
    Ok(())
}

/// Measures the chains that traces hold, and offers them.
struct Judge<'a> {
    graph: &'a Graph,
    ranking: &'a mut Ranking,
    technique: Technique,
    base: f64,
    /// For each node, the last branch that counted it.
    counted_in: Vec<u32>,
    branches: u32,
    unvisited: Vec<Node>,
    inner_chains: Vec<u64>,
}

impl<'a> Judge<'a> {
    fn new(graph: &'a Graph, method: Method, ranking: &'a mut Ranking) -> Self {
        let (technique, base) = match method {
            Method::Linear | Method::Nishio => (Technique::Nishio, 7.5),
            Method::Multiple => (Technique::MultipleChains, 8.0),
            Method::Dynamic(0) => (Technique::DynamicChains, 8.5),
            Method::Dynamic(level) => (Technique::NestedChains, 8.5 + 0.5 * f64::from(level)),
        };
        let (counted_in, unvisited, inner_chains) =
            (vec![0; 2 * graph.len()], Vec::new(), Vec::new());
        Self { graph, ranking, technique, base, counted_in, branches: 0, unvisited, inner_chains }
    }

    fn contradiction(&mut self, assumed: Node, trace: &Trace) {
        let Some(last) = trace.contradiction() else { return };
        let (graph, ends) = (self.graph, [last.opposite(), last]);
        self.offer(
            Argument::Contradiction,
            assumed.opposite(),
            ends.map(|end| (trace, end)),
            || vec![trace.tell(graph, &ends)],
        );
    }

    fn agreement(&mut self, argument: Argument, cases: &[&Trace]) {
        let graph = self.graph;
        for node in cases[0].nodes() {
            if cases[1..].iter().all(|case| case.implies(node)) {
                let tell = || cases.iter().map(|case| case.tell(graph, &[node])).collect();
                self.offer(argument, node, cases.iter().map(|&case| (case, node)), tell);
            }
        }
    }

    fn offer<'t>(
        &mut self,
        argument: Argument,
        proved: Node,
        ends: impl IntoIterator<Item = (&'t Trace, Node)>,
        tell: impl FnOnce() -> Vec<Vec<super::Link>>,
    ) {
        let key = match argument {
            Argument::EitherWay => 1,
            Argument::Cases(None) => 5,
            Argument::Cases(Some(_)) => 6,
            Argument::Contradiction | Argument::Cycle => 7,
        };
        self.inner_chains.clear();
        let mut rank = Rank::new(self.base, 0, key);
        for (trace, end) in ends {
            rank = Rank::new(self.base, rank.complexity + self.measure(trace, end), key);
            if !self.ranking.wants(rank) {
                return;
            }
        }
        let conclusion = if proved.holds {
            Conclusion::Place(proved.id)
        } else {
            Conclusion::Remove(&[proved.id])
        };
        let tell = || Chain { argument, branches: tell(), complexity: rank.complexity };
        self.ranking.offer(self.graph, self.technique, rank, conclusion, tell);
    }

    /// The nodes that `end` rests on, itself among them, and the inner chains not yet counted.
    fn measure(&mut self, trace: &Trace, end: Node) -> u32 {
        self.branches += 1;
        self.unvisited.push(end);
        let mut complexity = 0;
        while let Some(node) = self.unvisited.pop() {
            complexity += 1;
            if let Some((hash, weight)) = trace.inner(node).and_then(|inner| inner.weight)
                && !self.inner_chains.contains(&hash)
            {
                self.inner_chains.push(hash);
                complexity += weight;
            }
            trace.for_each_premise(self.graph, node, |premise| {
                if std::mem::replace(&mut self.counted_in[premise.index()], self.branches)
                    != self.branches
                {
                    self.unvisited.push(premise);
                }
            });
        }
        complexity
    }
}
