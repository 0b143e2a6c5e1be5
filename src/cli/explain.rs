//! `sudokud explain`: lists the steps by which a player can solve each board.

use super::{
    connect::Servers,
    job::{Answers, Batch, Files, Item, Job, Kind, Outcome, Output, Pairs, Stop, milliseconds},
};
use crate::{
    board::symbols::symbol,
    client::{Explain, Explained},
    files::{
        Symbols,
        write::{ExplainReport, Subject},
    },
    proto::ExplainRequest,
    puzzle::{Ending, Explanation, Verdict},
    wire::Capability,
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

    /// Stop after the first step that places a digit, for a hint that needs no pencilmarks
    #[arg(long, conflicts_with = "hint", help_heading = EXPLAINING)]
    until_placement: bool,

    /// Give up on a board after this much processor time
    /// [default: the daemon's, usually 10s]
    #[arg(long, value_name = "TIME", value_parser = milliseconds, help_heading = EXPLAINING)]
    timeout: Option<u32>,

    #[command(flatten)]
    servers: Servers,
}

const EXPLAINING: &str = "Explaining";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Puzzle(Verdict),
    /// The puzzle is unique, and its game has gone wrong.
    WithMistakes,
}

impl Outcome for Standing {
    const GOOD: &[Self] = &[Self::Puzzle(Verdict::UNIQUE)];

    fn name(self) -> &'static str {
        match self {
            Self::Puzzle(verdict) => verdict.name(),
            Self::WithMistakes => "with mistakes",
        }
    }

    fn name_in<'a>(column: impl Fn(&str) -> Option<&'a str>) -> Option<&'a str> {
        if column("ending") == Some(Ending::Mistakes.name()) {
            return Some(Self::WithMistakes.name());
        }
        column("outcome")
    }
}

pub(super) struct Explaining {
    args: Args,
    resent: String,
}

impl Explaining {
    pub fn new(args: Args) -> Self {
        Self { args, resent: String::new() }
    }
}

impl Job for Explaining {
    type Outcome = Standing;

    fn open(&mut self) -> Result<Output<Standing>, String> {
        Output::open::<ExplainReport<'_>>(&self.args.files, ())
    }

    async fn work(&mut self, output: &mut Output<Standing>) -> Result<(), Stop> {
        let (args, connection) = (&self.args, self.args.servers.connect()?);
        let profile = output.wait_for(connection.client.daemon().profile()).await?;
        let lacks = |capability| profile.as_ref().is_ok_and(|profile| profile.lacks(capability));
        let tutor = Tutor {
            step_limit: args.step_limit.unwrap_or(args.hint.into()),
            until_placement: args.until_placement,
            timeout_ms: args.timeout.unwrap_or(0),
            uses_own_symbols: !args.files.target.format().has_columns()
                && !lacks(Capability::SYMBOLS),
            knows_games: !lacks(Capability::PROGRESS),
        };
        let reading = output.reading(&args.files, Some(&args.answers));
        let reading = reading.sorted_by(|entry| Kind::of(entry).and(Some(Kind::ANY)));
        let requests = move |batch: &Batch| {
            batch.items_of(Kind::ANY).map(|item| tutor.request(&item)).collect()
        };
        let explain = Explain { restarts_finished_games: true };
        let mut pairs = Pairs::start(reading, &connection.client, explain, requests)?;
        let ended = pairs.each(output, |item, explained, output| {
            let explanation = Explanation::malformed(item.fault.into());
            let damaged = Explained { explanation, is_of_game: false };
            let Explained { explanation, is_of_game } = explained.unwrap_or(&damaged);
            let standing = match explanation.ending {
                Some(Ending::Mistakes) => Standing::WithMistakes,
                _ => Standing::Puzzle(explanation.verdict),
            };
            let subject = &Subject { symbols: tutor.symbols(item), ..item.subject };
            output.write(standing, &ExplainReport { subject, explanation, is_of_game: *is_of_game })
        });
        let ended = ended.await;
        self.resent = pairs.resent();
        ended
    }

    fn figures(&self) -> Option<String> {
        Some(self.resent.clone())
    }
}

/// What to ask about each board.
#[derive(Clone, Copy)]
struct Tutor {
    step_limit: u32,
    until_placement: bool,
    timeout_ms: u32,
    uses_own_symbols: bool,
    knows_games: bool,
}

impl Tutor {
    fn symbols(&self, item: &Item<'_>) -> Symbols {
        if self.uses_own_symbols { item.subject.symbols } else { Symbols::default() }
    }

    fn request(&self, item: &Item<'_>) -> ExplainRequest {
        let (Subject { puzzle, answer, .. }, symbols) = (item.subject, self.symbols(item));
        let mut request = ExplainRequest {
            board: item.message(),
            step_limit: self.step_limit,
            until_placement: self.until_placement,
            timeout_ms: self.timeout_ms,
            ..ExplainRequest::default()
        };
        // A daemon that knows no games can still explain the puzzle of a finished one.
        if self.knows_games || answer.contains(&b'.') {
            request.progress = String::from_utf8_lossy(answer).into();
        }
        if symbols != Symbols::default() {
            let digits = 1..=puzzle.len().isqrt() as u8;
            request.symbols = digits.map(|digit| symbols.name(symbol(digit))).collect();
        }
        request
    }
}
