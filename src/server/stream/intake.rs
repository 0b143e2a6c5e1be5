//! Cuts a stream of requests into chunks: large requests apart, and small ones together.

use std::{
    task::{Context, Poll, ready},
    vec,
};

use bytes::Bytes;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};

use super::{
    caller::Caller,
    opening::Opened,
    reader::{BatchSettings, Items, Reader},
};
use crate::{
    board::Shape,
    pool::{Admission, Reservation},
    server::transport::{Failure, Requests},
    wire::{Packed, invalid},
};

/// The least weight worth a chunk of its own when a request is spread over idle workers.
const SMALLEST_SHARE: usize = 64;

/// The most requests to read in one go. A flood of empty ones must not hold the thread.
const REQUESTS_PER_POLL: usize = 2 * Admission::RESERVED;

/// The bytes of a board's message that weigh as much as a packed 9x9 board. They have room for its
/// cells, its box and a short id.
const MESSAGE_BYTES_PER_UNIT: usize = 128;

/// A board and its result take about as much memory as this many copies of its cells.
const COPIES_PER_BOARD: usize = 4;

/// Consecutive boards that have their form and settings in common. Nothing of them is checked yet.
pub(crate) struct Cut<S> {
    pub settings: S,
    pub items: Items,
    pub boards: usize,
    pub weight: usize,
    /// No board has more cells than this.
    pub most_cells: usize,
}

/// The boards of one request that are in no chunk yet.
enum Unread {
    Messages(vec::IntoIter<Bytes>, #[expect(dead_code, reason = "held for its drop")] Reservation),
    Packed(Packed),
}

pub(super) struct Intake<R: Reader> {
    pub reader: R,
    requests: BoxStream<'static, Result<Opened<R::Request>, Failure>>,
    unread: Option<(R::Settings, Unread)>,
    /// How the requests ended. It is kept back until the boards before it are in a chunk.
    end: Option<Result<(), Failure>>,
    workers: usize,
}

impl<R: Reader> Intake<R> {
    pub fn new(caller: &Caller, requests: Requests, reader: R) -> Self {
        let opened =
            stream::try_unfold((caller.clone(), requests), async |(caller, mut requests)| {
                let Some(request) = requests.next().await? else { return Ok(None) };
                Ok(Some((caller.open(request).await?, (caller, requests))))
            });
        let workers = caller.daemon.pool.workers();
        Self { reader, requests: opened.boxed(), unread: None, end: None, workers }
    }

    /// The boards of one request, which has been accepted with these settings.
    pub fn of_one(
        caller: &Caller,
        reader: R,
        settings: R::Settings,
        items: Vec<Bytes>,
        memory: Reservation,
    ) -> Self {
        let unread = Some((settings, Unread::Messages(items.into_iter(), memory)));
        let workers = caller.daemon.pool.workers();
        Self { reader, requests: stream::empty().boxed(), unread, end: Some(Ok(())), workers }
    }

    /// The next chunk of the boards that have arrived, or none at the end. It never waits to fill a
    /// chunk, and leaves a share for each worker that the chunks `in_flight` do not occupy.
    pub fn poll_cut(
        &mut self,
        cx: &mut Context<'_>,
        in_flight: usize,
    ) -> Poll<Result<Option<Cut<R::Settings>>, Failure>> {
        let idle_workers = self.workers.saturating_sub(in_flight);
        let mut cut = None;
        for requests_left in (0..REQUESTS_PER_POLL).rev() {
            if let Some((settings, unread)) = &mut self.unread {
                let cut = cut.get_or_insert_with(|| Cut::new(settings.clone(), unread));
                let extra_grids = settings.extra_grids();
                if cut.settings != *settings || !cut.take(unread, extra_grids, idle_workers) {
                    break;
                }
                self.unread = None;
            }
            if requests_left == 0 {
                cx.waker().wake_by_ref();
            } else if self.end.is_some() || self.poll_request(cx).is_pending() {
                break;
            }
        }
        match (cut, &self.end) {
            (Some(cut), _) => Poll::Ready(Ok(Some(cut))),
            (None, Some(end)) => Poll::Ready(end.clone().map(|()| None)),
            (None, None) => Poll::Pending,
        }
    }

