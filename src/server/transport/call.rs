//! One call, from its headers to its status.
//!
//! A task runs the method and relays its response. The deadline, a stall, the end of the drain and
//! the client's leaving all end the call in the same way, by dropping that work, which stops its
//! boards and frees what they held.

use std::{future::pending, net::SocketAddr, sync::Arc};

use bytes::Bytes;
use h2::{RecvStream, server::SendResponse};
use http::{HeaderMap, Request};
use http_body_util::BodyExt;
use tokio::{
    task::yield_now,
    time::{sleep, sleep_until, timeout},
};
use tonic::{Status, body::Body};
use tracing::Instrument;

use super::{
    Transport,
    connection::Welcome,
    headers,
    inbox::Inbox,
    outbox::{Gone, Outbox},
    record::Record,
    routes::Route,
};
use crate::{metrics::Rejection, server::daemon::shutting_down};

/// After a response this large, a stream lets the other calls on its thread go first.
const BULK_BYTES: usize = 16 << 10;

/// Why a call ends without a status from its method.
enum Cut {
    Gone,
    Status(Status),
}

impl From<Gone> for Cut {
    fn from(Gone: Gone) -> Self {
        Self::Gone
    }
}

impl From<Status> for Cut {
    fn from(status: Status) -> Self {
        Self::Status(status)
    }
}

impl Transport {
    pub(super) async fn call(
        self: Arc<Self>,
        request: Request<RecvStream>,
        respond: SendResponse<Bytes>,
        peer: Option<SocketAddr>,
        welcome: Welcome,
    ) {
        let (mut head, input) = request.into_parts();
        let (inbox, mut outbox) = (Inbox::new(input), Outbox::new(respond));
        let route = self.routes.find(head.uri.path());
        let mut record = Record::open(&self.daemon, route, peer, &head.headers);

        let ending = match self.gate.admit(&self.daemon, route, &head.headers, welcome) {
            Err(status) => Err(status.into()),
            Ok((route, place)) => {
                record.hold(place);
                head.extensions.insert(record.boards());
                let request = Request::from_parts(head, Body::new(inbox.reader()));
                let relay = self.relay(route, request, &inbox, &mut outbox);
                tokio::select! {
                    biased;
                    () = inbox.fill() => Err(Cut::Gone),
                    status = deadline(&record) => Err(status.into()),
                    ending = relay.instrument(record.span()) => ending,
                    () = self.closing.cancelled() => Err(shutting_down().into()),
                }
            }
        };
        let mut status = match ending {
            Ok(status) => status,
            Err(Cut::Status(status)) => headers::of_status(&status),
            Err(Cut::Gone) => return,
        };
        record.close(&mut status);
        if !outbox.is_blocked() || self.linger(&inbox, &mut outbox).await {
            outbox.finish(status);
        } else {
            outbox.abandon();
        }
    }

    /// Runs the method and sends its messages. Gives the headers that hold its status.
    async fn relay(
        &self,
        route: &Route,
        request: Request<Body>,
        inbox: &Inbox,
        outbox: &mut Outbox,
    ) -> Result<HeaderMap, Cut> {
        let patience = self.daemon.limits.stall_timeout;
        let request_stalled = async {
            sleep(patience).await;
            if inbox.is_complete() {
                pending::<()>().await;
            }
        };
        let (head, mut body) = tokio::select! {
            biased;
            response = outbox.while_wanted(route.call(request)) => response?.into_parts(),
            () = request_stalled => return Err(self.stalled("the request did not arrive")),
        };
        if head.headers.contains_key(Status::GRPC_STATUS) {
            return Ok(head.headers);
        }
        outbox.begin(head.headers)?;
        while let Some(frame) = outbox.while_wanted(body.frame()).await? {
            let messages = match frame?.into_data() {
                Ok(messages) => messages,
                Err(trailers) => return Ok(trailers.into_trailers().unwrap_or_default()),
            };
            let is_bulk = messages.len() >= BULK_BYTES;
            outbox.send(messages)?;
            if is_bulk {
                yield_now().await;
            }
            timeout(patience, outbox.flush()).await.map_err(|_| {
                self.stalled("the results went unread; send and receive at the same time")
            })??;
        }
        Err(Status::internal("the method ended without a status").into())
    }

    fn stalled(&self, cause: &str) -> Cut {
        self.daemon.metrics.reject(Rejection::Stalled);
        let limit = humantime::format_duration(self.daemon.limits.stall_timeout);
        let message = format!("the call stalled for {limit} (stall_timeout): {cause}");
        tracing::warn!("{message}");
        Status::resource_exhausted(message).into()
    }

    /// Gives the client of an ended call time to read up to its status, and says whether it did.
    /// A client that is stuck writing gets to its reads only if its input is taken.
    async fn linger(&self, inbox: &Inbox, outbox: &mut Outbox) -> bool {
        let Ok(_place) = self.lingering.try_acquire() else { return false };
        tokio::select! {
            flushed = outbox.flush() => flushed.is_ok(),
            () = inbox.discard() => false,
            () = sleep(self.daemon.limits.stall_timeout) => false,
        }
    }
}

async fn deadline(record: &Record) -> Status {
    match record.deadline() {
        Some(deadline) => sleep_until(deadline.into()).await,
        None => pending().await,
    }
    Status::deadline_exceeded("the call's deadline passed")
}
