//! The Solve call and the SolveBatch stream.

use std::{ops::Range, sync::Arc};

use prost::{DecodeError, Message};
use tonic::Status;

use crate::{
    board::Boards,
    metrics::{Counts, Work},
    pool::Effort,
    puzzle::{Notes, Results, Survey},
    server::{
        daemon::Daemon,
        stream::{Batch, Caller, Form, Framed, Items, Reader, Replies, Reply, Sheet},
        transport::{Failure, Requests},
    },
    solver::{AnswerColumns, Budget, Interrupted, List, Options, Solver},
    wire::{Bounded, Checked, Packed, Settings, SolveRows, proto},
};

pub(super) async fn solve(
    caller: Caller,
    Bounded(request): Bounded<proto::SolveRequest>,
) -> Result<Reply, Failure> {
    let settings = caller.daemon.settings(request.options)?;
    let sheet = SolveSheet::of_one(&caller.daemon, request.board.as_ref(), settings)?;
    caller.one(sheet, settings.options, settings.extra_grids).await
}

pub(super) async fn solve_batch(caller: Caller, requests: Requests) -> Result<Replies, Failure> {
    let daemon = Arc::clone(&caller.daemon);
    let reader = SolveReader { settings: daemon.settings(None)?, unordered: None, daemon };
    let batch = Batch::new(&caller, requests, reader);
    Ok(caller.stream(batch))
}

struct SolveReader {
    daemon: Arc<Daemon>,
    /// Those of the last request that had options.
    settings: Settings,
    unordered: Option<bool>,
}

impl Reader for SolveReader {
    type Request = proto::SolveBatchRequest;
    type Settings = Settings;
    type Sheet = SolveSheet;

    fn accept(&mut self, head: Self::Request) -> Result<(Settings, Option<Packed>), Status> {
        self.unordered.get_or_insert(head.unordered);
        if head.options.is_some() {
            self.settings = self.daemon.settings(head.options)?;
        }
        Ok((self.settings, head.packed.map(Packed::new).transpose()?))
    }

    fn extra_grids(settings: &Settings) -> usize {
        settings.extra_grids
    }

    fn solving(settings: &Settings, _: &Items) -> Option<Options> {
        Some(settings.options)
    }

    fn check(
        daemon: &Daemon,
        settings: &Settings,
        items: &Items,
    ) -> (SolveSheet, Result<(), DecodeError>) {
        let (mut checked, mut decoded) = (Checked::default(), Ok(()));
        match items {
            Items::Messages(messages) => {
                let mut board = Bounded::<proto::Board>::default();
                decoded = messages.iter().try_for_each(|message| {
                    board.clear();
                    board.merge(&message[..]).map(|()| checked.push_message(Some(&board.0)))
                });
            }
            Items::Packed(_, runs) => runs.iter().for_each(|run| checked.push_packed(run)),
        }
        (SolveSheet::new(daemon, checked, *settings), decoded)
    }

    fn is_unordered(&self) -> bool {
        self.unordered == Some(true)
    }
}

pub(super) struct SolveSheet {
    pub boards: Boards,
    pub results: Results,
    pub settings: Settings,
    solver: Solver,
    /// The rows that are not boards, in rising order.
    malformed: Vec<usize>,
}

impl SolveSheet {
    /// The sheet of a call for one board, which fails if that is malformed.
    pub fn of_one(
        daemon: &Daemon,
        board: Option<&proto::Board>,
        settings: Settings,
    ) -> Result<Self, Status> {
        let mut checked = Checked::default();
        checked.push_message(board);
        checked.require_boards()?;
        Ok(Self::new(daemon, checked, settings))
    }

    fn new(
        daemon: &Daemon,
        Checked { boards, ids, malformed }: Checked,
        settings: Settings,
    ) -> Self {
        let notes = malformed.iter().map(|(&row, why)| (row, Notes::of_detail(why.to_string())));
        let results =
            Results { answers: AnswerColumns::for_boards(&boards), notes: notes.collect(), ids };
        let malformed = malformed.into_keys().collect();
        Self { boards, results, settings, solver: daemon.solver, malformed }
    }
}

impl Sheet for SolveSheet {
    const WORK: Work = Work::Solve;

    fn rows(&self) -> usize {
        self.boards.len()
    }

    fn to_solve(&self) -> Vec<Range<usize>> {
        let starts = [0].into_iter().chain(self.malformed.iter().map(|row| row + 1));
        let ends = self.malformed.iter().copied().chain([self.rows()]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|rows| !rows.is_empty()).collect()
    }

    #[inline]
    fn list(&mut self) -> List<'_> {
        List { boards: &self.boards, answers: &mut self.results.answers }
    }

    #[inline]
    fn conclude_at_once(&mut self, row: usize) -> bool {
        let answers = &self.results.answers;
        let is_plain = self.settings.questions.is_empty() && !Notes::are_needed(answers, row);
        is_plain || answers.outcomes[row].is_none()
    }

    fn conclude(&mut self, row: usize, effort: &mut dyn Effort) -> Result<Vec<Work>, Interrupted> {
        let (board, answers) = (self.boards.get(row), &self.results.answers);
        let Settings { options, questions, .. } = &self.settings;
        let mut survey = Survey::new(&self.solver, board, answers, row, options);
        let mut ran_out = Vec::new();
        for question in questions.asked() {
            let work = Work::Question(question);
            effort.work_on(work);
            if survey.answer(question, &mut Budget::new(effort))?.is_some() {
                ran_out.push(work);
            }
        }
        let (findings, remarks) = survey.finish();
        let mut notes = Notes { findings, ..Notes::of_answer(board, answers, row, options) };
        remarks.for_each(|remark| notes.remark(&remark));
        self.results.notes.insert(row, notes);
        Ok(ran_out)
    }

    fn concludes_quickly(&self) -> bool {
        self.settings.questions.is_empty()
    }

    fn only(&self, row: usize) -> Self {
        let (boards, results) = (self.boards.only(row), self.results.only(row));
        Self { boards, results, malformed: Vec::new(), ..*self }
    }

    fn respond(
        &mut self,
        form: Form,
        rows: Range<usize>,
        index: u64,
        counts: &mut Counts,
    ) -> Framed {
        let results = SolveRows { results: &self.results, questions: self.settings.questions };
        let framed = form.frame(&results, rows, index);
        let before = |end: usize| self.malformed.partition_point(|&row| row < end);
        counts.malformed(before(framed.rows.end) - before(framed.rows.start));
        framed
    }
}
