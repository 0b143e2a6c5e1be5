//! Where to branch: the question with the most recent conflicts for each of its answers.
//!
//! A question is which digit a cell holds, or where a house holds a digit. Only the four
//! operations that IEEE 754 defines exactly are used, so every processor makes the same choices.

use super::{
    grid::Grid,
    network::Network,
    set::{Digits, bits},
};

/// The conflicts that a link counts for before any is met, and those that a propagator shares out.
const LINK_PRIOR: f32 = 3.0;
const PROPAGATOR_PRIOR: f32 = 40.0;
/// A digit with no place in a house counts for this many conflicts.
const HOUSE_WEIGHT: f32 = 2.0;
/// A conflict in an implied sum counts for this many. Its few cells tie whole bands together, so
/// settling them first splits the board.
const IMPLIED_WEIGHT: f32 = 10.0;
/// Each conflict counts for this much more than the one before.
const GROWTH: f32 = 1.0003;
/// Taken off the number of a question's answers, to favour those with two.
const DISCOUNT: f32 = 0.8;
/// Keeps the scores far from overflow.
const RESCALE_AT: f32 = 1e12;

pub(super) struct Scores {
    cells: [f32; 256],
    /// For each house and digit, the times that the digit had no place there.
    houses: Vec<[f32; 16]>,
    /// What the next conflict counts for. It grows, so that older ones fade.
    weight: f32,
}

impl Scores {
    /// Before any conflict, cells in many small constraints come first.
    pub fn new(model: &Network) -> Self {
        let mut cells = [1.0; 256];
        for (score, links) in cells.iter_mut().zip(&model.links) {
            *score += links.len() as f32 * LINK_PRIOR;
        }
        for propagator in &model.propagators[model.houses.len()..] {
            let share = PROPAGATOR_PRIOR / propagator.cells().len() as f32;
            for &cell in propagator.cells() {
                cells[usize::from(cell)] += share;
            }
        }
        Self { cells, houses: vec![[0.0; _]; model.houses.len()], weight: 1.0 }
    }

    /// Shares a conflict among the cells of the propagator that met it.
    pub fn blame(&mut self, model: &Network, grid: &Grid, position: usize) {
        let cells = model.propagators[position].cells();
        let conflicts = if model.implied_sums.contains(&position) { IMPLIED_WEIGHT } else { 1.0 };
        let share = self.weight / cells.len() as f32 * conflicts;
        for &cell in cells {
            self.cells[usize::from(cell)] += share;
        }
        if let Some(house) = self.houses.get_mut(position) {
            for bit in bits(model.all & !grid.union(cells)) {
                house[bit] += self.weight * HOUSE_WEIGHT;
            }
        }
        self.weight *= GROWTH;
        if self.weight > RESCALE_AT {
            for score in self.cells.iter_mut().chain(self.houses.as_flattened_mut()) {
                *score = (*score / self.weight).max(1.0 / RESCALE_AT);
            }
            self.weight = 1.0;
        }
    }

    /// A cell and a digit to try in it, unless every cell is filled.
    #[inline(always)]
    pub fn choose(&self, model: &Network, grid: &Grid) -> Option<(u8, Digits)> {
        let mut merits = [0; 256];
        let cells = (model.side * model.side).next_multiple_of(16);
        let merits = &mut merits[..cells];
        for ((merit, score), digits) in merits.iter_mut().zip(&self.cells).zip(grid.candidates()) {
            let answers = digits.count_ones();
            // The bits of positive numbers sort as the numbers do.
            *merit = if answers > 1 { (score / (answers as f32 - DISCOUNT)).to_bits() } else { 0 };
        }
        let best = merits.iter().copied().max().filter(|&best| best != 0)?;
        let cell = merits.iter().position(|&merit| merit == best)? as u8;
        let mut choice = (cell, 1 << grid[cell].trailing_zeros());

        let mut best = f32::from_bits(best);
        for (scores, &house) in self.houses.iter().zip(&model.houses) {
            let floor = best * (2.0 - DISCOUNT);
            let promising = (0..16).fold(0, |set, bit| set | u16::from(scores[bit] > floor) << bit);
            for bit in bits(promising) {
                let places = house & grid.places[bit];
                let merit = scores[bit] / (places.len() as f32 - DISCOUNT);
                if places.len() > 1 && merit > best {
                    let cell = places
                        .iter()
                        .max_by_key(|&cell| self.cells[usize::from(cell)].to_bits())?;
                    (best, choice) = (merit, (cell, 1 << bit));
                }
            }
        }
        Some(choice)
    }
}
