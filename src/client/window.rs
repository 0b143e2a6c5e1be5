//! The requests that a job holds, and their results until they are taken in order.
//!
//! A request stays here until its last result has been taken, so the window bounds all that a job
//! holds. Streams are always read, so a slow consumer never stalls a daemon.

use std::collections::{BTreeSet, VecDeque};

use prost::Message;

use super::{
    operation::{Boards, Operation},
    retry::Setbacks,
    run::Run,
};

/// The most that a job holds, in the bytes of [`Operation::cost`].
pub(super) const WINDOW: usize = 12 << 20;

/// A request in the window.
pub(super) struct Slot<O: Operation> {
    pub request: O::Request,
    pub cost: usize,
    pub setbacks: Setbacks,
    boards: usize,
    answered: usize,
    /// Results that have not been taken.
    runs: VecDeque<Run<O::Results>>,
    /// The results for the boards that its stream cannot carry, by their place in the request.
    unsent: VecDeque<(usize, Run<O::Results>)>,
}

impl<O: Operation> Slot<O> {
    pub fn unanswered(&self) -> usize {
        self.boards - self.answered
    }

    /// The unanswered boards, in requests of at most `limit` bytes. A board that is larger by itself
    /// gets its result here.
    pub fn pieces(&mut self, operation: &O, limit: usize) -> Vec<O::Request> {
        self.unsent.clear();
        let (mut pieces, mut place) = (Vec::new(), self.answered);
        for piece in self.request.part(self.answered..self.boards).split_to_fit(limit) {
            let (boards, bytes) = (piece.len(), piece.encoded_len());
            if bytes <= limit {
                pieces.push(piece);
            } else {
                let why = format!(
                    "the board takes {bytes} bytes, but the daemon's limit (max_message_bytes) is {limit}"
                );
                self.unsent.push_back((place, Run::new(operation.malformed(piece, why))));
            }
            place += boards;
        }
        self.pass_unsent();
        pieces
    }

    /// Takes its next results off the front of `run`.
    pub fn fill_from(&mut self, run: &mut Run<O::Results>) {
        let end = self.unsent.front().map_or(self.boards, |&(place, _)| place);
        self.add(run.split_front(end - self.answered));
        self.pass_unsent();
    }

    fn pass_unsent(&mut self) {
        while self.unsent.front().is_some_and(|&(place, _)| place == self.answered)
            && let Some((_, run)) = self.unsent.pop_front()
        {
            self.add(run);
        }
    }

    fn add(&mut self, run: Run<O::Results>) {
        self.answered += run.len();
        self.setbacks = Setbacks::default();
        self.runs.push_back(run);
    }
}

/// Slots are numbered along the job.
pub(super) struct Window<O: Operation> {
    slots: VecDeque<Slot<O>>,
    /// The number of the first slot.
    pub first: usize,
    /// The numbers of the slots that no stream has.
    pub waiting: BTreeSet<usize>,
    held: usize,
}

impl<O: Operation> Window<O> {
    pub fn new() -> Self {
        Self { slots: VecDeque::new(), first: 0, waiting: BTreeSet::new(), held: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn has_room(&self) -> bool {
        self.held < WINDOW && self.waiting.is_empty()
    }

    pub fn admit(&mut self, request: O::Request, cost: usize) {
        let (boards, cost) = (request.len(), cost.min(WINDOW));
        self.held += cost;
        self.waiting.insert(self.first + self.slots.len());
        self.slots.push_back(Slot {
            request,
            cost,
            setbacks: Setbacks::default(),
            boards,
            answered: 0,
            runs: VecDeque::new(),
            unsent: VecDeque::new(),
        });
    }

    pub fn slot(&mut self, number: usize) -> &mut Slot<O> {
        &mut self.slots[number - self.first]
    }

    /// Whether the next results in order have come.
    pub fn has_results(&self) -> bool {
        self.slots.front().is_some_and(|slot| !slot.runs.is_empty())
    }

    pub fn take(&mut self) -> Option<Run<O::Results>> {
        let slot = self.slots.front_mut()?;
        let run = slot.runs.pop_front();
        if slot.runs.is_empty() && slot.unanswered() == 0 {
            self.held -= slot.cost;
            self.slots.pop_front();
            self.first += 1;
        }
        run
    }
}
