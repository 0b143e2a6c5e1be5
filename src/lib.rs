//! A gRPC daemon that validates, solves, rates and generates Sudoku boards in bulk.

#![allow(dead_code)]

pub mod board;
mod puzzle;
pub mod solver;
mod wire;

pub use wire::proto;
