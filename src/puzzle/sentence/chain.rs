//! Chains, link by link.

use std::sync::Arc;

use super::{Teller, list};
use crate::puzzle::logic::chains::{Argument, Chain, Claim, Link, Reason};

impl Teller<'_> {
    pub(super) fn chain(self, Chain { argument, branches, .. }: &Chain) -> String {
        let told: String = branches.iter().map(|branch| self.branch(branch)).collect();
        let assumed = || branches.iter().map(|branch| branch[0].claim.candidate);
        let first = branches[0][0].claim.candidate;
        match argument {
            Argument::Cycle => {
                format!("{told}Around this cycle every claim holds, or else every one is reversed")
            }
            Argument::Contradiction => {
                let last = branches[0][branches[0].len() - 1].claim;
                format!("{told}But then also {}", self.claim(Claim { holds: !last.holds, ..last }))
            }
            Argument::EitherWay => format!("{told}Both ways end alike"),
            Argument::Cases(None) => {
                let digits = list(assumed().map(|case| self.symbol(case.digit).to_owned()), "or");
                format!("Cell {} is {digits}. {told}Every case ends alike", self.name(first.cell))
            }
            Argument::Cases(Some(house)) => {
                let house = self.house(*house);
                let places = list(assumed().map(|case| self.name(case.cell)), "or");
                format!(
                    "The {} of {house} is in {places}. {told}Every case ends alike",
                    self.symbol(first.digit)
                )
            }
        }
    }

    /// Tells the digits that are placed and each step once. What a digit rules out goes unsaid.
    pub(super) fn trial(self, links: &[Link]) -> String {
        let (mut text, mut told) = (String::new(), None);
        for (place, Link { claim, reason, .. }) in links.iter().enumerate() {
            let (fact, is_end) = (self.claim(*claim), place + 1 == links.len());
            let (cell, digit) =
                (self.name(claim.candidate.cell), self.symbol(claim.candidate.digit));
            text += &match reason {
                Reason::Assumed => format!("Suppose {fact}. "),
                Reason::RuledOut => continue,
                Reason::Last(None) if is_end => format!("That leaves no digit for {cell}"),
                Reason::Last(None) => format!("Then {fact}, its last candidate. "),
                Reason::Last(Some(house)) if is_end => {
                    format!("That leaves no place for {digit} in {}", self.house(*house))
                }
                Reason::Last(Some(house)) => {
                    format!("Then {fact}, the last place for it in {}. ", self.house(*house))
                }
                Reason::Deduced(inner)
                    if told.replace(inner).is_some_and(|it| Arc::ptr_eq(it, inner)) =>
                {
                    continue;
                }
                Reason::Deduced(inner) => format!("[{}] ", self.sentence(inner)),
            };
        }
        text
    }

    /// A link that does not follow from the one before it starts a new sentence.
    fn branch(self, links: &[Link]) -> String {
        let mut text = format!("Suppose {}", self.claim(links[0].claim));
        for (place, Link { claim, reason, premises }) in links.iter().enumerate().skip(1) {
            let follows = premises.contains(&(place as u32 - 1));
            text += match (place, follows) {
                (1, _) => ". Then ",
                (_, true) => ", so ",
                (_, false) => ". Also ",
            };
            text += &self.claim(*claim);
            let is_same = |inner, link: &Link| matches!(&link.reason, Reason::Deduced(told) if Arc::ptr_eq(told, inner));
            text += &match reason {
                Reason::RuledOut if !follows => {
                    format!(" (as {})", self.claim(links[premises[0] as usize].claim))
                }
                Reason::Assumed | Reason::RuledOut => String::new(),
                Reason::Last(None) => " (its last candidate)".to_owned(),
                Reason::Last(Some(house)) => format!(" (the last place in {})", self.house(*house)),
                Reason::Deduced(inner)
                    if links[..place].iter().any(|link| is_same(inner, link)) =>
                {
                    " (as above)".to_owned()
                }
                Reason::Deduced(inner) => format!(" [{}]", self.sentence(inner)),
            };
        }
        text + ". "
    }

    fn claim(self, Claim { candidate, holds }: Claim) -> String {
        let verb = if holds { "is" } else { "is not" };
        format!("{} {verb} {}", self.name(candidate.cell), self.symbol(candidate.digit))
    }
}
