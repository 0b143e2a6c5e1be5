//! What `validate` says about a board.

use super::{
    columns::{Columns, Record},
    report::{Report, Subject, conflicts_column, rule_columns, source_columns, unless_empty},
};
use crate::{
    board::Conflict,
    files::Cells,
    puzzle::{Grade, Judged, Verdict},
};

#[derive(Debug)]
pub(crate) struct ValidateReport<'a> {
    pub lists_mistakes: bool,
    pub subject: &'a Subject<'a>,
    pub judged: Judged<'a>,
    pub grade: Grade,
    /// Everything that is wrong.
    pub detail: &'a str,
}

impl Record for ValidateReport<'_> {
    /// Whether the job lists mistakes.
    type Choices = bool;

    fn choices(&self) -> bool {
        self.lists_mistakes
    }

    #[inline(always)]
    fn columns(lists_mistakes: bool, columns: &mut impl Columns<Self>) {
        source_columns(columns);
        columns.word("outcome", |row| row.grade.name());
        columns.board("answer", |row| Cells::Symbols(row.subject.answer));
        columns.flag("valid", |row| row.judged.valid);
        columns.flag("complete", |row| row.judged.complete);
        columns.text("detail", |row| row.detail);
        conflicts_column(columns);
        columns.nested("broken_rules", |row| unless_empty(&row.judged.faults.broken_rules));
        columns.nested("changed_clues", |row| unless_empty(&row.judged.faults.changed_clues));
        if lists_mistakes {
            columns.word("puzzle_outcome", |row| {
                row.judged.comparison.verdict.map_or("", Verdict::name)
            });
            columns.numbers("mistakes", |row| &row.judged.faults.mistakes);
        }
        rule_columns(columns);
    }
}

impl Report for ValidateReport<'_> {
    fn subject(&self) -> &Subject<'_> {
        self.subject
    }

    fn board(&self) -> Cells<'_> {
        match self.subject.answer {
            [] => self.subject.cells(),
            answer => Cells::Symbols(answer),
        }
    }

    #[inline]
    fn verdict(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.grade.name().as_bytes());
        if !self.subject.answer.is_empty() {
            out.extend_from_slice(b" answer");
        } else if self.judged.complete {
            out.extend_from_slice(b" complete");
        }
        let mistakes = &self.judged.faults.mistakes;
        if !mistakes.is_empty() {
            let cells = self.subject.places(mistakes.iter().map(|&cell| cell as usize));
            out.extend(format!(" mistakes={cells}").bytes());
        }
        if let Some(verdict) = self.judged.comparison.verdict.filter(|&it| it != Verdict::UNIQUE) {
            out.extend(format!(" puzzle={}", verdict.name()).bytes());
        }
    }

    fn detail(&self) -> &str {
        self.detail
    }

    fn conflicts(&self) -> &[Conflict] {
        &self.judged.faults.conflicts
    }

    fn is_wrong(&self, cell: usize) -> bool {
        let faults = self.judged.faults;
        faults.changed_clues.iter().chain(&faults.mistakes).any(|&wrong| wrong as usize == cell)
    }
}
