//! gRPC over HTTP/2, from the socket to a call's messages. Nothing here knows of Sudoku.
//!
//! The daemon drives h2 itself, because hyper stops polling a body whose window is full. A method
//! under hyper, and so under tonic, could not end a call whose client has stopped reading. The
//! HTTP port does use hyper, in [`http1`], and its calls run apart from their responses' bodies.

mod connection;
mod failure;
mod gather;
pub(super) mod headers;
pub(super) mod http1;
mod inbox;
mod listener;
mod message;
mod outbox;
mod requests;
mod socket;
#[cfg(unix)]
mod unix;
mod unread;

pub(super) use self::{
    connection::Settings,
    failure::Failure,
    gather::Gather,
    inbox::Inbox,
    listener::{Accepted, Listener},
    message::{PREFIX_BYTES, Received, SizeLimit, Unpacker, frame, frame_with, unframe},
    outbox::{Gone, Outbox, Output},
    requests::{Framing, Reading, Requests},
    socket::{Peer, Socket},
};
