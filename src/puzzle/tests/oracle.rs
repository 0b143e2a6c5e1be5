//! The techniques by their definitions, with no thought for speed.

use crate::{
    board::{Board, Shape, Unit, bit, digits},
    puzzle::{Candidate, Step, Technique},
};

pub struct Oracle {
    shape: Shape,
    pub cells: Vec<u8>,
    candidates: Vec<u32>,
}

/// The cells of a pattern, and the candidates that it places or removes.
type Deduction = (Vec<usize>, Vec<Candidate>);

impl Oracle {
    pub fn new(board: Board<'_>) -> Self {
        let candidates = (0..board.cells.len()).map(|cell| board.allowed(cell)).collect();
        let mut oracle = Self { shape: board.shape, cells: board.cells.to_vec(), candidates };
        for (cell, &digit) in board.cells.iter().enumerate().filter(|(_, digit)| **digit != 0) {
            oracle.place(Candidate { cell, digit });
        }
        oracle
    }

    /// Makes a step, which must change something and name only live candidates.
    pub fn apply(&mut self, step: &Step) {
        assert_ne!(step.placement.is_some(), !step.removals.is_empty(), "{step:?}");
        for &Candidate { cell, digit } in step.placement.iter().chain(&step.removals) {
            assert!(self.has(cell, digit), "{step:?}");
            self.candidates[cell] &= !bit(digit);
        }
        step.placement.into_iter().for_each(|candidate| self.place(candidate));
    }

    pub fn easiest(&self) -> Option<Technique> {
        let for_rules = [
            Technique::Rule,
            Technique::UnitSum,
            Technique::RulePointing,
            Technique::RegionTrade,
            Technique::BandSum,
        ];
        Technique::RATED
            .into_iter()
            .filter(|technique| !for_rules.contains(technique))
            .find(|&technique| !self.deductions(technique).is_empty())
    }

    /// Whether the step's cells form its technique, with exactly its effects.
    pub fn justifies(&self, step: &Step) -> bool {
        let effects = step.placement.iter().chain(&step.removals).copied();
        let deduction = (sorted(step.cells.iter().copied()), sorted(effects));
        self.deductions(step.technique).contains(&deduction)
    }

    fn place(&mut self, Candidate { cell, digit }: Candidate) {
        (self.cells[cell], self.candidates[cell]) = (digit, 0);
        for peer in self.all() {
            if self.sees(cell, peer) {
                self.candidates[peer] &= !bit(digit);
            }
        }
    }

    fn deductions(&self, technique: Technique) -> Vec<Deduction> {
        let found = match technique {
            Technique::NakedSingle => self.naked_singles(),
            Technique::HiddenSingle => self.hidden_singles(),
            Technique::LockedCandidates => self.locked(),
            Technique::NakedPair => self.naked(2),
            Technique::HiddenPair => self.hidden(2),
            Technique::NakedTriple => self.naked(3),
            Technique::HiddenTriple => self.hidden(3),
            Technique::NakedQuad => self.naked(4),
            Technique::HiddenQuad => self.hidden(4),
            Technique::XWing => self.fish(2),
            Technique::Swordfish => self.fish(3),
            Technique::Jellyfish => self.fish(4),
            Technique::XyWing => self.wings(2),
            Technique::XyzWing => self.wings(3),
            _ => panic!("{technique:?} is no pattern"),
        };
        let helpful = found.into_iter().filter(|(_, effects)| !effects.is_empty());
        helpful.map(|(cells, effects)| (sorted(cells), sorted(effects))).collect()
    }

    fn naked_singles(&self) -> Vec<Deduction> {
        let singles = self.all().filter(|&cell| self.candidates[cell].count_ones() == 1);
        singles.map(|cell| (vec![cell], self.live([cell], !0))).collect()
    }

    fn hidden_singles(&self) -> Vec<Deduction> {
        let mut found = Vec::new();
        for (house, digit) in self.houses_and_digits() {
            if let [cell] = self.places(&house, bit(digit))[..] {
                found.push((house, vec![Candidate { cell, digit }]));
            }
        }
        found
    }

    fn locked(&self) -> Vec<Deduction> {
        let (mut found, houses) = (Vec::new(), self.houses());
        for (base, digit) in self.houses_and_digits() {
            let places = self.places(&base, bit(digit));
            let holds_all = |cover: &&Vec<usize>| places.iter().all(|cell| cover.contains(cell));
            for cover in houses.iter().filter(|_| !places.is_empty()).filter(holds_all) {
                found.push((places.clone(), self.live(without(cover, &base), bit(digit))));
            }
        }
        found
    }

