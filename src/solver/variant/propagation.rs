//! Follows up each loss of candidates, cheapest consequences first, until nothing more follows.

use std::mem;

use super::{
    grid::{Dead, Grid},
    network::Network,
    set::{Set, is_single},
};

/// How propagation stops.
pub(super) enum Halt {
    /// Nothing more follows.
    Settled,
    /// The work allowed is spent. Carrying on later gives the same result.
    Paused,
    /// A dead end, and the propagator that met it, if one did.
    Dead(Option<usize>),
}

pub(super) struct Propagation {
    pub grid: Grid,
    /// The propagators left in this round, and those for the next, by their positions modulo 256.
    due: Set,
    next: Set,
    /// The positions of the houses' propagators.
    houses: Set,
    /// The places of each digit when its locked candidates were last sought.
    swept: [Set; 16],
}

impl Propagation {
    /// Starts with everything still to do.
    pub fn new(model: &Network, grid: Grid) -> Self {
        let due = Set::below(model.propagators.len());
        let houses = Set::below(model.houses.len());
        Self { grid, due, next: Set::EMPTY, houses, swept: [Set::below(256); _] }
    }

    /// Goes back to a grid that had settled.
    #[inline(always)]
    pub fn restore(&mut self, grid: &Grid) {
        self.grid.clone_from(grid);
        (self.due, self.next, self.swept) = (Set::EMPTY, Set::EMPTY, grid.places);
    }

    /// Takes what it does from `work`, in the units of a propagator's cost.
    #[inline(always)]
    pub fn run(&mut self, model: &Network, work: &mut usize) -> Halt {
        // The propagator that made the latest changes.
        let mut author = Set::EMPTY;
        loop {
            if self.spread(model, mem::take(&mut author)).is_err() {
                return Halt::Dead(None);
            }
            if *work == 0 {
                return Halt::Paused;
            }
            if self.due.is_empty() {
                // A house seldom finds anything, so it waits until the rules have had their say.
                let rules = self.next - self.houses;
                self.due = if rules.is_empty() { self.next } else { rules };
                self.next = self.next - self.due;
            }
            if let Some(slot) = self.due.pop() {
                self.next.remove(slot);
                author = Set::only(slot);
                let mut position = usize::from(slot);
                while let Some(propagator) = model.propagators.get(position) {
                    *work = work.saturating_sub(propagator.cost(model.side));
                    if propagator.run(&mut self.grid, model).is_err() {
                        return Halt::Dead(Some(position));
                    }
                    position += 256;
                }
                continue;
            }
            *work = work.saturating_sub(model.side * model.houses.len());
            if let Err(house) = self.lock_candidates(model) {
                return Halt::Dead(Some(house));
            }
            if (self.grid.changed | self.next).is_empty() {
                return Halt::Settled;
            }
        }
    }

    /// Passes each cell's change on to its peers, links and readers. The `author` of the changes
    /// runs again only for a filled cell, which it must check.
    #[inline(always)]
    fn spread(&mut self, model: &Network, author: Set) -> Result<(), Dead> {
        let grid = &mut self.grid;
        while let Some(cell) = grid.changed.pop() {
            let (digits, readers) = (grid[cell], model.readers[usize::from(cell)]);
            if is_single(digits) {
                self.next = self.next | readers;
                grid.clear(model.peers(cell), digits.trailing_zeros() as usize % 16)?;
            } else {
                self.next = self.next | (readers - author);
            }
            for &link in &model.links[usize::from(cell)] {
                grid.keep(link.to, model.partners(link, digits))?;
            }
        }
        Ok(())
    }

    /// A house holds each digit, so a cell that sees all of its places cannot, and a group that
    /// covers them all must. A dead end names the house.
    #[inline(always)]
    fn lock_candidates(&mut self, model: &Network) -> Result<(), usize> {
        let grid = &mut self.grid;
        for bit in 0..model.side {
            let lost = mem::replace(&mut self.swept[bit], grid.places[bit]) - grid.places[bit];
            let mut touched = 0;
            lost.for_each(|cell| touched |= model.houses_of[usize::from(cell)]);
            touched &= !grid.locked[bit];
            while touched != 0 {
                let house = touched.trailing_zeros() as usize;
                touched &= touched - 1;
                let (mut seeing, mut covering, mut places) = (grid.places[bit], Set::below(256), 0);
                (model.houses[house] & grid.places[bit]).for_each(|cell| {
                    seeing = seeing & model.peers(cell);
                    covering = covering & model.groups_of[usize::from(cell)];
                    places += 1;
                });
                match places {
                    0 => return Err(house),
                    1 => grid.locked[bit] |= 1 << house,
                    _ => covering.for_each(|group| {
                        let held = &mut grid.held[usize::from(group)];
                        if mem::replace(held, *held | 1 << bit) != *held {
                            self.next = self.next | Set::only(model.owners[usize::from(group)]);
                        }
                    }),
                }
                grid.clear(seeing, bit).map_err(|Dead| house)?;
            }
        }
        Ok(())
    }
}
