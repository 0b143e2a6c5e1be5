//! gRPC over HTTP/2, from the socket to the service's methods.
//!
//! The daemon drives h2 itself and uses tonic for the methods alone. tonic's own server cannot
//! cap connections, end a stream whose client has stopped reading, or drain against a deadline.

mod call;
mod connection;
mod credentials;
mod gate;
mod gather;
mod headers;
mod inbox;
mod outbox;
mod record;
mod routes;

use std::{io::ErrorKind, net::SocketAddr, sync::Arc, time::Duration};

use tokio::{
    net::{TcpListener, TcpStream},
    runtime::Handle,
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::{connection::Welcome, credentials::Token, gate::Gate, gather::Gather, routes::Routes};
use super::{StartError, config::Security, daemon::Daemon};
use crate::metrics::Rejection;

/// The connections over the limit that are told so at any one time. Others are just closed.
const MAX_REFUSALS: usize = 32;

/// The pause after `accept` fails, as it does for as long as the process is out of descriptors.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(250);

pub(super) struct Transport {
    pub daemon: Arc<Daemon>,
    routes: Routes,
    tls: Option<TlsAcceptor>,
    gate: Gate,
    /// Where SolveBatch and Generate calls run, if not beside their connection.
    streams: Option<Handle>,
    /// Places for calls that have ended, and whose clients have yet to read up to the status.
    lingering: Semaphore,
    connections: TaskTracker,
    /// Cancelled when the drain is over. Calls that are still open then end at once.
    closing: CancellationToken,
}

impl Transport {
    pub fn new(
        daemon: Arc<Daemon>,
        security: &Security,
        streams: Option<Handle>,
    ) -> Result<Arc<Self>, StartError> {
        let token = security.token_file.as_deref().map(Token::read).transpose()?;
        Ok(Arc::new(Self {
            routes: Routes::new(&daemon)?,
            tls: credentials::tls(security)?,
            gate: Gate::new(&daemon.limits, token),
            streams,
            lingering: Semaphore::new(daemon.limits.max_streams),
            connections: TaskTracker::new(),
            closing: CancellationToken::new(),
            daemon,
        }))
    }

    /// Serves each connection on a task of its own, until this future is dropped.
    pub async fn accept(self: Arc<Self>, listener: TcpListener) {
        let admitted = Arc::new(Semaphore::new(self.daemon.limits.max_connections));
        let refused = Arc::new(Semaphore::new(MAX_REFUSALS));
        loop {
            let (socket, peer) = next_socket(&listener).await;
            let (place, welcome) = match Arc::clone(&admitted).try_acquire_owned() {
                Ok(place) => (place, Welcome::Admitted),
                Err(_) => {
                    self.daemon.metrics.reject(Rejection::Connections);
                    let Ok(place) = Arc::clone(&refused).try_acquire_owned() else { continue };
                    (place, Welcome::OverTheLimit)
                }
            };
            let this = Arc::clone(&self);
            self.connections.spawn(async move {
                this.daemon.metrics.open_connections.inc();
                Arc::clone(&this).shake_hands(socket, peer, welcome).await;
                this.daemon.metrics.open_connections.dec();
                drop(place);
            });
        }
    }

    async fn shake_hands(self: Arc<Self>, socket: TcpStream, peer: SocketAddr, welcome: Welcome) {
        let Some(tls) = &self.tls else {
            return self.serve(Gather::new(socket), Some(peer), welcome).await;
        };
        let cause = match timeout(self.daemon.limits.handshake_timeout, tls.accept(socket)).await {
            Ok(Ok(socket)) => return self.serve(Gather::new(socket), Some(peer), welcome).await,
            // A load balancer's TCP check connects and leaves.
            Ok(Err(error)) if error.kind() == ErrorKind::UnexpectedEof => return,
            Ok(Err(error)) => error.to_string(),
            Err(_) => "timed out (--handshake-timeout)".to_owned(),
        };
        self.daemon.metrics.reject(Rejection::TlsHandshake);
        tracing::warn!(%peer, cause, "TLS handshake failed");
    }

    /// Turns health to SERVING.
    pub async fn begin_serving(&self) {
        self.routes.set_serving(true).await;
    }

    /// Turns health to NOT_SERVING, and stops intake.
    pub async fn begin_drain(&self) {
        self.routes.set_serving(false).await;
        self.daemon.draining.cancel();
    }

    /// Resolves when no call that does work is open. Health watches do not count.
    pub async fn drained(&self) {
        self.gate.emptied().await;
    }

    /// Ends every call, and resolves when the clients have let their connections go.
    pub async fn close(&self) {
        self.closing.cancel();
        self.connections.close();
        self.connections.wait().await;
    }
}

/// Waits for a connection, through any failure to accept one.
pub(super) async fn next_socket(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok((socket, peer)) => {
                // Without this, a small response can wait 40 ms for an acknowledgement.
                let _ = socket.set_nodelay(true);
                return (socket, peer);
            }
            // The peer gave up while it waited, which says nothing of the next one.
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection; pausing");
                sleep(ACCEPT_BACKOFF).await;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_accepted_socket_sends_small_writes_at_once() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let _client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        assert!(next_socket(&listener).await.0.nodelay().unwrap());
    }
}
