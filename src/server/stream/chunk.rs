//! A chunk on the workers. Its results are sent as they are ready, and a board that takes long is
//! set aside, so that it holds up no other.

use std::{
    collections::VecDeque,
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    caller::Caller,
    form::Form,
    outlet::Outlet,
    respond::{log_if_slow, send},
    sheet::Sheet,
};
use crate::{
    metrics::Work,
    pool::{Effort, Progress, Stage, Turn},
    solver::{Budget, Interrupted, List, Options, Run, SlowBoard},
};

/// How long finished boards wait for the rest of their chunk before they go on without it.
const LONGEST_WAIT: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Row {
    Open,
    Ready,
    /// Sent, or set aside with a search that will send it.
    Gone,
}

/// How a chunk's boards are solved, and their results sent.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub options: Options,
    pub form: Form,
    /// Whether results may pass a board that is still being solved.
    pub unordered: bool,
}

pub(super) struct Chunk<S> {
    sheet: S,
    terms: Terms,
    outlet: Arc<Outlet>,
    rows: Vec<Row>,
    open: usize,
    /// The rows that skip the solver, and are not concluded yet.
    unsolved: VecDeque<Range<usize>>,
    /// How many of the solver's answers are concluded.
    concluded: usize,
    waiting_since: Instant,
}

impl<S: Sheet> Chunk<S> {
    /// Puts the sheet's boards in a run, as the list with this number.
    pub fn new(mut sheet: S, terms: Terms, outlet: Outlet, run: &mut Run, list: usize) -> Self {
        let (mut unsolved, mut next) = (VecDeque::new(), 0);
        for rows in sheet.to_solve() {
            unsolved.push_back(next..rows.start);
            next = rows.end;
            run.add(list, sheet.list().boards, rows);
        }
        unsolved.push_back(next..sheet.rows());
        Self {
            rows: vec![Row::Open; sheet.rows()],
            open: sheet.rows(),
            sheet,
            terms,
            outlet: Arc::new(outlet),
            unsolved,
            concluded: 0,
            waiting_since: Instant::now(),
        }
    }

