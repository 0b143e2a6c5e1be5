//! The gRPC contract, through the real binary and a real socket.

mod architecture;
mod batch;
#[path = "../common/mod.rs"]
mod common;
mod corpora;
mod games;
mod hints;
mod many;
mod parse;
mod puzzles;
mod questions;
#[macro_use]
mod release_59ef11e;
mod release_3ab63d3;
mod same_everywhere;
mod score;
mod stored;
mod unary;
mod validate;
mod variants;
