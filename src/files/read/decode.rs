//! Gives a draft's symbols their meaning.

use std::collections::VecDeque;

use super::{
    Draft, Entry, Error, Fault, Options, Sink,
    cells::{self, Cells, PENCILMARKS},
    pair::Pairs,
};
use crate::{
    board::{BoardError, Shape, symbols},
    files::{Alphabet, Symbols},
};

/// The most boards to look past for one that shows the file's alphabet, and their most bytes.
const MAX_HELD: usize = 4096;
const MAX_HELD_BYTES: usize = 8 << 20;
/// A file that starts with this many rounded boards has lost them all.
const MAX_ROUNDED: usize = 16;

pub(super) struct Decoder<'a> {
    options: &'a Options,
    pairs: Pairs<'a>,
    entry: Entry,
    /// For each side, the alphabet of the latest board that fits only one.
    usual: [Option<Alphabet>; Shape::MAX_SIDE + 1],
    /// A board that fits several alphabets, and those after it.
    held: VecDeque<Draft>,
    held_bytes: usize,
    drafts: u64,
    rounded: u64,
}

impl<'a> Decoder<'a> {
    pub fn new(options: &'a Options, sink: &'a mut dyn Sink) -> Self {
        Self {
            options,
            pairs: Pairs::new(options, sink),
            entry: Entry::default(),
            usual: [options.alphabet; _],
            held: VecDeque::new(),
            held_bytes: 0,
            drafts: 0,
            rounded: 0,
        }
    }

    /// The number of boards so far, sound or not.
    pub fn count(&self) -> u64 {
        self.drafts
    }

