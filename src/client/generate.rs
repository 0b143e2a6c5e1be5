//! Generate, as the dispatcher sends it: a call for each stretch of the seed's sequence.
//!
//! A stretch takes about a second, so daemons share a job, and it moves to those that are added.

use std::{
    hash::{BuildHasher, RandomState},
    iter,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tokio::time::Instant;
use tonic::{Status, Streaming};

use super::{
    daemon::{Daemon, Profile, Stub, call_once},
    operation::{Boards, Operation, Pipe, Requests, garbled},
    window::WINDOW,
};
use crate::{
    board::Shape,
    proto::{GenerateRequest, GenerateResponse, GeneratedPuzzle},
    puzzle::Style,
    wire::Garbled,
};

/// However slow the puzzles are, a call has enough to fill each worker's lanes.
const FEWEST_PER_WORKER: u64 = 64;
const CALL_TIME: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) struct Generate {
    /// Every call must have the same seed, so this always has one.
    request: GenerateRequest,
    /// The puzzles to ask for in the next call.
    stretch: Arc<AtomicU64>,
}

impl Generate {
    pub fn new(mut request: GenerateRequest) -> Self {
        // A drawn seed has 53 bits, so that it survives a JSON reader that has only doubles.
        request.seed.get_or_insert_with(|| RandomState::new().hash_one(()) >> 11);
        request.count = request.count.max(1);
        Self { request, stretch: Arc::new(FEWEST_PER_WORKER.into()) }
    }

    pub fn seed(&self) -> u64 {
        self.request.seed.unwrap_or_default()
    }

    /// Each is cut when it is asked for, to the pace that the calls have had.
    pub fn requests(&self) -> impl Stream<Item = GenerateRequest> + Send + use<> {
        let (mut rest, stretch) = (self.request, self.stretch.clone());
        let most = (WINDOW / 8 / self.bytes_per_puzzle()) as u64;
        stream::iter(iter::from_fn(move || {
            let request = match rest.first_index.checked_add(rest.count) {
                Some(_) => GenerateRequest {
                    count: stretch.load(Relaxed).min(most).min(rest.count),
                    ..rest
                },
                // The daemon says what is wrong with it.
                None => rest,
            };
            rest.first_index = rest.first_index.saturating_add(request.count);
            rest.count -= request.count;
            Some(request).filter(|request| request.count > 0)
        }))
    }

    fn bytes_per_puzzle(&self) -> usize {
        let (style, shape) =
            self.request.style_and_shape().unwrap_or((Style::Classic, Shape::CLASSIC));
        // A cage takes several times as much in memory as on the wire.
        style.bytes_per_cell().pow(2) / 2 * shape.cells() + size_of::<GeneratedPuzzle>()
    }
}

impl Operation for Generate {
    type Request = GenerateRequest;
    type Results = Vec<GeneratedPuzzle>;

    const MAX_UNANSWERED: usize = 1;

    fn cost(&self, request: &GenerateRequest) -> usize {
        request.len().saturating_mul(self.bytes_per_puzzle())
    }

    fn most_bytes(_: &Profile) -> usize {
        usize::MAX
    }

    fn malformed(&self, _: GenerateRequest, _: String) -> Vec<GeneratedPuzzle> {
        unreachable!("a request with no boards is never too large")
    }

    async fn open(
        &self,
        daemon: &Daemon,
        profile: &Profile,
        requests: Requests<GenerateRequest>,
    ) -> Result<Pipe<Result<Vec<GeneratedPuzzle>, Status>>, Status> {
        let pace = Pace {
            stretch: self.stretch.clone(),
            fewest: FEWEST_PER_WORKER * profile.workers as u64,
            time: profile.lifetime().map_or(CALL_TIME, |lifetime| CALL_TIME.min(lifetime / 2)),
        };
        self.stretch.fetch_max(pace.fewest, Relaxed);
        let stub = daemon.stub.clone();
        let calls = requests.then(move |request| {
            let (stub, pace, start) = (stub.clone(), pace.clone(), Instant::now());
            async move {
                let generate = |mut stub: Stub| async move { stub.generate(request).await };
                let responses = call_once(&stub, generate).await?;
                let call = Call { request, responses, made: 0, start, pace };
                Ok::<_, Status>(stream::try_unfold(call, Call::next))
            }
        });
        Ok(calls.try_flatten().boxed())
    }
}

#[derive(Clone)]
struct Pace {
    stretch: Arc<AtomicU64>,
    fewest: u64,
    /// What a call should take.
    time: Duration,
}

struct Call {
    request: GenerateRequest,
    responses: Streaming<GenerateResponse>,
    made: u64,
    start: Instant,
    pace: Pace,
}

impl Call {
    async fn next(mut self) -> Result<Option<(Vec<GeneratedPuzzle>, Self)>, Status> {
        let GenerateRequest { first_index, count, .. } = self.request;
        let Some(GenerateResponse { puzzles, .. }) = self.responses.message().await? else {
            if self.made < count {
                return Err(Status::unavailable("the stream ended"));
            }
            let stretch = count as f64 * self.pace.time.div_duration_f64(self.start.elapsed());
            self.pace.stretch.store(self.pace.fewest.max(stretch as u64), Relaxed);
            return Ok(None);
        };
        for puzzle in &puzzles {
            if self.made == count || puzzle.index.checked_sub(first_index) != Some(self.made) {
                return Err(garbled(Garbled::Order));
            }
            self.made += 1;
        }
        Ok(Some((puzzles, self)))
    }
}

impl Boards for GenerateRequest {
    fn len(&self) -> usize {
        self.count as usize
    }

    fn part(&self, range: Range<usize>) -> Self {
        let first_index = self.first_index + range.start as u64;
        Self { first_index, count: range.len() as u64, ..*self }
    }
}
