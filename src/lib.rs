//! A gRPC daemon that validates, solves, rates and generates Sudoku boards in bulk.

#![allow(dead_code)]

pub mod board;
mod puzzle;
mod wire;

pub use wire::proto;
