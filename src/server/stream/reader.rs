//! What an operation makes of the requests that bring it boards.

use bytes::Bytes;
use prost::DecodeError;
use tonic::Status;

use super::{form::Form, sheet::Sheet};
use crate::{
    board::Shape,
    server::daemon::Daemon,
    solver::Options,
    wire::{BatchRequest, Packed},
};

/// What holds for all the boards of a request, and so how they are checked.
pub(in crate::server) trait BatchSettings:
    Clone + PartialEq + Send + Unpin + 'static
{
    type Sheet: Sheet;

    /// The grids that a board's result may have beyond its first.
    fn extra_grids(&self) -> usize;

    /// How boards are solved, if any of these may be.
    fn solving(&self, items: &Items) -> Option<Options>;

    /// Checks a chunk's boards. The sheet ends before a message that cannot be decoded.
    fn check(&self, daemon: &Daemon, items: &Items) -> (Self::Sheet, Result<(), DecodeError>);
}

/// Reads the fields of a call's requests, the messages for boards aside.
pub(in crate::server) trait Reader: Send + Unpin + 'static {
    type Request: BatchRequest;
    type Settings: BatchSettings;

    /// Checks the next request, and gives its settings and its packed boards.
    fn accept(&mut self, head: Self::Request) -> Result<(Self::Settings, Option<Packed>), Status>;

    /// Whether replies may go as they come.
    fn is_unordered(&self) -> bool {
        false
    }
}

/// Boards as they came, which is also the form of their results.
pub(crate) enum Items {
    Messages(Vec<Bytes>),
    /// Runs of boards of one shape.
    Packed(Shape, Vec<Packed>),
}

impl Items {
    pub(super) fn form(&self) -> Form {
        match self {
            Self::Messages(_) => Form::Messages,
            Self::Packed(shape, _) => Form::Packed(*shape),
        }
    }
}
