//! Cuts a failed trial down to the links that its failure needs.

use std::{collections::HashMap, sync::Arc};

use super::Group;
use crate::{
    board::{bit, digits},
    puzzle::logic::{
        Candidate, Deduction, Finding, Grid, House, Pattern, Player, Technique,
        chains::{Argument, Chain, Claim, Link, Reason},
        rules::{Rulebook, Source},
    },
    solver::{Budget, Set, Stop},
};

/// A trial, step by step. Step 0 is its assumption, and step `n` its `n`th deduction.
struct Record<'a> {
    start: &'a Grid,
    book: Option<&'a Rulebook>,
    /// The step from which each claim is known.
    known_from: HashMap<Claim, usize>,
}

/// The deduction that `assumed` fails, which it does with techniques up to the `hardest`.
pub(super) fn of(
    player: &Player,
    assumed: Candidate,
    hardest: Technique,
    budget: &mut Budget<'_>,
) -> Result<Option<Deduction>, Stop> {
    let book = player.reader.as_ref().map(|reader| &*reader.book);
    let mut record = Record { start: player.grid(), book, known_from: HashMap::new() };
    let (mut player, mut deductions) = (player.clone(), Vec::new());
    player.place(assumed);
    let emptied = loop {
        record.note(player.grid(), deductions.len());
        if let Some(group) = Group::emptied(player.grid()) {
            break group;
        }
        let Some((technique, found)) = player.find_warily(hardest, budget)? else {
            return Ok(None);
        };
        let deduction = player.deduction(technique, found);
        player.follow(&deduction);
        deductions.push(deduction);
    };
    let links = record.links(assumed, deductions, emptied, budget)?;
    let chain = Chain { argument: Argument::Contradiction, branches: vec![links], complexity: 0 };
    let cells = chain.cells();
    Ok(Deduction::removing(Technique::Trial, 0, Finding::Chain(chain), cells, vec![assumed]))
}

fn is(candidate: Candidate) -> Claim {
    Claim { candidate, holds: true }
}

fn is_not(candidate: Candidate) -> Claim {
    Claim { candidate, holds: false }
}

