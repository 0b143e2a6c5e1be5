//! The kernel's main loop, which keeps every lane busy with a board.

use std::{
    mem,
    time::{Duration, Instant},
};

use super::{
    Job, Kernel,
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
    job: Job,
    /// How many boards of the job's queue have entered.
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
}

/// The lanes that need serving after a round, a bit each.
struct Verdicts {
    solved: u32,
    dead: u32,
    stuck: u32,
}

impl<V: Vector, G: Geometry, const N: usize> Kernel for Rounds<V, G, N> {
    fn advance(&mut self, boards: &Boards, done: &mut Answers, slow: &mut Vec<SlowBoard>) -> bool {
        let (start, done_before, slow_before) = (Instant::now(), done.len(), slow.len());
        V::enable(
            self.token,
            #[inline(always)]
            || {
                for _ in 0..CELLS_PER_ADVANCE / self.geometry.shape().cells() {
                    self.fill_idle_lanes(boards);
                    if self.busy == 0 {
                        break;
                    }
                    self.round(boards, done, slow);
                }
            },
        );
        self.elapsed += start.elapsed();

        // A board's time in its lane counts against its timeout, though it shares that time.
        let round_time = self.elapsed.div_f64(self.round.max(1) as f64);
        for lane in each(self.busy) {
            let rounds = self.round - self.lanes[lane].since;
            if round_time.mul_f64(rounds as f64) >= self.job.options.timeout {
                self.retire(lane, End::Limit(Limit::Time).into(), boards, done, slow);
            }
        }

        // Until here, `solve_nanos` counts the board's rounds.
        let share_picos =
            (self.elapsed.as_nanos() * 1000 / u128::from(self.lane_rounds.max(1))) as u64;
        let to_nanos = |rounds: u64| rounds.saturating_mul(share_picos) / 1000;
        for stats in done.stats_from(done_before) {
            stats.solve_nanos = to_nanos(stats.solve_nanos);
        }
        for board in &mut slow[slow_before..] {
            board.spent = round_time.mul_f64(board.tally.stats.solve_nanos as f64);
            board.tally.stats.solve_nanos = to_nanos(board.tally.stats.solve_nanos);
        }
        self.busy != 0 || self.started < self.job.queue.len()
    }
}

impl<V: Vector, G: Geometry, const N: usize> Rounds<V, G, N> {
    pub fn new(token: V::Token, geometry: G, job: Job) -> Self {
        Self {
            token,
            geometry,
            started: 0,
            grid: vec![V::splat(token, 0); frame_len(job.shape)],
            lanes: (0..V::LANES).map(|_| Lane::new(job.shape)).collect(),
            job,
            busy: 0,
            lucky: 0,
            round: 0,
            lane_rounds: 0,
            elapsed: Duration::ZERO,
        }
    }

    #[inline(always)]
    fn fill_idle_lanes(&mut self, boards: &Boards) {
        let all_lanes = u32::MAX >> (MAX_LANES - V::LANES);
        for lane in each(all_lanes & !self.busy) {
            let Some(&index) = self.job.queue.get(self.started) else { return };
            let board = boards.get(index as usize);
            self.lanes[lane].start(self.geometry.shape(), index, board, self.job.patience);
            self.lanes[lane].since = self.round;
            self.started += 1;
            self.busy |= 1 << lane;
        }
    }

    #[inline(always)]
    fn round(&mut self, boards: &Boards, done: &mut Answers, slow: &mut Vec<SlowBoard>) {
        let (token, shape, options) = (self.token, self.geometry.shape(), self.job.options);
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
                    self.retire(lane, exit, boards, done, slow);
                } else {
                    self.lucky |= u32::from(self.lanes[lane].is_lucky()) << lane;
                }
            }
        }
        for lane in each(dead) {
            if let Err(exit) = self.lanes[lane].dead_end(&options) {
                self.retire(lane, exit, boards, done, slow);
            }
        }
        for lane in each(solved) {
            if let Err(exit) = self.lanes[lane].solution(shape, &options, self.job.patience) {
                self.retire(lane, exit, boards, done, slow);
            }
        }
    }

    #[inline(always)]
    fn retire(
        &mut self,
        lane: usize,
        exit: Exit,
        boards: &Boards,
        done: &mut Answers,
        slow: &mut Vec<SlowBoard>,
    ) {
        self.busy &= !(1 << lane);
        self.lucky &= self.busy;
        let lane = &mut self.lanes[lane];
        lane.tally.stats.solve_nanos = self.round - lane.since;
        match exit {
            Exit::End(end) => {
                done.push(boards.get(lane.tally.board as usize), &lane.tally, Search::Lanes, end);
            }
            Exit::Stalled => slow.push(SlowBoard {
                search: SlowSearch::Learning(lane.unexplored(self.job.shape)),
                tally: mem::take(&mut lane.tally),
                spent: Duration::ZERO,
            }),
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
