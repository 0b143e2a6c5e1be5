//! A gRPC daemon that validates, solves, rates and generates Sudoku boards in bulk.

#![allow(dead_code)]

pub mod board;
pub mod client;
mod files;
mod puzzle;
pub mod solver;
mod wire;

pub use wire::proto;
