//! One attempt at a puzzle: a full grid that loses its clues in a random order.
//!
//! A clue can go when no solution has another digit in its cell. A clue that must stay now must
//! also stay once others have gone, so a single pass leaves a minimal puzzle. A draft that
//! aims at a count of clues stops there.

use super::Recipe;
use crate::{
    board::{Board, Boards, Shape, bit},
    puzzle::{
        Difficulty,
        layout::{House, Layout},
        logic::members,
        random::Random,
        rating::yields_to,
    },
    solver::{Budget, Stop},
};

pub(super) struct Draft<'a> {
    layout: &'static Layout,
    recipe: &'a Recipe,
    solution: Vec<u8>,
    cells: Vec<u8>,
    /// The clues as pencilmarks, which the solver does not stop to check for conflicts.
    marks: Vec<u32>,
    /// The groups of clues still to try; the last is under way.
    orbits: Vec<&'a [usize]>,
    /// How many clues of that group have been shown to be spare.
    spare: usize,
    /// How many more clues may go.
    surplus: usize,
    /// How many have been tried, and stay.
    kept: usize,
    /// For each house, the digits of its clues.
    clues: [u32; House::COUNT],
    /// For each house, the positions of its blanks.
    blanks: [u32; House::COUNT],
}

impl<'a> Draft<'a> {
    pub fn new(
        recipe: &'a Recipe,
        solution: Vec<u8>,
        orbits: &'a [Vec<usize>],
        mut random: Random,
    ) -> Self {
        let shape = recipe.shape;
        let mut orbits: Vec<_> = orbits.iter().map(Vec::as_slice).collect();
        random.shuffle(&mut orbits);
        let aim =
            recipe.clues.clone().map_or(0, |clues| *clues.start() + random.below(clues.count()));
        Self {
            layout: Layout::of(shape),
            recipe,
            surplus: shape.cells() - aim,
            kept: 0,
            cells: solution.clone(),
            marks: solution.iter().map(|&digit| bit(digit)).collect(),
            solution,
            orbits,
            spare: 0,
            clues: [shape.all_digits(); _],
            blanks: [0; _],
        }
    }

    pub fn board(&self) -> Board<'_> {
        self.recipe.board(&self.cells)
    }

    /// The clues, and the solution.
    pub fn into_cells(self) -> (Vec<u8>, Vec<u8>) {
        (self.cells, self.solution)
    }

    pub fn keeps_too_many(&self) -> bool {
        self.recipe.clues.as_ref().is_some_and(|clues| self.kept > *clues.end())
    }

    /// Goes on to the next clue that only a search can judge, and adds a board that has a solution
    /// if that clue must stay. Returns false when the puzzle is finished.
    pub fn ask(&mut self, questions: &mut Boards, budget: &mut Budget<'_>) -> Result<bool, Stop> {
        while let Some(orbit) = self.orbits.last() {
            if orbit.len() > self.surplus {
                self.orbits.pop();
                continue;
            }
            let cell = orbit[self.spare];
            self.toggle(cell);
            if self.is_single(cell) {
                self.answer(true);
            } else if let Some(difficulty) = self.recipe.guide() {
                self.answer(yields_to(difficulty, self.board()));
                budget.check()?;
            } else {
                self.marks[cell] ^= bit(self.solution[cell]);
                let cells = &[0; Shape::MAX_CELLS][..self.cells.len()];
                questions.push(Board { cells, marks: Some(&self.marks), ..self.board() });
                self.marks[cell] ^= bit(self.solution[cell]);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Settles the clue last taken out. If it must stay, so must its whole group.
    pub fn answer(&mut self, is_spare: bool) {
        let Some(&orbit) = self.orbits.last() else { return };
        self.spare += 1;
        if !is_spare {
            orbit[..self.spare].iter().for_each(|&cell| self.toggle(cell));
            self.kept += orbit.len();
        } else if self.spare == orbit.len() {
            self.surplus -= orbit.len();
        } else {
            return;
        }
        self.orbits.pop();
        self.spare = 0;
    }

    /// Takes a clue out, or puts it back.
    fn toggle(&mut self, cell: usize) {
        let (digit, address) = (self.solution[cell], &self.layout.addresses[cell]);
        self.cells[cell] ^= digit;
        self.marks[cell] ^= self.layout.shape.all_digits() ^ bit(digit);
        for (house, position) in address.houses.into_iter().zip(address.positions) {
            self.clues[house.id()] ^= bit(digit);
            self.blanks[house.id()] ^= 1 << position;
        }
    }

    /// Whether the other clues give a blank cell's digit as a single that the recipe allows.
    fn is_single(&self, cell: usize) -> bool {
        let (digit, address) = (bit(self.solution[cell]), &self.layout.addresses[cell]);
        let is_hidden = |(house, position): (House, u8)| {
            members(self.blanks[house.id()] ^ 1 << position)
                .all(|other| self.seen(self.layout.cell(house, other)) & digit != 0)
        };
        self.seen(cell) | digit == self.layout.shape.all_digits()
            || self.recipe.guide() != Some(Difficulty::Simple)
                && address.houses.into_iter().zip(address.positions).any(is_hidden)
    }

    /// The digits of the clues that a cell sees.
    fn seen(&self, cell: usize) -> u32 {
        let houses = self.layout.addresses[cell].houses;
        houses.iter().fold(0, |seen, house| seen | self.clues[house.id()])
    }
}
