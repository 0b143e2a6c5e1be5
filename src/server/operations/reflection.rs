//! Reflection, by tonic's service. Its two versions are the same on the wire.

use std::{convert::Infallible, sync::LazyLock};

use bytes::Bytes;
use futures_util::{StreamExt, future::BoxFuture, stream};
use http_body_util::{BodyExt, Full};
use tonic::{Code, Status, body::Body};
use tonic_reflection::{
    pb::{v1, v1alpha},
    server::{Builder, Error},
};
use tower::{ServiceExt, util::BoxCloneSyncService};

use super::REFLECTION;
use crate::{
    server::{
        stream::{Caller, Replies, Reply},
        transport::{Failure, Requests, frame},
    },
    wire::DESCRIPTORS,
};

type Service = BoxCloneSyncService<http::Request<Full<Bytes>>, http::Response<Body>, Infallible>;

static SERVICE: LazyLock<Result<Service, Error>> = LazyLock::new(|| {
    let described = [
        DESCRIPTORS,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        tonic_types::pb::FILE_DESCRIPTOR_SET,
        v1alpha::FILE_DESCRIPTOR_SET,
    ];
    let builder = described
        .into_iter()
        .fold(Builder::configure(), Builder::register_encoded_file_descriptor_set);
    Ok(Service::new(builder.build_v1()?))
});

pub(super) fn describe(
    _: Caller,
    requests: Requests,
) -> BoxFuture<'static, Result<Replies, Failure>> {
    let replies = stream::try_unfold(requests, async |mut requests| {
        let Some(question) = requests.next_decoded().await? else { return Ok(None) };
        Ok(Some((answer(question).await?, requests)))
    });
    Box::pin(async { Ok(replies.boxed()) })
}

/// Each question is a call of its own to the service, so no work outlives the client's call.
async fn answer(question: v1::ServerReflectionRequest) -> Result<Reply, Status> {
    let service = SERVICE.as_ref().map_err(|error| Status::internal(error.to_string()))?;
    let request = http::Request::post(format!("/{REFLECTION}/ServerReflectionInfo"))
        .body(Full::from(frame(&question)))
        .map_err(|error| Status::internal(error.to_string()))?;
    let Ok(response) = service.clone().oneshot(request).await;
    let response = response.into_body().collect().await?;
    match response.trailers().and_then(Status::from_header_map) {
        Some(status) if status.code() != Code::Ok => Err(status),
        _ => Ok(Reply { messages: response.to_bytes(), ..Reply::default() }),
    }
}
