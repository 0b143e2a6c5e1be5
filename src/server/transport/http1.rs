//! One HTTP/1 connection, which has one request at a time.

use std::{
    convert::Infallible,
    pin::{Pin, pin},
    time::Duration,
};

use futures_util::future::poll_immediate;
use http::{HeaderValue, Request, Response, StatusCode, header::CONNECTION};
use hyper::{body::Incoming, server::conn::http1::Builder, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{self, AsyncRead, AsyncWrite, AsyncWriteExt},
    time::{Instant, timeout},
};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;

use super::{
    failure::Failure,
    headers::MAX_HEADER_BYTES,
    socket::{Socket, part},
};
use crate::metrics::Rejection;

/// The input that is taken while a request is being answered. hyper stops reading at the first
/// byte of the next request, and would never see that the client has closed the connection.
const READ_AHEAD_BYTES: usize = 64 << 10;

/// A client that has closed only its sending half looks like one that has gone. So the request
/// that is under way has this long to be answered, which is enough for one that needs no search.
const LAST_ANSWER_TIME: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    /// The time for a request's head, which an idle connection spends too.
    pub head_timeout: Duration,
    /// The longest wait for the client to read some more.
    pub write_timeout: Duration,
    /// The first response after this moment is the last, and says so. Closing an idle connection
    /// instead could fail a request that is on its way.
    pub retirement: Option<Instant>,
}

/// What is left of a connection that hyper could not go on with.
struct Broken {
    error: hyper::Error,
    /// Whether a request had begun to arrive.
    has_begun: bool,
}

impl Settings {
    /// Has `respond` answer each request. When `go_away` resolves, the connection ends with the
    /// request that is under way. `refused` hears of a request that never got as far as `respond`.
    pub async fn serve<F: Future<Output = Response<Body>> + Send + 'static>(
        self,
        socket: Socket,
        go_away: impl Future<Output = ()>,
        respond: impl Fn(Request<Incoming>) -> F + Unpin,
        refused: impl FnOnce(Rejection, &str),
    ) {
        let (mut input, output) = io::split(socket);
        let mut output = Box::pin(TimeoutWriter::new(output));
        output.as_mut().set_timeout_pinned(Some(self.write_timeout));
        let Err(Broken { error, has_begun }) =
            self.answer_requests(&mut input, &mut output, go_away, respond).await
        else {
            return part(input).await;
        };
        let (reason, status, cause) = if error.is_timeout() && has_begun {
            let cause = Failure::too_slow(self.head_timeout).status.message().to_owned();
            (Rejection::Stalled, Some(StatusCode::REQUEST_TIMEOUT), cause)
        } else if error.is_parse_version_h2() {
            let cause = "this port has HTTP/1.1 only: gRPC is at the address of --listen";
            (Rejection::NotGrpc, Some(StatusCode::HTTP_VERSION_NOT_SUPPORTED), cause.to_owned())
        } else if error.is_parse() {
            // hyper has answered these.
            (Rejection::NotGrpc, None, error.to_string())
        } else {
            return tracing::debug!(cause = error.to_string(), "connection lost");
        };
        refused(reason, &cause);
        if let Some(status) = status {
            let head =
                format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-type: text/plain");
            let _ = output.write_all(format!("{head}\r\n\r\n{cause}\n").as_bytes()).await;
        }
        let _ = output.shutdown().await;
        part(input).await;
    }

    async fn answer_requests<F: Future<Output = Response<Body>> + Send + 'static>(
        self,
        mut input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
        go_away: impl Future<Output = ()>,
        respond: impl Fn(Request<Incoming>) -> F + Unpin,
    ) -> Result<(), Broken> {
        let input_ended = CancellationToken::new();
        let (buffered, mut buffer) = io::duplex(READ_AHEAD_BYTES);
        let mut read_ahead = pin!(async {
            let _ = io::copy(&mut input, &mut buffer).await;
            let _ = buffer.shutdown().await;
            input_ended.cancel();
        });
        let service = service_fn(|request| {
            let (response, input_ended) = (respond(request), input_ended.clone());
            async move {
                let mut response = response.await;
                let is_old = self.retirement.is_some_and(|moment| moment <= Instant::now());
                if is_old || input_ended.is_cancelled() {
                    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                }
                Ok::<_, Infallible>(response)
            }
        });
        let mut connection = Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.head_timeout)
            .max_buf_size(MAX_HEADER_BYTES as usize)
            .half_close(true)
            .serve_connection(TokioIo::new(io::join(buffered, output)), service);

        let (mut go_away, mut is_going) = (pin!(go_away), false);
        let mut ended = loop {
            tokio::select! {
                biased;
                // A request that came with the end of the input has yet to be read.
                () = &mut read_ahead => break poll_immediate(&mut connection).await,
                ended = &mut connection => break Some(ended),
                () = &mut go_away, if !is_going => {
                    is_going = true;
                    Pin::new(&mut connection).graceful_shutdown();
                }
            }
        };
        if ended.is_none() {
            Pin::new(&mut connection).graceful_shutdown();
            ended = timeout(LAST_ANSWER_TIME, &mut connection).await.ok();
        }
        let has_begun = !connection.into_parts().read_buf.is_empty();
        ended.unwrap_or(Ok(())).map_err(|error| Broken { error, has_begun })
    }
}
