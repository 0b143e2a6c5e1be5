//! One attempt at a puzzle: a full grid that loses its clues in a random order.
//!
//! A clue can go when no solution has another digit in its cell. A clue that must stay now must
//! also stay once others have gone, so a single pass leaves a minimal puzzle. A draft that
//! aims at a count of clues stops there.

use std::sync::Arc;

use super::{Puzzle, Recipe};
use crate::{
    board::{Board, Boards, Rules, Shape, bit},
    puzzle::{
        Difficulty,
        layout::House,
        logic::{Grid, Player, Setting, members},
        random::Random,
        rating::{play, rate_in},
    },
    solver::{Budget, Stop},
};

/// A full grid, and the rules that it keeps.
pub(super) struct Base {
    pub solution: Vec<u8>,
    pub rules: Option<Arc<Rules>>,
    pub setting: Setting,
}

pub(super) struct Draft<'a> {
    setting: Setting,
    rules: Option<Arc<Rules>>,
    /// Once it is known of the finished puzzle.
    difficulty: Option<Difficulty>,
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
        Base { solution, rules, setting }: Base,
        orbits: &'a [Vec<usize>],
        mut random: Random,
    ) -> Self {
        let shape = recipe.shape;
        let mut orbits: Vec<_> = orbits.iter().map(Vec::as_slice).collect();
        random.shuffle(&mut orbits);
        let aim =
            recipe.clues.clone().map_or(0, |clues| *clues.start() + random.below(clues.count()));
        Self {
            setting,
            rules,
            difficulty: None,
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

    /// A finished draft whose rules need no clue.
    pub fn without_clues(recipe: &'a Recipe, base: Base, difficulty: Option<Difficulty>) -> Self {
        let cells = vec![0; base.solution.len()];
        Self { cells, difficulty, ..Self::new(recipe, base, &[], Random::new(&[])) }
    }

    fn board(&self) -> Board<'_> {
        Board { rules: self.rules.as_deref(), ..Board::new(self.recipe.shape, &self.cells) }
    }

    pub fn difficulty(&self, budget: &mut Budget<'_>) -> Result<Difficulty, Stop> {
        match self.difficulty {
            Some(known) => Ok(known),
            None => Ok(rate_in(&self.setting, self.board(), budget)?.difficulty),
        }
    }

    /// A finished draft as a puzzle, if it fits its recipe.
    pub fn into_puzzle(self, budget: &mut Budget<'_>) -> Result<Option<Puzzle>, Stop> {
        let (recipe, clues) = (self.recipe, self.board().clue_count() as usize);
        if recipe.clues.as_ref().is_some_and(|wanted| !wanted.contains(&clues)) {
            return Ok(None);
        }
        let is_rated = recipe.difficulty.is_some() || recipe.rates;
        let difficulty = is_rated.then(|| self.difficulty(budget)).transpose()?;
        if recipe.difficulty.is_some_and(|wanted| difficulty != Some(wanted)) {
            return Ok(None);
        }
        let Self { cells, solution, rules, .. } = self;
        let mut puzzle = Puzzle { cells, solution, rules, difficulty, score: None };
        Ok(recipe.admit_score(&mut puzzle, budget)?.then_some(puzzle))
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
                // Once the clue is back, the rest follows as it did before.
                let is_back = |grid: &Grid| grid.cells()[cell] != 0;
                let mut player = Player::new(&self.setting, self.board());
                play(&mut player, difficulty, is_back, budget)?;
                self.answer(is_back(player.grid()));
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
        let (digit, address) = (self.solution[cell], &self.setting.layout.addresses[cell]);
        self.cells[cell] ^= digit;
        self.marks[cell] ^= self.setting.layout.shape.all_digits() ^ bit(digit);
        for (house, position) in address.houses.into_iter().zip(address.positions) {
            self.clues[house.id()] ^= bit(digit);
            self.blanks[house.id()] ^= 1 << position;
        }
    }

    /// Whether the other clues give a blank cell's digit as a single that the recipe allows.
    fn is_single(&self, cell: usize) -> bool {
        let (digit, address) = (bit(self.solution[cell]), &self.setting.layout.addresses[cell]);
        let is_hidden = |(house, position): (House, u8)| {
            members(self.blanks[house.id()] ^ 1 << position)
                .all(|other| self.seen(self.setting.layout.cell(house, other)) & digit != 0)
        };
        self.seen(cell) | digit == self.setting.layout.shape.all_digits()
            || self.recipe.guide() != Some(Difficulty::Simple)
                && address.houses.into_iter().zip(address.positions).any(is_hidden)
    }

    /// The digits of the clues that a cell sees.
    fn seen(&self, cell: usize) -> u32 {
        let houses = self.setting.layout.addresses[cell].houses;
        houses.iter().fold(0, |seen, house| seen | self.clues[house.id()])
    }
}
