//! Takes a chunk through the solver, and sends its results as they are ready.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::work::Work;
use crate::{
    pool::{Needs, Progress, Stage, Task, Turn},
    puzzle::{self, Rating},
    solver::{Answers, Outcome, Run, SlowBoard, Solver, memory},
    wire::Solved,
};

/// How long finished boards wait for the rest of their chunk before they go on without it.
const LONGEST_WAIT: Duration = Duration::from_millis(25);

/// Work with this budget of recursions panics its worker.
#[cfg(test)]
pub(crate) const POISON: u64 = 0xdead_0bad;

/// Where one board's result is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Solving,
    Answered(u32),
    Malformed(u32),
    /// Sent, or with a slow search that will send it.
    Gone,
}

pub(super) struct Solving {
    work: Arc<Work>,
    run: Run,
    answers: Answers,
    /// If ratings were asked for, an entry for each answer that is filed.
    ratings: Vec<Option<Rating>>,
    /// How many of the answers are in their slots.
    filed: usize,
    slots: Vec<Slot>,
    /// Whether results may pass a board that is still being solved.
    unordered: bool,
    waiting_since: Option<Instant>,
}

impl Solving {
    pub fn new(solver: &Solver, work: Work, unordered: bool) -> Self {
        let mut slots = vec![Slot::Solving; work.slots()];
        for (index, (slot, _)) in work.malformed.iter().enumerate() {
            slots[*slot as usize] = Slot::Malformed(index as u32);
        }
        Self {
            run: Run::new(solver, &work.boards, &work.settings.options),
            answers: Answers::for_boards(&work.boards),
            ratings: Vec::new(),
            filed: 0,
            slots,
            unordered,
            waiting_since: None,
            work: Arc::new(work),
        }
    }
}

impl Task for Solving {
    fn run(&mut self, turn: &Turn) -> Progress {
        #[cfg(test)]
        assert_ne!(self.work.settings.options.max_recursions, POISON, "injected");

        let waiting_since = *self.waiting_since.get_or_insert_with(Instant::now);
        while !self.run.is_done() || self.filed < self.answers.len() {
            self.step();
            if turn.is_over() {
                if waiting_since.elapsed() >= LONGEST_WAIT
                    && self.send_ready(turn) == Progress::Done
                {
                    self.waiting_since = None;
                }
                return Progress::Yield;
            }
        }
        self.send_ready(turn)
    }
}

impl Solving {
    /// Rates one answer, or else advances the run.
    fn step(&mut self) {
        if self.filed < self.answers.len() {
            self.ratings.push(rating(self.work.solved(&self.answers, self.filed, None)));
            return self.file(self.filed + 1);
        }
        let mut slow = Vec::new();
        self.run.advance(&self.work.boards, &mut self.answers, &mut slow);
        for board in slow {
            self.slots[self.work.slot_of[board.board()] as usize] = Slot::Gone;
            submit_slow(Arc::clone(&self.work), board);
        }
        if !self.work.settings.rate {
            self.file(self.answers.len());
        }
    }

    /// Puts the answers up to `end` in their slots.
    fn file(&mut self, end: usize) {
        for index in self.filed..end {
            let slot = self.work.slot_of[self.answers[index].board as usize];
            self.slots[slot as usize] = Slot::Answered(index as u32);
        }
        self.filed = end;
    }

    /// Sends the results that may go, and says whether the turn had time for them all.
    fn send_ready(&mut self, turn: &Turn) -> Progress {
        let mut first = 0;
        while let Some(slot) = self.slots.get(first) {
            match slot {
                Slot::Solving if !self.unordered => break,
                Slot::Solving | Slot::Gone => first += 1,
                Slot::Answered(_) | Slot::Malformed(_) => {
                    first += self.send_from(first);
                    if first < self.slots.len() && turn.is_over() {
                        return Progress::Yield;
                    }
                }
            }
        }
        Progress::Done
    }

    fn send_from(&mut self, first: usize) -> usize {
        let work = &*self.work;
        let results = self.slots[first..].iter().map_while(|slot| match *slot {
            Slot::Answered(index) => {
                let rating = self.ratings.get(index as usize).and_then(Option::as_ref);
                Some(Ok(work.solved(&self.answers, index as usize, rating)))
            }
            Slot::Malformed(index) => Some(Err(&work.malformed[index as usize].1)),
            Slot::Solving | Slot::Gone => None,
        });
        let sent = work.send(first, results);
        self.slots[first..first + sent].fill(Slot::Gone);
        sent
    }
}

fn rating(Solved { board, answer, .. }: Solved<'_>) -> Option<Rating> {
    (answer.outcome == Outcome::Unique).then(|| puzzle::rate(board))
}

/// Has a slow search finish a board and send its result.
fn submit_slow(work: Arc<Work>, board: SlowBoard) {
    let needs = if board.learns() {
        let at_first = memory::learning(work.boards.get(board.board()).shape);
        Needs { at_first, at_most: at_first + memory::LEARNT_CLAUSES }
    } else {
        Needs { at_first: memory::BACKTRACKING, at_most: memory::BACKTRACKING }
    };
    let pool = work.outlet.pool.clone();
    let waiting = pool.account().charge(Stage::Boards, board.bytes());
    pool.submit_slow(needs, move |watch| {
        let (_waiting, mut answers) = (&waiting, Answers::default());
        board.clone().finish(&work.boards, &work.settings.options, watch, &mut answers)?;
        let rating = work.settings.rate.then(|| rating(work.solved(&answers, 0, None))).flatten();
        let solved = work.solved(&answers, 0, rating.as_ref());
        work.send(work.slot_of[board.board()] as usize, [Ok(solved)].into_iter());
        Ok(())
    });
}
