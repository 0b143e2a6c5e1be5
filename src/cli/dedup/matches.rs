//! The file of `--matches`.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use crate::{
    cli::job::{Files, Stop},
    files::write::{Copied, Copying, Sink},
};

pub(super) struct Matches {
    name: String,
    file: BufWriter<File>,
    sink: Sink,
}

impl Matches {
    pub fn create(path: &Path, files: &Files) -> Result<Self, String> {
        let (name, format) = (path.display().to_string(), files.target.format());
        let is_output = |output: &Path| matches!([output, path].map(Path::canonicalize), [Ok(a), Ok(b)] if a == b);
        if files.target.path().is_some_and(is_output) {
            return Err(format!("--matches and --output are both {name}"));
        }
        let sink = Sink::new::<Copied<'_>>(format, Copying::Matches, &files.carry)?;
        files.target.check_name(path);
        let file = File::create(path).and_then(|mut it| it.write_all(&sink.opening()).map(|()| it));
        let file = BufWriter::new(file.map_err(|error| format!("{name}: {error}"))?);
        Ok(Self { name, file, sink })
    }

    pub fn write(&mut self, copied: &Copied<'_>) -> Result<(), Stop> {
        let mut record = Vec::new();
        if self.sink.format.has_columns() {
            self.sink.write(copied, &mut record).map_err(|why| Stop::Write(why.into()))?;
        } else {
            record = (copied.match_line() + "\n").into_bytes();
        }
        self.file.write_all(&record).map_err(|error| self.failure(&error))
    }

    pub fn finish(&mut self) -> Result<(), Stop> {
        self.file.flush().map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &io::Error) -> Stop {
        Stop::Write(format!("cannot write to {}: {error}", self.name))
    }
}
