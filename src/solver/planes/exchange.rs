//! Boards enter the planes, and leave them with an answer or for the lanes.

use super::{
    plane::{Plane, bits_of},
    record::{self, GRID_WORDS, Records},
    search::{COUNT_BITS, Searches},
    stack::DEPTH_BITS,
};
use crate::{
    board::{Board, Shape},
    solver::{
        Search, Stats,
        bits::each,
        classic::{CELLS, SIDE},
        kernel::{List, Queue, Ticket, UnderWay},
        tally::{End, Tally},
    },
};

/// A board's counters follow its solution in a record, in fields of this many bits.
const FIELD_BITS: usize = COUNT_BITS;

/// The bits of a cell that moves to the lanes: its candidates, and then its stamp.
const CELL_BITS: usize = 16;

#[derive(Clone, Copy, Default)]
struct Slot {
    ticket: Ticket,
    clue_count: u32,
    /// The rounds at which the board entered and finished.
    entered: u32,
    finished: u32,
}

pub(super) struct Exchange<P> {
    /// The slots whose boards have not left, finished or not.
    pub taken: P,
    slots: Vec<Slot>,
    records: Box<Records<P, GRID_WORDS>>,
    clues: Box<Records<P, GRID_WORDS>>,
}

impl<P: Plane> Exchange<P> {
    pub fn new(none: P) -> Self {
        let (slots, records) = (vec![Slot::default(); P::SLOTS], Box::new(Records::new(none)));
        Self { taken: none, slots, clues: records.clone(), records }
    }

