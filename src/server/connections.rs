//! The daemon's connections, from their sockets to their calls.

use std::{
    future::pending,
    hash::{BuildHasher, RandomState},
    io::ErrorKind,
    sync::Arc,
    time::Duration,
};

use tokio::time::{Instant, sleep_until, timeout};

use super::{
    call::{Arrival, Calls},
    daemon::Daemon,
    policy::{Origins, Visit},
    sizing::CONNECTION_BYTES,
    threads::ServingThreads,
    transport::{Accepted, Gather, Listener, Peer, Settings, Socket},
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
}

impl Connections {
    pub fn new(daemon: Arc<Daemon>) -> Self {
        Self { calls: Calls::new(Arc::clone(&daemon)), daemon }
    }

    /// Hands each connection to one of `threads`, until the drain closes the listener.
    pub async fn accept(self, listener: Listener, port: Port, threads: Arc<ServingThreads>) {
        let draining = &self.daemon.draining;
        while let Some((accepted, peer)) = draining.run_until_cancelled(listener.next()).await {
            let visit = Arc::new(self.daemon.gate.visit(peer));
            threads.spawn(self.clone().serve_accepted(accepted, port.clone(), visit));
        }
    }

    /// Serves a connection that comes from no listener.
    pub async fn serve_in_process(self, pipe: Socket) {
        self.serve_grpc(pipe, &Arc::new(self.daemon.gate.visit(Peer::InProcess)), None).await;
    }

    async fn serve_accepted(self, accepted: Accepted, port: Port, visit: Arc<Visit>) {
        let Some(socket) = accepted.attach() else { return };
        let Daemon { metrics, memory, .. } = &*self.daemon;
        let _memory = memory.set_aside(CONNECTION_BYTES);
        metrics.open_connections.inc();
        tokio::select! {
            () = self.serve(socket, port, &visit) => {}
            () = visit.overstayed(|reason| metrics.reject(reason)) => {}
        }
        // Whoever sees the gauge fall must find the place free.
        drop(visit);
        metrics.open_connections.dec();
    }

    async fn serve(&self, socket: Socket, port: Port, visit: &Arc<Visit>) {
        let Some(socket) = self.shake_hands(socket, &port, visit).await else { return };
        let age = self.daemon.limits.max_connection_age;
        let retirement = age.map(|age| Instant::now() + with_jitter(age));
        match port {
            Port::Grpc => self.serve_grpc(Box::new(Gather::new(socket)), visit, retirement).await,
            Port::Http(origins) => {
                let web = Web::new(Arc::clone(&self.calls), Arc::clone(visit), origins);
                // Boxed, so that a gRPC connection's task has no room to keep for it.
                Box::pin(web.serve(socket, self.go_away(visit), retirement)).await;
            }
        }
    }

    /// The socket behind TLS, if the daemon has that, or none if the handshake fails.
    async fn shake_hands(&self, socket: Socket, port: &Port, visit: &Visit) -> Option<Socket> {
        let Some(tls) = self.daemon.tls(port.protocols()) else { return Some(socket) };
        let cause = match timeout(self.daemon.limits.handshake_timeout, tls.accept(socket)).await {
            Ok(Ok(socket)) => {
                if let Some([certificate, ..]) = socket.get_ref().1.peer_certificates() {
                    visit.certify(certificate);
                }
                return Some(Box::new(socket));
            }
            // A load balancer's TCP check connects and leaves.
            Ok(Err(error)) if error.kind() == ErrorKind::UnexpectedEof => return None,
            Ok(Err(error)) => error.to_string(),
            Err(_) => "timed out (--handshake-timeout)".to_owned(),
        };
        self.daemon.metrics.reject(Rejection::TlsHandshake);
        tracing::warn!(peer = %visit.peer, cause, "TLS handshake failed");
        None
    }

    async fn go_away(&self, visit: &Visit) {
        self.daemon.draining.run_until_cancelled(visit.asked_to_leave()).await;
    }

    async fn serve_grpc(&self, socket: Socket, visit: &Arc<Visit>, retirement: Option<Instant>) {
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
        let retired = async {
            match retirement {
                Some(moment) => sleep_until(moment).await,
                None => pending().await,
            }
        };
        let go_away = async {
            tokio::select! {
                () = self.go_away(visit) => {}
                () = retired => {}
            }
        };
        settings.serve(socket, visit.peer, go_away, start).await;
    }
}

/// Up to a tenth more or less, so that connections that came together do not return together.
fn with_jitter(age: Duration) -> Duration {
    let thousandths = 900 + RandomState::new().hash_one(()) % 201;
    age * thousandths as u32 / 1000
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn ages_are_spread_within_a_tenth_of_the_flag() {
        let age = |_| with_jitter(Duration::from_secs(1)).as_millis();
        let ages: BTreeSet<_> = (0..1000).map(age).collect();
        assert!(ages.len() > 100 && ages.iter().all(|age| (900..=1100).contains(age)), "{ages:?}");
    }
}
