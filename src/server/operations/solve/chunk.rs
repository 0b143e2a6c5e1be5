//! A chunk in the solver, whose results are sent as they are ready.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{notes, work::Work};
use crate::{
    pool::{Needs, Progress, Stage, Turn},
    solver::{Answers, Cancelled, List, SlowBoard, Watch, memory},
    wire::Notes,
};

/// How long finished boards wait for the rest of their chunk before they go on without it.
const LONGEST_WAIT: Duration = Duration::from_millis(25);

/// Where one board's result is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Solving,
    Answered(u32),
    Malformed(u32),
    /// Sent, or with a slow search that will send it.
    Gone,
}

pub(super) struct Chunk {
    work: Arc<Work>,
    answers: Answers,
    /// The boards that have gone to a slow search.
    slow: usize,
    /// If any were asked for, an entry for each answer that is filed.
    notes: Vec<Option<Notes>>,
    /// How many of the answers are in their slots.
    filed: usize,
    slots: Vec<Slot>,
    /// Whether results may pass a board that is still being solved.
    unordered: bool,
    waiting_since: Instant,
}

impl Chunk {
    pub fn new(work: Work, unordered: bool) -> Self {
        let mut slots = vec![Slot::Solving; work.slots()];
        for (index, (slot, _)) in work.malformed.iter().enumerate() {
            slots[*slot as usize] = Slot::Malformed(index as u32);
        }
        Self {
            answers: Answers::for_boards(&work.boards),
            slow: 0,
            notes: Vec::new(),
            filed: 0,
            slots,
            unordered,
            waiting_since: Instant::now(),
            work: Arc::new(work),
        }
    }

    pub fn list(&mut self) -> List<'_> {
        List { boards: &self.work.boards, answers: &mut self.answers }
    }

    /// Whether each board has its result here, or has gone to a slow search.
    pub fn is_finished(&self) -> bool {
        self.filed + self.slow == self.work.boards.len()
    }

    /// Files the new answers, or the first of them if each needs notes. Says if any is left.
    pub fn file_answers(&mut self) -> bool {
        if !self.work.settings.has_questions() {
            self.file(self.answers.len());
        } else if self.filed < self.answers.len() {
            self.file_with_notes();
        }
        self.filed < self.answers.len()
    }

    /// Files the next answer, or hands it to a slow search if its notes take long.
    fn file_with_notes(&mut self) {
        let (index, work) = (self.filed, Arc::clone(&self.work));
        self.file(index + 1);
        let notes = notes::at_once(work.solved(&self.answers, index, None), &work.settings);
        if notes.is_none() {
            let answers = self.answers.only(index);
            let board = answers[0].board as usize;
            self.slots[work.slot_of[board] as usize] = Slot::Gone;
            let (pool, needs) =
                (work.outlet.pool.clone(), notes::needs(work.boards.get(board), &work.settings));
            pool.submit_slow(needs, move |watch| send_alone(&work, &answers, watch));
        }
        self.notes.push(notes);
    }

    pub fn hand_over(&mut self, board: SlowBoard) {
        self.slots[self.work.slot_of[board.board()] as usize] = Slot::Gone;
        self.slow += 1;
        submit_slow(Arc::clone(&self.work), board);
    }

    /// Sends the results that have waited long enough for the rest.
    pub fn send_overdue(&mut self, turn: &Turn) {
        if self.waiting_since.elapsed() >= LONGEST_WAIT && self.send_ready(turn) == Progress::Done {
            self.waiting_since = Instant::now();
        }
    }

    /// Puts the answers up to `end` in their slots.
    fn file(&mut self, end: usize) {
        for index in self.filed..end {
            let slot = self.work.slot_of[self.answers[index].board as usize];
            self.slots[slot as usize] = Slot::Answered(index as u32);
        }
        self.filed = end;
    }

    /// Sends the results that may go, and says whether the turn had time for them all.
    pub fn send_ready(&mut self, turn: &Turn) -> Progress {
        let mut first = 0;
        while let Some(slot) = self.slots.get(first) {
            match slot {
                Slot::Solving if !self.unordered => break,
                Slot::Solving | Slot::Gone => first += 1,
                Slot::Answered(_) | Slot::Malformed(_) => {
                    first += self.send_from(first);
                    if first < self.slots.len() && turn.is_over() {
                        return Progress::Yield;
                    }
                }
            }
        }
        Progress::Done
    }

    fn send_from(&mut self, first: usize) -> usize {
        let work = &*self.work;
        let results = self.slots[first..].iter().map_while(|slot| match *slot {
            Slot::Answered(index) => {
                let notes = self.notes.get(index as usize).and_then(Option::as_ref);
                Some(Ok(work.solved(&self.answers, index as usize, notes)))
            }
            Slot::Malformed(index) => Some(Err(&work.malformed[index as usize].1)),
            Slot::Solving | Slot::Gone => None,
        });
        let sent = work.send(first, results);
        self.slots[first..first + sent].fill(Slot::Gone);
        sent
    }
}

/// Takes the notes on a lone answer, and sends its result.
fn send_alone(work: &Work, answers: &Answers, watch: &mut Watch<'_>) -> Result<(), Cancelled> {
    let notes = notes::slowly(&work.solver, work.solved(answers, 0, None), &work.settings, watch)?;
    let slot = work.slot_of[answers[0].board as usize] as usize;
    work.send(slot, [Ok(work.solved(answers, 0, Some(&notes)))].into_iter());
    Ok(())
}

/// Has a slow search finish a board and send its result.
fn submit_slow(work: Arc<Work>, board: SlowBoard) {
    let needs = if board.learns() {
        let at_first = memory::learning(work.boards.get(board.board()).shape);
        Needs { at_first, at_most: at_first + memory::LEARNT_CLAUSES }
    } else {
        let rules = work.boards.get(board.board()).rules;
        let bytes = memory::BACKTRACKING + rules.map_or(0, |rules| memory::variant(rules.bytes()));
        Needs { at_first: bytes, at_most: bytes }
    };
    let needs = needs.or(notes::needs(work.boards.get(board.board()), &work.settings));
    let pool = work.outlet.pool.clone();
    let waiting = pool.account().charge(Stage::Boards, board.bytes());
    pool.submit_slow(needs, move |watch| {
        let (_waiting, mut answers) = (&waiting, Answers::default());
        board.clone().finish(&work.boards, &work.settings.options, watch, &mut answers)?;
        send_alone(&work, &answers, watch)
    });
}
