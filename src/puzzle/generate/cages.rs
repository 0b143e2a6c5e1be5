//! Cuts a full grid into cages: connected cells whose digits differ.

use super::patch::{Neighbours, any_of};
use crate::{
    board::{Rule, RuleKind, Rules, bit},
    puzzle::{Difficulty, random::Random},
    solver::Set,
};

/// Only a cage that takes in a stray cell grows to this size.
const LARGEST: usize = 6;

/// How the cages of a difficulty tend to be.
#[derive(Clone, Copy)]
pub(super) struct Taste {
    /// The sizes to aim at, each as often as it is listed.
    sizes: &'static [usize],
    /// Of this many cages from a cell, the one with the highest or lowest sum is taken. Few sets of
    /// digits fit it, so it tells a player most.
    proposals: usize,
}

impl Taste {
    pub fn of(difficulty: Option<Difficulty>) -> Self {
        let (sizes, proposals): (&[usize], usize) = match difficulty {
            Some(Difficulty::Simple) => (&[1, 2, 2, 2, 2, 2, 3], 8),
            Some(Difficulty::Easy) => (&[2, 2, 2, 3, 3, 4], 3),
            Some(Difficulty::Intermediate) => (&[2, 2, 2, 3, 3, 4, 5], 1),
            None | Some(Difficulty::Hard) => (&[2, 2, 3, 3, 3, 4, 5], 1),
            Some(Difficulty::Expert) => (&[2, 3, 3, 4, 4, 5], 1),
        };
        Self { sizes, proposals }
    }

    /// A cage of one cell is as good as a clue. Naked singles find no start without a few.
    pub fn allows_lone_cells(self) -> bool {
        self.sizes.contains(&1)
    }
}

pub(super) struct Cutter<'a> {
    solution: &'a [u8],
    side: usize,
    neighbours: Neighbours,
    taste: Taste,
    pub random: Random,
}

impl<'a> Cutter<'a> {
    pub fn new(solution: &'a [u8], taste: Taste, random: Random) -> Self {
        let side = solution.len().isqrt();
        Self { solution, side, neighbours: Neighbours::new(side), taste, random }
    }

    /// Covers the `free` cells with further cages.
    pub fn cover(&mut self, cages: &mut Vec<Set>, mut free: Set) {
        while let Some(start) = self.most_cornered(free) {
            let size = self.taste.sizes[self.random.below(self.taste.sizes.len())];
            let proposals = (0..self.taste.proposals).map(|_| self.grow(start, size, free));
            let proposals: Vec<_> = proposals.collect();
            let best = proposals.into_iter().max_by_key(|&cage| self.extremeness(cage));
            let cage = best.unwrap_or(Set::only(start));
            free = free - cage;
            let takes_it = |host: &&mut Set| {
                cage.len() == 1
                    && size > 1
                    && host.len() < LARGEST
                    && !(**host & self.neighbours.of(start)).is_empty()
                    && self.digits(**host) & self.digits(cage) == 0
            };
            match cages.iter_mut().filter(takes_it).min_by_key(|host| host.len()) {
                Some(host) => host.insert(start),
                None => cages.push(cage),
            }
        }
    }

    /// The cages, with those at and beside a cell cut anew.
    pub fn recut(&mut self, cages: &[Set], cell: u8) -> Vec<Set> {
        let near = Set::only(cell) | self.neighbours.of(cell);
        let (old, mut kept): (Vec<Set>, _) = cages.iter().partition(|&&it| !(it & near).is_empty());
        self.cover(&mut kept, old.into_iter().fold(Set::EMPTY, |free, cage| free | cage));
        kept
    }

    /// Adds the cages to some rules, in reading order.
    pub fn state(&self, cages: &[Set], mut rules: Rules) -> Rules {
        let mut cages = cages.to_vec();
        cages.sort_by_key(|cage| cage.iter().next());
        for cage in cages {
            let cells: Vec<_> = cage.iter().collect();
            rules.push(Rule {
                kind: RuleKind::Cage,
                cells: &cells,
                value: self.sum(cage),
                digits: &[],
            });
        }
        rules
    }

    /// A free cell with the fewest free neighbours, which would be the first to be left alone.
    fn most_cornered(&mut self, free: Set) -> Option<u8> {
        let mut by_neighbours = [Set::EMPTY; 5];
        free.for_each(|cell| by_neighbours[(self.neighbours.of(cell) & free).len()].insert(cell));
        any_of(by_neighbours.into_iter().find(|cells| !cells.is_empty())?, &mut self.random)
    }

    fn grow(&mut self, start: u8, size: usize, free: Set) -> Set {
        let mut cage = Set::only(start);
        for _ in 1..size.min(self.side - 1) {
            let (beside, held) = (self.neighbours.around(cage) & free, self.digits(cage));
            let fitting = beside.iter().filter(|&cell| held & self.digits(Set::only(cell)) == 0);
            let Some(cell) = any_of(fitting.collect(), &mut self.random) else { break };
            cage.insert(cell);
        }
        cage
    }

    /// How far its sum lies from the middle.
    fn extremeness(&self, cage: Set) -> usize {
        (2 * self.sum(cage) as usize).abs_diff(cage.len() * (self.side + 1))
    }

    fn sum(&self, cage: Set) -> u32 {
        cage.iter().map(|cell| u32::from(self.solution[usize::from(cell)])).sum()
    }

    fn digits(&self, cage: Set) -> u32 {
        cage.iter().fold(0, |digits, cell| digits | bit(self.solution[usize::from(cell)]))
    }
}
