//! `sudokud validate`: checks boards, and judges the answers of files that have them.

use std::{borrow::Cow, process::ExitCode};

use tokio::sync::mpsc;

use super::{
    connect::Servers,
    job::{
        Answers, Batch, Files, Input, Item, Output, Stop,
        convert::{self, OUTCOMES},
        stream,
    },
};
use crate::{
    client::Judged,
    files::write::{Mistakes, Validated},
    proto::{Outcome, ValidateBatchRequest, ValidateRequest},
};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    /// Solve each puzzle, and list the cells where its answer differs from the one solution
    #[arg(long)]
    mistakes: bool,

    #[command(flatten)]
    answers: Answers,

    #[command(flatten)]
    servers: Servers,
}

pub(super) async fn run(args: Args) -> Result<ExitCode, String> {
    let find_mistakes = args.mistakes;
    let like = Validated { mistakes: find_mistakes.then(Mistakes::default), ..<_>::default() };
    let mut output = Output::open(&args.files, &like)?;
    let connection = args.servers.connect()?;
    let (sender, requests) = mpsc::channel(1);
    let send = move |batch: &Batch| {
        pack(batch, find_mistakes).all(|request| sender.blocking_send(request).is_ok())
    };
    let mut input = Input::start(&args.files, Some(&args.answers), &output, send)?;
    let mut runs = connection.client.validate_requests(requests);

    let mut score = find_mistakes.then(Score::default);
    let ended = stream::write_all(&mut input, &mut runs, &mut output, |item, run, output| {
        let damaged = || Judged { malformed: item.fault, ..Judged::default() };
        let judged = run.and_then(|run| run.pop()).unwrap_or_else(damaged);
        if let Some(score) = &mut score {
            score.add(item, &judged);
        }
        write(item, &judged, find_mistakes, output)
    });
    let ended = ended.await;
    let figures = score.map(Score::figures).unwrap_or_default() + &stream::resent(&runs);
    output.finish(ended, &figures, |outcome| outcome == "valid")
}

/// One request for each kind of board, in order of appearance.
fn pack(batch: &Batch, find_mistakes: bool) -> impl Iterator<Item = ValidateBatchRequest> {
    batch.kinds().iter().map(move |&(kind, count)| {
        let require_answer = kind.lacks_answer;
        let mut request = ValidateBatchRequest { require_answer, find_mistakes, ..<_>::default() };
        if kind.needs_messages {
            let message = |item: Item<'_>| ValidateRequest {
                board: convert::board(&item.subject),
                answer: String::from_utf8_lossy(item.answer).into(),
                ..ValidateRequest::default()
            };
            request.items = batch.items_of(kind).map(message).collect();
        } else {
            let (puzzles, answers) = batch.packed(kind, count);
            (request.packed, request.packed_answers) = (Some(puzzles), answers.into());
        }
        request
    })
}

fn is_graded(item: &Item<'_>) -> bool {
    item.kind.is_some_and(|kind| kind.has_answer || kind.lacks_answer)
}

#[inline]
fn write(
    item: &Item<'_>,
    judged: &Judged<'_>,
    lists_mistakes: bool,
    output: &mut Output,
) -> Result<(), Stop> {
    let (outcome, detail) = match judged {
        Judged { valid: true, .. } => ("valid", Cow::from("")),
        Judged { malformed: "", .. } if is_graded(item) => ("wrong", describe(item, judged).into()),
        Judged { malformed: "", .. } => ("conflict", judged.detail.into()),
        Judged { malformed, .. } => ("malformed", Cow::from(*malformed)),
    };
    let report = Validated {
        outcome,
        valid: judged.valid,
        complete: judged.complete,
        answer: item.answer,
        conflicts: convert::conflicts(judged.conflicts),
        broken_rules: judged.broken_rules,
        changed_clues: judged.changed_clues,
        detail: &detail,
        mistakes: lists_mistakes.then(|| Mistakes {
            puzzle_outcome: OUTCOMES.of(judged.outcome),
            cells: judged.mistakes,
            side: item.subject.puzzle.len().isqrt() as u32,
        }),
    };
    output.write(&item.subject, outcome, &report)
}

/// Everything that is wrong with an answer.
fn describe(item: &Item<'_>, judged: &Judged<'_>) -> String {
    let side = item.subject.puzzle.len().isqrt() as u32;
    let mut faults = Vec::from_iter((!judged.detail.is_empty()).then(|| judged.detail.to_owned()));
    if let [first, rest @ ..] = judged.changed_clues {
        let (row, column) = (first / side + 1, first % side + 1);
        let more =
            if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
        faults.push(format!("the answer changes the clue at row {row}, column {column}{more}"));
    }
    match item.answer.iter().filter(|&&cell| cell == b'.').count() {
        0 => {}
        1 => faults.push("the answer leaves 1 cell blank".into()),
        blanks => faults.push(format!("the answer leaves {blanks} cells blank")),
    }
    faults.join("; ")
}

/// How much of a file's answers is right.
#[derive(Default)]
struct Score {
    boards: u64,
    right_boards: u64,
    has_answers: bool,
    /// The blanks of unique puzzles. Clues would flatter an answer that only copies them.
    cells: u64,
    right_cells: u64,
}

impl Score {
    fn add(&mut self, item: &Item<'_>, judged: &Judged<'_>) {
        self.boards += 1;
        self.right_boards += u64::from(judged.valid && is_graded(item));
        self.has_answers |= is_graded(item);
        if is_graded(item) && judged.outcome == Outcome::Unique {
            let puzzle = item.subject.puzzle;
            let filled = puzzle.iter().zip(item.answer).filter(|&(&p, &a)| p == b'.' && a != b'.');
            let wrong =
                judged.mistakes.iter().filter(|&&at| puzzle.get(at as usize) == Some(&b'.'));
            self.cells += puzzle.iter().filter(|&&cell| cell == b'.').count() as u64;
            self.right_cells += filled.count().saturating_sub(wrong.count()) as u64;
        }
    }

    fn figures(self) -> String {
        // Rounding down keeps 100% for answers with no fault.
        let share = |right: u64, all: u64, what: &str| match (right * 1000).checked_div(all) {
            Some(share) if self.has_answers => {
                format!("; {right} of {all} {what} right ({}.{}%)", share / 10, share % 10)
            }
            _ => String::new(),
        };
        share(self.right_boards, self.boards, "boards")
            + &share(self.right_cells, self.cells, "cells")
    }
}
