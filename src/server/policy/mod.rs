//! Who is calling, whether they may, and the record of it. No secret here is ever formatted.

mod clients;
mod gate;
mod origins;
mod quota;
mod record;
mod roster;
mod tls;
mod visit;

use std::{
    fmt::Display,
    fs,
    path::{Path, PathBuf},
};

pub(super) use self::{
    gate::{Gate, Kind, Pass, Terms},
    origins::{Origin, Origins},
    quota::{Activity, Busy},
    record::Record,
    tls::Tls,
    visit::Visit,
};

/// Why a file of certificates or tokens is of no use.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {} ({flag}): {cause}", path.display())]
pub(crate) struct FileError {
    flag: &'static str,
    path: PathBuf,
    cause: String,
}

/// A file that a flag names.
#[derive(Clone, Copy)]
struct File<'a>(&'static str, &'a Path);

impl File<'_> {
    fn error(self, cause: impl Display) -> FileError {
        FileError { flag: self.0, path: self.1.to_owned(), cause: cause.to_string() }
    }

    fn read(self) -> Result<Vec<u8>, FileError> {
        fs::read(self.1).map_err(|error| self.error(error))
    }
}
