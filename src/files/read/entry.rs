//! What the reader gives: entries, or an error.

use std::{io, sync::Arc};

use crate::{
    board::{Rules, Shape},
    files::Symbols,
};

/// One board of a file, sound or damaged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    /// The line where the board starts, from 1.
    pub line: u64,
    pub id: String,
    /// The values of the columns to carry, in order. Any that are left out are empty.
    pub carried: Vec<String>,
    pub shape: Shape,
    pub symbols: Symbols,
    /// The cells in the API's symbols, or for a damaged board its text.
    pub cells: Vec<u8>,
    /// A set of candidates for each cell, or nothing.
    pub marks: Vec<u32>,
    pub rules: Option<Arc<Rules>>,
    /// A doubt about a board that is read all the same.
    pub warning: Option<String>,
    /// The file's answer in the API's symbols, or nothing.
    pub answer: Vec<u8>,
    /// The file has answers, and none for this puzzle.
    pub lacks_answer: bool,
    /// Why this is not a board.
    pub fault: Option<String>,
}

impl Entry {
    pub(super) fn at(line: u64) -> Self {
        Self {
            line,
            id: String::new(),
            carried: Vec::new(),
            shape: Shape::CLASSIC,
            symbols: Symbols::default(),
            cells: Vec::new(),
            marks: Vec::new(),
            rules: None,
            warning: None,
            answer: Vec::new(),
            lacks_answer: false,
            fault: None,
        }
    }
}

/// Takes the boards of a file, in order.
pub(crate) trait Sink {
    fn take(&mut self, entry: &Entry) -> Result<(), Error>;

    /// The input has run dry for now, so nothing should wait for more of it.
    fn flush(&mut self) -> Result<(), Error>;

    /// Comes between the reader's steps, none of which takes much longer than its longest line does.
    fn pace(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

pub(super) type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a file cannot be read to its end.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    File(String),
    #[error("{1}")]
    Line(u64, String),
    #[error("the job ended before the file did")]
    Stopped,
}

impl Error {
    /// The message, led by the place.
    pub fn in_file(&self, name: &str) -> String {
        match self {
            Self::Line(line, message) => format!("{name}:{line}: {message}"),
            _ => format!("{name}: {self}"),
        }
    }
}
