//! The plain HTTP endpoints: `/metrics`, `/healthz` and `/readyz`.

use std::{convert::Infallible, sync::Arc, time::Duration};

use http::{HeaderValue, Method, Request, Response, StatusCode, header::CONTENT_TYPE};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, sync::Semaphore, time::timeout};

use super::{daemon::Daemon, transport::next_socket};

const MAX_CONNECTIONS: usize = 64;

/// A connection serves one request, within this time.
const CONNECTION_TIME: Duration = Duration::from_secs(5);

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

/// Serves until this future is dropped.
pub(super) async fn serve(listener: TcpListener, daemon: Arc<Daemon>) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let (socket, _) = next_socket(&listener).await;
        let daemon = Arc::clone(&daemon);
        let service = service_fn(move |request| {
            std::future::ready(Ok::<_, Infallible>(respond(&daemon, &request)))
        });
        let connection =
            http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
        tokio::spawn(async move {
            let _ = timeout(CONNECTION_TIME, connection).await;
            drop(place);
        });
    }
}

fn respond(daemon: &Daemon, request: &Request<Incoming>) -> Response<String> {
    let text = |status, line: &str| (status, PLAIN_TEXT, format!("{line}\n"));
    let (status, content_type, body) = match request.uri().path() {
        _ if !matches!(*request.method(), Method::GET | Method::HEAD) => {
            text(StatusCode::METHOD_NOT_ALLOWED, "use GET")
        }
        "/metrics" => (StatusCode::OK, OPEN_METRICS, daemon.metrics.render()),
        "/readyz" if daemon.draining.is_cancelled() => {
            text(StatusCode::SERVICE_UNAVAILABLE, "draining")
        }
        "/healthz" | "/readyz" => text(StatusCode::OK, "ok"),
        _ => text(StatusCode::NOT_FOUND, "try /metrics, /healthz or /readyz"),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
