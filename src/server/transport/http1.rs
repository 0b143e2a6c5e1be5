//! One HTTP/1 connection, which has one request at a time.

use std::{
    convert::Infallible,
    pin::{Pin, pin},
    time::Duration,
};

use futures_util::future::{Either, select};
use http::{Request, Response, StatusCode};
use hyper::{body::Incoming, server::conn::http1::Builder, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_io_timeout::TimeoutWriter;
use tonic::body::Body;

use super::{Failure, MAX_HEADER_BYTES, part};
use crate::metrics::Rejection;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    /// The time for a request's head, which an idle connection spends too.
    pub head_timeout: Duration,
    /// The longest wait for the client to read some more.
    pub write_timeout: Duration,
}

impl Settings {
    /// Has `respond` answer each request. When `go_away` resolves, the connection ends with the
    /// request that is under way. `refused` hears of a request that never got as far as `respond`.
    pub async fn serve<F: Future<Output = Response<Body>> + Send + 'static>(
        self,
        io: impl AsyncRead + AsyncWrite + Unpin,
        go_away: impl Future<Output = ()>,
        respond: impl Fn(Request<Incoming>) -> F + Unpin,
        refused: impl FnOnce(Rejection, &str),
    ) {
        let mut io = TimeoutWriter::new(io);
        io.set_timeout(Some(self.write_timeout));
        let service = service_fn(move |request| {
            let response = respond(request);
            async { Ok::<_, Infallible>(response.await) }
        });
        let mut connection = Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.head_timeout)
            .max_buf_size(MAX_HEADER_BYTES as usize)
            .serve_connection(TokioIo::new(Box::pin(io)), service);
        let ended = match select(pin!(go_away), &mut connection).await {
            Either::Left(((), connection)) => {
                Pin::new(&mut *connection).graceful_shutdown();
                connection.await
            }
            Either::Right((ended, _)) => ended,
        };
        let parts = connection.into_parts();
        let (mut io, has_begun) = (parts.io.into_inner(), !parts.read_buf.is_empty());
        let (reason, status, cause) = match ended {
            Ok(()) => return part(io).await,
            Err(error) if error.is_timeout() && has_begun => {
                let cause = Failure::too_slow(self.head_timeout).status.message().to_owned();
                (Rejection::Stalled, Some(StatusCode::REQUEST_TIMEOUT), cause)
            }
            Err(error) if error.is_parse_version_h2() => {
                let cause = "this port has HTTP/1.1 only: gRPC is at the address of --listen";
                (Rejection::NotGrpc, Some(StatusCode::HTTP_VERSION_NOT_SUPPORTED), cause.to_owned())
            }
            // hyper has answered these.
            Err(error) if error.is_parse() => (Rejection::NotGrpc, None, error.to_string()),
            Err(error) => return tracing::debug!(cause = error.to_string(), "connection lost"),
        };
        refused(reason, &cause);
        if let Some(status) = status {
            let head =
                format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-type: text/plain");
            let _ = io.write_all(format!("{head}\r\n\r\n{cause}\n").as_bytes()).await;
        }
        let _ = io.shutdown().await;
        part(io).await;
    }
}
