//! The daemon as an operator meets it: the real binary, real sockets and real signals.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod backpressure;
mod balancer;
mod clients;
mod connections;
mod deadlines;
mod deploy;
mod frames;
mod http;
mod limits;
mod logs;
mod memory;
mod messages;
mod metrics;
mod protocol;
mod python;
mod security;
mod sharing;
mod shutdown;
mod slow;
mod start;
mod status;
mod support;
mod traces;
mod unix;
mod work;
