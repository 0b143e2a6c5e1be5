//! The kernel's main loop, which keeps every lane busy with a board, or with a branch of another's.

use std::{
    mem,
    time::{Duration, Instant},
};

use cpu_time::ThreadTime;

use super::{
    branches_ahead,
    lane::{Exit, Lane},
    round::{Round, Verdicts},
    transpose::BLOCK,
    tree::{BranchId, Leaf, NO_BRANCH, Trees, blocks},
    vector::{MAX_LANES, Vector},
};
use crate::solver::{
    Limit, Options, Search,
    bits::each,
    kernel::{Kernel, List, Queue, Stalled, Ticket},
    tally::End,
};

/// The cells to visit between two looks at the clock: 64 rounds of 9x9.
const CELLS_PER_ADVANCE: usize = 64 * 81;

/// The lanes for vectors `V`.
pub(super) struct Rounds<V: Vector, R> {
    token: V::Token,
    round: R,
    grid: Vec<V>,
    trees: Trees<V::Set>,
    lanes: Vec<Lane>,
    /// The branch that each lane explores in this round.
    at: [BranchId; MAX_LANES],
    /// A bit for each lane that has a board.
    busy: u32,
    /// A bit for each lane whose board is [lucky](Lane::is_lucky).
    lucky: u32,
    rounds: u64,
    /// The rounds so far, each counted once for every lane at work.
    lane_rounds: u64,
    elapsed: Duration,
    /// The rounds that were timed, and their processor time.
    timed_rounds: u64,
    processor_time: Duration,
    /// The boards answered in this advance, each with the lanes' rounds that it took.
    answered: Vec<(Ticket, u64)>,
    /// The boards that stalled in this advance.
    stalled: Vec<Leaving>,
}

/// A board that has stalled, before its time is known.
struct Leaving {
    board: Stalled,
    /// The rounds that it had a lane for.
    rounds: u64,
    /// Those, and the rounds that other lanes gave it.
    lane_rounds: u64,
}

impl<V: Vector, R: Round> Kernel for Rounds<V, R> {
    fn advance(&mut self, queue: &mut Queue, lists: &mut [List<'_>]) -> Duration {
        let rounds = CELLS_PER_ADVANCE / self.round.shape().cells();
        let (start, first_round) = (Instant::now(), self.rounds);
        // Reading the thread's time costs more than an easy board, and only an old one needs it.
        let is_old = |lane: usize| self.rounds - self.lanes[lane].since >= rounds as u64;
        let processor = each(self.busy).any(is_old).then(ThreadTime::now);
        V::enable(
            self.token,
            #[inline(always)]
            || {
                for _ in 0..rounds {
                    self.fill_idle_lanes(queue, lists);
                    if self.busy == 0 {
                        break;
                    }
                    self.run_round(queue, lists);
                }
            },
        );
        let time = start.elapsed();
        self.elapsed += time;
        if let Some(processor) = processor {
            self.processor_time += processor.elapsed();
            self.timed_rounds += self.rounds - first_round;
        }

        // A board's time in its lane counts against its timeout, though it shares that time.
        let round_time = self.processor_time.div_f64(self.timed_rounds.max(1) as f64);
        for lane in each(self.busy) {
            let rounds = self.rounds - self.lanes[lane].since;
            if round_time.mul_f64(rounds as f64) >= queue.options.timeout {
                self.retire(lane, End::Limit(Limit::Time).into(), lists);
            }
        }

        let share_picos =
            (self.elapsed.as_nanos() * 1000 / u128::from(self.lane_rounds.max(1))) as u64;
        let to_nanos = |rounds: u64| rounds.saturating_mul(share_picos) / 1000;
        for (Ticket { list, board }, lane_rounds) in self.answered.drain(..) {
            let row = board as usize;
            lists[list as usize].answers.add_time(row..row + 1, to_nanos(lane_rounds));
        }
        for Leaving { mut board, rounds, lane_rounds } in self.stalled.drain(..) {
            board.spent = round_time.mul_f64(rounds as f64);
            board.tally.stats.solve_nanos += to_nanos(lane_rounds);
            queue.stalled.push(board);
        }
        time
    }

    fn is_done(&self, queue: &Queue) -> bool {
        self.busy == 0 && !queue.has_work_for_lanes()
    }
}

impl<V: Vector, R: Round> Rounds<V, R> {
    const ALL_LANES: u32 = u32::MAX >> (MAX_LANES - V::LANES);

    pub fn boxed(token: V::Token, round: R) -> Box<dyn Kernel> {
        Box::new(Self {
            token,
            round,
            grid: vec![V::splat(token, 0); 2 * blocks(round.shape()) * BLOCK],
            trees: Trees::new(round.shape(), 4 * V::LANES),
            lanes: (0..V::LANES).map(|_| Lane::default()).collect(),
            at: [NO_BRANCH; MAX_LANES],
            busy: 0,
            lucky: 0,
            rounds: 0,
            lane_rounds: 0,
            elapsed: Duration::ZERO,
            timed_rounds: 0,
            processor_time: Duration::ZERO,
            answered: Vec::new(),
            stalled: Vec::new(),
        })
    }

