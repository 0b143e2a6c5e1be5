//! What `validate` says about a board.

use super::{Conflict, Record, Report, Subject, places};

#[derive(Debug, Default)]
pub(crate) struct Validated<'a> {
    pub outcome: &'a str,
    pub valid: bool,
    pub complete: bool,
    /// The answer that was judged, or nothing.
    pub answer: &'a [u8],
    pub conflicts: Vec<Conflict<'a>>,
    pub broken_rules: &'a [u32],
    pub changed_clues: &'a [u32],
    pub detail: &'a str,
    /// Present on every board of a job that asks for mistakes.
    pub mistakes: Option<Mistakes<'a>>,
}

#[derive(Debug, Default)]
pub(crate) struct Mistakes<'a> {
    /// Only a unique puzzle has mistakes.
    pub puzzle_outcome: &'a str,
    pub cells: &'a [u32],
    pub side: u32,
}

impl Report for Validated<'_> {
    #[inline(always)]
    fn fields(&self, record: &mut Record<'_>) {
        record.word("outcome", self.outcome.as_bytes());
        record.word("answer", self.answer);
        record.flag("valid", self.valid);
        record.flag("complete", self.complete);
        record.text("detail", self.detail);
        record.conflicts(&self.conflicts);
        record.broken_rules(self.broken_rules);
        if !self.changed_clues.is_empty() {
            record.nested("changed_clues", &self.changed_clues.into());
        }
        if let Some(Mistakes { puzzle_outcome, cells, .. }) = self.mistakes {
            record.word("puzzle_outcome", puzzle_outcome.as_bytes());
            record.numbers("mistakes", cells);
        }
    }

    fn board<'a>(&'a self, subject: &Subject<'a>) -> &'a [u8] {
        match subject.shape {
            Some(_) if self.answer.is_empty() => subject.puzzle,
            _ => self.answer,
        }
    }

    #[inline]
    fn verdict(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.outcome.as_bytes());
        if !self.answer.is_empty() {
            out.extend_from_slice(b" answer");
        } else if self.complete {
            out.extend_from_slice(b" complete");
        }
        match self.mistakes {
            None | Some(Mistakes { puzzle_outcome: "", .. }) => {}
            Some(Mistakes { puzzle_outcome: "unique", cells: [], .. }) => {}
            Some(Mistakes { puzzle_outcome: "unique", cells, side }) => {
                out.extend(format!(" mistakes={}", places(cells, side)).bytes());
            }
            Some(Mistakes { puzzle_outcome, .. }) => {
                out.extend(format!(" puzzle={puzzle_outcome}").bytes());
            }
        }
    }

    fn detail(&self) -> &str {
        self.detail
    }

    fn conflicts(&self) -> &[Conflict<'_>] {
        &self.conflicts
    }

    fn changed_clues(&self) -> &[u32] {
        self.changed_clues
    }

    fn mistakes(&self) -> &[u32] {
        self.mistakes.as_ref().map_or(&[], |mistakes| mistakes.cells)
    }
}
