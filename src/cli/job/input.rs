//! Reads a job's files into batches, on a thread of its own.

use std::{
    fs::{self, File, Metadata},
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
    sync::Arc,
    thread::{self, JoinHandle},
};

use tokio::sync::mpsc;

use super::{
    Answers, Batch, Files, Output, Stop,
    earlier::Last,
    output::{note, output_name},
    pipe::Pipe,
    progress::Gauge,
};
use crate::files::{
    read::{self, Entry, Error, Options, Sink},
    write::printable,
};

/// The most batches read and not yet written.
const BATCHES: usize = 24;
const MAX_WARNINGS: usize = 10;

/// Where the reading starts, and where it reports how far it has come.
#[derive(Default)]
pub(super) struct Resumption {
    /// The number of boards to pass over.
    pub skip: u64,
    pub last: Option<Last>,
    pub gauge: Arc<Gauge>,
}

/// The batches of a job, in order.
pub(crate) struct Input {
    batches: mpsc::Receiver<Arc<Batch>>,
    reader: Option<JoinHandle<Result<(), String>>>,
}

impl Files {
    /// The paths to read, where `-` is standard input.
    fn inputs(&self) -> Vec<PathBuf> {
        if self.paths.is_empty() { vec!["-".into()] } else { self.paths.clone() }
    }

    /// Whether boards come from the keyboard.
    pub(super) fn is_typed(&self) -> bool {
        self.inputs().iter().any(|path| is_stdin(path)) && io::stdin().is_terminal()
    }

    /// What the system knows of each input, which finds a wrong path before any work is done.
    pub(super) fn survey(&self) -> Result<Vec<Option<Metadata>>, String> {
        let survey = |path: &PathBuf| match fs::metadata(path) {
            _ if is_stdin(path) => Ok(fs::metadata("/dev/stdin").ok()),
            Ok(found) if found.is_dir() => Err(format!("{}: this is a directory", path.display())),
            Ok(found) => Ok(Some(found)),
            Err(error) => Err(format!("{}: {error}", path.display())),
        };
        self.inputs().iter().map(survey).collect()
    }

    /// Refuses to write over one of the inputs. No path is standard output.
    pub fn protect_from(&self, output: Option<&Path>) -> Result<(), String> {
        let old = fs::metadata(output.unwrap_or("/dev/stdout".as_ref())).ok();
        let old = old.filter(|old| old.is_file() && old.len() > 0);
        let is_output = |input: &Metadata| old.as_ref().is_some_and(|old| is_same(old, input));
        if self.survey()?.iter().flatten().any(is_output) {
            return Err(format!(
                "{} is also an input: write the results elsewhere",
                output_name(output)
            ));
        }
        Ok(())
    }

    fn options(&self, answers: Option<&Answers>) -> Result<Options, String> {
        for (i, a) in self.boxes.iter().enumerate() {
            if let Some(b) = self.boxes[..i].iter().find(|&b| b != a && b.side() == a.side()) {
                return Err(format!("--box {b} and --box {a} are for the same size of board"));
            }
        }
        Ok(Options {
            boxes: self.boxes.clone(),
            rules: self.rules.clone(),
            layout: self.layout,
            alphabet: self.symbols,
            column: self.column.clone(),
            answers: answers.is_some(),
            answer_column: answers.and_then(|answers| answers.answer_column.clone()),
            answers_below: answers.is_some_and(|answers| answers.answers_below),
            carry: self.carry.clone(),
        })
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

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Input {
    /// Starts reading. `send` sees each batch on the reading thread, and says whether to go on.
    pub fn start(
        files: &Files,
        answers: Option<&Answers>,
        output: &Output,
        send: impl FnMut(&Batch) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        Self::start_at(files, answers, output.resumption(), send)
    }

    /// Starts reading files that have no results, from their first board.
    pub fn aside(
        files: &Files,
        send: impl FnMut(&Batch) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        Self::start_at(files, None, Resumption::default(), send)
    }

    fn start_at(
        files: &Files,
        answers: Option<&Answers>,
        Resumption { skip, last, gauge }: Resumption,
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
    pub async fn next(&mut self, output: &mut Output) -> Result<Option<Arc<Batch>>, Stop> {
        let batch = output.wait_for(self.batches.recv()).await?;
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
                alone.push(entry);
                if !alone.items().all(|item| last.is_for(&item.subject, item.answer)) {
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
        self.batch.push(entry);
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
