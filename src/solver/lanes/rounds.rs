//! The kernel's main loop, which keeps every lane busy with a board.

use std::{
    mem,
    time::{Duration, Instant},
};

use cpu_time::ThreadTime;

use super::{
    Kernel, Queue,
    geometry::Geometry,
    lane::{Exit, Lane, frame_len},
    survey::Survey,
    sweep::Sweeper,
    transpose::BLOCK,
    vector::{MAX_LANES, Vector},
};
use crate::{
    board::Boards,
    solver::{Answers, Limit, Search, SlowBoard, run::SlowSearch, tally::End},
};

const SWEEPS_PER_ROUND: usize = 2;

/// The cells to visit between two looks at the clock: 64 rounds of 9x9.
const CELLS_PER_ADVANCE: usize = 64 * 81;

/// The lanes for vectors `V` and a shape `G` whose boxes have no side longer than `N`.
pub(super) struct Rounds<V: Vector, G, const N: usize> {
    token: V::Token,
    geometry: G,
    queue: Queue,
    /// How many boards of the queue have entered.
    started: usize,
    grid: Vec<V>,
    lanes: Vec<Lane<V::Set>>,
    /// A bit for each lane that has a board.
    busy: u32,
    /// A bit for each lane whose last step was a guess that left it [lucky](Lane::is_lucky).
    lucky: u32,
    round: u64,
    /// The rounds so far, each counted once for every busy lane.
    lane_rounds: u64,
    elapsed: Duration,
    /// The processor time of the rounds that were timed, and their number.
    timed: (Duration, u64),
    /// The rounds that each answer of this advance took.
    answered_after: Vec<u64>,
    /// The boards that stalled in this advance, with their rounds.
    stalled_after: Vec<(SlowBoard, u64)>,
}

/// The lanes that need serving after a round, a bit each.
struct Verdicts {
    solved: u32,
    dead: u32,
    stuck: u32,
}

impl<V: Vector, G: Geometry, const N: usize> Kernel for Rounds<V, G, N> {
    fn advance(&mut self, boards: &Boards, done: &mut Answers, slow: &mut Vec<SlowBoard>) -> bool {
        let rounds = CELLS_PER_ADVANCE / self.geometry.shape().cells();
        let (start, first_round, done_before) = (Instant::now(), self.round, done.len());
        // Reading the thread's time costs more than an easy board, and only an old one needs it.
        let is_old = |lane: usize| self.round - self.lanes[lane].since >= rounds as u64;
        let processor = each(self.busy).any(is_old).then(ThreadTime::now);
        V::enable(
            self.token,
            #[inline(always)]
            || {
                for _ in 0..rounds {
                    self.fill_idle_lanes(boards);
                    if self.busy == 0 {
                        break;
                    }
                    self.round(boards, done);
                }
            },
        );
        self.elapsed += start.elapsed();
        if let Some(processor) = processor {
            self.timed.0 += processor.elapsed();
            self.timed.1 += self.round - first_round;
        }

        // A board's time in its lane counts against its timeout, though it shares that time.
        let round_time = self.timed.0.div_f64(self.timed.1.max(1) as f64);
        for lane in each(self.busy) {
            let rounds = self.round - self.lanes[lane].since;
            if round_time.mul_f64(rounds as f64) >= self.queue.options.timeout {
                self.retire(lane, End::Limit(Limit::Time).into(), boards, done);
            }
        }

        let share_picos =
            (self.elapsed.as_nanos() * 1000 / u128::from(self.lane_rounds.max(1))) as u64;
        let to_nanos = |rounds: u64| rounds.saturating_mul(share_picos) / 1000;
        for (stats, rounds) in done.stats_from(done_before).zip(self.answered_after.drain(..)) {
            stats.solve_nanos = stats.search.map_or(0, |_| to_nanos(rounds));
        }
        for (mut board, rounds) in self.stalled_after.drain(..) {
            board.spent = round_time.mul_f64(rounds as f64);
            board.tally.stats.solve_nanos = to_nanos(rounds);
            slow.push(board);
        }
        self.busy != 0 || self.started < self.queue.boards.len()
    }
}

impl<V: Vector, G: Geometry, const N: usize> Rounds<V, G, N> {
    pub fn new(token: V::Token, geometry: G, queue: Queue) -> Self {
        Self {
            token,
            geometry,
            started: 0,
            grid: vec![V::splat(token, 0); frame_len(queue.shape)],
            lanes: (0..V::LANES).map(|_| Lane::new(queue.shape)).collect(),
            queue,
            busy: 0,
            lucky: 0,
            round: 0,
            lane_rounds: 0,
            elapsed: Duration::ZERO,
            timed: (Duration::ZERO, 0),
            answered_after: Vec::new(),
            stalled_after: Vec::new(),
        }
    }

