//! Reads a job's files into batches, on a thread of its own.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    sync::Arc,
    thread::{self, JoinHandle},
};

use tokio::sync::mpsc;

use super::{
    batch::{Batch, Kind},
    earlier::Last,
    flags::{Answers, Files, is_stdin},
    pipe::Pipe,
    progress::{Gauge, note},
    stop::Stop,
};
use crate::files::{
    read::{self, Entry, Error, Options, Sink},
    write::printable,
};

/// The most batches read and not yet written.
const BATCHES: usize = 24;
const MAX_WARNINGS: usize = 10;

/// What to read, and from where on.
pub(crate) struct Reading<'a> {
    pub(super) files: &'a Files,
    pub(super) answers: Option<&'a Answers>,
    /// Says which boards go to a daemon, and with which others.
    pub(super) sort: fn(&Entry) -> Option<Kind>,
    /// The number of boards to pass over.
    pub(super) skip: u64,
    pub(super) last: Option<Last>,
    /// Where it reports how far it has come.
    pub(super) gauge: Arc<Gauge>,
}

impl<'a> Reading<'a> {
    /// From the first board.
    pub fn new(files: &'a Files, answers: Option<&'a Answers>) -> Self {
        Self { files, answers, sort: Kind::of, skip: 0, last: None, gauge: Arc::default() }
    }

    pub fn sorted_by(self, sort: fn(&Entry) -> Option<Kind>) -> Self {
        Self { sort, ..self }
    }
}

/// The batches of a job, in order.
pub(crate) struct Input {
    batches: mpsc::Receiver<Arc<Batch>>,
    reader: Option<JoinHandle<Result<(), String>>>,
}

impl Input {
    /// Starts reading. `send` sees each batch on the reading thread, and says whether to go on.
    pub fn start(
        Reading { files, answers, sort, skip, last, gauge }: Reading<'_>,
        send: impl FnMut(&Batch) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        let (options, paths) = (files.options(answers)?, files.inputs());
        if files.is_typed() {
            note("reading boards from the terminal; end with Ctrl-D");
        }
        let (sender, batches) = mpsc::channel(BATCHES);
        let mut batcher = Batcher {
            batch: Batch::new("".into(), skip),
            to_skip: skip,
            warnings: 0,
            last,
            gauge,
            sender,
            sort,
            send,
        };
        let reader = thread::Builder::new().name("reader".into()).spawn(move || {
            paths.iter().try_for_each(|path| batcher.read(path, &options))?;
            batcher.gauge.finish();
            let boards = skip - batcher.to_skip;
            match batcher.last {
                _ if boards == skip => Ok(()),
                Some(_) => Err(format!(
                    "cannot resume: the output ends at board {skip}, but the input at board {boards}"
                )),
                None => Err(format!("--skip is {skip}, but the last board is number {boards}")),
            }
        });
        let reader = reader.map_err(|error| format!("cannot start a thread: {error}"))?;
        Ok(Self { batches, reader: Some(reader) })
    }

    /// The next batch, or nothing after the last file's last one.
    pub async fn next(&mut self) -> Result<Option<Arc<Batch>>, Stop> {
        let batch = self.batches.recv().await;
        if let Some(reader) = self.reader.take_if(|_| batch.is_none()) {
            reader.join().unwrap_or(Err("the reader failed".into())).map_err(Stop::Failed)?;
        }
        Ok(batch)
    }
}

struct Batcher<F> {
    batch: Batch,
    to_skip: u64,
    warnings: usize,
    /// What the output has for the last board to skip, in a job that resumes.
    last: Option<Last>,
    gauge: Arc<Gauge>,
    sender: mpsc::Sender<Arc<Batch>>,
    sort: fn(&Entry) -> Option<Kind>,
    send: F,
}

impl<F: FnMut(&Batch) -> bool> Batcher<F> {
    fn read(&mut self, path: &Path, options: &Options) -> Result<(), String> {
        let name = path.to_string_lossy();
        self.batch = Batch::new(name.as_ref().into(), self.batch.end());
        let read = match open(path) {
            Ok(input) => read::read(self.gauge.clone().count(input), options, self),
            Err(error) => Err(error.into()),
        };
        let flushed = self.flush();
        let name = if is_stdin(path) { "standard input" } else { &name };
        read.and(flushed).map_err(|error| error.in_file(name))
    }
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    if is_stdin(path) {
        return Ok(Box::new(Pipe::new(io::stdin())?));
    }
    let file = File::open(path)?;
    Ok(if file.metadata()?.is_file() { Box::new(file) } else { Box::new(Pipe::new(file)?) })
}

impl<F: FnMut(&Batch) -> bool> Sink for Batcher<F> {
    fn take(&mut self, entry: &Entry) -> Result<(), Error> {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            if let Some(last) = self.last.as_ref().filter(|_| self.to_skip == 0) {
                let mut alone = Batch::new("".into(), 0);
                alone.push(entry, None);
                if !alone.items().all(|item| last.is_for(&item.subject)) {
                    let why = "cannot resume: the last result in the output is not for this board";
                    return Err(Error::Line(entry.line, why.into()));
                }
            }
            return Ok(());
        }
        if let Some(warning) = entry.warning.as_ref().filter(|_| self.warnings < MAX_WARNINGS) {
            self.warnings += 1;
            let more = if self.warnings == MAX_WARNINGS { "; no more will be shown" } else { "" };
            note(printable(&format!(
                "{}:{}: warning: {warning}{more}",
                self.batch.file(),
                entry.line
            )));
        }
        self.batch.push(entry, (self.sort)(entry));
        if self.batch.is_full() { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), Error> {
        if self.batch.len() == 0 {
            return Ok(());
        }
        let batch = Arc::new(self.batch.take());
        self.gauge.reach(batch.end());
        let goes_on = self.sender.blocking_send(batch.clone()).is_ok() && (self.send)(&batch);
        if goes_on { Ok(()) } else { Err(Error::Stopped) }
    }
}
