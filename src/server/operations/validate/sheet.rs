//! Checked puzzles with their answers, and the judgements on them.

use std::{iter, ops::Range};

use crate::{
    board::{Board, Boards},
    metrics::{Counts, Work},
    pool::Effort,
    puzzle::{Faults, Grade, Judgements, Repeats, Submission},
    server::{
        daemon::Daemon,
        stream::{Form, Framed, Sheet},
    },
    solver::{AnswerColumns, Interrupted, List},
    wire::{Checked, Malformed, Packed, ValidateRows, proto},
};

/// What a caller wants of a validation.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Asks {
    pub require_answer: bool,
    pub find_mistakes: bool,
}

/// What comes with a puzzle.
#[derive(Clone, Copy)]
struct Extras {
    /// Its place among the answers.
    answer: Option<u32>,
    asks: Asks,
}

/// Checked puzzles, each with what comes with it. A malformed answer makes its puzzle malformed.
#[derive(Default)]
pub(super) struct Entries {
    pub puzzles: Checked,
    answers: Checked,
    extras: Vec<Extras>,
}

impl Entries {
    /// Adds a request, which asks for what `common` does as well.
    pub fn push_message(&mut self, request: &proto::ValidateRequest, common: Asks) {
        let asks = Asks {
            require_answer: request.require_answer || common.require_answer,
            find_mistakes: request.find_mistakes || common.find_mistakes,
        };
        self.puzzles.push_message(request.board.as_ref());
        let has_answer = !request.answer.is_empty();
        if has_answer {
            self.answers
                .push_text(&request.answer, self.puzzles.boards.get(self.extras.len()).shape);
        }
        self.pair(has_answer, asks);
    }

    pub fn push_packed(&mut self, run: &Packed, asks: Asks) {
        self.puzzles.push_packed(run);
        self.answers.push_cells(&run.answers, run.shape);
        self.pair(!run.answers.is_empty(), asks);
    }

    /// Pairs the new puzzles with the last answers, if they have answers.
    fn pair(&mut self, have_answers: bool, asks: Asks) {
        let (first_row, count) = (self.extras.len(), self.puzzles.boards.len() - self.extras.len());
        if !have_answers {
            return self.extras.extend(iter::repeat_n(Extras { answer: None, asks }, count));
        }
        let answers = self.answers.boards.len() - count..self.answers.boards.len();
        while let Some((place, Malformed::Board(error))) = self.answers.malformed.pop_first() {
            let row = first_row + (place - answers.start);
            self.puzzles.malformed.entry(row).or_insert(Malformed::Answer(error));
        }
        self.extras.extend(answers.map(|place| Extras { answer: Some(place as u32), asks }));
    }
}

pub(super) struct ValidateSheet {
    puzzles: Boards,
    answers: Boards,
    extras: Vec<Extras>,
    /// Empty unless the mistakes of some puzzle are wanted.
    solved: AnswerColumns,
    judgements: Judgements,
    repeats: Box<Repeats>,
}

impl ValidateSheet {
    pub fn new(daemon: &Daemon, Entries { puzzles, answers, extras }: Entries) -> Self {
        let Checked { boards: puzzles, ids, malformed } = puzzles;
        let solves = extras.iter().any(|extras| extras.asks.find_mistakes);
        let faults =
            malformed.into_iter().map(|(row, why)| (row, Faults::malformed(why.to_string())));
        Self {
            solved: if solves {
                AnswerColumns::for_boards(&puzzles)
            } else {
                AnswerColumns::default()
            },
            judgements: Judgements {
                ids,
                faults: faults.collect(),
                ..Judgements::blank(puzzles.len(), solves)
            },
            puzzles,
            answers: answers.boards,
            extras,
            repeats: Box::new(Repeats::new(daemon.instruction_set)),
        }
    }

    #[inline]
    fn is_malformed(&self, row: usize) -> bool {
        self.judgements.faults.get(&row).is_some_and(|faults| faults.is_malformed)
    }

    /// Judges a row, or only tries to accept it. Says whether it is concluded.
    #[inline(always)]
    fn judge(&mut self, row: usize, only_if_valid: bool) -> bool {
        let (puzzle, Extras { answer, asks }) = (self.puzzles.get(row), self.extras[row]);
        let answer =
            answer.map(|place| Board { rules: puzzle.rules, ..self.answers.get(place as usize) });
        let submission = Submission { puzzle, answer, require_answer: asks.require_answer };
        if !only_if_valid {
            self.judgements.judge(row, submission);
        } else if !self.judgements.accept(row, submission, &mut self.repeats) {
            return false;
        }
        if let Some(&Some(outcome)) = self.solved.outcomes.get(row) {
            self.judgements.compare(row, submission, outcome, self.solved.solution(row));
        }
        true
    }
}

impl Sheet for ValidateSheet {
    const WORK: Work = Work::Validate;

    fn rows(&self) -> usize {
        self.extras.len()
    }

    fn to_solve(&self) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        let wanted = (0..self.solved.len()).filter(|&row| self.extras[row].asks.find_mistakes);
        for row in wanted.filter(|&row| !self.is_malformed(row)) {
            match runs.last_mut() {
                Some(run) if run.end == row => run.end += 1,
                _ => runs.push(row..row + 1),
            }
        }
        runs
    }

    fn list(&mut self) -> List<'_> {
        List { boards: &self.puzzles, answers: &mut self.solved }
    }

    #[inline]
    fn conclude_at_once(&mut self, row: usize) -> bool {
        self.is_malformed(row) || self.judge(row, true)
    }

    fn conclude(&mut self, row: usize, _: &mut dyn Effort) -> Result<Vec<Work>, Interrupted> {
        self.judge(row, false);
        Ok(Vec::new())
    }

    fn id(&self, row: usize) -> &str {
        self.judgements.get(row).id
    }

    fn concludes_quickly(&self) -> bool {
        true
    }

    fn only(&self, row: usize) -> Self {
        let (Extras { answer, asks }, solves) = (self.extras[row], self.solved.len() > 0);
        let ids = self.judgements.ids.get(row).cloned().into_iter().collect();
        Self {
            puzzles: self.puzzles.only(row),
            answers: answer.map(|place| self.answers.only(place as usize)).unwrap_or_default(),
            extras: vec![Extras { answer: answer.and(Some(0)), asks }],
            solved: if solves { self.solved.only(row) } else { AnswerColumns::default() },
            judgements: Judgements { ids, ..Judgements::blank(1, solves) },
            repeats: self.repeats.clone(),
        }
    }

    fn respond(
        &mut self,
        form: Form,
        rows: Range<usize>,
        index: u64,
        counts: &mut Counts,
    ) -> Framed {
        let framed = form.frame(&ValidateRows(&self.judgements), rows, index);
        let mut valid = framed.rows.len();
        for (&row, _) in self.judgements.faults.range(framed.rows.clone()) {
            let Extras { answer, asks } = self.extras[row];
            counts.validated(
                self.judgements.get(row).grade(answer.is_some() || asks.require_answer),
                1,
            );
            valid -= 1;
        }
        counts.validated(Grade::Valid, valid);
        framed
    }
}
