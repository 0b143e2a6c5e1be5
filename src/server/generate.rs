//! The Generate stream.
//!
//! Like a batch, it moves only when the transport asks for a response, and dropping it cancels its
//! work. Each response is one chunk of the seed's sequence.

use std::{
    collections::VecDeque,
    ops::Range,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use tokio_stream::Stream;
use tonic::Status;

use super::daemon::{BoardCount, Daemon, shutting_down};
use crate::{
    board::Shape,
    pool::{Allowance, Call, Class, Permit},
    puzzle::{self, Recipe},
    wire::{self, proto},
};

/// Enough that a worker has another chunk while an earlier one holds up the stream.
const CHUNKS_PER_WORKER: usize = 3;

pub(super) struct Generation {
    daemon: Arc<Daemon>,
    recipe: Recipe,
    /// The positions that are in no chunk yet.
    unstarted: Range<u64>,
    chunk_size: u64,
    chunks: VecDeque<Chunk>,
    /// The position of a puzzle that could not be made, once those before it have gone.
    given_up: Option<u64>,
    allowance: Allowance,
    /// Each response comes with the first position of its chunk.
    call: Call<(u64, proto::GenerateResponse)>,
    count: BoardCount,
}

struct Chunk {
    indices: Range<u64>,
    response: Option<proto::GenerateResponse>,
    _permit: Permit,
}

impl Generation {
    pub fn new(
        daemon: Arc<Daemon>,
        request: proto::GenerateRequest,
        count: BoardCount,
    ) -> Result<Self, Status> {
        let (recipe, indices) = wire::recipe(request)?;
        let share = (indices.end - indices.start).div_ceil(daemon.pool.workers() as u64);
        Ok(Self {
            recipe,
            unstarted: indices,
            chunk_size: largest_chunk(&recipe).min(share),
            chunks: VecDeque::new(),
            given_up: None,
            allowance: daemon.admission.allowance(),
            call: daemon.pool.call(Class::Stream),
            count,
            daemon,
        })
    }

    /// Hands chunks to the pool, as far as admission allows.
    fn start_chunks(&mut self) {
        while !self.unstarted.is_empty()
            && self.chunks.len() < CHUNKS_PER_WORKER * self.daemon.pool.workers()
            && !self.daemon.draining.is_cancelled()
        {
            let Range { start, end } = self.unstarted;
            let size = self.chunk_size.min(end - start) as usize;
            let weight = size * self.recipe.shape.cells().div_ceil(Shape::CLASSIC.cells());
            let Some(permit) = self.allowance.try_admit(size, weight) else { return };
            let indices = start..start + size as u64;
            self.unstarted.start = indices.end;
            self.chunks.push_back(Chunk {
                indices: indices.clone(),
                response: None,
                _permit: permit,
            });

            let (solver, recipe, sender) =
                (self.daemon.solver, self.recipe, self.call.sender().clone());
            self.call.sender().submit_slow(move |watch| {
                if let Ok(puzzles) = puzzle::generate(&solver, &recipe, indices, watch) {
                    sender.send((start, wire::generated(&recipe, start, &puzzles)));
                }
            });
        }
    }

    /// Waits for the first chunk, if there is one, and takes it out of flight.
    fn poll_chunk(&mut self, cx: &Context<'_>) -> Poll<Result<Option<Finished>, Status>> {
        while let Some(first) = self.chunks.front_mut() {
            if let Some(response) = first.response.take() {
                let indices = first.indices.clone();
                self.chunks.pop_front();
                return Poll::Ready(Ok(Some((indices, response))));
            }
            let (start, response) = ready!(self.call.poll_recv(cx))?;
            let position = self.chunks.partition_point(|chunk| chunk.indices.start < start);
            self.chunks[position].response = Some(response);
        }
        Poll::Ready(Ok(None))
    }
}

type Finished = (Range<u64>, proto::GenerateResponse);

impl Stream for Generation {
    type Item = Result<proto::GenerateResponse, Status>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        loop {
            if let Some(index) = this.given_up {
                return Poll::Ready(Some(Err(wire::given_up(&this.recipe, index))));
            }
            this.start_chunks();
            let Some((indices, response)) = ready!(this.poll_chunk(cx))? else {
                // A stream with nothing in flight is always admitted, unless the daemon drains.
                return Poll::Ready((!this.unstarted.is_empty()).then(|| Err(shutting_down())));
            };
            let made = response.puzzles.len();
            this.given_up = Some(indices.start + made as u64).filter(|next| indices.contains(next));
            if made > 0 {
                this.count.add(made);
                this.daemon.metrics.generated(this.recipe.shape, made);
                return Poll::Ready(Some(Ok(response)));
            }
        }
    }
}

/// Enough puzzles to fill the lanes, and few enough that the first of them come soon.
fn largest_chunk(recipe: &Recipe) -> u64 {
    let size = match recipe.shape.side() {
        ..=9 => 512,
        10..=12 => 64,
        _ => 16,
    };
    // Failed attempts fill the lanes as well.
    if recipe.difficulty.is_some() { size / 8 } else { size }
}
