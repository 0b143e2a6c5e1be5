//! The file or the stream that a job's results go to. A file is left ending on a whole record.

use std::{
    fs::File,
    io::{self, ErrorKind, IsTerminal, Seek, SeekFrom, Write},
    path::Path,
};

pub(crate) struct Destination {
    /// None for standard output, unless that is a file.
    file: Option<File>,
    /// What becomes of the old contents. They stay until there is something to write.
    pub first: Option<Start>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    /// Keep this many bytes.
    Cut(u64),
    /// Keep them all, and end their last line.
    NewLine,
}

impl Destination {
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let open = |path| File::options().create(true).write(true).truncate(false).open(path);
        Ok(Self { file: path.map(open).transpose()?.or_else(redirected), first: None })
    }

    pub fn is_terminal(&self) -> bool {
        self.file.as_ref().map_or(io::stdout().is_terminal(), File::is_terminal)
    }

    /// Writes records that end at `ends`. If that fails, it gives the number that are whole.
    pub fn write(&mut self, bytes: &[u8], ends: &[usize]) -> Result<(), (io::Error, usize)> {
        self.start().map_err(|error| (error, 0))?;
        let Some(file) = &mut self.file else {
            let written = io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
            return written.map_err(|error| (error, 0));
        };
        let mut done = 0;
        let error = loop {
            match file.write(&bytes[done..]) {
                Ok(count) if done + count == bytes.len() => return Ok(()),
                Ok(0) => break ErrorKind::WriteZero.into(),
                Ok(count) => done += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => break error,
            }
        };
        let whole = ends.partition_point(|&end| end <= done);
        let torn = done - ends[..whole].last().unwrap_or(&0);
        // A device cannot be cut, and `--resume` mends a file that could not be.
        if torn > 0 {
            file.seek(SeekFrom::Current(-(torn as i64))).and_then(|end| file.set_len(end)).ok();
        }
        Err((error, whole))
    }

    fn start(&mut self) -> io::Result<()> {
        match (self.first.take(), &mut self.file) {
            (Some(Start::Cut(length)), Some(file)) => {
                file.set_len(length)?;
                file.seek(SeekFrom::End(0)).map(drop)
            }
            (Some(Start::NewLine), Some(file)) => {
                file.seek(SeekFrom::End(0))?;
                file.write_all(b"\n")
            }
            _ => Ok(()),
        }
    }
}

/// Standard output, if a shell has sent it to a file.
#[cfg(unix)]
fn redirected() -> Option<File> {
    use std::os::fd::AsFd;
    let file = File::from(io::stdout().as_fd().try_clone_to_owned().ok()?);
    file.metadata().ok()?.is_file().then_some(file)
}

#[cfg(not(unix))]
fn redirected() -> Option<File> {
    None
}
