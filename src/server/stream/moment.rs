//! Answers a few easy boards on the thread where they arrive, which costs less than a worker's
//! waking up does.

use std::{mem, time::Duration};

use super::{
    caller::Caller,
    chunk,
    form::{Form, Framed},
    gathering::{Portion, solve_together},
    reply::Reply,
    respond::respond,
    sheet::Sheet,
};
use crate::{
    board::Shape,
    pool::Effort,
    solver::{Algorithm, Interrupted, List, Options},
};

impl Caller {
    /// The response for a whole sheet, if its boards turn out to take only a moment. If not, the
    /// sheet can go to the pool as if nothing had happened.
    pub(super) async fn in_a_moment<S: Sheet>(
        &self,
        sheet: &mut S,
        options: &Options,
        form: Form,
    ) -> Option<Reply> {
        let pool = &self.daemon.pool;
        if !has_only_short_steps(sheet, options) || pool.must_queue(&self.account) {
            return None;
        }
        let (to_solve, mut is_solved, mut solving) = (sheet.to_solve(), true, Duration::ZERO);
        if !to_solve.is_empty() {
            let List { boards, answers } = sheet.list();
            let portion = Portion {
                boards: boards.clone(),
                to_solve,
                answers: mem::take(answers),
                time: solving,
            };
            let portion = solve_together(&self.daemon.solver, options, portion).await;
            (is_solved, solving) = (portion.is_solved(), portion.time);
            *answers = portion.answers;
        }
        let reply = pool.at_once(&self.account, S::WORK, solving, |effort| match is_solved {
            true => self.conclude_all(sheet, options, form, effort),
            false => Err(Interrupted),
        });
        if reply.is_err() {
            sheet.list().answers.clear();
        }
        reply.ok()
    }

    fn conclude_all(
        &self,
        sheet: &mut impl Sheet,
        options: &Options,
        form: Form,
        effort: &mut dyn Effort,
    ) -> Result<Reply, Interrupted> {
        let rows = 0..sheet.rows();
        for row in rows.clone() {
            if !sheet.conclude_at_once(row) {
                chunk::finish(sheet, row, &mut None, options, self, effort)?;
            }
        }
        let answers = sheet.list().answers;
        if answers.len() > 0 {
            let in_the_solver: u64 = answers.solve_nanos.iter().sum();
            let besides = (effort.worked().as_nanos() as u64).saturating_sub(in_the_solver);
            answers.add_time(rows.clone(), besides / rows.len() as u64);
        }
        let (Framed { bytes, rows }, counts) = respond(sheet, rows, form, 0, self);
        Ok(Reply { messages: bytes.into(), boards: rows.len(), counts })
    }
}

/// Whether no step of the work on a sheet can take more than a moment, or much memory.
fn has_only_short_steps(sheet: &mut impl Sheet, options: &Options) -> bool {
    let is_plain = options.extra_solution_limit == 0 && options.algorithm == Algorithm::Auto;
    if !is_plain || !sheet.concludes_quickly() {
        return false;
    }
    let List { boards, answers } = sheet.list();
    let needs_solver = answers.len() > 0;
    (0..boards.len()).map(|row| boards.get(row)).all(|board| {
        board.rules.is_none() && (board.shape.side() <= Shape::CLASSIC.side() || !needs_solver)
    })
}
