//! The few headers that the transport reads for itself.

use std::time::Duration;

use http::{HeaderMap, Method, StatusCode, header::CONTENT_TYPE};
use tonic::Status;

use super::message::Encoding;

/// The HTTP status for a request that is no gRPC call.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct NotGrpc(pub StatusCode);

/// A request's content type, without its parameters.
pub(crate) fn content_type(headers: &HeaderMap) -> &str {
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    content_type.and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}

pub(crate) fn check_grpc(method: &Method, headers: &HeaderMap) -> Result<(), NotGrpc> {
    let kind = content_type(headers);
    let known = ["application/grpc", "application/grpc+proto"];
    if method != Method::POST {
        Err(NotGrpc(StatusCode::METHOD_NOT_ALLOWED))
    } else if !known.iter().any(|known| kind.eq_ignore_ascii_case(known)) {
        Err(NotGrpc(StatusCode::UNSUPPORTED_MEDIA_TYPE))
    } else {
        Ok(())
    }
}

/// How the call's compressed messages are compressed.
pub(crate) fn encoding(headers: &HeaderMap) -> Result<Option<Encoding>, Status> {
    match headers.get("grpc-encoding").map(|value| value.as_bytes()) {
        None | Some(b"identity") => Ok(None),
        Some(b"gzip") => Ok(Some(Encoding::Gzip)),
        Some(b"zstd") => Ok(Some(Encoding::Zstd)),
        Some(other) => {
            let other = other.escape_ascii();
            let mut status =
                Status::unimplemented(format!("the encoding `{other}` is not gzip or zstd"));
            let accepted = tonic::metadata::MetadataValue::from_static("gzip,zstd,identity");
            status.metadata_mut().insert("grpc-accept-encoding", accepted);
            Err(status)
        }
    }
}

/// The time that the caller allows, from `grpc-timeout`: up to eight digits and a unit.
pub(crate) fn timeout(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
    let (number, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(number.parse().ok()?)
}

/// The trace id of a well-formed W3C `traceparent`. It is hexadecimal, and so safe to log.
pub(crate) fn trace_id(headers: &HeaderMap) -> Option<&str> {
    let id = headers.get("traceparent")?.to_str().ok()?.split('-').nth(1)?;
    let is_hexadecimal = id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    // All zeros is the standard's way to say that there is no trace.
    (is_hexadecimal && id.bytes().any(|byte| byte != b'0')).then_some(id)
}

/// A status as a call's trailers.
pub(crate) fn of_status(status: &Status) -> HeaderMap {
    let mut headers = HeaderMap::new();
    // The message is percent-encoded and the details are base64, so both are valid values.
    let _ = status.add_header(&mut headers);
    headers
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(name: &'static str, value: &str) -> HeaderMap {
        HeaderMap::from_iter([(http::HeaderName::from_static(name), value.parse().unwrap())])
    }

    #[test]
    fn timeouts_are_read_in_every_unit_and_nonsense_is_ignored() {
        let read = |text| timeout(&headers("grpc-timeout", text)).map(|time| time.as_nanos());
        assert_eq!(
            ["7n", "7u", "7m", "7S"].map(read),
            [7, 7_000, 7_000_000, 7_000_000_000].map(Some)
        );
        assert_eq!(read("2M"), read("120S"));
        assert_eq!(read("99999999H"), Some(99_999_999 * 3600 * 1_000_000_000));
        assert_eq!(["", "S", "7", "-1S", "7s", "99999999999999999999S"].map(read), [None; 6]);
    }

    #[test]
    fn only_a_hexadecimal_trace_id_is_taken() {
        let id = "4bf92f3577b34da6a3ce929d0e0e4736";
        assert_eq!(
            trace_id(&headers("traceparent", &format!("00-{id}-00f067aa0ba902b7-01"))),
            Some(id)
        );
        assert_eq!(trace_id(&headers("traceparent", &format!("00-{:x<32}-0-01", "a b="))), None);
        assert_eq!(trace_id(&headers("traceparent", &format!("00-{:032}-0-01", 0))), None);
    }
}
