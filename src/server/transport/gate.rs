//! What every call passes before its method runs: the token, the drain and the quotas.

use std::{sync::Arc, time::Duration};

use http::HeaderMap;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::{
    connection::Welcome,
    credentials::Token,
    routes::{Quota, Route},
};
use crate::{
    metrics::Rejection,
    server::{
        config::Limits,
        daemon::{Daemon, shutting_down},
    },
};

/// The wait that a refused caller is advised to take.
const RETRY_DELAY: Duration = Duration::from_millis(100);

/// GetStatus calls and health checks under way at once. They end as soon as their request is in.
const MAX_PROBES: usize = 256;

/// Health watches and reflection streams open at once, beyond one for each connection.
const SPARE_WATCHES: usize = 64;

pub(super) struct Gate {
    token: Option<Token>,
    unary_calls: Places,
    streams: Places,
    probes: Places,
    watches: Places,
}

/// One quota.
struct Places {
    free: Arc<Semaphore>,
    limit: usize,
    what: &'static str,
    reason: Rejection,
}

impl Gate {
    pub fn new(limits: &Limits, token: Option<Token>) -> Self {
        let places = |limit, what, reason| Places {
            free: Arc::new(Semaphore::new(limit)),
            limit,
            what,
            reason,
        };
        let (unary_calls, watches) =
            (limits.max_unary_calls, limits.max_connections + SPARE_WATCHES);
        Self {
            token,
            unary_calls: places(
                unary_calls,
                "unary calls (max_unary_calls)",
                Rejection::UnaryCalls,
            ),
            streams: places(limits.max_streams, "streams (max_streams)", Rejection::Streams),
            probes: places(MAX_PROBES, "status calls and health checks", Rejection::Probes),
            watches: places(watches, "health watches and reflection streams", Rejection::Watches),
        }
    }

    /// The most calls that can be open at once.
    pub fn capacity(&self) -> usize {
        self.unary_calls.limit + self.streams.limit + self.probes.limit + self.watches.limit
    }

    /// Gives the call's place in its quota, or the reason that it has none.
    pub fn admit<'a>(
        &self,
        daemon: &Daemon,
        route: Option<&'a Route>,
        headers: &HeaderMap,
        welcome: Welcome,
    ) -> Result<(&'a Route, OwnedSemaphorePermit), Status> {
        let reject = |reason, status| {
            daemon.metrics.reject(reason);
            status
        };
        if welcome == Welcome::OverTheLimit {
            return Err(full(daemon.limits.max_connections, "connections (max_connections)"));
        }
        let route = route.ok_or_else(|| Status::unimplemented("the daemon has no such method"))?;
        if let Some(token) = self.token.as_ref().filter(|_| route.needs_token()) {
            token.check(headers).map_err(|status| reject(Rejection::Unauthenticated, status))?;
        }
        let places = match route.quota {
            Quota::Probe => &self.probes,
            Quota::Watch => &self.watches,
            _ if daemon.draining.is_cancelled() => {
                return Err(reject(Rejection::ShuttingDown, shutting_down()));
            }
            Quota::Unary => &self.unary_calls,
            Quota::Stream => &self.streams,
        };
        let place = Arc::clone(&places.free).try_acquire_owned();
        Ok((route, place.map_err(|_| reject(places.reason, full(places.limit, places.what)))?))
    }

    /// Resolves when no call that does work is open. Health watches do not count.
    pub async fn emptied(&self) {
        for places in [&self.streams, &self.unary_calls] {
            let _all = places.free.acquire_many(places.limit as u32).await;
        }
    }
}

/// RESOURCE_EXHAUSTED, with retry advice in both forms that clients read.
fn full(limit: usize, what: &str) -> Status {
    let delay = RETRY_DELAY.as_millis() as u64;
    let message = format!("the daemon is at its limit of {limit} {what}: retry in {delay} ms");
    let details = ErrorDetails::with_retry_info(Some(RETRY_DELAY));
    let mut status = Status::with_error_details(Code::ResourceExhausted, message, details);
    status.metadata_mut().insert("grpc-retry-pushback-ms", delay.into());
    status
}
