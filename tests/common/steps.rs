//! Replays the steps of Explain, and verifies each link of each chain. It shares no code with them.

use std::collections::BTreeSet;

use sudokud::proto::{Branch, Candidate, Link, Reason, Step, Technique, Unit};

/// A cell and a symbol.
type Mark = (usize, u8);

/// The candidates that are left. A filled cell has none.
#[derive(Clone)]
pub struct Marks {
    shape: (usize, usize),
    left: BTreeSet<Mark>,
    pub cells: Vec<u8>,
}

fn mark(candidate: &Candidate) -> Mark {
    (candidate.cell as usize, candidate.symbol.as_bytes()[0])
}

fn claim(link: &Link) -> (Mark, bool) {
    (mark(link.candidate.as_ref().unwrap()), link.holds)
}

impl Marks {
    /// `allowed` has a set for each cell, in which 0 allows everything, or is empty.
    pub fn new(board: &str, shape: (usize, usize), allowed: &[u32]) -> Self {
        let symbols = &b"123456789ABCDEFGHIJKLMNOP"[..shape.0 * shape.1];
        let is_allowed = |cell: usize, bit: usize| {
            allowed.get(cell).is_none_or(|&set| set == 0 || set >> bit & 1 == 1)
        };
        let all = (0..board.len()).flat_map(|cell| (0..symbols.len()).map(move |bit| (cell, bit)));
        let left = all
            .filter(|&(cell, bit)| is_allowed(cell, bit))
            .map(|(cell, bit)| (cell, symbols[bit]))
            .collect();
        let mut marks = Self { shape, left, cells: board.into() };
        board
            .bytes()
            .enumerate()
            .filter(|&(_, symbol)| symbol != b'.')
            .for_each(|clue| marks.place(clue));
        marks
    }

    /// Checks a step against the solution and its own reasoning, and makes it.
    pub fn follow(&mut self, step: &Step, solution: &str) {
        let is_right = |candidate| solution.as_bytes()[mark(candidate).0] == mark(candidate).1;
        assert!(
            step.placements.iter().all(is_right) && !step.removals.iter().any(is_right),
            "{step:?}"
        );
        assert_eq!(step.branches.is_empty(), !is_chain(step), "{step:?}");
        self.verify(step);
        for removal in &step.removals {
            self.left.remove(&mark(removal));
        }
        step.placements.iter().for_each(|placement| self.place(mark(placement)));
    }

    fn place(&mut self, placed: Mark) {
        self.cells[placed.0] = placed.1;
        self.left = self
            .left
            .iter()
            .copied()
            .filter(|&other| other != placed && !self.clash(placed, other))
            .collect();
    }

    fn unit(&self, unit: Unit, cell: usize) -> usize {
        let (rows, cols) = self.shape;
        let (row, column) = (cell / (rows * cols), cell % (rows * cols));
        match unit {
            Unit::Row => row,
            Unit::Column => column,
            Unit::Box => row / rows * rows + column / cols,
            Unit::Unspecified => cell,
        }
    }

    /// The candidates of a mark's cell, or the places of its symbol in one of its units.
    fn group(&self, unit: Unit, (cell, symbol): Mark) -> BTreeSet<Mark> {
        let is_member = |other: &Mark| {
            self.unit(unit, other.0) == self.unit(unit, cell)
                && (unit == Unit::Unspecified || other.1 == symbol)
        };
        self.left.iter().copied().filter(is_member).collect()
    }

    fn clash(&self, a: Mark, b: Mark) -> bool {
        let sees = [Unit::Row, Unit::Column, Unit::Box]
            .iter()
            .any(|&unit| self.unit(unit, a.0) == self.unit(unit, b.0));
        a != b && (a.0 == b.0 || a.1 == b.1 && sees)
    }

