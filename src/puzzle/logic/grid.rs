//! The candidates of a board, by cell and by house.

use std::sync::Arc;

use super::members;
use crate::{
    board::{Board, Shape, bit, digits},
    puzzle::layout::{House, Layout},
};

/// A digit in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Candidate {
    pub cell: usize,
    pub digit: u8,
}

/// A board with full pencilmarks. A filled cell has no candidates, and its digit is none in its row,
/// column and box. What else it rules out is left to the rules' own steps.
#[derive(Clone)]
pub(in crate::puzzle) struct Grid {
    pub layout: Arc<Layout>,
    cells: [u8; Shape::MAX_CELLS],
    blanks: usize,
    candidates: [u32; Shape::MAX_CELLS],
    /// For each house and digit, the positions where it is a candidate.
    places: [[u32; Shape::MAX_SIDE]; House::COUNT],
    /// For each house, the digits of its filled cells.
    placed: [u32; House::COUNT],
    /// The cells that have one candidate, a bit for each.
    singles: [u64; Shape::MAX_CELLS.div_ceil(64)],
    /// The houses that have lost a candidate since [`Self::take_changed`].
    changed: u128,
}

impl Grid {
    /// For a board without rules.
    pub fn new(board: Board<'_>) -> Self {
        Self::on(&Layout::of(board.shape), board)
    }

    /// For a board that has this layout.
    pub fn on(layout: &Arc<Layout>, board: Board<'_>) -> Self {
        let mut grid = Self {
            layout: Arc::clone(layout),
            cells: [0; _],
            blanks: 0,
            candidates: [0; _],
            places: [[0; _]; _],
            placed: [0; _],
            singles: [0; _],
            changed: 0,
        };
        grid.cells[..board.cells.len()].copy_from_slice(board.cells);

        for (&digit, address) in board.cells.iter().zip(&layout.addresses) {
            // A blank shifts out to the empty set.
            address.for_each_place(|house, _| grid.placed[house.id()] |= (1 << digit) >> 1);
        }
        for (cell, address) in layout.addresses.iter().enumerate() {
            if board.cells[cell] != 0 {
                continue;
            }
            let seen = address.houses.iter().fold(0, |seen, house| seen | grid.placed[house.id()]);
            let candidates = board.allowed(cell) & !seen;
            for digit in members(candidates) {
                address.for_each_place(|house, at| grid.places[house.id()][digit] |= 1 << at);
            }
            grid.blanks += 1;
            grid.set_candidates(cell, candidates);
        }
        grid
    }

    pub fn shape(&self) -> Shape {
        self.layout.shape
    }

    pub fn cells(&self) -> &[u8] {
        &self.cells[..self.shape().cells()]
    }

    pub fn is_solved(&self) -> bool {
        self.blanks == 0
    }

    pub fn candidates(&self, cell: usize) -> u32 {
        self.candidates[cell]
    }

    /// A filled cell's digit as a set, or else its candidates.
    pub fn options(&self, cell: usize) -> u32 {
        self.candidates[cell] | (1 << self.cells[cell]) >> 1
    }

    /// For each position of `house`, its candidates.
    #[inline]
    pub fn candidates_in(&self, house: House) -> [u32; Shape::MAX_SIDE] {
        let mut sets = [0; _];
        for (position, set) in sets[..self.shape().side()].iter_mut().enumerate() {
            *set = self.candidates(self.layout.cell(house, position));
        }
        sets
    }

    pub fn has(&self, Candidate { cell, digit }: Candidate) -> bool {
        self.candidates[cell] & bit(digit) != 0
    }

    /// Those of a set of digits that are candidates in a cell.
    pub fn within(&self, cell: usize, set: u32) -> impl Iterator<Item = Candidate> + use<> {
        digits(self.candidates[cell] & set).map(move |digit| Candidate { cell, digit })
    }

