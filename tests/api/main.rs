//! The gRPC contract, through the real binary and a real socket.

mod batch;
#[path = "../common/mod.rs"]
mod common;
mod corpora;
mod hints;
mod puzzles;
mod questions;
mod release_59ef11e;
mod same_everywhere;
mod score;
mod unary;
mod validate;
mod variants;
