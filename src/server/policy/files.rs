//! The files that the security flags name.

use std::{
    fmt::Display,
    fs,
    path::{Path, PathBuf},
};

/// Why a file of certificates or tokens is of no use.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {} ({flag}): {cause}", path.display())]
pub(crate) struct FileError {
    flag: &'static str,
    path: PathBuf,
    cause: String,
}

#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    flag: &'static str,
    path: &'a Path,
}

impl<'a> File<'a> {
    pub fn new(flag: &'static str, path: &'a Path) -> Self {
        Self { flag, path }
    }

    pub fn error(self, cause: impl Display) -> FileError {
        FileError { flag: self.flag, path: self.path.to_owned(), cause: cause.to_string() }
    }

    pub fn read(self) -> Result<Vec<u8>, FileError> {
        fs::read(self.path).map_err(|error| self.error(error))
    }
}
