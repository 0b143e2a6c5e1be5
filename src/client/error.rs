//! Why a client cannot be built, or a job cannot finish.

use std::{
    error::Error as _,
    io::{
        self,
        ErrorKind::{BrokenPipe, ConnectionReset},
    },
};

use tokio_rustls::rustls::{self, CertificateError, OtherError};
use tonic::{Code, Status};

pub(super) const VERSION_1: &str =
    "is X.509 version 1: issue it again with a subjectAltName extension, which makes it version 3";

const HUNG_UP: &str = "the connection closed, so the daemon has stopped, or it does not speak plain \
                       gRPC: check the port, or write https://";

/// Why a client cannot be built, or a job cannot finish. A board's own faults are in its result.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    code: Option<Code>,
}

impl Error {
    /// The status code of the call that failed last, if the error came from a call.
    pub fn code(&self) -> Option<Code> {
        self.code
    }

    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), code: None }
    }

    /// A failed call to the daemon called `name`.
    pub(crate) fn call(name: &str, status: &Status) -> Self {
        // The transport's own message is vague, and the cause is at the end of its chain.
        let causes = std::iter::successors(status.source(), |&error| error.source());
        let may_be_plain = name.starts_with("http://") || name.starts_with("unix:");
        let text = match (causes.clone().last(), status.message()) {
            _ if may_be_plain && causes.clone().any(is_hang_up) => HUNG_UP.into(),
            (Some(cause), _) => tls_advice(cause).unwrap_or_else(|| cause.to_string()),
            (None, "") => status.code().description().into(),
            (None, message) => message.into(),
        };
        let text = text.replace(char::is_control, " ");
        Self { message: format!("{name}: {text} ({:?})", status.code()), code: Some(status.code()) }
    }

    pub(super) fn led_by(self, text: &str) -> Self {
        Self { message: format!("{text}: {}", self.message), ..self }
    }

    /// Whether the same call may succeed later, or elsewhere. Proxies report a daemon's death
    /// under several codes.
    pub(crate) fn may_pass(&self) -> bool {
        use Code::*;
        self.is_busy()
            || matches!(
                self.code,
                Some(Unavailable | Cancelled | Internal | Unknown | Aborted | DeadlineExceeded)
            )
    }

    pub(super) fn is_busy(&self) -> bool {
        self.code == Some(Code::ResourceExhausted)
    }
}

/// Whether a call never reached a daemon, because its connection was taking no more.
pub(super) fn is_turned_back(status: &Status) -> bool {
    std::iter::successors(status.source(), |&error| error.source()).any(|cause| {
        let is_going = |error: &h2::Error| error.is_go_away() && error.is_remote();
        cause.downcast_ref().is_some_and(hyper::Error::is_canceled)
            || cause.downcast_ref().is_some_and(is_going)
    })
}

/// How a port that speaks TLS or HTTP/1 treats a plain call. Its answer reads as a frame of an absurd
/// size, unless the closing of the connection overtakes that.
fn is_hang_up(cause: &(dyn std::error::Error + 'static)) -> bool {
    let h2_error = cause.downcast_ref::<h2::Error>();
    let io_error = h2_error.and_then(h2::Error::get_io).or(cause.downcast_ref());
    h2_error.and_then(h2::Error::reason) == Some(h2::Reason::FRAME_SIZE_ERROR)
        || io_error.is_some_and(|error| matches!(error.kind(), BrokenPipe | ConnectionReset))
        || cause
            .downcast_ref()
            .is_some_and(|error: &hyper::Error| error.is_canceled() || error.is_closed())
}

/// What to change, for the failures of a handshake whose own words do not say.
fn tls_advice(cause: &(dyn std::error::Error + 'static)) -> Option<String> {
    let inner = cause.downcast_ref::<io::Error>()?.get_ref()?;
    let fault = match inner.downcast_ref()? {
        rustls::Error::InvalidMessage(_) => {
            return Some(
                "it does not speak TLS: write http://, and give no certificates".to_owned(),
            );
        }
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer) => {
            "is not signed by a trusted authority: give that authority's certificate (--tls-ca)"
        }
        rustls::Error::InvalidCertificate(CertificateError::Other(OtherError(other))) => {
            match other.downcast_ref()? {
                webpki::Error::UnsupportedCertVersion => VERSION_1,
                webpki::Error::CaUsedAsEndEntity => {
                    "is an authority's, as a self-signed one from openssl is by default: issue it \
                     again with basicConstraints=CA:FALSE"
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(format!("the daemon's certificate {fault}"))
}
