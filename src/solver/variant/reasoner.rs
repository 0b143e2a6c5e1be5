//! The propagators, run for one rule at a time, so that a player can be told what each rule gives.

use super::{
    build::units,
    grid::{Dead, Grid},
    implied,
    model::{Equation, Model},
    parts::{Part, split},
    propagator::Propagator,
    set::{Digits, Set, bits, is_single, lowest},
    sum::Sum,
};
use crate::board::{Relation, Rules};

/// A board's rules, as demands that can each be applied alone.
pub(crate) struct Reasoner {
    model: Model,
    /// In the order of their rules.
    pub stated: Vec<Stated>,
    /// The stated sums with nothing subtracted, such as those of cages.
    pub totals: Vec<Equation>,
}

/// A rule with cells, or a piece of one that covers the board: a house, or a cell and its partners.
pub(crate) struct Stated {
    /// Among the board's rules.
    pub position: usize,
    pub demand: Demand,
}

#[derive(Default)]
pub(crate) struct Demand {
    /// The cells whose candidates it goes by.
    pub reads: Set,
    /// The cells that it is about. It narrows others only because these must hold a digit.
    pub cells: Set,
    checks: Vec<Check>,
}

enum Check {
    Among { cell: u8, digits: Digits },
    Link { from: u8, to: u8, relation: Relation },
    Distinct(Vec<u8>),
    Propagator(Propagator),
}

/// The candidates of each cell. A filled cell has just its digit.
#[derive(Clone)]
pub(crate) struct Slate(Grid);

impl Slate {
    pub fn get(&self, cell: u8) -> u32 {
        self.0[cell].into()
    }

    /// Leaves a cell only `digits`, which must be some of its candidates.
    pub fn narrow(&mut self, cell: u8, digits: u32) {
        self.0.set(cell, digits as Digits);
    }

    /// The cells that the demand which gave this slate has narrowed.
    pub fn changed(&self) -> Set {
        self.0.changed
    }
}

impl Reasoner {
    pub fn new(rules: &Rules) -> Self {
        let side = rules.shape().side();
        let mut model = Model::empty(side);
        model.houses = units(rules);
        let mut parts = Vec::new();
        rules.lower(|position, rule, constraint| {
            split(constraint, side, |part| {
                parts.push((position, rule.kind.is_whole_board(), part))
            });
        });
        for house in model.houses.clone() {
            model.separate(house, house);
        }
        for (_, _, part) in &parts {
            match *part {
                Part::Distinct(ref cells) => model.separate(Set::of(cells), Set::of(cells)),
                Part::Apart(these, those) => model.separate(these, those),
                Part::Pair { cells: [a, b], forward, .. } if forward.with_itself() == 0 => {
                    model.separate(Set::only(a), Set::only(b));
                }
                _ => {}
            }
        }
        let mut reasoner = Self { model, stated: Vec::new(), totals: Vec::new() };
        for (position, is_whole_board, part) in parts {
            for check in reasoner.checks(part).into_iter().flatten() {
                reasoner.add(position, is_whole_board, check);
            }
        }
        reasoner.totals.truncate(implied::MAX_PIECES);
        reasoner
    }

    fn checks(&mut self, part: Part) -> [Option<Check>; 2] {
        let link = |from, to, mut relation: Relation| {
            if self.model.sees(from, to) {
                relation.0.iter_mut().zip(0..).for_each(|(partners, bit)| *partners &= !(1 << bit));
            }
            Some(Check::Link { from, to, relation })
        };
        let check = match part {
            Part::Pair { cells: [a, b], forward, .. } if a == b => {
                Check::Among { cell: a, digits: forward.with_itself() }
            }
            Part::Pair { cells: [a, b], forward, backward } => {
                return [link(a, b, forward), link(b, a, backward)];
            }
            Part::Apart(..) => return [None, None],
            Part::Among { cell, digits } => Check::Among { cell, digits },
            Part::Distinct(cells) => Check::Distinct(cells),
            Part::Equation(equation) => {
                self.totals.extend(equation.subtracted.is_empty().then_some(equation));
                Check::Propagator(Propagator::Sum(Sum::new(&self.model, &equation)))
            }
            Part::Propagator(propagator) => Check::Propagator(propagator),
        };
        [Some(check), None]
    }

