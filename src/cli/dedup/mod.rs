//! `sudokud dedup`: keeps the first of each set of boards that are the same puzzle in disguise.

mod matches;
mod sieve;

use std::{path::PathBuf, process::ExitCode};

use self::{
    matches::Matches,
    sieve::{Sieve, options},
};
use super::{
    connect::Servers,
    job::{Answers, Files, Input, Item, Output, Stop, stream},
};
use crate::{client::Run, files::write::Copied};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    files: Files,

    /// Also drop whatever this file has, such as a test set; give it again for another
    #[arg(long, value_name = "FILE")]
    against: Vec<PathBuf>,

    /// Write each dropped board's place to this file, with that of the board that it repeats
    /// [default: the first 10, on standard error]
    #[arg(long, value_name = "FILE")]
    matches: Option<PathBuf>,

    #[command(flatten)]
    answers: Answers,

    #[command(flatten)]
    servers: Servers,
}

pub(super) async fn run(args: Args) -> Result<ExitCode, String> {
    let against = (!args.against.is_empty()).then(|| args.files.alike(&args.against));
    if let Some(against) = &against {
        against.protect_from(args.files.output())?;
    }
    let like = Copied { canonical: Some(&[]), ..Copied::default() };
    let mut output = Output::open(&args.files, &like)?.replaying();
    let matches = args.matches.as_ref().map(|path| {
        against.iter().chain([&args.files]).try_for_each(|files| files.protect_from(Some(path)))?;
        Matches::create(path, &args.files)
    });
    let mut sieve = Sieve::new(matches.transpose()?);
    let connection = args.servers.connect()?;

    let ended = async {
        if let Some(against) = &against {
            let (send, mut runs) = stream::solve(&connection.client, options());
            let mut input = Input::aside(against, send).map_err(Stop::Failed)?;
            let learn = |item: &Item<'_>, run: Option<&mut Run>, output: &mut Output| {
                sieve.learn(item, run, output)
            };
            stream::write_all(&mut input, &mut runs, &mut output, learn).await?;
        }
        let (send, mut runs) = stream::solve(&connection.client, options());
        let mut input =
            Input::start(&args.files, Some(&args.answers), &output, send).map_err(Stop::Failed)?;
        let sift = |item: &Item<'_>, run: Option<&mut Run>, output: &mut Output| {
            sieve.sift(item, run, output)
        };
        stream::write_all(&mut input, &mut runs, &mut output, sift).await
    };
    let (ended, figures) = (ended.await.and(sieve.finish()), sieve.figures());
    let status =
        output.finish(ended, &figures, |outcome| !matches!(outcome, "malformed" | "unchecked"))?;
    Ok(if sieve.unlearnt > 0 && status == ExitCode::SUCCESS { ExitCode::FAILURE } else { status })
}
