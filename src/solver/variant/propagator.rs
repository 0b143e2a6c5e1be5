//! What the constraints on more than two cells rule out. Each is exact once its cells are filled.

use super::{
    grid::{Dead, Grid},
    groups::{hidden_singles, one_of, require},
    lines,
    model::Model,
    set::{Digits, Set, count, highest, lowest, span, up_to},
    sum::Sum,
};

pub(super) enum Propagator {
    /// The cells hold every digit once.
    House(Vec<u8>),
    Sum(Sum),
    /// The cells, which all differ, hold one of these sets of digits.
    OneOf {
        cells: Vec<u8>,
        sets: Vec<Digits>,
        group: u8,
    },
    /// The first half of the cells holds the same digits as the second.
    Same(Vec<u8>),
    Between(Vec<u8>),
    Sandwich {
        cells: Vec<u8>,
        total: i32,
    },
    /// Each digit, counted from 0, with the number of times that the cells hold it at least.
    Holds {
        cells: Vec<u8>,
        wanted: Vec<(usize, usize)>,
    },
    Number {
        cells: Vec<u8>,
        length: usize,
    },
    Skyline {
        cells: Vec<u8>,
        count: usize,
    },
    LeadingSum {
        cells: Vec<u8>,
        total: i32,
    },
    Index {
        cells: Vec<u8>,
        at: usize,
    },
}

impl Propagator {
    pub fn cells(&self) -> &[u8] {
        match self {
            Self::Sum(sum) => sum.cells(),
            Self::House(cells)
            | Self::Same(cells)
            | Self::Between(cells)
            | Self::OneOf { cells, .. }
            | Self::Sandwich { cells, .. }
            | Self::Number { cells, .. }
            | Self::Skyline { cells, .. }
            | Self::LeadingSum { cells, .. }
            | Self::Index { cells, .. }
            | Self::Holds { cells, .. } => cells,
        }
    }

    /// Gives each group of different cells its entry in [`Grid::held`].
    pub fn number_groups(&mut self, mut number: impl FnMut(&[u8]) -> u8) {
        match self {
            Self::Sum(sum) => sum.number_groups(number),
            Self::OneOf { cells, group, .. } => *group = number(cells),
            _ => {}
        }
    }

    /// Roughly the work of one run, in cells visited.
    #[inline(always)]
    pub fn cost(&self, side: usize) -> usize {
        // The number of sets of digits with one size and sum about doubles with each digit.
        let sets = 1 << side.saturating_sub(9);
        match self {
            Self::Sum(sum) => 2 * sum.cells().len() * sets,
            Self::Sandwich { .. } | Self::LeadingSum { .. } => side * side * sets,
            Self::Skyline { .. } => side * side * side,
            _ => self.cells().len(),
        }
    }

    #[inline(always)]
    pub fn run(&self, grid: &mut Grid, model: &Model) -> Result<(), Dead> {
        match self {
            Self::House(cells) => hidden_singles(grid, cells, model.all),
            Self::Sum(sum) => sum.run(grid, model),
            Self::OneOf { cells, sets, group } => {
                one_of(grid, model, cells, sets, grid.held[usize::from(*group)])
            }
            Self::Same(cells) => same(grid, model, cells),
            Self::Between(cells) => between(grid, cells),
            Self::Sandwich { cells, total } => lines::sandwich(grid, model, cells, *total),
            Self::Skyline { cells, count } => lines::skyline(grid, cells, *count),
            Self::LeadingSum { cells, total } => lines::leading_sum(grid, model, cells, *total),
            Self::Index { cells, at } => lines::index(grid, cells, *at),
            Self::Number { cells, length } => number(grid, cells, *length),
            Self::Holds { cells, wanted } => holds(grid, model, cells, wanted),
        }
    }
}

#[inline(always)]
fn same(grid: &mut Grid, model: &Model, cells: &[u8]) -> Result<(), Dead> {
    let (left, right) = cells.split_at(cells.len() / 2);
    let shared = grid.union(left) & grid.union(right);
    cells.iter().try_for_each(|&cell| grid.keep(cell, shared))?;
    let (in_left, in_right) = (grid.placed(left), grid.placed(right));
    require(grid, model, left, in_right & !in_left)?;
    require(grid, model, right, in_left & !in_right)
}

#[inline(always)]
fn between(grid: &mut Grid, cells: &[u8]) -> Result<(), Dead> {
    let &[first, ref inner @ .., last] = cells else { return Ok(()) };
    // What the low end, the inner cells and the high end may hold, for one direction.
    let rising = |low: u8, high: u8| {
        let inside = span(lowest(grid[low]) + 1, highest(grid[high]) - 1);
        let each = || inner.iter().map(|&cell| grid[cell] & inside);
        if each().any(|digits| digits == 0) {
            return [0; 3];
        }
        let (ceiling, floor) =
            (each().map(highest).fold(16, i32::min), each().map(lowest).fold(0, i32::max));
        [up_to(ceiling - 1), inside, !up_to(floor)]
    };
    let (forward, backward) = (rising(first, last), rising(last, first));
    grid.keep(first, forward[0] | backward[2])?;
    grid.keep(last, forward[2] | backward[0])?;
    inner.iter().try_for_each(|&cell| grid.keep(cell, forward[1] | backward[1]))
}

/// Bounds each cell by what the others can reach. The number counts up, and the sum down.
fn number(grid: &mut Grid, cells: &[u8], length: usize) -> Result<(), Dead> {
    let weight =
        |place: usize| if place < length { 10_i32.pow((length - 1 - place) as u32) } else { -1 };
    let reach = |place: usize, digits: Digits| {
        let (a, b) = (weight(place) * lowest(digits), weight(place) * highest(digits));
        (a.min(b), a.max(b))
    };
    let reaches = cells.iter().enumerate().map(|(place, &cell)| reach(place, grid[cell]));
    let (least, most) = reaches.fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
    for (place, &cell) in cells.iter().enumerate() {
        let (own_least, own_most) = reach(place, grid[cell]);
        let room = own_most - most..=own_least - least;
        let fitting = (1..=9).filter(|digit| room.contains(&(weight(place) * digit)));
        grid.keep(cell, fitting.fold(0, |set, digit| set | 1 << (digit - 1)))?;
    }
    Ok(())
}

#[inline(always)]
fn holds(
    grid: &mut Grid,
    model: &Model,
    cells: &[u8],
    wanted: &[(usize, usize)],
) -> Result<(), Dead> {
    let (mut lacking, mut missing) = (0, 0);
    for &(bit, times) in wanted {
        let placed = cells.iter().filter(|&&cell| grid[cell] == 1 << bit).count();
        if placed < times {
            let places = grid.places[bit] & Set::of(cells);
            if places.len() < times {
                return Err(Dead);
            }
            if places.len() == times {
                places.iter().try_for_each(|cell| grid.keep(cell, 1 << bit))?;
                return Ok(());
            }
            lacking |= 1 << bit;
            missing += times - placed;
        }
    }
    let is_useful = |&cell: &u8| count(grid[cell]) > 1 && grid[cell] & lacking != 0;
    let useful: Set = cells.iter().copied().filter(is_useful).collect();
    if useful.len() < missing {
        return Err(Dead);
    }
    if useful.len() == missing {
        useful.iter().try_for_each(|cell| grid.keep(cell, lacking))?;
    }
    require(grid, model, cells, lacking)
}
