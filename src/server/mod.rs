//! The daemon, and its life from start to drain.
//!
//! [`transport`] makes messages of a socket's bytes, and [`policy`] says who is calling and whether
//! they may. [`operations`] has the methods, whose boards go through one kind of [`stream`].
//! [`connections`] and [`call`] join them up. [`web`] makes the same calls for other protocols.

mod admin;
mod call;
mod config;
mod connections;
mod daemon;
mod embedded;
mod operations;
mod policy;
mod sizing;
mod stream;
#[cfg(test)]
mod tests;
mod transport;
mod web;

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use tokio::{net::TcpListener, task::JoinSet, time::timeout};

pub(crate) use self::{config::Config, embedded::Embedded};
use self::{
    connections::{Connections, Port},
    daemon::Daemon,
    policy::{FileError, Origin, Origins},
};

/// The time that clients get to answer the drain's GOAWAY, and again to read the last frames.
const FLUSH_TIME: Duration = Duration::from_millis(500);

/// Why the daemon cannot start.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error("cannot listen on {address} ({flag}): {source}")]
    Listen { flag: &'static str, address: String, source: io::Error },
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot start the worker threads: {0}")]
    Workers(io::Error),
}

/// A daemon that has its sockets and has yet to serve.
pub(crate) struct Server {
    daemon: Arc<Daemon>,
    listener: TcpListener,
    admin: Option<TcpListener>,
    http: Option<TcpListener>,
    allowed_origins: Vec<Origin>,
}

impl Server {
    pub async fn bind(config: &Config) -> Result<Self, StartError> {
        let daemon = Daemon::start(&config.engine, config.limits, config.security.clone())?;
        let listener = listen("--listen", &config.listen).await?;
        let admin = listen_unless_off("--metrics-listen", &config.metrics_listen).await?;
        let http = listen_unless_off("--http-listen", &config.http_listen).await?;

        let is_protected = config.security.tls_cert.is_some() || daemon.gate.needs_token();
        if !is_protected && !http.iter().chain([&listener]).all(is_loopback) {
            tracing::warn!(
                "listening beyond loopback with no TLS and no token, so anyone who can connect may \
                 use this daemon: see --tls-cert, --tls-client-ca and --token-file"
            );
        }
        let (max_connections, max_streams) =
            (daemon.limits.max_connections, daemon.limits.max_streams);
        if (max_connections, max_streams)
            != (config.limits.max_connections, config.limits.max_streams)
        {
            tracing::warn!(max_connections, max_streams, "lowering limits to fit --max-memory");
        }
        let allowed_origins = config.http_allow_origin.clone();
        Ok(Self { daemon, listener, admin, http, allowed_origins })
    }

    pub fn address(&self) -> Option<SocketAddr> {
        self.listener.local_addr().ok()
    }

    /// A way to have the daemon read its certificates and tokens again. It blocks on the files.
    pub fn reloader(&self) -> impl Fn() + Clone + Send + use<> {
        let daemon = Arc::clone(&self.daemon);
        move || daemon.reload()
    }

    /// Serves until `stop` resolves, and then drains. The drain ends early if it resolves again.
    pub async fn run(self, mut stop: impl AsyncFnMut()) {
        let address = self.address();
        let Self { daemon, listener, admin, http, allowed_origins } = self;
        let connections = Connections::new(Arc::clone(&daemon));
        let [metrics_address, http_address] =
            [&admin, &http].map(|listener| listener.as_ref()?.local_addr().ok());
        tracing::info!(
            address = address.map(tracing::field::display),
            metrics_address = metrics_address.map(tracing::field::display),
            http_address = http_address.map(tracing::field::display),
            workers = daemon.pool.workers(),
            max_memory = %bytesize::ByteSize(daemon.sizing.memory as u64),
            instruction_set = %daemon.instruction_set,
            version = %env!("CARGO_PKG_VERSION"),
            "listening"
        );
        // The metrics port stays open through the drain, so that health checks can see it.
        let admin = admin.map(|admin| tokio::spawn(admin::serve(admin, Arc::clone(&daemon))));
        let mut accepting = JoinSet::new();
        accepting.spawn(connections.clone().accept(listener, Port::Grpc));
        if let Some(http) = http {
            let origins = Origins::new(allowed_origins, is_loopback(&http));
            accepting.spawn(connections.clone().accept(http, Port::Http(Arc::new(origins))));
        }
        stop().await;

        let allowed = daemon.limits.drain_timeout;
        daemon.draining.cancel();
        while accepting.join_next().await.is_some() {}
        tracing::info!(timeout = %humantime::format_duration(allowed), "draining");
        let drain = async {
            // Until a client has seen the GOAWAY, its calls may still arrive.
            let _ = timeout(FLUSH_TIME.min(allowed / 2), connections.closed()).await;
            daemon.gate.emptied().await;
        };
        let drained = tokio::select! {
            drained = timeout(allowed, drain) => drained.is_ok(),
            () = stop() => false,
        };
        if !drained {
            tracing::warn!("cutting short the calls that are still open");
        }
        daemon.closing.cancel();
        let _ = timeout(FLUSH_TIME, connections.closed()).await;
        if let Some(admin) = admin {
            admin.abort();
        }
        tracing::info!("stopped");
    }
}

async fn listen(flag: &'static str, address: &str) -> Result<TcpListener, StartError> {
    let failed = |source| StartError::Listen { flag, address: address.to_owned(), source };
    TcpListener::bind(address).await.map_err(failed)
}

async fn listen_unless_off(
    flag: &'static str,
    address: &str,
) -> Result<Option<TcpListener>, StartError> {
    if address == "off" { Ok(None) } else { listen(flag, address).await.map(Some) }
}

fn is_loopback(listener: &TcpListener) -> bool {
    listener.local_addr().is_ok_and(|at| at.ip().to_canonical().is_loopback())
}
