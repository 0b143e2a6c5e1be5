//! The search for boards with regions or rules.
//!
//! `build` turns the rules into a `model`, with the constraints that they imply. A `search` then
//! alternates `propagation` with guesses that its `scores` choose.

mod build;
#[cfg(test)]
mod checker;
mod combinations;
mod grid;
mod implied;
mod model;
mod propagation;
mod propagator;
mod queue;
mod scores;
mod search;
mod set;
mod sum;
#[cfg(test)]
mod tests;

pub(super) use self::queue::Queue;
use self::{model::Model, search::Search};
use super::{
    InstructionSet, Options,
    budget::{Clock, Stop},
    tally::{End, Tally},
};
use crate::board::{Board, Rules};

/// The work of one turn, in the units of a propagator's cost: well under a millisecond.
const TURN: usize = 20_000;

/// Searches one board to its end.
pub(super) fn search(
    instruction_set: InstructionSet,
    board: Board<'_>,
    options: &Options,
    tally: &mut Tally,
    clock: &mut Clock<'_, '_>,
) -> Result<(), Stop> {
    let mut variant = Variant::new(instruction_set);
    loop {
        variant.advance(board, options, tally)?;
        clock.check()?;
    }
}

/// Searches one board at a time, in turns. Boards that follow with the same rules share the set-up.
struct Variant {
    instruction_set: InstructionSet,
    prepared: Option<(Rules, Model)>,
    search: Option<Search>,
}

impl Variant {
    fn new(instruction_set: InstructionSet) -> Self {
        Self { instruction_set, prepared: None, search: None }
    }

    /// Takes a turn on a board: its first, if the tally is fresh.
    fn advance(
        &mut self,
        board: Board<'_>,
        options: &Options,
        tally: &mut Tally,
    ) -> Result<(), End> {
        let rules = board.rules.expect("only a board with rules is given to this search");
        self.prepared.take_if(|(prepared, _)| prepared != rules);
        let (_, model) = self.prepared.get_or_insert_with(|| (rules.clone(), build::model(rules)));
        self.search.take_if(|_| tally.stats.recursion_count == 0);
        let search = match &mut self.search {
            Some(search) => search,
            none => none.insert(Search::new(model, board, options, tally)?),
        };
        // The sets here fill 256 bits, so wider vectors would add only code.
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(simd) = self.instruction_set.level.as_avx2() {
            return fearless_simd::Simd::vectorize(
                simd,
                #[inline(always)]
                || search.advance(model, options, tally, TURN),
            );
        }
        search.advance(model, options, tally, TURN)
    }
}
