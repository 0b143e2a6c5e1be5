//! Writes a job's results, and sums it up on standard error.

use std::{
    env,
    fmt::Display,
    fs::{self, Metadata},
    future::poll_fn,
    io::{self, ErrorKind, Write},
    path::Path,
    pin::pin,
    process::ExitCode,
    task::Poll,
    time::Duration,
};

use tokio::{sync::watch, time::sleep};

use super::{
    Files,
    destination::{Destination, Start},
    earlier::{Earlier, Last, append},
    input::Resumption,
    progress::Progress,
    stop::{self, Stop},
};
use crate::files::write::{Book, Format, Report, Subject, Writer, printable};

const BUFFER: usize = 128 << 10;
const TICK: Duration = Duration::from_millis(100);
/// The most damaged boards to name on standard error.
const MAX_NOTES: u64 = 10;

/// Writes a line to standard error, which may be closed.
pub(crate) fn note(text: impl Display) {
    writeln!(io::stderr(), "{text}").ok();
}

pub(crate) fn output_name(path: Option<&Path>) -> String {
    path.map_or("standard output".into(), |path| path.display().to_string())
}

pub(crate) struct Output {
    name: String,
    destination: Destination,
    is_terminal: bool,
    can_resume: bool,
    writer: Writer,
    header: Vec<u8>,
    book: Option<Book>,
    buffer: Vec<u8>,
    /// Where each record in the buffer ends.
    ends: Vec<usize>,
    signal: watch::Receiver<u8>,
    progress: Progress,
    /// What the output holds already, in a job that resumes.
    earlier: Earlier,
    last: Option<Last>,
    skipped: u64,
    /// How many of the skipped results have yet to come again, in a job that replays them.
    to_replay: u64,
    written: u64,
    damaged: u64,
    /// The number of boards with each outcome, in order of appearance.
    outcomes: Vec<(&'static str, u64)>,
}

impl Output {
    /// Checks the job's files, and opens its output. `like` has the fields of its reports.
    pub fn open(files: &Files, like: &impl Report) -> Result<Self, String> {
        let inputs = files.survey()?;
        let (path, name) = (files.output(), output_name(files.output()));
        let old_path = path.unwrap_or("/dev/stdout".as_ref());
        let old = fs::metadata(old_path).ok();
        let can_resume = path.is_some()
            && old.as_ref().is_none_or(Metadata::is_file)
            && matches!(files.format, Format::Jsonl | Format::Csv);
        if files.resume && !can_resume {
            return Err("--resume needs a file for --output, and --format jsonl or csv".into());
        }
        let old = old.filter(|old| old.is_file() && old.len() > 0);
        files.protect_from(path)?;
        if files.format == Format::Html && files.skip > 0 && old.is_some() {
            return Err(format!("a page cannot be added to {name}: write it to a new file"));
        }
        let mut writer = files.writer();
        writer.check(like)?;
        let signal = stop::watch_signals().map_err(|e| format!("cannot watch for signals: {e}"))?;
        let mut destination =
            Destination::open(path).map_err(|error| format!("{name}: {error}"))?;
        let is_terminal = destination.is_terminal();
        writer.colour = is_terminal
            && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && env::var_os("TERM").is_none_or(|term| term != "dumb");

        let (mut earlier, mut last) = (Earlier::default(), None);
        destination.first = match old {
            Some(_) if files.resume => {
                let refuse = |why| format!("cannot resume {name}: {why}");
                earlier = Earlier::read(old_path, files.format).map_err(refuse)?;
                last = earlier.last(&writer, like).map_err(refuse)?;
                Some(Start::Cut(earlier.whole))
            }
            Some(old) if files.skip > 0 => Some(append(old_path, &name, old.len(), files)),
            Some(_) if path.is_some() => Some(Start::Cut(0)),
            _ => None,
        };
        let mut header = Vec::new();
        if matches!(destination.first, None | Some(Start::Cut(0))) {
            writer.header(like, &mut header);
        }
        let skipped = files.skip.max(earlier.next);
        let size = |input: &Option<Metadata>| Some(input.as_ref().filter(|m| m.is_file())?.len());
        let size: Option<u64> = inputs.iter().map(size).sum();
        Ok(Self {
            name,
            destination,
            is_terminal,
            can_resume,
            writer,
            header,
            book: (files.format == Format::Html).then(Book::default),
            to_replay: 0,
            buffer: Vec::with_capacity(2 * BUFFER),
            ends: Vec::new(),
            signal,
            progress: Progress::new(size, skipped, files.is_typed()),
            earlier,
            last,
            skipped,
            written: 0,
            damaged: 0,
            outcomes: Vec::new(),
        })
    }

    /// Has a job that carries on start from its first board all the same, because its later results
    /// depend on the earlier ones. Those that were written are not written again.
    pub fn replaying(self) -> Self {
        Self { to_replay: self.skipped, ..self }
    }

    pub(super) fn resumption(&self) -> Resumption {
        let gauge = self.progress.gauge.clone();
        match self.to_replay {
            0 => Resumption { skip: self.skipped, last: self.last.clone(), gauge },
            _ => Resumption { gauge, ..Resumption::default() },
        }
    }

    /// Writes a line to standard error, clear of the progress bar.
    pub fn note(&mut self, text: &str) {
        self.progress.aside(|| note(printable(text)));
    }

    /// Counts a board that has no result to write.
    pub fn pass(&mut self, outcome: &'static str) -> Result<(), Stop> {
        match self.to_replay {
            0 => self.count(outcome),
            1 if self.last.is_some() => return Err(not_the_same_job()),
            _ => self.to_replay -= 1,
        }
        if self.ends.len() >= BUFFER { self.flush() } else { Ok(()) }
    }

