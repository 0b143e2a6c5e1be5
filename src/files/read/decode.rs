//! Gives a draft's symbols their meaning.

use std::collections::VecDeque;

use super::{
    cells::{self, Cells, PENCILMARKS},
    draft::{Carried, Cue, Draft, Fault},
    entry::{Entry, Error, Result, Sink},
    options::Options,
    pair::Pairs,
};
use crate::{
    board::{BoardError, Shape, symbols},
    files::{
        Alphabet, Symbols,
        variant::{Variant, foreign, jigsaw},
    },
};

/// The most boards to look past for one that shows the file's alphabet, and their most bytes.
const MAX_HELD: usize = 4096;
const MAX_HELD_BYTES: usize = 8 << 20;
/// A file that starts with this many boards that have [its fault](Fault::is_of_file) has no other.
const MAX_SPOILT: usize = 16;
/// A line of 9x9 pencilmarks that has lost or gained this many characters is still meant for one.
const PENCILMARK_SLIPS: usize = 40;

/// A record whose puzzle, and whose answer if it has one, [are plain](cells::is_plain).
#[derive(Clone, Copy, Default)]
pub(super) struct Plain<'a> {
    pub id: &'a [u8],
    pub puzzle: &'a [u8],
    pub answer: Option<&'a [u8]>,
    pub cue: Cue,
}

impl<'a> Plain<'a> {
    #[inline]
    pub fn alone(puzzle: &'a [u8]) -> Option<Self> {
        cells::is_plain(puzzle).then_some(Self { puzzle, ..Self::default() })
    }
}

pub(super) struct Decoder<'a> {
    options: &'a Options,
    pub pairs: Pairs<'a>,
    entry: Entry,
    /// For each side, the alphabet of the latest board that fits only one.
    usual: [Option<Alphabet>; Shape::MAX_SIDE + 1],
    /// A board that fits several alphabets and those after it, with the alphabets that each fits.
    held: VecDeque<(Draft, Vec<Alphabet>)>,
    held_bytes: usize,
    /// The number of boards so far, sound or not.
    pub count: u64,
    spoilt: u64,
    /// The columns or keys that the options name, and that no board has had yet.
    unseen: Vec<&'a String>,
}

impl<'a> Decoder<'a> {
    pub fn new(options: &'a Options, sink: &'a mut dyn Sink) -> Self {
        let (usual, held, held_bytes, count, spoilt) = Default::default();
        let (pairs, entry) = (Pairs::new(options, sink), Entry::at(0));
        let unseen = options.carry.iter().chain(&options.answer_column).collect();
        Self { options, pairs, entry, usual, held, held_bytes, count, spoilt, unseen }
    }

    /// The same as [`Self::push`], with no allocation for the commonest boards.
    #[inline]
    pub fn push_plain(&mut self, line: u64, plain: Plain, carried: Carried) -> Result {
        let Plain { id, puzzle, answer, cue } = plain;
        let id = if id.is_empty() { "".into() } else { String::from_utf8_lossy(id) };
        let Some(shape) = self.routine_shape(puzzle) else {
            let draft = Draft::new(line, Cells::of_codes(puzzle));
            let answer = answer.map(Cells::of_codes);
            return self.push(Draft { id: id.into(), carried, cue, answer, ..draft });
        };
        let entry = &mut self.entry;
        (entry.line, entry.shape, entry.lacks_answer) = (line, shape, false);
        id.as_ref().clone_into(&mut entry.id);
        entry.carried.clear();
        entry.carried.extend(carried.into_iter().map(Option::unwrap_or_default));
        for (from, to) in [(puzzle, &mut entry.cells), (answer.unwrap_or(&[]), &mut entry.answer)] {
            let symbol = |code: u8| if code.wrapping_sub(b'1') < 9 { code } else { b'.' };
            // Whole blocks become vector code, which one loop over 81 cells does not.
            let (blocks, rest) = from.as_chunks::<16>();
            to.clear();
            blocks.iter().for_each(|block| to.extend_from_slice(&block.map(symbol)));
            to.extend(rest.iter().copied().map(symbol));
        }
        self.count += 1;
        self.pairs.push(entry, cue)
    }

    /// The shape of a plain board, if it can be sent on as it stands.
    #[inline]
    fn routine_shape(&self, puzzle: &[u8]) -> Option<Shape> {
        let shape = self.shape(None, puzzle.len()).ok()?;
        let alphabet = self.options.alphabet.or(self.usual[shape.side()]);
        let is_routine = shape.side() <= 9
            && alphabet.is_none_or(|alphabet| alphabet == Alphabet::Standard)
            && self.options.rules.is_empty()
            && self.held.is_empty()
            && self.unseen.is_empty();
        is_routine.then_some(shape)
    }

