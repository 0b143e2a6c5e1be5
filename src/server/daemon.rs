//! What every call shares.

use std::{
    io,
    sync::{Arc, Mutex},
    time::Instant,
};

use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{
    config::{Engine, Limits, Security},
    policy::{FileError, Gate, Tls, Tracer},
    sizing::Sizing,
    slow_boards::SlowBoardLog,
};
use crate::{
    metrics::Metrics,
    pool::{Admission, Memory, Pool, lock},
    solver::{InstructionSet, Solver},
    wire::{Settings, proto},
};

/// Why the daemon cannot start.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error("cannot listen on {address} ({flag}): {source}")]
    Listen { flag: &'static str, address: String, source: io::Error },
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot start the threads (--workers): {0}")]
    Workers(io::Error),
}

pub(super) struct Daemon {
    pub limits: Limits,
    pub sizing: Sizing,
    pub instruction_set: InstructionSet,
    pub solver: Solver,
    pub pool: Pool,
    pub memory: Arc<Memory>,
    pub admission: Admission,
    pub gate: Gate,
    pub slow_boards: SlowBoardLog,
    pub metrics: Arc<Metrics>,
    /// If spans are exported.
    pub tracer: Option<Tracer>,
    pub started: Instant,
    /// Cancelled at the signal to stop. Health checks then fail, while calls are still served.
    pub unready: CancellationToken,
    /// Cancelled when intake stops. Streams then answer what they took, and end UNAVAILABLE.
    pub draining: CancellationToken,
    /// Cancelled when the drain is over. Calls that are still open then end at once.
    pub closing: CancellationToken,
    security: Security,
    tls: Mutex<Option<Tls>>,
}

impl Daemon {
    pub fn start(
        engine: &Engine,
        mut limits: Limits,
        security: Security,
        tracer: Option<Tracer>,
    ) -> Result<Arc<Self>, StartError> {
        let (workers, instruction_set) = (engine.workers(), engine.instruction_set);
        let sizing = Sizing::fit(&mut limits, workers);
        let tls = Tls::read(&security)?;
        let metrics = Metrics::new(instruction_set, tls.is_some());
        let memory = Memory::new(sizing.for_clients(), metrics.memory_reserved.clone());
        let draining = CancellationToken::new();
        let daemon = Self {
            limits,
            sizing,
            instruction_set,
            solver: Solver::new(instruction_set),
            gate: Gate::new(&limits, &security, &metrics, Arc::clone(&memory), draining.clone())?,
            pool: Pool::start(workers, Arc::clone(&memory), metrics.pool.clone())
                .map_err(StartError::Workers)?,
            memory,
            admission: Admission::new(
                limits.max_boards_in_flight(workers),
                limits.max_boards_per_stream(workers),
                metrics.boards_in_flight.clone(),
            ),
            metrics: Arc::new(metrics),
            tracer,
            slow_boards: SlowBoardLog::new(engine.slow_board),
            started: Instant::now(),
            unready: CancellationToken::new(),
            draining,
            closing: CancellationToken::new(),
            security,
            tls: Mutex::default(),
        };
        if let Some(tls) = tls {
            if let Some(expired) = &tls.expired {
                tracing::warn!(cause = expired.to_string(), "clients will refuse the certificate");
            }
            daemon.present(tls);
        }
        Ok(Arc::new(daemon))
    }

    pub fn settings(&self, options: Option<proto::SolveOptions>) -> Result<Settings, Status> {
        Settings::new(options.unwrap_or_default(), self.limits.max_timeout)
    }

    /// If the daemon has TLS, its side of a handshake that offers these protocols.
    pub fn tls(&self, protocols: &[&str]) -> Option<TlsAcceptor> {
        lock(&self.tls).as_ref().map(|tls| tls.acceptor(protocols))
    }

    /// Reads the certificates and the tokens again. Whichever has a bad file stays as it was.
    pub fn reload(&self) {
        let reloads =
            [("certificates", self.reload_tls()), ("tokens", self.gate.reload(&self.security))];
        let mut is_whole = true;
        for (what, reloaded) in reloads {
            if let Err(error) = reloaded {
                is_whole = false;
                tracing::error!(cause = error.to_string(), "reload failed; keeping the old {what}");
            }
        }
        if is_whole {
            tracing::info!("reloaded");
        }
    }

    fn reload_tls(&self) -> Result<(), FileError> {
        match Tls::read(&self.security)? {
            Some(Tls { expired: Some(expired), .. }) => return Err(expired),
            Some(tls) => self.present(tls),
            None => {}
        }
        Ok(())
    }

    fn present(&self, tls: Tls) {
        self.metrics.certificate_expiry.set(tls.expiry);
        *lock(&self.tls) = Some(tls);
    }
}
