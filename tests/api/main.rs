//! The gRPC contract, through the real binary and a real socket.

mod batch;
#[path = "../common/mod.rs"]
mod common;
mod corpora;
mod hints;
mod questions;
mod same_everywhere;
mod score;
mod unary;
mod validate;
mod variants;
