//! Which chains are kept: the easiest of all, or the easiest that removes each candidate.

use super::{
    Chain,
    graph::{Graph, Id},
};
use crate::puzzle::logic::{Deduction, Finding, Technique};

/// Lower is easier, and of equals the first found wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Rank {
    /// Sudoku Explainer compares these as it adds them up, so 6.6 + 0.1 comes before 6.5 + 0.2.
    rating: f64,
    pub complexity: u32,
    key: u8,
}

impl Rank {
    const WORST: Self = Self { rating: f64::INFINITY, complexity: 0, key: 0 };

    /// A tenth is added for each of 4, 6, 8, 12, 16, 24 and so on that the length passes.
    pub fn new(base: f64, complexity: u32, key: u8) -> Self {
        let (mut bonus, mut bound) = (0.0, 4_u32);
        while complexity > bound + 2 {
            bonus += 0.1;
            bound += if bound.is_power_of_two() { bound / 2 } else { bound / 3 };
        }
        Self { rating: base + bonus, complexity, key }
    }
}

/// What a chain proves.
pub(super) enum Conclusion<'a> {
    Place(Id),
    Remove(&'a [Id]),
}

pub(super) struct Ranking {
    /// The rank to beat for each candidate, or just one for them all.
    to_beat: Vec<Rank>,
    is_for_each: bool,
    found: Vec<(Rank, Deduction)>,
}

impl Ranking {
    pub fn of_one() -> Self {
        Self { to_beat: vec![Rank::WORST], is_for_each: false, found: Vec::new() }
    }

    pub fn for_each(candidates: usize) -> Self {
        Self { to_beat: vec![Rank::WORST; candidates], is_for_each: true, found: Vec::new() }
    }

    /// Whether a chain of this rank could be kept.
    #[inline]
    pub fn wants(&self, rank: Rank) -> bool {
        self.is_for_each || rank < self.to_beat[0]
    }

    /// Keeps a chain if it is the easiest so far. Only then is it told.
    pub fn offer(
        &mut self,
        graph: &Graph,
        technique: Technique,
        rank: Rank,
        conclusion: Conclusion<'_>,
        tell: impl FnOnce() -> Chain,
    ) {
        let (placed, lost) = match conclusion {
            Conclusion::Place(id) => (Some(id), graph.cell_mates(id)),
            Conclusion::Remove(ids) => (None, ids),
        };
        let mut is_kept = false;
        for &id in lost.iter().filter(|&&id| Some(id) != placed) {
            let to_beat = &mut self.to_beat[if self.is_for_each { id.into() } else { 0 }];
            if rank < *to_beat {
                (*to_beat, is_kept) = (rank, true);
            }
        }
        if !is_kept {
            return;
        }
        if !self.is_for_each {
            self.found.clear();
        }
        let chain = tell();
        let removals =
            lost.iter().filter(|_| placed.is_none()).map(|&id| graph.candidate(id)).collect();
        let deduction = Deduction {
            technique,
            tenths: (rank.rating * 10.0).round() as u8,
            cells: chain.cells(),
            finding: Finding::Chain(chain),
            placement: placed.map(|id| graph.candidate(id)),
            removals,
        };
        self.found.push((rank, deduction));
    }

    pub fn finish(mut self) -> Vec<Deduction> {
        self.found.sort_by(|(a, _), (b, _)| {
            a.rating.total_cmp(&b.rating).then((a.complexity, a.key).cmp(&(b.complexity, b.key)))
        });
        self.found.into_iter().map(|(_, deduction)| deduction).collect()
    }
}
