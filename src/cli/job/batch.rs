//! Consecutive boards of one file, stored back to back.

use std::sync::Arc;

use crate::{
    board::{Rules, Shape},
    files::{Symbols, read::Entry, write::Subject},
    proto::{Board, PackedBoards, SolveBatchRequest},
};

/// A batch is full at the work of this many 9x9 boards, or at [`MAX_BYTES`].
const MAX_BOARDS: usize = 2048;
const MAX_BYTES: usize = 256 << 10;

#[derive(Debug, Default)]
pub(crate) struct Batch {
    file: Arc<str>,
    first_index: u64,
    rows: Vec<Row>,
    cells: Vec<u8>,
    marks: Vec<u32>,
    text: String,
    carried: Vec<String>,
    carried_bytes: usize,
    groups: Vec<Group>,
    work: usize,
}

/// A board's place, and the lengths of its parts in the batch's buffers.
#[derive(Debug)]
struct Row {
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
    kind: Option<Kind>,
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

impl Kind {
    /// For a job that sends each board by itself, and so has no need to sort them.
    pub const ANY: Self = Self {
        shape: Shape::CLASSIC,
        needs_messages: true,
        has_answer: false,
        lacks_answer: false,
    };

    /// None for a damaged board.
    #[inline]
    pub fn of(entry: &Entry) -> Option<Self> {
        let kind = Self {
            shape: entry.shape,
            needs_messages: !entry.marks.is_empty() || entry.rules.is_some(),
            has_answer: !entry.answer.is_empty(),
            lacks_answer: entry.lacks_answer,
        };
        if entry.fault.is_none() { Some(kind) } else { None }
    }
}

/// How many boards of a kind a batch has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Group {
    pub kind: Kind,
    pub boards: usize,
}

/// One board of a batch.
pub(crate) struct Item<'a> {
    pub subject: Subject<'a>,
    /// None for a board that goes to no daemon.
    pub kind: Option<Kind>,
    /// Why it is no board, if the subject has no shape.
    pub fault: &'a str,
}

impl Item<'_> {
    /// The message for a board that is not damaged. Its id stays here.
    pub fn message(&self) -> Option<Board> {
        let Subject { shape, puzzle, marks, rules, .. } = self.subject;
        Some(Board {
            cells: String::from_utf8_lossy(puzzle).into(),
            candidates: marks.to_vec(),
            ..Board::blank(shape?, rules)
        })
    }
}

impl Batch {
    pub fn new(file: Arc<str>, first_index: u64) -> Self {
        Self { file, first_index, ..Self::default() }
    }

    /// Leaves an empty batch for the boards that follow, with room for as many again.
    pub fn take(&mut self) -> Self {
        let mut next = Self::new(self.file.clone(), self.end());
        next.rows.reserve(self.rows.len());
        next.cells.reserve(self.cells.len());
        std::mem::replace(self, next)
    }

    /// The index of the board after these.
    pub fn end(&self) -> u64 {
        self.first_index + self.rows.len() as u64
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// In order of appearance.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    pub fn is_full(&self) -> bool {
        let bytes = self.cells.len() + self.text.len() + self.carried_bytes + self.marks.len() * 4;
        self.work >= MAX_BOARDS || bytes >= MAX_BYTES
    }

    #[inline]
    pub fn push(&mut self, entry: &Entry, kind: Option<Kind>) {
        let fault = entry.fault.as_deref().unwrap_or_default();
        let row = Row {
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
            kind,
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
        if let Some(kind) = kind {
            match self.groups.iter_mut().find(|group| group.kind == kind) {
                Some(group) => group.boards += 1,
                None => self.groups.push(Group { kind, boards: 1 }),
            }
        }
        self.rows.push(row);
        // Large boards are slow, so small batches of them share out better among daemons.
        self.work += entry.cells.len().pow(2).div_ceil(81 * 81).max(1);
        self.work +=
            entry.rules.as_ref().map_or(0, |rules| rules.bytes() * MAX_BOARDS / MAX_BYTES + 1);
    }

    pub fn items_of(&self, kind: Kind) -> impl Iterator<Item = Item<'_>> {
        self.items().filter(move |item| item.kind == Some(kind))
    }

    /// One request for each group.
    pub fn to_solve(&self) -> Vec<SolveBatchRequest> {
        let request = |&group: &Group| {
            let mut request = SolveBatchRequest::default();
            if group.kind.needs_messages {
                request.boards = self.items_of(group.kind).filter_map(|it| it.message()).collect();
            } else {
                request.packed = Some(self.packed(group));
            }
            request
        };
        self.groups.iter().map(request).collect()
    }

    /// The puzzles of a group.
    pub fn packed(&self, group: Group) -> PackedBoards {
        PackedBoards::of(group.kind.shape, self.joined(group, |subject| subject.puzzle))
    }

    /// A grid of each board of a group, back to back.
    pub fn joined(&self, group: Group, grid: impl Fn(Subject<'_>) -> &[u8]) -> Vec<u8> {
        let mut cells = Vec::with_capacity(group.boards * group.kind.shape.cells());
        self.items_of(group.kind).for_each(|item| cells.extend_from_slice(grid(item.subject)));
        cells
    }

    #[inline]
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let (mut cells, mut marks, mut text) = (&self.cells[..], &self.marks[..], &self.text[..]);
        let mut carried = &self.carried[..];
        self.rows.iter().zip(self.first_index..).map(move |(row, index)| {
            let (puzzle, answer, own_marks, id, fault, own_carried);
            (puzzle, cells) = cells.split_at(row.puzzle as usize);
            (answer, cells) = cells.split_at(row.answer as usize);
            (own_marks, marks) = marks.split_at(row.marks as usize);
            (id, text) = text.split_at(row.id as usize);
            (fault, text) = text.split_at(row.fault as usize);
            (own_carried, carried) = carried.split_at(row.carried.into());
            let subject = Subject {
                index,
                file: &self.file,
                line: row.line,
                id,
                carried: own_carried,
                shape: fault.is_empty().then_some(row.shape),
                symbols: row.symbols,
                puzzle,
                answer,
                marks: own_marks,
                rules: row.rules.as_deref(),
            };
            Item { subject, kind: row.kind, fault }
        })
    }
}