    fn poll_request(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        self.end = match ready!(self.requests.poll_next_unpin(cx)) {
            Some(request) => request.and_then(|request| self.accept(request)).err().map(Err),
            None => Some(Ok(())),
        };
        Poll::Ready(())
    }

    fn accept(&mut self, Opened { envelope, memory }: Opened<R::Request>) -> Result<(), Failure> {
        let (settings, packed) = self.reader.accept(envelope.head)?;
        let unread = match (envelope.items.is_empty(), packed) {
            (true, packed) => packed.filter(|packed| packed.len() > 0).map(Unread::Packed),
            (false, None) => Some(Unread::Messages(envelope.items.into_iter(), memory)),
            (false, Some(_)) => {
                let cause = "a request holds messages for boards or packed ones, not both";
                return Err(invalid("packed", cause).into());
            }
        };
        self.unread = unread.map(|unread| (settings, unread));
        Ok(())
    }
}

/// The memory that a packed board and its result take, in plain 9x9 boards.
pub(super) fn weigh(shape: Shape, extra_grids: usize) -> usize {
    let copies = COPIES_PER_BOARD + extra_grids;
    (shape.cells() * copies).div_ceil(COPIES_PER_BOARD * Shape::CLASSIC.cells())
}

/// The same for a board's message, which has at least a byte for each cell.
fn weigh_message(message: &[u8], extra_grids: usize) -> usize {
    let bytes =
        message.len() * COPIES_PER_BOARD + message.len().min(Shape::MAX_CELLS) * extra_grids;
    bytes.div_ceil(COPIES_PER_BOARD * MESSAGE_BYTES_PER_UNIT).max(1)
}

impl<S> Cut<S> {
    fn new(settings: S, like: &Unread) -> Self {
        let items = match like {
            Unread::Messages(..) => Items::Messages(Vec::new()),
            Unread::Packed(packed) => Items::Packed(packed.shape, Vec::new()),
        };
        Self { settings, items, boards: 0, weight: 0, most_cells: 0 }
    }

    /// Takes boards until it is full, and says whether they all went in. The first always does.
    fn take(&mut self, unread: &mut Unread, extra_grids: usize, idle_workers: usize) -> bool {
        let share = |weight: usize| match idle_workers {
            0 | 1 => Admission::RESERVED,
            _ => weight.div_ceil(idle_workers).clamp(SMALLEST_SHARE, Admission::RESERVED),
        };
        match (unread, &mut self.items) {
            (Unread::Messages(unread, _), Items::Messages(messages)) => {
                let next_weight = |unread: &vec::IntoIter<Bytes>| {
                    Some(weigh_message(unread.as_slice().first()?, extra_grids))
                };
                let share = share(unread.len() * next_weight(unread).unwrap_or(1));
                while let Some(weight) = next_weight(unread)
                    && (self.boards == 0 || self.weight + weight <= share)
                    && let Some(message) = unread.next()
                {
                    (self.boards, self.weight) = (self.boards + 1, self.weight + weight);
                    self.most_cells = self.most_cells.max(message.len().min(Shape::MAX_CELLS));
                    messages.push(message);
                }
                unread.len() == 0
            }
            (Unread::Packed(unread), Items::Packed(shape, runs)) if unread.shape == *shape => {
                // A result may list every rule, and name every cell of one.
                let rules = unread.rules.as_ref().map_or(0, |rules| rules.bytes());
                let weight = weigh(*shape, extra_grids) + rules.div_ceil(MESSAGE_BYTES_PER_UNIT);
                let room = share(unread.len() * weight).saturating_sub(self.weight) / weight;
                let boards = unread.len().min(room.max(usize::from(self.boards == 0)));
                (self.boards, self.weight) = (self.boards + boards, self.weight + boards * weight);
                self.most_cells = shape.cells();
                runs.push(unread.split_to(boards));
                unread.len() == 0
            }
            _ => false,
        }
    }
}
