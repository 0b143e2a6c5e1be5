//! The methods that the daemon serves, and the tonic services behind them.

use std::{convert::Infallible, sync::Arc};

use http::{Request, Response};
use tonic::{body::Body, codec::CompressionEncoding};
use tonic_health::{
    ServingStatus,
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};
use tower::{ServiceExt, util::BoxCloneSyncService};

use crate::{
    metrics::Method,
    server::{StartError, daemon::Daemon, service::Service},
    wire::{
        DESCRIPTORS,
        proto::sudoku_service_server::{SERVICE_NAME, SudokuServiceServer},
    },
};

/// The largest request of every method but SolveBatch. A 25x25 board with pencilmarks needs 4 KiB.
const MAX_SMALL_MESSAGE_BYTES: usize = 64 << 10;

const HEALTH: &str = "grpc.health.v1.Health";

type Handler = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

/// The limit that a call counts against.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quota {
    Unary,
    Stream,
    /// GetStatus and health checks, which answer however full the daemon is.
    Probe,
    /// Health watches and reflection, likewise.
    Watch,
}

pub(super) struct Route {
    pub method: Method,
    pub quota: Quota,
    pub max_message_bytes: usize,
    handler: Handler,
}

impl Route {
    pub fn needs_token(&self) -> bool {
        self.method.service != HEALTH
    }

    pub async fn call(&self, request: Request<Body>) -> Response<Body> {
        let Ok(response) = self.handler.clone().oneshot(request).await;
        response
    }
}

pub(super) struct Routes {
    routes: Vec<Route>,
    health: HealthReporter,
}

impl Routes {
    pub fn new(daemon: &Arc<Daemon>) -> Result<Self, StartError> {
        let (small, large) = (MAX_SMALL_MESSAGE_BYTES, daemon.limits.max_message_bytes);
        // Every service accepts both encodings, because a client sets them for its whole channel.
        macro_rules! handler {
            ($server:expr, $max_message_bytes:expr) => {
                Handler::new(
                    $server
                        .accept_compressed(CompressionEncoding::Gzip)
                        .accept_compressed(CompressionEncoding::Zstd)
                        .max_decoding_message_size($max_message_bytes),
                )
            };
        }
        let sudoku = |limit| handler!(SudokuServiceServer::new(Service(Arc::clone(daemon))), limit);
        let health = HealthReporter::new();
        let checks =
            handler!(HealthServer::new(HealthService::from_health_reporter(health.clone())), small);
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let v1 = handler!(reflection().build_v1()?, small);
        let v1alpha = handler!(reflection().build_v1alpha()?, small);

        let route = |service, name, kind, quota, max_message_bytes, handler| Route {
            method: Method { kind, service, name },
            quota,
            max_message_bytes,
            handler,
        };
        let own =
            |name, kind, quota, limit| route(SERVICE_NAME, name, kind, quota, limit, sudoku(limit));
        let watch =
            |service, name, kind, handler| route(service, name, kind, Quota::Watch, small, handler);
        let describe =
            |service, handler| watch(service, "ServerReflectionInfo", "bidi_stream", handler);
        let routes = vec![
            own("Solve", "unary", Quota::Unary, small),
            own("Validate", "unary", Quota::Unary, small),
            own("Explain", "unary", Quota::Unary, small),
            own("SolveBatch", "bidi_stream", Quota::Stream, large),
            own("Generate", "server_stream", Quota::Stream, small),
            own("GetStatus", "unary", Quota::Probe, small),
            route(HEALTH, "Check", "unary", Quota::Probe, small, checks.clone()),
            watch(HEALTH, "Watch", "server_stream", checks),
            describe("grpc.reflection.v1.ServerReflection", v1),
            describe("grpc.reflection.v1alpha.ServerReflection", v1alpha),
        ];
        for route in routes.iter().filter(|route| route.method.service == SERVICE_NAME) {
            daemon.metrics.rpc.declare(route.method);
        }
        Ok(Self { routes, health })
    }

    pub fn find(&self, path: &str) -> Option<&Route> {
        let wanted = path.strip_prefix('/')?.split_once('/')?;
        self.routes.iter().find(|route| (route.method.service, route.method.name) == wanted)
    }

    /// Sets the health of the daemon as a whole, and of its service.
    pub async fn set_serving(&self, serving: bool) {
        let status = if serving { ServingStatus::Serving } else { ServingStatus::NotServing };
        for service in ["", SERVICE_NAME] {
            self.health.set_service_status(service, status).await;
        }
    }
}
