//! Joins a full board to the puzzle before it, as its answer.
//!
//! Grids and labelled boards always pair up. Others do so only in a file that starts with puzzles
//! and their solutions in turn, because elsewhere a full board is as likely to be a case of its own.

use super::{Entry, Error, Form, Layout, Options, Sink};

pub(super) struct Pairs<'a> {
    sink: &'a mut dyn Sink,
    wants_answers: bool,
    /// Whether one-line boards pair up, once the start of the file has shown it.
    lines_pair: Option<bool>,
    start: Vec<Entry>,
    /// The puzzle that the next board may answer, and whether the sink has it yet.
    last: Option<(Entry, bool)>,
    has_paired: bool,
}

impl<'a> Pairs<'a> {
    pub fn new(options: &Options, sink: &'a mut dyn Sink) -> Self {
        Self {
            sink,
            wants_answers: options.answers,
            lines_pair: (options.layout == Some(Layout::Lines)).then_some(false),
            start: Vec::new(),
            last: None,
            has_paired: false,
        }
    }

    #[inline]
    pub fn push(&mut self, entry: &Entry, form: Form) -> Result<(), Error> {
        match (form, self.lines_pair) {
            (Form::Record, Some(false)) => {
                self.drop_last()?;
                self.sink.take(entry)
            }
            (Form::Record, None) => {
                self.start.push(entry.clone());
                if self.start.len() == 4 || self.start.len() == 2 && !self.start_alternates() {
                    self.end_start()?;
                }
                Ok(())
            }
            _ => {
                self.end_start()?;
                self.join(entry, form)
            }
        }
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.sink.flush()
    }

    /// Sends what is held, unless the file has shown that an answer will follow.
    pub fn settle(&mut self) -> Result<(), Error> {
        self.end_start()?;
        if !(self.wants_answers && self.has_paired)
            && let Some((puzzle, is_sent @ false)) = &mut self.last
        {
            *is_sent = true;
            self.sink.take(puzzle)?;
        }
        self.flush()
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        self.end_start()?;
        self.drop_last()
    }

    fn start_alternates(&self) -> bool {
        self.start.chunks(2).all(|pair| matches!(pair, [puzzle, full] if completes(full, puzzle)))
    }

    fn end_start(&mut self) -> Result<(), Error> {
        if !self.start.is_empty() {
            self.lines_pair = Some(self.start_alternates());
        }
        std::mem::take(&mut self.start).iter().try_for_each(|entry| self.push(entry, Form::Record))
    }

    fn join(&mut self, entry: &Entry, form: Form) -> Result<(), Error> {
        let is_answered = |(puzzle, _): &mut (Entry, bool)| {
            completes(entry, puzzle) || form == Form::Answer && fills(entry, puzzle)
        };
        let Some((mut puzzle, is_sent)) = self.last.take_if(is_answered) else {
            self.drop_last()?;
            self.last = Some((entry.clone(), false));
            return Ok(());
        };
        self.has_paired = true;
        if self.wants_answers {
            puzzle.answer.clone_from(&entry.cells);
        } else if is_sent {
            return Ok(());
        }
        self.sink.take(&puzzle)
    }

    #[inline]
    fn drop_last(&mut self) -> Result<(), Error> {
        if self.last.is_some()
            && let Some((puzzle, false)) = self.last.take()
        {
            return self.sink.take(&puzzle);
        }
        Ok(())
    }
}

/// Whether `full` is a full board, and `puzzle` one of its size that still needs an answer.
fn fills(full: &Entry, puzzle: &Entry) -> bool {
    full.fault.is_none()
        && puzzle.fault.is_none()
        && full.shape == puzzle.shape
        && puzzle.answer.is_empty()
        && puzzle.cells.contains(&b'.')
        && !full.cells.contains(&b'.')
}

/// Whether `full` also keeps every clue of a puzzle that has some.
fn completes(full: &Entry, puzzle: &Entry) -> bool {
    let mut clues = puzzle.cells.iter().zip(&full.cells).filter(|(clue, _)| **clue != b'.');
    fills(full, puzzle) && clues.clone().next().is_some() && clues.all(|(clue, cell)| clue == cell)
}
