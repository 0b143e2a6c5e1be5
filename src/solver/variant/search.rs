//! Depth-first search on one board: a digit is tried in a cell, and then ruled out there.

use super::{
    grid::Grid,
    network::Network,
    propagation::{Halt, Propagation},
    scores::Scores,
    set::{Digits, lowest},
};
use crate::{
    board::Board,
    solver::{
        Options,
        tally::{End, Tally},
    },
};

/// The work of entering a node, in the units of a propagator's cost.
const NODE_COST: usize = 100;

pub(super) struct Search {
    propagation: Propagation,
    /// The guesses whose opposites are still to try. Each fills a cell, which bounds their number.
    guesses: Vec<Guess>,
    scores: Scores,
}

struct Guess {
    before: Grid,
    cell: u8,
    digit: Digits,
}

impl Search {
    /// Enters the root, unless the clues end the search there.
    pub fn new(
        model: &Network,
        board: Board<'_>,
        options: &Options,
        tally: &mut Tally,
    ) -> Result<Self, End> {
        tally.enter(options)?;
        let root = model.start.clone().and_then(|mut grid| {
            let mut cells = 0..board.cells.len();
            cells.try_for_each(|cell| grid.keep(cell as u8, board.allowed(cell) as Digits)).ok()?;
            Some(grid)
        });
        let Some(root) = root else {
            tally.stats.backtrack_count += 1;
            return Err(End::Exhausted);
        };
        let propagation = Propagation::new(model, root);
        Ok(Self { propagation, guesses: Vec::new(), scores: Scores::new(model) })
    }

    /// Searches until it ends, or `work` is spent.
    #[inline(always)]
    pub fn advance(
        &mut self,
        model: &Network,
        options: &Options,
        tally: &mut Tally,
        mut work: usize,
    ) -> Result<(), End> {
        loop {
            let halt = self.propagation.run(model, &mut work);
            let grid = &mut self.propagation.grid;
            work = work.saturating_sub(NODE_COST);
            match halt {
                Halt::Paused => return Ok(()),
                Halt::Dead(culprit) => {
                    tally.stats.backtrack_count += 1;
                    if let Some(position) = culprit {
                        self.scores.blame(model, grid, position);
                    }
                }
                Halt::Settled => match self.scores.choose(model, grid) {
                    Some((cell, digit)) => {
                        tally.enter(options)?;
                        self.guesses.push(Guess { before: grid.clone(), cell, digit });
                        tally.guess(self.guesses.len() as u32);
                        grid.set(cell, digit);
                        continue;
                    }
                    None => {
                        let cells = &grid.candidates()[..model.side * model.side];
                        let digits = cells.iter().map(|&digit| lowest(digit) as u8);
                        tally.solution(options, |kept| kept.extend(digits))?;
                    }
                },
            }
            let Guess { before, cell, digit } = self.guesses.last().ok_or(End::Exhausted)?;
            tally.enter(options)?;
            self.propagation.restore(before);
            self.propagation.grid.set(*cell, before[*cell] & !digit);
            self.guesses.truncate(self.guesses.len() - 1);
        }
    }
}
