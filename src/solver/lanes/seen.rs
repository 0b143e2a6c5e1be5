//! Counts the places of every digit at once, as far as two.

use super::vector::Vector;

/// The digits that are in at least one, and in at least two, of some sets.
#[derive(Clone, Copy)]
pub(super) struct Seen<V> {
    pub once: V,
    pub twice: V,
}

impl<V: Vector> Seen<V> {
    #[inline(always)]
    pub fn add(&mut self, set: V) {
        self.twice = self.twice | (self.once & set);
        self.once = self.once | set;
    }
}
