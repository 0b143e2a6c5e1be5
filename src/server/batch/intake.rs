//! Cuts a stream of requests into chunks: large requests apart, and small ones together.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    vec,
};

use bytes::{Buf, Bytes};
use tokio_stream::Stream;
use tonic::{Code, Status, Streaming};

use super::chunk::{Draft, Form};
use crate::{
    board::Shape,
    metrics::Rejection,
    pool::Admission,
    server::daemon::Daemon,
    wire::{self, Settings, invalid, proto},
};

/// The least weight worth a chunk of its own when a request is spread over idle workers.
const SMALLEST_SHARE: usize = 64;

/// The most requests to read in one go. A flood of empty ones must not hold the thread.
const REQUESTS_PER_POLL: usize = 2 * Admission::RESERVED;

/// The boards of one request that are in no chunk yet.
enum Unread {
    Messages(vec::IntoIter<proto::Board>),
    Packed(Bytes, Shape),
}

pub(super) struct Intake {
    daemon: Arc<Daemon>,
    requests: Streaming<proto::SolveBatchRequest>,
    unread: Option<Unread>,
    /// How the requests ended. It is kept back until the boards before it are in a chunk.
    end: Option<Result<(), Status>>,
    settings: Settings,
    unordered: Option<bool>,
    next_index: u64,
}

impl Intake {
    pub fn new(
        requests: Streaming<proto::SolveBatchRequest>,
        daemon: Arc<Daemon>,
    ) -> Result<Self, Status> {
        let settings = daemon.settings(None)?;
        Ok(Self {
            daemon,
            requests,
            unread: None,
            end: None,
            settings,
            unordered: None,
            next_index: 0,
        })
    }

    pub fn is_unordered(&self) -> bool {
        self.unordered == Some(true)
    }

    /// The next chunk of the boards that have arrived, or none at the end. It never waits to fill
    /// a chunk, and makes it small enough to leave a share for each of the `idle_workers`.
    pub fn poll_draft(
        &mut self,
        cx: &mut Context<'_>,
        idle_workers: usize,
    ) -> Poll<Result<Option<Draft>, Status>> {
        let mut draft: Option<Draft> = None;
        for requests_left in (0..REQUESTS_PER_POLL).rev() {
            if let Some(unread) = &mut self.unread {
                let draft = draft.get_or_insert_with(|| {
                    Draft::new(self.next_index, unread.form(), self.settings)
                });
                if !draft.takes(unread.form(), &self.settings)
                    || !unread.move_into(draft, idle_workers)
                {
                    break;
                }
                self.unread = None;
            }
            if requests_left == 0 {
                cx.waker().wake_by_ref();
            } else if self.end.is_some() || self.read_request(cx).is_pending() {
                break;
            }
        }
        match (draft, &self.end) {
            (Some(draft), _) => {
                self.next_index += draft.len() as u64;
                Poll::Ready(Ok(Some(draft)))
            }
            (None, Some(end)) => Poll::Ready(end.clone().map(|()| None)),
            (None, None) => Poll::Pending,
        }
    }

    fn read_request(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        Pin::new(&mut self.requests).poll_next(cx).map(|request| match request {
            Some(Ok(request)) => self.end = self.accept(request).err().map(Err),
            // Nothing is read after an error, because the framing may be lost.
            Some(Err(status)) => {
                if status.code() == Code::ResourceExhausted
                    && status.message().contains("max_boards_per_message")
                {
                    self.daemon.metrics.reject(Rejection::BoardsPerMessage);
                }
                self.end = Some(Err(status));
            }
            None => self.end = Some(Ok(())),
        })
    }

    fn accept(&mut self, request: proto::SolveBatchRequest) -> Result<(), Status> {
        self.unordered.get_or_insert(request.unordered);
        if request.options.is_some() {
            self.settings = self.daemon.settings(request.options)?;
        }
        self.unread = match (request.boards, request.packed) {
            (boards, None) if boards.is_empty() => None,
            (boards, None) => Some(Unread::Messages(boards.into_iter())),
            (boards, Some(packed)) if boards.is_empty() => self.check_packed(packed)?,
            _ => return Err(invalid("packed", "a request holds boards or packed, not both")),
        };
        Ok(())
    }

    fn check_packed(&self, packed: proto::PackedBoards) -> Result<Option<Unread>, Status> {
        let shape = wire::stated_shape(packed.box_rows, packed.box_cols)
            .map_err(|error| invalid("packed.box_rows", error))?
            .unwrap_or(Shape::CLASSIC);
        let (bytes, side, cells) = (packed.cells.len(), shape.side(), shape.cells());
        if !bytes.is_multiple_of(cells) {
            let cause = format!(
                "{bytes} bytes are not a whole number of {side}x{side} boards of {cells} bytes"
            );
            return Err(invalid("packed.cells", cause));
        }
        Ok((bytes > 0).then_some(Unread::Packed(packed.cells, shape)))
    }
}

impl Unread {
    fn form(&self) -> Form {
        match *self {
            Self::Messages(_) => Form::Messages,
            Self::Packed(_, shape) => Form::Packed(shape),
        }
    }

    /// Moves boards into `draft` until it is full, and says whether they all went in.
    fn move_into(&mut self, draft: &mut Draft, idle_workers: usize) -> bool {
        let share = |weight: usize| match idle_workers {
            0 | 1 => Admission::RESERVED,
            _ => weight.div_ceil(idle_workers).clamp(SMALLEST_SHARE, Admission::RESERVED),
        };
        match self {
            Self::Messages(boards) => {
                let first = boards.as_slice().first();
                let share =
                    share(boards.len() * first.map_or(1, |board| draft.weigh_message(board)));
                while let Some(board) = boards.as_slice().first() {
                    if draft.room_for(draft.weigh_message(board), share) == 0 {
                        return false;
                    }
                    boards.next().into_iter().for_each(|board| draft.push_message(board));
                }
                true
            }
            Self::Packed(cells, shape) => {
                let (boards, weight) = (cells.len() / shape.cells(), draft.weigh(shape.cells()));
                let bytes =
                    shape.cells() * boards.min(draft.room_for(weight, share(boards * weight)));
                draft.push_packed(&cells[..bytes], *shape);
                cells.advance(bytes);
                cells.is_empty()
            }
        }
    }
}
