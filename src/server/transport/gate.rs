//! What every call passes before its method runs: the token, the drain, the quotas, the deadline.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use http::{Request, Response};
use hyper::body::Incoming;
use tokio::{sync::OwnedSemaphorePermit, time::Instant};
use tonic::{Code, Status, body::Body};
use tonic_types::{ErrorDetails, StatusExt};
use tracing::Instrument;

use super::{
    Transport,
    connection::Welcome,
    headers,
    record::Record,
    routes::{Quota, Route},
    watchdog::{Watchdog, deadline_exceeded, sleep_until},
};
use crate::{metrics::Rejection, server::daemon::shutting_down};

/// The wait that a refused caller is advised to take.
const RETRY_DELAY: Duration = Duration::from_millis(100);

impl Transport {
    pub(super) async fn handle(
        self: Arc<Self>,
        mut request: Request<Incoming>,
        peer: Option<SocketAddr>,
        welcome: Welcome,
    ) -> Response<Body> {
        let route = self.routes.find(request.uri().path());
        let mut record = Record::open(&self.daemon, route, peer, request.headers());
        request.extensions_mut().insert(record.boards());
        let deadline = record.deadline().map(Instant::from_std);

        let admitted = route
            .ok_or_else(|| Status::unimplemented("the daemon has no such method"))
            .and_then(|route| Ok((route, self.admit(route, &request, welcome)?)));
        let route = match admitted {
            Ok((route, place)) => {
                record.hold(place);
                route
            }
            Err(status) => return record.conclude(status.into_http()),
        };

        let (watchdog, request) = Watchdog::new(&self, request, deadline);
        let stalled = watchdog.request_stalled();
        let answered = tokio::select! {
            biased;
            () = sleep_until(deadline) => Err(deadline_exceeded()),
            response = route.call(request).instrument(record.span()) => Ok(response),
            status = stalled => Err(status),
            () = self.closing.cancelled() => Err(shutting_down()),
        };
        match answered.unwrap_or_else(Status::into_http) {
            response if headers::status_code(response.headers()).is_some() => {
                record.conclude(response)
            }
            response => response.map(|body| watchdog.guard(body, record)),
        }
    }

    /// Gives the call's place in its quota, or the reason that it has none.
    fn admit(
        &self,
        route: &Route,
        request: &Request<Incoming>,
        welcome: Welcome,
    ) -> Result<Option<OwnedSemaphorePermit>, Status> {
        let limits = &self.daemon.limits;
        let reject = |reason, status| {
            self.daemon.metrics.reject(reason);
            status
        };
        if welcome == Welcome::OverTheLimit {
            return Err(full("connections", "max_connections", limits.max_connections));
        }
        if let Some(token) = self.token.as_ref().filter(|_| route.needs_token()) {
            token
                .check(request.headers())
                .map_err(|status| reject(Rejection::Unauthenticated, status))?;
        }
        let (places, reason, what, name, limit) = match route.quota {
            Quota::None => return Ok(None),
            _ if self.daemon.draining.is_cancelled() => {
                return Err(reject(Rejection::ShuttingDown, shutting_down()));
            }
            Quota::Unary => (
                &self.unary_calls,
                Rejection::UnaryCalls,
                "unary calls",
                "max_unary_calls",
                limits.max_unary_calls,
            ),
            Quota::Stream => {
                (&self.streams, Rejection::Streams, "streams", "max_streams", limits.max_streams)
            }
        };
        let place = Arc::clone(places).try_acquire_owned();
        place.map(Some).map_err(|_| reject(reason, full(what, name, limit)))
    }
}

/// RESOURCE_EXHAUSTED, with retry advice in both forms that clients read.
fn full(what: &str, name: &str, limit: usize) -> Status {
    let delay = RETRY_DELAY.as_millis() as u64;
    let message =
        format!("the daemon is at its limit of {limit} {what} ({name}): retry in {delay} ms");
    let details = ErrorDetails::with_retry_info(Some(RETRY_DELAY));
    let mut status = Status::with_error_details(Code::ResourceExhausted, message, details);
    status.metadata_mut().insert("grpc-retry-pushback-ms", delay.into());
    status
}