    fn naked(&self, size: u32) -> Vec<Deduction> {
        let mut found = Vec::new();
        for house in self.houses() {
            for set in self.sets(size) {
                let mut cells = self.places(&house, set);
                cells.retain(|&cell| self.candidates[cell] & !set == 0);
                if cells.len() == size as usize {
                    found.push((cells.clone(), self.live(without(&house, &cells), set)));
                }
            }
        }
        found
    }

    fn hidden(&self, size: u32) -> Vec<Deduction> {
        let mut found = Vec::new();
        for house in self.houses() {
            let open = house.iter().fold(0, |open, &cell| open | self.candidates[cell]);
            for set in self.sets(size).filter(|set| set & !open == 0) {
                let cells = self.places(&house, set);
                if cells.len() == size as usize {
                    found.push((cells.clone(), self.live(cells, !set)));
                }
            }
        }
        found
    }

    fn fish(&self, size: u32) -> Vec<Deduction> {
        let mut found = Vec::new();
        let line = |unit: Unit, cell| 1 << self.shape.units_of(cell)[unit as usize];
        let lines = |unit, cells: &[usize]| cells.iter().fold(0u32, |set, &c| set | line(unit, c));
        for digit in digits(self.shape.all_digits()) {
            let places: Vec<usize> = self.all().filter(|&cell| self.has(cell, digit)).collect();
            for (base, cover) in [(Unit::Row, Unit::Column), (Unit::Column, Unit::Row)] {
                for bases in self.sets(size) {
                    let (inside, mut rest): (Vec<_>, Vec<_>) =
                        places.iter().partition(|&&cell| line(base, cell) & bases != 0);
                    let covers = lines(cover, &inside);
                    if lines(base, &inside) == bases && covers.count_ones() == size {
                        rest.retain(|&cell| line(cover, cell) & covers != 0);
                        found.push((inside, self.live(rest, bit(digit))));
                    }
                }
            }
        }
        found
    }

    fn wings(&self, size: u32) -> Vec<Deduction> {
        let mut found = Vec::new();
        let with = |count| self.all().filter(move |&c| self.candidates[c].count_ones() == count);
        for pivot in with(size) {
            let pincers = || with(2).filter(move |&cell| self.sees(pivot, cell));
            for (a, b) in pincers().flat_map(|a| pincers().map(move |b| (a, b))) {
                let [xy, xz, yz] = [pivot, a, b].map(|cell| self.candidates[cell]);
                let z = xz & yz;
                if z.count_ones() == 1 && xy | z == xz | yz {
                    let holders = self.places(&[pivot, a, b], z);
                    let seen = self.all().filter(|&c| holders.iter().all(|&h| self.sees(c, h)));
                    found.push((vec![pivot, a, b], self.live(seen, z)));
                }
            }
        }
        found
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.shape.cells()
    }

    /// Every set of `size` digits or lines.
    fn sets(&self, size: u32) -> impl Iterator<Item = u32> {
        (0..=self.shape.all_digits()).filter(move |set| set.count_ones() == size)
    }

    fn houses(&self) -> Vec<Vec<usize>> {
        self.shape.units().map(|(unit, i)| self.shape.unit_cells(unit, i).collect()).collect()
    }

    fn houses_and_digits(&self) -> impl Iterator<Item = (Vec<usize>, u8)> {
        self.houses().into_iter().flat_map(|house| {
            digits(self.shape.all_digits()).map(move |digit| (house.clone(), digit))
        })
    }

    fn has(&self, cell: usize, digit: u8) -> bool {
        self.candidates[cell] & bit(digit) != 0
    }

    fn sees(&self, a: usize, b: usize) -> bool {
        a != b && self.shape.units_of(a).iter().zip(self.shape.units_of(b)).any(|(&x, y)| x == y)
    }

    /// Those of `cells` that have a candidate in `set`.
    fn places(&self, cells: &[usize], set: u32) -> Vec<usize> {
        cells.iter().copied().filter(|&cell| self.candidates[cell] & set != 0).collect()
    }

    /// The candidates of `cells` that are in `set`.
    fn live(&self, cells: impl IntoIterator<Item = usize>, set: u32) -> Vec<Candidate> {
        let of = |cell: usize| {
            digits(self.candidates[cell] & set).map(move |digit| Candidate { cell, digit })
        };
        cells.into_iter().flat_map(of).collect()
    }
}

fn without(cells: &[usize], others: &[usize]) -> Vec<usize> {
    cells.iter().copied().filter(|cell| !others.contains(cell)).collect()
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort();
    items
}
