//! The plane kernel: one classic board in each bit of a vector.
//!
//! ```text
//!                     board 0 1 2 3       255
//!                          +-+-+-+-+-- --+-+
//!  cell 0 may be 1         |1|0|0|1|     |1|   one vector: a *plane*
//!  cell 0 may be 2         |1|1|0|0| ... |0|
//!   ...                    | | | | |     | |
//!  cell 80 may be 9        |0|1|1|0|     |1|
//!  the depth, bit 0 to 4   |.|.|.|.|     |.|   a number is a few planes
//!                          +-+-+-+-+-- --+-+
//! ```
//!
//! Everything in a [round](search) is AND, OR and NOT, guessing and [backtracking](stack) included,
//! and no board is visited alone until it [leaves](exchange). A round costs the same however many
//! slots have boards, so when few are left they move to the lanes, which compute the
//! [same round](super::classic) and go on where the planes stopped. So does a board that outgrows
//! the stack or the counters, or comes near a budget.

mod choice;
mod exchange;
mod grid;
mod plane;
mod record;
mod search;
mod stack;

use std::time::{Duration, Instant};

use fearless_simd::Level;

use self::{
    exchange::Exchange,
    plane::Plane,
    search::{Count, Searches},
    stack::MAX_DEPTH,
};
use super::{
    InstructionSet,
    bits::Wide,
    kernel::{Kernel, List, Queue},
};

/// The boards that the widest planes hold.
pub(super) const MOST_SLOTS: usize = 512;

const ROUNDS_PER_ADVANCE: usize = 16;

/// An exchange waits until idle slots have wasted what it costs: this many eighths of a round.
const EXCHANGE_EIGHTHS: usize = 4;

/// The planes pay while this many eighths of their slots are busy, and the lanes below that.
const BREAK_EVEN_EIGHTHS: usize = 2;

/// Boards for fewer eighths of the slots would not make up for setting up and handing over.
const START_EIGHTHS: usize = 7;

/// With a budget of fewer guesses, too many boards would have to move.
const MIN_GUESSES: u32 = 32;

/// The planes, if the queue has enough classic boards for them, and options that they can serve.
pub(super) fn kernel(instruction_set: InstructionSet, queue: &Queue) -> Option<Box<dyn Kernel>> {
    #[allow(unused_imports)]
    use fearless_simd::{u64x2, u64x4, u64x8};

    match instruction_set.level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(simd) => Planes::<Wide<_, u64x8<_>>>::for_queue(simd, queue),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(simd) => Planes::<Wide<_, u64x4<_>>>::for_queue(simd, queue),
        // SSE4.2 adds nothing to logic.
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        level => Planes::<Wide<_, u64x2<_>>>::for_queue(level.as_sse2()?, queue),
        #[cfg(target_arch = "aarch64")]
        Level::Neon(simd) => Planes::<Wide<_, u64x2<_>>>::for_queue(simd, queue),
        #[allow(unreachable_patterns)]
        _ => None,
    }
}

pub(super) struct Planes<P: Plane> {
    token: P::Token,
    searches: Searches<P>,
    exchange: Exchange<P>,
    /// A board moves to the lanes when it has made this many guesses.
    max_guesses: u32,
    solution_limit: u32,
    /// The idle slots of each round since the last exchange.
    wasted: usize,
    round: u32,
    /// The rounds so far, each counted once for every busy slot.
    board_rounds: u64,
    elapsed: Duration,
}

impl<P: Plane> Kernel for Planes<P> {
    fn advance(&mut self, queue: &mut Queue, lists: &mut [List<'_>]) -> Duration {
        let before = self.elapsed;
        P::enable(
            self.token,
            #[inline(always)]
            || self.fill_and_search(queue, lists),
        );
        self.elapsed - before
    }

    fn is_done(&self, queue: &Queue) -> bool {
        self.exchange.taken.is_empty() && !self.pays(queue)
    }
}

impl<P: Plane> Planes<P> {
    pub fn for_queue(token: P::Token, queue: &Queue) -> Option<Box<dyn Kernel>> {
        let Queue { options, patience, .. } = queue;
        // So few guesses can spend neither the recursions nor the patience, nor overflow a counter.
        let within_budget = u32::try_from(options.max_recursions.saturating_sub(1) / 2);
        let max_guesses = (Count::<P>::MAX - 2)
            .min(within_budget.unwrap_or(u32::MAX))
            .min(patience.dead_ends.saturating_sub(1));
        let keeps_one_solution = options.extra_solution_limit == 0 || options.solution_limit <= 1;
        let pays = queue.fresh.len() * 8 >= P::SLOTS * START_EIGHTHS && max_guesses >= MIN_GUESSES;
        if !(keeps_one_solution && pays) {
            return None;
        }
        Some(Box::new(Self {
            token,
            searches: Searches::new(token),
            exchange: Exchange::new(P::splat(token, 0)),
            max_guesses,
            solution_limit: options.solution_limit.clamp(1, Count::<P>::MAX),
            wasted: 0,
            round: 0,
            board_rounds: 0,
            elapsed: Duration::ZERO,
        }))
    }

    /// Whether there are boards enough to go on. If not, those that wait go straight to the lanes.
    #[inline(always)]
    fn pays(&self, queue: &Queue) -> bool {
        (self.searches.busy.len() + queue.fresh.len()) * 8 >= P::SLOTS * BREAK_EVEN_EIGHTHS
    }

    /// Stops when answers are due, so that the queue can be topped up before their slots are filled.
    #[inline(always)]
    fn fill_and_search(&mut self, queue: &mut Queue, lists: &mut [List<'_>]) {
        let start = Instant::now();
        let mut leaving = self.searches.busy;
        if self.pays(queue) {
            self.exchange.fill(&mut self.searches, queue, lists, self.round);
            leaving = self.search();
        }

        let picos = (self.elapsed + start.elapsed()).as_nanos() * 1000;
        let share = (picos / u128::from(self.board_rounds.max(1))) as u64;
        if !leaving.is_empty() {
            self.exchange.note_finish(leaving, self.round);
            self.exchange.hand_over(&mut self.searches, leaving, queue, share);
        }
        if self.exchange_is_due() || !leaving.is_empty() {
            self.exchange.answer(&mut self.searches, self.solution_limit, lists, share);
            self.wasted = 0;
        }
        self.elapsed += start.elapsed();
    }

    /// Runs rounds until an exchange is due, and gives the boards that must move to the lanes.
    #[inline(always)]
    fn search(&mut self) -> P {
        for _ in 0..ROUNDS_PER_ADVANCE {
            let searching = self.searches.busy;
            self.searches.round(self.solution_limit);
            let Searches { busy, guesses, stack, .. } = &self.searches;
            self.round = self.round.wrapping_add(1);
            self.board_rounds += searching.len() as u64;
            self.wasted += P::SLOTS - busy.len();
            self.exchange.note_finish(searching & !*busy, self.round);

            let at_limit =
                guesses.is(self.max_guesses, *busy) | stack.depth.is(MAX_DEPTH as u32, *busy);
            if !at_limit.is_empty() {
                // Those in the deepest quarter go along, to save a hand-over for each.
                let [.., second, highest] = stack.depth.0;
                return at_limit | (*busy & highest & second);
            }
            if self.exchange_is_due() {
                break;
            }
        }
        self.searches.busy.constant(0)
    }

    #[inline(always)]
    fn exchange_is_due(&self) -> bool {
        self.wasted * 8 >= P::SLOTS * EXCHANGE_EIGHTHS
    }
}
