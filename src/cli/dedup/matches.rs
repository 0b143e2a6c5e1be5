//! The file of `--matches`.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use crate::{
    cli::job::{Files, Stop},
    files::write::{Copied, Format, Likeness, Subject, Writer},
};

pub(super) struct Matches {
    name: String,
    file: BufWriter<File>,
    writer: Writer,
}

impl Matches {
    pub fn create(path: &Path, files: &Files) -> Result<Self, String> {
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

    pub fn write(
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

    pub fn finish(&mut self) -> Result<(), Stop> {
        self.file.flush().map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &io::Error) -> Stop {
        Stop::Write(format!("cannot write to {}: {error}", self.name))
    }
}
