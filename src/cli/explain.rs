//! `sudokud explain`: lists the steps by which a player can solve each board.

use std::process::ExitCode;

use super::{
    connect::Server,
    job::{
        Answers, Files, Input, Item, Output, Stop,
        convert::{self, DIFFICULTIES, ENDINGS, OUTCOMES, REASONS, TECHNIQUES, UNITS},
    },
    solve::milliseconds,
};
use crate::{
    board::symbols::symbol,
    client::Client,
    files::{
        Symbols,
        write::{Explained, Format, Link, Step, Subject},
    },
    proto::{self, Ending, ExplainRequest, ExplainResponse, GetStatusRequest},
};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    #[command(flatten)]
    answers: Answers,

    /// List at most this many steps for each board [default: all]
    #[arg(long, value_name = "N", help_heading = EXPLAINING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    step_limit: Option<u32>,

    /// Give only the next step, like --step-limit 1
    #[arg(long, conflicts_with = "step_limit", help_heading = EXPLAINING)]
    hint: bool,

    /// Give up on a board after this much solving and searching for steps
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
    let mut input = Input::start(&args.files, Some(&args.answers), &output, |_| true)?;
    let mut tutor = Tutor {
        client: &connection.client,
        step_limit: args.step_limit.unwrap_or(args.hint.into()),
        timeout_ms: args.timeout.unwrap_or(0),
        uses_own_symbols: matches!(args.files.format(), Format::Text | Format::Grid),
        knows_games: true,
        has_answered: false,
    };
    // A daemon of the first release would drop the progress and the symbols unseen.
    if let Ok(status) = connection.stub().get_status(GetStatusRequest {}).await
        && status.get_ref().validations.is_none()
    {
        (tutor.knows_games, tutor.uses_own_symbols) = (false, false);
    }
    let ended = async {
        while let Some(batch) = input.next(&mut output).await? {
            for item in batch.items() {
                tutor.explain(&item, &mut output).await?;
            }
        }
        Ok(())
    };
    let ended = ended.await;
    output.finish(ended, "", |outcome| outcome == "unique")
}

struct Tutor<'a> {
    client: &'a Client,
    step_limit: u32,
    timeout_ms: u32,
    uses_own_symbols: bool,
    knows_games: bool,
    /// A daemon that has answered once is worth waiting for.
    has_answered: bool,
}

impl Tutor<'_> {
    async fn explain(&mut self, item: &Item<'_>, output: &mut Output) -> Result<(), Stop> {
        let Some(board) = convert::board(&item.subject) else {
            let outcome = "malformed";
            let report = Explained { outcome, detail: item.fault, ..Explained::default() };
            return output.write(&item.subject, outcome, &report);
        };
        if !self.knows_games && item.answer.contains(&b'.') {
            return Err(Stop::Failed(
                "the daemon is too old to explain a game in progress: upgrade it".into(),
            ));
        }
        let symbols = if self.uses_own_symbols { item.subject.symbols } else { Symbols::default() };
        let mut request = ExplainRequest {
            board: Some(board),
            step_limit: self.step_limit,
            timeout_ms: self.timeout_ms,
            symbols: (1..=item.subject.puzzle.len().isqrt() as u8)
                .map(|digit| symbols.name(symbol(digit)))
                .collect(),
            ..ExplainRequest::default()
        };
        let mut progress = if self.knows_games { item.answer } else { &[] };
        let response = loop {
            request.progress = String::from_utf8_lossy(progress).into();
            let response =
                output.wait_for(self.client.explain(request.clone(), self.has_answered)).await??;
            self.has_answered = true;
            // A finished, right answer leaves nothing to hint, so its puzzle is explained whole.
            if progress.is_empty()
                || response.ending() != Ending::Solved
                || !response.steps.is_empty()
            {
                break response;
            }
            progress = &[];
        };
        write(&Subject { symbols, ..item.subject }, progress, &response, output)
    }
}

fn write(
    subject: &Subject<'_>,
    progress: &[u8],
    response: &ExplainResponse,
    output: &mut Output,
) -> Result<(), Stop> {
    let outcome = OUTCOMES.of(response.outcome);
    let report = Explained {
        outcome,
        difficulty: DIFFICULTIES.of(response.difficulty),
        ending: ENDINGS.of(response.ending),
        steps: response.steps.iter().map(step).collect(),
        cells: &response.cells,
        detail: &response.detail,
        progress,
        mistakes: &response.mistakes,
    };
    output.write(
        subject,
        if response.mistakes.is_empty() { outcome } else { "with mistakes" },
        &report,
    )
}

fn link(link: &proto::Link) -> Link<'_> {
    let (cell, symbol) = link.candidate.as_ref().map_or((0, ""), |it| (it.cell, &it.symbol));
    Link {
        cell,
        symbol,
        holds: link.holds,
        reason: REASONS.of(link.reason),
        premises: &link.premises,
        unit: UNITS.of(link.unit),
        step: link.step.as_ref().map(step),
    }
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
        branches: step
            .branches
            .iter()
            .map(|branch| branch.links.iter().map(link).collect())
            .collect(),
    }
}