    /// Gives each free slot a board, while there are any.
    #[inline(always)]
    pub fn fill(
        &mut self,
        searches: &mut Searches<P>,
        queue: &mut Queue,
        lists: &[List<'_>],
        round: u32,
    ) {
        let mut entering = self.taken.constant(0);
        for (word, &taken) in self.taken.words().iter().enumerate() {
            let mut bits = 0;
            for bit in each(!taken) {
                let Some(ticket) = queue.fresh.pop_front() else { break };
                let cells = &ticket.board(lists).cells[..CELLS];
                let clue_count = Board::new(Shape::CLASSIC, cells).clue_count();
                self.slots[word * 64 + bit] =
                    Slot { ticket, clue_count, entered: round, finished: round };
                self.records.set(word * 64 + bit, record::pack(cells));
                bits |= 1 << bit;
            }
            entering.words_mut()[word] = bits;
        }
        if !entering.is_empty() {
            self.records.transpose(&mut self.clues);
            searches.start(entering, self.clues.planes());
            self.taken = self.taken | entering;
        }
    }

    /// Stops the clocks of `boards`.
    #[inline(always)]
    pub fn note_finish(&mut self, boards: P, round: u32) {
        for (word, &bits) in boards.words().iter().enumerate() {
            each(bits).for_each(|bit| self.slots[word * 64 + bit].finished = round);
        }
    }

    /// Answers the boards that have finished. `share` is the picoseconds of a board's round.
    #[inline(always)]
    pub fn answer(
        &mut self,
        searches: &mut Searches<P>,
        solution_limit: u32,
        lists: &mut [List<'_>],
        share: u64,
    ) {
        let finished = self.taken & !searches.busy;
        if finished.is_empty() {
            return;
        }
        self.read_out(searches);
        for (word, &bits) in finished.words().iter().enumerate() {
            for bit in each(bits) {
                let (tally, solution) = self.read(word * 64 + bit, 1, share);
                let end = if tally.found >= solution_limit { End::Enough } else { End::Exhausted };
                let List { boards, answers } = &mut lists[tally.list as usize];
                let board =
                    Board::new(Shape::CLASSIC, &boards.get(tally.board as usize).cells[..CELLS]);
                answers.answer(board, &tally, Search::Lanes, end);
                if tally.kept > 0 {
                    answers.keep_solutions(tally.board as usize, CELLS, &solution);
                }
            }
        }
        self.taken = searches.busy;
    }

    /// Moves some busy boards to the lanes, with all that they have found.
    #[inline(always)]
    pub fn hand_over(
        &mut self,
        searches: &mut Searches<P>,
        boards: P,
        queue: &mut Queue,
        share: u64,
    ) {
        self.read_out(searches);
        let mut cells = Box::new(Records::<P, { (CELLS * CELL_BITS).div_ceil(64) }>::new(boards));
        for (cell, planes) in cells.planes().chunks_mut(CELL_BITS).take(CELLS).enumerate() {
            planes[..SIDE].copy_from_slice(searches.grid.cell(cell).as_flattened());
            planes[SIDE..][..DEPTH_BITS].copy_from_slice(&searches.stack.stamps[cell].0);
        }
        cells.clone().transpose(&mut cells);

        for (word, &bits) in boards.words().iter().enumerate() {
            for slot in each(bits).map(|bit| word * 64 + bit) {
                let (mut tally, solution) = self.read(slot, 0, share);
                tally.solutions.extend(&solution[..tally.kept as usize * CELLS]);
                queue.under_way.push(under_way(searches, slot, &cells.get(slot), tally));
            }
        }
        (searches.busy, self.taken) = (searches.busy & !boards, self.taken & !boards);
    }

    /// Makes a record of each board's first solution and its counters.
    #[inline(always)]
    fn read_out(&mut self, searches: &mut Searches<P>) {
        let Searches { guesses, found, max_depth, stack, first_solutions, .. } = searches;
        let spare = &mut first_solutions.planes()[record::nibble(CELLS - 1) + 4..];
        let counters: [&[P]; 4] = [&guesses.0, &found.0, &max_depth.0, &stack.depth.0];
        for (field, counter) in spare.chunks_mut(FIELD_BITS).zip(counters) {
            field[..counter.len()].copy_from_slice(counter);
        }
        first_solutions.transpose(&mut self.records);
    }

    /// A slot's tally, and apart from it the solution that it has kept, if any. A board that has
    /// finished has a `last_leaf`, from which it has not backtracked.
    #[inline(always)]
    fn read(&self, slot: usize, last_leaf: u64, share: u64) -> (Tally, [u8; CELLS]) {
        let record = self.records.get(slot);
        let field =
            |index| record[GRID_WORDS - 1] >> (4 + index * FIELD_BITS) & ((1 << FIELD_BITS) - 1);
        let [guesses, found, max_depth, depth] = [field(0), field(1), field(2), field(3)];
        let Slot { ticket: Ticket { list, board }, clue_count, entered, finished } =
            self.slots[slot];
        // Each guess puts one branch off, which has been taken up unless it is still on the stack.
        let taken_up = guesses - depth;
        let stats = Stats {
            recursion_count: 1 + guesses + taken_up,
            guess_count: guesses,
            backtrack_count: taken_up + last_leaf - found,
            max_depth: max_depth as u32,
            clue_count,
            solve_nanos: u64::from(finished.wrapping_sub(entered)) * share / 1000,
            search: None,
        };
        let (found, kept) = (found as u32, found.min(1) as u32);
        (Tally { list, board, found, kept, solutions: Vec::new(), stats }, record::unpack(record))
    }
}

/// `cells` is the board's record of [`CELL_BITS`] a cell.
fn under_way<P: Plane>(
    searches: &Searches<P>,
    slot: usize,
    cells: &[u64],
    tally: Tally,
) -> UnderWay {
    let cell = |cell: usize| (cells[cell * CELL_BITS / 64] >> (cell * CELL_BITS % 64)) as u16;
    let set = |planes: &[P; SIDE]| bits_of(planes, slot);
    let position = |planes| set(planes).trailing_zeros() as usize;
    let levels = &searches.stack.put_off[..bits_of(&searches.stack.depth.0, slot) as usize];
    UnderWay {
        tally,
        dead_ends_in_a_row: bits_of(&searches.dead_ends_in_a_row.0, slot),
        candidates: std::array::from_fn(|index| cell(index) % (1 << SIDE)),
        stamps: std::array::from_fn(|index| (cell(index) >> SIDE) as u8 % (1 << DEPTH_BITS)),
        put_off: levels
            .iter()
            .map(|level| {
                (position(&level.row) * SIDE + position(&level.column), set(&level.digits) as u16)
            })
            .collect(),
    }
}
