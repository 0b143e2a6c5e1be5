//! A call's response on its way out: headers, messages, and one status.

use std::future::poll_fn;

use bytes::Bytes;
use h2::{Reason, SendStream, server::SendResponse};
use http::{
    HeaderMap, HeaderValue, Response,
    header::{ALLOW, CONTENT_TYPE},
};
use tonic::{Status, metadata::GRPC_CONTENT_TYPE};

use super::headers::{self, NotGrpc};

/// The client reset the stream, or its connection is lost.
pub(crate) struct Gone;

impl From<h2::Error> for Gone {
    fn from(_: h2::Error) -> Self {
        Self
    }
}

/// Where a call's messages go, in any protocol.
pub(crate) trait Output {
    /// Resolves if the client leaves.
    fn gone(&mut self) -> impl Future<Output = ()> + Send;

    /// Says that the method has accepted its request.
    fn begin(&mut self) -> Result<(), Gone>;

    /// Queues whole messages. Call [`Self::flush`] before queueing more.
    fn send(&mut self, messages: Bytes) -> Result<(), Gone>;

    /// Waits until the client has room for all that is queued.
    fn flush(&mut self) -> impl Future<Output = Result<(), Gone>> + Send;
}

pub(crate) struct Outbox {
    respond: SendResponse<Bytes>,
    /// Once the headers have gone.
    body: Option<SendStream<Bytes>>,
    is_blocked: bool,
}

impl Outbox {
    pub fn new(respond: SendResponse<Bytes>) -> Self {
        Self { respond, body: None, is_blocked: false }
    }

    /// Whether some of what is queued waits for the client to read.
    pub fn is_blocked(&self) -> bool {
        self.is_blocked
    }

    /// Sends the status, which goes in the headers if there were none yet.
    pub fn finish(mut self, status: &Status) {
        let status = headers::of_status(status);
        // A client that has left needs no status.
        let _ = match &mut self.body {
            Some(body) => body.send_trailers(status),
            None => self.respond.send_response(response(status), true).map(drop),
        };
    }

    /// Answers a request that is no gRPC call in plain HTTP.
    pub fn turn_away(mut self, NotGrpc(status): NotGrpc) {
        let mut response = Response::new(());
        *response.status_mut() = status;
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
        let _ = self.respond.send_response(response, true);
    }

    /// Drops what is queued. A client reads this reset as RESOURCE_EXHAUSTED.
    pub fn abandon(mut self) {
        self.respond.send_reset(Reason::ENHANCE_YOUR_CALM);
    }
}

impl Output for Outbox {
    async fn gone(&mut self) {
        let reset = poll_fn(|cx| match &mut self.body {
            Some(body) => body.poll_reset(cx),
            None => self.respond.poll_reset(cx),
        });
        let _ = reset.await;
    }

    fn begin(&mut self) -> Result<(), Gone> {
        self.body = Some(self.respond.send_response(response(HeaderMap::new()), false)?);
        Ok(())
    }

    fn send(&mut self, messages: Bytes) -> Result<(), Gone> {
        let body = self.body.as_mut().ok_or(Gone)?;
        body.send_data(messages, false)?;
        // h2 counts this on top of what is queued, so it is granted when all of that has room.
        body.reserve_capacity(1);
        self.is_blocked = body.capacity() == 0;
        if !self.is_blocked {
            body.reserve_capacity(0);
        }
        Ok(())
    }

    async fn flush(&mut self) -> Result<(), Gone> {
        let Some(body) = self.body.as_mut().filter(|_| self.is_blocked) else { return Ok(()) };
        while body.capacity() == 0 {
            poll_fn(|cx| body.poll_capacity(cx)).await.ok_or(Gone)??;
        }
        // An idle stream must hold none of its connection's window.
        body.reserve_capacity(0);
        self.is_blocked = false;
        Ok(())
    }
}

fn response(mut headers: HeaderMap) -> Response<()> {
    headers.insert(CONTENT_TYPE, GRPC_CONTENT_TYPE);
    let mut response = Response::new(());
    *response.headers_mut() = headers;
    response
}
