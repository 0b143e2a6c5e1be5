//! The plain HTTP endpoints: `/metrics`, `/healthz` and `/readyz`.

use std::{convert::Infallible, sync::Arc, time::Duration};

use http::{
    HeaderValue, Method, Request, Response, StatusCode,
    header::{ACCEPT, ALLOW, CONTENT_TYPE},
};
use hyper::{body::Incoming, service::service_fn};
use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto,
};
use tokio::{sync::Semaphore, time::timeout};
use tonic::Status;

use super::{
    daemon::Daemon,
    transport::{Listener, headers},
};
use crate::metrics::Format;

const MAX_CONNECTIONS: usize = 64;

/// A connection serves one request, within this time.
const CONNECTION_TIME: Duration = Duration::from_secs(5);

const MAX_REQUEST_BYTES: usize = 32 << 10;

const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

/// Serves until this future is dropped.
pub(super) async fn serve(listener: Listener, daemon: Arc<Daemon>) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let (accepted, _) = listener.next().await;
        let Some(socket) = accepted.attach() else { continue };
        let daemon = Arc::clone(&daemon);
        let service = service_fn(move |request| {
            std::future::ready(Ok::<_, Infallible>(respond(&daemon, &request)))
        });
        tokio::spawn(async move {
            let mut server = auto::Builder::new(TokioExecutor::new());
            server.http1().keep_alive(false).max_buf_size(MAX_REQUEST_BYTES);
            // HTTP/2 is here so that a gRPC client can be told that it has the wrong port.
            server.http2().max_concurrent_streams(1);
            let connection = server.serve_connection(TokioIo::new(socket), service);
            let _ = timeout(CONNECTION_TIME, connection).await;
            drop(place);
        });
    }
}

fn respond(daemon: &Daemon, request: &Request<Incoming>) -> Response<String> {
    if headers::check_grpc(request.method(), request.headers()).is_ok() {
        let cause = "this is the daemon's metrics port: gRPC is at the address of its --listen";
        return Status::failed_precondition(cause).into_http();
    }
    let text = |status, line: &str| (status, PLAIN_TEXT, format!("{line}\n"));
    let (status, content_type, body) = match request.uri().path() {
        _ if !matches!(*request.method(), Method::GET | Method::HEAD) => {
            text(StatusCode::METHOD_NOT_ALLOWED, "use GET")
        }
        "/metrics" => {
            let accept = request.headers().get(ACCEPT).and_then(|accept| accept.to_str().ok());
            let format = preferred_format(accept.unwrap_or_default());
            (StatusCode::OK, format.content_type(), daemon.metrics.render(format))
        }
        "/readyz" if daemon.unready.is_cancelled() => {
            text(StatusCode::SERVICE_UNAVAILABLE, "draining")
        }
        "/healthz" | "/readyz" => text(StatusCode::OK, "ok"),
        _ => text(StatusCode::NOT_FOUND, "try /metrics, /healthz or /readyz"),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response.headers_mut().insert(ALLOW, HeaderValue::from_static("GET, HEAD"));
    response
}

/// OpenMetrics if an `Accept` header asks for it at least as keenly as for plain text.
fn preferred_format(accept: &str) -> Format {
    let quality = |wanted: &str| {
        let of_offer = |offer: &str| {
            let mut parts = offer.split(';').map(str::trim);
            parts.next().filter(|kind| kind.eq_ignore_ascii_case(wanted))?;
            parts.find_map(|part| part.strip_prefix("q=")).map_or(Some(1.0), |q| q.parse().ok())
        };
        accept.split(',').filter_map(of_offer).fold(0.0, f32::max)
    };
    let open = quality("application/openmetrics-text");
    if open > 0.0 && open >= quality("text/plain") {
        Format::OpenMetrics
    } else {
        Format::Prometheus
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn open_metrics_goes_only_to_those_who_prefer_it() {
        let scraper =
            "application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.5,*/*;q=0.1";
        assert_eq!(preferred_format(scraper), Format::OpenMetrics);
        for accept in [
            "",
            "*/*",
            "application/openmetrics-text;q=0",
            "application/openmetrics-text; q=0.2, text/plain",
        ] {
            assert_eq!(preferred_format(accept), Format::Prometheus, "{accept}");
        }
    }
}
