//! The kinds of call.

/// The quota that a call counts against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Unary,
    Stream,
    /// GetStatus and health checks, which answer however full the daemon is.
    Probe,
    /// Health watches and reflection.
    Watch,
}
