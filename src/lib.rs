//! A gRPC daemon that validates, solves, rates and generates Sudoku boards in bulk.

pub mod board;
#[doc(hidden)]
pub mod cli;
pub mod client;
mod files;
mod metrics;
mod pool;
mod puzzle;
mod server;
pub mod solver;
mod wire;

pub use wire::proto;
