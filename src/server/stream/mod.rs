//! Intake, admission, order and replies, for any operation.
//!
//! ```text
//! requests -> Intake -> Cut -> admission, memory -> Sheet -> Chunk -> Outlet -> Order -> replies
//!                                                  \_____ on the workers _____/
//! ```
//!
//! The [`pipeline`] takes chunks from an [`Operation`], and has the workers do all the rest: they
//! check the boards, answer them and encode the replies. The thread that serves a stream only moves
//! bytes. An operation on boards says what it makes of them as a [`Sheet`].

mod batch;
mod caller;
mod chunk;
mod form;
mod gathering;
mod intake;
mod many;
mod moment;
mod opening;
mod order;
mod outlet;
mod pipeline;
mod reader;
mod reply;
mod respond;
mod sheet;
mod solving;
mod unary;

#[cfg(test)]
pub(super) use self::solving::POISON;
pub(super) use self::{
    batch::Batch,
    caller::Caller,
    form::{Form, Framed},
    many::MAX_RESPONSE_BYTES,
    opening::Opened,
    outlet::Outlet,
    pipeline::{Next, Operation, Size},
    reader::{BatchSettings, Items, Reader},
    reply::{Replies, Reply},
    sheet::Sheet,
};
