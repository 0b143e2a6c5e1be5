//! `sudokud dedup`: keeps the first of each set of boards that are the same puzzle in disguise.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    fs::File,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::{
    connect::Servers,
    job::{Answers, Files, Input, Item, Output, Stop, stream},
    solve::check_understood,
};
use crate::{
    client::{Answer, Run},
    files::write::{Copied, Format, Likeness, Subject, Writer},
    proto::SolveOptions,
};

/// The most matches to name on standard error.
const MAX_NOTES: u64 = 10;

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
    let mut sieve = Sieve { matches: matches.transpose()?, ..Sieve::default() };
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
    let ended = ended.await.and(sieve.matches.as_mut().map_or(Ok(()), Matches::finish));
    let mut figures = String::new();
    if sieve.matches.is_none() && sieve.dropped > MAX_NOTES {
        figures += "; --matches FILE lists every match";
    }
    if sieve.unlearnt > 0 {
        figures += &format!("; {} in --against could not be compared", sieve.unlearnt);
    }
    let status =
        output.finish(ended, &figures, |outcome| !matches!(outcome, "malformed" | "unchecked"))?;
    Ok(if sieve.unlearnt > 0 && status == ExitCode::SUCCESS { ExitCode::FAILURE } else { status })
}

/// A form needs no solution, so the daemon stops at the first.
fn options() -> SolveOptions {
    SolveOptions { canonical: true, solution_limit: 1, ..SolveOptions::default() }
}

/// A canonical form at two cells a byte, and last the board's box.
type Key = [u8; 42];

/// Remembers where each class of boards was first seen.
#[derive(Default)]
struct Sieve {
    /// Unlike a hash table, this never holds twice its size while it grows.
    firsts: BTreeMap<Key, (u32, u64)>,
    files: Vec<String>,
    /// How many of the files are those of `--against`.
    against: usize,
    /// Their boards that have no form.
    unlearnt: u64,
    unchecked: u64,
    dropped: u64,
    matches: Option<Matches>,
}

impl Sieve {
    /// Takes a board of `--against`.
    fn learn(
        &mut self,
        item: &Item<'_>,
        run: Option<&mut Run>,
        output: &mut Output,
    ) -> Result<(), Stop> {
        let answer = answer(item, run)?;
        if answer.canonical.is_empty() {
            note_first(&mut self.unlearnt, &item.subject, answer.detail, output);
        } else {
            self.file(&item.subject, answer.canonical, 0);
        }
        self.against = self.files.len();
        Ok(())
    }

    fn sift(
        &mut self,
        item: &Item<'_>,
        run: Option<&mut Run>,
        output: &mut Output,
    ) -> Result<(), Stop> {
        let (subject, Answer { canonical, detail, .. }) = (&item.subject, answer(item, run)?);
        let (answer, symbols) = (item.answer, subject.symbols);
        let mut copied = Copied {
            outcome: "kept",
            answer,
            symbols,
            canonical: Some(canonical),
            ..<_>::default()
        };
        if canonical.is_empty() {
            let outcome = if subject.shape.is_none() { "malformed" } else { "unchecked" };
            if subject.shape.is_some() {
                note_first(&mut self.unchecked, subject, detail, output);
            }
            return output.write(subject, outcome, &Copied { outcome, detail, ..copied });
        }
        let Some((file, line)) = self.file(subject, canonical, self.against) else {
            return output.write(subject, "kept", &copied);
        };
        let outcome = if file < self.against { "excluded" } else { "duplicate" };
        let first = Likeness { file: &self.files[file], line };
        (copied.outcome, copied.first) = (outcome, Some(first));
        self.dropped += 1;
        match &mut self.matches {
            Some(matches) => matches.write(subject, &copied, first)?,
            None if self.dropped <= MAX_NOTES => output.note(&Copied::match_line(subject, first)),
            None => {}
        }
        output.pass(outcome)
    }

    /// Files a board if it is the first of its class, or else gives that one's file and line. Its own
    /// file's number is at least `first_file`.
    fn file(
        &mut self,
        subject: &Subject<'_>,
        form: &[u8],
        first_file: usize,
    ) -> Option<(usize, u64)> {
        if self.files[first_file..].last().is_none_or(|last| last != subject.file) {
            self.files.push(subject.file.to_owned());
        }
        let mut key =
            [subject.shape.map_or(0, |shape| (shape.box_rows() << 4 | shape.box_cols()) as u8); _];
        for (byte, cells) in key.iter_mut().zip(form.chunks(2)) {
            // The symbols `.` and `1-9` differ in their low four bits.
            *byte = cells.iter().fold(0, |byte, cell| byte << 4 | cell & 0xf);
        }
        match self.firsts.entry(key) {
            Entry::Occupied(first) => Some((first.get().0 as usize, first.get().1)),
            Entry::Vacant(place) => {
                place.insert((self.files.len() as u32 - 1, subject.line));
                None
            }
        }
    }
}

fn answer<'a>(item: &Item<'a>, run: Option<&'a mut Run>) -> Result<Answer<'a>, Stop> {
    let answer =
        run.and_then(|run| run.pop()).unwrap_or(Answer { detail: item.fault, ..<_>::default() });
    check_understood(&options(), &answer).map(|()| answer)
}

/// Counts a board that cannot be compared, and says why for the first few.
fn note_first(count: &mut u64, subject: &Subject<'_>, why: &str, output: &mut Output) {
    *count += 1;
    if *count <= MAX_NOTES {
        output.note(&format!("{}:{}: {why}", subject.file, subject.line));
    }
}

/// The file of `--matches`.
struct Matches {
    name: String,
    file: BufWriter<File>,
    writer: Writer,
}

impl Matches {
    fn create(path: &Path, files: &Files) -> Result<Self, String> {
        let (name, writer) = (path.display().to_string(), files.writer());
        let is_output = |output: &Path| matches!([output, path].map(Path::canonicalize), [Ok(a), Ok(b)] if a == b);
        if files.output().is_some_and(is_output) {
            return Err(format!("--matches and --output are both {name}"));
        }
        let like =
            Copied { canonical: Some(&[]), first: Some(Likeness::default()), ..<_>::default() };
        writer.check(&like)?;
        let mut header = Vec::new();
        writer.header(&like, &mut header);
        let file = File::create(path).and_then(|mut file| file.write_all(&header).map(|()| file));
        let file = BufWriter::new(file.map_err(|error| format!("{name}: {error}"))?);
        Ok(Self { name, file, writer })
    }

    fn write(
        &mut self,
        subject: &Subject<'_>,
        copied: &Copied<'_>,
        first: Likeness<'_>,
    ) -> Result<(), Stop> {
        let mut record = Vec::new();
        match self.writer.format {
            Format::Jsonl | Format::Csv => self.writer.write(subject, copied, &mut record),
            _ => record = (Copied::match_line(subject, first) + "\n").into_bytes(),
        }
        self.file.write_all(&record).map_err(|error| self.failure(&error))
    }

    fn finish(&mut self) -> Result<(), Stop> {
        self.file.flush().map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &io::Error) -> Stop {
        Stop::Write(format!("cannot write to {}: {error}", self.name))
    }
}