    /// The candidates of a set of digits at some positions of a house.
    pub fn among(&self, house: House, positions: u32, set: u32) -> impl Iterator<Item = Candidate> {
        self.cells_at(house, positions).flat_map(move |cell| self.within(cell, set))
    }

    /// The candidates for `digit` that see every one of `cells`.
    pub fn seeing_all(&self, cells: &[usize], digit: u8) -> impl Iterator<Item = Candidate> {
        let peers = cells.first().into_iter().flat_map(move |&first| self.peers_for(first, digit));
        let seeing = peers.filter(|&peer| cells.iter().all(|&cell| self.layout.sees(peer, cell)));
        seeing.map(move |cell| Candidate { cell, digit })
    }

    /// For each digit, its positions in `house`.
    pub fn places(&self, house: House) -> &[u32] {
        &self.places[house.id()][..self.shape().side()]
    }

    pub fn places_for(&self, house: House, digit: u8) -> u32 {
        self.places[house.id()][usize::from(digit) - 1]
    }

    /// The digits that `house` still lacks.
    pub fn missing(&self, house: House) -> u32 {
        self.shape().all_digits() & !self.placed[house.id()]
    }

    /// The cells at some positions of a house.
    pub fn cells_at(&self, house: House, positions: u32) -> impl Iterator<Item = usize> {
        members(positions).map(move |position| self.layout.cell(house, position))
    }

    /// The cells of `house` where `digit` is a candidate.
    pub fn cells_for(&self, house: House, digit: u8) -> impl Iterator<Item = usize> {
        self.cells_at(house, self.places_for(house, digit))
    }

    /// The cells that see `cell` and have `digit` as a candidate, each once.
    pub fn peers_for(&self, cell: usize, digit: u8) -> impl Iterator<Item = usize> {
        let [row, column, block] = self.layout.addresses[cell].houses;
        let on_lines = self.cells_for(row, digit).chain(self.cells_for(column, digit));
        let off_lines = self.layout.outside(block, row) & self.layout.outside(block, column);
        let off_lines = self.cells_at(block, self.places_for(block, digit) & off_lines);
        let rivals = self.layout.addresses[cell].rivals.iter().copied();
        let rivals = rivals.filter(move |&cell| self.has(Candidate { cell, digit }));
        on_lines.filter(move |&peer| peer != cell).chain(off_lines).chain(rivals)
    }

    /// The first cell that has one candidate.
    pub fn first_single(&self) -> Option<usize> {
        let word = self.singles.iter().position(|&word| word != 0)?;
        Some(word * 64 + self.singles[word].trailing_zeros() as usize)
    }

    pub fn take_changed(&mut self) -> u128 {
        std::mem::take(&mut self.changed)
    }

    /// Fills a cell, and takes its digit from its peers.
    pub fn place(&mut self, Candidate { cell, digit }: Candidate) {
        self.cells[cell] = digit;
        self.blanks -= 1;
        for digit in digits(self.candidates[cell]) {
            self.remove(Candidate { cell, digit });
        }
        self.layout.addresses[cell].for_each_place(|it, _| self.placed[it.id()] |= bit(digit));
        for house in self.layout.addresses[cell].houses {
            for position in members(self.places_for(house, digit)) {
                self.remove(Candidate { cell: self.layout.cell(house, position), digit });
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, Candidate { cell, digit }: Candidate) {
        self.layout.addresses[cell].for_each_place(|house, position| {
            self.places[house.id()][usize::from(digit) - 1] &= !(1 << position);
        });
        self.set_candidates(cell, self.candidates[cell] & !bit(digit));
    }

    #[inline]
    fn set_candidates(&mut self, cell: usize, candidates: u32) {
        self.candidates[cell] = candidates;
        self.changed |= self.layout.addresses[cell].set;
        let (word, shift) = (&mut self.singles[cell / 64], cell % 64);
        *word = *word & !(1 << shift) | u64::from(candidates.is_power_of_two()) << shift;
    }
}
