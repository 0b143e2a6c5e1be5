//! Tells the first board of each class from those that repeat it.

use std::collections::{BTreeMap, btree_map::Entry};

use super::matches::Matches;
use crate::{
    board::{Board, symbols},
    cli::job::{Item, Outcome, Output, Stop},
    files::write::{Copied, Copying, Likeness, Subject},
    puzzle::{Formless, Notes, Solved},
};

/// The most boards of each kind to name on standard error.
const MAX_NOTES: u64 = 10;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Kept,
    Duplicate,
    Excluded,
    Unchecked,
    Malformed,
}

impl Outcome for Fate {
    const GOOD: &[Self] = &[Self::Kept, Self::Duplicate, Self::Excluded];

    fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Duplicate => "duplicate",
            Self::Excluded => "excluded",
            Self::Unchecked => "unchecked",
            Self::Malformed => "malformed",
        }
    }
}

/// A canonical form at two cells a byte, and last the board's box.
type Key = [u8; 42];

#[derive(Clone, Copy)]
struct Place {
    /// A position in [`Sieve::files`].
    file: u32,
    line: u64,
}

/// Remembers where each class of boards was first seen.
#[derive(Default)]
pub(super) struct Sieve {
    /// Unlike a hash table, this never holds twice its size while it grows.
    firsts: BTreeMap<Key, Place>,
    files: Vec<String>,
    /// How many of the files are those of `--against`.
    against: usize,
    /// Their boards that have no form.
    pub unlearnt: u64,
    unchecked: u64,
    dropped: u64,
    pub matches: Option<Matches>,
}

impl Sieve {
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
        solved: Option<Solved<'_>>,
        output: &mut Output<Fate>,
    ) -> Result<(), Stop> {
        match form(item, solved) {
            Ok(form) => drop(self.file(&item.subject, form, 0)),
            Err(why) => note_first(&mut self.unlearnt, &item.subject, &why, output),
        }
        self.against = self.files.len();
        Ok(())
    }

    pub fn sift(
        &mut self,
        item: &Item<'_>,
        solved: Option<Solved<'_>>,
        output: &mut Output<Fate>,
    ) -> Result<(), Stop> {
        let subject = &item.subject;
        let copied = |copying, fate: Fate| Copied::new(copying, subject, fate.name());
        let canonical = match form(item, solved) {
            Ok(form) => form,
            Err(why) => {
                let fate = if subject.shape.is_none() { Fate::Malformed } else { Fate::Unchecked };
                if fate == Fate::Unchecked {
                    note_first(&mut self.unchecked, subject, &why, output);
                }
                return output
                    .write(fate, &Copied { detail: &why, ..copied(Copying::Firsts, fate) });
            }
        };
        let Some(Place { file, line }) = self.file(subject, canonical, self.against) else {
            return output
                .write(Fate::Kept, &Copied { canonical, ..copied(Copying::Firsts, Fate::Kept) });
        };
        let fate = if (file as usize) < self.against { Fate::Excluded } else { Fate::Duplicate };
        let first = Likeness { file: &self.files[file as usize], line };
        let dropped = Copied { canonical, first, ..copied(Copying::Matches, fate) };
        self.dropped += 1;
        match &mut self.matches {
            Some(matches) => matches.write(&dropped)?,
            None if self.dropped <= MAX_NOTES => output.note(&dropped.match_line()),
            None => {}
        }
        output.pass(fate)
    }

    /// Files a board if it is the first of its class, or else gives that one's place. Its own file's
    /// number is at least `first_file`.
    fn file(&mut self, subject: &Subject<'_>, form: &[u8], first_file: usize) -> Option<Place> {
        if self.files[first_file..].last().is_none_or(|last| last != subject.file) {
            self.files.push(subject.file.to_owned());
        }
        let mut key =
            [subject.shape.map_or(0, |shape| (shape.box_rows() << 4 | shape.box_cols()) as u8); _];
        for (byte, cells) in key.iter_mut().zip(form.chunks(2)) {
            *byte = cells.iter().fold(0, |byte, cell| byte << 4 | cell);
        }
        match self.firsts.entry(key) {
            Entry::Occupied(first) => Some(*first.get()),
            Entry::Vacant(place) => {
                place.insert(Place { file: self.files.len() as u32 - 1, line: subject.line });
                None
            }
        }
    }
}

/// A board's canonical form, or why it has none, in the words that a daemon would use.
fn form<'a>(item: &Item<'_>, solved: Option<Solved<'a>>) -> Result<&'a [u8], String> {
    let Subject { shape, puzzle, marks, rules, .. } = item.subject;
    let shape = shape.ok_or_else(|| item.fault.to_owned())?;
    if let Some(why) = Formless::of(shape, rules.is_some(), !marks.is_empty()) {
        let cells = symbols::to_cells(puzzle).ok_or_else(|| why.remark())?;
        let board = Board { rules, ..Board::new(shape, &cells) };
        let mut notes = Notes::of_detail(board.describe_conflicts(&board.conflicts()));
        notes.remark(&why.remark());
        return Err(notes.detail);
    }
    match solved.map(|solved| solved.notes) {
        Some(notes) if !notes.findings.canonical.is_empty() => Ok(&notes.findings.canonical),
        Some(notes) if !notes.detail.is_empty() => Err(notes.detail.clone()),
        _ => Err("no canonical form: the daemon gave none, and may be too old to".into()),
    }
}

/// Counts a board that cannot be compared, and says why for the first few.
fn note_first(count: &mut u64, subject: &Subject<'_>, why: &str, output: &mut Output<Fate>) {
    *count += 1;
    if *count <= MAX_NOTES {
        output.note(&format!("{}:{}: {why}", subject.file, subject.line));
    }
}
