//! Why a job ends early.

use std::{io, process, time::Duration};

use tokio::{sync::watch, time::timeout};

use crate::{cli::signals::Signals, client};

/// How long a job that is stuck in a write has to end on a whole record.
const GRACE: Duration = Duration::from_secs(5);

pub(crate) enum Stop {
    /// Nobody reads the results any more.
    PipeClosed,
    /// With the exit status for the signal.
    Signal(u8),
    Daemon(client::Error),
    Write(String),
    /// Running the job again would end the same way.
    Failed(String),
}

impl From<client::Error> for Stop {
    fn from(error: client::Error) -> Self {
        Self::Daemon(error)
    }
}

impl From<String> for Stop {
    fn from(why: String) -> Self {
        Self::Failed(why)
    }
}

/// Gives the exit status once SIGINT or SIGTERM has come. A second one ends the process at once.
pub(super) fn watch_signals() -> io::Result<watch::Receiver<u8>> {
    // With a handler, a write past the limit on a file's size fails and does not kill.
    #[cfg(unix)]
    drop(tokio::signal::unix::signal(libc::SIGXFSZ.into())?);
    let (mut signals, (sender, status)) = (Signals::watch()?, watch::channel(0));
    tokio::spawn(async move {
        let status = signals.next_status().await;
        sender.send_replace(status);
        timeout(GRACE, signals.next()).await.ok();
        process::exit(status.into());
    });
    Ok(status)
}
