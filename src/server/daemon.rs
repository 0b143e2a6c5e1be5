//! What every call shares.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Instant,
};

use tokio_util::sync::CancellationToken;
use tonic::{Request, Status};

use super::{
    StartError,
    config::{Engine, Limits},
};
use crate::{
    metrics::Metrics,
    pool::{Admission, Failed, Pool},
    solver::{InstructionSet, Solver},
    wire::{Settings, proto},
};

pub(super) struct Daemon {
    pub limits: Limits,
    pub instruction_set: InstructionSet,
    pub solver: Solver,
    pub pool: Pool,
    pub admission: Admission,
    pub metrics: Metrics,
    pub started: Instant,
    /// Cancelled when intake stops. Streams then answer what they took, and end UNAVAILABLE.
    pub draining: CancellationToken,
}

impl Daemon {
    pub fn start(engine: &Engine, limits: Limits) -> Result<Arc<Self>, StartError> {
        let (workers, instruction_set) = (engine.workers(), engine.instruction_set);
        let metrics = Metrics::new(instruction_set);
        Ok(Arc::new(Self {
            limits,
            instruction_set,
            solver: Solver::new(instruction_set),
            pool: Pool::start(workers, metrics.pool.clone()).map_err(StartError::Workers)?,
            admission: Admission::new(
                limits.max_boards_in_flight(workers),
                limits.max_boards_per_stream(workers),
                metrics.boards_in_flight.clone(),
            ),
            metrics,
            started: Instant::now(),
            draining: CancellationToken::new(),
        }))
    }

    pub fn settings(&self, options: Option<proto::SolveOptions>) -> Result<Settings, Status> {
        Settings::new(options.unwrap_or_default(), self.limits.max_timeout)
    }
}

/// The status of a call that the drain refuses or ends.
pub(super) fn shutting_down() -> Status {
    Status::unavailable("the daemon is shutting down: send what is unanswered again")
}

impl From<Failed> for Status {
    fn from(Failed: Failed) -> Self {
        Self::internal("a worker failed on this call; the daemon's log has the cause")
    }
}

/// The boards that a call has answered, for its span. The transport attaches one to each request.
#[derive(Clone, Default)]
pub(super) struct BoardCount(Arc<AtomicU64>);

impl BoardCount {
    pub fn of<T>(request: &Request<T>) -> Self {
        request.extensions().get().cloned().unwrap_or_default()
    }

    pub fn add(&self, boards: usize) {
        self.0.fetch_add(boards as u64, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}
