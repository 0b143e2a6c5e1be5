//! `grpc.health.v1`, for the daemon as a whole and for its service.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use tonic::Status;
use tonic_health::pb::{
    HealthCheckRequest, HealthCheckResponse, health_check_response::ServingStatus,
};

use super::SERVICE_NAME;
use crate::server::{
    daemon::Daemon,
    stream::{Caller, Replies, Reply},
    transport::{Failure, Requests},
};

pub(super) async fn check(caller: Caller, request: HealthCheckRequest) -> Result<Reply, Failure> {
    match health(&caller.daemon, &request) {
        ServingStatus::ServiceUnknown => {
            Err(Status::not_found("the daemon has no such service").into())
        }
        status => Ok(reply(status)),
    }
}

/// Reports the health, and its one change. The call then ends, so that its connection can.
pub(super) async fn watch(caller: Caller, requests: Requests) -> Result<Replies, Failure> {
    let (daemon, request) = (Arc::clone(&caller.daemon), requests.only().await?);
    let first = health(&daemon, &request);
    let rest = stream::once(async move {
        daemon.draining.cancelled().await;
        let change = Some(health(&daemon, &request)).filter(|&last| last != first);
        stream::iter(change.map(reply).map(Ok).into_iter().chain([Err(Failure::shutting_down())]))
    });
    Ok(stream::iter([Ok(reply(first))]).chain(rest.flatten()).boxed())
}

fn health(daemon: &Daemon, request: &HealthCheckRequest) -> ServingStatus {
    match request.service.as_str() {
        "" | SERVICE_NAME if daemon.draining.is_cancelled() => ServingStatus::NotServing,
        "" | SERVICE_NAME => ServingStatus::Serving,
        _ => ServingStatus::ServiceUnknown,
    }
}

fn reply(status: ServingStatus) -> Reply {
    Reply::of(&HealthCheckResponse { status: status.into() })
}
