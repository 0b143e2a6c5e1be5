//! Why a client cannot be built, or a job cannot finish.

use std::{error::Error as _, io};

use tokio_rustls::rustls::{self, CertificateError, OtherError};
use tonic::{Code, Status};

pub(super) const VERSION_1: &str =
    "is X.509 version 1: issue it again with a subjectAltName extension, which makes it version 3";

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
        let cause = std::iter::successors(status.source(), |&error| error.source()).last();
        let text = match (cause, status.message()) {
            (Some(cause), _) => advice(cause).unwrap_or_else(|| cause.to_string()),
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

/// What to change, for the failures of a handshake whose own words do not say.
fn advice(cause: &(dyn std::error::Error + 'static)) -> Option<String> {
    // A TLS alert or an HTTP/1 response reads as a frame of an absurd size.
    if cause.downcast_ref().and_then(h2::Error::reason) == Some(h2::Reason::FRAME_SIZE_ERROR) {
        return Some("it does not speak plain gRPC: check the port, or write https://".to_owned());
    }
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
