//! The daemon, and its life from start to drain.
//!
//! [`transport`] makes messages of a socket's bytes, and [`policy`] says who is calling and whether
//! they may. [`operations`] has the methods, whose boards go through one kind of [`stream`].
//! [`connections`] and [`call`] join them up. [`web`] makes the same calls for other protocols.
//! Connections run on [`threads`], and [`export`] sends their calls' spans to a collector.

mod admin;
mod call;
mod config;
mod connections;
mod daemon;
mod embedded;
mod export;
mod operations;
mod origin;
mod policy;
mod sizing;
mod slow_boards;
mod stream;
#[cfg(test)]
mod tests;
mod threads;
mod transport;
mod web;

use std::{sync::Arc, time::Duration};

use tokio::{task::JoinSet, time::timeout};

pub(crate) use self::{config::Config, embedded::Embedded, export::Export};
use self::{
    connections::{Connections, Port},
    daemon::{Daemon, StartError},
    origin::Origin,
    policy::{Origins, Tracer},
    threads::ServingThreads,
    transport::Listener,
};

/// The time that clients get to answer the drain's GOAWAY, and again to read the last frames.
const FLUSH_TIME: Duration = Duration::from_millis(500);

/// A daemon that has its sockets and has yet to serve.
pub(crate) struct Server {
    daemon: Arc<Daemon>,
    threads: Arc<ServingThreads>,
    listener: Listener,
    admin: Option<Listener>,
    http: Option<Listener>,
    allowed_origins: Vec<Origin>,
}

impl Server {
    pub async fn bind(config: &Config, export: Option<&Export>) -> Result<Self, StartError> {
        let tracer = export.map(|_| Tracer::default());
        let daemon = Daemon::start(&config.engine, config.limits, config.security.clone(), tracer)?;
        let threads = ServingThreads::start(daemon.pool.workers()).map_err(StartError::Workers)?;
        let listener = listen("--listen", &config.listen).await?;
        let admin = listen_unless_off("--metrics-listen", &config.metrics_listen).await?;
        let http = listen_unless_off("--http-listen", &config.http_listen).await?;

        let is_protected = config.security.tls_cert.is_some() || daemon.gate.needs_token();
        if !is_protected && !http.iter().chain([&listener]).all(Listener::is_local) {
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
        Ok(Self { daemon, threads, listener, admin, http, allowed_origins })
    }

    /// A way to have the daemon read its certificates and tokens again. It blocks on the files.
    pub fn reloader(&self) -> impl Fn() + Clone + Send + use<> {
        let daemon = Arc::clone(&self.daemon);
        move || daemon.reload()
    }

    /// Serves until `stop` resolves, and for the shutdown delay, and then drains. Each time that
    /// `stop` resolves again, it ends one of those waits early.
    ///
    /// This thread accepts connections and serves the metrics port, so no load holds up either.
    pub async fn run(self, mut stop: impl AsyncFnMut()) {
        let Self { daemon, threads, listener, admin, http, allowed_origins } = self;
        let connections = Connections::new(Arc::clone(&daemon));
        tracing::info!(
            address = %listener,
            metrics_address = admin.as_ref().map(tracing::field::display),
            http_address = http.as_ref().map(tracing::field::display),
            workers = daemon.pool.workers(),
            max_memory = %bytesize::ByteSize(daemon.sizing.memory as u64),
            instruction_set = %daemon.instruction_set,
            version = %env!("CARGO_PKG_VERSION"),
            "listening"
        );
        // The metrics port stays open through the drain, so that health checks can see it.
        let admin = admin.map(|admin| tokio::spawn(admin::serve(admin, Arc::clone(&daemon))));
        let mut accepting = JoinSet::new();
        accepting.spawn(connections.clone().accept(listener, Port::Grpc, Arc::clone(&threads)));
        if let Some(http) = http {
            let origins = Origins::new(allowed_origins, http.is_local());
            let port = Port::Http(Arc::new(origins));
            accepting.spawn(connections.accept(http, port, Arc::clone(&threads)));
        }
        stop().await;

        daemon.unready.cancel();
        let delay = daemon.limits.shutdown_delay;
        if !delay.is_zero() {
            tracing::info!(delay = %humantime::format_duration(delay), "not ready, and still serving");
            let _ = timeout(delay, stop()).await;
        }
        daemon.draining.cancel();
        while accepting.join_next().await.is_some() {}
        drain(&daemon, &threads, stop()).await;
        if let Some(admin) = admin {
            admin.abort();
        }
        drop(threads);
        tracing::info!("stopped");
    }
}

/// Lets the open calls end, until the drain's timeout or until `hurry` resolves.
async fn drain(daemon: &Daemon, threads: &ServingThreads, hurry: impl Future<Output = ()>) {
    let allowed = daemon.limits.drain_timeout;
    tracing::info!(timeout = %humantime::format_duration(allowed), "draining");
    let emptied = async {
        // Until a client has seen the GOAWAY, its calls may still arrive.
        let _ = timeout(FLUSH_TIME.min(allowed / 2), threads.emptied()).await;
        daemon.gate.emptied().await;
    };
    let drained = tokio::select! {
        drained = timeout(allowed, emptied) => drained.is_ok(),
        () = hurry => false,
    };
    if !drained {
        tracing::warn!("cutting short the calls that are still open");
    }
    daemon.closing.cancel();
    let _ = timeout(FLUSH_TIME, threads.emptied()).await;
}

async fn listen(flag: &'static str, address: &str) -> Result<Listener, StartError> {
    let failed = |source| StartError::Listen { flag, address: address.to_owned(), source };
    Listener::bind(address).await.map_err(failed)
}

async fn listen_unless_off(
    flag: &'static str,
    address: &str,
) -> Result<Option<Listener>, StartError> {
    if address == "off" { Ok(None) } else { listen(flag, address).await.map(Some) }
}