    #[inline(always)]
    fn fill_idle_lanes(&mut self, boards: &Boards) {
        let all_lanes = u32::MAX >> (MAX_LANES - V::LANES);
        for lane in each(all_lanes & !self.busy) {
            let Some(&index) = self.queue.boards.get(self.started) else { return };
            let board = boards.get(index as usize);
            self.lanes[lane].start(self.geometry.shape(), index, board, self.queue.patience);
            self.lanes[lane].since = self.round;
            self.started += 1;
            self.busy |= 1 << lane;
        }
    }

    #[inline(always)]
    fn round(&mut self, boards: &Boards, done: &mut Answers) {
        let (token, shape, options) = (self.token, self.geometry.shape(), self.queue.options);
        self.round += 1;
        self.lane_rounds += u64::from(self.busy.count_ones());

        let grid = &mut self.grid[..frame_len(shape)];
        let mut frames = no_frames();
        for (frame, lane) in frames.iter_mut().zip(&mut self.lanes[..V::LANES]) {
            *frame = lane.top(shape);
        }

        for (block, cells) in grid.as_chunks_mut().0.iter_mut().enumerate() {
            *cells = V::load(token, &frames, block * BLOCK);
        }
        let mut sweeper = Sweeper::<V, N>::new(token, shape);
        for _ in 0..SWEEPS_PER_ROUND {
            sweeper.sweep(shape, grid);
        }
        let survey = Survey::<V, N>::take(token, shape, grid);
        for (block, cells) in grid.as_chunks().0.iter().enumerate() {
            V::store(*cells, &mut frames, block * BLOCK);
        }

        let Verdicts { solved, dead, stuck } = Verdicts::new(self.busy, &sweeper, &survey);
        self.lucky &= !(solved | dead);
        if stuck | self.lucky != 0 {
            let pairs = survey.best_pairs(token, shape, grid);
            for lane in each(stuck | (self.lucky & pairs.lanes())) {
                if let Err(exit) = self.lanes[lane].guess(shape, pairs.cell(lane), &options) {
                    self.retire(lane, exit, boards, done);
                } else {
                    self.lucky |= u32::from(self.lanes[lane].is_lucky()) << lane;
                }
            }
        }
        for lane in each(dead) {
            if let Err(exit) = self.lanes[lane].dead_end(&options) {
                self.retire(lane, exit, boards, done);
            }
        }
        for lane in each(solved) {
            if let Err(exit) = self.lanes[lane].solution(shape, &options, self.queue.patience) {
                self.retire(lane, exit, boards, done);
            }
        }
    }

    #[inline(always)]
    fn retire(&mut self, lane: usize, exit: Exit, boards: &Boards, done: &mut Answers) {
        self.busy &= !(1 << lane);
        self.lucky &= self.busy;
        let lane = &mut self.lanes[lane];
        let rounds = self.round - lane.since;
        match exit {
            Exit::End(end) => {
                done.push(boards.get(lane.tally.board as usize), &lane.tally, Search::Lanes, end);
                self.answered_after.push(rounds);
            }
            Exit::Stalled => {
                let search = SlowSearch::Learning(lane.unexplored(self.queue.shape));
                let tally = mem::take(&mut lane.tally);
                self.stalled_after
                    .push((SlowBoard { search, tally, spent: Duration::ZERO }, rounds));
            }
        }
    }
}

impl Verdicts {
    #[inline(always)]
    fn new<V: Vector, const N: usize>(
        busy: u32,
        sweeper: &Sweeper<V, N>,
        survey: &Survey<V, N>,
    ) -> Self {
        let solved = busy & survey.missing.zero_lanes();
        let dead = busy & (survey.smallest.zero_lanes() | !sweeper.broken.zero_lanes());
        // A lane guesses only when its last sweep solved no cell.
        let stuck = busy & !solved & !dead & (survey.solved ^ sweeper.solved_before).zero_lanes();
        Self { solved, dead, stuck }
    }
}

/// Spelled out, because the compiler inlines no shorter form, and then has to check the bounds of
/// every block of every frame. That costs a sixth of the speed.
#[rustfmt::skip]
#[inline(always)]
fn no_frames<'a, T>() -> [&'a mut [T]; MAX_LANES] {
    [
        &mut [], &mut [], &mut [], &mut [], &mut [], &mut [], &mut [], &mut [],
        &mut [], &mut [], &mut [], &mut [], &mut [], &mut [], &mut [], &mut [],
        &mut [], &mut [], &mut [], &mut [], &mut [], &mut [], &mut [], &mut [],
        &mut [], &mut [], &mut [], &mut [], &mut [], &mut [], &mut [], &mut [],
    ]
}

/// The lanes whose bits are set.
#[inline(always)]
fn each(mut lanes: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize)?;
        lanes &= lanes - 1;
        Some(lane)
    })
}
