//! All that a layout's parser works with.

use std::{cell::RefCell, rc::Rc};

pub(super) use super::{
    cells::{self, Cells, EMPTY},
    decode::{Decoder, Plain},
    draft::{Cue, Draft, Fault},
    entry::{Error, Result},
    fields::{self, Field, Name, Role},
    options::{Layout, Options},
    row::{self, MAX_WIDTH, Row},
    rows::{LOOKAHEAD, Rows},
    text::Text,
};
pub(super) use crate::{board::Shape, files::limit::too_long};

/// Where drafts go. The source has it too, to send boards on when the input pauses.
pub(super) type Out<'a> = Rc<RefCell<Decoder<'a>>>;

pub(super) struct Input<'a> {
    pub text: Text<'a>,
    pub options: &'a Options,
    pub out: Out<'a>,
    pub above: Above,
}

/// What stands above the current line. Of several captions, the latest in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Above {
    Nothing,
    /// A board on one line, so this line should have one too.
    Record,
    Caption,
    /// A caption such as "Solution".
    Answer,
    /// The caption of a player's saved progress, which is no puzzle.
    State,
}

impl Input<'_> {
    /// The number of boards so far, sound or not.
    pub fn count(&self) -> u64 {
        self.out.borrow().count
    }

    /// See [`Sink::pace`](super::Sink::pace).
    pub fn pace(&mut self) -> Result {
        self.out.borrow_mut().pairs.pace()
    }

    /// Sends on a board that stood on one line. It gives true, for a parser to return.
    pub fn push(&mut self, draft: Draft) -> Result<bool> {
        self.above = Above::Record;
        self.out.borrow_mut().push(draft).map(|()| true)
    }

    /// The same for a board in rows, which is what its caption says.
    pub fn push_grid(&mut self, draft: Draft) -> Result<bool> {
        let cue = match std::mem::replace(&mut self.above, Above::Nothing) {
            Above::State => return Ok(true),
            Above::Answer => Cue::Answer,
            _ => Cue::Puzzle,
        };
        self.out.borrow_mut().push(Draft { cue, ..draft }).map(|()| true)
    }

    /// Passes over a line that parts two records, but not a caption from its grid.
    pub fn skip_gap(&mut self) {
        self.text.skip(1);
        if self.above == Above::Record {
            self.above = Above::Nothing;
        }
    }

    /// Takes lines for as long as `find` sees a plain board in them.
    #[inline]
    pub fn push_plain(&mut self, find: impl Fn(&[u8]) -> Option<Plain<'_>>) -> Result {
        while let (number, Some(plain)) = (self.text.number, self.text.line(0).and_then(&find)) {
            self.out.borrow_mut().push_plain(number, plain, Vec::new())?;
            self.text.skip(1);
        }
        Ok(())
    }
}
