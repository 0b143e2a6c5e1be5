//! The boards with rules of one run, each searched to its end before the next.

use std::{collections::VecDeque, time::Duration};

use cpu_time::ThreadTime;

use super::turns::Variant;
use crate::solver::{
    InstructionSet, Limit, Options, Search,
    kernel::{List, Ticket},
    slow::SlowBoard,
    tally::{End, Tally},
};

/// A board that has taken this long lets the others by, and begins again where any worker can take
/// it. Its search then goes the same way, and nothing of it is held while it waits.
const PATIENCE: Duration = Duration::from_millis(64);

/// Beginning again may cost a board no more than one part in this many of its timeout.
const TIMEOUT_PARTS: u32 = 16;

pub(in crate::solver) struct Queue {
    pub fresh: VecDeque<Ticket>,
    variant: Variant,
    under_way: Option<(Tally, Duration)>,
}

impl Queue {
    pub fn new(instruction_set: InstructionSet) -> Self {
        Self { fresh: VecDeque::new(), variant: Variant::new(instruction_set), under_way: None }
    }

    pub fn is_empty(&self) -> bool {
        self.fresh.is_empty() && self.under_way.is_none()
    }

    /// Takes one turn, and adds its time to `total`. Gives the board back if it has taken too long.
    pub fn advance(
        &mut self,
        options: &Options,
        lists: &mut [List<'_>],
        total: &mut Duration,
    ) -> Option<SlowBoard> {
        let fresh =
            |Ticket { list, board }| (Tally { list, board, ..Tally::default() }, Duration::ZERO);
        let next = self.under_way.take().or_else(|| self.fresh.pop_front().map(fresh));
        let (mut tally, mut spent) = next?;
        let List { boards, answers } = &mut lists[tally.list as usize];
        let (board, started) = (boards.get(tally.board as usize), ThreadTime::now());
        let turn = self.variant.advance(board, options, &mut tally);
        let time = started.elapsed();
        spent += time;
        *total += time;
        let end = turn.err().or((spent >= options.timeout).then_some(End::Limit(Limit::Time)));
        if let Some(end) = end {
            tally.stats.clue_count = board.clue_count();
            tally.stats.solve_nanos = spent.as_nanos() as u64;
            answers.answer(board, &tally, Search::Variant, end);
        } else if spent >= PATIENCE && options.timeout >= TIMEOUT_PARTS * PATIENCE {
            let ticket = Ticket { list: tally.list, board: tally.board };
            return Some(SlowBoard::with_rules(ticket, spent, self.variant.instruction_set));
        } else {
            self.under_way = Some((tally, spent));
        }
        None
    }
}
