//! `sudokud dedup`: keeps the first of each set of boards that are the same puzzle in disguise.

mod matches;
mod sieve;

use std::path::PathBuf;

use self::{
    matches::Matches,
    sieve::{Fate, Sieve},
};
use super::{
    connect::Servers,
    job::{Answers, Batch, Files, Job, Kind, Output, Pairs, Reading, Stop},
};
use crate::{
    files::{
        read::Entry,
        write::{Copied, Copying},
    },
    proto::SolveOptions,
    puzzle::Formless,
};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    /// Also drop whatever this file has, such as a test set; repeat it for more
    #[arg(long, value_name = "FILE")]
    against: Vec<PathBuf>,

    /// List each dropped board in this file, with the earlier board that it repeats
    /// [default: the first 10, on standard error]
    #[arg(long, value_name = "FILE")]
    matches: Option<PathBuf>,

    #[command(flatten)]
    answers: Answers,

    #[command(flatten)]
    servers: Servers,
}

pub(super) struct Deduping {
    args: Args,
    against: Option<Files>,
    sieve: Sieve,
}

impl Deduping {
    pub fn new(args: Args) -> Self {
        let against = Some(args.files.alike(&args.against)).filter(|_| !args.against.is_empty());
        Self { args, against, sieve: Sieve::default() }
    }

    async fn sift(&mut self, output: &mut Output<Fate>) -> Result<(), Stop> {
        let connection = self.args.servers.connect()?;
        // A form needs no solution, so the daemon stops at the first.
        let options = SolveOptions { canonical: true, solution_limit: 1, ..Default::default() };
        let start = |reading: Reading<'_>| {
            Pairs::start(
                reading.sorted_by(if_it_has_a_form),
                &connection.client,
                options,
                Batch::to_solve,
            )
        };
        if let Some(against) = &self.against {
            let mut pairs = start(Reading::new(against, None))?;
            pairs
                .each(output, |item, solved, output| self.sieve.learn(item, solved, output))
                .await?;
        }
        let mut pairs = start(output.reading(&self.args.files, Some(&self.args.answers)))?;
        pairs.each(output, |item, solved, output| self.sieve.sift(item, solved, output)).await
    }
}

/// A daemon would solve any other board for nothing.
fn if_it_has_a_form(entry: &Entry) -> Option<Kind> {
    let formless = Formless::of(entry.shape, entry.rules.is_some(), !entry.marks.is_empty());
    Kind::of(entry).filter(|_| formless.is_none())
}

impl Job for Deduping {
    type Outcome = Fate;

    fn open(&mut self) -> Result<Output<Fate>, String> {
        let files = &self.args.files;
        if let Some(against) = &self.against {
            against.protect_from(files.target.path())?;
        }
        let output = Output::open::<Copied<'_>>(files, Copying::Firsts)?.replaying();
        if let Some(path) = &self.args.matches {
            self.against.iter().chain([files]).try_for_each(|it| it.protect_from(Some(path)))?;
            self.sieve.matches = Some(Matches::create(path, files)?);
        }
        Ok(output)
    }

    async fn work(&mut self, output: &mut Output<Fate>) -> Result<(), Stop> {
        let ended = self.sift(output).await;
        ended.and(self.sieve.matches.as_mut().map_or(Ok(()), Matches::finish))
    }

    fn figures(&self) -> Option<String> {
        Some(self.sieve.figures())
    }

    fn falls_short(&self) -> bool {
        self.sieve.unlearnt > 0
    }
}
