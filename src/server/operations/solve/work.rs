//! A chunk's boards once they are checked, and the encoding of their results.

use prost::{Message, encoding};

use crate::{
    board::{Boards, Shape},
    metrics::Counts,
    server::{
        stream::{Cut, Items, Outlet, Reply},
        transport::{frame, frame_with},
    },
    solver::{Answers, Solver},
    wire::{self, Bounded, Finished, Malformed, Notes, PackedColumns, Settings, Solved, proto},
};

/// More than the bytes of a packed result's outcome, counts and statistics.
const FIXED_BYTES: usize = 32;

/// The field number of `SolveBatchResponse.results`.
const RESULTS_FIELD: u32 = 1;

/// The form of the results.
#[derive(Clone, Copy)]
enum Form {
    Unary,
    Messages,
    Packed(Shape),
}

/// Boards to solve together. Each board that came has a slot, which is its place in the chunk.
pub(super) struct Work {
    pub outlet: Outlet,
    pub solver: Solver,
    pub settings: Settings,
    /// The boards that are not malformed, and the slot of each.
    pub boards: Boards,
    pub slot_of: Vec<u32>,
    pub malformed: Vec<(u32, Malformed)>,
    form: Form,
    /// By slot, unless the boards are packed.
    ids: Vec<String>,
}

impl Work {
    pub fn unary(
        solver: Solver,
        boards: Boards,
        id: String,
        settings: Settings,
        outlet: Outlet,
    ) -> Self {
        Self {
            boards,
            slot_of: vec![0],
            ids: vec![id],
            ..Self::new(solver, Form::Unary, settings, outlet)
        }
    }

    pub fn check(solver: Solver, cut: Cut<Settings>, outlet: Outlet) -> Self {
        match cut.items {
            Items::Messages(messages) => {
                let mut work = Self::new(solver, Form::Messages, cut.settings, outlet);
                let mut board = Bounded::<proto::Board>::default();
                for message in messages {
                    board.clear();
                    if let Err(error) = board.merge(&message[..]) {
                        work.outlet.fail(work.slots(), wire::undecodable(error));
                        break;
                    }
                    work.push_message(&board.0);
                }
                work
            }
            Items::Packed(shape, runs) => {
                let mut work = Self::new(solver, Form::Packed(shape), cut.settings, outlet);
                for run in runs {
                    let start = work.boards.len();
                    work.push_packed(&run.cells, shape);
                    if let Some(rules) = &run.rules {
                        work.boards.set_rules(start, rules);
                    }
                }
                work
            }
        }
    }

    fn new(solver: Solver, form: Form, settings: Settings, outlet: Outlet) -> Self {
        let (boards, slot_of, malformed, ids) = Default::default();
        Self { outlet, solver, settings, boards, slot_of, malformed, form, ids }
    }

    pub fn slots(&self) -> usize {
        self.slot_of.len() + self.malformed.len()
    }

    fn push_message(&mut self, board: &proto::Board) {
        let pushed = wire::push_board(&mut self.boards, board);
        let id = if matches!(pushed, Err(Malformed::LongId(_))) { "" } else { &board.id };
        self.ids.push(id.to_owned());
        self.add_slots(pushed.map(|()| 1));
    }

    fn push_packed(&mut self, text: &[u8], shape: Shape) {
        if self.boards.push_packed(text, shape).is_ok() {
            return self.add_slots(Ok(text.len() / shape.cells()));
        }
        for board in text.chunks(shape.cells()) {
            let pushed = self.boards.push_packed(board, shape);
            self.add_slots(pushed.map(|()| 1).map_err(Into::into));
        }
    }

    fn add_slots(&mut self, pushed: Result<usize, Malformed>) {
        let first = self.slots() as u32;
        match pushed {
            Ok(boards) => self.slot_of.extend(first..first + boards as u32),
            Err(malformed) => self.malformed.push((first, malformed)),
        }
    }

    /// Everything about one of `answers`, which are to these boards.
    #[inline(always)]
    pub fn solved<'a>(
        &'a self,
        answers: &'a Answers,
        index: usize,
        notes: Option<&'a Notes>,
    ) -> Solved<'a> {
        let (answer, options) = (&answers[index], &self.settings.options);
        Solved { board: self.boards.get(answer.board as usize), options, answer, answers, notes }
    }

    /// Sends as many of the results for consecutive slots, from `first`, as make one response. Says
    /// how many that was.
    pub fn send<'a>(&self, first: usize, results: impl Iterator<Item = Finished<'a>>) -> usize {
        let (mut sent, mut counts) = (0, Counts::default());
        let expected = results.size_hint().1.unwrap_or_default();
        let results = results.inspect(|finished| {
            sent += 1;
            match finished {
                Ok(solved) => counts.answered(solved.board.shape, solved.answer),
                Err(_) => counts.malformed(),
            }
        });
        let framed = match self.form {
            Form::Unary => {
                frame(&proto::SolveResponse { result: self.messages(first, results).next() })
            }
            Form::Messages => {
                let mut framed = frame_with(0, |out| {
                    for result in self.messages(first, results) {
                        encoding::message::encode(RESULTS_FIELD, &result, out);
                        if out.len() >= Reply::FULL {
                            break;
                        }
                    }
                });
                framed.shrink_to_fit();
                framed
            }
            Form::Packed(shape) => self.pack(first, shape, expected, results),
        };
        self.outlet.send(first, sent, framed, counts);
        sent
    }

    fn messages<'a>(
        &self,
        first: usize,
        results: impl Iterator<Item = Finished<'a>>,
    ) -> impl Iterator<Item = proto::SolveResult> {
        results.zip(first..).map(|(finished, slot)| {
            wire::solve_result(self.outlet.first + slot as u64, self.ids[slot].clone(), finished)
        })
    }

    fn pack<'a>(
        &self,
        first: usize,
        shape: Shape,
        expected: usize,
        results: impl Iterator<Item = Finished<'a>>,
    ) -> Vec<u8> {
        let first_index = self.outlet.first + first as u64;
        let mut columns = PackedColumns::new(first_index, shape, &self.settings, expected);
        let mut bytes = 0;
        for finished in results {
            bytes += FIXED_BYTES
                + shape.cells() * (1 + usize::from(self.settings.canonical))
                + columns.push(finished).map_or(0, Message::encoded_len);
            if bytes >= Reply::FULL {
                break;
            }
        }
        frame_with(bytes, |out| columns.encode(out))
    }
}
