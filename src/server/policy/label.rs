//! What names a call in the log.

use tracing::{Span, field};

use crate::{
    metrics::Method,
    server::transport::{Peer, headers::TraceId},
};

/// Operators' `RUST_LOG` filters know the lines about calls by this name.
pub(super) const TARGET: &str = "sudokud::server::transport::record";

/// A span costs microseconds and most calls log nothing, so a call carries this in its place.
#[derive(Clone, Copy)]
pub(crate) struct Label {
    pub method: Method,
    pub peer: Peer,
    pub trace_id: Option<TraceId>,
}

impl Label {
    /// Every path that the daemon does not serve shares one name.
    pub const UNKNOWN_METHOD: Method =
        Method { kind: "unary", service: "unknown", name: "unknown" };

    /// Makes the `parent` for a line about the call.
    pub fn span(&self, client: Option<&str>) -> Span {
        // The span's level is the highest, so that its fields go with any event that is logged.
        tracing::error_span!(
            target: TARGET,
            "call",
            method = %format_args!("{}/{}", self.method.service, self.method.name),
            peer = %self.peer,
            trace_id = self.trace_id.map(field::display),
            client,
            status = field::Empty,
            boards = field::Empty,
        )
    }
}
