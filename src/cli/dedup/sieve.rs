//! Tells the first board of each class from those that repeat it.

use std::collections::{BTreeMap, btree_map::Entry};

use super::matches::Matches;
use crate::{
    cli::{
        job::{Item, Output, Stop},
        solve::check_understood,
    },
    client::{Answer, Run},
    files::write::{Copied, Likeness, Subject},
    proto::SolveOptions,
};

/// The most boards of each kind to name on standard error.
const MAX_NOTES: u64 = 10;

/// A form needs no solution, so the daemon stops at the first.
pub(super) fn options() -> SolveOptions {
    SolveOptions { canonical: true, solution_limit: 1, ..SolveOptions::default() }
}

/// A canonical form at two cells a byte, and last the board's box.
type Key = [u8; 42];

/// Remembers where each class of boards was first seen.
#[derive(Default)]
pub(super) struct Sieve {
    /// Unlike a hash table, this never holds twice its size while it grows.
    firsts: BTreeMap<Key, (u32, u64)>,
    files: Vec<String>,
    /// How many of the files are those of `--against`.
    against: usize,
    /// Their boards that have no form.
    pub unlearnt: u64,
    unchecked: u64,
    dropped: u64,
    matches: Option<Matches>,
}

impl Sieve {
    pub fn new(matches: Option<Matches>) -> Self {
        Self { matches, ..Self::default() }
    }

    pub fn finish(&mut self) -> Result<(), Stop> {
        self.matches.as_mut().map_or(Ok(()), Matches::finish)
    }

    /// The end of the job's summary.
    pub fn figures(&self) -> String {
        let mut figures = String::new();
        if self.matches.is_none() && self.dropped > MAX_NOTES {
            figures += "; --matches FILE lists every match";
        }
        if self.unlearnt > 0 {
            figures += &format!("; {} in --against could not be compared", self.unlearnt);
        }
        figures
    }

    /// Takes a board of `--against`.
    pub fn learn(
        &mut self,
        item: &Item<'_>,
        run: Option<&mut Run>,
        output: &mut Output,
    ) -> Result<(), Stop> {
        let answer = answer(item, run)?;
        if answer.canonical.is_empty() {
            note_first(&mut self.unlearnt, &item.subject, answer.detail, output);
        } else {
            self.file(&item.subject, answer.canonical, 0);
        }
        self.against = self.files.len();
        Ok(())
    }

    pub fn sift(
        &mut self,
        item: &Item<'_>,
        run: Option<&mut Run>,
        output: &mut Output,
    ) -> Result<(), Stop> {
        let (subject, Answer { canonical, detail, .. }) = (&item.subject, answer(item, run)?);
        let answer = item.answer;
        let mut copied =
            Copied { outcome: "kept", answer, canonical: Some(canonical), ..<_>::default() };
        if canonical.is_empty() {
            let outcome = if subject.shape.is_none() { "malformed" } else { "unchecked" };
            if subject.shape.is_some() {
                note_first(&mut self.unchecked, subject, detail, output);
            }
            return output.write(subject, outcome, &Copied { outcome, detail, ..copied });
        }
        let Some((file, line)) = self.file(subject, canonical, self.against) else {
            return output.write(subject, "kept", &copied);
        };
        let outcome = if file < self.against { "excluded" } else { "duplicate" };
        let first = Likeness { file: &self.files[file], line };
        (copied.outcome, copied.first) = (outcome, Some(first));
        self.dropped += 1;
        match &mut self.matches {
            Some(matches) => matches.write(subject, &copied, first)?,
            None if self.dropped <= MAX_NOTES => output.note(&Copied::match_line(subject, first)),
            None => {}
        }
        output.pass(outcome)
    }

    /// Files a board if it is the first of its class, or else gives that one's file and line. Its own
    /// file's number is at least `first_file`.
    fn file(
        &mut self,
        subject: &Subject<'_>,
        form: &[u8],
        first_file: usize,
    ) -> Option<(usize, u64)> {
        if self.files[first_file..].last().is_none_or(|last| last != subject.file) {
            self.files.push(subject.file.to_owned());
        }
        let mut key =
            [subject.shape.map_or(0, |shape| (shape.box_rows() << 4 | shape.box_cols()) as u8); _];
        for (byte, cells) in key.iter_mut().zip(form.chunks(2)) {
            // The symbols `.` and `1-9` differ in their low four bits.
            *byte = cells.iter().fold(0, |byte, cell| byte << 4 | cell & 0xf);
        }
        match self.firsts.entry(key) {
            Entry::Occupied(first) => Some((first.get().0 as usize, first.get().1)),
            Entry::Vacant(place) => {
                place.insert((self.files.len() as u32 - 1, subject.line));
                None
            }
        }
    }
}

fn answer<'a>(item: &Item<'a>, run: Option<&'a mut Run>) -> Result<Answer<'a>, Stop> {
    let answer =
        run.and_then(|run| run.pop()).unwrap_or(Answer { detail: item.fault, ..<_>::default() });
    check_understood(&options(), &answer).map(|()| answer)
}

/// Counts a board that cannot be compared, and says why for the first few.
fn note_first(count: &mut u64, subject: &Subject<'_>, why: &str, output: &mut Output) {
    *count += 1;
    if *count <= MAX_NOTES {
        output.note(&format!("{}:{}: {why}", subject.file, subject.line));
    }
}