    pub fn list(&mut self) -> List<'_> {
        self.sheet.list()
    }

    /// Whether each board has its result here, or has been set aside.
    pub fn is_finished(&self) -> bool {
        self.open == 0
    }

    /// Concludes the rows that are due, up to the first that takes more than nanoseconds. Gives the
    /// time that this one took, if there was one.
    pub fn conclude_some(&mut self, turn: &mut Turn) -> Option<Duration> {
        while let Some(row) = self.next_due() {
            if !self.sheet.conclude_at_once(row) {
                return Some(self.try_briefly(row, None, turn));
            }
            self.rows[row] = Row::Ready;
            self.open -= 1;
        }
        None
    }

    /// Finishes a row if that is quick, and sets it aside if not. Gives the time that it took.
    pub fn try_briefly(
        &mut self,
        row: usize,
        mut slow: Option<SlowBoard>,
        turn: &mut Turn,
    ) -> Duration {
        let (caller, options) = (&self.outlet.caller, &self.terms.options);
        let nanos_before = nanos_so_far(&mut self.sheet, row, slow.as_ref());
        let was_slow = slow.is_some();
        let (finished, worked) = turn.briefly(|effort| {
            (finish(&mut self.sheet, row, &mut slow, options, caller, effort), effort.worked())
        });
        if was_slow && slow.is_none() {
            // The solver has listed this answer, and it must not be concluded twice.
            self.sheet.list().answers.answered.pop();
        }
        let nanos = nanos_before + worked.as_nanos() as u64;
        self.open -= 1;
        if finished.is_ok() {
            set_time(&mut self.sheet, row, nanos);
            self.rows[row] = Row::Ready;
        } else {
            self.set_aside(row, slow, nanos);
        }
        worked
    }

    /// Sends the results that have waited long enough for the rest.
    pub fn send_overdue(&mut self, turn: &Turn, overhead: &mut Duration) {
        if self.waiting_since.elapsed() >= LONGEST_WAIT
            && self.send_ready(turn, overhead) == Progress::Done
        {
            self.waiting_since = Instant::now();
        }
    }

    /// Sends the results that may go, and says whether the turn had time for them all. They share
    /// out the `overhead`: the workers' time that was not spent on any one board.
    pub fn send_ready(&mut self, turn: &Turn, overhead: &mut Duration) -> Progress {
        let mut first = 0;
        while let Some(row) = self.rows.get(first) {
            match row {
                Row::Open if !self.terms.unordered => break,
                Row::Open | Row::Gone => first += 1,
                Row::Ready => {
                    let ready = self.rows[first..].iter().take_while(|&&row| row == Row::Ready);
                    let rows = first..first + ready.count();
                    share_out(&mut self.sheet, rows.clone(), overhead, self.rows.len() - first);
                    let sent = send(&mut self.sheet, rows, self.terms.form, &self.outlet, first);
                    self.rows[sent.clone()].fill(Row::Gone);
                    first = sent.end;
                    if first < self.rows.len() && turn.is_over() {
                        return Progress::Yield;
                    }
                }
            }
        }
        Progress::Done
    }

    #[inline]
    fn next_due(&mut self) -> Option<usize> {
        while let Some(rows) = self.unsolved.front_mut() {
            match rows.next() {
                Some(row) => return Some(row),
                None => self.unsolved.pop_front(),
            };
        }
        let &row = self.sheet.list().answers.answered.get(self.concluded)?;
        self.concluded += 1;
        Some(row as usize)
    }

    /// Has a seat finish a row and send its result. `nanos` is the time that it has had.
    fn set_aside(&mut self, row: usize, slow: Option<SlowBoard>, nanos: u64) {
        self.rows[row] = Row::Gone;
        let (mut sheet, mut slow) = (self.sheet.only(row), slow.map(SlowBoard::alone));
        let (Terms { options, form, .. }, outlet) = (self.terms, Arc::clone(&self.outlet));
        let waiting =
            outlet.caller.account.charge(Stage::Boards, slow.as_ref().map_or(0, SlowBoard::bytes));
        self.outlet.pool.set_aside(move |effort| {
            let _counted_until_the_end = &waiting;
            let finished = finish(&mut sheet, 0, &mut slow, &options, &outlet.caller, effort);
            let time = Duration::from_nanos(nanos) + effort.worked();
            if finished.is_err() && outlet.pool.is_cancelled() {
                log_if_slow(&mut sheet, 0, outlet.first + row as u64, time, true, &outlet.caller);
            }
            finished?;
            set_time(&mut sheet, 0, time.as_nanos() as u64);
            send(&mut sheet, 0..1, form, &outlet, row);
            Ok(())
        });
    }
}

/// Finishes the search for a row's solutions, if it is `slow`, and concludes the row.
pub(super) fn finish<S: Sheet>(
    sheet: &mut S,
    row: usize,
    slow: &mut Option<SlowBoard>,
    options: &Options,
    caller: &Caller,
    effort: &mut dyn Effort,
) -> Result<(), Interrupted> {
    if let Some(board) = slow {
        let List { boards, answers } = sheet.list();
        board.finish(boards, options, &mut Budget::new(effort), answers)?;
        *slow = None;
    }
    let ran_out: Vec<Work> = sheet.conclude(row, effort)?;
    for work in ran_out {
        caller.daemon.metrics.pool.work.reach_limits(work, 1);
    }
    Ok(())
}

fn nanos_so_far(sheet: &mut impl Sheet, row: usize, slow: Option<&SlowBoard>) -> u64 {
    match slow {
        Some(board) => board.solve_nanos(),
        None => sheet.list().answers.solve_nanos.get(row).copied().unwrap_or_default(),
    }
}

/// Gives a row that took a search all the time that it has had.
fn set_time(sheet: &mut impl Sheet, row: usize, nanos: u64) {
    let answers = sheet.list().answers;
    if answers.searches.get(row).is_some_and(Option::is_some) {
        answers.solve_nanos[row] = nanos;
    }
}

/// Gives some rows their part of the `overhead`, which they share with others, `among` so many.
fn share_out(sheet: &mut impl Sheet, rows: Range<usize>, overhead: &mut Duration, among: usize) {
    let each = *overhead / among as u32;
    *overhead -= each * rows.len() as u32;
    let answers = sheet.list().answers;
    if answers.len() > 0 {
        answers.add_time(rows, each.as_nanos() as u64);
    }
}
