//! Works through a board one deduction at a time.

use std::sync::Arc;

use super::{
    Candidate, Deduction, Finding, Grid, Pattern, Technique, find,
    rules::{Narrowing, Reader, Rulebook},
};
use crate::{
    board::{Board, Rules, Shape},
    puzzle::layout::Layout,
    solver::{Budget, Stop},
};

/// What a player knows of a board before looking at its digits.
#[derive(Clone)]
pub(in crate::puzzle) struct Setting {
    pub layout: Arc<Layout>,
    pub rulebook: Option<Arc<Rulebook>>,
}

impl Setting {
    pub fn new(shape: Shape, rules: Option<&Rules>) -> Self {
        match rules.map(Rulebook::new) {
            Some(book) => Self { layout: Arc::clone(&book.layout), rulebook: Some(Arc::new(book)) },
            None => Self { layout: Layout::of(shape), rulebook: None },
        }
    }

    /// More than the setting of a board takes, with its players.
    pub fn bytes(board: Board<'_>) -> usize {
        board.rules.map_or(0, |rules| (512 << 10) + 256 * rules.bytes())
    }
}

pub(in crate::puzzle) enum Move {
    Pattern(Pattern),
    Narrowing(Box<Narrowing>),
}

#[derive(Clone)]
pub(in crate::puzzle) struct Player {
    grid: Grid,
    /// For each technique, the houses that have changed since it last found nothing in them.
    unchecked: [u128; Technique::RATED.len()],
    removals: Vec<Candidate>,
    pub(super) reader: Option<Box<Reader>>,
}

impl Player {
    pub fn new(setting: &Setting, board: Board<'_>) -> Self {
        Self {
            grid: Grid::on(&setting.layout, board),
            unchecked: Default::default(),
            removals: Vec::new(),
            reader: setting.rulebook.as_ref().map(|book| Box::new(Reader::new(book))),
        }
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The first use of the easiest technique that helps, up to the `hardest`. It depends on the
    /// candidates alone, not on the steps that led to them. Only rules take anything of the budget.
    #[inline]
    pub fn find(
        &mut self,
        hardest: Technique,
        budget: &mut Budget<'_>,
    ) -> Result<Option<(Technique, Move)>, Stop> {
        // Most steps are naked singles, which need none of the bookkeeping below.
        if let Some(pattern) = find::naked_single(&self.grid) {
            return Ok(Some((Technique::NakedSingle, Move::Pattern(pattern))));
        }
        if self.grid.is_solved() {
            return Ok(None);
        }
        let changed = self.grid.take_changed();
        self.unchecked.iter_mut().for_each(|houses| *houses |= changed);
        if let Some(reader) = &mut self.reader {
            reader.catch_up(&self.grid);
        }
        for &technique in &Technique::RATED[1..=hardest as usize] {
            let mut first = None;
            find::offer(
                &self.grid,
                technique,
                &mut self.unchecked[technique as usize],
                &mut |it| {
                    first = Some(it);
                    true
                },
            );
            if let Some(pattern) = first {
                return Ok(Some((technique, Move::Pattern(pattern))));
            }
            if let Some(reader) = &mut self.reader
                && let Some(narrowing) = reader.find(technique, &self.grid, budget)?
            {
                return Ok(Some((technique, Move::Narrowing(narrowing))));
            }
        }
        Ok(None)
    }

    /// The same on a grid that may have no solution. The rules come before every single, so that
    /// no digit is placed that breaks one.
    pub(super) fn find_warily(
        &mut self,
        hardest: Technique,
        budget: &mut Budget<'_>,
    ) -> Result<Option<(Technique, Move)>, Stop> {
        if let Some(reader) = &mut self.reader {
            reader.catch_up(&self.grid);
            if let Some(narrowing) = reader.find(Technique::Rule, &self.grid, budget)? {
                return Ok(Some((Technique::Rule, Move::Narrowing(narrowing))));
            }
        }
        self.find(hardest, budget)
    }

    #[inline]
    pub fn apply(&mut self, found: &Move) {
        let removals = match found {
            Move::Narrowing(narrowing) => &narrowing.removals,
            Move::Pattern(pattern) => {
                if let Some(candidate) = pattern.placement() {
                    return self.grid.place(candidate);
                }
                self.removals.clear();
                pattern.removals(&self.grid, &mut self.removals);
                &self.removals
            }
        };
        removals.iter().for_each(|&candidate| self.grid.remove(candidate));
    }

    /// A move that has not been made yet, with what it does.
    pub fn deduction(&self, technique: Technique, found: Move) -> Deduction {
        let narrowing = match found {
            Move::Pattern(pattern) => return Deduction::of_pattern(&self.grid, technique, pattern),
            Move::Narrowing(narrowing) => *narrowing,
        };
        let Narrowing { source, reads, removals } = narrowing;
        let cells: Vec<_> = reads.iter().map(usize::from).collect();
        let before = (0..self.grid.shape().cells()).map(|cell| self.grid.options(cell)).collect();
        let finding = Finding::Rules { source, before, is_whole: true };
        Deduction { technique, tenths: 0, finding, cells, placement: None, removals }
    }

    pub fn follow(&mut self, deduction: &Deduction) {
        deduction.apply(&mut self.grid);
    }

    pub(super) fn place(&mut self, candidate: Candidate) {
        self.grid.place(candidate);
    }
}
