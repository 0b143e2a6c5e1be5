//! The few headers that the transport reads for itself.

use std::{fmt, num::NonZero, time::Duration};

use http::{HeaderMap, Method, StatusCode, header::CONTENT_TYPE};
use tonic::Status;

use super::message::Encoding;

pub(super) const MAX_HEADER_BYTES: u32 = 16 << 10;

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

/// It prints as hexadecimal, and so is safe to log. All zeros would mean that there is no trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TraceId(pub NonZero<u128>);

impl fmt::Display for TraceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// What the log needs of a W3C `traceparent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TraceParent {
    pub id: TraceId,
    /// Whether the caller records this trace.
    pub is_sampled: bool,
}

pub(crate) fn trace_parent(headers: &HeaderMap) -> Option<TraceParent> {
    const SAMPLED: u128 = 1;
    let number = |field: &str, digits| {
        let is_hexadecimal = field.len() == digits && !field.starts_with('+');
        u128::from_str_radix(field, 16).ok().filter(|_| is_hexadecimal)
    };
    // The version, the trace, the caller's span and the flags.
    let mut fields = headers.get("traceparent")?.to_str().ok()?.split('-');
    let id = TraceId(NonZero::new(number(fields.nth(1)?, 32)?)?);
    let flags = fields.nth(1).and_then(|flags| number(flags, 2)).unwrap_or(0);
    Some(TraceParent { id, is_sampled: flags & SAMPLED != 0 })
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
        let read = |id: &str, flags: &str| {
            let header = format!("00-{id}-00f067aa0ba902b7-{flags}");
            trace_parent(&headers("traceparent", &header))
                .map(|parent| (parent.id.to_string(), parent.is_sampled))
        };
        let id = "0bf92f3577b34da6a3ce929d0e0e4736";
        for (flags, is_sampled) in [("01", true), ("03", true), ("00", false), ("02", false)] {
            assert_eq!(read(id, flags), Some((id.to_owned(), is_sampled)));
        }
        for id in [&format!("{:x<32}", "a b="), &format!("+{}", &id[1..]), &"0".repeat(32), "1"] {
            assert_eq!(read(id, "01"), None);
        }
    }
}
