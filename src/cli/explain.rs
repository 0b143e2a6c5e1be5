//! `sudokud explain`: lists the steps by which a player can solve each board.

use std::process::ExitCode;

use super::{
    connect::Server,
    job::{
        Files, Input, Item, Output, Stop,
        convert::{self, DIFFICULTIES, ENDINGS, OUTCOMES, TECHNIQUES},
    },
    solve::milliseconds,
};
use crate::{
    files::{
        Symbols,
        write::{Explained, Step, Subject},
    },
    proto::{self, ExplainRequest, ExplainResponse},
};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    /// List at most this many steps for each board [default: all]
    #[arg(long, value_name = "N", help_heading = EXPLAINING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    step_limit: Option<u32>,

    /// Give only the next step, like --step-limit 1
    #[arg(long, conflicts_with = "step_limit", help_heading = EXPLAINING)]
    hint: bool,

    /// Give up proving that a board has one solution after this long
    /// [default: the daemon's, usually 10s]
    #[arg(long, value_name = "TIME", value_parser = milliseconds, help_heading = EXPLAINING)]
    timeout: Option<u32>,

    #[command(flatten)]
    server: Server,
}

const EXPLAINING: &str = "Explaining";

pub(super) async fn run(args: Args) -> Result<ExitCode, String> {
    let mut output = Output::open(&args.files, &Explained::default())?;
    let connection = args.server.connect()?;
    let mut input = Input::start(&args.files, None, &output, |_| true)?;
    let step_limit = args.step_limit.unwrap_or(args.hint.into());
    let timeout_ms = args.timeout.unwrap_or(0);
    let ended = async {
        let mut has_answered = false;
        while let Some(batch) = input.next(&mut output).await? {
            for item in batch.items() {
                let Some(board) = convert::board(&item.subject) else {
                    let outcome = "malformed";
                    let report = Explained { outcome, detail: item.fault, ..Explained::default() };
                    output.write(&item.subject, outcome, &report)?;
                    continue;
                };
                let request = ExplainRequest { board: Some(board), step_limit, timeout_ms };
                let call = connection.client.explain(request, has_answered);
                let response = output.wait_for(call).await??;
                has_answered = true;
                write(&item, &response, &mut output)?;
            }
        }
        Ok(())
    };
    let ended = ended.await;
    output.finish(ended, "", |outcome| outcome == "unique")
}

fn write(item: &Item<'_>, response: &ExplainResponse, output: &mut Output) -> Result<(), Stop> {
    let outcome = OUTCOMES.of(response.outcome);
    let report = Explained {
        outcome,
        difficulty: DIFFICULTIES.of(response.difficulty),
        ending: ENDINGS.of(response.ending),
        steps: response.steps.iter().map(step).collect(),
        cells: &response.cells,
        detail: &response.detail,
    };
    // The sentences use the API's symbols, so the board beside them does too.
    output.write(&Subject { symbols: Symbols::default(), ..item.subject }, outcome, &report)
}

fn step(step: &proto::Step) -> Step<'_> {
    fn pairs(candidates: &[proto::Candidate]) -> Vec<(u32, &str)> {
        candidates.iter().map(|candidate| (candidate.cell, &*candidate.symbol)).collect()
    }
    Step {
        technique: TECHNIQUES.of(step.technique),
        cells: &step.cells,
        placements: pairs(&step.placements),
        removals: pairs(&step.removals),
        sentence: &step.sentence,
    }
}
