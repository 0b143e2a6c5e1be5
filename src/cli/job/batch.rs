//! Consecutive boards of one file, stored back to back.

use std::sync::Arc;

use super::convert;
use crate::{
    board::{Rules, Shape},
    files::{Symbols, read::Entry, write::Subject},
    proto::{PackedBoards, SolveBatchRequest},
};

/// A batch is full at the work of this many 9x9 boards, or at [`MAX_BYTES`].
const MAX_BOARDS: usize = 2048;
const MAX_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub(crate) struct Batch {
    file: Arc<str>,
    first_index: u64,
    records: Vec<Record>,
    cells: Vec<u8>,
    marks: Vec<u32>,
    text: String,
    carried: Vec<String>,
    carried_bytes: usize,
    kinds: Vec<(Kind, usize)>,
    work: usize,
}

/// A board's place, and the lengths of its parts in the batch's buffers.
#[derive(Debug)]
struct Record {
    line: u64,
    shape: Shape,
    symbols: Symbols,
    rules: Option<Arc<Rules>>,
    puzzle: u32,
    answer: u32,
    marks: u32,
    id: u32,
    fault: u32,
    carried: u16,
    lacks_answer: bool,
}

/// The boards of a batch that travel in one request, however they are mixed with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind {
    pub shape: Shape,
    /// Pencilmarks, and rules that differ from board to board, cannot be packed.
    pub needs_messages: bool,
    pub has_answer: bool,
    /// The file has answers, and none for these puzzles.
    pub lacks_answer: bool,
}

impl Record {
    #[inline]
    fn kind(&self) -> Option<Kind> {
        let Self { shape, marks, answer, lacks_answer, fault, .. } = *self;
        (fault == 0).then_some(Kind {
            shape,
            needs_messages: marks > 0 || self.rules.is_some(),
            has_answer: answer > 0,
            lacks_answer,
        })
    }
}

/// One board of a batch.
pub(crate) struct Item<'a> {
    pub subject: Subject<'a>,
    pub answer: &'a [u8],
    /// None for a damaged board.
    pub kind: Option<Kind>,
    /// Why it is no board, if the subject has no shape.
    pub fault: &'a str,
}

impl Batch {
    pub fn new(file: Arc<str>, first_index: u64) -> Self {
        let (records, cells, marks, text, carried, kinds) = Default::default();
        Self {
            file,
            first_index,
            records,
            cells,
            marks,
            text,
            carried,
            carried_bytes: 0,
            kinds,
            work: 0,
        }
    }

    /// Leaves an empty batch for the boards that follow, with room for as many again.
    pub fn take(&mut self) -> Self {
        let mut next = Self::new(self.file.clone(), self.end());
        next.records.reserve(self.records.len());
        next.cells.reserve(self.cells.len());
        std::mem::replace(self, next)
    }

    /// The index of the board after these.
    pub fn end(&self) -> u64 {
        self.first_index + self.records.len() as u64
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Each kind of board and how many there are, in order of appearance.
    pub fn kinds(&self) -> &[(Kind, usize)] {
        &self.kinds
    }

    pub fn is_full(&self) -> bool {
        let bytes = self.cells.len() + self.text.len() + self.carried_bytes + self.marks.len() * 4;
        self.work >= MAX_BOARDS || bytes >= MAX_BYTES
    }

    #[inline]
    pub fn push(&mut self, entry: &Entry) {
        let fault = entry.fault.as_deref().unwrap_or_default();
        let record = Record {
            line: entry.line,
            shape: entry.shape,
            symbols: entry.symbols,
            rules: entry.rules.clone(),
            puzzle: entry.cells.len() as u32,
            answer: entry.answer.len() as u32,
            marks: entry.marks.len() as u32,
            id: entry.id.len() as u32,
            fault: fault.len() as u32,
            carried: entry.carried.len() as u16,
            lacks_answer: entry.lacks_answer,
        };
        self.cells.extend_from_slice(&entry.cells);
        self.cells.extend_from_slice(&entry.answer);
        self.marks.extend_from_slice(&entry.marks);
        self.text.push_str(&entry.id);
        self.text.push_str(fault);
        for value in &entry.carried {
            self.carried_bytes += value.len();
            self.carried.push(value.clone());
        }
        if let Some(kind) = record.kind() {
            match self.kinds.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, count)) => *count += 1,
                None => self.kinds.push((kind, 1)),
            }
        }
        self.records.push(record);
        // Large boards are slow, so small batches of them share out better among daemons.
        self.work += entry.cells.len().pow(2).div_ceil(81 * 81).max(1);
        self.work +=
            entry.rules.as_ref().map_or(0, |rules| rules.bytes() * MAX_BOARDS / MAX_BYTES + 1);
    }

    pub fn items_of(&self, kind: Kind) -> impl Iterator<Item = Item<'_>> {
        self.items().filter(move |item| item.kind == Some(kind))
    }

    /// One request for each kind of board, in order of appearance.
    pub fn to_solve(&self) -> impl Iterator<Item = SolveBatchRequest> {
        self.kinds.iter().map(|&(kind, count)| {
            let mut request = SolveBatchRequest::default();
            if kind.needs_messages {
                let boards = self.items_of(kind).filter_map(|item| convert::board(&item.subject));
                request.boards = boards.collect();
            } else {
                request.packed = Some(self.packed(kind, count).0);
            }
            request
        })
    }

    /// The puzzles of the `count` boards of a kind, and their answers.
    pub fn packed(&self, kind: Kind, count: usize) -> (PackedBoards, Vec<u8>) {
        let size = count * kind.shape.cells();
        let mut cells = Vec::with_capacity(size);
        let mut answers = Vec::with_capacity(if kind.has_answer { size } else { 0 });
        for item in self.items_of(kind) {
            cells.extend_from_slice(item.subject.puzzle);
            answers.extend_from_slice(item.answer);
        }
        let (box_rows, box_cols) = (kind.shape.box_rows() as u32, kind.shape.box_cols() as u32);
        (PackedBoards { cells: cells.into(), box_rows, box_cols, ..<_>::default() }, answers)
    }

    #[inline]
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let (mut cells, mut marks, mut text) = (&self.cells[..], &self.marks[..], &self.text[..]);
        let mut carried = &self.carried[..];
        self.records.iter().zip(self.first_index..).map(move |(record, index)| {
            let (puzzle, answer, own_marks, id, fault, own_carried);
            (puzzle, cells) = cells.split_at(record.puzzle as usize);
            (answer, cells) = cells.split_at(record.answer as usize);
            (own_marks, marks) = marks.split_at(record.marks as usize);
            (id, text) = text.split_at(record.id as usize);
            (fault, text) = text.split_at(record.fault as usize);
            (own_carried, carried) = carried.split_at(record.carried.into());
            let subject = Subject {
                index,
                file: &self.file,
                line: record.line,
                id,
                carried: own_carried,
                shape: fault.is_empty().then_some(record.shape),
                symbols: record.symbols,
                puzzle,
                marks: own_marks,
                rules: record.rules.as_deref(),
            };
            Item { subject, answer, kind: record.kind(), fault }
        })
    }
}
