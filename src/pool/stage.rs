//! What memory is for.

/// In the order in which a board needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// A request as it arrives.
    Request,
    /// A compressed request's contents.
    Unpacked,
    /// The one response of a call for many boards, as it fills.
    Response,
    /// Boards in flight, and their results.
    Boards,
    /// A reply as it is turned into JSON, and until it is read.
    Json,
    /// A search that has a seat.
    Search,
    /// Whatever a small call holds when it has found no other room.
    Kept,
}

impl Stage {
    pub(super) const COUNT: usize = Self::Kept as usize + 1;
}
