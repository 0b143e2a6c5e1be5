//! Unique rectangles and loops: cells that could swap two digits.

use super::{Deadly, Escape, naked_escape};
use crate::solver::{Budget, Stop};
use crate::{
    board::{Unit, bit, digits},
    puzzle::logic::{Candidate, Deduction, Finding, Grid, House, Technique, find::Tuples},
};

/// The cells with extras that a loop may have, unless all its extras are one digit.
const MOST_WITH_EXTRAS: u32 = 2;

/// The largest subset that a loop's extras may be part of.
const LARGEST_SUBSET: u32 = 7;

const STEPS_PER_CHECK: u32 = 1024;

/// The lowest in rating, then in type, then the first found.
pub(in crate::puzzle) fn unique_loop(
    grid: &Grid,
    budget: &mut Budget<'_>,
) -> Result<Option<Deduction>, Stop> {
    let mut search =
        Search { grid, budget, pair: 0, path: Vec::new(), by_parity: [0; 2], steps: 0, best: None };
    for cell in 0..grid.shape().cells() {
        search.pair = grid.candidates(cell);
        if search.pair.count_ones() == 2 {
            search.enter(cell, None, 0, 0)?;
        }
    }
    Ok(search.best.map(|(_, deduction)| deduction))
}

struct Search<'a, 'h> {
    grid: &'a Grid,
    budget: &'a mut Budget<'h>,
    pair: u32,
    path: Vec<usize>,
    /// The houses of the path's even cells, and of its odd ones. In a loop they are the same.
    by_parity: [u128; 2],
    steps: u32,
    best: Option<((u8, u8), Deduction)>,
}

impl Search<'_, '_> {
    /// Adds `cell` to the path, and tries every way on. `seen` has the extras of all the cells that
    /// were looked at on the way here, entered or not, as Sudoku Explainer has it.
    fn enter(
        &mut self,
        cell: usize,
        via: Option<Unit>,
        with_extras: u32,
        mut seen: u32,
    ) -> Result<(), Stop> {
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_PER_CHECK) {
            self.budget.check()?;
        }
        let (grid, parity) = (self.grid, self.path.len() % 2);
        let address = &grid.layout.addresses[cell];
        self.path.push(cell);
        self.by_parity[parity] ^= address.set;
        for (house, _) in address.own().into_iter().filter(|(house, _)| Some(house.unit()) != via) {
            let places = digits(self.pair)
                .fold(u32::MAX, |both, digit| both & grid.places_for(house, digit));
            for next in grid.cells_at(house, places) {
                if next == self.path[0]
                    && self.path.len() >= 4
                    && self.by_parity[0] == self.by_parity[1]
                {
                    self.close();
                }
                if self.path.contains(&next) {
                    continue;
                }
                let extras = grid.candidates(next) & !self.pair;
                seen |= extras;
                let may_enter =
                    extras == 0 || seen.is_power_of_two() || with_extras < MOST_WITH_EXTRAS;
                if may_enter && self.by_parity[1 - parity] & grid.layout.addresses[next].set == 0 {
                    self.enter(
                        next,
                        Some(house.unit()),
                        with_extras + u32::from(extras != 0),
                        seen,
                    )?;
                }
            }
        }
        self.by_parity[parity] ^= address.set;
        self.path.pop();
        Ok(())
    }

    /// Tries each type of deduction on the path, which is a loop.
    fn close(&mut self) {
        let (grid, pair) = (self.grid, self.pair);
        let cells: Vec<_> =
            self.path.iter().copied().filter(|&cell| grid.candidates(cell) != pair).collect();
        let extras = cells.iter().fold(0, |all, &cell| all | grid.candidates(cell)) & !pair;
        if let [cell] = cells[..] {
            return self.offer(1, 0, Escape::OneCell, grid.within(cell, pair).collect());
        }
        if extras.is_power_of_two() {
            let removals = digits(extras).flat_map(|digit| grid.seeing_all(&cells, digit));
            self.offer(2, 0, Escape::OneDigit, removals.collect());
        }
        let [first, second] = cells[..] else { return };
        if !extras.is_power_of_two() {
            self.try_subsets(first, second, extras);
        }
        let locked = digits(pair).find_map(|digit| {
            let mut shared = grid.layout.shared(&cells);
            Some((shared.find(|&(house, own)| grid.places_for(house, digit) == own)?, digit))
        });
        if let Some(((house, own), digit)) = locked {
            self.offer(
                4,
                0,
                Escape::Locked { house, digit },
                grid.among(house, own, pair & !bit(digit)).collect(),
            );
        }
    }

    fn try_subsets(&mut self, first: usize, second: usize, extras: u32) {
        let grid = self.grid;
        let in_both = grid.candidates(first) & grid.candidates(second) & extras;
        for size in extras.count_ones()..=LARGEST_SUBSET {
            for (house, own) in grid.layout.shared(&[first, second]) {
                let blanks = grid.missing(house).count_ones();
                if 2 * size <= blanks
                    && let Some((escape, removals)) =
                        naked_escape(grid, (house, own), extras, in_both, size)
                {
                    self.offer(3, size - 1, escape, removals);
                }
                if 2 * size < blanks
                    && let Some((escape, removals)) = self.hidden_escape((house, own), extras, size)
                {
                    self.offer(3, size - 2, escape, removals);
                }
            }
        }
    }

    /// The first hidden subset of `size` digits, the pair among them, in which the two cells at
    /// `own` count as one.
    fn hidden_escape(
        &self,
        (house, own): (House, u32),
        extras: u32,
        size: u32,
    ) -> Option<(Escape, Vec<Candidate>)> {
        let (grid, pair) = (self.grid, self.pair);
        let places = digits(pair).fold(0, |all, digit| all | grid.places_for(house, digit));
        let removals =
            |chosen: u32, positions: u32| grid.among(house, positions & !own, !(chosen | pair));
        let (tuples, options) = (
            Tuples { sets: grid.places(house), size: size + 1 },
            grid.missing(house) & !pair & !extras,
        );
        let (chosen, positions) =
            tuples.lowest(options, size - 2, places, |chosen, positions| {
                removals(chosen, positions).next().is_some()
            })?;
        let escape = Escape::Hidden { house, positions: positions & !own, digits: chosen | pair };
        Some((escape, removals(chosen, positions).collect()))
    }

    fn offer(&mut self, kind: u8, added_tenths: u32, escape: Escape, removals: Vec<Candidate>) {
        let (technique, tenths) = match self.path.len() {
            4 => (Technique::UniqueRectangle, 45),
            6 => (Technique::UniqueLoop, 46),
            8 => (Technique::UniqueLoop, 47),
            _ => (Technique::UniqueLoop, 50),
        };
        let rank = (tenths + added_tenths as u8, kind);
        if removals.is_empty() || self.best.as_ref().is_some_and(|(best, _)| *best <= rank) {
            return;
        }
        let extras =
            self.path.iter().flat_map(|&cell| self.grid.within(cell, !self.pair)).collect();
        let finding = Finding::Deadly(Deadly { pair: Some(self.pair), extras, escape });
        let deduction =
            Deduction::removing(technique, rank.0, finding, self.path.clone(), removals);
        self.best = deduction.map(|deduction| (rank, deduction));
    }
}
