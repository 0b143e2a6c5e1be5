//! `sudokud solve`: streams files of boards through one or more daemons.

use std::{process::ExitCode, time::Duration};

use super::{
    connect::Servers,
    job::{
        Files, Input, Output, Stop,
        convert::{self, DIFFICULTIES, OUTCOMES, SEARCHES, TECHNIQUES},
        stream,
    },
};
use crate::{
    client::Answer,
    files::write::{Findings, Format, Rating, Score, Solved, Stats, Subject},
    proto::{self, Outcome, SolveOptions},
    wire::MAX_EXTRA_SOLUTION_LIMIT,
};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    /// Stop at this many solutions: 1 skips the proof of uniqueness, and more counts them
    /// [default: 2, or enough for --extra-solutions]
    #[arg(long, value_name = "N", help_heading = SOLVING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    solution_limit: Option<u32>,

    /// Also write up to this many of the solutions after the first
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = SOLVING)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_EXTRA_SOLUTION_LIMIT)))]
    extra_solutions: u32,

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
    #[arg(long, help_heading = ASKING)]
    rate: bool,

    /// Give each unique 9x9 board its rating on Sudoku Explainer's scale
    #[arg(long, help_heading = ASKING)]
    score: bool,

    /// Give each 4x4, 6x6 and 9x9 board the form that it shares with all its shuffles
    #[arg(long, help_heading = ASKING)]
    canonical: bool,

    /// Find the digits that each cell has in some solution
    #[arg(long, help_heading = ASKING)]
    true_candidates: bool,

    /// Find the clues of each unique board that could go alone, and a minimal puzzle within it
    #[arg(long, alias = "minimise", help_heading = ASKING)]
    minimize: bool,

    #[command(flatten)]
    servers: Servers,
}

const SOLVING: &str = "Solving";
const ASKING: &str = "Questions about each board";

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
        let solution_limit = self.solution_limit.unwrap_or(2.max(self.extra_solutions + 1));
        let has_captions = self.files.format() == Format::Html && solution_limit > 1;
        SolveOptions {
            solution_limit,
            extra_solution_limit: self.extra_solutions,
            algorithm: algorithm.into(),
            max_recursions: self.max_recursions.unwrap_or(0),
            timeout_ms: self.timeout.unwrap_or(0),
            rate: self.rate || has_captions,
            score: self.score,
            canonical: self.canonical,
            true_candidates: self.true_candidates,
            minimize: self.minimize,
        }
    }
}

pub(super) async fn run(args: Args) -> Result<ExitCode, String> {
    let options = args.options();
    let no_findings = findings(&options, &Answer::default());
    let like = Solved {
        rating: options.rate.then(Rating::default),
        score: options.score.then(Score::default),
        findings: Some(&no_findings),
        ..Solved::default()
    };
    let mut output = Output::open(&args.files, &like)?;
    let connection = args.servers.connect()?;
    let (send, mut runs) = stream::solve(&connection.client, options);
    let mut input = Input::start(&args.files, None, &output, send)?;

    let has_findings = options.extra_grids() > 0 || options.extra_solution_limit > 0;
    let mut reports = Reports { options, has_findings, recursions: 0, lower_bounds: 0 };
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

fn findings<'a>(options: &SolveOptions, answer: &Answer<'a>) -> Findings<'a> {
    Findings {
        extra_solutions: (options.extra_solution_limit > 0).then_some(answer.extra_solutions),
        canonical: options.canonical.then_some(answer.canonical),
        true_candidates: options.true_candidates.then_some(answer.true_candidates),
        minimized: options.minimize.then_some((answer.redundant_clues, answer.minimal)),
    }
}

/// A daemon drops the options that it does not know. A newer one answers, or says why not.
pub(super) fn check_understood(options: &SolveOptions, answer: &Answer<'_>) -> Result<(), Stop> {
    let is_unique = answer.outcome == Outcome::Unique;
    let task = match () {
        () if !answer.detail.is_empty() => return Ok(()),
        () if options.score && is_unique && answer.score == 0.0 => "score boards",
        () if options.canonical && answer.canonical.is_empty() => "find canonical forms",
        () if options.true_candidates && answer.true_candidates.is_empty() => {
            "find true candidates"
        }
        () if options.minimize && is_unique && answer.minimal.is_empty() => "minimise puzzles",
        () => return Ok(()),
    };
    Err(Stop::Failed(format!("the daemon is too old to {task}: upgrade it")))
}

/// Makes a report of each answer, and adds up the job's figures.
struct Reports {
    options: SolveOptions,
    has_findings: bool,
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
        if self.options.score || self.has_findings {
            check_understood(&self.options, answer)?;
        }
        let findings = self.has_findings.then(|| findings(&self.options, answer));
        let report = Solved {
            findings: findings.as_ref(),
            score: self.options.score.then_some(Score {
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
            rating: self.options.rate.then(|| Rating {
                difficulty: DIFFICULTIES.of(answer.difficulty),
                techniques: (answer.techniques.iter())
                    .map(|used| (TECHNIQUES.of(used.technique), used.count))
                    .collect(),
            }),
        };
        output.write(subject, outcome, &report)
    }
}
