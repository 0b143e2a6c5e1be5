//! The bivalue universal grave: a grid in which every cell has two candidates, and every digit two
//! places in each house, has no solution or more than one.

use super::{Deadly, Escape, naked_escape};
use crate::{
    board::{bit, digits},
    puzzle::logic::{Candidate, Deduction, Finding, Grid, House, Technique},
};

/// The largest subset that a grave's extras may be part of.
const LARGEST_SUBSET: u32 = 6;

pub(in crate::puzzle::logic) fn grave(grid: &Grid) -> Option<Deduction> {
    let extras = extras(grid)?;
    let mut cells: Vec<_> = extras.iter().map(|extra| extra.cell).collect();
    cells.dedup();
    let extras_of =
        |cell| extras.iter().filter(|it| it.cell == cell).fold(0, |set, it| set | bit(it.digit));
    let all_extras = cells.iter().fold(0, |set, &cell| set | extras_of(cell));
    let conclude = |tenths, escape, removals| {
        let finding = Finding::Deadly(Deadly { pair: None, extras: extras.clone(), escape });
        Deduction::removing(Technique::Grave, tenths, finding, cells.clone(), removals)
    };
    if let [cell] = cells[..] {
        return conclude(56, Escape::OneCell, grid.within(cell, !all_extras).collect());
    }
    let one_digit = || {
        let digit = digits(all_extras).next().filter(|_| all_extras.is_power_of_two())?;
        conclude(57, Escape::OneDigit, grid.seeing_all(&cells, digit).collect())
    };
    let locked = || {
        let [first, second] = cells[..] else { return None };
        let (house, _) = grid.layout.shared(&cells).next()?;
        let common = grid.candidates(first) & grid.candidates(second) & !all_extras;
        let digit = digits(common).next().filter(|_| common.is_power_of_two())?;
        let removals =
            cells.iter().flat_map(|&cell| grid.within(cell, !(common | extras_of(cell))));
        conclude(57, Escape::Locked { house, digit }, removals.collect())
    };
    let subset = || {
        grid.layout.shared(&cells).filter(|_| !all_extras.is_power_of_two()).find_map(|shared| {
            (2..=LARGEST_SUBSET).find_map(|size| {
                let (escape, removals) = naked_escape(grid, shared, all_extras, 0, size)?;
                conclude(56 + size as u8, escape, removals)
            })
        })
    };
    one_digit().or_else(locked).or_else(subset)
}

/// The candidates without which the grid is a grave, in reading order, if they are plain to see.
fn extras(grid: &Grid) -> Option<Vec<Candidate>> {
    let houses = || grid.shape().units().map(|(unit, index)| House::new(unit, index));
    let uneven =
        |grid: &Grid, house, digit| !matches!(grid.places_for(house, digit).count_ones(), 0 | 2);
    let mut extras = Vec::new();
    for house in houses() {
        for digit in digits(grid.missing(house)).filter(|&digit| uneven(grid, house, digit)) {
            let mut crowded =
                grid.cells_for(house, digit).filter(|&cell| grid.candidates(cell).count_ones() > 2);
            if let (cell, None) = (crowded.next()?, crowded.next()) {
                extras.push(Candidate { cell, digit });
            }
        }
    }
    extras.sort_unstable();
    extras.dedup();

    let mut bare = grid.clone();
    extras.iter().for_each(|&extra| bare.remove(extra));
    let is_bivalue = |cell| bare.cells()[cell] != 0 || bare.candidates(cell).count_ones() == 2;
    let is_even = |house| digits(bare.missing(house)).all(|digit| !uneven(&bare, house, digit));
    let is_grave = (0..grid.shape().cells()).all(is_bivalue) && houses().all(is_even);
    (is_grave && !extras.is_empty()).then_some(extras)
}
