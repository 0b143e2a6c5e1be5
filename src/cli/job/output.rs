//! Writes a job's results, and sums it up on standard error.

use std::{
    env,
    fmt::Display,
    fs::{self, File, Metadata},
    future::poll_fn,
    io::{self, ErrorKind, IsTerminal, Write},
    pin::pin,
    process::ExitCode,
    sync::Arc,
    task::Poll,
    time::Duration,
};

use tokio::time::timeout;

use super::{
    Files,
    progress::{Gauge, Progress},
};
use crate::{
    client,
    files::write::{Report, Subject, Writer, printable},
};

const BUFFER: usize = 128 << 10;
const TICK: Duration = Duration::from_millis(100);
/// The most damaged boards to name on standard error.
const MAX_NOTES: u64 = 10;

/// Why a job ends early.
pub(crate) enum Stop {
    /// Nobody reads the results any more.
    PipeClosed,
    Daemon(client::Error),
    Failed(String),
}

impl From<client::Error> for Stop {
    fn from(error: client::Error) -> Self {
        Self::Daemon(error)
    }
}

/// Writes a line to standard error, which may be closed.
pub(crate) fn note(text: impl Display) {
    writeln!(io::stderr(), "{text}").ok();
}

pub(crate) struct Output {
    name: String,
    /// None for standard output.
    file: Option<File>,
    /// The file has old contents, which stay until there is something to replace them.
    must_truncate: bool,
    is_terminal: bool,
    writer: Writer,
    header: Vec<u8>,
    buffer: Vec<u8>,
    progress: Progress,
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
        let path = files.output.as_ref().filter(|path| path.as_os_str() != "-");
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let old = fs::metadata(path.map_or("/dev/stdout".as_ref(), |path| path.as_path()));
        let old = old.ok().filter(|old| old.is_file() && old.len() > 0);
        if inputs.iter().flatten().any(|input| old.as_ref().is_some_and(|old| is_same(old, input)))
        {
            return Err(format!("{name} is also an input: write the results elsewhere"));
        }
        let carries_on = files.skip > 0 && old.is_some();
        let open = |path| File::options().create(true).write(true).append(carries_on).open(path);
        let file = path.map(open).transpose().map_err(|error| format!("{name}: {error}"))?;

        let is_terminal = file.as_ref().map_or(io::stdout().is_terminal(), File::is_terminal);
        let colour = is_terminal
            && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && env::var_os("TERM").is_none_or(|term| term != "dumb");
        let (writer, mut header) = (Writer { format: files.format, colour }, Vec::new());
        if !carries_on {
            writer.header(like, &mut header);
        }
        let size = |input: &Option<Metadata>| Some(input.as_ref().filter(|m| m.is_file())?.len());
        let size: Option<u64> = inputs.iter().map(size).sum();
        Ok(Self {
            name,
            must_truncate: file.is_some() && old.is_some() && !carries_on,
            file,
            is_terminal,
            writer,
            header,
            buffer: Vec::with_capacity(2 * BUFFER),
            progress: Progress::new(size, files.skip, files.is_typed()),
            skipped: files.skip,
            written: 0,
            damaged: 0,
            outcomes: Vec::new(),
        })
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

    /// Awaits `future`, and if that takes any time, first sends out the results so far.
    pub async fn wait_for<T>(&mut self, future: impl Future<Output = T>) -> Result<T, Stop> {
        let mut future = pin!(future);
        if let Poll::Ready(value) = poll_fn(|cx| Poll::Ready(future.as_mut().poll(cx))).await {
            return Ok(value);
        }
        self.flush()?;
        while self.progress.is_wanted() {
            match timeout(TICK, &mut future).await {
                Ok(value) => return Ok(value),
                Err(_) => self.progress.show(self.written),
            }
        }
        Ok(future.await)
    }

    fn flush(&mut self) -> Result<(), Stop> {
        if self.buffer.is_empty() {
            return Ok(());
        }
        let mut write = || match &mut self.file {
            Some(file) => {
                if std::mem::take(&mut self.must_truncate) {
                    file.set_len(0)?;
                }
                file.write_all(&self.buffer)
            }
            None => io::stdout().write_all(&self.buffer).and_then(|()| io::stdout().flush()),
        };
        let written = if self.is_terminal { self.progress.aside(write) } else { write() };
        self.buffer.clear();
        self.progress.show(self.written);
        written.map_err(|error| match error.kind() {
            ErrorKind::BrokenPipe => Stop::PipeClosed,
            _ => Stop::Failed(format!("cannot write to {}: {error}", self.name)),
        })
    }

    /// Ends the job with a summary, which `figures` closes. Its status is 0 if `is_good` holds for
    /// every outcome.
    pub fn finish(
        mut self,
        ended: Result<(), Stop>,
        figures: &str,
        is_good: fn(&str) -> bool,
    ) -> Result<ExitCode, String> {
        let ended = self.flush().and(ended);
        self.progress.clear();
        if self.written > 0 && matches!(ended, Ok(()) | Err(Stop::Daemon(_))) {
            note(format_args!("{}{figures}", self.summary()));
        }
        match ended {
            Ok(()) => Ok(u8::from(!self.outcomes.iter().all(|(name, _)| is_good(name))).into()),
            Err(Stop::PipeClosed) => Ok(ExitCode::SUCCESS),
            Err(Stop::Failed(message)) => Err(printable(&message).into()),
            Err(Stop::Daemon(error)) if self.written == 0 => Err(error.to_string()),
            Err(Stop::Daemon(error)) => {
                let next = self.skipped + self.written;
                Err(format!("{error}; to carry on, run the job again with --skip {next}"))
            }
        }
    }

    fn summary(&self) -> String {
        let (boards, seconds) = (self.written, self.progress.start.elapsed().as_secs_f64());
        let outcomes = self.outcomes.iter().map(|(name, count)| format!("{count} {name}"));
        format!(
            "{boards} board{} in {seconds:.3} s, {:.0} boards/s: {}",
            if boards == 1 { "" } else { "s" },
            boards as f64 / seconds,
            outcomes.collect::<Vec<_>>().join(", "),
        )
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
