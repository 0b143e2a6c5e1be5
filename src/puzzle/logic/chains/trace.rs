//! Everything that follows from one assumption, and why.

use super::{
    Claim, Link, Method, Reason, Search,
    graph::{CELL, Graph, Id},
    nested::{Inner, Nesting},
};
use crate::solver::{Budget, Limit, Stop};

/// The most links of inner deductions that one search's traces may keep: about 16 MiB.
const MOST_INNER_LINKS: usize = 200_000;
const BYTES_PER_LINK: usize = 80;

/// A claim, by the number of its candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Node {
    pub id: Id,
    pub holds: bool,
}

impl Node {
    pub fn opposite(self) -> Self {
        Self { holds: !self.holds, ..self }
    }

    /// Its place in a list of all nodes.
    #[inline]
    pub fn index(self) -> usize {
        2 * usize::from(self.id) + usize::from(self.holds)
    }
}

#[derive(Clone, Copy)]
enum Cause {
    Assumed,
    Rival(Id),
    LastOf(Id),
    Inner(Id),
}

#[derive(Default)]
pub(super) struct Trace {
    /// For each candidate, whether it holds, and why, if that follows.
    known: Vec<Option<(bool, Cause)>>,
    /// Those that hold, and those that do not, in the order in which they were found.
    ons: Vec<Id>,
    offs: Vec<Id>,
    /// The claim that ended the trace, because its opposite was known.
    contradiction: Option<(Node, Cause)>,
    inner: Vec<Inner>,
}

impl Trace {
    #[inline]
    pub fn implies(&self, node: Node) -> bool {
        matches!(self.known[usize::from(node.id)], Some((holds, _)) if holds == node.holds)
    }

    /// All that it implies, what holds first.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        let ons = self.ons.iter().map(|&id| Node { id, holds: true });
        ons.chain(self.offs.iter().map(|&id| Node { id, holds: false }))
    }

    pub fn contradiction(&self) -> Option<Node> {
        self.contradiction.map(|(node, _)| node)
    }

    /// The deduction that gave a node, if one did.
    pub fn inner(&self, node: Node) -> Option<&Inner> {
        let Cause::Inner(inner) = self.cause(node) else { return None };
        Some(&self.inner[usize::from(inner)])
    }

    #[inline]
    pub fn for_each_premise(&self, graph: &Graph, node: Node, mut visit: impl FnMut(Node)) {
        let gone = match self.cause(node) {
            Cause::Assumed => return,
            Cause::Rival(id) => return visit(Node { id, holds: true }),
            Cause::LastOf(group) => graph.members.get(group),
            Cause::Inner(inner) => &self.inner[usize::from(inner)].premises,
        };
        gone.iter().filter(|&&id| id != node.id).for_each(|&id| visit(Node { id, holds: false }));
    }

    /// The links that lead to each of `ends`, every one after its premises.
    pub fn tell(&self, graph: &Graph, ends: &[Node]) -> Vec<Link> {
        let mut telling = Telling { trace: self, graph, nodes: Vec::new(), links: Vec::new() };
        let assumed = self.nodes().find(|&node| matches!(self.cause(node), Cause::Assumed));
        for &node in assumed.iter().chain(ends) {
            telling.place_of(node);
        }
        telling.links
    }

    #[inline]
    fn cause(&self, node: Node) -> Cause {
        match (self.known[usize::from(node.id)], self.contradiction) {
            (Some((holds, cause)), _) if holds == node.holds => cause,
            (_, Some((_, cause))) => cause,
            _ => Cause::Assumed,
        }
    }

    /// Notes what follows, and says whether it fits what is known.
    #[inline(always)]
    fn learn(&mut self, node: Node, cause: Cause) -> bool {
        match &mut self.known[usize::from(node.id)] {
            unknown @ None => {
                *unknown = Some((node.holds, cause));
                if node.holds { &mut self.ons } else { &mut self.offs }.push(node.id);
            }
            Some((holds, _)) if *holds == node.holds => {}
            Some(_) => {
                self.contradiction = Some((node, cause));
                return false;
            }
        }
        true
    }
}

struct Telling<'a> {
    trace: &'a Trace,
    graph: &'a Graph,
    nodes: Vec<Node>,
    links: Vec<Link>,
}

