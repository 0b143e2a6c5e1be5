//! Turns constraints into a model.

use std::array;

use super::{
    implied,
    model::Equation,
    network::Network,
    propagator::Propagator,
    set::{Digits, Set, bits, up_to},
    sum::Sum,
};
use crate::board::{Constraint, Relation, Rules};

/// A stretch of a region sum is compared with this many of those that follow it.
const STRETCHES_COMPARED: usize = 4;

/// The cells of any further houses are only peers, which is enough to keep them apart.
const MAX_HOUSES: usize = u64::BITS as usize;

pub(super) fn model(rules: &Rules) -> Network {
    let side = rules.shape().side();
    let mut builder = Builder {
        model: Network::empty(side),
        less: Relation::new(side, |a, b| a < b),
        greater: Relation::new(side, |a, b| a > b),
        equal: Relation::new(side, |a, b| a == b),
        different: Relation::new(side, |a, b| a != b),
        relations: vec![Vec::new(); side * side],
        equations: Vec::new(),
        others: Vec::new(),
    };
    let mut houses = vec![Set::EMPTY; 3 * side];
    for (row, regions) in rules.regions().chunks(side).enumerate() {
        for (column, &region) in regions.iter().enumerate() {
            for house in [row, side + column, 2 * side + usize::from(region)] {
                houses[house].insert((row * side + column) as u8);
            }
        }
    }
    for house in houses {
        builder.add_house(house);
    }
    rules.lower(|_, _, constraint| builder.add(constraint));
    builder.finish(rules)
}

/// Gathers the constraints. Sums and links wait until all the peers are known.
struct Builder {
    model: Network,
    less: Relation,
    greater: Relation,
    equal: Relation,
    different: Relation,
    /// For each cell, all that is known of its relation to each other cell.
    relations: Vec<Vec<(u8, Relation)>>,
    equations: Vec<Equation>,
    others: Vec<Propagator>,
}

impl Builder {
    fn add(&mut self, constraint: Constraint) {
        match constraint {
            Constraint::Among { cell, digits } => self.restrict(cell, digits),
            Constraint::Pair { cells: [a, b], relation } => self.relate(a, b, relation, relation),
            Constraint::Distinct(cells) => self.distinguish(&cells),
            Constraint::Rising(cells) => {
                self.distinguish(&cells);
                for pair in cells.windows(2) {
                    self.relate(pair[0], pair[1], self.less, self.greater);
                }
            }
            Constraint::Sum { cells, total } => self.equate(&cells, &[], total),
            Constraint::EqualSums { cells, lengths } => {
                let parts: Vec<_> = Constraint::parts(&cells, &lengths).collect();
                for (index, part) in parts.iter().enumerate() {
                    for other in parts[index + 1..].iter().take(STRETCHES_COMPARED) {
                        self.equate(other, part, 0);
                    }
                }
            }
            Constraint::Run(cells) => {
                let starts = 0..(self.model.side + 1).saturating_sub(cells.len());
                let sets = starts.map(|start| up_to(cells.len() as i32) << start).collect();
                self.others.push(Propagator::OneOf { cells, sets, group: 0 });
            }
            Constraint::Between(cells) => {
                self.model.separate(Set::of(&[cells[0], cells[cells.len() - 1]]), Set::of(&cells));
                self.others.push(Propagator::Between(cells));
            }
            Constraint::Sandwich { cells, total } => {
                self.others.push(Propagator::Sandwich { cells, total });
            }
            Constraint::Holds { cells, digits } => {
                let times =
                    |bit| digits.iter().filter(|&&digit| usize::from(digit) == bit + 1).count();
                let wanted = bits(self.model.all).map(|bit| (bit, times(bit)));
                let wanted = wanted.filter(|&(_, times)| times > 0).collect();
                self.others.push(Propagator::Holds { cells, wanted });
            }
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

    fn equate(&mut self, added: &[u8], subtracted: &[u8], total: i32) {
        match (added, subtracted, total) {
            (&[a], &[b], 0) => self.relate(a, b, self.equal, self.equal),
            _ => {
                let (added, subtracted) = (Set::of(added), Set::of(subtracted));
                self.equations.push(Equation { added, subtracted, total });
            }
        }
    }

    fn relate(&mut self, a: u8, b: u8, forward: Relation, backward: Relation) {
        let with_itself = (0..16).fold(0, |digits, bit| digits | forward.0[bit] & 1 << bit);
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