    fn add(&mut self, position: usize, is_whole_board: bool, check: Check) {
        let (reads, cells) = match check {
            Check::Link { from, to, .. } => (Set::only(from), Set::of(&[from, to])),
            Check::Among { cell, .. } => (Set::only(cell), Set::only(cell)),
            Check::Distinct(ref cells) => (Set::of(cells), Set::of(cells)),
            Check::Propagator(ref it) => (Set::of(it.cells()), Set::of(it.cells())),
        };
        let mut of_rule = self.stated.iter_mut().rev().take_while(|it| it.position == position);
        match of_rule.find(|it| !is_whole_board || it.demand.reads == reads) {
            Some(Stated { demand, .. }) => {
                (demand.reads, demand.cells) = (demand.reads | reads, demand.cells | cells);
                demand.checks.push(check);
            }
            None => {
                let demand = Demand { reads, cells, checks: vec![check] };
                self.stated.push(Stated { position, demand });
            }
        }
    }

    /// The cells that must differ from this one.
    pub fn peers(&self, cell: usize) -> Set {
        self.model.peers(cell as u8)
    }

    /// Every digit in every cell.
    pub fn slate(&self) -> Slate {
        Slate(Grid::new(self.model.side))
    }

    pub fn sum(&self, equation: &Equation) -> Demand {
        Demand::of(Propagator::Sum(Sum::new(&self.model, equation)))
    }

    /// That the cells which regions leave over in a band hold the digits of those that stick out.
    pub fn trade(&self, band: Set) -> Option<([Set; 2], Demand)> {
        let [left, right] = implied::trade(&self.model, band)?;
        let same = Propagator::Same(left.iter().chain(right.iter()).collect());
        Some(([left, right], Demand::of(same)))
    }

    /// The small sums that some `pieces` leave over in an area whose cells add up to a total.
    pub fn remainders(
        area: &Equation,
        pieces: &[Equation],
    ) -> impl Iterator<Item = Equation> + use<> {
        let [inner, mixed, outer] = implied::remainders(area.added, area.total, pieces);
        [
            inner,
            outer.filter(|_| outer != inner),
            mixed.filter(|_| mixed != inner && mixed != outer),
        ]
        .into_iter()
        .flatten()
    }

    /// A total without the cells that have one candidate.
    pub fn open_part(total: &Equation, slate: &Slate) -> Equation {
        let mut open = *total;
        total.added.for_each(|cell| {
            if is_single(slate.0[cell]) {
                open.added.remove(cell);
                open.total -= lowest(slate.0[cell]);
            }
        });
        open
    }

    /// What is left of a slate under a demand. Adds roughly the cells that it visits to `work`.
    pub fn apply(&self, demand: &Demand, slate: &Slate, work: &mut usize) -> Result<Slate, Dead> {
        let mut grid = slate.0.clone();
        let mut changed = Set::EMPTY;
        // A line's pairs narrow each other in turn.
        let is_line = demand.checks.len() > 2 && demand.reads == demand.cells;
        loop {
            grid.changed = Set::EMPTY;
            for check in &demand.checks {
                *work += check.run(&mut grid, &self.model)?;
            }
            changed = changed | grid.changed;
            if !is_line || (grid.changed & demand.cells).is_empty() {
                grid.changed = changed;
                return Ok(Slate(grid));
            }
        }
    }
}

impl Demand {
    fn of(propagator: Propagator) -> Self {
        let cells = Set::of(propagator.cells());
        Self { reads: cells, cells, checks: vec![Check::Propagator(propagator)] }
    }
}

impl Check {
    /// Gives its cost.
    fn run(&self, grid: &mut Grid, model: &Model) -> Result<usize, Dead> {
        match *self {
            Self::Among { cell, digits } => grid.keep(cell, digits)?,
            Self::Link { from, to, relation } => {
                grid.keep(to, bits(grid[from]).fold(0, |all, bit| all | relation.0[bit]))?;
            }
            Self::Distinct(ref cells) => {
                let placed = grid.placed(cells);
                let filled: Set = cells.iter().copied().filter(|&it| is_single(grid[it])).collect();
                if filled.len() > placed.count_ones() as usize {
                    return Err(Dead);
                }
                (Set::of(cells) - filled).iter().try_for_each(|cell| grid.keep(cell, !placed))?;
            }
            Self::Propagator(ref propagator) => {
                propagator.run(grid, model)?;
                return Ok(propagator.cost(model.side));
            }
        }
        Ok(model.side)
    }
}
