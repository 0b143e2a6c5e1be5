//! Makes a response of a sheet's rows, and the record of them in the metrics and the log.

use std::{ops::Range, time::Duration};

use super::{
    caller::Caller,
    form::{Form, Framed},
    outlet::Outlet,
    sheet::Sheet,
};
use crate::{
    metrics::Counts,
    server::slow_boards::SlowLine,
    solver::{List, Outcome},
};

/// Sends one response for the first of these rows, which is at `offset` in its chunk. Gives the
/// rows that it held.
pub(super) fn send<S: Sheet>(
    sheet: &mut S,
    rows: Range<usize>,
    form: Form,
    outlet: &Outlet,
    offset: usize,
) -> Range<usize> {
    let index = outlet.first + offset as u64;
    let (Framed { bytes, rows }, counts) = respond(sheet, rows, form, index, &outlet.caller);
    outlet.send(offset, rows.len(), bytes, counts);
    rows
}

/// One response for the first of these rows, and what it counts for.
pub(super) fn respond<S: Sheet>(
    sheet: &mut S,
    rows: Range<usize>,
    form: Form,
    index: u64,
    caller: &Caller,
) -> (Framed, Counts) {
    let mut counts = Counts::default();
    let framed = sheet.respond(form, rows, index, &mut counts);
    let List { boards, answers } = sheet.list();
    if answers.len() > 0 {
        counts.answered(boards, answers, framed.rows.clone());
        let ran_out = answers.limits[framed.rows.clone()].iter().filter(|limit| limit.is_some());
        caller.daemon.metrics.pool.work.reach_limits(S::WORK, ran_out.count());
        let threshold = caller.daemon.slow_boards.threshold;
        let nanos = &answers.solve_nanos[framed.rows.clone()];
        // No time is above all the bits of them all, which is quicker to find than the longest.
        if Duration::from_nanos(nanos.iter().fold(0, |bits, nanos| bits | nanos)) >= threshold {
            for (row, index) in framed.rows.clone().zip(index..) {
                let time = Duration::from_nanos(sheet.list().answers.solve_nanos[row]);
                log_if_slow(sheet, row, index, time, false, caller);
            }
        }
    }
    (framed, counts)
}

pub(super) fn log_if_slow(
    sheet: &mut impl Sheet,
    row: usize,
    index: u64,
    time: Duration,
    is_cancelled: bool,
    caller: &Caller,
) {
    let log = &caller.daemon.slow_boards;
    let answers = sheet.list().answers;
    let (Some(&outcome), true) = (answers.outcomes.get(row), time >= log.threshold) else { return };
    let recursions = outcome.map(|_| answers.recursion_counts[row]);
    let outcome = outcome.filter(|_| !is_cancelled).map_or("cancelled", Outcome::name);
    let line = SlowLine {
        id: sheet.id(row),
        index,
        work: sheet.main_work(row),
        outcome,
        recursions,
        time,
    };
    log.write(&caller.label, &caller.account.share().name, &line);
}
