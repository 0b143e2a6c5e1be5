//! The HTTP port: the Connect protocol, gRPC-Web and the console.
//!
//! Each protocol turns its request into a gRPC call's headers and messages, and the call's messages
//! and status into its response. Only `draw` names a method.

mod connect;
mod console;
mod draw;
mod exchange;
mod grpc_web;
mod json;
mod response;
mod spellings;

use std::sync::Arc;

use http::{HeaderMap, Method, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use tokio::time::Instant;
use tonic::{Status, body::Body};

use self::{
    exchange::{Codec, Form, Line},
    response::set,
};
use super::{
    call::Calls,
    operations::Route,
    policy::{Origins, Visit},
    transport::{Failure, Framing, Socket, headers, http1},
};
use crate::metrics::Rejection;

/// One connection to the HTTP port.
#[derive(Clone)]
pub(super) struct Web {
    line: Line,
    origins: Arc<Origins>,
}

impl Web {
    pub fn new(calls: Arc<Calls>, visit: Arc<Visit>, origins: Arc<Origins>) -> Self {
        Self { line: Line { calls, visit }, origins }
    }

    pub async fn serve(
        self,
        socket: Socket,
        go_away: impl Future<Output = ()>,
        retirement: Option<Instant>,
    ) {
        let limits = &self.line.calls.daemon.limits;
        let settings = http1::Settings {
            head_timeout: limits.handshake_timeout,
            // A stalled call ends first, and its client has as long again to read up to the status.
            write_timeout: 2 * limits.stall_timeout,
            retirement,
        };
        let respond = |request| self.clone().respond(request);
        settings.serve(socket, go_away, respond, |reason, cause| self.note(reason, cause)).await;
    }

    async fn respond(self, request: Request<Incoming>) -> Response<Body> {
        let varies_by = match *request.method() {
            Method::OPTIONS => PREFLIGHT_VARIES_BY,
            _ => "origin",
        };
        let (origin, mut response) = match self.origins.check(request.headers()) {
            Ok(origin) => (origin, self.dispatch(request).await),
            Err(failure) => (None, self.refuse(StatusCode::FORBIDDEN, &failure)),
        };
        let headers = response.headers_mut();
        set(headers, [("vary", varies_by), ("x-content-type-options", "nosniff")]);
        if let Some(origin) = origin {
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
            set(headers, SHARED_WITH_PAGES);
        }
        response
    }

    async fn dispatch(&self, request: Request<Incoming>) -> Response<Body> {
        let path = request.uri().path();
        match (request.method(), console::file(path)) {
            (&Method::POST, _) => self.call(request).await,
            (&Method::OPTIONS, _) => preflight(request.headers()),
            (&Method::GET | &Method::HEAD, Some(file)) => file,
            (_, None) if Route::find(path).is_none() && path != draw::PATH => {
                let cause = "the console is at /, and a call is a POST to /SERVICE/METHOD";
                connect::error(StatusCode::NOT_FOUND, &Status::not_found(cause))
            }
            (_, file) => {
                let allowed = if file.is_some() { "GET, HEAD" } else { "POST" };
                let failure = no_call(format!("this path takes {allowed}"));
                let mut response = self.refuse(StatusCode::METHOD_NOT_ALLOWED, &failure);
                set(response.headers_mut(), [("allow", allowed)]);
                response
            }
        }
    }

    async fn call(&self, request: Request<Incoming>) -> Response<Body> {
        let kind = headers::content_type(request.headers()).to_ascii_lowercase();
        if request.uri().path() == draw::PATH {
            if kind != "application/json" {
                let failure = no_call("send \"content-type: application/json\"");
                return self.refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, &failure);
            }
            return draw::call(&self.line, request.map(Body::new)).await;
        }
        let (codec, framing) = match kind.as_str() {
            "application/json" => (Codec::Json, Framing::Bare),
            "application/proto" => (Codec::Proto, Framing::Bare),
            "application/connect+json" => (Codec::Json, Framing::Prefixed),
            "application/connect+proto" => (Codec::Proto, Framing::Prefixed),
            "application/grpc-web" | "application/grpc-web+proto" => {
                return grpc_web::call(&self.line, grpc_web::BINARY, request).await;
            }
            "application/grpc-web-text" | "application/grpc-web-text+proto" => {
                return grpc_web::call(&self.line, grpc_web::TEXT, request).await;
            }
            _ => {
                let cause = "send \"content-type: application/json\", or another of Connect's \
                             types, or application/grpc-web+proto";
                return self.refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, &no_call(cause));
            }
        };
        connect::call(&self.line, Form { codec, framing }, request.map(Body::new)).await
    }

    /// Turns away a request that is no call. Its body goes unread, so its connection ends.
    fn refuse(&self, http: StatusCode, Failure { status, reason }: &Failure) -> Response<Body> {
        self.note(reason.unwrap_or(Rejection::NotGrpc), status.message());
        let mut response = connect::error(http, status);
        set(response.headers_mut(), [("connection", "close")]);
        response
    }

    fn note(&self, reason: Rejection, cause: &str) {
        self.line.calls.daemon.metrics.reject(reason);
        tracing::info!(peer = %self.line.visit.peer, cause, "request refused");
    }
}

const PREFLIGHT_VARIES_BY: &str =
    "origin, access-control-request-method, access-control-request-headers";

const SHARED_WITH_PAGES: [(&str, &str); 2] = [
    // A browser presents its client certificate to another origin only with this.
    ("access-control-allow-credentials", "true"),
    ("access-control-expose-headers", "grpc-retry-pushback-ms"),
];

/// A page that may call at all may send any header.
fn preflight(asked: &HeaderMap) -> Response<Body> {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = StatusCode::NO_CONTENT;
    let headers = response.headers_mut();
    set(headers, [("access-control-allow-methods", "POST"), ("access-control-max-age", "7200")]);
    if let Some(names) = asked.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
    }
    response
}

fn no_call(cause: impl Into<String>) -> Failure {
    Status::invalid_argument(cause).into()
}