    #[inline]
    fn count(&mut self, outcome: &'static str) {
        self.ends.push(self.buffer.len());
        self.written += 1;
        match self.outcomes.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, count)) => *count += 1,
            None => self.outcomes.push((outcome, 1)),
        }
    }

    #[inline]
    pub fn write(
        &mut self,
        subject: &Subject<'_>,
        outcome: &'static str,
        report: &impl Report,
    ) -> Result<(), Stop> {
        if self.to_replay > 0 {
            self.to_replay -= 1;
            let last = self.last.as_ref().filter(|_| self.to_replay == 0);
            return if last.is_none_or(|last| last.is_like(subject, report)) {
                Ok(())
            } else {
                Err(not_the_same_job())
            };
        }
        if let Some(book) = &mut self.book {
            book.keep(subject, report).map_err(|why| Stop::Write(why.into()))?;
        }
        if !self.header.is_empty() {
            self.buffer.append(&mut self.header);
        }
        self.writer.write(subject, report, &mut self.buffer);
        self.count(outcome);
        if subject.shape.is_none() && !self.is_terminal && self.damaged < MAX_NOTES {
            self.damaged += 1;
            self.note(&format!("{}:{}: {}", subject.file, subject.line, report.detail()));
        }
        if self.buffer.len() >= BUFFER { self.flush() } else { Ok(()) }
    }

    /// Awaits `future`, and if that takes any time, first sends out the results so far. A signal
    /// ends the wait.
    pub async fn wait_for<T>(&mut self, future: impl Future<Output = T>) -> Result<T, Stop> {
        let mut future = pin!(future);
        if *self.signal.borrow() == 0
            && let Poll::Ready(value) = poll_fn(|cx| Poll::Ready(future.as_mut().poll(cx))).await
        {
            return Ok(value);
        }
        self.flush()?;
        loop {
            tokio::select! {
                biased;
                Ok(()) = self.signal.changed() => return Err(Stop::Signal(*self.signal.borrow())),
                value = &mut future => return Ok(value),
                () = sleep(TICK), if self.progress.is_wanted() => self.progress.show(self.written),
            }
        }
    }

    fn flush(&mut self) -> Result<(), Stop> {
        if self.ends.is_empty() && self.buffer.is_empty() {
            return Ok(());
        }
        let mut write = || self.destination.write(&self.buffer, &self.ends);
        let written = if self.is_terminal { self.progress.aside(write) } else { write() };
        if let Err((_, whole)) = written {
            self.written -= (self.ends.len() - whole) as u64;
        }
        self.buffer.clear();
        self.ends.clear();
        self.progress.show(self.written);
        written.map_err(|(error, _)| match error.kind() {
            ErrorKind::BrokenPipe => Stop::PipeClosed,
            _ => Stop::Write(format!("cannot write to {}: {error}", self.name)),
        })
    }

    /// Ends the job with a summary, which `figures` closes. Its status is 0 if `is_good` holds for
    /// every outcome, with those of the runs that it resumes.
    pub fn finish(
        mut self,
        ended: Result<(), Stop>,
        figures: &str,
        is_good: fn(&str) -> bool,
    ) -> Result<ExitCode, String> {
        if let Some(book) = self.book.take().filter(|_| self.written > 0) {
            book.close(&mut self.buffer);
        }
        let mut ended = self.flush().and(ended);
        if ended.is_ok() && self.to_replay > 0 {
            ended = Err(Stop::Failed(format!(
                "cannot carry on from result {}: the input has fewer",
                self.skipped
            )));
        }
        self.progress.clear();
        if self.written > 0 && matches!(ended, Ok(()) | Err(Stop::Daemon(_) | Stop::Signal(_))) {
            note(format_args!("{}{figures}", self.summary()));
        }
        match ended {
            Ok(()) => {
                let earlier = self.earlier.outcomes.iter().map(|(name, count)| (&name[..], *count));
                if self.last.is_some() {
                    note(printable(&format!("from earlier runs: {}", list(earlier.clone()))));
                }
                let mut outcomes = earlier.chain(self.outcomes.iter().copied());
                Ok(u8::from(!outcomes.all(|(name, _)| is_good(name))).into())
            }
            Err(Stop::PipeClosed) => Ok(ExitCode::SUCCESS),
            Err(Stop::Signal(status)) => {
                note(format_args!("sudokud: stopped by a signal{}", self.advice()));
                Ok(status.into())
            }
            Err(Stop::Daemon(error)) => Err(format!("{error}{}", self.advice())),
            Err(Stop::Write(message)) => Err(format!("{}{}", printable(&message), self.advice())),
            Err(Stop::Failed(message)) => Err(printable(&message).into()),
        }
    }

    /// How to carry on. A run that has written nothing is simply run again.
    fn advice(&self) -> String {
        let (next, resume) =
            (self.skipped + self.written, if self.can_resume { "--resume or " } else { "" });
        match self.written {
            0 => String::new(),
            _ => format!("; to carry on, run the job again with {resume}--skip {next}"),
        }
    }

    fn summary(&self) -> String {
        let (boards, seconds) = (self.written, self.progress.start.elapsed().as_secs_f64());
        format!(
            "{boards} board{} in {seconds:.3} s, {:.0} boards/s: {}",
            if boards == 1 { "" } else { "s" },
            boards as f64 / seconds,
            list(self.outcomes.iter().copied()),
        )
    }
}

fn not_the_same_job() -> Stop {
    Stop::Failed("cannot resume: the last result in the output is not one of this job's".into())
}

fn list<'a>(outcomes: impl Iterator<Item = (&'a str, u64)>) -> String {
    outcomes.map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}
