//! Turns constraints into a model.

use std::array;

use super::{
    implied,
    model::Equation,
    network::Network,
    parts::{Part, split},
    propagator::Propagator,
    set::{Digits, Set},
    sum::Sum,
};
use crate::board::{Relation, Rules};

/// The cells of any further houses are only peers, which is enough to keep them apart.
const MAX_HOUSES: usize = u64::BITS as usize;

pub(super) fn model(rules: &Rules) -> Network {
    let side = rules.shape().side();
    let mut builder = Builder {
        model: Network::empty(side),
        equal: Relation::new(side, |a, b| a == b),
        different: Relation::new(side, |a, b| a != b),
        relations: vec![Vec::new(); side * side],
        equations: Vec::new(),
        others: Vec::new(),
    };
    for house in units(rules) {
        builder.add_house(house);
    }
    rules.lower(|_, _, constraint| split(constraint, side, |part| builder.add(part)));
    builder.finish(rules)
}

/// The rows, the columns, and the regions or boxes.
pub(super) fn units(rules: &Rules) -> Vec<Set> {
    let side = rules.shape().side();
    let mut houses = vec![Set::EMPTY; 3 * side];
    for (row, regions) in rules.regions().chunks(side).enumerate() {
        for (column, &region) in regions.iter().enumerate() {
            for house in [row, side + column, 2 * side + usize::from(region)] {
                houses[house].insert((row * side + column) as u8);
            }
        }
    }
    houses
}

/// Gathers the constraints. Sums and links wait until all the peers are known.
struct Builder {
    model: Network,
    equal: Relation,
    different: Relation,
    /// For each cell, all that is known of its relation to each other cell.
    relations: Vec<Vec<(u8, Relation)>>,
    equations: Vec<Equation>,
    others: Vec<Propagator>,
}

impl Builder {
    fn add(&mut self, part: Part) {
        match part {
            Part::Among { cell, digits } => self.restrict(cell, digits),
            Part::Pair { cells: [a, b], forward, backward } => self.relate(a, b, forward, backward),
            Part::Distinct(cells) => self.distinguish(&cells),
            Part::Apart(these, those) => self.model.separate(these, those),
            Part::Equation(equation) => self.equations.push(equation),
            Part::Propagator(propagator) => self.others.push(propagator),
        }
    }

    fn restrict(&mut self, cell: u8, digits: Digits) {
        self.model.start.take_if(|grid| grid.keep(cell, digits).is_err());
    }

    fn add_house(&mut self, house: Set) {
        let model = &mut self.model;
        model.separate(house, house);
        if model.houses.len() < MAX_HOUSES {
            house.for_each(|cell| model.houses_of[usize::from(cell)] |= 1 << model.houses.len());
            model.houses.push(house);
            model.add(Propagator::House(house.iter().collect()));
        }
    }

    fn distinguish(&mut self, cells: &[u8]) {
        let set = Set::of(cells);
        if cells.len() > self.model.side {
            self.model.start = None;
        } else if cells.len() == self.model.side && !self.model.houses.contains(&set) {
            self.add_house(set);
        } else {
            self.model.separate(set, set);
        }
    }

    fn relate(&mut self, a: u8, b: u8, forward: Relation, backward: Relation) {
        let with_itself = forward.with_itself();
        if a == b {
            return self.restrict(a, with_itself);
        }
        if with_itself == 0 {
            self.model.separate(Set::only(a), Set::only(b));
        }
        if forward == self.different {
            return;
        }
        for (from, to, relation) in [(a, b, forward), (b, a, backward)] {
            let known = &mut self.relations[usize::from(from)];
            match known.iter_mut().find(|(other, _)| *other == to) {
                Some((_, known)) => *known = both(known, &relation),
                None => known.push((to, relation)),
            }
        }
    }

    /// A cell differs from whatever a cell that equals it differs from.
    fn share_peers(&mut self) {
        let mut is_done = Set::EMPTY;
        for first in Set::below(self.relations.len()).iter() {
            let (mut class, mut peers) = (Set::EMPTY, Set::EMPTY);
            let mut found = Set::only(first) - is_done;
            while let Some(cell) = found.pop() {
                class.insert(cell);
                peers = peers | self.model.peers(cell);
                let related = self.relations[usize::from(cell)].iter();
                let equal = related.filter(|(_, relation)| *relation == self.equal);
                found = found | (equal.map(|&(other, _)| other).collect::<Set>() - class);
            }
            is_done = is_done | class;
            if !(class & peers).is_empty() {
                self.model.start = None;
            } else if class != Set::only(first) {
                self.model.separate(class, peers);
            }
        }
    }

    fn finish(mut self, rules: &Rules) -> Network {
        for house in implied::houses(&self.model) {
            self.add_house(house);
        }
        self.share_peers();
        let Self { mut model, different, relations, equations, others, .. } = self;
        if model.start.is_none() {
            return model;
        }
        for (from, relations) in (0..=u8::MAX).zip(relations) {
            for (to, relation) in relations {
                let must_differ = model.sees(from, to);
                model.link(
                    from,
                    to,
                    if must_differ { both(&relation, &different) } else { relation },
                );
            }
        }
        let stated: Vec<_> = equations.iter().map(|equation| Sum::new(&model, equation)).collect();
        let implied = implied::sums(&model, &equations);
        let has_regions = !rules.shape().has_boxes();
        let leftovers = if has_regions { implied::leftovers(&model) } else { Vec::new() };
        let first_implied = model.propagators.len() + stated.len() + others.len();
        model.implied_sums = first_implied..first_implied + implied.len();
        let stated = stated.into_iter().map(Propagator::Sum).chain(others);
        for propagator in stated.chain(implied.into_iter().map(Propagator::Sum)).chain(leftovers) {
            model.add(propagator);
        }
        model
    }
}

fn both(a: &Relation, b: &Relation) -> Relation {
    Relation(array::from_fn(|bit| a.0[bit] & b.0[bit]))
}