    pub fn push(&mut self, draft: &Draft) -> Result<(), Error> {
        self.drafts += 1;
        self.rounded += u64::from(matches!(draft.fault, Some(Fault::Rounded(_))));
        if let Some((side, alphabets)) = self.large_alphabets(draft)
            && let [only] = alphabets[..]
        {
            self.usual[side] = Some(only);
        }
        if self.held.is_empty() && !self.must_wait(draft) {
            return self.emit(draft);
        }
        self.held.push_back(draft.clone());
        self.held_bytes += draft.size();
        if self.held.len() == MAX_ROUNDED {
            self.refuse_if_all_rounded()?;
        }
        if self.held.len() >= MAX_HELD || self.held_bytes >= MAX_HELD_BYTES {
            return self.release();
        }
        while let Some(draft) = self.held.pop_front() {
            if self.must_wait(&draft) {
                self.held.push_front(draft);
                break;
            }
            self.held_bytes -= draft.size();
            self.emit(&draft)?;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.pairs.flush()
    }

    /// Stops waiting for later boards to explain earlier ones.
    pub fn settle(&mut self) -> Result<(), Error> {
        self.release()?;
        self.pairs.settle()
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        self.release()?;
        self.pairs.finish()
    }

    fn release(&mut self) -> Result<(), Error> {
        self.refuse_if_all_rounded()?;
        self.held_bytes = 0;
        std::mem::take(&mut self.held).iter().try_for_each(|draft| self.emit(draft))
    }

    fn refuse_if_all_rounded(&self) -> Result<(), Error> {
        match self.held.front() {
            Some(Draft { line, fault: Some(fault), .. }) if self.rounded == self.drafts => {
                Err(Error::Line(*line, describe(fault)))
            }
            _ => Ok(()),
        }
    }

    fn must_wait(&self, draft: &Draft) -> bool {
        let is_open =
            |(side, fitting): (usize, Vec<_>)| fitting.len() > 1 && self.usual[side].is_none();
        self.rounded == self.drafts || self.large_alphabets(draft).is_some_and(is_open)
    }

    /// The side of a board above 9x9 and the alphabets that it fits, unless the user named one.
    #[inline]
    fn large_alphabets(&self, draft: &Draft) -> Option<(usize, Vec<Alphabet>)> {
        if draft.puzzle.len() <= 81 || draft.fault.is_some() || self.options.alphabet.is_some() {
            return None;
        }
        let side = Shape::for_cells(draft.puzzle.len())?.side();
        let mut fitting = draft.puzzle.alphabets(side);
        if fitting.len() > 1
            && draft.answer.len() == draft.puzzle.len()
            && let [only] = draft.answer.alphabets(side)[..]
            && fitting.contains(&only)
        {
            fitting = vec![only];
        }
        Some((side, fitting))
    }

    fn emit(&mut self, draft: &Draft) -> Result<(), Error> {
        self.entry.line = draft.line;
        self.entry.id.clone_from(&draft.id);
        self.entry.cells.clear();
        self.entry.marks.clear();
        self.entry.answer.clear();
        self.entry.fault = self.decode(draft).err();
        if self.entry.fault.is_some() {
            self.entry.cells = draft.puzzle.text().into_bytes();
            self.entry.marks.clear();
            self.entry.answer.clear();
        }
        self.pairs.push(&self.entry, draft.form)
    }

    fn decode(&mut self, draft: &Draft) -> Result<(), String> {
        let Draft { puzzle, answer, .. } = draft;
        if let Some(fault) = &draft.fault {
            return Err(describe(fault));
        }
        if draft.is_small && self.options.alphabet.is_none() {
            self.entry.shape = self.shape(puzzle.len())?;
            self.entry.symbols = Symbols::default();
            let symbol = |&code: &u8| if code.wrapping_sub(b'1') < 9 { code } else { b'.' };
            self.entry.cells.extend(puzzle.codes.iter().map(symbol));
        } else if puzzle.len().abs_diff(PENCILMARKS) < 40 {
            self.entry.shape = self.shape(81)?;
            self.entry.symbols = Symbols::default();
            read_marks(puzzle, &mut self.entry)?;
        } else {
            self.entry.shape = self.shape(puzzle.len())?;
            self.entry.symbols = self.symbols(puzzle, self.entry.shape.side());
            translate(puzzle, self.entry.shape, self.entry.symbols, &mut self.entry.cells)?;
        }
        if self.options.answers && !answer.is_empty() {
            let Entry { shape, symbols, .. } = self.entry;
            translate(answer, shape, symbols, &mut self.entry.answer)
                .map_err(|why| format!("in the answer, {why}"))?;
        }
        Ok(())
    }

    #[inline]
    fn shape(&self, cells: usize) -> Result<Shape, String> {
        let stated = self.options.boxes.iter().min_by_key(|shape| shape.cells().abs_diff(cells));
        match stated {
            Some(&shape) if shape.cells() == cells => Ok(shape),
            Some(&shape) => Err(BoardError::CellCount { cells, shape }),
            None => Shape::for_cells(cells).ok_or_else(|| BoardError::for_cell_count(cells)),
        }
        .map_err(|error| error.to_string())
    }

    fn symbols(&self, puzzle: &Cells, side: usize) -> Symbols {
        let alphabet = self.options.alphabet.unwrap_or_else(|| self.alphabet(puzzle, side));
        let has_letters = || puzzle.count(|c| c.is_ascii_alphabetic() && !cells::is_blank(c)) > 0;
        Symbols { alphabet, numbers: side > 9 && puzzle.spaced && !has_letters() }
    }

    fn alphabet(&self, puzzle: &Cells, side: usize) -> Alphabet {
        if side <= 9 && cells::is_small(&puzzle.codes, side as u8) {
            return Alphabet::Standard;
        }
        let fitting = puzzle.alphabets(side);
        let usual = self.usual[side].filter(|usual| fitting.contains(usual));
        usual.or(fitting.first().copied()).unwrap_or_else(|| {
            // The board is damaged, and the nearest alphabet points at the damage. A board that
            // fits 1-G but for a few zeros among its dots must not pass as 1-G.
            let misfits = |a: Alphabet| puzzle.count(|code| a.cell(code, side).is_none());
            let all = [Alphabet::Standard, Alphabet::FromZero, Alphabet::Letters];
            let allowed = all.into_iter().take(if side > 9 { 3 } else { 1 });
            allowed.filter(|&a| misfits(a) > 0).min_by_key(|&a| misfits(a)).unwrap_or_default()
        })
    }
}

fn describe(fault: &Fault) -> String {
    match fault {
        Fault::Other(why) => why.clone(),
        Fault::Rounded(text) => format!(
            "a spreadsheet turned the puzzle into the number {text}, and its cells are lost: \
             import the column as text, and save the file again"
        ),
    }
}

/// Writes `cells` in the API's symbols.
fn translate(cells: &Cells, shape: Shape, from: Symbols, out: &mut Vec<u8>) -> Result<(), String> {
    let side = shape.side();
    if cells.len() != shape.cells() {
        return Err(BoardError::CellCount { cells: cells.len(), shape }.to_string());
    }
    for (i, &code) in cells.codes.iter().enumerate() {
        let cell = from.alphabet.cell(code, side).ok_or_else(|| {
            let (symbol, row, column) = (cells.text_of(i), i / side + 1, i % side + 1);
            format!(
                "'{}' at row {row}, column {column} is not a symbol of a {side}x{side} board: \
                 use {}, or '.' for a blank",
                symbol.escape_debug(),
                range(from, shape),
            )
        })?;
        out.push(symbols::symbol(cell));
    }
    Ok(())
}

/// The symbols of a shape, for messages.
fn range(symbols: Symbols, shape: Shape) -> String {
    let mut text = Vec::new();
    symbols.write_cell(b'1', &mut text);
    text.push(b'-');
    symbols.write_cell(symbols::symbol(shape.side() as u8), &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

/// Reads nine candidates for each cell. A cell with one candidate is a clue.
fn read_marks(text: &Cells, entry: &mut Entry) -> Result<(), String> {
    if text.len() != PENCILMARKS {
        return Err(format!("{} characters, but 9x9 pencilmarks have {PENCILMARKS}", text.len()));
    }
    for (cell, codes) in text.codes.chunks(9).enumerate() {
        let mut set = 0u32;
        for (digit, &code) in (1..).zip(codes) {
            if code == b'0' + digit {
                set |= crate::board::bit(digit);
            } else if !cells::is_blank(code) {
                let symbol = text.text_of(cell * 9 + usize::from(digit) - 1);
                return Err(format!(
                    "the pencilmarks at row {}, column {} have '{}' in the place of {digit}",
                    cell / 9 + 1,
                    cell % 9 + 1,
                    symbol.escape_debug(),
                ));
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
