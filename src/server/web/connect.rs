//! The Connect protocol: <https://connectrpc.com/docs/protocol>.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode};
use http_body_util::Full;
use hyper::body::Frame;
use prost::Message;
use serde_json::{Map, Value, json};
use tonic::{Code, Status, body::Body};

use super::{
    exchange::{Codec, Exchange, Form, Line},
    response::{response, set},
};
use crate::server::transport::{Framing, PREFIX_BYTES, frame_with};

/// The flag of the message that ends a stream.
const END_OF_STREAM: u8 = 2;

pub(super) async fn call(line: &Line, form: Form, mut request: Request<Body>) -> Response<Body> {
    let renamed = rename_headers(request.headers_mut(), form.framing);
    let exchange = line.start(form, request, renamed);
    let content_type = match (form.framing, form.codec) {
        (Framing::Bare, Codec::Json) => "application/json",
        (Framing::Bare, Codec::Proto) => "application/proto",
        (Framing::Prefixed, Codec::Json) => "application/connect+json",
        (Framing::Prefixed, Codec::Proto) => "application/connect+proto",
    };
    if form.framing == Framing::Prefixed {
        return response(content_type, exchange.stream(end_of_stream).await);
    }
    unary(content_type, exchange).await
}

/// The response of a unary call.
pub(super) async fn unary(content_type: &'static str, exchange: Exchange) -> Response<Body> {
    match exchange.only().await {
        (Some(message), status) if status.code() == Code::Ok => {
            response(content_type, Body::new(Full::new(message.slice(PREFIX_BYTES..))))
        }
        (_, status) => error(spelling(status.code()).1, &status),
    }
}

/// The response of a unary call that failed.
pub(super) fn error(http: StatusCode, status: &Status) -> Response<Body> {
    let mut response = response("application/json", Body::new(describe(status).to_string()));
    *response.status_mut() = http;
    response.headers_mut().extend(status.metadata().clone().into_headers());
    if http == StatusCode::UNAUTHORIZED {
        set(response.headers_mut(), [("www-authenticate", "Bearer")]);
    }
    response
}

/// Gives the deadline and the compression the names that gRPC has for them.
pub(super) fn rename_headers(headers: &mut HeaderMap, framing: Framing) -> Result<(), Status> {
    if let Some(millis) = headers.remove("connect-timeout-ms") {
        let digits = millis.as_bytes();
        let is_number = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
        let timeout = HeaderValue::from_bytes(&[digits, b"m"].concat()).ok().filter(|_| is_number);
        let cause = "connect-timeout-ms must be a number of milliseconds, in digits alone";
        headers.insert("grpc-timeout", timeout.ok_or_else(|| Status::invalid_argument(cause))?);
    }
    let name = match framing {
        Framing::Bare => "content-encoding",
        Framing::Prefixed => "connect-content-encoding",
    };
    if let Some(encoding) = headers.remove(name) {
        headers.insert("grpc-encoding", encoding);
    }
    Ok(())
}

fn end_of_stream(status: &Status) -> Frame<Bytes> {
    let end = if status.code() == Code::Ok {
        json!({})
    } else {
        let metadata: Map<_, _> = (status.metadata().as_ref().iter())
            .map(|(name, value)| (name.to_string(), json!([value.to_str().unwrap_or_default()])))
            .collect();
        json!({ "error": describe(status), "metadata": metadata })
    };
    let text = end.to_string();
    let mut framed = frame_with(text.len(), |out| out.extend(text.as_bytes()));
    framed[0] = END_OF_STREAM;
    Frame::data(framed.into())
}

fn describe(status: &Status) -> Value {
    let mut error = json!({ "code": spelling(status.code()).0, "message": status.message() });
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    if !details.is_empty() {
        let describe = |any: &prost_types::Any| {
            let name = any.type_url.rsplit('/').next();
            json!({ "type": name, "value": STANDARD_NO_PAD.encode(&any.value) })
        };
        error["details"] = details.iter().map(describe).collect();
    }
    error
}

/// A failure's name in the protocol, and its HTTP status.
fn spelling(code: Code) -> (&'static str, StatusCode) {
    let (name, http) = match code {
        Code::Cancelled => ("canceled", 499),
        Code::Ok | Code::Unknown => ("unknown", 500),
        Code::InvalidArgument => ("invalid_argument", 400),
        Code::DeadlineExceeded => ("deadline_exceeded", 504),
        Code::NotFound => ("not_found", 404),
        Code::AlreadyExists => ("already_exists", 409),
        Code::PermissionDenied => ("permission_denied", 403),
        Code::ResourceExhausted => ("resource_exhausted", 429),
        Code::FailedPrecondition => ("failed_precondition", 400),
        Code::Aborted => ("aborted", 409),
        Code::OutOfRange => ("out_of_range", 400),
        Code::Unimplemented => ("unimplemented", 501),
        Code::Internal => ("internal", 500),
        Code::Unavailable => ("unavailable", 503),
        Code::DataLoss => ("data_loss", 500),
        Code::Unauthenticated => ("unauthenticated", 401),
    };
    (name, StatusCode::from_u16(http).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR))
}
