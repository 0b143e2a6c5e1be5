//! Finds the first demand of a rulebook that narrows a grid.

use std::{ops::Range, sync::Arc};

use super::{Rulebook, Source};
use crate::{
    puzzle::logic::{Candidate, Grid, Technique},
    solver::{Budget, Dead, Equation, Reasoner, Set, Slate, Stop},
};

/// In cells visited: well under a millisecond.
const WORK_PER_CHECK: usize = 10_000;

pub(in crate::puzzle) struct Narrowing {
    pub source: Source,
    pub reads: Set,
    /// In reading order.
    pub removals: Vec<Candidate>,
}

#[derive(Clone)]
pub(in crate::puzzle::logic) struct Reader {
    pub book: Arc<Rulebook>,
    slate: Slate,
    stated: Vec<Standing>,
    /// For each area and each trade, whether it has changed since nothing was found in it.
    unchecked_areas: Vec<bool>,
    unchecked_trades: Vec<bool>,
    work: usize,
}

/// What is known of a stated demand since its cells last changed.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Unchecked,
    /// It narrows none of its own cells, but may narrow others.
    Pointing,
    Spent,
}

impl Reader {
    pub fn new(book: &Arc<Rulebook>) -> Self {
        Self {
            slate: book.reasoner.slate(),
            stated: vec![Standing::Unchecked; book.reasoner.stated.len()],
            unchecked_areas: vec![true; book.areas.len()],
            unchecked_trades: vec![true; book.trades.len()],
            work: 0,
            book: Arc::clone(book),
        }
    }

    /// Takes note of what the grid has lost.
    pub fn catch_up(&mut self, grid: &Grid) {
        let mut changed = Set::EMPTY;
        for cell in 0..grid.shape().cells() {
            let options = grid.options(cell);
            if options != self.slate.get(cell as u8) && options != 0 {
                self.slate.narrow(cell as u8, options);
                changed.insert(cell as u8);
            }
        }
        let is_touched = |cells: Set| !(cells & changed).is_empty();
        for (standing, stated) in self.stated.iter_mut().zip(&self.book.reasoner.stated) {
            if is_touched(stated.demand.reads) {
                *standing = Standing::Unchecked;
            }
        }
        for (unchecked, area) in self.unchecked_areas.iter_mut().zip(&self.book.areas) {
            *unchecked |= is_touched(area.reach);
        }
        for (unchecked, trade) in self.unchecked_trades.iter_mut().zip(&self.book.trades) {
            *unchecked |= is_touched(trade.demand.reads);
        }
    }

    pub fn find(
        &mut self,
        technique: Technique,
        grid: &Grid,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Box<Narrowing>>, Stop> {
        let (first_band, areas) = (self.book.first_band, self.book.areas.len());
        match technique {
            Technique::Rule => self.in_stated(Standing::Unchecked, grid, budget),
            Technique::RulePointing => self.in_stated(Standing::Pointing, grid, budget),
            Technique::UnitSum => self.in_areas(0..first_band, grid, budget),
            Technique::BandSum => self.in_areas(first_band..areas, grid, budget),
            Technique::RegionTrade => self.in_trades(grid, budget),
            _ => Ok(None),
        }
    }

    fn in_stated(
        &mut self,
        wanted: Standing,
        grid: &Grid,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Box<Narrowing>>, Stop> {
        for index in 0..self.stated.len() {
            if self.stated[index] != wanted {
                continue;
            }
            let source = Source::Stated(index);
            let after = self.apply(&source, budget)?;
            let (_, own) = self.book.cells_of(&source);
            let within = if wanted == Standing::Pointing { Set::below(256) } else { own };
            if let Some(narrowing) = self.narrowing(source, &after, within, grid) {
                return Ok(Some(narrowing));
            }
            let points = after.is_ok_and(|after| !(after.changed() - within).is_empty());
            self.stated[index] = if points { Standing::Pointing } else { Standing::Spent };
        }
        Ok(None)
    }

    fn in_areas(
        &mut self,
        areas: Range<usize>,
        grid: &Grid,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Box<Narrowing>>, Stop> {
        let open = |sum| Reasoner::open_part(sum, &self.slate);
        let is_left = |sum: &Equation| !sum.added.is_empty();
        let pieces: Vec<_> = self.book.reasoner.totals.iter().map(open).filter(is_left).collect();
        let mut sums = Vec::new();
        for area in areas.filter(|&area| self.unchecked_areas[area]) {
            let whole = Reasoner::open_part(&self.book.areas[area].whole, &self.slate);
            sums.extend(Reasoner::remainders(&whole, &pieces).map(|sum| (area, sum)));
            self.work += pieces.len();
        }
        // A player looks for the fewest cells.
        sums.sort_by_key(|(_, sum)| (sum.added | sum.subtracted).len());
        for (position, &(area, sum)) in sums.iter().enumerate() {
            self.unchecked_areas[area] = false;
            if let Some(found) = self.in_own_cells(Source::Remainder { area, sum }, grid, budget)? {
                sums[position..].iter().for_each(|&(area, _)| self.unchecked_areas[area] = true);
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn in_trades(
        &mut self,
        grid: &Grid,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Box<Narrowing>>, Stop> {
        for trade in 0..self.unchecked_trades.len() {
            if self.unchecked_trades[trade]
                && let Some(found) = self.in_own_cells(Source::Trade(trade), grid, budget)?
            {
                return Ok(Some(found));
            }
            self.unchecked_trades[trade] = false;
        }
        Ok(None)
    }

    fn in_own_cells(
        &mut self,
        source: Source,
        grid: &Grid,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Box<Narrowing>>, Stop> {
        let after = self.apply(&source, budget)?;
        Ok(self.narrowing(source, &after, self.book.cells_of(&source).1, grid))
    }

    fn apply(
        &mut self,
        source: &Source,
        budget: &mut Budget<'_>,
    ) -> Result<Result<Slate, Dead>, Stop> {
        if self.work >= WORK_PER_CHECK {
            self.work = 0;
            budget.check()?;
        }
        Ok(self.book.apply(source, &self.slate, &mut self.work))
    }

    /// What a demand takes from some cells, if anything. One that cannot be met empties a cell.
    fn narrowing(
        &self,
        source: Source,
        after: &Result<Slate, Dead>,
        within: Set,
        grid: &Grid,
    ) -> Option<Box<Narrowing>> {
        let (reads, own) = self.book.cells_of(&source);
        let removals: Vec<_> = match after {
            Ok(after) => {
                let cells = (after.changed() & within).iter();
                cells.flat_map(|cell| grid.within(cell.into(), !after.get(cell))).collect()
            }
            Err(Dead) => {
                let open = own.iter().map(usize::from).filter(|&cell| grid.candidates(cell) != 0);
                let cell = open.min_by_key(|&cell| grid.candidates(cell).count_ones())?;
                grid.within(cell, u32::MAX).collect()
            }
        };
        (!removals.is_empty()).then(|| Box::new(Narrowing { source, reads, removals }))
    }
}
