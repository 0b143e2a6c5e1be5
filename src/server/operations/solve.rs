//! Solve, SolveMany and the SolveBatch stream.

use std::{collections::BTreeMap, ops::Range, sync::Arc, time::Duration};

use prost::{DecodeError, Message};
use tonic::Status;

use crate::{
    board::Boards,
    metrics::{Counts, Work},
    pool::Effort,
    puzzle::{Notes, Question, Results, Survey},
    server::{
        daemon::Daemon,
        stream::{
            Batch, BatchSettings, Caller, Form, Framed, Items, Reader, Replies, Reply, Sheet,
        },
        transport::{Failure, Requests},
    },
    solver::{AnswerColumns, Budget, Interrupted, List, Options, Solver},
    wire::{Bounded, Checked, Packed, Settings, SolveRows, proto},
};

pub(super) const STREAM: &str = "SolveBatch";

pub(super) async fn solve(caller: Caller, requests: Requests) -> Result<Reply, Failure> {
    let check = |daemon: &Daemon, Bounded(request): Bounded<proto::SolveRequest>| {
        SolveSheet::of_one(daemon, request.board.as_ref(), daemon.settings(request.options)?)
    };
    let sheet = caller.check(requests, check).await?;
    let Settings { options, extra_grids, .. } = sheet.settings;
    caller.one(sheet, options, extra_grids).await
}

pub(super) async fn solve_many(caller: Caller, requests: Requests) -> Result<Reply, Failure> {
    let reader = ManyReader(Arc::clone(&caller.daemon));
    caller.many(requests, reader, STREAM).await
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

    fn accept(&mut self, head: Self::Request) -> Result<(Settings, Option<Packed>), Status> {
        self.unordered.get_or_insert(head.unordered);
        if head.options.is_some() {
            self.settings = self.daemon.settings(head.options)?;
        }
        Ok((self.settings, head.packed.map(Packed::new).transpose()?))
    }

    fn is_unordered(&self) -> bool {
        self.unordered == Some(true)
    }
}

struct ManyReader(Arc<Daemon>);

impl Reader for ManyReader {
    type Request = proto::SolveManyRequest;
    type Settings = Settings;

    fn accept(&mut self, head: Self::Request) -> Result<(Settings, Option<Packed>), Status> {
        Ok((self.0.settings(head.options)?, None))
    }
}

impl BatchSettings for Settings {
    type Sheet = SolveSheet;

    fn extra_grids(&self) -> usize {
        self.extra_grids
    }

    fn solving(&self, _: &Items) -> Option<Options> {
        Some(self.options)
    }

    fn check(&self, daemon: &Daemon, items: &Items) -> (SolveSheet, Result<(), DecodeError>) {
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
        (SolveSheet::new(daemon, checked, *self), decoded)
    }
}

pub(in crate::server) struct SolveSheet {
    pub boards: Boards,
    pub results: Results,
    pub settings: Settings,
    solver: Solver,
    /// The rows that are not boards, in rising order.
    malformed: Vec<usize>,
    /// For the rows on which a question took longer than solving did, the one that took longest.
    slowest: BTreeMap<usize, Question>,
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
        Self {
            boards,
            results,
            settings,
            solver: daemon.solver,
            malformed,
            slowest: BTreeMap::new(),
        }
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
        let (mut ran_out, mut longest) =
            (Vec::new(), Duration::from_nanos(answers.solve_nanos[row]));
        for question in questions.asked() {
            effort.work_on(Work::Question(question));
            let before = effort.worked();
            let answered = survey.answer(question, &mut Budget::new(effort));
            let time = effort.worked().saturating_sub(before);
            if time > longest {
                longest = time;
                self.slowest.insert(row, question);
            }
            ran_out.extend(answered?.map(|_| Work::Question(question)));
        }
        let (findings, remarks) = survey.finish();
        let mut notes = Notes { findings, ..Notes::of_answer(board, answers, row, options) };
        remarks.for_each(|remark| notes.remark(&remark));
        self.results.notes.insert(row, notes);
        Ok(ran_out)
    }

    fn id(&self, row: usize) -> &str {
        self.results.get(row).id
    }

    fn main_work(&self, row: usize) -> Work {
        self.slowest.get(&row).copied().map_or(Self::WORK, Work::Question)
    }

    fn concludes_quickly(&self) -> bool {
        self.settings.questions.is_empty()
    }

    fn only(&self, row: usize) -> Self {
        let (boards, results) = (self.boards.only(row), self.results.only(row));
        Self { boards, results, malformed: Vec::new(), slowest: BTreeMap::new(), ..*self }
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
