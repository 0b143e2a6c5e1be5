//! `sudokud shuffle`: writes disguised copies of each board. It asks nothing of a daemon.

use std::hash::{BuildHasher, RandomState};

use super::job::{Answers, Files, Input, Item, Job, Outcome, Output, Stop, note};
use crate::{
    files::write::{Copied, Copying, Subject},
    puzzle::Shuffle,
};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    /// How many copies of each board to write
    #[arg(long, short = 'n', value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    copies: u32,

    /// Make the same copies on every run [default: a new seed, reported on standard error]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    #[command(flatten)]
    answers: Answers,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Shuffled,
    Unshuffled,
    Malformed,
}

impl Outcome for Fate {
    const GOOD: &[Self] = &[Self::Shuffled];

    fn name(self) -> &'static str {
        match self {
            Self::Shuffled => "shuffled",
            Self::Unshuffled => "unshuffled",
            Self::Malformed => "malformed",
        }
    }
}

pub(super) struct Shuffling {
    args: Args,
    seed: u64,
    /// That of the next result.
    index: u64,
}

impl Job for Shuffling {
    type Outcome = Fate;

    fn open(&mut self) -> Result<Output<Fate>, String> {
        let files = &self.args.files;
        if (files.resume || files.skip > 0) && self.args.seed.is_none() {
            return Err("--resume and --skip need the first run's --seed".into());
        }
        Ok(Output::open::<Copied<'_>>(files, Copying::Shuffles)?.replaying())
    }

    async fn work(&mut self, output: &mut Output<Fate>) -> Result<(), Stop> {
        if self.args.seed.is_none() {
            note(format_args!("seed {}", self.seed));
        }
        let reading = output.reading(&self.args.files, Some(&self.args.answers));
        let mut input = Input::start(reading, |_| true)?;
        while let Some(batch) = output.wait_for(input.next()).await?? {
            for item in batch.items() {
                self.copy(&item, output).await?;
            }
        }
        Ok(())
    }
}

impl Shuffling {
    pub fn new(args: Args) -> Self {
        let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 11);
        Self { args, seed, index: 0 }
    }

    async fn copy(&mut self, item: &Item<'_>, output: &mut Output<Fate>) -> Result<(), Stop> {
        let subject = item.subject;
        let Some(shape) = subject.shape else {
            return self.write(subject, Fate::Malformed, item.fault, output);
        };
        if subject.rules.is_some() {
            let why = "a shuffle would break the board's regions or rules";
            return self.write(subject, Fate::Unshuffled, why, output);
        }
        for copy in 0..self.args.copies {
            let shuffle = Shuffle::new(shape, &[self.seed, subject.index, copy.into()]);
            let (puzzle, answer) =
                (shuffle.symbols(subject.puzzle), shuffle.symbols(subject.answer));
            let marks =
                if subject.marks.is_empty() { Vec::new() } else { shuffle.marks(subject.marks) };
            let subject = Subject { puzzle: &puzzle, answer: &answer, marks: &marks, ..subject };
            self.write(subject, Fate::Shuffled, "", output)?;
            // One board may have millions of copies, and a signal must not wait for them.
            output.wait_for(async {}).await?;
        }
        Ok(())
    }

    fn write(
        &mut self,
        subject: Subject<'_>,
        outcome: Fate,
        detail: &str,
        output: &mut Output<Fate>,
    ) -> Result<(), Stop> {
        let subject = Subject { index: self.index, ..subject };
        self.index += 1;
        let copied = Copied::new(Copying::Shuffles, &subject, outcome.name());
        output.write(outcome, &Copied { detail, ..copied })
    }
}
