//! Deductions within a chain, on the grid as its assumption leaves it.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use super::{Method, Search, graph::Id};
use crate::puzzle::logic::{Deduction, Finding, Grid, Pattern, Technique, find};
use crate::solver::{Budget, Stop};

/// What every level tries first.
const PATTERNS: [Technique; 4] =
    [Technique::LockedCandidates, Technique::HiddenPair, Technique::NakedPair, Technique::XWing];

pub(super) struct Inner {
    pub deduction: Arc<Deduction>,
    /// The candidates that had to be gone, and those that it removes.
    pub premises: Vec<Id>,
    pub lost: Vec<Id>,
    /// For a chain, a hash of its claims and its complexity, which counts once however many
    /// branches use it.
    pub weight: Option<(u64, u32)>,
}

impl Inner {
    /// About how many links it has, with those of its own inner chains. A pattern counts as a few.
    pub fn links(&self) -> usize {
        self.weight.map_or(4, |(_, complexity)| complexity as usize)
    }
}

pub(super) struct Nesting<'a> {
    outer: &'a Search<'a>,
    /// The chains to try when no pattern helps.
    methods: &'static [Method],
    grid: Grid,
    /// How many of the trace's removals the grid has had.
    removed: usize,
    unchecked: [u128; PATTERNS.len()],
}

impl<'a> Nesting<'a> {
    pub fn new(outer: &'a Search<'a>, level: u8) -> Self {
        let methods: &[_] = match level {
            ..=1 => &[],
            2 => &[Method::Linear],
            3 => &[Method::Linear, Method::Multiple],
            4 => &[Method::Dynamic(0)],
            _ => &[Method::Dynamic(0), Method::Dynamic(2)],
        };
        Self { outer, methods, grid: outer.grid.clone(), removed: 0, unchecked: [0; _] }
    }

    pub fn reset(&mut self) {
        (self.removed, self.unchecked) = (0, [0; _]);
    }

    /// All the deductions of the first technique that has any, once `gone` are removed.
    pub fn deduce(&mut self, gone: &[Id], budget: &mut Budget<'_>) -> Result<Vec<Inner>, Stop> {
        budget.check()?;
        if self.removed == 0 {
            // The outer grid has no pattern of its own, so only what changes needs a look.
            self.grid.clone_from(self.outer.grid);
            self.grid.take_changed();
        }
        gone[self.removed..]
            .iter()
            .for_each(|&id| self.grid.remove(self.outer.graph.candidate(id)));
        self.removed = gone.len();
        let changed = self.grid.take_changed();
        self.unchecked.iter_mut().for_each(|houses| *houses |= changed);

        let mut patterns = Vec::new();
        for (technique, unchecked) in PATTERNS.into_iter().zip(&mut self.unchecked) {
            find::offer(&self.grid, technique, unchecked, &mut |pattern| {
                patterns.push(pattern);
                false
            });
            if !patterns.is_empty() {
                patterns.sort_by_key(|pattern: &Pattern| pattern.explainer_rank(&self.grid));
                let found = patterns
                    .into_iter()
                    .map(|pattern| Deduction::of_pattern(&self.grid, technique, pattern));
                return Ok(found.filter_map(|found| self.place_in_outer(found)).collect());
            }
        }
        let search = (!self.methods.is_empty()).then(|| Search::new(&self.grid, None));
        for (search, &method) in search.iter().cycle().zip(self.methods) {
            let found = search.all(method, budget)?.into_iter();
            let found: Vec<_> = found.filter_map(|found| self.place_in_outer(found)).collect();
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// A deduction in the outer chain's terms, unless it owes nothing to the assumption.
    fn place_in_outer(&self, deduction: Deduction) -> Option<Inner> {
        let id = |candidate| self.outer.graph.id(self.outer.grid, candidate);
        let mut obstacles = Vec::new();
        deduction.obstacles(self.outer.grid, &mut obstacles);
        let mut premises: Vec<_> =
            obstacles.into_iter().filter(|&it| !self.grid.has(it)).map(id).collect();
        premises.sort_unstable();
        premises.dedup();

        let displaced = deduction.placement.into_iter().flat_map(|placed| {
            self.grid.within(placed.cell, u32::MAX).filter(move |&other| other != placed)
        });
        let lost = deduction.removals.iter().copied().chain(displaced).map(id).collect();
        let weight = match &deduction.finding {
            Finding::Chain(chain) => {
                let mut hasher = DefaultHasher::new();
                chain.branches.iter().flatten().for_each(|link| link.claim.hash(&mut hasher));
                Some((hasher.finish(), chain.complexity))
            }
            _ => None,
        };
        (!premises.is_empty()).then(|| Inner {
            deduction: Arc::new(deduction),
            premises,
            lost,
            weight,
        })
    }
}
