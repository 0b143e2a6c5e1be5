//! Random full grids that keep some rules.
//!
//! The solver finds one grid. Random cells are then offered random digits, and each offer that some
//! grid can take up is kept. Offers are made many at a time, and fewer after each refusal.

use std::{sync::Arc, time::Duration};

use crate::{
    board::{Board, Boards, Rules, bit},
    puzzle::random::Random,
    solver::{Budget, Options, Solver, Stop},
};

/// The search nodes to take up some offers, for each cell of the board.
const OFFER_RECURSIONS_PER_CELL: u64 = 4;

pub(super) struct Grids<'a> {
    solver: &'a Solver,
    pub rules: Arc<Rules>,
    first: Vec<u8>,
}

impl<'a> Grids<'a> {
    /// None, if no grid that keeps the rules is found in so many search nodes.
    pub fn new(
        solver: &'a Solver,
        rules: Rules,
        recursions: u64,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Self>, Stop> {
        let empty = Self { solver, first: vec![0; rules.shape().cells()], rules: Arc::new(rules) };
        let first = empty.complete(&empty.first, recursions, budget)?;
        Ok(first.map(|first| Self { first, ..empty }))
    }

    pub fn random(
        &self,
        offers: usize,
        random: &mut Random,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<u8>, Stop> {
        let count = self.first.len();
        let (mut grid, mut clues) = (self.first.clone(), vec![0; count]);
        let mut cells: Vec<_> = (0..count).collect();
        random.shuffle(&mut cells);
        let (mut rest, mut at_once) = (&cells[..offers], offers);
        while !rest.is_empty() {
            let (offered, later) = rest.split_at(at_once.min(rest.len()));
            for &cell in offered {
                clues[cell] = self.unseen_digit(&clues, cell, random);
            }
            match self.complete(&clues, OFFER_RECURSIONS_PER_CELL * count as u64, budget)? {
                Some(found) => (grid, rest) = (found, later),
                None if offered.len() == 1 => (clues[offered[0]], rest) = (grid[offered[0]], later),
                None => {
                    offered.iter().for_each(|&cell| clues[cell] = 0);
                    at_once = offered.len() / 2;
                }
            }
        }
        Ok(grid)
    }

    /// A digit that no clue in the cell's row, column or region has, or else a blank.
    fn unseen_digit(&self, clues: &[u8], cell: usize, random: &mut Random) -> u8 {
        let board = self.board(clues);
        let own = board.units_of(cell);
        let sees = |other: &usize| board.units_of(*other).iter().zip(own).any(|(a, b)| *a == b);
        let seen = (0..clues.len()).filter(|&other| clues[other] != 0).filter(sees);
        match seen.fold(board.shape.all_digits(), |unseen, other| unseen & !bit(clues[other])) {
            0 => 0,
            unseen => random.member(unseen) as u8 + 1,
        }
    }

    fn board<'b>(&'b self, clues: &'b [u8]) -> Board<'b> {
        Board { rules: Some(&self.rules), ..Board::new(self.rules.shape(), clues) }
    }

    fn complete(
        &self,
        clues: &[u8],
        max_recursions: u64,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Vec<u8>>, Stop> {
        let options = Options {
            solution_limit: 1,
            max_recursions,
            timeout: Duration::MAX,
            ..Options::DEFAULT
        };
        let mut boards = Boards::new();
        boards.push(self.board(clues));
        let answers = self.solver.solve_within(&boards, &options, budget)?;
        Ok(answers.kept_solutions(0).next().map(Vec::from))
    }
}
