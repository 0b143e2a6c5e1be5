//! What a command has to say about one board, and the columns that commands share.

use serde_json::{Value, json};

use super::columns::{Columns, Record};
use crate::{
    board::{Conflict, Rules, Shape, bit, symbols},
    files::{Cells, Symbols, variant::Rule},
};

/// A board, and where it came from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Subject<'a> {
    pub index: u64,
    pub file: &'a str,
    pub line: u64,
    pub id: &'a str,
    /// The values of the columns to carry. Those that are missing are empty.
    pub carried: &'a [String],
    /// None for a damaged board.
    pub shape: Option<Shape>,
    pub symbols: Symbols,
    /// The cells in the API's symbols, or the text of a damaged board.
    pub puzzle: &'a [u8],
    /// The file's answer in the API's symbols, or nothing.
    pub answer: &'a [u8],
    /// A set of candidates for each cell, or nothing.
    pub marks: &'a [u32],
    pub rules: Option<&'a Rules>,
}

impl<'a> Subject<'a> {
    /// The puzzle, unless it is damaged.
    pub(super) fn cells(&self) -> Cells<'a> {
        if self.shape.is_some() { Cells::Symbols(self.puzzle) } else { Cells::NONE }
    }

    /// Whether its cells alone would be read as another puzzle.
    pub fn is_variant(&self) -> bool {
        self.rules.is_some()
            || self.shape.is_some_and(|it| Shape::for_cells(it.cells()) != Some(it))
    }

    /// The pencilmarks, with a character for each digit of each cell. A clue has just its own.
    pub(super) fn pencilmarks(&self) -> Vec<u8> {
        let (side, clues) = (self.marks.len().isqrt() as u8, Cells::Symbols(self.puzzle));
        let cell = |(cell, &marks): (usize, &u32)| {
            let set = if clues.digit(cell) == 0 { marks } else { marks & bit(clues.digit(cell)) };
            (1..=side)
                .map(move |digit| symbols::symbol(if set & bit(digit) == 0 { 0 } else { digit }))
        };
        self.marks.iter().enumerate().flat_map(cell).collect()
    }

    /// Some of its cells, as `r1c2,r3c4`.
    pub(super) fn places(&self, cells: impl Iterator<Item = usize>) -> String {
        let side = self.shape.unwrap_or(Shape::CLASSIC).side();
        let place = |cell: usize| format!("r{}c{}", cell / side + 1, cell % side + 1);
        cells.map(place).collect::<Vec<_>>().join(",")
    }
}

/// A record, with what the formats for people show of it.
pub(crate) trait Report: Record {
    /// Whether `html` can show it.
    const PRINTS: bool = false;
    /// Whether its board is the puzzle, to be read again.
    const IS_PUZZLE: bool = false;
    /// Whether its board came from a file.
    const HAS_SOURCE: bool = true;

    fn subject(&self) -> &Subject<'_>;
    /// The board that `text` starts with and `grid` draws.
    fn board(&self) -> Cells<'_>;
    /// The outcome, and its figures.
    fn verdict(&self, _out: &mut Vec<u8>) {}
    fn detail(&self) -> &str {
        ""
    }
    fn conflicts(&self) -> &[Conflict] {
        &[]
    }
    /// Whether to mark a cell that is in no conflict.
    fn is_wrong(&self, _cell: usize) -> bool {
        false
    }
    /// A set for each cell, to show in place of the board; or nothing.
    fn candidates(&self) -> &[u32] {
        &[]
    }
    /// A board that follows its own in `text` and `grid`, as an answer does in a file.
    fn answer(&self) -> Cells<'_> {
        Cells::NONE
    }
    /// Further boards, each with its name.
    fn more_boards(&self, _write: impl FnMut(&str, Cells<'_>)) {}
    /// Whole lines that follow the board in `text` and `grid`.
    fn postscript(&self, _out: &mut Vec<u8>) {}
    /// What `html` says under the puzzle.
    fn caption(&self) -> Vec<String> {
        Vec::new()
    }
    /// What `html` has at the back.
    fn solution(&self) -> Cells<'_> {
        Cells::NONE
    }
}

/// The first columns of a board that came from a file.
#[inline(always)]
pub(super) fn source_columns<R: Report>(columns: &mut impl Columns<R>) {
    columns.number("index", |row| row.subject().index);
    columns.text("file", |row| row.subject().file);
    columns.number("line", |row| row.subject().line);
    columns.text("id", |row| row.subject().id);
    columns.add("puzzle", |row, mut field| match row.subject() {
        Subject { shape: None, puzzle, .. } => field.text(&String::from_utf8_lossy(puzzle)),
        Subject { marks: [], puzzle, .. } => field.board(Cells::Symbols(puzzle)),
        marked => field.board(Cells::Symbols(&marked.pencilmarks())),
    });
}

/// The last ones: its boxes or regions and its rules, as the reader takes them.
#[inline(always)]
pub(super) fn rule_columns<R: Report>(columns: &mut impl Columns<R>) {
    let boxes = |row: &R| {
        let subject = row.subject();
        let is_stated = subject.rules.is_some() || R::IS_PUZZLE && subject.is_variant();
        subject.shape.filter(|shape| is_stated && shape.has_boxes())
    };
    columns.nested("box_rows", |row| boxes(row).map(Shape::box_rows));
    columns.nested("box_cols", |row| boxes(row).map(Shape::box_cols));
    columns.nested("regions", |row| unless_empty(row.subject().rules?.irregular_regions()));
    columns.nested("rules", |row| row.subject().rules.map(Rule::list));
}

#[inline(always)]
pub(super) fn conflicts_column<R: Report>(columns: &mut impl Columns<R>) {
    let object = |Conflict { unit, index, digit, cells }: &Conflict| {
        let (unit, symbol) = (unit.name(), symbols::to_string(&[*digit]));
        json!({ "unit": unit, "unit_index": index, "symbol": symbol, "cells": cells })
    };
    columns.nested("conflicts", |row| match row.conflicts() {
        [] => None,
        conflicts => Some(conflicts.iter().map(object).collect::<Value>()),
    });
}

#[inline]
pub(super) fn unless_empty<T: Clone>(list: &[T]) -> Option<Vec<T>> {
    if list.is_empty() { None } else { Some(list.to_vec()) }
}

/// A board alone has the columns by which its result is known again, in a job that resumes.
impl Record for Subject<'_> {
    type Choices = ();

    fn choices(&self) {}

    fn columns((): (), columns: &mut impl Columns<Self>) {
        source_columns(columns);
        columns.board("answer", |row| Cells::Symbols(row.answer));
        rule_columns(columns);
    }
}

impl Report for Subject<'_> {
    fn subject(&self) -> &Subject<'_> {
        self
    }

    fn board(&self) -> Cells<'_> {
        self.cells()
    }
}
