//! A call whose request is an HTTP/1 body.
//!
//! It runs on a task of its own, because hyper stops polling a response that goes unread, and the
//! call must still meet its deadline. Dropping its [`Exchange`] cancels it.

use std::{convert::Infallible, future::pending, iter, sync::Arc};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use http::Request;
use http_body_util::StreamBody;
use hyper::body::Frame;
use tokio::{sync::mpsc, task::JoinHandle};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, body::Body};

use super::json::Json;
use crate::server::{
    call::{Calls, Started},
    operations::Route,
    policy::Visit,
    stream::{Caller, Replies},
    transport::{Failure, Framing, Gone, Output, Reading, Requests},
};

/// A body is handed on in pieces of this size, so that no layer beneath copies a whole reply.
const PIECE_BYTES: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Codec {
    Proto,
    Json,
}

/// How a call's messages are written, in both directions.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub codec: Codec,
    pub framing: Framing,
}

/// A connection, as its calls need it.
#[derive(Clone)]
pub(super) struct Line {
    pub calls: Arc<Calls>,
    pub visit: Arc<Visit>,
}

pub(super) struct Exchange {
    messages: mpsc::Receiver<Bytes>,
    call: JoinHandle<Result<Status, Gone>>,
}

impl Line {
    /// Starts a call whose headers are gRPC's. If they could not be `translated`, the call fails.
    pub fn start(
        &self,
        form: Form,
        request: Request<Body>,
        translated: Result<(), Status>,
    ) -> Exchange {
        self.run(request, translated, move |route, caller, reading, body| {
            form.start(route, caller, reading, body).boxed()
        })
    }

    /// The same, with `method` to answer the call once it is admitted.
    pub fn run(
        &self,
        request: Request<Body>,
        translated: Result<(), Status>,
        method: impl FnOnce(&'static Route, Caller, Reading, Body) -> Started + Send + 'static,
    ) -> Exchange {
        let (Self { calls, visit }, (head, body)) = (self.clone(), request.into_parts());
        let (mut sender, messages) = mpsc::channel(1);
        let call = tokio::spawn(async move {
            let _busy = visit.activity.busy();
            let start = |route, caller, reading| match translated {
                Ok(()) => method(route, caller, reading, body),
                Err(status) => std::future::ready(Err(status.into())).boxed(),
            };
            calls.run(&visit, &head, pending(), start, &mut sender).await
        });
        Exchange { messages, call }
    }
}

impl Exchange {
    /// The one message of a unary call, with its prefix, and the status.
    pub async fn only(mut self) -> (Option<Bytes>, Status) {
        (self.messages.recv().await, ending(self.call).await)
    }

    /// The messages as they come, and then what `last` makes of the status.
    pub async fn stream(mut self, last: fn(&Status) -> Frame<Bytes>) -> Body {
        // The response waits for this, so that it can say whether the request was left unread and
        // the connection ends.
        let first = self.messages.recv().await;
        let frames = stream::iter(first)
            .chain(ReceiverStream::new(self.messages))
            .flat_map(|messages| stream::iter(pieces(messages)))
            .chain(ending(self.call).map(move |status| last(&status)).into_stream());
        Body::new(StreamBody::new(frames.map(Ok::<_, Infallible>)))
    }
}

impl Form {
    async fn start(
        self,
        route: &'static Route,
        caller: Caller,
        reading: Reading,
        body: Body,
    ) -> Result<Replies, Failure> {
        self.check(route)?;
        let allowed = caller.daemon.limits.handshake_timeout;
        let requests = Requests::of_body(body, self.framing, allowed, reading);
        if self.codec == Codec::Proto {
            return (route.handler)(caller, requests).await;
        }
        let json = Json::of(route.method, caller.clone())?;
        let parser = json.clone();
        let requests = requests.translated(move |request| parser.clone().parse(request));
        let replies = (route.handler)(caller, requests).await?;
        Ok(replies.and_then(move |reply| json.clone().print(reply)).boxed())
    }

    fn check(self, route: &Route) -> Result<(), Status> {
        let cause = if route.is_two_way() {
            "streams both ways, which takes gRPC: call it at the address of --listen"
        } else if self.framing == Framing::Bare && !route.is_unary() {
            "answers with a stream: call it as application/connect+json, or by gRPC-Web"
        } else {
            return Ok(());
        };
        Err(Status::unimplemented(format!("{} {cause}", route.method.name)))
    }
}

impl Output for mpsc::Sender<Bytes> {
    async fn gone(&mut self) {
        self.closed().await;
    }

    fn begin(&mut self) -> Result<(), Gone> {
        Ok(())
    }

    fn send(&mut self, messages: Bytes) -> Result<(), Gone> {
        self.try_send(messages).map_err(|_| Gone)
    }

    async fn flush(&mut self) -> Result<(), Gone> {
        self.reserve().await.map(drop).map_err(|_| Gone)
    }
}

async fn ending(call: JoinHandle<Result<Status, Gone>>) -> Status {
    let status = call.await.ok().and_then(Result::ok);
    status.unwrap_or_else(|| Status::internal("the call failed; the daemon's log has the cause"))
}

fn pieces(mut bytes: Bytes) -> impl Iterator<Item = Frame<Bytes>> {
    iter::from_fn(move || {
        (!bytes.is_empty()).then(|| Frame::data(bytes.split_to(bytes.len().min(PIECE_BYTES))))
    })
}
