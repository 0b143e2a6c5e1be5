//! What the lanes have still to search of a board that has stalled them.

use std::iter;

use crate::board::{bit, digits};

/// A cell and one of its digits.
type Candidate = (u16, u8);

/// The stack of frames that a lane has not explored, in a form that is small enough to wait in a
/// queue.
///
/// Each frame narrows the one below it, so the frames are kept as differences, in which a candidate
/// appears at most twice.
#[derive(Clone)]
pub(super) struct Branches {
    /// For each cell, the candidates that any frame has.
    root: Vec<u32>,
    /// One for each frame below the top, from the bottom up.
    forks: Vec<Fork>,
}

/// The choice between one frame and all those above it.
#[derive(Clone)]
struct Fork {
    /// What a solution in this frame cannot have: the lane's guess.
    only_above: Vec<Candidate>,
    /// What a solution in a higher frame cannot have.
    only_here: Vec<Candidate>,
}

impl Branches {
    /// Takes the candidates of every cell in each frame, from the top of the stack down.
    pub fn from_top(mut frames: impl Iterator<Item = Vec<u32>>) -> Self {
        let mut above = frames.next().unwrap_or_default();
        let mut forks = Vec::new();
        for here in frames {
            forks.push(Fork {
                only_above: missing(&above, &here),
                only_here: missing(&here, &above),
            });
            above.iter_mut().zip(here).for_each(|(above, here)| *above |= here);
        }
        forks.reverse();
        Self { root: above, forks }
    }

    /// The candidates of every cell in each frame, from the bottom of the stack up.
    pub fn into_frames(self) -> impl Iterator<Item = Vec<u32>> {
        let (mut above, mut forks) = (Some(self.root), self.forks.into_iter());
        iter::from_fn(move || {
            let Some(fork) = forks.next() else { return above.take() };
            let mut here = above.clone()?;
            remove(&mut here, &fork.only_above);
            remove(above.as_mut()?, &fork.only_here);
            Some(here)
        })
    }

    /// If a solution is in no frame, gives a few cells whose digits alone keep it out of them all.
    pub fn cells_that_exclude(&self, solution: &[u8]) -> Option<Vec<usize>> {
        let is_outside = |&cell: &usize| self.root[cell] & bit(solution[cell]) == 0;
        if let Some(cell) = (0..solution.len()).find(is_outside) {
            return Some(vec![cell]);
        }
        let first_held = |candidates: &[Candidate]| {
            let held =
                candidates.iter().find(|&&(cell, digit)| solution[usize::from(cell)] == digit);
            held.map(|&(cell, _)| usize::from(cell))
        };
        let mut cells = Vec::new();
        for fork in &self.forks {
            cells.push(first_held(&fork.only_above)?);
            if let Some(cell) = first_held(&fork.only_here) {
                cells.push(cell);
                cells.sort_unstable();
                cells.dedup();
                return Some(cells);
            }
        }
        None
    }

    pub fn bytes(&self) -> usize {
        let of_fork = |Fork { only_above, only_here }: &Fork| {
            size_of::<Fork>()
                + (only_above.capacity() + only_here.capacity()) * size_of::<Candidate>()
        };
        size_of_val(&self.root[..]) + self.forks.iter().map(of_fork).sum::<usize>()
    }
}

/// The candidates that `from` has and `other` lacks.
fn missing(from: &[u32], other: &[u32]) -> Vec<Candidate> {
    let cells = (0..).zip(from.iter().zip(other));
    cells
        .flat_map(|(cell, (from, other))| digits(from & !other).map(move |digit| (cell, digit)))
        .collect()
}

fn remove(frame: &mut [u32], candidates: &[Candidate]) {
    for &(cell, digit) in candidates {
        frame[usize::from(cell)] &= !bit(digit);
    }
}
