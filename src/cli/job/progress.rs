//! What a job says on standard error as it goes: notes, and on a terminal a progress bar.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use crate::files::write::printable;

/// A job shorter than this shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const WITH_TOTAL: &str = "{wide_bar} {percent:>3}%  {human_pos} boards  {rate}  {eta} left";
const WITHOUT_TOTAL: &str = "{spinner} {human_pos} boards  {rate}";

/// Writes a line to standard error, which may be closed.
pub(crate) fn note(text: impl Display) {
    writeln!(io::stderr(), "{text}").ok();
}

pub(super) fn warn(text: &str) {
    note(format_args!("sudokud: warning: {}", printable(text)));
}

/// How far the reader has come, from which the number of boards in the job is estimated.
#[derive(Debug, Default)]
pub(crate) struct Gauge {
    bytes: AtomicU64,
    boards: AtomicU64,
    is_finished: AtomicBool,
}

impl Gauge {
    /// `input`, with its bytes counted.
    pub fn count(self: Arc<Self>, input: impl Read) -> impl Read {
        struct Counted<R>(R, Arc<Gauge>);
        impl<R: Read> Read for Counted<R> {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                let count = self.0.read(buffer)?;
                self.1.bytes.fetch_add(count as u64, Relaxed);
                Ok(count)
            }
        }
        Counted(input, self)
    }

    pub fn reach(&self, boards: u64) {
        self.boards.store(boards, Relaxed);
    }

    pub fn finish(&self) {
        self.is_finished.store(true, Relaxed);
    }

    fn total(&self, size: Option<u64>) -> Option<u64> {
        let boards = self.boards.load(Relaxed);
        if self.is_finished.load(Relaxed) {
            return Some(boards);
        }
        Some((boards as f64 * size? as f64 / self.bytes.load(Relaxed).max(1) as f64) as u64)
    }
}

pub(super) struct Progress {
    pub gauge: Arc<Gauge>,
    pub start: Instant,
    /// The bytes in all inputs, if they are files.
    size: Option<u64>,
    skipped: u64,
    is_wanted: bool,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(size: Option<u64>, skipped: u64, may_show: bool) -> Self {
        let is_wanted = io::stderr().is_terminal() && may_show;
        Self { gauge: Arc::default(), start: Instant::now(), size, skipped, is_wanted, bar: None }
    }

    pub fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    pub fn show(&mut self, done: u64) {
        if !self.is_wanted || self.start.elapsed() < DELAY {
            return;
        }
        let total = self.gauge.total(self.size).map(|total| total.saturating_sub(self.skipped));
        let bar = match &self.bar {
            Some(bar) if bar.length().is_some() == total.is_some() => bar,
            _ => {
                self.clear();
                let template = if total.is_some() { WITH_TOTAL } else { WITHOUT_TOTAL };
                let Ok(style) = ProgressStyle::with_template(template) else { return };
                let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                    write!(out, "{:.0} boards/s", state.per_sec()).ok();
                };
                let bar = ProgressBar::no_length().with_style(style.with_key("rate", rate));
                self.bar.insert(bar.with_elapsed(self.start.elapsed()))
            }
        };
        bar.update(|state| {
            state.set_pos(done);
            total.inspect(|&total| state.set_len(total.max(done)));
        });
    }

    /// Runs `write` with the bar out of its way.
    pub fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub fn clear(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }
}
