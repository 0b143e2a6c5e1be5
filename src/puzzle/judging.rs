//! Judges puzzles, and the answers that players give to them.

use std::collections::BTreeMap;

use super::{repeats::Repeats, results::Verdict};
use crate::{
    board::{Board, Conflict},
    solver::Outcome,
};

/// What a validation comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grade {
    Valid,
    /// In a puzzle that has no answer.
    Conflict,
    Wrong,
    Malformed,
    /// An answer that is unfinished, and has no mistake so far.
    OnTrack,
}

impl Grade {
    /// In the order of the variants.
    pub const ALL: [Self; 5] =
        [Self::Valid, Self::Conflict, Self::Wrong, Self::Malformed, Self::OnTrack];

    pub fn name(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Conflict => "conflict",
            Self::Wrong => "wrong",
            Self::Malformed => "malformed",
            Self::OnTrack => "on_track",
        }
    }
}

/// What is wrong with a puzzle, or with its answer if it has one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Faults {
    pub detail: String,
    pub conflicts: Vec<Conflict>,
    /// Positions among the board's rules.
    pub broken_rules: Vec<u32>,
    pub changed_clues: Vec<u32>,
    /// The filled cells that differ from the puzzle's one solution.
    pub mistakes: Vec<u32>,
    /// The puzzle or the answer is no board, and the detail says why.
    pub is_malformed: bool,
}

static NO_FAULTS: Faults = Faults {
    detail: String::new(),
    conflicts: Vec::new(),
    broken_rules: Vec::new(),
    changed_clues: Vec::new(),
    mistakes: Vec::new(),
    is_malformed: false,
};

impl Faults {
    pub fn malformed(detail: String) -> Self {
        Self { detail, is_malformed: true, ..Self::default() }
    }

    /// Of an answer that is required, and missing.
    pub fn no_answer() -> Self {
        Self { detail: "no answer".to_owned(), ..Self::default() }
    }
}

/// How an answer compares with the puzzle's one solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Comparison {
    /// That of solving the puzzle. None if it was not solved.
    pub verdict: Option<Verdict>,
    /// The puzzle is unique, and every filled cell agrees with its solution.
    pub on_track: bool,
    /// The puzzle's blanks, and those of them that the answer fills rightly.
    pub blank_cells: u32,
    pub right_cells: u32,
}

/// The judgements on consecutive boards, as columns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Judgements {
    pub valid: Vec<bool>,
    pub complete: Vec<bool>,
    /// One for each row, or none at all if no puzzle is solved.
    pub comparisons: Vec<Comparison>,
    /// For the rows that are not valid.
    pub faults: BTreeMap<usize, Faults>,
    /// An id for each row, or none at all.
    pub ids: Vec<String>,
}

