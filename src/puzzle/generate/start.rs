//! The beginning of each attempt: a full grid, with the regions or the cages of its style.

use std::sync::Arc;

use super::{
    Recipe, Style,
    draft::{Base, Draft},
    jigsaw, killer,
    ruled::Grids,
    solution::random_solution,
};
use crate::{
    puzzle::{logic::Setting, random::Random},
    solver::{Budget, Solver, Stop},
};

/// The search nodes for a first grid under a recipe's rules.
const FIRST_RECURSIONS: u64 = 1_000_000;

/// The same for a layout of regions, for each cell. Many have no grid, and another is soon drawn.
const LAYOUT_RECURSIONS_PER_CELL: u64 = 2;
const LAYOUTS_PER_ATTEMPT: usize = 16;

pub(super) struct Starter<'a> {
    solver: &'a Solver,
    recipe: &'a Recipe,
    orbits: Vec<Vec<usize>>,
    setting: Setting,
    /// If the recipe has rules and boxes.
    grids: Option<Grids<'a>>,
}

impl<'a> Starter<'a> {
    /// None, if no grid that keeps the recipe's rules is found.
    pub fn new(
        solver: &'a Solver,
        recipe: &'a Recipe,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Self>, Stop> {
        let mut grids = None;
        if let Some(rules) = recipe.rules.as_ref().filter(|_| recipe.style != Style::Jigsaw) {
            grids = Grids::new(solver, rules.clone(), FIRST_RECURSIONS, budget)?;
            if grids.is_none() {
                return Ok(None);
            }
        }
        let setting = Setting::new(recipe.shape, recipe.rules.as_ref());
        let orbits = recipe.symmetry.orbits(recipe.shape);
        Ok(Some(Self { solver, recipe, orbits, setting, grids }))
    }

    /// None, if the attempt has failed already.
    pub fn draft(
        &self,
        mut random: Random,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Draft<'_>>, Stop> {
        let base = match self.recipe.style {
            Style::Classic => Some(self.with_boxes(&mut random, budget)?),
            Style::Jigsaw => self.with_regions(&mut random, budget)?,
            Style::Killer => {
                let base = self.with_boxes(&mut random, budget)?;
                return killer::draft(self.solver, self.recipe, base.solution, random, budget);
            }
        };
        Ok(base.map(|base| Draft::new(self.recipe, base, &self.orbits, random)))
    }

    fn with_boxes(&self, random: &mut Random, budget: &mut Budget<'_>) -> Result<Base, Stop> {
        let solution = match &self.grids {
            Some(grids) => grids.random(3 * self.recipe.shape.side() / 2, random, budget)?,
            None => random_solution(self.recipe.shape, random),
        };
        let rules = self.grids.as_ref().map(|grids| Arc::clone(&grids.rules));
        Ok(Base { solution, rules, setting: self.setting.clone() })
    }

    fn with_regions(
        &self,
        random: &mut Random,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Base>, Stop> {
        let shape = self.recipe.shape;
        let recursions = LAYOUT_RECURSIONS_PER_CELL * shape.cells() as u64;
        for _ in 0..LAYOUTS_PER_ATTEMPT {
            let rules =
                self.recipe.whole_board_rules().with_regions(jigsaw::regions(shape.side(), random));
            if let Some(grids) = Grids::new(self.solver, rules, recursions, budget)? {
                let solution = grids.random(shape.side() / 2, random, budget)?;
                let setting = Setting::new(shape, Some(&grids.rules));
                return Ok(Some(Base { solution, rules: Some(grids.rules), setting }));
            }
        }
        Ok(None)
    }
}
