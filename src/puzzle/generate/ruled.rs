//! Random full grids that keep some rules.
//!
//! The solver finds one grid. Random cells are then offered random digits, and each offer that some
//! grid can take up is kept.

use std::time::Duration;

use crate::{
    board::{Board, Boards, Rules},
    puzzle::random::Random,
    solver::{Budget, Options, Solver, Stop},
};

/// The search nodes for the first grid, and for each cell of the board to take up an offer.
const FIRST_RECURSIONS: u64 = 1_000_000;
const OFFER_RECURSIONS_PER_CELL: u64 = 20;

/// The offers for each digit of the board. Later ones would nearly all fail.
const OFFERS_PER_DIGIT: usize = 3;

pub(super) struct Grids<'a> {
    solver: &'a Solver,
    rules: &'a Rules,
    first: Vec<u8>,
}

impl<'a> Grids<'a> {
    /// None, if no grid that keeps the rules is found.
    pub fn new(
        solver: &'a Solver,
        rules: &'a Rules,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Self>, Stop> {
        let empty = Self { solver, rules, first: vec![0; rules.shape().cells()] };
        let first = empty.complete(&empty.first, FIRST_RECURSIONS, budget)?;
        Ok(first.map(|first| Self { first, ..empty }))
    }

    pub fn random(&self, random: &mut Random, budget: &mut Budget<'_>) -> Result<Vec<u8>, Stop> {
        let shape = self.rules.shape();
        let (mut grid, mut clues) = (self.first.clone(), vec![0; shape.cells()]);
        let mut cells: Vec<_> = (0..shape.cells()).collect();
        random.shuffle(&mut cells);
        for cell in cells.into_iter().take(OFFERS_PER_DIGIT * shape.side()) {
            clues[cell] = random.member(shape.all_digits()) as u8 + 1;
            let recursions = OFFER_RECURSIONS_PER_CELL * shape.cells() as u64;
            grid = self.complete(&clues, recursions, budget)?.unwrap_or(grid);
            clues[cell] = grid[cell];
        }
        Ok(grid)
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
        boards.push(Board { rules: Some(self.rules), ..Board::new(self.rules.shape(), clues) });
        let answers = self.solver.solve_within(&boards, &options, budget)?;
        Ok(answers.kept_solutions(0).next().map(Vec::from))
    }
}
