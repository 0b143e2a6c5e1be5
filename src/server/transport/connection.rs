//! One HTTP/2 connection, and the settings that keep its streams from harming each other.

use std::{future::pending, pin::pin, time::Duration};

use bytes::Bytes;
use h2::{Ping, PingPong, server::Builder};
use http::request::Parts;
use tokio::time::{sleep, timeout};

use super::{
    headers::MAX_HEADER_BYTES,
    inbox::Inbox,
    outbox::Outbox,
    socket::{Peer, Socket, part},
};

/// The streams' windows and the quotas bound memory, so this is the largest that HTTP/2 allows:
/// it takes 4,096 stalled streams to starve the other calls on their connection.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;

/// h2 charges each waiting frame what it lacks of 256 bytes, and closes the connection past this.
/// Frames wait only until their call's task next runs, so this covers a few bursts from the socket.
const SMALL_FRAME_BUDGET: usize = 16 << 20;

/// The output that one stream may have waiting for the socket before it is asked for no more.
const SEND_BUFFER_BYTES: usize = 512 << 10;

/// A connection keeps a buffer for its largest frame.
const MAX_FRAME_BYTES: u32 = 64 << 10;

/// A connection is closed when this many calls that its client has reset wait to be accepted, or
/// when this many have broken the protocol.
const MAX_RESETS: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    /// The unread input that one call may hold.
    pub stream_window: usize,
    pub max_calls: usize,
    pub handshake_timeout: Duration,
    pub keepalive: Duration,
}

#[derive(Debug, thiserror::Error)]
enum Broken {
    #[error(transparent)]
    Http(#[from] h2::Error),
    #[error("no HTTP/2 preface came (--handshake-timeout)")]
    NoPreface,
    #[error("a ping went unanswered (--keepalive)")]
    NoPong,
}

impl Settings {
    /// Hands each call of a connection to `start`. When `go_away` resolves, the client is told to
    /// start no more, and the connection ends with its last call.
    pub async fn serve(
        self,
        mut io: Socket,
        peer: Peer,
        go_away: impl Future<Output = ()>,
        start: impl FnMut(Parts, Inbox, Outbox),
    ) {
        let ended = self.accept_calls(&mut io, go_away, start).await;
        match ended {
            Ok(()) => part(io).await,
            Err(Broken::Http(error)) if !(error.is_go_away() && error.is_library()) => {
                tracing::debug!(%peer, cause = error.to_string(), "connection lost");
            }
            Err(broken) => tracing::info!(%peer, cause = broken.to_string(), "connection closed"),
        }
    }

    async fn accept_calls(
        self,
        io: &mut Socket,
        go_away: impl Future<Output = ()>,
        mut start: impl FnMut(Parts, Inbox, Outbox),
    ) -> Result<(), Broken> {
        let handshake = timeout(self.handshake_timeout, self.builder().handshake::<_, Bytes>(io));
        let mut connection = handshake.await.map_err(|_| Broken::NoPreface)??;
        let mut silent = pin!(keep_alive(connection.ping_pong(), self.keepalive));
        let (mut go_away, mut is_going) = (pin!(go_away), false);
        loop {
            tokio::select! {
                biased;
                () = &mut go_away, if !is_going => {
                    is_going = true;
                    connection.graceful_shutdown();
                }
                call = connection.accept() => {
                    let Some((request, respond)) = call.transpose()? else { return Ok(()) };
                    let (head, input) = request.into_parts();
                    start(head, Inbox::new(input), Outbox::new(respond));
                }
                () = &mut silent => return Err(Broken::NoPong),
            }
        }
    }

    fn builder(self) -> Builder {
        let mut builder = Builder::new();
        builder
            .initial_window_size(self.stream_window as u32)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .data_frame_budget(SMALL_FRAME_BUDGET)
            .max_send_buffer_size(SEND_BUFFER_BYTES)
            .max_frame_size(MAX_FRAME_BYTES)
            .max_header_list_size(MAX_HEADER_BYTES)
            .max_concurrent_streams(self.max_calls as u32)
            .max_pending_accept_reset_streams(MAX_RESETS)
            .max_local_error_reset_streams(Some(MAX_RESETS));
        builder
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