impl Telling<'_> {
    /// The place of a node's link, which is added after its premises' if it is new.
    fn place_of(&mut self, node: Node) -> u32 {
        if let Some(place) = self.nodes.iter().position(|&told| told == node) {
            return place as u32;
        }
        let (trace, graph, mut premises) = (self.trace, self.graph, Vec::new());
        trace.for_each_premise(graph, node, |premise| premises.push(self.place_of(premise)));
        let reason = match trace.cause(node) {
            Cause::Assumed => Reason::Assumed,
            Cause::Rival(_) => Reason::RuledOut,
            Cause::LastOf(group) => Reason::Last(graph.house(group)),
            Cause::Inner(inner) => {
                Reason::Deduced(trace.inner[usize::from(inner)].deduction.clone())
            }
        };
        premises.sort_unstable();
        self.nodes.push(node);
        self.links.push(Link {
            claim: Claim { candidate: graph.candidate(node.id), holds: node.holds },
            reason,
            premises,
        });
        self.links.len() as u32 - 1
    }
}

/// What is left of a group: the number of its members, and all their numbers in one XOR.
#[derive(Clone, Copy)]
struct Left {
    count: u16,
    members: Id,
}

/// Follows assumptions by one method.
pub(super) struct Tracer<'a> {
    graph: &'a Graph,
    method: Method,
    whole: Vec<Left>,
    left: Vec<Left>,
    nesting: Option<Nesting<'a>>,
    inner_links: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(search: &'a Search<'a>, method: Method) -> Self {
        let graph = &search.graph;
        let of_group = |members: &[Id]| Left {
            count: members.len() as u16,
            members: members.iter().fold(0, |all, id| all ^ id),
        };
        let whole: Vec<_> = (0..graph.members.len() as Id)
            .map(|group| of_group(graph.members.get(group)))
            .collect();
        let nesting = match method {
            Method::Dynamic(level @ 1..) => Some(Nesting::new(search, level)),
            _ => None,
        };
        Self { graph, method, left: whole.clone(), whole, nesting, inner_links: 0 }
    }

    /// Fills `trace` until a contradiction, or until nothing more follows. A candidate that is
    /// known to hold is always followed before one that is known not to.
    pub fn follow(
        &mut self,
        assumed: Node,
        trace: &mut Trace,
        budget: &mut Budget<'_>,
    ) -> Result<(), Stop> {
        let (graph, in_cells) = (self.graph, self.method != Method::Nishio);
        let forgets = self.method == Method::Multiple;
        self.reset(trace);
        trace.learn(assumed, Cause::Assumed);
        let (mut next_on, mut next_off) = (0, 0);
        loop {
            if let Some(&on) = trace.ons.get(next_on) {
                next_on += 1;
                for &id in graph.rivals(on, in_cells) {
                    if !trace.learn(Node { id, holds: false }, Cause::Rival(on)) {
                        return Ok(());
                    }
                }
            } else if let Some(&off) = trace.offs.get(next_off) {
                next_off += 1;
                for &group in &graph.groups(off)[CELL + usize::from(!in_cells)..] {
                    let left = &mut self.left[usize::from(group)];
                    let rest = Left { count: left.count - 1, members: left.members ^ off };
                    if !forgets {
                        *left = rest;
                    }
                    if rest.count == 1
                        && !trace
                            .learn(Node { id: rest.members, holds: true }, Cause::LastOf(group))
                    {
                        return Ok(());
                    }
                }
            } else if !self.deduce(trace, budget)? {
                return Ok(());
            }
        }
    }

    fn reset(&mut self, trace: &mut Trace) {
        self.left.copy_from_slice(&self.whole);
        if let Some(nesting) = &mut self.nesting {
            nesting.reset();
        }
        trace.known.clear();
        trace.known.resize(self.graph.len(), None);
        trace.ons.clear();
        trace.ons.reserve(self.graph.len() / 4);
        trace.offs.clear();
        trace.offs.reserve(self.graph.len() / 2);
        self.inner_links -= trace.inner.drain(..).map(|inner| inner.links()).sum::<usize>();
        trace.contradiction = None;
    }

    /// Adds what a harder technique removes, now that links have run out. Says whether to go on.
    fn deduce(&mut self, trace: &mut Trace, budget: &mut Budget<'_>) -> Result<bool, Stop> {
        let Some(nesting) = &mut self.nesting else { return Ok(false) };
        let before = trace.offs.len();
        let kept = BYTES_PER_LINK * self.inner_links;
        for inner in budget.holding(kept, |budget| nesting.deduce(&trace.offs, budget))? {
            let (cause, known) = (Cause::Inner(trace.inner.len() as Id), trace.offs.len());
            let fits = inner.lost.iter().all(|&id| trace.learn(Node { id, holds: false }, cause));
            if trace.offs.len() > known || !fits {
                self.inner_links += inner.links();
                trace.inner.push(inner);
            }
            if self.inner_links > MOST_INNER_LINKS {
                return Err(Stop::Spent(Limit::Clauses));
            }
            if !fits {
                return Ok(false);
            }
        }
        Ok(trace.offs.len() > before)
    }
}
