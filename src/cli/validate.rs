//! `sudokud validate`: checks boards, and judges the answers of files that have them.

use std::{collections::VecDeque, process::ExitCode};

use tokio_util::task::AbortOnDropHandle;

use super::{
    connect::Server,
    job::{Batch, Files, Input, Item, Output, Stop, convert},
};
use crate::{
    client::Client,
    files::write::Validated,
    proto::{ValidateRequest, ValidateResponse},
};

/// The calls under way at once.
const CALLS: usize = 32;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    #[command(flatten)]
    server: Server,
}

pub(super) async fn run(args: Args) -> Result<ExitCode, String> {
    let mut output = Output::open(&args.files, &Validated::default())?;
    let connection = args.server.connect()?;
    let mut input = Input::start(&args.files, true, &output, |_| true)?;
    let mut job = Job { client: &connection.client, has_answered: false };
    let ended = async {
        while let Some(batch) = input.next(&mut output).await? {
            job.write_batch(&batch, &mut output).await?;
        }
        Ok(())
    };
    let ended = ended.await;
    output.finish(ended, "", |outcome| outcome == "valid")
}

struct Job<'a> {
    client: &'a Client,
    /// A daemon that has answered once is worth waiting for.
    has_answered: bool,
}

impl Job<'_> {
    async fn write_batch(&mut self, batch: &Batch, output: &mut Output) -> Result<(), Stop> {
        let mut requests = batch.items().filter_map(|item| {
            let answer = String::from_utf8_lossy(item.answer).into();
            Some(ValidateRequest {
                board: Some(convert::board(&item.subject)?),
                answer,
                ..Default::default()
            })
        });
        let mut calls = VecDeque::new();
        for item in batch.items() {
            let room = if self.has_answered { CALLS } else { 1 } - calls.len();
            calls.extend(requests.by_ref().take(room).map(|request| {
                let (client, is_known) = (self.client.clone(), self.has_answered);
                let call = async move { client.validate_one(request, is_known).await };
                AbortOnDropHandle::new(tokio::spawn(call))
            }));
            let Some(call) = item.subject.shape.and_then(|_| calls.pop_front()) else {
                let outcome = "malformed";
                let report = Validated { outcome, detail: item.fault, ..Validated::default() };
                output.write(&item.subject, outcome, &report)?;
                continue;
            };
            let response = output.wait_for(call).await?;
            let response = response.map_err(|error| Stop::Failed(error.to_string()))??;
            self.has_answered = true;
            write(&item, &response, output)?;
        }
        Ok(())
    }
}

fn write(item: &Item<'_>, response: &ValidateResponse, output: &mut Output) -> Result<(), Stop> {
    let outcome = match response {
        ValidateResponse { valid: true, .. } => "valid",
        _ if item.answer.is_empty() => "conflict",
        _ => "wrong",
    };
    let report = Validated {
        outcome,
        valid: response.valid,
        complete: response.complete,
        answer: item.answer,
        conflicts: convert::conflicts(&response.conflicts),
        changed_clues: &response.changed_clues,
        detail: &describe(item, response),
    };
    output.write(&item.subject, outcome, &report)
}

/// Everything that is wrong with a board or its answer.
fn describe(item: &Item<'_>, response: &ValidateResponse) -> String {
    let side = item.subject.puzzle.len().isqrt() as u32;
    let mut faults: Vec<_> =
        [&response.detail].into_iter().filter(|d| !d.is_empty()).cloned().collect();
    if let [first, rest @ ..] = &response.changed_clues[..] {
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
