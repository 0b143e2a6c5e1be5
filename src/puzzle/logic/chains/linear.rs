//! Cycles and forcing chains, in which each link has one premise.
//!
//! Such a chain goes in hops: a candidate holds, so a rival does not, so the rival's only partner
//! in some group holds. Breadth-first search over the hops finds the shortest.

use std::ops::Range;

use super::{
    Argument, Chain, Claim, Link, Reason, Search,
    graph::{CELL, Id, Lists},
    ranking::{Conclusion, Rank, Ranking},
};
use crate::puzzle::logic::Technique;
use crate::solver::{Budget, Stop};

/// The links that one search may use, and what its finds are rated.
struct Pass {
    rivals_in_cell: bool,
    /// The kinds of group in which partners count.
    partners: Range<usize>,
    cycle: f64,
    chain: Option<f64>,
    key: u8,
}

const PASSES: [Pass; 3] = [
    // One digit.
    Pass { rivals_in_cell: false, partners: CELL + 1..4, cycle: 6.5, chain: Some(6.6), key: 2 },
    // Cells with two candidates.
    Pass { rivals_in_cell: true, partners: CELL..CELL + 1, cycle: 6.5, chain: None, key: 3 },
    Pass { rivals_in_cell: true, partners: CELL..4, cycle: 7.0, chain: Some(7.0), key: 4 },
];

/// Fewer links make no cycle.
const SHORTEST_CYCLE: u32 = 4;

const STARTS_PER_CHECK: Id = 64;

/// `off` does not hold, so `on` is the last of `group`.
#[derive(Clone, Copy, Default)]
struct Hop {
    off: Id,
    on: Id,
    group: Id,
}

pub(super) fn search(
    search: &Search<'_>,
    ranking: &mut Ranking,
    budget: &mut Budget<'_>,
) -> Result<(), Stop> {
    let graph = &search.graph;
    for pass in &PASSES {
        if !ranking.wants(Rank::new(pass.cycle, SHORTEST_CYCLE, pass.key)) {
            continue;
        }
        let hops = Hops::new(search, pass);
        let mut walk = Walk::new(search, pass, &hops);
        for start in (0..graph.len() as Id).filter(|&start| graph.cell_mates(start).len() > 1) {
            if start % STARTS_PER_CHECK == 0 {
                budget.check()?;
            }
            walk.assume_on(start, ranking);
            walk.assume_off(start, ranking);
        }
    }
    Ok(())
}

/// For each candidate, the hops that follow from its not holding, and from its holding.
struct Hops {
    if_off: Lists<Hop>,
    if_on: Lists<Hop>,
}

impl Hops {
    fn new(Search { graph, .. }: &Search<'_>, pass: &Pass) -> Self {
        let (count, ids) = (graph.len(), 0..graph.len() as Id);
        let (mut if_off, mut if_on) =
            (Lists::with_capacity(count, count), Lists::with_capacity(count, 8 * count));
        for off in ids.clone() {
            let mut last = None;
            for &group in &graph.groups(off)[pass.partners.clone()] {
                // Two candidates may be partners in a box and in a line.
                if let &[a, b] = graph.members.get(group)
                    && last.replace(a ^ b) != Some(a ^ b)
                {
                    if_off.push(Hop { off, on: a ^ b ^ off, group });
                }
            }
            if_off.end_list();
        }
        for on in ids {
            for &rival in graph.rivals(on, pass.rivals_in_cell) {
                for &hop in if_off.get(rival).iter().filter(|hop| hop.on != on) {
                    if_on.push(hop);
                }
            }
            if_on.end_list();
        }
        Self { if_off, if_on }
    }
}

/// A search from one assumption after another.
struct Walk<'a> {
    search: &'a Search<'a>,
    pass: &'a Pass,
    hops: &'a Hops,
    /// The candidates that must hold, each with the place here of the one before, and its hop.
    reached: Vec<(Option<u16>, Hop)>,
    /// For each candidate, the last search that reached it, and the last whose start it rivals.
    marks: Vec<[u32; 2]>,
    searches: u32,
    path: Vec<Hop>,
}

impl<'a> Walk<'a> {
    fn new(search: &'a Search<'a>, pass: &'a Pass, hops: &'a Hops) -> Self {
        let marks = vec![[0; 2]; search.graph.len()];
        Self { search, pass, hops, reached: Vec::new(), marks, searches: 0, path: Vec::new() }
    }

