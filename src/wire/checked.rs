//! Checks the boards of a request, once, where they enter.

use std::collections::BTreeMap;

use tonic::Status;

use super::{
    batch::Packed,
    proto,
    request::{MAX_ID_BYTES, Malformed, stated_shape},
    rules,
};
use crate::board::{Boards, Shape};

/// A row for everything that came as a board. A blank board holds the place of one that is malformed.
#[derive(Default)]
pub(crate) struct Checked {
    pub boards: Boards,
    /// For each row, if they came as messages.
    pub ids: Vec<String>,
    pub malformed: BTreeMap<usize, Malformed>,
}

impl Checked {
    pub fn push_message(&mut self, board: Option<&proto::Board>) {
        let id = board.map(|board| &board.id).filter(|id| id.len() <= MAX_ID_BYTES);
        self.ids.push(id.cloned().unwrap_or_default());
        let pushed = board.ok_or(Malformed::Missing).and_then(|board| self.check(board));
        if let Err(malformed) = pushed {
            self.refuse(malformed, Shape::SMALLEST);
        }
    }

    pub fn push_packed(&mut self, run: &Packed) {
        let start = self.boards.len();
        self.push_cells(&run.cells, run.shape);
        if let Some(rules) = &run.rules {
            self.boards.set_rules(start, rules);
        }
    }

    /// Adds boards that are written back to back.
    pub fn push_cells(&mut self, text: &[u8], shape: Shape) {
        if self.boards.push_packed(text, shape).is_ok() {
            return;
        }
        for board in text.chunks(shape.cells()) {
            if let Err(error) = self.boards.push_packed(board, shape) {
                self.refuse(error.into(), shape);
            }
        }
    }

    /// Adds a board that is written like the cells of a message.
    pub fn push_text(&mut self, text: &str, shape: Shape) {
        if let Err(error) = self.boards.push_text(text, Some(shape)) {
            self.refuse(error.into(), shape);
        }
    }

    /// Fails if any row is malformed, as a call for one board does.
    pub fn require_boards(&self) -> Result<(), Status> {
        match self.malformed.values().next() {
            Some(malformed) => Err(malformed.clone().into()),
            None => Ok(()),
        }
    }

    fn refuse(&mut self, malformed: Malformed, shape: Shape) {
        self.malformed.insert(self.boards.len(), malformed);
        self.boards.push_blank(shape);
    }

    /// An error adds nothing.
    fn check(&mut self, wire: &proto::Board) -> Result<(), Malformed> {
        if wire.id.len() > MAX_ID_BYTES {
            return Err(Malformed::LongId(wire.id.len()));
        }
        let boards = &mut self.boards;
        let shape = Shape::stated(&wire.regions, stated_shape(wire.box_rows, wire.box_cols)?)?;
        match wire.candidates.as_slice() {
            [] => boards.push_text(&wire.cells, shape)?,
            marks => boards.push_marked(&wire.cells, marks, shape)?,
        }
        if wire.has_rules() {
            let last = boards.len() - 1;
            let rules = rules::checked(boards.get(last).shape, &wire.regions, &wire.rules);
            let rules = rules.inspect_err(|_| boards.pop())?;
            boards.set_rules(last, &rules);
        }
        Ok(())
    }
}
