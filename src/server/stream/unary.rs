//! A call for one board. An easy one is answered where it arrives, and any other on the pool.

use super::{
    caller::Caller,
    chunk::{self, Terms},
    form::{Form, Framed},
    intake::weigh,
    outlet::Outlet,
    pipeline::Size,
    reply::Reply,
    sheet::Sheet,
    solving::{Solving, Supplied},
};
use crate::{
    board::Shape,
    pool::{Effort, Stage},
    server::transport::Failure,
    solver::{Budget, Interrupted, List, Options, memory},
};

impl Caller {
    /// Answers a sheet of one board. Its result may hold `extra_grids` beyond the first. It never
    /// waits for admission.
    pub async fn one<S: Sheet>(
        &self,
        mut sheet: S,
        options: Options,
        extra_grids: usize,
    ) -> Result<Reply, Failure> {
        if is_easy(&mut sheet) {
            let mut attempt = sheet.only(0);
            let answer = |effort: &mut dyn Effort| self.answer(&mut attempt, &options, effort);
            if let Ok(reply) = self.daemon.pool.at_once(&self.account, S::WORK, answer) {
                return Ok(reply);
            }
        }
        let boards = sheet.list().boards;
        let weight = weigh(boards.get(0).shape, extra_grids);
        let size = Size { boards: 1, weight, workspace: memory::of_boards(boards, &options) };
        let memory = self.account.try_reserve(Stage::Boards, size.bytes());
        let memory = memory.ok_or_else(Failure::out_of_memory)?;
        let _in_flight = (self.daemon.admission.unary(1), self.activity.busy());
        let mut call = self.daemon.pool.call(&self.account, S::WORK);
        let outlet = Outlet::new(self, 0, 1, &call, memory);
        let terms = Terms { options, form: Form::Unary, unordered: false };
        call.sender().submit(Solving::new(Some(Supplied { sheet, terms, outlet })));
        call.recv().await?.reply
    }

    fn answer<S: Sheet>(
        &self,
        sheet: &mut S,
        options: &Options,
        effort: &mut dyn Effort,
    ) -> Result<Reply, Interrupted> {
        if !sheet.to_solve().is_empty() {
            let List { boards, answers } = sheet.list();
            let solved = self.daemon.solver.solve_within(boards, options, &mut Budget::new(effort));
            *answers = solved.map_err(|_| Interrupted)?;
        }
        if !sheet.conclude_at_once(0) {
            chunk::finish(sheet, 0, &mut None, options, self, effort)?;
        }
        chunk::set_time(sheet, 0, effort.worked().as_nanos() as u64);
        let (Framed { bytes, .. }, counts) = chunk::respond(sheet, 0..1, Form::Unary, 0, self);
        Ok(Reply { messages: bytes.into(), boards: 1, counts })
    }
}

/// Whether no step of the work on a sheet's board can take more than a moment.
fn is_easy(sheet: &mut impl Sheet) -> bool {
    let needs_solver = !sheet.to_solve().is_empty();
    let board = sheet.list().boards.get(0);
    let is_small = board.shape.side() <= Shape::CLASSIC.side();
    board.rules.is_none() && (is_small || !needs_solver) && sheet.concludes_quickly()
}