    pub fn push(&mut self, mut draft: Draft) -> Result {
        if draft.is_plain() && self.routine_shape(&draft.puzzle.codes).is_some() {
            let (id, puzzle, cue) = (draft.id.as_bytes(), &draft.puzzle.codes, draft.cue);
            let answer = draft.answer.as_ref().filter(|_| self.options.answers);
            let plain = Plain { id, puzzle, answer: answer.map(|cells| &cells.codes[..]), cue };
            return self.push_plain(draft.line, plain, draft.carried);
        }
        if draft.variant == Variant::default()
            && let Some(jigsaw) = jigsaw::of_line(&draft.puzzle.codes)
        {
            draft.puzzle.codes.truncate(Shape::CLASSIC.cells());
            draft.variant = jigsaw;
        }
        self.count += 1;
        self.spoilt += u64::from(draft.fault.as_ref().is_some_and(Fault::is_of_file));
        let fitting = self.alphabets(&draft);
        if let [only] = fitting[..] {
            self.usual[draft.puzzle.side()] = Some(only);
        }
        let carried = self.options.carry.iter().zip(&draft.carried).filter(|pair| pair.1.is_some());
        let answered = self.options.answer_column.iter().filter(|_| draft.answer.is_some());
        for seen in carried.map(|pair| pair.0).chain(answered) {
            self.unseen.retain(|&name| name != seen);
        }
        self.held_bytes += draft.size();
        self.held.push_back((draft, fitting));
        if self.held.len() == MAX_SPOILT {
            self.refuse_if_all_spoilt()?;
        }
        self.release(self.held.len() >= MAX_HELD || self.held_bytes >= MAX_HELD_BYTES)
    }

    pub fn finish(&mut self) -> Result {
        self.refuse_if_all_spoilt()?;
        self.release(true)?;
        self.pairs.finish()?;
        let lacks = |name| Err(Error::File(format!("no board has a column or key named {name:?}")));
        self.unseen.first().map_or(Ok(()), lacks)
    }

    /// Sends on `all` the boards that are held, or those that later ones need not explain.
    fn release(&mut self, all: bool) -> Result {
        while self.held.front().is_some_and(|held| all || !self.must_wait(held))
            && let Some((draft, fitting)) = self.held.pop_front()
        {
            self.held_bytes -= draft.size();
            let mut entry = self.decode(&draft, &fitting).unwrap_or_else(|why| {
                // The cells of a board with rules would read back as a classic puzzle.
                let text = if draft.variant.has_rules() { "".into() } else { draft.puzzle.text() };
                Entry { cells: text.into(), fault: Some(why), ..Entry::at(draft.line) }
            });
            entry.carried = draft.carried.into_iter().map(Option::unwrap_or_default).collect();
            entry.id = draft.id;
            self.pairs.push(&mut entry, draft.cue)?;
        }
        Ok(())
    }

    fn refuse_if_all_spoilt(&self) -> Result {
        match self.held.front() {
            Some((Draft { line, fault: Some(fault), .. }, _)) if self.spoilt == self.count => {
                Err(Error::Line(*line, fault.to_string()))
            }
            _ => Ok(()),
        }
    }

    fn must_wait(&self, (draft, fitting): &(Draft, Vec<Alphabet>)) -> bool {
        let large = Shape::for_cells(draft.puzzle.len()).filter(|shape| shape.side() > 9);
        let is_unknown =
            |shape: Shape| self.options.alphabet.or(self.usual[shape.side()]).is_none();
        self.spoilt == self.count || fitting.len() > 1 && large.is_some_and(is_unknown)
    }

    /// The alphabets that a board fits, the likeliest first. Its answer may leave only one.
    fn alphabets(&self, draft: &Draft) -> Vec<Alphabet> {
        let fitting = if draft.fault.is_none() { draft.puzzle.alphabets() } else { Vec::new() };
        if let Some(answer) = draft.answer.as_ref().filter(|a| a.len() == draft.puzzle.len())
            && fitting.len() > 1
            && let [only] = answer.alphabets()[..]
            && fitting.contains(&only)
        {
            return vec![only];
        }
        fitting
    }

    fn decode(&self, draft: &Draft, fitting: &[Alphabet]) -> Result<Entry, String> {
        let (puzzle, variant, mut entry) = (&draft.puzzle, &draft.variant, Entry::at(draft.line));
        if let Some(fault) = &draft.fault {
            return Err(fault.to_string());
        }
        let stated = variant.shape()?;
        let shape = |cells| self.shape(stated, cells).map_err(|error| error.to_string());
        let is_near = puzzle.len().abs_diff(PENCILMARKS) < PENCILMARK_SLIPS;
        if let Some(side) = puzzle.side_of_marks().or(is_near.then_some(9)) {
            entry.shape = shape(side * side)?;
            read_marks(puzzle, &mut entry)?;
        } else {
            entry.shape = shape(puzzle.len())?;
            entry.symbols = self.symbols(puzzle, fitting);
            entry.cells = translate(puzzle, entry.shape, entry.symbols)?;
            entry.marks.clone_from(&draft.marks);
            foreign::of_cells(&entry.cells).map_or(Ok(()), Err)?;
        }
        entry.rules = variant.check(entry.shape, &self.options.rules)?;
        entry.warning = variant.warning().or_else(|| draft.warning.clone());
        match draft.answer.as_ref().filter(|_| self.options.answers) {
            Some(answer) if answer.is_missing() => entry.lacks_answer = true,
            Some(answer) => {
                entry.answer = translate(answer, entry.shape, entry.symbols)
                    .map_err(|why| format!("in the answer, {why}"))?;
            }
            None => {}
        }
        Ok(entry)
    }

