//! The daemon: the service, its transport, and its life from start to drain.

mod admin;
mod batch;
mod config;
mod daemon;
mod embedded;
mod explain;
mod generate;
mod service;
mod solve;
mod status;
#[cfg(test)]
mod tests;
mod transport;
mod validate;

use std::{io, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use tokio::{net::TcpListener, runtime::Handle, time::timeout};

pub(crate) use self::{config::Config, embedded::Embedded};
use self::{daemon::Daemon, transport::Transport};

/// After the drain, the time that connections get to flush their last frames.
const FLUSH_TIME: Duration = Duration::from_millis(500);

/// Why the daemon cannot start.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error("cannot listen on {address} ({flag}): {source}")]
    Listen { flag: &'static str, address: String, source: io::Error },
    #[error("cannot use {} ({flag}): {cause}", path.display())]
    File { flag: &'static str, path: PathBuf, cause: String },
    #[error("cannot start the worker threads: {0}")]
    Workers(io::Error),
    #[error("cannot describe the service for reflection: {0}")]
    Reflection(#[from] tonic_reflection::server::Error),
}

/// A daemon that has its sockets and has yet to serve.
pub(crate) struct Server {
    transport: Arc<Transport>,
    listener: TcpListener,
    admin: Option<TcpListener>,
}

impl Server {
    /// SolveBatch and Generate calls run on `streams`, and all else on the caller's runtime.
    pub async fn bind(config: &Config, streams: Handle) -> Result<Self, StartError> {
        let daemon = Daemon::start(&config.engine, config.limits)?;
        let transport = Transport::new(daemon, &config.security, Some(streams))?;
        transport.begin_serving().await;
        let listener = listen("--listen", &config.listen).await?;
        let admin = match config.metrics_listen.as_str() {
            "off" => None,
            address => Some(listen("--metrics-listen", address).await?),
        };
        let server = Self { transport, listener, admin };

        if !config.security.is_any()
            && server.address().is_some_and(|at| !at.ip().to_canonical().is_loopback())
        {
            tracing::warn!(
                "listening beyond loopback with no TLS and no token, so anyone who can connect may \
                 use this daemon: see --tls-cert, --tls-client-ca and --token-file"
            );
        }
        Ok(server)
    }

    pub fn address(&self) -> Option<SocketAddr> {
        self.listener.local_addr().ok()
    }

    /// Serves until `stop` resolves, and then drains. The drain ends early if it resolves again.
    pub async fn run(self, mut stop: impl AsyncFnMut()) {
        let daemon = Arc::clone(&self.transport.daemon);
        let metrics_address = self.admin.as_ref().and_then(|admin| admin.local_addr().ok());
        tracing::info!(
            address = self.address().map(tracing::field::display),
            metrics_address = metrics_address.map(tracing::field::display),
            workers = daemon.pool.workers(),
            instruction_set = %daemon.instruction_set,
            version = %env!("CARGO_PKG_VERSION"),
            "listening"
        );

        let Self { transport, listener, admin } = self;
        let admin = admin.map(|admin| tokio::spawn(admin::serve(admin, Arc::clone(&daemon))));
        // The sockets stay open through the drain, so that health checks can see it.
        let accepting = tokio::spawn(Arc::clone(&transport).accept(listener));
        stop().await;

        let allowed = daemon.limits.drain_timeout;
        tracing::info!(timeout = %humantime::format_duration(allowed), "draining");
        transport.begin_drain().await;
        let drained = tokio::select! {
            drained = timeout(allowed, transport.drained()) => drained.is_ok(),
            () = stop() => false,
        };
        if !drained {
            tracing::warn!("cutting short the calls that are still open");
        }
        accepting.abort();
        let _ = timeout(FLUSH_TIME, transport.close()).await;
        admin.inspect(|admin| admin.abort());
        tracing::info!("stopped");
    }
}

async fn listen(flag: &'static str, address: &str) -> Result<TcpListener, StartError> {
    let failed = |source| StartError::Listen { flag, address: address.to_owned(), source };
    TcpListener::bind(address).await.map_err(failed)
}
