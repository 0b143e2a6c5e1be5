//! A board's open cells as clauses.

use std::ops::Not;

use batsat::{Lit, Solver, SolverInterface, lbool};

use super::meter::Brake;
use crate::{
    board::{Shape, Unit, bit, digits},
    solver::{
        branches::{Candidate, Fork},
        budget::Budget,
        tally::Unwind,
    },
};

type Sat<'a> = Solver<Brake<'a>>;

/// A variable for each candidate of each open cell.
pub(super) struct Encoding<'a> {
    /// The candidates after propagation.
    root: &'a [u32],
    /// For each cell, the literals of its candidates in rising order; none for a solved cell.
    literals: Vec<Vec<Lit>>,
}

impl<'a> Encoding<'a> {
    /// States the rules: each cell has one digit, and each digit one triad in every line and box.
    ///
    /// Going through triads takes fewer clauses than pairing all the cells of a unit, and lets
    /// propagation see locked candidates.
    pub fn new(
        sat: &mut Sat<'_>,
        shape: Shape,
        root: &'a [u32],
        budget: &mut Budget<'_>,
    ) -> Result<Self, Unwind> {
        let mut variables = |set: u32| -> Vec<Lit> {
            let count = if set.is_power_of_two() { 0 } else { set.count_ones() };
            (0..count).map(|_| variable(sat)).collect()
        };
        let encoding = Self { root, literals: root.iter().map(|&set| variables(set)).collect() };
        for literals in &encoding.literals {
            budget.check()?;
            exactly_one(sat, literals);
        }

        let (height, width) = (shape.box_rows(), shape.box_cols());
        for (unit, size, triad_len) in [(Unit::Row, height, width), (Unit::Column, width, height)] {
            let lines: Vec<usize> =
                (0..shape.side()).flat_map(|line| shape.unit_cells(unit, line)).collect();
            for band in lines.chunks(size * shape.side()) {
                for digit in digits(shape.all_digits()) {
                    budget.check()?;
                    let triads: Vec<_> = band
                        .chunks(triad_len)
                        .map(|cells| encoding.triad(sat, cells, digit))
                        .collect();
                    for i in 0..size {
                        let in_line = triads[i * size..][..size].iter();
                        let in_box = triads[i..].iter().step_by(size);
                        exactly_one(sat, &in_line.flatten().copied().collect::<Vec<_>>());
                        exactly_one(sat, &in_box.flatten().copied().collect::<Vec<_>>());
                    }
                }
            }
        }
        Ok(encoding)
    }

    /// A literal that holds when one of a triad's `cells` is `digit`, if any can be.
    fn triad(&self, sat: &mut Sat<'_>, cells: &[usize], digit: u8) -> Option<Lit> {
        let mut places: Vec<_> =
            cells.iter().filter_map(|&cell| self.literal(cell, digit)).collect();
        if places.len() <= 1 {
            return places.pop();
        }
        let holds = variable(sat);
        places.push(!holds);
        exactly_one(sat, &places);
        Some(holds)
    }

    /// Allows only the solutions that lie in one of a lane's frames, through a chain of variables
    /// that say whether a solution passes each fork.
    pub fn confine_to(&self, sat: &mut Sat<'_>, forks: &[Fork]) {
        let mut reached: Option<Lit> = None;
        for fork in forks {
            let passed = variable(sat);
            let ends_elsewhere: Vec<_> =
                reached.map(Not::not).into_iter().chain([passed]).collect();
            self.rule_out(sat, &fork.only_above, &ends_elsewhere);
            self.rule_out(sat, &fork.only_here, &[!passed]);
            if let Some(reached) = reached.replace(passed) {
                sat.add_clause_reuse(&mut vec![!passed, reached]);
            }
        }
    }

    /// Rules out each candidate, unless one of `unless` holds.
    fn rule_out(&self, sat: &mut Sat<'_>, candidates: &[Candidate], unless: &[Lit]) {
        for &(cell, digit) in candidates {
            if self.root[usize::from(cell)] & bit(digit) != 0 {
                // A solved cell has no literal: its digit simply holds.
                let mut clause = unless.to_vec();
                clause.extend(self.literal(cell.into(), digit).map(Not::not));
                sat.add_clause_reuse(&mut clause);
            }
        }
    }

    /// Rules out the digits of `solution` in these open cells together.
    pub fn forbid(&self, sat: &mut Sat<'_>, cells: &[usize], solution: &[u8]) {
        let literals = cells.iter().filter_map(|&cell| self.literal(cell, solution[cell]));
        let mut clause: Vec<_> = literals.map(|literal| !literal).collect();
        sat.cb().charge(&clause);
        sat.add_clause_reuse(&mut clause);
    }

    /// The cells of the model that was just found.
    pub fn solution(&self, sat: &Sat<'_>) -> Vec<u8> {
        let holds = |literal| sat.value_lit(literal) == lbool::TRUE;
        let digit_of = |(cell, &set): (usize, &u32)| {
            digits(set).find(|&digit| self.literal(cell, digit).is_none_or(holds)).unwrap_or(0)
        };
        self.root.iter().enumerate().map(digit_of).collect()
    }

    fn literal(&self, cell: usize, digit: u8) -> Option<Lit> {
        let set = self.root[cell];
        let rank = (set & (bit(digit) - 1)).count_ones() as usize;
        self.literals[cell].get(rank).copied().filter(|_| set & bit(digit) != 0)
    }
}

/// A new literal, which the solver first tries as true: placing a digit propagates much further
/// than ruling one out.
fn variable(sat: &mut Sat<'_>) -> Lit {
    Lit::new(sat.new_var_default(), false)
}

/// No literals means that propagation has already settled the matter.
fn exactly_one(sat: &mut Sat<'_>, literals: &[Lit]) {
    if literals.is_empty() {
        return;
    }
    let mut clause = literals.to_vec();
    sat.add_clause_reuse(&mut clause);
    for (i, &first) in literals.iter().enumerate() {
        for &second in &literals[i + 1..] {
            clause.clear();
            clause.extend([!first, !second]);
            sat.add_clause_reuse(&mut clause);
        }
    }
}
