//! `sudokud shuffle`: writes disguised copies of each board. It asks nothing of a daemon.

use std::{
    hash::{BuildHasher, RandomState},
    process::ExitCode,
};

use super::job::{Answers, Files, Input, Item, Output, Stop, note};
use crate::{
    files::write::{Copied, Subject},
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

pub(super) async fn run(args: Args) -> Result<ExitCode, String> {
    if args.files.carries_on() && args.seed.is_none() {
        return Err("--resume and --skip need the first run's --seed".into());
    }
    let mut output = Output::open(&args.files, &Copied::default())?.replaying();
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 11);
    if args.seed.is_none() {
        note(format_args!("seed {seed}"));
    }
    let mut input = Input::start(&args.files, Some(&args.answers), &output, |_| true)?;
    let mut copier = Copier { seed, copies: args.copies, index: 0 };
    let ended = async {
        while let Some(batch) = input.next(&mut output).await? {
            for item in batch.items() {
                copier.copy(&item, &mut output).await?;
            }
        }
        Ok(())
    };
    let ended = ended.await;
    output.finish(ended, "", |outcome| outcome == "shuffled")
}

struct Copier {
    seed: u64,
    copies: u32,
    /// That of the next result.
    index: u64,
}

impl Copier {
    async fn copy(&mut self, item: &Item<'_>, output: &mut Output) -> Result<(), Stop> {
        let Item { subject, answer, .. } = *item;
        let own = Copied { answer, ..Copied::default() };
        let Some(shape) = subject.shape.filter(|_| subject.rules.is_none()) else {
            let (outcome, detail) = match subject.shape {
                None => ("malformed", item.fault),
                Some(_) => ("unshuffled", "a shuffle would break the board's regions or rules"),
            };
            return output.write(
                &self.number(subject),
                outcome,
                &Copied { outcome, detail, ..own },
            );
        };
        for copy in 0..self.copies {
            let shuffle = Shuffle::new(shape, &[self.seed, subject.index, copy.into()]);
            let (puzzle, answer) = (shuffle.symbols(subject.puzzle), shuffle.symbols(answer));
            let marks =
                if subject.marks.is_empty() { Vec::new() } else { shuffle.marks(subject.marks) };
            let subject = self.number(Subject { puzzle: &puzzle, marks: &marks, ..subject });
            output.write(
                &subject,
                "shuffled",
                &Copied { outcome: "shuffled", answer: &answer, ..own },
            )?;
            // One board may have millions of copies, and a signal must not wait for them.
            output.wait_for(async {}).await?;
        }
        Ok(())
    }

    fn number<'a>(&mut self, subject: Subject<'a>) -> Subject<'a> {
        self.index += 1;
        Subject { index: self.index - 1, ..subject }
    }
}
