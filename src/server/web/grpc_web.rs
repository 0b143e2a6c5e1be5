//! gRPC-Web, which `tonic-web` turns into gRPC and back.

use std::convert::Infallible;

use http::{Request, Response};
use hyper::body::{Frame, Incoming};
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt, service_fn};

use super::{
    exchange::{Codec, Form, Line},
    response::set,
};
use crate::server::transport::{Framing, headers};

pub(super) const BINARY: &str = "application/grpc-web+proto";
pub(super) const TEXT: &str = "application/grpc-web-text+proto";

const FORM: Form = Form { codec: Codec::Proto, framing: Framing::Prefixed };

/// Answers in the request's own `content_type`, which is [`BINARY`] or [`TEXT`].
pub(super) async fn call(
    line: &Line,
    content_type: &'static str,
    mut request: Request<Incoming>,
) -> Response<Body> {
    set(request.headers_mut(), [("content-type", content_type), ("accept", content_type)]);
    let grpc = service_fn(|request| {
        let exchange = line.start(FORM, request, Ok(()));
        async {
            let body = exchange.stream(|status| Frame::trailers(headers::of_status(status))).await;
            Ok::<_, Infallible>(Response::new(body))
        }
    });
    let Ok(response) = GrpcWebLayer::new().layer(grpc).oneshot(request).await;
    response
}
