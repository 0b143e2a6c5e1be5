//! One HTTP/2 connection, and the settings that keep its streams from harming each other.

use std::{
    convert::Infallible,
    net::SocketAddr,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use hyper::{server::conn::http2, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    time::{sleep, timeout},
};

use super::{Transport, watchdog::ResettableStreams};

/// The unread input that one stream may hold.
const STREAM_WINDOW: u32 = 512 << 10;

/// The streams' windows bound memory, and this only has to stay out of their way: with room for
/// 256 full ones, stalled streams starve no other call. h2 also derives from it how many small
/// unread frames a connection may have before it is closed.
const CONNECTION_WINDOW: u32 = 256 * STREAM_WINDOW;

const MAX_FRAME_BYTES: u32 = 256 << 10;
const MAX_HEADER_BYTES: u32 = 16 << 10;

/// Streams that a client has reset before the daemon saw them. Past this, it closes the connection.
const MAX_PENDING_RESETS: usize = 1024;

/// Room on a connection beyond the limits on calls, so that a call past those is refused by name,
/// and does not wait unseen in the client.
const SPARE_STREAMS: usize = 64;

/// How long a connection over the limit stays open to be told so, and one that is asked to go
/// away stays open to do that.
const PARTING_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::server) enum Welcome {
    Admitted,
    /// Every call is refused, with the name of the limit.
    OverTheLimit,
}

impl Transport {
    /// Serves a connection that comes from no socket.
    pub async fn serve_in_process(
        self: Arc<Self>,
        io: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    ) {
        self.serve(io, None, Welcome::Admitted).await;
    }

    pub(super) async fn serve(
        self: Arc<Self>,
        io: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        peer: Option<SocketAddr>,
        welcome: Welcome,
    ) {
        let limits = &self.daemon.limits;
        let has_called = AtomicBool::new(false);
        let service = service_fn(|request| {
            has_called.store(true, Ordering::Relaxed);
            let this = Arc::clone(&self);
            async move { Ok::<_, Infallible>(this.handle(request, peer, welcome).await) }
        });
        let mut connection = pin!(
            http2::Builder::new(ResettableStreams)
                .timer(TokioTimer::new())
                .initial_stream_window_size(STREAM_WINDOW)
                .initial_connection_window_size(CONNECTION_WINDOW)
                .max_frame_size(MAX_FRAME_BYTES)
                .max_header_list_size(MAX_HEADER_BYTES)
                .max_concurrent_streams(
                    (limits.max_streams + limits.max_unary_calls + SPARE_STREAMS) as u32
                )
                .max_pending_accept_reset_streams(MAX_PENDING_RESETS)
                .max_local_error_reset_streams(MAX_PENDING_RESETS)
                .keep_alive_interval(limits.keepalive)
                .keep_alive_timeout(limits.keepalive)
                .auto_date_header(false)
                .serve_connection(TokioIo::new(io), service)
        );

        // Pings begin only after the HTTP/2 preface, which a silent peer never sends.
        let unwanted = async {
            sleep(if welcome == Welcome::Admitted { limits.keepalive } else { PARTING_TIME }).await;
            if welcome == Welcome::Admitted && has_called.load(Ordering::Relaxed) {
                std::future::pending::<()>().await;
            }
        };
        let ended = tokio::select! {
            biased;
            ended = &mut connection => Some(ended),
            () = self.closing.cancelled() => None,
            () = unwanted => None,
        };
        let ended = match ended {
            Some(ended) => ended,
            None => {
                connection.as_mut().graceful_shutdown();
                match timeout(PARTING_TIME, &mut connection).await {
                    Ok(ended) => ended,
                    // A first call crossed with the GOAWAY, and may finish.
                    Err(_)
                        if welcome == Welcome::Admitted && has_called.load(Ordering::Relaxed) =>
                    {
                        connection.await
                    }
                    Err(_) => Ok(()),
                }
            }
        };
        if let Err(error) = ended {
            tracing::debug!(peer = peer.map(tracing::field::display), ?error, "connection failed");
        }
    }
}
