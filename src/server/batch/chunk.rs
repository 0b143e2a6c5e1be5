//! Consecutive boards of a stream, from their intake until their results have gone.

use std::mem;

use super::reply::Reply;
use crate::{
    board::{Boards, Shape},
    pool::Permit,
    server::solve::{Part, Work},
    wire::{self, Malformed, Settings, proto},
};

/// The form in which boards came, and in which their results go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Messages,
    Packed(Shape),
}

/// Where one board's result is.
enum Slot {
    Solving,
    Answered { part: u32, answer: u32 },
    Malformed(Box<Malformed>),
    Sent,
}

/// A chunk that is being filled.
pub(super) struct Draft {
    work: Work,
    form: Form,
    weight: usize,
    ids: Vec<String>,
    slots: Vec<Slot>,
    /// The slot of each board in `work`, which holds no malformed ones.
    slot_of: Vec<u32>,
}

impl Draft {
    pub fn new(first_index: u64, form: Form, settings: Settings) -> Self {
        let work = Work { tag: first_index, boards: Boards::new(), settings };
        Self { work, form, weight: 0, ids: Vec::new(), slots: Vec::new(), slot_of: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn weight(&self) -> usize {
        self.weight
    }

    pub fn takes(&self, form: Form, settings: &Settings) -> bool {
        self.form == form && self.work.settings == *settings
    }

    /// The memory that a board and its solutions take, in plain 9x9 boards.
    pub fn weigh(&self, cells: usize) -> usize {
        let options = &self.work.settings.options;
        let extras = options.extra_solution_limit.min(options.solution_limit - 1) as usize;
        // A board's overheads come to about four times its cells.
        (cells * (4 + extras)).div_ceil(4 * Shape::CLASSIC.cells())
    }

    pub fn weigh_message(&self, board: &proto::Board) -> usize {
        let cells = board.cells.len().max(board.candidates.len()).clamp(1, Shape::MAX_CELLS);
        self.weigh(cells) * if board.candidates.is_empty() { 1 } else { 2 }
    }

    /// How many more boards of this weight fit under `limit`. The first always does.
    pub fn room_for(&self, weight: usize, limit: usize) -> usize {
        (limit.saturating_sub(self.weight) / weight).max(usize::from(self.slots.is_empty()))
    }

    pub fn push_message(&mut self, board: proto::Board) {
        self.weight += self.weigh_message(&board);
        let pushed = wire::push_board(&mut self.work.boards, &board);
        self.ids.push(if matches!(pushed, Err(Malformed::LongId(_))) {
            String::new()
        } else {
            board.id
        });
        self.add_slots(pushed.map(|()| 1));
    }

    pub fn push_packed(&mut self, text: &[u8], shape: Shape) {
        let boards = text.len() / shape.cells();
        self.weight += boards * self.weigh(shape.cells());
        if self.work.boards.push_packed(text, shape).is_ok() {
            return self.add_slots(Ok(boards));
        }
        for board in text.chunks(shape.cells()) {
            let pushed = self.work.boards.push_packed(board, shape);
            self.add_slots(pushed.map(|()| 1).map_err(Into::into));
        }
    }

    fn add_slots(&mut self, pushed: Result<usize, Malformed>) {
        match pushed {
            Ok(boards) => {
                let slots = self.len()..self.len() + boards;
                self.slot_of.extend(slots.clone().map(|slot| slot as u32));
                self.slots.extend(slots.map(|_| Slot::Solving));
            }
            Err(malformed) => self.slots.push(Slot::Malformed(Box::new(malformed))),
        }
    }

    /// Splits into what the stream keeps and what the pool solves.
    pub fn admit(self, permit: Permit) -> (Chunk, Work) {
        let Self { work, form, ids, slots, slot_of, .. } = self;
        let chunk = Chunk {
            first_index: work.tag,
            form,
            rated: work.settings.rate,
            ids,
            ready: slots.len() - slot_of.len(),
            slots,
            slot_of,
            parts: Vec::new(),
            first_unsent: 0,
            _permit: permit,
        };
        (chunk, work)
    }
}

/// A chunk in flight.
pub(super) struct Chunk {
    first_index: u64,
    form: Form,
    rated: bool,
    ids: Vec<String>,
    slots: Vec<Slot>,
    slot_of: Vec<u32>,
    parts: Vec<Part>,
    /// The results that are here and have not gone.
    ready: usize,
    first_unsent: usize,
    _permit: Permit,
}

impl Chunk {
    pub fn receive(&mut self, part: Part) {
        for (index, answer) in part.answers.iter().enumerate() {
            let slot = self.slot_of[answer.board as usize] as usize;
            self.slots[slot] =
                Slot::Answered { part: self.parts.len() as u32, answer: index as u32 };
        }
        self.ready += part.answers.len();
        self.parts.push(part);
    }

    pub fn is_sent(&self) -> bool {
        self.first_unsent == self.slots.len()
    }

    /// Adds the results that may go now to `reply`, and says whether later chunks may add theirs.
    pub fn send(&mut self, reply: &mut Reply<'_>, unordered: bool) -> bool {
        for slot in self.first_unsent..self.slots.len() {
            let finished = match &self.slots[slot] {
                &Slot::Answered { part, answer } => {
                    Some(Ok(self.parts[part as usize].get(answer as usize)))
                }
                Slot::Malformed(malformed) => Some(Err(&**malformed)),
                Slot::Sent => None,
                Slot::Solving if unordered && self.ready > 0 => continue,
                Slot::Solving => return unordered,
            };
            if let Some(finished) = finished {
                let index = self.first_index + slot as u64;
                let added = match self.form {
                    Form::Messages => {
                        reply.add_message(index, || mem::take(&mut self.ids[slot]), finished)
                    }
                    Form::Packed(shape) => {
                        reply.add_packed(index, shape, self.rated, self.ready, finished)
                    }
                };
                if !added {
                    return false;
                }
                self.slots[slot] = Slot::Sent;
                self.ready -= 1;
            }
            self.first_unsent += usize::from(slot == self.first_unsent);
        }
        true
    }
}
