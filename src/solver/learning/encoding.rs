//! A board's open cells as variables and [groups](super::groups).
//!
//! There is a variable for each candidate, and one for each digit of each *triad*: the cells that a
//! line shares with a box. Going through triads lets propagation see locked candidates.

use super::{
    groups::Groups,
    literal::{Literal, Values},
};
use crate::board::{Shape, Unit, bit, digits};

pub(super) struct Encoding {
    pub shape: Shape,
    /// The candidates of each cell before the search.
    root: Vec<u32>,
    /// For each cell, the variable of its lowest candidate. Those of its others follow.
    first_variables: Vec<u16>,
    /// The variables of the triads come after these.
    pub candidate_variables: usize,
}

impl Encoding {
    /// No unit of `root` may have a solved cell's digit among its other candidates.
    pub fn new(shape: Shape, root: Vec<u32>) -> (Self, Groups) {
        let (mut groups, mut first_variables) = (Groups::default(), Vec::new());
        let mut literals = Vec::new();
        for set in &root {
            first_variables.push(groups.variables() as u16);
            if !set.is_power_of_two() {
                literals.extend((0..set.count_ones()).map(|_| groups.add_variable()));
                groups.exactly(1, literals.drain(..));
            }
        }
        let candidate_variables = groups.variables();
        let encoding = Self { shape, root, first_variables, candidate_variables };

        for (unit, size) in [(Unit::Row, shape.box_rows()), (Unit::Column, shape.box_cols())] {
            let lines: Vec<usize> =
                (0..shape.side()).flat_map(|line| shape.unit_cells(unit, line)).collect();
            for band in lines.chunks(size * shape.side()) {
                encoding.add_band(&mut groups, band, size);
            }
        }
        (encoding, groups)
    }

    /// A band has `size` lines and as many boxes. A digit is in one triad of each.
    fn add_band(&self, groups: &mut Groups, cells: &[usize], size: usize) {
        let side = self.shape.side();
        let triads: Vec<_> =
            cells.chunks(side / size).map(|triad| self.add_triad(groups, triad)).collect();
        for digit in 0..side {
            for i in 0..size {
                let (in_line, in_box) =
                    (&triads[i * size..][..size], triads[i..].iter().step_by(size));
                groups.exactly(1, in_line.iter().filter_map(|holds| holds[digit]));
                groups.exactly(1, in_box.filter_map(|holds| holds[digit]));
            }
        }
    }

    /// For each digit from 0, gives the literal that says that an open cell of the triad holds it.
    fn add_triad(
        &self,
        groups: &mut Groups,
        cells: &[usize],
    ) -> [Option<Literal>; Shape::MAX_SIDE] {
        let mut holds = [None; _];
        for (digit, holds) in digits(self.shape.all_digits()).zip(&mut holds) {
            let places = || cells.iter().filter_map(|&cell| self.literal(cell, digit));
            *holds = places().next();
            if places().count() > 1 {
                let is_here = groups.add_variable();
                groups.exactly(1, places().chain([!is_here]));
                *holds = Some(is_here);
            }
        }
        // A triad holds as many digits as it has cells. For one cell, its own group says so.
        let open = cells.iter().filter(|&&cell| !self.root[cell].is_power_of_two()).count();
        if open > 1 {
            groups.exactly(open, holds.into_iter().flatten());
        }
        holds
    }

    /// The literal that says that a cell holds a digit, unless that was settled before the search.
    pub fn literal(&self, cell: usize, digit: u8) -> Option<Literal> {
        let set = self.root[cell];
        let lower = (set & (bit(digit) - 1)).count_ones() as usize;
        let is_open = set & bit(digit) != 0 && set != bit(digit);
        is_open.then(|| Literal::of(usize::from(self.first_variables[cell]) + lower))
    }

    /// The digit of each cell, once every variable has a value.
    pub fn solution(&self, values: &Values) -> Vec<u8> {
        let digit_of = |(cell, &set): (usize, &u32)| {
            let holds = |&digit: &u8| self.literal(cell, digit).is_none_or(|is| values.is_true(is));
            digits(set).find(holds).unwrap_or(0)
        };
        self.root.iter().enumerate().map(digit_of).collect()
    }
}
