//! Short ways to build a response.

use http::{HeaderMap, HeaderValue, Response, header::CONTENT_TYPE};
use tonic::body::Body;

pub(super) fn response(content_type: &'static str, body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub(super) fn set<const N: usize>(
    headers: &mut HeaderMap,
    pairs: [(&'static str, &'static str); N],
) {
    for (name, value) in pairs {
        headers.insert(name, HeaderValue::from_static(value));
    }
}