    #[inline(always)]
    fn fill_idle_lanes(&mut self, queue: &mut Queue, lists: &[List<'_>]) {
        for index in each(Self::ALL_LANES & !self.busy) {
            let (lane, trees) = (&mut self.lanes[index], &mut self.trees);
            if let Some(board) = queue.under_way.pop() {
                lane.resume(self.round, trees, board, queue.patience);
                self.lucky |= u32::from(lane.is_lucky()) << index;
            } else if let Some(ticket) = queue.pop_for_lanes() {
                lane.start(
                    self.round.shape(),
                    trees,
                    (ticket, ticket.board(lists)),
                    queue.patience,
                );
            } else if let Some(board) = queue.returning.take() {
                lane.take_back(self.round.shape(), trees, board, queue.patience);
            } else {
                return;
            }
            (lane.since, lane.help) = (self.rounds, 0);
            self.at[index] = lane.first;
            self.busy |= 1 << index;
        }
    }

    /// Deals the idle lanes out to the boards in turn, each to the next open branch of its board.
    /// Gives the lanes that have got one.
    #[inline(always)]
    fn deal_branches(&mut self, options: &Options) -> u32 {
        let all_idle = Self::ALL_LANES & !self.busy;
        if all_idle == 0 {
            return 0;
        }
        let (mut idle, mut wanting, mut last_dealt) = (all_idle, 0, self.at);
        if self.trees.len() < branches_ahead(options) {
            for owner in each(self.busy) {
                wanting |= u32::from(self.lanes[owner].wants_help(self.round.shape())) << owner;
            }
        }
        while wanting != 0 && idle != 0 {
            for owner in each(wanting) {
                let branch = self.trees.get(last_dealt[owner]).next_open;
                if branch == NO_BRANCH || idle == 0 {
                    wanting &= !(1 << owner);
                    continue;
                }
                (self.at[idle.trailing_zeros() as usize], last_dealt[owner]) = (branch, branch);
                self.lanes[owner].help += 1;
                idle &= idle - 1;
            }
        }
        each(idle).for_each(|lane| self.at[lane] = NO_BRANCH);
        all_idle & !idle
    }

    #[inline(always)]
    fn run_round(&mut self, queue: &Queue, lists: &mut [List<'_>]) {
        let (token, shape) = (self.token, self.round.shape());
        let at_work = self.busy | self.deal_branches(&queue.options);
        self.rounds += 1;
        self.lane_rounds += u64::from(at_work.count_ones());

        let (grid, spare) =
            self.grid[..2 * blocks(shape) * BLOCK].split_at_mut(blocks(shape) * BLOCK);
        let mut frames = [&[][..]; MAX_LANES];
        self.trees.lend(shape, &self.at, &mut frames[..V::LANES]);
        for (block, cells) in grid.as_chunks_mut().0.iter_mut().enumerate() {
            *cells = V::load(token, &frames, block);
        }
        let Verdicts { solved, dead, guessing, keys } =
            self.round.run(grid, spare, at_work, self.lucky);
        for (block, cells) in grid.as_chunks().0.iter().enumerate() {
            V::store(*cells, &frames, block);
        }

        for lane in each(guessing) {
            self.round.guess(&mut self.trees, self.at[lane], keys.lane(lane));
        }
        for lane in each(solved | dead) {
            let leaf = if dead >> lane & 1 == 1 { Leaf::DeadEnd } else { Leaf::Solution };
            self.trees.close(self.at[lane], leaf);
        }

        for lane in each(self.busy & guessing) {
            match self.lanes[lane].count_guess(&queue.options) {
                Ok(()) => self.lucky |= u32::from(self.lanes[lane].is_lucky()) << lane,
                Err(end) => self.retire(lane, end.into(), lists),
            }
        }
        self.lucky &= !(solved | dead);
        for index in each(self.busy & (solved | dead)) {
            let lane = &mut self.lanes[index];
            match lane.count_leaves(shape, &mut self.trees, queue) {
                Ok(()) => self.at[index] = lane.first,
                Err(exit) => self.retire(index, exit, lists),
            }
        }
    }

    #[inline(always)]
    fn retire(&mut self, lane: usize, exit: Exit, lists: &mut [List<'_>]) {
        self.busy &= !(1 << lane);
        self.lucky &= self.busy;
        let lane = &mut self.lanes[lane];
        let (tally, rounds) = (&mut lane.tally, self.rounds - lane.since);
        match exit {
            Exit::End(end) => {
                let List { boards, answers } = &mut lists[tally.list as usize];
                let ticket = Ticket { list: tally.list, board: tally.board };
                self.answered.push((ticket, rounds + lane.help));
                answers.answer(boards.get(tally.board as usize), tally, Search::Lanes, end);
            }
            Exit::Stalled => {
                let unexplored = self.trees.unexplored(self.round.shape(), lane.first);
                let board = Stalled { tally: mem::take(tally), spent: Duration::ZERO, unexplored };
                self.stalled.push(Leaving { board, rounds, lane_rounds: rounds + lane.help });
            }
        }
        lane.clear(&mut self.trees);
    }
}
