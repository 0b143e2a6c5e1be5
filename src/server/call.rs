//! One call, from its headers to its status.
//!
//! A task runs the method and relays its replies. The deadline, a stall, the end of the drain and
//! the client's leaving all end the call in the same way, by dropping that work, which stops its
//! boards and frees what they held.

use std::{future::pending, sync::Arc, time::Instant};

use futures_util::{StreamExt, future::BoxFuture};
use http::{HeaderMap, request::Parts};
use tokio::{
    sync::Semaphore,
    task::yield_now,
    time::{sleep, sleep_until, timeout},
};
use tonic::Status;

use super::{
    daemon::Daemon,
    operations::{ROUTES, Route},
    policy::{Kind, Label, Pass, Record, Terms, Visit},
    sizing::CALL_BYTES,
    stream::{Caller, Replies},
    transport::{Failure, Gone, Inbox, Outbox, Output, Reading, Requests, headers},
};
use crate::metrics::Rejection;

/// After a reply this large, a stream lets the other calls on its thread go first.
const BULK_BYTES: usize = 16 << 10;

/// Why a call does not end OK.
enum End {
    Gone,
    Failed(Failure),
}

impl From<Gone> for End {
    fn from(Gone: Gone) -> Self {
        Self::Gone
    }
}

impl<F: Into<Failure>> From<F> for End {
    fn from(failure: F) -> Self {
        Self::Failed(failure.into())
    }
}

/// A call as it arrives.
pub(super) struct Arrival {
    pub visit: Arc<Visit>,
    pub head: Parts,
    pub inbox: Inbox,
    pub outbox: Outbox,
}

/// A method that has been given its input.
pub(super) type Started = BoxFuture<'static, Result<Replies, Failure>>;

pub(super) struct Calls {
    pub daemon: Arc<Daemon>,
    /// Places for calls that have ended, and whose clients have yet to read up to the status.
    lingering: Semaphore,
}

impl Calls {
    pub fn new(daemon: Arc<Daemon>) -> Arc<Self> {
        let own = ROUTES.iter().filter(|route| route.is_own());
        daemon.metrics.rpc.declare(own.map(|route| route.method));
        Arc::new(Self { lingering: Semaphore::new(daemon.limits.max_streams), daemon })
    }

    /// Serves a call that comes as gRPC.
    pub async fn serve(self: Arc<Self>, Arrival { visit, head, inbox, mut outbox }: Arrival) {
        if let Err(not_grpc) = headers::check_grpc(&head.method, &head.headers) {
            self.daemon.metrics.reject(Rejection::NotGrpc);
            return outbox.turn_away(not_grpc);
        }
        let _busy = visit.activity.busy();
        let start = |route: &Route, caller, reading| {
            (route.handler)(caller, Requests::new(inbox.clone(), reading))
        };
        let Ok(status) = self.run(&visit, &head, inbox.fill(), start, &mut outbox).await else {
            return;
        };
        if !outbox.is_blocked() || self.linger(&inbox, &mut outbox).await {
            outbox.finish(&status);
        } else {
            outbox.abandon();
        }
    }

    /// Admits, runs and records a call of any protocol, and gives the status that is left to send.
    /// `broken` resolves if the client breaks the request off.
    pub async fn run(
        &self,
        visit: &Visit,
        head: &Parts,
        broken: impl Future<Output = ()>,
        start: impl FnOnce(&'static Route, Caller, Reading) -> Started,
        output: &mut impl Output,
    ) -> Result<Status, Gone> {
        let daemon = &self.daemon;
        let route = Route::find(head.uri.path());
        let (method, kind) =
            route.map_or((Label::UNKNOWN_METHOD, Kind::Unary), |route| (route.method, route.kind));
        let mut record = Record::open(&daemon.metrics, method, kind, visit.peer, &head.headers);
        if let Some(tracer) = &daemon.tracer {
            record.trace(tracer, &head.headers);
        }

        let admitted = route
            .ok_or_else(|| Status::unimplemented("the daemon has no such method").into())
            .and_then(|route| {
                Ok((
                    route,
                    daemon.gate.admit(visit, &head.headers, self.terms(route), &mut record)?,
                ))
            });
        let ending = match &admitted {
            Err(failure) => Err(Failure::clone(failure).into()),
            Ok((route, pass)) => {
                let deadline = record.deadline();
                let relay = self.relay(route, pass, &head.headers, start, output, &mut record);
                tokio::select! {
                    biased;
                    () = broken => Err(End::Gone),
                    status = passed(deadline) => Err(status.into()),
                    failure = pass.lost() => Err(failure.into()),
                    () = daemon.closing.cancelled() => Err(Failure::shutting_down().into()),
                    ending = relay => ending,
                }
            }
        };
        match ending {
            Ok(()) => Ok(record.close(Ok(()))),
            Err(End::Failed(failure)) => Ok(record.close(Err(failure))),
            Err(End::Gone) => Err(Gone),
        }
    }

    fn terms(&self, route: &Route) -> Terms {
        Terms {
            kind: route.kind,
            needs_credentials: route.needs_credentials(),
            standing_bytes: if route.is_two_way() {
                self.daemon.sizing.stream_bytes()
            } else {
                CALL_BYTES
            },
        }
    }

    /// Runs the method and sends its replies.
    async fn relay(
        &self,
        route: &'static Route,
        Pass { account, activity, .. }: &Pass,
        headers: &HeaderMap,
        start: impl FnOnce(&'static Route, Caller, Reading) -> Started,
        output: &mut impl Output,
        record: &mut Record,
    ) -> Result<(), End> {
        let (limits, is_stream) = (&self.daemon.limits, route.kind == Kind::Stream);
        let reading = Reading {
            account: account.clone(),
            limit: route.size_limit(limits.max_message_bytes),
            encoding: headers::encoding(headers)?,
            may_wait: is_stream,
            patience: limits.stall_timeout,
        };
        let caller = Caller {
            daemon: Arc::clone(&self.daemon),
            account: account.clone(),
            activity: activity.clone(),
            label: record.label(),
        };
        let mut replies = while_wanted(output, start(route, caller, reading)).await??;
        output.begin()?;
        while let Some(reply) = while_wanted(output, replies.next()).await?.transpose()? {
            let is_bulk = reply.messages.len() >= BULK_BYTES;
            record.sent(reply.boards, &reply.counts);
            output.send(reply.messages)?;
            if is_bulk {
                yield_now().await;
            }
            timeout(limits.stall_timeout, output.flush()).await.map_err(|_| {
                let cause = "the results went unread; send and receive at the same time";
                Failure::stalled(limits.stall_timeout, cause)
            })??;
        }
        Ok(())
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

/// Waits for `work`, unless the client leaves first.
async fn while_wanted<F: Future>(output: &mut impl Output, work: F) -> Result<F::Output, Gone> {
    tokio::select! {
        biased;
        () = output.gone() => Err(Gone),
        done = work => Ok(done),
    }
}

async fn passed(deadline: Option<Instant>) -> Status {
    match deadline {
        Some(deadline) => sleep_until(deadline.into()).await,
        None => pending().await,
    }
    Status::deadline_exceeded("the call's deadline passed")
}
