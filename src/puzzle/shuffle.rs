//! Random disguises of a classic board.

use super::random::Random;
use crate::board::{
    Shape, bit, digits,
    symbols::{cell, symbol},
};

/// One of the rearrangements under which a puzzle stays the same, each as likely as the next.
pub(crate) struct Shuffle {
    /// Where each cell comes from.
    sources: Vec<usize>,
    /// What each digit becomes. A blank stays one.
    labels: Vec<u8>,
}

impl Shuffle {
    /// The same keys give the same shuffle.
    pub fn new(shape: Shape, keys: &[u64]) -> Self {
        let (side, mut random) = (shape.side(), Random::new(keys));
        let rows = line_order(side, shape.box_rows(), &mut random);
        let columns = line_order(side, shape.box_cols(), &mut random);
        let transposes = shape.box_rows() == shape.box_cols() && random.below(2) == 1;
        let (down, across) = if transposes { (1, side) } else { (side, 1) };
        let mut sources = Vec::with_capacity(shape.cells());
        for row in rows {
            sources.extend(columns.iter().map(|column| row * down + column * across));
        }
        let mut labels: Vec<_> = (0..=side as u8).collect();
        random.shuffle(&mut labels[1..]);
        Self { sources, labels }
    }

    /// Shuffles a board that is written in the API's symbols. No board gives none.
    pub fn symbols(&self, text: &[u8]) -> Vec<u8> {
        let relabel = |&byte: &u8| {
            self.labels.get(usize::from(cell(byte, 0))).map_or(byte, |&label| symbol(label))
        };
        self.sources.iter().filter_map(|&source| text.get(source).map(relabel)).collect()
    }

    #[cfg(test)]
    pub fn cells(&self, cells: &[u8]) -> Vec<u8> {
        let text = self.symbols(crate::board::symbols::to_string(cells).as_bytes());
        text.into_iter().map(|byte| cell(byte, 0)).collect()
    }

    pub fn marks(&self, marks: &[u32]) -> Vec<u32> {
        let relabel = |set| digits(set).map(|digit| bit(self.labels[usize::from(digit)])).sum();
        self.sources.iter().map(|&source| relabel(marks[source])).collect()
    }
}

/// An order of `side` lines that keeps each group of `size` together.
fn line_order(side: usize, size: usize, random: &mut Random) -> Vec<usize> {
    let mut groups: Vec<_> = (0..side).step_by(size).collect();
    random.shuffle(&mut groups);
    let mut lines: Vec<_> = groups.into_iter().flat_map(|first| first..first + size).collect();
    lines.chunks_mut(size).for_each(|group| random.shuffle(group));
    lines
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::{board::Board, puzzle::generate::random_solution};

    #[test]
    fn a_grid_of_any_shape_stays_a_grid_and_its_marks_go_with_it() {
        let as_marks = |cells: &[u8]| cells.iter().map(|&digit| bit(digit)).collect::<Vec<_>>();
        for (shape, seed) in Shape::all().flat_map(|shape| (0..4).map(move |seed| (shape, seed))) {
            let grid = random_solution(shape, &mut Random::new(&[seed]));
            let shuffle = Shuffle::new(shape, &[seed]);
            let cells = shuffle.cells(&grid);
            assert!(!Board::new(shape, &cells).has_conflict(), "{shape}");
            assert_eq!(shuffle.marks(&as_marks(&grid)), as_marks(&cells));
        }
    }

    #[test]
    fn all_3072_shuffles_of_side_4_come_out() {
        let shuffles = (0..50_000).map(|seed| Shuffle::new(Shape::new(2, 2).unwrap(), &[seed]));
        let distinct: HashSet<_> = shuffles.map(|it| (it.sources, it.labels)).collect();
        assert_eq!(distinct.len(), 2 * 8 * 8 * 24);
    }
}
