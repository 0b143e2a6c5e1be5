//! `grpc.health.v1`, for the daemon as a whole and for its service.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use tonic::Status;
use tonic_health::pb::{
    HealthCheckRequest, HealthCheckResponse, health_check_response::ServingStatus,
};

use crate::{
    server::{
        daemon::Daemon,
        stream::{Caller, Replies, Reply},
        transport::{Failure, Requests},
    },
    wire::proto::sudoku_service_server::SERVICE_NAME,
};

pub(super) async fn check(caller: Caller, requests: Requests) -> Result<Reply, Failure> {
    match health(&caller.daemon, &requests.only().await?) {
        ServingStatus::ServiceUnknown => {
            Err(Status::not_found("the daemon has no such service").into())
        }
        status => Ok(reply(status)),
    }
}

/// Reports the health, and its one change. The call ends with the drain, so that its connection can.
pub(super) async fn watch(caller: Caller, requests: Requests) -> Result<Replies, Failure> {
    let (daemon, request) = (Arc::clone(&caller.daemon), requests.only().await?);
    let first = health(&daemon, &request);
    let draining = daemon.draining.clone().cancelled_owned();
    let change = stream::once(async move {
        daemon.unready.cancelled().await;
        let last = health(&daemon, &request);
        stream::iter(Some(last).filter(|&last| last != first))
    });
    let reports = stream::iter([first]).chain(change.flatten()).map(|status| Ok(reply(status)));
    let end = stream::once(draining).map(|()| Err(Failure::shutting_down()));
    Ok(reports.chain(end).boxed())
}

fn health(daemon: &Daemon, request: &HealthCheckRequest) -> ServingStatus {
    match request.service.as_str() {
        "" | SERVICE_NAME if daemon.unready.is_cancelled() => ServingStatus::NotServing,
        "" | SERVICE_NAME => ServingStatus::Serving,
        _ => ServingStatus::ServiceUnknown,
    }
}

fn reply(status: ServingStatus) -> Reply {
    Reply::of(&HealthCheckResponse { status: status.into() })
}
