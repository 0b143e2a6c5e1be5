//! The daemon's connections, from their sockets to their calls.

use std::{io::ErrorKind, sync::Arc};

use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_util::task::TaskTracker;

use super::{
    call::{Arrival, Calls},
    daemon::Daemon,
    policy::{Origins, Visit},
    sizing::CONNECTION_BYTES,
    transport::{Gather, Settings, next_socket},
    web::Web,
};
use crate::metrics::Rejection;

/// What a listener serves.
#[derive(Clone)]
pub(super) enum Port {
    Grpc,
    Http(Arc<Origins>),
}

impl Port {
    /// Their names in a TLS handshake.
    fn protocols(&self) -> &'static [&'static str] {
        match self {
            Self::Grpc => &["h2"],
            Self::Http(_) => &["http/1.1", "http/1.0"],
        }
    }
}

#[derive(Clone)]
pub(super) struct Connections {
    pub daemon: Arc<Daemon>,
    calls: Arc<Calls>,
    open: TaskTracker,
}

impl Connections {
    pub fn new(daemon: Arc<Daemon>) -> Self {
        Self { calls: Calls::new(Arc::clone(&daemon)), daemon, open: TaskTracker::new() }
    }

    /// Serves each connection on a task of its own, until the drain closes the listener.
    pub async fn accept(self, listener: TcpListener, port: Port) {
        let draining = &self.daemon.draining;
        while let Some((socket, peer)) = draining.run_until_cancelled(next_socket(&listener)).await
        {
            let (this, visit) = (self.clone(), Arc::new(self.daemon.gate.visit(Some(peer))));
            let port = port.clone();
            self.open.spawn(async move {
                let Daemon { metrics, memory, .. } = &*this.daemon;
                let _memory = memory.set_aside(CONNECTION_BYTES);
                metrics.open_connections.inc();
                tokio::select! {
                    () = this.shake_hands(socket, port, &visit) => {}
                    () = visit.overstayed(|reason| metrics.reject(reason)) => {}
                }
                metrics.open_connections.dec();
            });
        }
    }

    /// Serves a connection that comes from no socket.
    pub async fn serve_in_process(self, io: impl AsyncRead + AsyncWrite + Unpin) {
        self.serve_grpc(io, &Arc::new(self.daemon.gate.visit(None))).await;
    }

    /// Resolves when no connection is open. Call it only in the drain.
    pub async fn closed(&self) {
        self.open.close();
        self.open.wait().await;
    }

    async fn shake_hands(&self, socket: TcpStream, port: Port, visit: &Arc<Visit>) {
        let Some(tls) = self.daemon.tls(port.protocols()) else {
            return self.serve(socket, port, visit).await;
        };
        let cause = match timeout(self.daemon.limits.handshake_timeout, tls.accept(socket)).await {
            Ok(Ok(socket)) => {
                if let Some([certificate, ..]) = socket.get_ref().1.peer_certificates() {
                    visit.certify(certificate);
                }
                return self.serve(socket, port, visit).await;
            }
            // A load balancer's TCP check connects and leaves.
            Ok(Err(error)) if error.kind() == ErrorKind::UnexpectedEof => return,
            Ok(Err(error)) => error.to_string(),
            Err(_) => "timed out (--handshake-timeout)".to_owned(),
        };
        self.daemon.metrics.reject(Rejection::TlsHandshake);
        tracing::warn!(
            peer = visit.peer.map(tracing::field::display),
            cause,
            "TLS handshake failed"
        );
    }

    async fn serve(&self, io: impl AsyncRead + AsyncWrite + Unpin, port: Port, visit: &Arc<Visit>) {
        match port {
            Port::Grpc => self.serve_grpc(Gather::new(io), visit).await,
            Port::Http(origins) => {
                let web = Web { calls: Arc::clone(&self.calls), origins, visit: Arc::clone(visit) };
                // Boxed, so that a gRPC connection's task has no room to keep for it.
                Box::pin(web.serve(io, self.go_away(visit))).await;
            }
        }
    }

    async fn go_away(&self, visit: &Visit) {
        self.daemon.draining.run_until_cancelled(visit.asked_to_leave()).await;
    }

    async fn serve_grpc(&self, io: impl AsyncRead + AsyncWrite + Unpin, visit: &Arc<Visit>) {
        let Daemon { limits, sizing, gate, .. } = &*self.daemon;
        let settings = Settings {
            stream_window: sizing.stream_window,
            // A call past its quota is refused by name, and does not wait unseen in the client.
            max_calls: gate.capacity(),
            handshake_timeout: limits.handshake_timeout,
            keepalive: limits.keepalive,
        };
        let start = |head, inbox, outbox| {
            let arrival = Arrival { visit: Arc::clone(visit), head, inbox, outbox };
            tokio::spawn(Arc::clone(&self.calls).serve(arrival));
        };
        settings.serve(io, visit.peer, self.go_away(visit), start).await;
    }
}
