//! What the lanes hand over to learning.

use crate::board::digits;

/// A cell and one of its digits.
pub(super) type Candidate = (u16, u8);

/// The branches that a lane has not explored, in a form that is small enough to wait in a queue.
///
/// Each frame of a lane's stack narrows the one below it, so the frames are kept as differences, in
/// which a candidate appears at most twice.
#[derive(Clone)]
pub(super) struct Branches {
    /// For each cell, the candidates that any frame has.
    pub root: Vec<u32>,
    /// One for each frame below the top, from the bottom up.
    pub forks: Vec<Fork>,
}

/// The choice between one frame and all those above it.
#[derive(Clone)]
pub(super) struct Fork {
    /// What a solution in this frame cannot have: the lane's guess.
    pub only_above: Vec<Candidate>,
    /// What a solution in a higher frame cannot have.
    pub only_here: Vec<Candidate>,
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
