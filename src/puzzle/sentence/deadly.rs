//! Unique rectangles and loops, and the bivalue universal grave.

use super::Teller;
use crate::puzzle::logic::deadly::{Deadly, Escape};

impl Teller<'_> {
    pub(super) fn deadly(
        self,
        Deadly { pair, extras, escape }: &Deadly,
        cells: &[usize],
    ) -> String {
        let danger = match pair {
            Some(pair) => format!(
                "If {} held only {}, the two could be swapped for a second solution",
                self.names(cells.iter().copied()),
                self.set(*pair, "and")
            ),
            None => "If every cell had two candidates, and every digit two places in each row, column and \
                     box, there could not be just one solution"
                .to_owned(),
        };
        let mut holders: Vec<_> = extras.iter().map(|extra| extra.cell).collect();
        holders.dedup();
        let holders = self.names(holders.into_iter());
        let at = |house, positions| self.names(self.grid.cells_at(house, positions));
        let consequence = match *escape {
            Escape::OneCell => String::new(),
            Escape::OneDigit => "; a cell that sees them all cannot have that digit".to_owned(),
            Escape::Naked { house, positions, digits } => {
                format!(
                    "; with {}, that uses up {} in {}",
                    at(house, positions),
                    self.set(digits, "and"),
                    self.house(house)
                )
            }
            Escape::Hidden { house, positions, digits } => format!(
                "; that leaves {} only one of {holders}, and {}, in {}",
                self.set(digits, "and"),
                at(house, positions),
                self.house(house)
            ),
            Escape::Locked { house, digit } => format!(
                "; the other of {holders} must be {}, which has no third place in {}",
                self.symbol(digit),
                self.house(house)
            ),
        };
        format!("{danger}. There must be {}{consequence}", self.any_of(extras))
    }
}
