//! Requests to stop, and to reload.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal as Interrupt, Signal as Terminate, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{
    CtrlC as Interrupt, CtrlShutdown as Terminate, ctrl_c, ctrl_shutdown,
};

/// Once this exists, SIGINT and SIGTERM no longer end the process.
pub(super) struct Signals {
    interrupt: Interrupt,
    terminate: Terminate,
}

impl Signals {
    pub fn watch() -> io::Result<Self> {
        #[cfg(unix)]
        let (interrupt, terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        #[cfg(windows)]
        let (interrupt, terminate) = (ctrl_c()?, ctrl_shutdown()?);
        Ok(Self { interrupt, terminate })
    }

    pub async fn next(&mut self) {
        self.next_status().await;
    }

    /// The same, with the status that a shell gives a process that the signal ends.
    pub async fn next_status(&mut self) -> u8 {
        tokio::select! {
            _ = self.interrupt.recv() => 130,
            _ = self.terminate.recv() => 143,
        }
    }
}

/// Calls `reload`, which may block, after each SIGHUP.
#[cfg(unix)]
pub(super) fn on_hangup(reload: impl Fn() + Clone + Send + 'static) -> io::Result<()> {
    let mut hangups = signal(SignalKind::hangup())?;
    tokio::spawn(async move {
        while hangups.recv().await.is_some() {
            let _ = tokio::task::spawn_blocking(reload.clone()).await;
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub(super) fn on_hangup(_: impl Fn()) -> io::Result<()> {
    Ok(())
}
