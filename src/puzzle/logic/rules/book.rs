//! What follows from a board's rules alone, whatever its digits.

use std::{ops::Range, sync::Arc};

use crate::{
    board::{Rules, Unit},
    puzzle::layout::{House, Layout},
    solver::{Dead, Demand, Equation, Reasoner, Set, Slate},
};

pub(in crate::puzzle) struct Rulebook {
    pub rules: Rules,
    pub layout: Arc<Layout>,
    pub reasoner: Reasoner,
    /// The houses that have a stated sum in them, and then the bands.
    pub areas: Vec<Area>,
    pub first_band: usize,
    pub trades: Vec<Trade>,
}

/// Some whole houses.
#[derive(Clone)]
pub(in crate::puzzle) enum Extent {
    House(House),
    /// Neighbouring rows or columns.
    Band(Unit, Range<usize>),
}

pub(in crate::puzzle) struct Area {
    pub extent: Extent,
    /// Its cells, and what they add up to.
    pub whole: Equation,
    /// Its cells, and those of the sums that lie partly in it.
    pub reach: Set,
}

/// The cells that regions leave over in a band hold the digits of those that stick out of it.
pub(in crate::puzzle) struct Trade {
    pub extent: Extent,
    pub left_over: Set,
    pub sticking_out: Set,
    pub demand: Demand,
}

/// A demand, by its position in one of a rulebook's lists.
#[derive(Clone, Copy)]
pub(in crate::puzzle) enum Source {
    Stated(usize),
    /// What an area's sums and filled cells leave over.
    Remainder {
        area: usize,
        sum: Equation,
    },
    Trade(usize),
}

impl Rulebook {
    pub fn new(rules: &Rules) -> Self {
        let reasoner = Reasoner::new(rules);
        let layout = Arc::new(Layout::with_rules(rules, &reasoner));
        let (areas, trades) = (Vec::new(), Vec::new());
        let mut book =
            Self { rules: rules.clone(), layout, reasoner, areas, first_band: 0, trades };
        if !book.reasoner.totals.is_empty() {
            book.layout.houses().for_each(|house| book.add_area(Extent::House(house)));
            book.first_band = book.areas.len();
            book.bands(2).for_each(|band| book.add_area(band));
        }
        if !rules.shape().has_boxes() {
            book.bands(1).for_each(|band| book.add_trade(band));
        }
        book
    }

    /// Narrowest first, up to half the board: a wider one at an edge says what the rest says.
    fn bands(&self, narrowest: usize) -> impl Iterator<Item = Extent> + use<> {
        let side = self.layout.shape.side();
        (narrowest..=side / 2).flat_map(move |width| {
            let along =
                move |unit| (0..=side - width).map(move |it| Extent::Band(unit, it..it + width));
            along(Unit::Row).chain(along(Unit::Column))
        })
    }

    fn cells(&self, extent: &Extent) -> Set {
        let side = self.layout.shape.side();
        let of_house =
            |house| (0..side).map(move |position| self.layout.cell(house, position) as u8);
        match extent {
            Extent::House(house) => of_house(*house).collect(),
            Extent::Band(unit, lines) => {
                lines.clone().flat_map(|line| of_house(House::new(*unit, line))).collect()
            }
        }
    }

    fn add_area(&mut self, extent: Extent) {
        let cells = self.cells(&extent);
        let sums = self.reasoner.totals.iter().map(|sum| sum.added);
        let covered = sums.filter(|&sum| !(sum & cells).is_empty()).reduce(|all, sum| all | sum);
        if let Some(covered) = covered {
            let total = (cells.len() * (self.layout.shape.side() + 1) / 2) as i32;
            let whole = Equation { added: cells, subtracted: Set::EMPTY, total };
            self.areas.push(Area { extent, whole, reach: cells | covered });
        }
    }

    fn add_trade(&mut self, extent: Extent) {
        if let Some(([left_over, sticking_out], demand)) = self.reasoner.trade(self.cells(&extent))
        {
            self.trades.push(Trade { extent, left_over, sticking_out, demand });
        }
    }

    /// What is left of a slate under a demand.
    pub fn apply(&self, source: &Source, slate: &Slate, work: &mut usize) -> Result<Slate, Dead> {
        let demand = match source {
            Source::Stated(index) => &self.reasoner.stated[*index].demand,
            Source::Trade(index) => &self.trades[*index].demand,
            Source::Remainder { sum, .. } => &self.reasoner.sum(sum),
        };
        self.reasoner.apply(demand, slate, work)
    }

    /// The cells that a demand goes by, and those that it is about.
    pub fn cells_of(&self, source: &Source) -> (Set, Set) {
        let demand = match source {
            Source::Stated(index) => &self.reasoner.stated[*index].demand,
            Source::Trade(index) => &self.trades[*index].demand,
            Source::Remainder { sum, .. } => {
                return (sum.added | sum.subtracted, sum.added | sum.subtracted);
            }
        };
        (demand.reads, demand.cells)
    }
}
