//! Checked puzzles, each with the answer that is claimed for it.

use super::judge::Claim;
use crate::{
    board::{Board, Boards},
    wire::{self, Malformed, Packed, proto},
};

/// What a caller wants of a validation.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Asks {
    pub require_answer: bool,
    pub find_mistakes: bool,
}

/// Where a claim's boards are in the lists.
struct Entry {
    puzzle: u32,
    answer: Option<u32>,
    to_solve: Option<u32>,
    require_answer: bool,
}

#[derive(Default)]
pub(super) struct Claims {
    entries: Vec<Result<Entry, Box<Malformed>>>,
    puzzles: Boards,
    answers: Boards,
    /// The puzzles whose mistakes are wanted.
    pub to_solve: Boards,
    /// For each claim that came as a message.
    pub ids: Vec<String>,
}

impl Claims {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Result<Claim<'_>, &Malformed> {
        let entry = self.entries[index].as_ref().map_err(Box::as_ref)?;
        let puzzle = self.puzzles.get(entry.puzzle as usize);
        let answer = |answer| Board { rules: puzzle.rules, ..self.answers.get(answer as usize) };
        Ok(Claim {
            puzzle,
            answer: entry.answer.map(answer),
            require_answer: entry.require_answer,
            solved_at: entry.to_solve,
        })
    }

    /// Adds a request, which asks for what `common` does as well.
    pub fn push_message(&mut self, request: &proto::ValidateRequest, common: Asks) {
        let asks = Asks {
            require_answer: request.require_answer || common.require_answer,
            find_mistakes: request.find_mistakes || common.find_mistakes,
        };
        let pushed = self.check_message(request);
        let board = request.board.as_ref().filter(|_| !matches!(pushed, Err(Malformed::LongId(_))));
        self.ids.push(board.map(|board| board.id.clone()).unwrap_or_default());
        self.enter(pushed.map(|()| 1), !request.answer.is_empty(), asks);
    }

    fn check_message(&mut self, request: &proto::ValidateRequest) -> Result<(), Malformed> {
        wire::push_board(&mut self.puzzles, request.board.as_ref().ok_or(Malformed::Missing)?)?;
        if !request.answer.is_empty() {
            let shape = self.puzzles.get(self.puzzles.len() - 1).shape;
            self.answers.push_text(&request.answer, Some(shape)).map_err(Malformed::Answer)?;
        }
        Ok(())
    }

    pub fn push_packed(&mut self, run: &Packed, asks: Asks) {
        let has_answers = !run.answers.is_empty();
        if self.check_packed(run).is_ok() {
            return self.enter(Ok(run.len()), has_answers, asks);
        }
        let mut rest = run.clone();
        while rest.len() > 0 {
            let pushed = self.check_packed(&rest.split_to(1));
            self.enter(pushed.map(|()| 1), has_answers, asks);
        }
    }

    fn check_packed(&mut self, run: &Packed) -> Result<(), Malformed> {
        let start = self.puzzles.len();
        self.puzzles.push_packed(&run.cells, run.shape)?;
        if let Some(rules) = &run.rules {
            self.puzzles.set_rules(start, rules);
        }
        self.answers.push_packed(&run.answers, run.shape).map_err(Malformed::Answer)
    }

    /// Makes claims of the boards at the ends of the lists. A puzzle whose answer was malformed
    /// stays in its list, and no claim has it.
    fn enter(&mut self, pushed: Result<usize, Malformed>, has_answers: bool, asks: Asks) {
        let count = match pushed {
            Ok(count) => count,
            Err(malformed) => return self.entries.push(Err(Box::new(malformed))),
        };
        for from_end in (1..=count).rev() {
            let puzzle = self.puzzles.len() - from_end;
            let to_solve = asks.find_mistakes.then(|| {
                self.to_solve.push(self.puzzles.get(puzzle));
                self.to_solve.len() as u32 - 1
            });
            self.entries.push(Ok(Entry {
                puzzle: puzzle as u32,
                answer: has_answers.then(|| (self.answers.len() - from_end) as u32),
                to_solve,
                require_answer: asks.require_answer,
            }));
        }
    }
}
