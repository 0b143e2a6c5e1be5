//! `sudokud solve`: streams files of boards through one or more daemons.

use std::{process::ExitCode, time::Duration};

use tokio::sync::mpsc;

use super::{
    connect::Servers,
    job::{
        Batch, Files, Input, Output, Stop,
        convert::{self, DIFFICULTIES, OUTCOMES, SEARCHES, TECHNIQUES},
        stream,
    },
};
use crate::{
    client::Answer,
    files::write::{Rating, Score, Solved, Stats, Subject},
    proto::{self, Outcome, SolveBatchRequest, SolveOptions},
};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    /// Stop at this many solutions: 1 skips the proof of uniqueness, and more counts them
    #[arg(long, value_name = "N", default_value_t = 2, help_heading = SOLVING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    solution_limit: u32,

    /// The search to use
    #[arg(long, value_enum, default_value = "auto", help_heading = SOLVING)]
    algorithm: Algorithm,

    /// Give up on a board after this many search nodes
    #[arg(long, value_name = "N", help_heading = SOLVING)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_recursions: Option<u64>,

    /// Give up on a board after this much solving [default: the daemon's, usually 10s]
    #[arg(long, value_name = "TIME", value_parser = milliseconds, help_heading = SOLVING)]
    timeout: Option<u32>,

    /// Give each unique board a difficulty, and count the techniques that it takes
    #[arg(long, help_heading = SOLVING)]
    rate: bool,

    /// Give each unique 9x9 board its rating on Sudoku Explainer's scale
    #[arg(long, help_heading = SOLVING)]
    score: bool,

    #[command(flatten)]
    servers: Servers,
}

const SOLVING: &str = "Solving";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Algorithm {
    /// Vector lanes, and clause learning for a board that stalls them
    Auto,
    /// The textbook recursive search
    Backtracking,
}

pub(super) fn milliseconds(text: &str) -> Result<u32, String> {
    let time: Duration = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let count = u32::try_from(time.as_millis()).map_err(|_| "that is too long")?;
    if count == 0 { Err("the shortest timeout is 1ms".into()) } else { Ok(count) }
}

impl Args {
    fn options(&self) -> SolveOptions {
        let algorithm = match self.algorithm {
            Algorithm::Auto => proto::Algorithm::Auto,
            Algorithm::Backtracking => proto::Algorithm::Backtracking,
        };
        SolveOptions {
            solution_limit: self.solution_limit,
            algorithm: algorithm.into(),
            max_recursions: self.max_recursions.unwrap_or(0),
            timeout_ms: self.timeout.unwrap_or(0),
            rate: self.rate,
            score: self.score,
            ..SolveOptions::default()
        }
    }
}

pub(super) async fn run(args: Args) -> Result<ExitCode, String> {
    let like = Solved {
        rating: args.rate.then(Rating::default),
        score: args.score.then(Score::default),
        ..Solved::default()
    };
    let mut output = Output::open(&args.files, &like)?;
    let connection = args.servers.connect()?;
    let (sender, requests) = mpsc::channel(1);
    let send =
        move |batch: &Batch| pack(batch).all(|request| sender.blocking_send(request).is_ok());
    let mut input = Input::start(&args.files, None, &output, send)?;
    let mut runs = connection.client.solve_requests(requests, args.options());

    let mut reports =
        Reports { rate: args.rate, score: args.score, recursions: 0, lower_bounds: 0 };
    let ended = stream::write_all(&mut input, &mut runs, &mut output, |item, run, output| {
        let damaged =
            || Answer { outcome: Outcome::Malformed, detail: item.fault, ..<_>::default() };
        reports.write(&item.subject, &run.and_then(|run| run.pop()).unwrap_or_else(damaged), output)
    });
    let ended = ended.await;
    let mut figures = format!("; {} recursions{}", reports.recursions, stream::resent(&runs));
    if reports.lower_bounds > 0 {
        figures += &format!("; {} scored only in part", reports.lower_bounds);
    }
    output.finish(ended, &figures, |outcome| !matches!(outcome, "malformed" | "limit_reached"))
}

/// One request for each kind of board, in order of appearance.
fn pack(batch: &Batch) -> impl Iterator<Item = SolveBatchRequest> {
    batch.kinds().iter().map(|&(kind, count)| {
        let mut request = SolveBatchRequest::default();
        if kind.needs_messages {
            let boards = batch.items_of(kind).filter_map(|item| convert::board(&item.subject));
            request.boards = boards.collect();
        } else {
            request.packed = Some(batch.packed(kind, count).0);
        }
        request
    })
}

/// Makes a report of each answer, and adds up the job's figures.
struct Reports {
    rate: bool,
    score: bool,
    recursions: u64,
    lower_bounds: u64,
}

impl Reports {
    #[inline]
    fn write(
        &mut self,
        subject: &Subject<'_>,
        answer: &Answer<'_>,
        output: &mut Output,
    ) -> Result<(), Stop> {
        let (outcome, stats) = (OUTCOMES.of(answer.outcome), &answer.stats);
        self.recursions = self.recursions.saturating_add(stats.recursion_count);
        self.lower_bounds += u64::from(answer.score_is_lower_bound);
        if self.score
            && answer.outcome == Outcome::Unique
            && answer.score == 0.0
            && answer.detail.is_empty()
        {
            return Err(Stop::Failed("the daemon is too old to score boards: upgrade it".into()));
        }
        let report = Solved {
            score: self.score.then_some(Score {
                value: answer.score,
                is_lower_bound: answer.score_is_lower_bound,
            }),
            outcome,
            solution: answer.solution,
            solution_count: answer.solution_count,
            count_is_exact: answer.count_is_exact,
            stats: Stats {
                recursion_count: stats.recursion_count,
                guess_count: stats.guess_count,
                backtrack_count: stats.backtrack_count,
                max_depth: stats.max_depth,
                clue_count: stats.clue_count,
                solve_nanos: stats.solve_nanos,
                search: SEARCHES.of(stats.search),
            },
            conflicts: convert::conflicts(answer.conflicts),
            broken_rules: answer.broken_rules,
            detail: answer.detail,
            rating: self.rate.then(|| Rating {
                difficulty: DIFFICULTIES.of(answer.difficulty),
                techniques: (answer.techniques.iter())
                    .map(|used| (TECHNIQUES.of(used.technique), used.count))
                    .collect(),
            }),
        };
        output.write(subject, outcome, &report)
    }
}
