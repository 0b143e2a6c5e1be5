//! Takes a board with rules through its search, a turn at a time.

use super::{build, network::Network, search::Search};
use crate::board::{Board, Rules};
use crate::solver::{
    InstructionSet, Options,
    budget::Budget,
    tally::{End, Tally, Unwind},
};

/// The work of one turn, in the units of a propagator's cost: well under a millisecond.
const TURN: usize = 20_000;

/// Searches one board to its end.
pub(in crate::solver) fn search(
    instruction_set: InstructionSet,
    board: Board<'_>,
    options: &Options,
    tally: &mut Tally,
    budget: &mut Budget<'_>,
) -> Result<(), Unwind> {
    let mut variant = Variant::new(instruction_set);
    loop {
        variant.advance(board, options, tally)?;
        budget.check()?;
    }
}

/// Searches one board at a time, in turns. Boards that follow with the same rules share the set-up.
pub(super) struct Variant {
    pub instruction_set: InstructionSet,
    prepared: Option<(Rules, Network)>,
    search: Option<Search>,
}

impl Variant {
    pub fn new(instruction_set: InstructionSet) -> Self {
        Self { instruction_set, prepared: None, search: None }
    }

    /// Takes a turn on a board: its first, if the tally is fresh.
    pub fn advance(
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