impl Record<'_> {
    fn note(&mut self, grid: &Grid, step: usize) {
        for (cell, &digit) in grid.cells().iter().enumerate() {
            let gone = self.start.within(cell, !grid.options(cell)).map(is_not);
            let placed =
                (digit != self.start.cells()[cell]).then_some(is(Candidate { cell, digit }));
            for claim in gone.chain(placed) {
                self.known_from.entry(claim).or_insert(step);
            }
        }
    }

    /// Goes back from the emptied group, and keeps each step that a later one rests on.
    fn links(
        &self,
        assumed: Candidate,
        deductions: Vec<Deduction>,
        emptied: Group,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Link>, Stop> {
        let mut needed: Vec<_> = emptied.members(self.start).into_iter().map(is_not).collect();
        needed.sort_by_key(|claim| self.known_from[claim]);
        let (last, others) = needed.split_last().expect("a group starts with a candidate");
        // Each claim with its reason and its premises, from the last to the first.
        let mut claims =
            vec![(is(last.candidate), Reason::Last(house_of(emptied)), others.to_vec())];

        let steps = std::iter::once(None).chain(deductions.into_iter().map(Some));
        for (step, deduction) in steps.collect::<Vec<_>>().into_iter().enumerate().rev() {
            let mut own: Vec<_> =
                needed.extract_if(.., |it| self.known_from[&*it] == step).collect();
            own.sort_by_key(|claim| (claim.holds, claim.candidate));
            own.dedup();
            if own.is_empty() && step > 0 {
                continue;
            }
            let placed = deduction.as_ref().map_or(Some(assumed), |it| it.placement);
            let removed = own.into_iter().filter(|claim| !claim.holds).rev();
            match (placed, deduction) {
                (Some(placed), deduction) => {
                    let (reason, premises) = self.single(placed, deduction.as_ref());
                    claims.extend(removed.map(|it| (it, Reason::RuledOut, vec![is(placed)])));
                    needed.extend(&premises);
                    claims.push((is(placed), reason, premises));
                }
                (None, deduction) => {
                    let mut deduction = deduction.expect("only the assumption has no deduction");
                    deduction.removals = removed.clone().rev().map(|it| it.candidate).collect();
                    let premises = self.premises(&mut deduction, step, budget)?;
                    let deduction = Arc::new(deduction);
                    let reason = || Reason::Deduced(Arc::clone(&deduction));
                    claims.extend(removed.map(|claim| (claim, reason(), premises.clone())));
                    needed.extend(premises);
                }
            }
        }
        let mut places = HashMap::new();
        let link = |(place, (claim, reason, premises)): (usize, (Claim, Reason, Vec<Claim>))| {
            let mut premises: Vec<u32> = premises.iter().map(|premise| places[premise]).collect();
            premises.sort_unstable();
            places.insert(claim, place as u32);
            Link { claim, reason, premises }
        };
        Ok(claims.into_iter().rev().enumerate().map(link).collect())
    }

    /// Why a digit is placed: by a single, or else by assumption.
    fn single(&self, placed: Candidate, deduction: Option<&Deduction>) -> (Reason, Vec<Claim>) {
        let group = match deduction.map(|it| &it.finding) {
            None => return (Reason::Assumed, Vec::new()),
            Some(&Finding::Pattern(Pattern::HiddenSingle(_, house))) => {
                Group::Digit(house, placed.digit)
            }
            Some(_) => Group::Cell(placed.cell),
        };
        let others = group.members(self.start).into_iter().filter(|&other| other != placed);
        (Reason::Last(house_of(group)), others.map(is_not).collect())
    }

    /// The claims that a deduction needs for its removals.
    fn premises(
        &self,
        deduction: &mut Deduction,
        step: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<Claim>, Stop> {
        let (Finding::Rules { source, before, is_whole }, Some(book)) =
            (&mut deduction.finding, self.book)
        else {
            let mut obstacles = Vec::new();
            if let Finding::Pattern(pattern) = deduction.finding {
                pattern.obstacles(self.start, &mut obstacles);
            }
            return Ok(obstacles.into_iter().map(is_not).collect());
        };
        *is_whole = false;
        let is_placed = |claim: &Claim| self.known_from.get(claim).is_some_and(|&from| from < step);
        let placement = |cell: usize, set: u32| {
            digits(set).map(|digit| is(Candidate { cell, digit })).find(is_placed)
        };
        let (reads, own) = book.cells_of(source);
        let removals = &deduction.removals;
        let mut still_follows = |sets: &[u32]| {
            let mut slate = book.reasoner.slate();
            let removed_from: Set = removals.iter().map(|it| it.cell as u8).collect();
            (own | removed_from).for_each(|cell| slate.narrow(cell, sets[usize::from(cell)]));
            let after = book.apply(source, &slate, &mut 0);
            let is_gone = |it: &Candidate| {
                !after.as_ref().is_ok_and(|after| after.get(it.cell as u8) & bit(it.digit) != 0)
            };
            budget.check().map(|()| removals.iter().all(is_gone))
        };

        // Gives back what the trial has taken from each cell, wherever the removals follow anyway.
        let mut premises = Vec::new();
        for cell in reads.iter().map(usize::from) {
            let (placed, taken) =
                (placement(cell, before[cell]), self.start.options(cell) & !before[cell]);
            let parts: Vec<_> =
                if placed.is_some() { vec![taken] } else { digits(taken).map(bit).collect() };
            for part in parts {
                before[cell] |= part;
                if !still_follows(before)? {
                    before[cell] &= !part;
                    let gone = self.start.within(cell, part).map(is_not);
                    premises.extend(placed.into_iter().chain(gone.filter(|_| placed.is_none())));
                }
            }
        }
        // A remainder also rests on the digits that were taken off its area's total.
        if let Source::Remainder { area, .. } = *source {
            for cell in (book.areas[area].reach - reads).iter().map(usize::from) {
                premises.extend(placement(cell, before[cell]));
            }
        }
        Ok(premises)
    }
}

fn house_of(group: Group) -> Option<House> {
    match group {
        Group::Cell(_) => None,
        Group::Digit(house, _) => Some(house),
    }
}
