//! The response of Parse.

use prost::encoding::{self, WireType};

use super::{MAX_ID_BYTES, proto};
use crate::files::read::{Entry, Error};

/// The numbers of `ParseResponse.texts`, `ParsedText.boards` and `ParsedText.problems`.
const TEXTS: u32 = 1;
const BOARDS: u32 = 1;
const PROBLEMS: u32 = 2;

/// A `ParseResponse`, encoded as it grows. As messages, rules would take eight times the memory.
#[derive(Default)]
pub(crate) struct ParsedTexts {
    finished: Vec<u8>,
    current: Vec<u8>,
}

impl ParsedTexts {
    /// Adds a board, sound or damaged, to the current text.
    pub fn add(&mut self, entry: &Entry) {
        let line = entry.line;
        if let Some(fault) = &entry.fault {
            return self.add_problem(&format!("line {line}: {fault}"));
        }
        if let Some(warning) = &entry.warning {
            self.add_problem(&format!("line {line}: warning: {warning}"));
        }
        // A board whose id is too long could not be sent back.
        let id_len =
            (0..=entry.id.len().min(MAX_ID_BYTES)).rfind(|&len| entry.id.is_char_boundary(len));
        let board = proto::Board {
            cells: String::from_utf8_lossy(&entry.cells).into(),
            id: entry.id[..id_len.unwrap_or(0)].into(),
            candidates: entry.marks.clone(),
            ..proto::Board::blank(entry.shape, entry.rules.as_deref())
        };
        encoding::message::encode(BOARDS, &board, &mut self.current);
    }

    /// Ends the current text, which may not have been read to its end.
    pub fn end_text(&mut self, error: Option<Error>) {
        match error {
            Some(Error::Line(line, why)) => self.add_problem(&format!("line {line}: {why}")),
            Some(error) => self.add_problem(&error.to_string()),
            None => {}
        }
        encoding::encode_key(TEXTS, WireType::LengthDelimited, &mut self.finished);
        encoding::encode_varint(self.current.len() as u64, &mut self.finished);
        self.finished.append(&mut self.current);
    }

    fn add_problem(&mut self, problem: &str) {
        encoding::string::encode(PROBLEMS, &problem.to_owned(), &mut self.current);
    }

    /// Its encoded size so far.
    pub fn bytes(&self) -> usize {
        self.finished.len() + self.current.len()
    }

    pub fn into_encoded(self) -> Vec<u8> {
        self.finished
    }
}
