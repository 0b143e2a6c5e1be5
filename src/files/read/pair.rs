//! Joins a full board to the puzzle before it, as its answer.
//!
//! Grids and labelled boards always pair up. Others do so only in a file that starts with puzzles
//! and their solutions in turn, because elsewhere a full board is as likely to be a case of its own.

use super::{
    draft::Cue,
    entry::{Entry, Error, Result, Sink},
    options::{Layout, Options},
    source::Pause,
};

pub(super) struct Pairs<'a> {
    sink: &'a mut dyn Sink,
    options: &'a Options,
    /// Whether one-line boards pair up, once the first of them have shown it.
    lines_pair: Option<bool>,
    first_lines: Vec<Entry>,
    /// The puzzle that the next board may answer, and whether the sink has it already.
    last: Option<(Box<Entry>, bool)>,
    has_answers: bool,
}

impl<'a> Pairs<'a> {
    pub fn new(options: &'a Options, sink: &'a mut dyn Sink) -> Self {
        let by_layout =
            (options.layout == Some(Layout::Lines) || options.extracts()).then_some(false);
        let lines_pair = options.answers_below.then_some(true).or(by_layout);
        let has_answers = options.answers_below
            || options.answer_column.is_some()
            || options.answers && options.extracts();
        Self { sink, options, lines_pair, first_lines: Vec::new(), last: None, has_answers }
    }

    #[inline]
    pub fn push(&mut self, entry: &mut Entry, cue: Cue) -> Result {
        match (cue, self.lines_pair) {
            (Cue::Record, Some(false)) => {
                self.end_last()?;
                self.send(entry)
            }
            (Cue::Record, None) => {
                self.first_lines.push(entry.clone());
                match &self.first_lines[..] {
                    [_] => self.hold(entry),
                    [puzzle, full] if completes(full, puzzle) => Ok(()),
                    [_, _, puzzle] if is_unanswered(puzzle) => Ok(()),
                    _ => self.end_first_lines(),
                }
            }
            _ => {
                self.end_first_lines()?;
                self.join(entry, cue)
            }
        }
    }

    /// Lets out what can go while the input is silent. A writer that has sent no answer so far, and
    /// stays silent after a puzzle, is waiting for the verdict on it.
    pub fn pause(&mut self, pause: Pause) -> Result {
        if let Some((puzzle, is_sent @ false)) = &mut self.last
            && pause == Pause::Long
            && !self.has_answers
            && self.first_lines.len() < 2
        {
            *is_sent = true;
            self.sink.take(puzzle)?;
        }
        self.sink.flush()
    }

    pub fn pace(&mut self) -> Result {
        self.sink.pace()
    }

    pub fn finish(&mut self) -> Result {
        self.end_first_lines()?;
        self.end_last()
    }

    fn end_first_lines(&mut self) -> Result {
        let mut lines = std::mem::take(&mut self.first_lines);
        if lines.is_empty() {
            return Ok(());
        }
        let is_pair = |pair: &[Entry]| matches!(pair, [puzzle, full] if completes(full, puzzle));
        self.lines_pair = Some(lines.chunks(2).all(is_pair));
        lines[1..].iter_mut().try_for_each(|entry| self.push(entry, Cue::Record))
    }

    fn join(&mut self, entry: &mut Entry, cue: Cue) -> Result {
        let is_named = cue == Cue::Answer || self.options.answers_below;
        let is_answered = |(puzzle, _): &mut (Box<Entry>, bool)| {
            completes(entry, puzzle) || is_named && fills(entry, puzzle)
        };
        match self.last.take_if(is_answered) {
            None => self.hold(entry),
            Some(_) if !self.options.answers => Ok(()),
            Some((puzzle, false)) => {
                self.send(&mut Entry { answer: entry.cells.clone(), ..*puzzle })
            }
            Some((puzzle, true)) => {
                let line = puzzle.line;
                let why = format!(
                    "this answer came after the puzzle on line {line} had been judged alone: \
                     pass --answers-below to wait for each answer"
                );
                Err(Error::Line(entry.line, why))
            }
        }
    }

    /// Remembers a puzzle for the next board. Only a job that judges answers waits for that.
    fn hold(&mut self, entry: &mut Entry) -> Result {
        self.end_last()?;
        let waits = self.options.answers && is_unanswered(entry);
        self.last = Some((Box::new(entry.clone()), !waits));
        if waits { Ok(()) } else { self.send(entry) }
    }

    #[inline]
    fn end_last(&mut self) -> Result {
        let Some((mut puzzle, false)) = self.last.take() else { return Ok(()) };
        self.send(&mut puzzle)
    }

    #[inline]
    fn send(&mut self, entry: &mut Entry) -> Result {
        entry.lacks_answer |= self.has_answers && is_unanswered(entry);
        self.has_answers |= !entry.answer.is_empty();
        self.sink.take(entry)
    }
}

/// Whether `entry` is a puzzle, and its own record has no place for an answer.
fn is_unanswered(entry: &Entry) -> bool {
    entry.answer.is_empty()
        && !entry.lacks_answer
        && entry.fault.is_none()
        && entry.cells.contains(&b'.')
}

/// Whether `full` is a full board, and `puzzle` one of its size that still needs an answer.
fn fills(full: &Entry, puzzle: &Entry) -> bool {
    is_unanswered(puzzle)
        && full.fault.is_none()
        && full.shape == puzzle.shape
        && (full.rules.is_none() || full.rules == puzzle.rules)
        && !full.cells.contains(&b'.')
}

/// Whether `full` also keeps every clue of a puzzle that has some.
fn completes(full: &Entry, puzzle: &Entry) -> bool {
    let mut clues = puzzle.cells.iter().zip(&full.cells).filter(|(clue, _)| **clue != b'.');
    fills(full, puzzle) && clues.clone().next().is_some() && clues.all(|(clue, cell)| clue == cell)
}
