//! The HTTP port: the Connect protocol, gRPC-Web and the console.
//!
//! Each protocol turns its request into a gRPC call's headers and messages, and the call's messages
//! and status into its response. No method is named here.

mod connect;
mod console;
mod exchange;
mod grpc_web;
mod json;

use std::sync::Arc;

use http::{
    HeaderMap, HeaderValue, Method, Request, Response, StatusCode,
    header::{self, CONTENT_TYPE},
};
use hyper::body::Incoming;
use tokio::io::{AsyncRead, AsyncWrite};
use tonic::{Status, body::Body};

use self::exchange::{Codec, Form};
use super::{
    call::Calls,
    operations::Route,
    policy::{Origins, Visit},
    transport::{Failure, Framing, headers, http1},
};
use crate::metrics::Rejection;

/// One connection to the HTTP port.
#[derive(Clone)]
pub(super) struct Web {
    pub calls: Arc<Calls>,
    pub origins: Arc<Origins>,
    pub visit: Arc<Visit>,
}

impl Web {
    pub async fn serve(
        self,
        io: impl AsyncRead + AsyncWrite + Unpin,
        go_away: impl Future<Output = ()>,
    ) {
        let limits = &self.calls.daemon.limits;
        let settings = http1::Settings {
            head_timeout: limits.handshake_timeout,
            // A stalled call ends first, and its client has as long again to read up to the status.
            write_timeout: 2 * limits.stall_timeout,
        };
        let respond = |request| self.clone().respond(request);
        settings.serve(io, go_away, respond, |reason, cause| self.note(reason, cause)).await;
    }

    async fn respond(self, request: Request<Incoming>) -> Response<Body> {
        let (origin, mut response) = match self.origins.check(request.headers()) {
            Ok(origin) => (origin, self.dispatch(request).await),
            Err(failure) => (None, self.refuse(StatusCode::FORBIDDEN, &failure)),
        };
        let headers = response.headers_mut();
        set(headers, [("vary", "origin"), ("x-content-type-options", "nosniff")]);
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
            (_, None) if Route::find(path).is_none() => {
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
        let (codec, framing) = match kind.as_str() {
            "application/json" => (Codec::Json, Framing::Bare),
            "application/proto" => (Codec::Proto, Framing::Bare),
            "application/connect+json" => (Codec::Json, Framing::Prefixed),
            "application/connect+proto" => (Codec::Proto, Framing::Prefixed),
            "application/grpc-web" | "application/grpc-web+proto" => {
                return grpc_web::call(self, grpc_web::BINARY, request).await;
            }
            "application/grpc-web-text" | "application/grpc-web-text+proto" => {
                return grpc_web::call(self, grpc_web::TEXT, request).await;
            }
            _ => {
                let cause = "send \"content-type: application/json\", or another of Connect's \
                             types, or application/grpc-web+proto";
                return self.refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, &no_call(cause));
            }
        };
        connect::call(self, Form { codec, framing }, request.map(Body::new)).await
    }

    /// Turns away a request that is no call. Its body goes unread, so its connection ends.
    fn refuse(&self, http: StatusCode, Failure { status, reason }: &Failure) -> Response<Body> {
        self.note(reason.unwrap_or(Rejection::NotGrpc), status.message());
        let mut response = connect::error(http, status);
        set(response.headers_mut(), [("connection", "close")]);
        response
    }

    fn note(&self, reason: Rejection, cause: &str) {
        self.calls.daemon.metrics.reject(reason);
        let peer = self.visit.peer.map(tracing::field::display);
        tracing::info!(peer, cause, "request refused");
    }
}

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

fn response(content_type: &'static str, body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

fn set<const N: usize>(headers: &mut HeaderMap, pairs: [(&'static str, &'static str); N]) {
    for (name, value) in pairs {
        headers.insert(name, HeaderValue::from_static(value));
    }
}
