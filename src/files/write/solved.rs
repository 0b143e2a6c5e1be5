//! What `solve` says about a board.
//!
//! `Questions` and `Findings` are taken apart whole here, so a new question that has no columns or
//! no text fails to build.

use super::{
    columns::{Columns, Field, Record, number},
    report::{Report, Subject, conflicts_column, rule_columns, source_columns, unless_empty},
};
use crate::{
    board::{Conflict, symbols},
    files::Cells,
    puzzle::{Findings, Minimized, Questions, Solved, Technique, Verdict},
    solver::Outcome,
};

/// What a job asks for besides the first solution.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Asked {
    pub questions: Questions,
    pub extra_solutions: bool,
}

#[derive(Debug)]
pub(crate) struct SolveReport<'a> {
    pub asked: Asked,
    pub subject: &'a Subject<'a>,
    pub solved: Solved<'a>,
}

impl SolveReport<'_> {
    fn findings(&self) -> &Findings {
        &self.solved.notes.findings
    }

    fn difficulty(&self) -> &'static str {
        self.findings().rating.as_ref().map_or("", |rating| rating.difficulty.name())
    }

    fn minimal(&self) -> Cells<'_> {
        self.findings().minimized.as_ref().map_or(Cells::NONE, |it| Cells::Digits(&it.minimal))
    }
}

impl Record for SolveReport<'_> {
    type Choices = Asked;

    fn choices(&self) -> Asked {
        self.asked
    }

    #[inline(always)]
    fn columns(asked: Asked, columns: &mut impl Columns<Self>) {
        source_columns(columns);
        columns.word("outcome", |row| row.solved.verdict.name());
        columns.board("solution", |row| row.board());
        columns.number("solution_count", |row| row.solved.solution_count.into());
        columns.flag("count_is_exact", |row| row.solved.count_is_exact);
        columns.number("recursion_count", |row| row.solved.stats.recursion_count);
        columns.number("guess_count", |row| row.solved.stats.guess_count);
        columns.number("backtrack_count", |row| row.solved.stats.backtrack_count);
        columns.number("max_depth", |row| row.solved.stats.max_depth.into());
        columns.number("clue_count", |row| row.solved.stats.clue_count.into());
        columns.number("solve_nanos", |row| row.solved.stats.solve_nanos);
        columns.word("search", |row| row.solved.stats.search.map_or("", |search| search.name()));
        columns.text("detail", |row| row.detail());
        conflicts_column(columns);
        columns.nested("broken_rules", |row| unless_empty(&row.solved.notes.broken_rules));

        let Questions { rate, score, canonical, true_candidates, minimize, suspects } =
            asked.questions;
        if rate {
            columns.word("difficulty", Self::difficulty);
            columns.add("techniques", |row, field| {
                let counts = row.findings().rating.iter().flat_map(|rating| &rating.techniques);
                field.list(*b"{}", counts, technique_count);
            });
        }
        if score {
            columns.score("score", |row| row.findings().score.map(f64::from));
            columns.flag("score_is_lower_bound", |row| row.findings().score_is_lower_bound);
        }
        if asked.extra_solutions {
            columns.add("extra_solutions", |row, field| {
                let solutions = row.solved.each_extra_solution().map(Cells::Digits);
                field.list(*b"[]", solutions, |solution, item| item.board(solution));
            });
        }
        if canonical {
            columns.board("canonical", |row| Cells::Digits(&row.findings().canonical));
        }
        if true_candidates {
            columns.numbers("true_candidates", |row| row.candidates());
        }
        if minimize {
            columns.numbers("redundant_clues", |row| {
                row.findings().minimized.as_ref().map_or(&[], |minimized| &minimized.redundant[..])
            });
            columns.board("minimal", Self::minimal);
        }
        if suspects {
            columns.numbers("suspect_clues", |row| &row.findings().suspects.clues);
            columns.numbers("suspect_rules", |row| &row.findings().suspects.rules);
        }
        rule_columns(columns);
    }
}

