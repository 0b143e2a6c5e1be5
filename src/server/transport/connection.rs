//! One HTTP/2 connection, and the settings that keep its streams from harming each other.

use std::{future::pending, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use h2::{Ping, PingPong, server::Builder};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    runtime::Handle,
    time::{sleep, timeout},
};

use super::{Transport, routes::Quota};

/// The unread input that one stream may hold.
const STREAM_WINDOW: u32 = 512 << 10;

/// The streams' windows and the quotas bound memory, so this is the largest that HTTP/2 allows:
/// it takes 4,096 stalled streams to starve the other calls on their connection.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;

/// h2 charges each waiting frame what it lacks of 256 bytes, and closes the connection past this.
/// Frames wait only until their call's task next runs, so this covers one burst from the socket.
const SMALL_FRAME_BUDGET: usize = 64 << 20;

/// The output that one stream may have waiting for the socket before it is asked for no more.
const SEND_BUFFER_BYTES: usize = 512 << 10;

const MAX_FRAME_BYTES: u32 = 256 << 10;
const MAX_HEADER_BYTES: u32 = 16 << 10;

/// A connection is closed when this many calls that its client has reset wait to be accepted, or
/// when this many have broken the protocol.
const MAX_RESETS: usize = 1024;

/// How long a connection over the limit stays open to be told so.
const REFUSAL_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Welcome {
    Admitted,
    /// Every call is refused, with the name of the limit.
    OverTheLimit,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Http(#[from] h2::Error),
    #[error("no HTTP/2 preface came (--handshake-timeout)")]
    NoPreface,
    #[error("a ping went unanswered (--keepalive)")]
    NoPong,
}

impl Transport {
    /// Serves a connection that comes from no socket.
    pub async fn serve_in_process(self: Arc<Self>, io: impl AsyncRead + AsyncWrite + Unpin) {
        self.serve(io, None, Welcome::Admitted).await;
    }

    pub(super) async fn serve(
        self: Arc<Self>,
        io: impl AsyncRead + AsyncWrite + Unpin,
        peer: Option<SocketAddr>,
        welcome: Welcome,
    ) {
        let ended = tokio::select! {
            ended = self.accept_calls(io, peer, welcome) => ended,
            () = sleep(REFUSAL_TIME), if welcome == Welcome::OverTheLimit => Ok(()),
        };
        let peer = peer.map(tracing::field::display);
        match ended {
            Ok(()) => {}
            Err(Failure::Http(error)) if !(error.is_go_away() && error.is_library()) => {
                tracing::debug!(peer, cause = error.to_string(), "connection lost");
            }
            Err(failure) => tracing::info!(peer, cause = failure.to_string(), "connection closed"),
        }
    }

    async fn accept_calls(
        self: &Arc<Self>,
        io: impl AsyncRead + AsyncWrite + Unpin,
        peer: Option<SocketAddr>,
        welcome: Welcome,
    ) -> Result<(), Failure> {
        let limits = &self.daemon.limits;
        let handshake =
            timeout(limits.handshake_timeout, self.settings().handshake::<_, Bytes>(io));
        let mut connection = handshake.await.map_err(|_| Failure::NoPreface)??;
        let mut silent = pin!(keep_alive(connection.ping_pong(), limits.keepalive));
        let mut closing = pin!(self.closing.cancelled());
        let mut is_closing = false;
        loop {
            tokio::select! {
                biased;
                () = &mut closing, if !is_closing => {
                    is_closing = true;
                    connection.graceful_shutdown();
                }
                call = connection.accept() => {
                    let Some((request, respond)) = call.transpose()? else { return Ok(()) };
                    let runtime = self.runtime_for(request.uri().path());
                    runtime.spawn(Arc::clone(self).call(request, respond, peer, welcome));
                    // The client's retry then comes on a new connection, which may find room.
                    if welcome == Welcome::OverTheLimit {
                        connection.graceful_shutdown();
                    }
                }
                () = &mut silent => return Err(Failure::NoPong),
            }
        }
    }

    fn runtime_for(&self, path: &str) -> Handle {
        let is_stream = self.routes.find(path).is_some_and(|route| route.quota == Quota::Stream);
        self.streams.as_ref().filter(|_| is_stream).cloned().unwrap_or_else(Handle::current)
    }

    fn settings(&self) -> Builder {
        let mut settings = Builder::new();
        settings
            .initial_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .data_frame_budget(SMALL_FRAME_BUDGET)
            .max_send_buffer_size(SEND_BUFFER_BYTES)
            .max_frame_size(MAX_FRAME_BYTES)
            .max_header_list_size(MAX_HEADER_BYTES)
            // A call past its quota is refused by name, and does not wait unseen in the client.
            .max_concurrent_streams(self.gate.capacity() as u32)
            .max_pending_accept_reset_streams(MAX_RESETS)
            .max_local_error_reset_streams(Some(MAX_RESETS));
        settings
    }
}

/// Pings at each `interval`, and resolves if an answer takes as long again.
async fn keep_alive(pings: Option<PingPong>, interval: Duration) {
    let Some(mut pings) = pings else { return pending().await };
    loop {
        sleep(interval).await;
        if timeout(interval, pings.ping(Ping::opaque())).await.is_err() {
            return;
        }
    }
}
