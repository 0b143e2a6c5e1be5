//! `sudokud solve`: streams files of boards through one or more daemons.

use std::{collections::VecDeque, process::ExitCode, time::Duration};

use tokio::sync::mpsc;

use super::{
    connect::Servers,
    job::{
        Batch, Files, Input, Item, Kind, Output, Stop,
        convert::{self, DIFFICULTIES, OUTCOMES, SEARCHES, TECHNIQUES},
    },
};
use crate::{
    client::{Answer, Run, Runs},
    files::write::{Rating, Solved, Stats, Subject},
    proto::{self, Outcome, PackedBoards, SolveBatchRequest, SolveOptions},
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
            ..SolveOptions::default()
        }
    }
}

pub(super) async fn run(args: Args) -> Result<ExitCode, String> {
    let like = Solved { rating: args.rate.then(Rating::default), ..Solved::default() };
    let mut output = Output::open(&args.files, &like)?;
    let connection = args.servers.connect()?;
    let (sender, requests) = mpsc::channel(1);
    let send =
        move |batch: &Batch| pack(batch).all(|request| sender.blocking_send(request).is_ok());
    let mut input = Input::start(&args.files, false, &output, send)?;
    let runs = connection.client.solve_requests(requests, args.options());

    let mut job = Job { runs, rate: args.rate, recursions: 0 };
    let ended = job.run(&mut input, &mut output).await;
    let mut figures = format!("; {} recursions", job.recursions);
    if let resent @ 1.. = job.runs.resent() {
        figures += &format!("; {resent} boards resent");
    }
    output.finish(ended, &figures, |outcome| !matches!(outcome, "malformed" | "limit_reached"))
}

/// One request for each kind of board, in order of appearance.
fn pack(batch: &Batch) -> impl Iterator<Item = SolveBatchRequest> {
    batch.kinds().iter().map(|&(kind, count)| {
        let (box_rows, box_cols) = (kind.shape.box_rows() as u32, kind.shape.box_cols() as u32);
        let subjects = batch.items().map(|item| item.subject);
        let subjects = subjects.filter(|subject| Kind::of(subject) == Some(kind));
        let mut request = SolveBatchRequest::default();
        if kind.has_marks {
            request.boards = subjects.filter_map(|subject| convert::board(&subject)).collect();
        } else {
            let mut cells = Vec::with_capacity(count * kind.shape.cells());
            subjects.for_each(|subject| cells.extend_from_slice(subject.puzzle));
            request.packed = Some(PackedBoards { cells: cells.into(), box_rows, box_cols });
        }
        request
    })
}

struct Job {
    runs: Runs,
    rate: bool,
    recursions: u64,
}

/// The results for one request of a batch.
struct Results {
    kind: Kind,
    /// How many have not arrived.
    due: usize,
    runs: VecDeque<Run>,
}

impl Job {
    async fn run(&mut self, input: &mut Input, output: &mut Output) -> Result<(), Stop> {
        while let Some(batch) = input.next(output).await? {
            self.write_batch(&batch, output).await?;
        }
        // The streams end in good order, and the job is complete whatever they say.
        output.wait_for(self.runs.next()).await.map(drop)
    }

    async fn write_batch(&mut self, batch: &Batch, output: &mut Output) -> Result<(), Stop> {
        let results = |&(kind, due)| Results { kind, due, runs: VecDeque::new() };
        let mut requests: Vec<_> = batch.kinds().iter().map(results).collect();
        for Item { subject, fault, .. } in batch.items() {
            let kind = Kind::of(&subject);
            let Some(own) = requests.iter().position(|results| Some(results.kind) == kind) else {
                let answer =
                    Answer { outcome: Outcome::Malformed, detail: fault, ..<_>::default() };
                self.write(&subject, &answer, output)?;
                continue;
            };
            loop {
                if let Some(answer) = requests[own].runs.front_mut().and_then(|run| run.pop()) {
                    break self.write(&subject, &answer, output)?;
                }
                if requests[own].runs.pop_front().is_none() {
                    self.receive(&mut requests, output).await?;
                }
            }
        }
        Ok(())
    }

    /// Files the next run. Runs come in the order of their requests, and none spans two.
    async fn receive(&mut self, requests: &mut [Results], output: &mut Output) -> Result<(), Stop> {
        let run = output.wait_for(self.runs.next()).await?.transpose()?;
        let (Some(run), Some(results)) = (run, requests.iter_mut().find(|r| r.due > 0)) else {
            return Err(Stop::Failed("the results ended before the boards did".into()));
        };
        results.due -= run.len();
        results.runs.push_back(run);
        Ok(())
    }

    #[inline]
    fn write(
        &mut self,
        subject: &Subject<'_>,
        answer: &Answer<'_>,
        output: &mut Output,
    ) -> Result<(), Stop> {
        let (outcome, stats) = (OUTCOMES.of(answer.outcome), &answer.stats);
        self.recursions = self.recursions.saturating_add(stats.recursion_count);
        let report = Solved {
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
