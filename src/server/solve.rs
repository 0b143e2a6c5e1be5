//! Solving on the pool: the task that every call's boards go through, and the Solve call.

use std::{
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use tonic::Status;

use super::daemon::Daemon;
use crate::{
    board::Boards,
    pool::{Class, Sender, Step, Task, Turn},
    puzzle::{self, Rating},
    solver::{Answers, Outcome, Run, SlowBoard, Solver},
    wire::{self, Settings, Solved, proto},
};

/// How long finished boards wait for the rest of their chunk before they go on without it.
const LONGEST_WAIT: Duration = Duration::from_millis(25);

/// Boards to solve together.
pub(super) struct Work {
    /// Tells a stream which of its chunks this is.
    pub tag: u64,
    pub boards: Boards,
    pub settings: Settings,
}

/// Answers to some of the boards of one [`Work`], in no fixed order.
pub(super) struct Part {
    pub work: Arc<Work>,
    pub answers: Answers,
    /// If ratings were asked for, an entry for each answer.
    ratings: Vec<Option<Rating>>,
}

impl Part {
    fn new(work: &Arc<Work>, answers: Answers) -> Self {
        Self { work: Arc::clone(work), answers, ratings: Vec::new() }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Solved<'_> {
        let answer = &self.answers[index];
        Solved {
            board: self.work.boards.get(answer.board as usize),
            options: &self.work.settings.options,
            answer,
            answers: &self.answers,
            rating: self.ratings.get(index).and_then(Option::as_ref),
        }
    }

    fn awaits_ratings(&self) -> bool {
        self.work.settings.rate && self.ratings.len() < self.answers.len()
    }

    fn rate_next(&mut self) {
        let Solved { board, answer, .. } = self.get(self.ratings.len());
        let rating = (answer.outcome == Outcome::Unique).then(|| puzzle::rate(board));
        self.ratings.push(rating);
    }
}

/// Has the pool solve `work`. Every board's answer comes back in exactly one [`Part`].
pub(super) fn submit(solver: &Solver, work: Work, sender: &Sender<Part>) {
    let work = Arc::new(work);
    sender.submit(SolveTask {
        run: Run::new(solver, &work.boards, &work.settings.options),
        part: Part::new(&work, Answers::for_boards(&work.boards)),
        waiting_since: None,
        work,
        sender: sender.clone(),
    });
}

struct SolveTask {
    work: Arc<Work>,
    run: Run,
    part: Part,
    waiting_since: Option<Instant>,
    sender: Sender<Part>,
}

impl Task for SolveTask {
    fn run(&mut self, turn: &Turn) -> Step {
        #[cfg(test)]
        super::tests::inject_panic(&self.work);

        let waiting_since = *self.waiting_since.get_or_insert_with(Instant::now);
        let mut slow = Vec::new();
        loop {
            if self.part.awaits_ratings() {
                self.part.rate_next();
            } else {
                self.run.advance(&self.work.boards, &mut self.part.answers, &mut slow);
                slow.drain(..).for_each(|board| self.submit_slow(board));
            }
            if self.run.is_done() && !self.part.awaits_ratings() {
                self.send_part();
                return Step::Done;
            }
            if turn.is_over() {
                if !self.part.awaits_ratings() && waiting_since.elapsed() >= LONGEST_WAIT {
                    self.send_part();
                }
                return Step::Yield;
            }
        }
    }
}

impl SolveTask {
    fn send_part(&mut self) {
        if self.part.answers.is_empty() {
            return;
        }
        let mut part = mem::replace(&mut self.part, Part::new(&self.work, Answers::default()));
        if part.answers.len() < self.work.boards.len() {
            part.answers.shrink_to_fit();
        }
        self.waiting_since = None;
        self.sender.send(part);
    }

    fn submit_slow(&self, board: SlowBoard) {
        let (work, sender) = (Arc::clone(&self.work), self.sender.clone());
        self.sender.submit_slow(move |watch| {
            let mut part = Part::new(&work, Answers::default());
            if board.finish(&work.boards, &work.settings.options, watch, &mut part.answers).is_ok()
            {
                if part.awaits_ratings() {
                    part.rate_next();
                }
                sender.send(part);
            }
        });
    }
}

/// Solves the one board of a unary call, and counts it in the metrics.
pub(super) async fn solve_one(
    daemon: &Daemon,
    boards: Boards,
    settings: Settings,
) -> Result<Part, Status> {
    let _in_flight = daemon.admission.unary();
    let mut call = daemon.pool.call(Class::Unary);
    submit(&daemon.solver, Work { tag: 0, boards, settings }, call.sender());
    let part = call.recv().await?;
    let Solved { board, answer, .. } = part.get(0);
    daemon.metrics.boards.recorder().answered(board.shape, answer);
    Ok(part)
}

pub(super) async fn solve(
    daemon: &Daemon,
    request: proto::SolveRequest,
) -> Result<proto::SolveResponse, Status> {
    let settings = daemon.settings(request.options)?;
    let (boards, id) = wire::only_board(request.board)?;
    let part = solve_one(daemon, boards, settings).await?;
    Ok(proto::SolveResponse { result: Some(wire::solve_result(0, id, Ok(part.get(0)))) })
}