    fn verify(&self, step: &Step) {
        let placed = step.placements.iter().map(|placement| (mark(placement), true));
        let effects: Vec<_> =
            placed.chain(step.removals.iter().map(|removal| (mark(removal), false))).collect();
        assert!(
            !effects.is_empty() && effects.iter().all(|(mark, _)| self.left.contains(mark)),
            "{step:?}"
        );
        step.branches.iter().for_each(|branch| self.verify_links(branch));
        let claims = |branch: &Branch| branch.links.iter().map(claim).collect::<Vec<_>>();
        match &step.branches.iter().map(claims).collect::<Vec<_>>()[..] {
            [] => {}
            [cycle] if step.technique() == Technique::Cycle => {
                let mut links = step.branches[0].links.iter().zip(0..).skip(1);
                assert!(
                    links.all(|(link, place)| link.premises == [place - 1]
                        && link.holds == (place % 2 == 0))
                );
                assert_eq!(cycle.first(), cycle.last());
                for &(lost, _) in &effects {
                    assert!([true, false].iter().all(|holds| {
                        cycle.iter().any(|it| it.1 == *holds && self.clash(it.0, lost))
                    }));
                }
            }
            [failed] => {
                let (last, holds) = failed[failed.len() - 1];
                assert!(
                    failed.contains(&(last, !holds)) && effects == [(failed[0].0, !failed[0].1)],
                    "{step:?}"
                );
            }
            cases => {
                assert!(cases.iter().all(|case| effects == case[case.len() - 1..]), "{step:?}");
                let (assumed, first): (BTreeSet<_>, _) =
                    (cases.iter().map(|case| case[0]).collect(), cases[0][0].0);
                let units = [Unit::Unspecified, Unit::Row, Unit::Column, Unit::Box];
                let is_whole = |unit| {
                    self.group(unit, first).iter().all(|&mark| assumed.contains(&(mark, true)))
                };
                assert!(
                    assumed == [(first, true), (first, false)].into()
                        || units.into_iter().any(is_whole),
                    "{step:?}"
                );
            }
        }
    }

    fn verify_links(&self, Branch { links }: &Branch) {
        for (place, link) in links.iter().enumerate() {
            let (own, holds) = claim(link);
            let premises: Vec<_> = link
                .premises
                .iter()
                .map(|&premise| claim(&links[..place][premise as usize]))
                .collect();
            let gone: BTreeSet<_> =
                premises.iter().filter(|premise| !premise.1).map(|premise| premise.0).collect();
            let follows = match link.reason() {
                Reason::Assumed => place == 0,
                Reason::RuledOut => {
                    !holds && matches!(premises[..], [(rival, true)] if self.clash(rival, own))
                }
                Reason::LastInCell | Reason::LastInUnit => {
                    let is_in_cell = link.reason() == Reason::LastInCell;
                    assert_eq!(is_in_cell, link.unit() == Unit::Unspecified);
                    holds
                        && self
                            .group(link.unit(), own)
                            .iter()
                            .all(|other| *other == own || gone.contains(other))
                }
                Reason::Step => {
                    let (step, mut rest) = (link.step.as_ref().unwrap(), self.clone());
                    rest.left.retain(|mark| !gone.contains(mark));
                    let is_displaced = step
                        .placements
                        .iter()
                        .any(|placed| mark(placed).0 == own.0 && mark(placed) != own);
                    let is_removed = step.removals.iter().any(|removal| mark(removal) == own);
                    if is_chain(step) {
                        rest.verify(step);
                    }
                    !holds
                        && (is_displaced || is_removed)
                        && (is_chain(step) || rest.is_covered(step, own))
                }
                Reason::Unspecified | Reason::LastInRule => false,
            };
            assert!(
                follows && self.left.contains(&own) && (place == 0) == link.premises.is_empty(),
                "{place}: {links:?}"
            );
        }
    }

    /// Whether a small pattern rules `lost` out: with it placed, one or two groups that meet the
    /// step's cells cannot each have a candidate.
    fn is_covered(&self, step: &Step, lost: Mark) -> bool {
        let units = [Unit::Unspecified, Unit::Row, Unit::Column, Unit::Box];
        let inside = self.left.iter().filter(|mark| step.cells.contains(&(mark.0 as u32)));
        let mut groups: Vec<_> =
            inside.flat_map(|&mark| units.map(|unit| self.group(unit, mark))).collect();
        groups.iter_mut().for_each(|group| group.retain(|&mark| !self.clash(mark, lost)));
        let always_clash = |a: &BTreeSet<Mark>, b: &BTreeSet<Mark>| {
            a.iter().all(|&first| b.iter().all(|&second| self.clash(first, second)))
        };
        groups.iter().any(|a| groups.iter().any(|b| always_clash(a, b)))
    }
}

fn is_chain(step: &Step) -> bool {
    step.technique() >= Technique::Cycle && step.technique() != Technique::AlignedTripletExclusion
}