impl Judgements {
    /// Rows that are not judged yet.
    pub fn blank(rows: usize, has_comparisons: bool) -> Self {
        Self {
            valid: vec![false; rows],
            complete: vec![false; rows],
            comparisons: vec![Comparison::default(); if has_comparisons { rows } else { 0 }],
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.valid.len()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Judged<'_> {
        Judged {
            id: self.ids.get(row).map_or("", String::as_str),
            valid: self.valid[row],
            complete: self.complete[row],
            comparison: self.comparisons.get(row).copied().unwrap_or_default(),
            faults: self.faults.get(&row).unwrap_or(&NO_FAULTS),
        }
    }

    /// Accepts a row, if a check that is far quicker than [`Self::judge`] shows it to be valid.
    #[inline]
    pub fn accept(&mut self, row: usize, entry: Submission<'_>, repeats: &mut Repeats) -> bool {
        let Submission { puzzle, answer, require_answer } = entry;
        let is_in_order = match answer {
            Some(answer) => fills(answer, puzzle),
            None => !require_answer,
        };
        if !is_in_order || puzzle.rules.is_some() || repeats.any_in(answer.unwrap_or(puzzle)) {
            return false;
        }
        self.valid[row] = true;
        self.complete[row] = answer.is_some() || puzzle.is_complete();
        true
    }

    /// Finds everything that is wrong with a row, as far as its rules show.
    pub fn judge(&mut self, row: usize, entry: Submission<'_>) {
        let Submission { puzzle, answer, .. } = entry;
        if entry.lacks_answer() {
            self.faults.insert(row, Faults::no_answer());
            return;
        }
        let judged = answer.unwrap_or(puzzle);
        let (conflicts, broken_rules) = (judged.conflicts(), judged.broken_positions());
        let changed_clues = puzzle.changed_clues(judged);
        let keeps_rules = conflicts.is_empty() && broken_rules.is_empty();
        self.complete[row] = judged.is_complete();
        self.valid[row] =
            keeps_rules && changed_clues.is_empty() && (self.complete[row] || answer.is_none());
        if !self.valid[row] {
            let detail = judged.describe_conflicts(&conflicts);
            let faults =
                Faults { detail, conflicts, broken_rules, changed_clues, ..Faults::default() };
            self.faults.insert(row, faults);
        }
    }

    /// Compares a row that has been judged with what solving its puzzle gave.
    pub fn compare(
        &mut self,
        row: usize,
        entry: Submission<'_>,
        outcome: Outcome,
        solution: &[u8],
    ) {
        let clues = entry.puzzle.cells;
        let comparison = &mut self.comparisons[row];
        comparison.verdict = Some(Verdict::Outcome(outcome));
        comparison.blank_cells = clues.len() as u32 - entry.puzzle.clue_count();
        if outcome != Outcome::Unique || entry.lacks_answer() {
            return;
        }
        let given = entry.answer.unwrap_or(entry.puzzle).cells;
        if given == solution {
            (comparison.on_track, comparison.right_cells) = (true, comparison.blank_cells);
            return;
        }
        let filled = || (0..clues.len()).filter(|&cell| given[cell] != 0);
        let right = filled().filter(|&cell| given[cell] == solution[cell] && clues[cell] == 0);
        comparison.right_cells = right.count() as u32;
        let wrong = filled().filter(|&cell| given[cell] != solution[cell]);
        let mistakes: Vec<_> = wrong.map(|cell| cell as u32).collect();
        comparison.on_track = mistakes.is_empty();
        if !mistakes.is_empty() {
            self.faults.entry(row).or_default().mistakes = mistakes;
        }
    }
}

/// A puzzle, with the answer that is given for it.
#[derive(Clone, Copy)]
pub(crate) struct Submission<'a> {
    pub puzzle: Board<'a>,
    pub answer: Option<Board<'a>>,
    pub require_answer: bool,
}

impl Submission<'_> {
    fn lacks_answer(self) -> bool {
        self.require_answer && self.answer.is_none()
    }
}

/// The judgement on one board, borrowed from its columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Judged<'a> {
    pub id: &'a str,
    pub valid: bool,
    pub complete: bool,
    pub comparison: Comparison,
    pub faults: &'a Faults,
}

impl<'a> Judged<'a> {
    /// The judgement on something that is no board. The faults say why.
    pub fn malformed(faults: &'a Faults) -> Self {
        Self { id: "", valid: false, complete: false, comparison: Comparison::default(), faults }
    }

    /// `is_graded` says whether the board came with an answer, or had to.
    #[inline]
    pub fn grade(&self, is_graded: bool) -> Grade {
        if self.valid {
            Grade::Valid
        } else if self.faults.is_malformed {
            Grade::Malformed
        } else if !is_graded {
            Grade::Conflict
        } else if self.comparison.on_track {
            Grade::OnTrack
        } else {
            Grade::Wrong
        }
    }
}

/// Whether `answer` has no blank and keeps every clue. It has no branch, so that it vectorises.
#[inline]
fn fills(answer: Board<'_>, puzzle: Board<'_>) -> bool {
    let cells = answer.cells.iter().zip(puzzle.cells);
    cells.fold(true, |all, (&given, &clue)| all & (given != 0) & ((clue == 0) | (clue == given)))
}