    /// Looks for cycles through `start`, and for a chain by which it rules itself out.
    fn assume_on(&mut self, start: Id, ranking: &mut Ranking) {
        let (graph, pass) = (&self.search.graph, self.pass);
        let may_cycle = !self.hops.if_off.get(start).is_empty();
        let mut chain = pass.chain.filter(|_| self.search.may_fail(start, true));
        if self.hops.if_on.get(start).is_empty() {
            return;
        }
        self.begin();
        for &rival in graph.rivals(start, pass.rivals_in_cell) {
            self.marks[usize::from(rival)][1] = self.searches;
        }
        self.marks[usize::from(start)][0] = self.searches;
        self.hops.if_on.get(start).iter().for_each(|&hop| self.reach(None, hop));

        let (mut layer, mut complexity) = (0..self.reached.len(), SHORTEST_CYCLE);
        while !layer.is_empty() {
            let wanted = |base| {
                Some(Rank::new(base, complexity, pass.key)).filter(|&rank| ranking.wants(rank))
            };
            let (cycle_rank, chain_rank) =
                (wanted(pass.cycle).filter(|_| may_cycle), chain.and_then(wanted));
            if cycle_rank.is_none() && chain_rank.is_none() {
                return;
            }
            for place in layer.clone() {
                for &hop in self.hops.if_on.get(self.reached[place].1.on) {
                    match cycle_rank {
                        Some(rank) if hop.on == start => {
                            self.close_cycle(place, hop, rank, ranking)
                        }
                        _ => self.reach(Some(place as u16), hop),
                    }
                }
            }
            let is_rival = |&place: &usize| {
                self.marks[usize::from(self.reached[place].1.on)][1] == self.searches
            };
            if let Some(rank) = chain_rank
                && let Some(place) = layer.clone().find(is_rival)
            {
                chain = None;
                self.retrace(place);
                let tell = || self.tell(Argument::Contradiction, start, true, rank);
                ranking.offer(
                    graph,
                    Technique::ForcingChain,
                    rank,
                    Conclusion::Remove(&[start]),
                    tell,
                );
            }
            (layer, complexity) = (layer.end..self.reached.len(), complexity + 2);
        }
    }

    /// Looks for a chain by which `start` must hold if it does not.
    fn assume_off(&mut self, start: Id, ranking: &mut Ranking) {
        let Some(base) = self.pass.chain.filter(|_| self.search.may_fail(start, false)) else {
            return;
        };
        self.begin();
        self.hops.if_off.get(start).iter().for_each(|&hop| self.reach(None, hop));
        let (mut layer, mut complexity) = (0..self.reached.len(), 4);
        while !layer.is_empty()
            && let rank = Rank::new(base, complexity, self.pass.key)
            && ranking.wants(rank)
        {
            for place in layer.clone() {
                for &hop in self.hops.if_on.get(self.reached[place].1.on) {
                    if hop.on == start {
                        self.retrace(place);
                        self.path.push(hop);
                        let tell = || self.tell(Argument::Contradiction, start, false, rank);
                        let conclusion = Conclusion::Place(start);
                        return ranking.offer(
                            &self.search.graph,
                            Technique::ForcingChain,
                            rank,
                            conclusion,
                            tell,
                        );
                    }
                    self.reach(Some(place as u16), hop);
                }
            }
            (layer, complexity) = (layer.end..self.reached.len(), complexity + 2);
        }
    }

    fn begin(&mut self) {
        self.searches += 1;
        self.reached.clear();
    }

    #[inline]
    fn reach(&mut self, from: Option<u16>, hop: Hop) {
        let mark = &mut self.marks[usize::from(hop.on)][0];
        if *mark != self.searches {
            *mark = self.searches;
            self.reached.push((from, hop));
        }
    }

    /// Sets the path to the hops that lead to a place in `reached`.
    fn retrace(&mut self, place: usize) {
        let steps = std::iter::successors(Some(self.reached[place]), |(from, _)| {
            Some(self.reached[usize::from((*from)?)])
        });
        self.path.clear();
        self.path.extend(steps.map(|(_, hop)| hop));
        self.path.reverse();
    }

    /// A cycle removes what lies outside its cells, and has a rival among the candidates that hold
    /// and another among those that do not.
    fn close_cycle(&mut self, place: usize, last: Hop, rank: Rank, ranking: &mut Ranking) {
        self.retrace(place);
        if !ranking.wants(rank) || self.path.iter().any(|hop| hop.off == last.off) {
            return;
        }
        self.path.push(last);
        let (Search { graph, grid, .. }, path) = (self.search, &self.path);
        let mut lost = Vec::new();
        for &rival in path.iter().flat_map(|hop| graph.rivals(hop.on, false)) {
            let candidate = graph.candidate(rival);
            let sees = |id| {
                graph.candidate(id).digit == candidate.digit
                    && grid.layout.sees(graph.candidate(id).cell, candidate.cell)
            };
            let is_inside = |hop: &Hop| {
                [hop.on, hop.off].iter().any(|&id| graph.candidate(id).cell == candidate.cell)
            };
            if path.iter().any(|hop| sees(hop.off)) && !path.iter().any(is_inside) {
                lost.push(rival);
            }
        }
        lost.sort_unstable();
        lost.dedup();
        let tell = || self.tell(Argument::Cycle, last.on, true, rank);
        ranking.offer(graph, Technique::Cycle, rank, Conclusion::Remove(&lost), tell);
    }

    /// The chain that goes along the path from an assumption about `start`.
    fn tell(&self, argument: Argument, start: Id, holds: bool, rank: Rank) -> Chain {
        let graph = &self.search.graph;
        let hops = self.path.iter().flat_map(|hop| {
            [
                (hop.off, false, Reason::RuledOut),
                (hop.on, true, Reason::Last(graph.house(hop.group))),
            ]
        });
        let ending = (holds && argument == Argument::Contradiction).then_some((
            start,
            false,
            Reason::RuledOut,
        ));
        let steps = [(start, holds, Reason::Assumed)]
            .into_iter()
            .chain(hops.skip(usize::from(!holds)))
            .chain(ending);
        let link = |(place, (id, holds, reason)): (u32, _)| Link {
            claim: Claim { candidate: graph.candidate(id), holds },
            reason,
            premises: place.checked_sub(1).into_iter().collect(),
        };
        Chain {
            argument,
            branches: vec![(0..).zip(steps).map(link).collect()],
            complexity: rank.complexity,
        }
    }
}
