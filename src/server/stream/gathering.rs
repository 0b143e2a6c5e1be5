//! Solves the boards of the unary calls that are ready on one thread in one run, so that they fill
//! the lanes as a batch does. Nobody waits for a call that has yet to arrive.

use std::{
    cell::RefCell,
    future::poll_fn,
    mem,
    ops::Range,
    sync::{Arc, Mutex},
    task::Poll,
    time::{Duration, Instant},
};

use crate::{
    board::Boards,
    pool::lock,
    solver::{AnswerColumns, List, Options, Run, Solver},
};

/// How long the run may go on: for each call, for each board, and at most. Waking a worker and being
/// woken by it costs about as much as a call's part.
const TIME_PER_CALL: Duration = Duration::from_micros(50);
const TIME_PER_BOARD: Duration = Duration::from_micros(2);
const MOST_TIME: Duration = Duration::from_millis(1);

/// Enough to fill the planes a few times.
const MOST_BOARDS: usize = 1024;

thread_local! {
    static LATEST: RefCell<Option<Arc<Mutex<Gathering>>>> = const { RefCell::new(None) };
}

/// One call's boards, and what the run made of them.
#[derive(Default)]
pub(super) struct Portion {
    pub boards: Boards,
    pub to_solve: Vec<Range<usize>>,
    pub answers: AnswerColumns,
    /// Its share of the run's time.
    pub time: Duration,
}

impl Portion {
    pub fn is_solved(&self) -> bool {
        self.answers.answered.len() == self.to_solve.iter().map(Range::len).sum::<usize>()
    }

    fn time_of_answers(&self) -> Duration {
        Duration::from_nanos(self.answers.solve_nanos.iter().sum())
    }
}

struct Gathering {
    options: Options,
    portions: Vec<Portion>,
    boards: usize,
    has_run: bool,
}

/// Solves a portion with those of the other calls that are ready, as far as a moment allows.
pub(super) async fn solve_together(
    solver: &Solver,
    options: &Options,
    portion: Portion,
) -> Portion {
    let (gathering, place) = join(options, portion);
    behind_ready_tasks().await;
    let mut gathering = lock(&gathering);
    if !mem::replace(&mut gathering.has_run, true) {
        gathering.run(solver);
    }
    mem::take(&mut gathering.portions[place])
}

fn join(options: &Options, portion: Portion) -> (Arc<Mutex<Gathering>>, usize) {
    LATEST.with_borrow_mut(|latest| {
        if let Some(shared) = latest
            && let mut gathering = lock(shared)
            && !gathering.has_run
            && gathering.options == *options
            && gathering.boards < MOST_BOARDS
        {
            gathering.boards += portion.boards.len();
            gathering.portions.push(portion);
            return (Arc::clone(shared), gathering.portions.len() - 1);
        }
        let boards = portion.boards.len();
        let gathering =
            Gathering { options: *options, portions: vec![portion], boards, has_run: false };
        (Arc::clone(latest.insert(Arc::new(Mutex::new(gathering)))), 0)
    })
}

/// Lets the tasks that are ready go first. Tokio's `yield_now` would poll the sockets as well.
async fn behind_ready_tasks() {
    let mut has_yielded = false;
    poll_fn(|cx| {
        if mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}

impl Gathering {
    fn run(&mut self, solver: &Solver) {
        let began = Instant::now();
        let allowed =
            TIME_PER_CALL * self.portions.len() as u32 + TIME_PER_BOARD * self.boards as u32;
        let (mut run, mut lists) = (Run::new(solver, &self.options), Vec::new());
        for (list, Portion { boards, to_solve, answers, .. }) in
            self.portions.iter_mut().enumerate()
        {
            to_solve.iter().for_each(|rows| run.add(list, boards, rows.clone()));
            lists.push(List { boards, answers });
        }
        // A slow board gets no answer, so its call goes to the pool.
        let mut slow = Vec::new();
        loop {
            run.advance(&mut lists, &mut slow);
            if run.is_done() || began.elapsed() >= allowed.min(MOST_TIME) {
                break;
            }
        }
        drop(run);
        self.share_out(began.elapsed());
    }

    /// Each portion has the time of its answers. The rest goes to those that are not solved, or if
    /// there are none, to all.
    fn share_out(&mut self, time: Duration) {
        let rest = time.saturating_sub(self.portions.iter().map(Portion::time_of_answers).sum());
        let unsolved = self.portions.iter().filter(|portion| !portion.is_solved()).count();
        let each = rest / if unsolved > 0 { unsolved } else { self.portions.len() } as u32;
        for portion in &mut self.portions {
            portion.time = portion.time_of_answers();
            if unsolved == 0 || !portion.is_solved() {
                portion.time += each;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;
    use crate::solver::Stats;

    fn portion(cells: &str) -> Portion {
        let mut boards = Boards::new();
        boards.push_text(cells, None).unwrap();
        let (answers, to_solve) =
            (AnswerColumns::for_boards(&boards), std::iter::once(0..1).collect());
        Portion { boards, to_solve, answers, time: Duration::ZERO }
    }

    #[tokio::test]
    async fn calls_that_are_ready_together_get_what_each_would_get_alone() {
        let (solver, plain) = (Solver::default(), Options::DEFAULT);
        let first = Options { solution_limit: 1, ..plain };
        let calls = [
            ("1.....2..3.....4", plain),
            ("................", plain),
            ("11..............", plain),
            ("................", first),
        ];
        let together =
            calls.iter().map(|(cells, options)| solve_together(&solver, options, portion(cells)));
        for (solved, (_, options)) in join_all(together).await.into_iter().zip(calls) {
            let alone = solver.solve(&solved.boards, &options)[0];
            let untimed = |stats| Stats { solve_nanos: 0, ..stats };
            assert_eq!(solved.answers.outcomes[0], Some(alone.outcome));
            assert_eq!(untimed(solved.answers.stats(0)), untimed(alone.stats));
        }
    }

    #[tokio::test]
    async fn a_board_that_outlasts_the_moment_is_left_unsolved_and_has_the_time() {
        let counting = Options { solution_limit: u32::MAX, ..Options::DEFAULT };
        let endless = solve_together(&Solver::default(), &counting, portion(&".".repeat(81))).await;
        assert!(!endless.is_solved() && endless.time >= TIME_PER_CALL);
    }
}
