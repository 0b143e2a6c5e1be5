//! Writes a job's results, and counts them.

use std::{
    env,
    fs::{self, Metadata},
    future::poll_fn,
    io::ErrorKind,
    pin::pin,
    task::Poll,
    time::Duration,
};

use tokio::{sync::watch, time::sleep};

use super::{
    destination::{Destination, Start},
    earlier::{Earlier, Last, append},
    flags::{Answers, Files, Target},
    input::Reading,
    outcome::Outcome,
    progress::{Progress, note, warn},
    stop::{self, Stop},
};
use crate::files::write::{Format, Report, Sink, printable};

const BUFFER: usize = 128 << 10;
const TICK: Duration = Duration::from_millis(100);
/// The most damaged boards to name on standard error.
const MAX_NOTES: u64 = 10;

pub(crate) struct Output<O> {
    name: String,
    destination: Destination,
    is_terminal: bool,
    can_resume: bool,
    sink: Sink,
    /// What has yet to go before the first result.
    opening: Vec<u8>,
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
    /// Whether a puzzle with other boxes or with rules would lose them, and nobody has been told.
    loses_variants: bool,
    /// The number of boards with each outcome, in order of appearance.
    outcomes: Vec<(O, u64)>,
}

impl<O: Outcome> Output<O> {
    /// Opens an output that replaces whatever its file held.
    pub fn create(target: &Target, mut sink: Sink) -> Result<Self, String> {
        let (path, name) = (target.path(), target.name());
        let signal = stop::watch_signals().map_err(|e| format!("cannot watch for signals: {e}"))?;
        let mut destination =
            Destination::open(path).map_err(|error| format!("{name}: {error}"))?;
        if let Some(path) = path {
            target.check_name(path);
            if fs::metadata(path).is_ok_and(|old| has_contents(&old)) {
                destination.first = Some(Start::Cut(0));
            }
        }
        let is_terminal = destination.is_terminal();
        sink.colour = is_terminal
            && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && env::var_os("TERM").is_none_or(|term| term != "dumb");
        Ok(Self {
            name,
            destination,
            is_terminal,
            can_resume: false,
            opening: sink.opening(),
            loses_variants: !sink.states_variants(),
            sink,
            buffer: Vec::with_capacity(2 * BUFFER),
            ends: Vec::new(),
            signal,
            progress: Progress::new(None, 0, false),
            earlier: Earlier::default(),
            last: None,
            skipped: 0,
            to_replay: 0,
            written: 0,
            damaged: 0,
            outcomes: Vec::new(),
        })
    }

    /// Checks a job's files, and opens its output after any results that it carries on from.
    pub fn open<R: Report>(files: &Files, choices: R::Choices) -> Result<Self, String> {
        let (path, name, format) =
            (files.target.path(), files.target.name(), files.target.format());
        let inputs = files.survey()?;
        let old_path = path.unwrap_or("/dev/stdout".as_ref());
        let old = fs::metadata(old_path).ok();
        let can_resume =
            path.is_some() && old.as_ref().is_none_or(Metadata::is_file) && format.has_columns();
        if files.resume && !can_resume {
            return Err("--resume needs a file for --output, and --format jsonl or csv".into());
        }
        let old = old.filter(has_contents);
        files.protect_from(path)?;
        if format == Format::Html && files.skip > 0 && old.is_some() {
            return Err(format!("a page cannot be added to {name}: write it to a new file"));
        }

        let mut output =
            Self::create(&files.target, files.target.sink::<R>(choices, &files.carry)?)?;
        if old.is_some() && files.resume {
            let refuse = |why| format!("cannot resume {name}: {why}");
            output.earlier = Earlier::read::<O>(old_path, format).map_err(refuse)?;
            output.last = output.earlier.last(format, &mut output.sink.header).map_err(refuse)?;
            output.destination.first = Some(Start::Cut(output.earlier.whole));
        } else if let Some(old) = old.filter(|_| files.skip > 0) {
            output.destination.first = Some(append::<O>(old_path, old.len(), files));
        }
        if !matches!(output.destination.first, None | Some(Start::Cut(0))) {
            output.opening.clear();
        }
        let skipped = files.skip.max(output.earlier.next);
        let size = |input: &Option<Metadata>| Some(input.as_ref().filter(|m| m.is_file())?.len());
        let progress = Progress::new(inputs.iter().map(size).sum(), skipped, !files.is_typed());
        Ok(Self { can_resume, skipped, progress, ..output })
    }

    /// Has a job that carries on start from its first board all the same, because its later results
    /// depend on the earlier ones. Those that were written are not written again.
    pub fn replaying(self) -> Self {
        Self { to_replay: self.skipped, ..self }
    }

