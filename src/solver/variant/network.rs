//! A model, with the propagators that read it.

use std::ops::{Deref, DerefMut, Range};

use super::{model::Model, propagator::Propagator};

pub(super) struct Network {
    model: Model,
    pub propagators: Vec<Propagator>,
    /// The positions of the sums that follow from the stated ones.
    pub implied_sums: Range<usize>,
}

impl Network {
    /// With no constraint.
    pub fn empty(side: usize) -> Self {
        Self { model: Model::empty(side), propagators: Vec::new(), implied_sums: 0..0 }
    }

    /// Adds a propagator. The houses' come first, in their order.
    pub fn add(&mut self, mut propagator: Propagator) {
        let slot = self.propagators.len() as u8;
        for &cell in propagator.cells() {
            self.readers[usize::from(cell)].insert(slot);
        }
        propagator.number_groups(|cells| match u8::try_from(self.owners.len()) {
            Ok(group) if cells.len() > 1 => {
                cells.iter().for_each(|&cell| self.groups_of[usize::from(cell)].insert(group));
                self.owners.push(slot);
                group
            }
            _ => 0,
        });
        self.propagators.push(propagator);
    }
}

impl Deref for Network {
    type Target = Model;

    #[inline(always)]
    fn deref(&self) -> &Model {
        &self.model
    }
}

impl DerefMut for Network {
    fn deref_mut(&mut self) -> &mut Model {
        &mut self.model
    }
}
