//! An admitted call, as its method has it.

use std::sync::Arc;

use crate::{
    pool::Account,
    server::{
        daemon::Daemon,
        policy::{Activity, Label},
    },
};

#[derive(Clone)]
pub(in crate::server) struct Caller {
    pub daemon: Arc<Daemon>,
    pub account: Account,
    pub activity: Activity,
    /// Names the call in the log, and has its trace id.
    pub label: Label,
}
