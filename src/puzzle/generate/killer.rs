//! One attempt at a killer: cages are cut anew where they leave the grid in doubt, until they do not.

use std::{sync::Arc, time::Duration};

use super::{
    Recipe,
    cages::{Cutter, Taste},
    draft::{Base, Draft},
    patch::any_of,
};
use crate::{
    board::{Board, Boards, Rules},
    puzzle::{
        Difficulty,
        logic::{Grid, Player, Setting},
        random::Random,
        rating::play,
    },
    solver::{Budget, Options, Outcome, Set, Solver, Stop},
};

/// The times that an attempt cuts some cages anew.
const RECUTS: usize = 40;

/// Cages that take more search nodes than this are too loose to be worth finishing.
const MAX_RECURSIONS: u64 = 2_000;

/// What some cages leave in doubt.
struct Doubt {
    /// None, if they have one solution.
    cells: Set,
    /// If a player has judged them.
    played: Option<(Setting, Difficulty)>,
}

pub(super) fn draft<'a>(
    solver: &Solver,
    recipe: &'a Recipe,
    solution: Vec<u8>,
    random: Random,
    budget: &mut Budget<'_>,
) -> Result<Option<Draft<'a>>, Stop> {
    let taste = Taste::of(recipe.difficulty);
    let mut cutter = Cutter::new(&solution, taste, random);
    let (mut cages, mut in_doubt) = (Vec::new(), Set::below(solution.len()));
    cutter.cover(&mut cages, in_doubt);
    let mut proposed = cages.clone();
    for _ in 0..RECUTS {
        budget.check()?;
        let lone = proposed.iter().find(|cage| cage.len() == 1 && !taste.allows_lone_cells());
        if let Some(cell) = lone.and_then(|cage| cage.iter().next()) {
            proposed = cutter.recut(&proposed, cell);
            continue;
        }
        let rules = cutter.state(&proposed, recipe.whole_board_rules());
        let Doubt { cells, played } = match recipe.guide() {
            Some(difficulty) => doubt_of_player(&rules, difficulty, budget)?,
            None => doubt_of_solver(solver, &rules, budget)?,
        };
        if cells.is_empty() {
            let (setting, difficulty) = played.unzip();
            let setting = setting.unwrap_or_else(|| Setting::new(recipe.shape, Some(&rules)));
            let base = Base { solution, rules: Some(Arc::new(rules)), setting };
            return Ok(Some(Draft::without_clues(recipe, base, difficulty)));
        }
        // One pair of solutions says little of how many there are, so only a player's doubt compares.
        if played.is_none() || cells.len() <= in_doubt.len() {
            (cages, in_doubt) = (proposed, cells);
        }
        let cell = any_of(in_doubt, &mut cutter.random).unwrap_or_default();
        proposed = cutter.recut(&cages, cell);
    }
    Ok(None)
}

/// The cells that the techniques of a difficulty leave blank.
fn doubt_of_player(
    rules: &Rules,
    difficulty: Difficulty,
    budget: &mut Budget<'_>,
) -> Result<Doubt, Stop> {
    let (shape, blank) = (rules.shape(), vec![0; rules.shape().cells()]);
    let setting = Setting::new(shape, Some(rules));
    let mut player = Player::new(&setting, Board::new(shape, &blank));
    let rating = play(&mut player, difficulty, Grid::is_solved, budget)?;
    let cells = (0..=u8::MAX).zip(player.grid().cells()).filter(|(_, digit)| **digit == 0);
    Ok(Doubt {
        cells: cells.map(|(cell, _)| cell).collect(),
        played: Some((setting, rating.difficulty)),
    })
}

/// The cells in which two solutions differ.
fn doubt_of_solver(solver: &Solver, rules: &Rules, budget: &mut Budget<'_>) -> Result<Doubt, Stop> {
    let (shape, blank) = (rules.shape(), vec![0; rules.shape().cells()]);
    let mut boards = Boards::new();
    boards.push(Board { rules: Some(rules), ..Board::new(shape, &blank) });
    let options = Options {
        extra_solution_limit: 1,
        max_recursions: MAX_RECURSIONS,
        timeout: Duration::MAX,
        ..Options::DEFAULT
    };
    let answers = solver.solve_within(&boards, &options, budget)?;
    let cells = match answers.outcomes[0] {
        Some(Outcome::Unique) => Set::EMPTY,
        Some(Outcome::Multiple) => {
            let pairs =
                (0..=u8::MAX).zip(answers.solution(0).iter().zip(answers.extra_solutions(0)));
            pairs.filter(|(_, (a, b))| a != b).map(|(cell, _)| cell).collect()
        }
        _ => Set::below(shape.cells()),
    };
    Ok(Doubt { cells, played: None })
}
