//! A call for one board. An easy one is answered where it arrives, and any other on the pool.

use super::{
    caller::Caller,
    chunk::Terms,
    form::Form,
    intake::weigh,
    outlet::Outlet,
    pipeline::Size,
    reply::Reply,
    sheet::Sheet,
    solving::{Solving, Supplied},
};
use crate::{
    pool::Stage,
    server::transport::Failure,
    solver::{Options, memory},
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
        if let Some(reply) = self.in_a_moment(&mut sheet, &options, Form::Unary).await {
            return Ok(reply);
        }
        // Boxed, so that an easy board's task has no room to keep for it.
        Box::pin(self.on_the_pool(sheet, options, extra_grids)).await
    }

    async fn on_the_pool<S: Sheet>(
        &self,
        mut sheet: S,
        options: Options,
        extra_grids: usize,
    ) -> Result<Reply, Failure> {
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
}
