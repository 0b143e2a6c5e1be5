//! What the tests share: a real daemon on a loopback port, boards, and an independent checker.

#![allow(dead_code, unused_imports, reason = "each test binary uses its own part")]

pub mod boards;
pub mod calls;
mod daemon;
pub mod hog;
pub mod raw;
pub mod steps;

use std::{env, path::PathBuf};

pub use daemon::{Daemon, PATIENCE, eventually};

/// The binary under test.
pub const BINARY: &str = env!("CARGO_BIN_EXE_sudokud");

/// A path in the folder of corpora and samples, which only ignored tests need.
pub fn shared(path: &str) -> PathBuf {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared");
    env::var_os("SUDOKUD_SHARED").map_or_else(beside, PathBuf::from).join(path)
}