    /// The shape that the file states, or else the nearest that the user does, or else the default.
    #[inline]
    fn shape(&self, stated: Option<Shape>, cells: usize) -> Result<Shape, BoardError> {
        let nearest = self.options.boxes.iter().min_by_key(|shape| shape.cells().abs_diff(cells));
        match stated.or(nearest.copied()) {
            Some(shape) if shape.cells() == cells => Ok(shape),
            Some(shape) => Err(BoardError::CellCount { cells, shape }),
            None => Shape::for_cells(cells).ok_or_else(|| BoardError::for_cell_count(cells)),
        }
    }

    fn symbols(&self, puzzle: &Cells, fitting: &[Alphabet]) -> Symbols {
        let side = puzzle.side();
        let usual = self.usual[side].filter(|usual| fitting.contains(usual));
        let known = self.options.alphabet.or(usual).or(fitting.first().copied());
        let alphabet = known.unwrap_or_else(|| {
            // The board is damaged, and the nearest alphabet points at the damage. A board that
            // fits 1-G but for a few zeros among its dots must not pass as 1-G.
            let misfits = |a: Alphabet| puzzle.count(|code| a.cell(code, side).is_none());
            let all = [Alphabet::Standard, Alphabet::FromZero, Alphabet::Letters];
            let allowed = all.into_iter().take(if side > 9 { 3 } else { 1 });
            allowed.filter(|&a| misfits(a) > 0).min_by_key(|&a| misfits(a)).unwrap_or_default()
        });
        let has_letters = || puzzle.count(|c| c.is_ascii_alphabetic() && !cells::is_blank(c)) > 0;
        Symbols { alphabet, numbers: side > 9 && puzzle.spaced && !has_letters() }
    }
}

/// `cells` in the API's symbols.
fn translate(cells: &Cells, shape: Shape, from: Symbols) -> Result<Vec<u8>, String> {
    let side = shape.side();
    if cells.len() != shape.cells() {
        return Err(BoardError::CellCount { cells: cells.len(), shape }.to_string());
    }
    // Among other blanks, a question mark is more likely a character that some program has lost.
    let is_blank = |code: u8| from.alphabet.cell(code, side) == Some(0);
    let has_other_blanks = cells.count(|code| code != b'?' && is_blank(code)) > 0;
    let symbol = |(i, &code): (usize, &u8)| {
        let cell = from.alphabet.cell(code, side).filter(|_| code != b'?' || !has_other_blanks);
        cell.map(symbols::symbol).ok_or_else(|| {
            let (symbol, row, column) = (cells.text_of(i), i / side + 1, i % side + 1);
            let [first, last] = [1, side as u8].map(|digit| from.name(symbols::symbol(digit)));
            format!(
                "'{}' at row {row}, column {column} is not a symbol of a {side}x{side} board: \
                 use {first}-{last}, or '.' for a blank",
                symbol.escape_debug(),
            )
        })
    };
    cells.codes.iter().enumerate().map(symbol).collect()
}

/// Reads a place for each candidate of each cell. A cell with one candidate is a clue.
fn read_marks(text: &Cells, entry: &mut Entry) -> Result<(), String> {
    let side = entry.shape.side();
    if text.len() != side.pow(3) {
        let (len, wanted) = (text.len(), side.pow(3));
        return Err(format!("{len} characters, but {side}x{side} pencilmarks have {wanted}"));
    }
    for (cell, codes) in text.codes.chunks(side).enumerate() {
        let mut set = 0u32;
        for (digit, &code) in (1..).zip(codes) {
            if code == symbols::symbol(digit) {
                set |= crate::board::bit(digit);
            } else if !cells::is_blank(code) || code == b'?' {
                let symbol = text.text_of(cell * side + usize::from(digit) - 1);
                let place = format!("row {}, column {}", cell / side + 1, cell % side + 1);
                let found = format!("'{}' in the place of {digit}", symbol.escape_debug());
                return Err(format!("the pencilmarks at {place} have {found}"));
            }
        }
        entry.marks.push(set);
        entry.cells.push(symbols::symbol(if set.is_power_of_two() {
            set.ilog2() as u8 + 1
        } else {
            0
        }));
    }
    Ok(())
}
