//! The Explain call: a board is solved like any other, and then explained.

use std::ops::Range;

use tonic::Status;

use super::solve::SolveSheet;
use crate::{
    metrics::{Counts, Work},
    pool::Effort,
    puzzle::{Ending, Lesson},
    server::{
        daemon::Daemon,
        stream::{Caller, Form, Framed, Reply, Sheet},
        transport::{Failure, Requests, frame},
    },
    solver::{Budget, Interrupted, List},
    wire::{self, Bounded, invalid, millis, proto},
};

pub(super) async fn explain(caller: Caller, requests: Requests) -> Result<Reply, Failure> {
    let sheet = caller.check(requests, check).await?;
    let options = sheet.solving.settings.options;
    caller.one(sheet, options, 0).await
}

fn check(
    daemon: &Daemon,
    Bounded(request): Bounded<proto::ExplainRequest>,
) -> Result<ExplainSheet, Status> {
    let timeout_ms = request.timeout_ms;
    let options = proto::SolveOptions { timeout_ms, ..Default::default() };
    let settings = daemon.settings(Some(options)).map_err(|_| {
        let cap = millis(daemon.limits.max_timeout);
        invalid("timeout_ms", format!("{timeout_ms} is over the cap of {cap}"))
    })?;
    let solving = SolveSheet::of_one(daemon, request.board.as_ref(), settings)?;
    let lesson = wire::lesson(solving.boards.get(0), request)?;
    Ok(ExplainSheet { solving, lesson, response: Vec::new() })
}

struct ExplainSheet {
    solving: SolveSheet,
    lesson: Lesson,
    /// Framed as soon as it is known, so that writing its sentences counts as the board's time.
    response: Vec<u8>,
}

impl Sheet for ExplainSheet {
    const WORK: Work = Work::Explain;

    fn rows(&self) -> usize {
        self.solving.rows()
    }

    fn to_solve(&self) -> Vec<Range<usize>> {
        self.solving.to_solve()
    }

    fn list(&mut self) -> List<'_> {
        self.solving.list()
    }

    fn conclude_at_once(&mut self, _: usize) -> bool {
        false
    }

    fn conclude(&mut self, row: usize, effort: &mut dyn Effort) -> Result<Vec<Work>, Interrupted> {
        self.solving.conclude(row, effort)?;
        let SolveSheet { boards, results, settings, .. } = &self.solving;
        let budget = &mut Budget::new(effort);
        let explanation =
            self.lesson.give(boards.get(row), results.get(row), &settings.options, budget)?;
        let ran_out = explanation.ending == Some(Ending::LimitReached);
        self.response = frame(&wire::explain_response(explanation));
        Ok(if ran_out { vec![Work::Explain] } else { Vec::new() })
    }

    fn id(&self, row: usize) -> &str {
        self.solving.id(row)
    }

    fn concludes_quickly(&self) -> bool {
        false
    }

    fn only(&self, row: usize) -> Self {
        Self { solving: self.solving.only(row), lesson: self.lesson.clone(), response: Vec::new() }
    }

    fn respond(&mut self, _: Form, rows: Range<usize>, _: u64, _: &mut Counts) -> Framed {
        Framed { bytes: std::mem::take(&mut self.response), rows }
    }
}