/// A member of an object in JSON, and otherwise `name=count`.
fn technique_count(&(technique, count): &(Technique, u32), item: &mut Field<'_>) {
    item.text(technique.name());
    item.out.push(if item.is_json { b':' } else { b'=' });
    number(count.into(), item.out);
}

impl Report for SolveReport<'_> {
    const PRINTS: bool = true;

    fn subject(&self) -> &Subject<'_> {
        self.subject
    }

    fn board(&self) -> Cells<'_> {
        Cells::Digits(self.solved.solution)
    }

    #[inline]
    fn verdict(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.solved.verdict.name().as_bytes());
        out.extend_from_slice(b" recursions=");
        number(self.solved.stats.recursion_count, out);
        if self.solved.solution_count > 1 {
            out.extend_from_slice(b" solutions=");
            number(self.solved.solution_count.into(), out);
            out.extend((!self.solved.count_is_exact).then_some(b'+'));
        }

        // The true candidates are shown as a board is.
        let Findings {
            rating,
            score,
            score_is_lower_bound,
            canonical,
            minimized,
            suspects,
            true_candidates: _,
        } = self.findings();
        if let Some(rating) = rating {
            out.extend_from_slice(b" difficulty=");
            out.extend_from_slice(rating.difficulty.name().as_bytes());
            for count in &rating.techniques {
                out.push(b' ');
                technique_count(count, &mut Field { is_json: false, out });
            }
        }
        if let Some(score) = score.map(f64::from) {
            out.extend(format!(" score={score:.1}").bytes());
            out.extend(score_is_lower_bound.then_some(b'+'));
        }
        // A key keeps the API's symbols, whatever the file's are.
        if !canonical.is_empty() {
            out.extend_from_slice(b" canonical=");
            symbols::write(canonical, out);
        }
        if let Some(Minimized { redundant, .. }) = minimized {
            let cells = self.subject.places(redundant.iter().copied());
            out.extend_from_slice(b" redundant=");
            out.extend_from_slice(if cells.is_empty() { b"none" } else { cells.as_bytes() });
        }
        if !suspects.clues.is_empty() {
            let cells = self.subject.places(suspects.clues.iter().map(|&cell| cell as usize));
            out.extend(format!(" suspect_clues={cells}").bytes());
        }
        if !suspects.rules.is_empty() {
            // A setter knows a rule by its place on the board.
            let name = |&position: &u32| {
                let rule = self.subject.rules.and_then(|rules| rules.iter().nth(position as usize));
                let Some(rule) = rule else { return position.to_string() };
                let first = self.subject.places(rule.cells.iter().take(1).map(|&cell| cell.into()));
                format!(
                    "{position}:{}{}{first}",
                    rule.kind,
                    if first.is_empty() { "" } else { "@" }
                )
            };
            let names: Vec<_> = suspects.rules.iter().map(name).collect();
            out.extend(format!(" suspect_rules={}", names.join(",")).bytes());
        }
    }

    fn detail(&self) -> &str {
        &self.solved.notes.detail
    }

    fn conflicts(&self) -> &[Conflict] {
        &self.solved.notes.conflicts
    }

    fn candidates(&self) -> &[u32] {
        &self.findings().true_candidates
    }

    #[inline]
    fn more_boards(&self, mut write: impl FnMut(&str, Cells<'_>)) {
        for solution in self.solved.each_extra_solution() {
            write("extra_solution", Cells::Digits(solution));
        }
        if !self.minimal().is_empty() {
            write("minimal", self.minimal());
        }
    }

    fn caption(&self) -> Vec<String> {
        let score = self.findings().score.map(|score| format!("score {:.1}", f64::from(score)));
        let fault = match self.solved.verdict {
            Verdict::Outcome(Outcome::Unique | Outcome::Solved) => "",
            Verdict::Outcome(Outcome::Multiple) => "more than one solution",
            Verdict::Outcome(Outcome::Unsolvable) => "no solution",
            _ => self.detail(),
        };
        vec![self.difficulty().into(), score.unwrap_or_default(), fault.into()]
    }

    fn solution(&self) -> Cells<'_> {
        self.board()
    }
}
