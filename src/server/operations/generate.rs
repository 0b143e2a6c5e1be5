//! GenerateMany, and the Generate stream. Each of its responses is one chunk of the seed's sequence.

use std::{
    ops::Range,
    task::{Context, Poll},
};

use crate::{
    board::Shape,
    metrics::{Counts, Work},
    puzzle::{self, Recipe},
    server::{
        daemon::Daemon,
        stream::{Caller, Next, Operation, Outlet, Replies, Reply, Size},
        transport::{Failure, Requests, frame},
    },
    solver::{Budget, Interrupted, Solver},
    wire::{self, proto},
};

/// Enough that a worker has another chunk while an earlier one holds up the stream.
const CHUNKS_PER_WORKER: usize = 3;

pub(super) async fn generate(caller: Caller, requests: Requests) -> Result<Replies, Failure> {
    let generation = Generation::new(&caller.daemon, requests.only().await?)?;
    Ok(caller.stream(generation))
}

pub(super) async fn generate_many(caller: Caller, requests: Requests) -> Result<Reply, Failure> {
    let proto::GenerateManyRequest { request } = requests.only().await?;
    let generation = Generation::new(&caller.daemon, request.unwrap_or_default())?;
    let Range { start, end } = generation.unstarted;
    let bytes_each = generation.recipe.style.bytes_per_cell() * generation.recipe.shape.cells();
    caller.make_many(generation, end - start, bytes_each, "Generate").await
}

struct Generation {
    solver: Solver,
    recipe: Recipe,
    /// The positions that are in no chunk yet.
    unstarted: Range<u64>,
    chunk_size: u64,
    most_chunks: usize,
}

impl Generation {
    fn new(daemon: &Daemon, request: proto::GenerateRequest) -> Result<Self, Failure> {
        let (recipe, indices) = wire::recipe(request)?;
        let workers = daemon.pool.workers();
        let share = (indices.end - indices.start).div_ceil(workers as u64);
        Ok(Self {
            solver: daemon.solver,
            unstarted: indices,
            chunk_size: largest_chunk(&recipe).min(share),
            recipe,
            most_chunks: CHUNKS_PER_WORKER * workers,
        })
    }
}

impl Operation for Generation {
    type Chunk = Range<u64>;

    const WORK: Work = Work::Generate;

    fn poll_chunk(&mut self, _: &mut Context<'_>, in_flight: usize) -> Poll<Next<Self::Chunk>> {
        let Range { start, end } = self.unstarted;
        if start == end {
            return Poll::Ready(Ok(None));
        }
        if in_flight >= self.most_chunks {
            return Poll::Pending;
        }
        let boards = self.chunk_size.min(end - start) as usize;
        let weight = boards * self.recipe.shape.cells().div_ceil(Shape::CLASSIC.cells());
        self.unstarted.start += boards as u64;
        Poll::Ready(Ok(Some((start..self.unstarted.start, Size { boards, weight, workspace: 0 }))))
    }

    fn start(&mut self, indices: Range<u64>, outlet: Outlet) {
        let (solver, recipe) = (self.solver, self.recipe.clone());
        let shape = recipe.shape;
        outlet.pool.clone().set_aside(move |effort| {
            // Generating has no timeout, and an attempt that runs out of anything else is dropped.
            let puzzles =
                puzzle::generate(&solver, &recipe, indices.clone(), &mut Budget::new(effort))
                    .map_err(|_| Interrupted)?;
            let (made, mut counts) = (puzzles.len(), Counts::default());
            if made > 0 {
                counts.generated(shape, made);
                outlet.send(
                    0,
                    made,
                    frame(&wire::generated(&recipe, indices.start, &puzzles)),
                    counts,
                );
            }
            let next = indices.start + made as u64;
            if indices.contains(&next) {
                outlet.caller.daemon.metrics.pool.work.reach_limits(Work::Generate, 1);
                outlet.fail(made, wire::given_up(&recipe, next));
            }
            Ok(())
        });
    }
}

/// Enough puzzles to fill the lanes, and few enough that the first of them come soon.
fn largest_chunk(recipe: &Recipe) -> u64 {
    let size = match recipe.shape.side() {
        ..=9 => 512,
        10..=12 => 64,
        _ => 16,
    };
    // Failed attempts fill the lanes as well, and neither scores nor rules use them.
    match recipe {
        Recipe { score: Some(_), .. } => size / 64,
        _ if recipe.is_variant() => size / 32,
        Recipe { difficulty: None, .. } => size,
        _ => size / 8,
    }
}