    /// Reads the boards whose results are to come.
    pub fn reading<'a>(&self, files: &'a Files, answers: Option<&'a Answers>) -> Reading<'a> {
        let reading =
            Reading { gauge: self.progress.gauge.clone(), ..Reading::new(files, answers) };
        match self.to_replay {
            0 => Reading { skip: self.skipped, last: self.last.clone(), ..reading },
            _ => reading,
        }
    }

    /// Writes a line to standard error, clear of the progress bar.
    pub fn note(&mut self, text: &str) {
        self.progress.aside(|| note(printable(text)));
    }

    /// Counts a board that has no result to write.
    pub fn pass(&mut self, outcome: O) -> Result<(), Stop> {
        match self.to_replay {
            0 => self.count(outcome),
            1 if self.last.is_some() => return Err(not_the_same_job()),
            _ => self.to_replay -= 1,
        }
        if self.ends.len() >= BUFFER { self.flush() } else { Ok(()) }
    }

    #[inline]
    fn count(&mut self, outcome: O) {
        self.ends.push(self.buffer.len());
        self.written += 1;
        match self.outcomes.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, count)) => *count += 1,
            None => self.outcomes.push((outcome, 1)),
        }
    }

    #[inline]
    pub fn write<R: Report>(&mut self, outcome: O, report: &R) -> Result<(), Stop> {
        let subject = report.subject();
        if self.to_replay > 0 {
            self.to_replay -= 1;
            return match &self.last {
                Some(last) if self.to_replay == 0 && !last.is_for(subject) => {
                    Err(not_the_same_job())
                }
                _ => Ok(()),
            };
        }
        if !self.opening.is_empty() {
            self.buffer.append(&mut self.opening);
        }
        self.sink.write(report, &mut self.buffer).map_err(|why| Stop::Write(why.into()))?;
        self.count(outcome);
        if subject.shape.is_none() && !self.is_terminal && self.damaged < MAX_NOTES {
            self.damaged += 1;
            self.note(&format!("{}:{}: {}", subject.file, subject.line, report.detail()));
        }
        if R::IS_PUZZLE && self.loses_variants && subject.is_variant() {
            self.loses_variants = false;
            self.progress.aside(|| warn(LOST_VARIANT));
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

    /// Writes all that is left, and says how the job has ended.
    pub(super) fn close(&mut self, ended: Result<(), Stop>) -> Result<(), Stop> {
        if self.written > 0 {
            // A table has its header even if no board had a result to write.
            self.buffer.append(&mut self.opening);
            self.sink.close(&mut self.buffer);
        }
        let ended = self.flush().and(ended);
        self.progress.clear();
        if ended.is_ok() && self.to_replay > 0 {
            let why = format!("cannot carry on from result {}: the input has fewer", self.skipped);
            return Err(Stop::Failed(why));
        }
        ended
    }

    /// The results of this run.
    pub fn written(&self) -> u64 {
        self.written
    }

    /// The results of this run, and those that it carries on from.
    pub(super) fn position(&self) -> u64 {
        self.skipped + self.written
    }

    pub(super) fn can_resume(&self) -> bool {
        self.can_resume
    }

    /// Whether every outcome is good, with those of the runs that it resumes.
    pub(super) fn is_good(&self) -> bool {
        let is_good = |name: &String| O::GOOD.iter().any(|good| good.name() == name);
        self.outcomes.iter().all(|(outcome, _)| O::GOOD.contains(outcome))
            && self.earlier.outcomes.keys().all(is_good)
    }

    pub(super) fn summary(&self) -> String {
        let (boards, seconds) = (self.written, self.progress.start.elapsed().as_secs_f64());
        format!(
            "{boards} board{} in {seconds:.3} s, {:.0} boards/s: {}",
            if boards == 1 { "" } else { "s" },
            boards as f64 / seconds,
            list(self.outcomes.iter().map(|&(outcome, count)| (outcome.name(), count))),
        )
    }

    pub(super) fn earlier_summary(&self) -> Option<String> {
        let outcomes = self.earlier.outcomes.iter().map(|(name, &count)| (name.as_str(), count));
        self.last.as_ref().map(|_| list(outcomes))
    }
}

const LOST_VARIANT: &str = "this format cannot state a board's boxes, regions or rules, so it will \
                            read back as another puzzle: use -f jsonl";

fn has_contents(file: &Metadata) -> bool {
    file.is_file() && file.len() > 0
}

fn not_the_same_job() -> Stop {
    Stop::Failed("cannot resume: the last result in the output is not one of this job's".into())
}

fn list<'a>(outcomes: impl Iterator<Item = (&'a str, u64)>) -> String {
    outcomes.map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}
