//! Writes a job's results, and sums it up on standard error.

use std::{
    env,
    fmt::Display,
    fs::{self, File, Metadata},
    future::poll_fn,
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::Path,
    pin::pin,
    process::ExitCode,
    sync::Arc,
    task::Poll,
    time::Duration,
};

use tokio::{sync::watch, time::sleep};

use super::{
    Files,
    destination::{Destination, Start},
    earlier::{Earlier, Last},
    progress::{Gauge, Progress},
    stop::{self, Stop},
};
use crate::files::write::{Format, Report, Subject, Writer, printable};

const BUFFER: usize = 128 << 10;
const TICK: Duration = Duration::from_millis(100);
/// The most damaged boards to name on standard error.
const MAX_NOTES: u64 = 10;

/// Writes a line to standard error, which may be closed.
pub(crate) fn note(text: impl Display) {
    writeln!(io::stderr(), "{text}").ok();
}

pub(crate) struct Output {
    name: String,
    destination: Destination,
    is_terminal: bool,
    can_resume: bool,
    writer: Writer,
    header: Vec<u8>,
    buffer: Vec<u8>,
    /// Where each record in the buffer ends.
    ends: Vec<usize>,
    signal: watch::Receiver<u8>,
    progress: Progress,
    /// What the output holds already, in a job that resumes.
    earlier: Earlier,
    last: Option<Last>,
    skipped: u64,
    written: u64,
    damaged: u64,
    /// The number of boards with each outcome, in order of appearance.
    outcomes: Vec<(&'static str, u64)>,
}

impl Output {
    /// Checks the job's files, and opens its output. `like` has the fields of its reports.
    pub fn open(files: &Files, like: &impl Report) -> Result<Self, String> {
        let inputs = files.survey()?;
        let path = files.output.as_deref().filter(|path| path.as_os_str() != "-");
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let old_path = path.unwrap_or("/dev/stdout".as_ref());
        let old = fs::metadata(old_path).ok();
        let can_resume = path.is_some()
            && old.as_ref().is_none_or(Metadata::is_file)
            && matches!(files.format, Format::Jsonl | Format::Csv);
        if files.resume && !can_resume {
            return Err("--resume needs a file for --output, and --format jsonl or csv".into());
        }
        let old = old.filter(|old| old.is_file() && old.len() > 0);
        if inputs.iter().flatten().any(|input| old.as_ref().is_some_and(|old| is_same(old, input)))
        {
            return Err(format!("{name} is also an input: write the results elsewhere"));
        }
        let mut writer = Writer { format: files.format, colour: false, carry: files.carry.clone() };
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

    /// The number of boards to pass over.
    pub(super) fn skipped(&self) -> u64 {
        self.skipped
    }

    pub(super) fn last(&self) -> Option<Last> {
        self.last.clone()
    }

    pub(super) fn gauge(&self) -> Arc<Gauge> {
        self.progress.gauge.clone()
    }

    #[inline]
    pub fn write(
        &mut self,
        subject: &Subject<'_>,
        outcome: &'static str,
        report: &impl Report,
    ) -> Result<(), Stop> {
        if self.written == 0 {
            self.buffer.append(&mut self.header);
        }
        self.writer.write(subject, report, &mut self.buffer);
        self.ends.push(self.buffer.len());
        self.written += 1;
        match self.outcomes.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, count)) => *count += 1,
            None => self.outcomes.push((outcome, 1)),
        }
        if subject.shape.is_none() && !self.is_terminal && self.damaged < MAX_NOTES {
            self.damaged += 1;
            let text = format!("{}:{}: {}", subject.file, subject.line, report.detail());
            self.progress.aside(|| note(printable(&text)));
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
        if self.buffer.is_empty() {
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
        let ended = self.flush().and(ended);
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

fn list<'a>(outcomes: impl Iterator<Item = (&'a str, u64)>) -> String {
    outcomes.map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}

/// Where `--skip` adds to an output of `length` bytes, with a warning if the two do not fit.
fn append(path: &Path, name: &str, length: u64, files: &Files) -> Start {
    let warn = |text: String| note(printable(&format!("sudokud: warning: {name}{text}")));
    match Earlier::read(path, files.format) {
        Ok(Earlier { whole, next, .. }) => {
            if whole < length {
                warn(" ends in a torn result, which is dropped".into());
            }
            if next != files.skip {
                warn(format!(" ends after board {next}, but --skip is {}", files.skip));
            }
            Start::Cut(whole)
        }
        Err(why) => {
            warn(format!(": {why}"));
            let ends_line = |mut file: File| {
                let mut last = [0];
                file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)).is_ok()
                    && last == *b"\n"
            };
            if File::open(path).is_ok_and(ends_line) { Start::Cut(length) } else { Start::NewLine }
        }
    }
}

#[cfg(unix)]
fn is_same(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

#[cfg(not(unix))]
fn is_same(a: &Metadata, b: &Metadata) -> bool {
    let identity = |file: &Metadata| (file.len(), file.created().ok(), file.modified().ok());
    identity(a) == identity(b)
}
