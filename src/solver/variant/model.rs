//! A board's rules in the form that the search runs. It does not depend on the clues.

use std::array;

use super::{
    combinations::Combinations,
    grid::Grid,
    set::{Digits, Set, up_to},
};
use crate::board::Relation;

pub(super) struct Model {
    pub side: usize,
    pub all: Digits,
    pub combinations: &'static Combinations,
    /// The candidates before any clue, or none if the rules alone have no solution.
    pub start: Option<Grid>,
    /// For each cell, the cells that must differ from it.
    peers: Box<[Set; 256]>,
    /// The sets of cells that hold every digit once: rows, columns, regions, and any others.
    pub houses: Vec<Set>,
    /// For each cell, its links to other cells.
    pub links: Vec<Vec<Link>>,
    supports: Vec<Support>,
    /// For each cell, the propagators that read it, by their positions modulo 256.
    pub readers: Box<[Set; 256]>,
    /// For each cell, the numbered groups that hold it, and its houses.
    pub groups_of: Box<[Set; 256]>,
    pub houses_of: [u64; 256],
    /// For each numbered group, its propagator. The number 0 is for groups that have none.
    pub owners: Vec<u8>,
}

/// A relation that narrows another cell.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub to: u8,
    support: u16,
}

/// A relation as tables: the partners of any digit in the low byte of a set, and in the high one.
struct Support {
    relation: Relation,
    tables: [[Digits; 256]; 2],
}

impl Support {
    fn new(relation: Relation) -> Self {
        let tables = array::from_fn(|half| {
            let mut table = [0; 256];
            for bit in 0..8 {
                let (without, with) = table.split_at_mut(1 << bit);
                for (with, without) in with.iter_mut().zip(without) {
                    *with = *without | relation.0[8 * half + bit];
                }
            }
            table
        });
        Self { relation, tables }
    }
}

impl Model {
    /// A model with no constraint.
    pub fn empty(side: usize) -> Self {
        Self {
            side,
            all: up_to(side as i32),
            combinations: Combinations::of(side),
            start: Some(Grid::new(side)),
            peers: Box::new([Set::EMPTY; _]),
            houses: Vec::new(),
            houses_of: [0; _],
            links: vec![Vec::new(); side * side],
            supports: Vec::new(),
            readers: Box::new([Set::EMPTY; _]),
            groups_of: Box::new([Set::EMPTY; _]),
            owners: vec![0],
        }
    }

    /// Each of `these` differs from each of `those` but itself.
    pub fn separate(&mut self, these: Set, those: Set) {
        for (cells, others) in [(these, those), (those, these)] {
            cells.for_each(|cell| {
                self.peers[usize::from(cell)] = (self.peers(cell) | others) - Set::only(cell);
            });
        }
    }

    /// Lets one cell's candidates narrow another's.
    pub fn link(&mut self, from: u8, to: u8, relation: Relation) {
        let known = self.supports.iter().position(|support| support.relation == relation);
        let support = known.unwrap_or_else(|| {
            self.supports.push(Support::new(relation));
            self.supports.len() - 1
        });
        self.links[usize::from(from)].push(Link { to, support: support as u16 });
    }

    #[inline(always)]
    pub fn peers(&self, cell: u8) -> Set {
        self.peers[usize::from(cell)]
    }

    #[inline(always)]
    pub fn sees(&self, a: u8, b: u8) -> bool {
        self.peers[usize::from(a)].contains(b)
    }

    /// What a link's other cell may hold, when its own has these candidates.
    #[inline(always)]
    pub fn partners(&self, link: Link, digits: Digits) -> Digits {
        let [low, high] = &self.supports[usize::from(link.support)].tables;
        low[usize::from(digits & 0xff)] | high[usize::from(digits >> 8)]
    }

    /// Turns each digit into `side + 1 - digit`, or leaves them all.
    #[inline(always)]
    pub fn mirror_if(&self, is_mirrored: bool, digits: Digits) -> Digits {
        if is_mirrored { digits.reverse_bits() >> (16 - self.side) } else { digits }
    }

    /// Many of `cells` that all differ, and no more than there are digits.
    pub fn large_group(&self, cells: Set) -> Set {
        let grow = |seed: Set| {
            let mut group = Set::EMPTY;
            let (mut seed, mut seeing) = (seed, cells);
            for _ in 0..self.side {
                let Some(cell) = seed.pop().or_else(|| seeing.pop()) else { break };
                group.insert(cell);
                seeing = seeing & self.peers(cell);
            }
            group
        };
        let greedy = grow(Set::EMPTY);
        if greedy == cells {
            return greedy;
        }
        let shares =
            self.houses.iter().map(|&house| house & cells).filter(|share| !share.is_empty());
        let fullest = grow(shares.max_by_key(|share| share.len()).unwrap_or_default());
        if fullest.len() > greedy.len() { fullest } else { greedy }
    }
}

/// The cells of `added`, less those of `subtracted`, make `total`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Equation {
    pub added: Set,
    pub subtracted: Set,
    pub total: i32,
}
