//! Why a call does not end OK.

use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::{metrics::Rejection, pool::Failed};

/// The wait that a refused caller is advised to take.
const RETRY_DELAY: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub status: Status,
    /// If the daemon refused the call or cut it short.
    pub reason: Option<Rejection>,
}

impl Failure {
    pub fn refused(reason: Rejection, status: Status) -> Self {
        Self { status, reason: Some(reason) }
    }

    /// RESOURCE_EXHAUSTED, with retry advice in both forms that clients read.
    pub fn busy(reason: Rejection, cause: &str) -> Self {
        let delay = RETRY_DELAY.as_millis() as u64;
        let message = format!("{cause}: retry in {delay} ms");
        let details = ErrorDetails::with_retry_info(Some(RETRY_DELAY));
        let mut status = Status::with_error_details(Code::ResourceExhausted, message, details);
        status.metadata_mut().insert("grpc-retry-pushback-ms", delay.into());
        Self::refused(reason, status)
    }

    pub fn out_of_memory() -> Self {
        Self::busy(Rejection::Memory, "the daemon's memory budget (max_memory) is spent")
    }

    pub fn stalled(patience: Duration, cause: &str) -> Self {
        let limit = humantime::format_duration(patience);
        let message = format!("the call stalled for {limit} (stall_timeout): {cause}");
        Self::refused(Rejection::Stalled, Status::resource_exhausted(message))
    }

    /// How an HTTP/1 request ends whose head, or body, takes longer than `allowed`.
    pub fn too_slow(allowed: Duration) -> Self {
        let limit = humantime::format_duration(allowed);
        let message = format!("the request did not arrive within {limit} (handshake_timeout)");
        Self::refused(Rejection::Stalled, Status::resource_exhausted(message))
    }

    /// How the drain ends a call.
    pub fn shutting_down() -> Self {
        Status::unavailable("the daemon is shutting down: send what is unanswered again").into()
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        Self { status, reason: None }
    }
}

impl From<Failed> for Failure {
    fn from(Failed: Failed) -> Self {
        Status::internal("a worker failed on this call; the daemon's log has the cause").into()
    }
}
