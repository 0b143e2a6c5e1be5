//! Decides who may draw where, so that no mark hides another and no look has two meanings.

use std::collections::HashMap;

use super::pen::{Pen, Place};

/// The name of both diagonals, which are the only marks that may cross.
pub(super) const DIAGONAL: &str = "Diagonal line";

/// A part of the picture that has room for one mark. Marks on different spots do not overlap, but
/// for shading, which is lighter than all others, and the thin outlines of cages.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Spot {
    /// The middle of a cell, for a line or a shape.
    Middle(Place),
    /// The rest of a cell, for a shape or else for small print in a corner.
    Body(Place),
    /// The inside of a cell's border, for a cage.
    Rim(Place),
    /// The edge below a cell, and the one to its right: for a sign, or a line that crosses it.
    Below(Place),
    Beside(Place),
    /// The top left corner of a cell: for a small circle, small print, or a slanting line.
    Corner(Place),
    /// The same corner, for shading. Shaded regions that touched would look like one.
    Ground(Place),
    /// A place in the margin.
    Outside(Place),
}

impl Spot {
    /// The edge or the corner where two cells touch.
    pub fn joining(a: Place, b: Place) -> Self {
        if a.0 == b.0 {
            Self::Beside(a.min(b))
        } else if a.1 == b.1 {
            Self::Below(a.min(b))
        } else {
            Self::Corner((a.0.max(b.0), a.1.max(b.1)))
        }
    }
}

/// One way to draw a rule.
#[derive(Default)]
pub(super) struct Mark {
    /// What the legend calls its look.
    pub name: &'static str,
    pub meaning: String,
    pub spots: Vec<Spot>,
    pub under: Pen,
    pub over: Pen,
}

impl Mark {
    pub fn new(name: &'static str, meaning: String, spots: impl IntoIterator<Item = Spot>) -> Self {
        Self { name, meaning, spots: spots.into_iter().collect(), ..Self::default() }
    }
}

#[derive(Default)]
pub(super) struct Room {
    /// The name of the mark on each spot.
    taken: HashMap<Spot, &'static str>,
    meanings: HashMap<&'static str, String>,
}

impl Room {
    pub fn is_free(&self, spots: &[Spot]) -> bool {
        spots.iter().all(|spot| !self.taken.contains_key(spot))
    }

    /// Gives a mark all of its spots, or none.
    pub fn admit(&mut self, mark: &Mark) -> bool {
        let may_take = |spot| match self.taken.get(spot) {
            Some(&owner) => owner == DIAGONAL && mark.name == DIAGONAL,
            None => true,
        };
        let is_clear = self.meanings.get(mark.name).is_none_or(|meaning| *meaning == mark.meaning);
        if !is_clear || !mark.spots.iter().all(may_take) {
            return false;
        }
        self.taken.extend(mark.spots.iter().map(|&spot| (spot, mark.name)));
        self.meanings.insert(mark.name, mark.meaning.clone());
        true
    }

    pub fn reaches_outside(&self) -> bool {
        self.taken.keys().any(|spot| matches!(spot, Spot::Outside(_)))
    }
}
