//! What is not gRPC, and the standard services.

use prost::Message;
use prost_types::FileDescriptorProto;
use tonic::Code;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, ServerReflectionResponse, server_reflection_request::MessageRequest,
    server_reflection_response::MessageResponse,
};

use crate::{
    common::{
        Daemon,
        raw::{Connection, framed},
    },
    support::*,
};

#[tokio::test]
async fn a_request_that_is_not_grpc_gets_an_http_status_and_counts_as_no_call() {
    const SOLVE: &str = "/sudoku.v1.SudokuService/Solve";
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    let cases = [
        ("GET", "/readyz", None, 405),
        ("PUT", SOLVE, Some("application/grpc"), 405),
        ("POST", SOLVE, None, 415),
        ("POST", SOLVE, Some("application/json"), 415),
        ("POST", SOLVE, Some("application/grpc+json"), 415),
        ("POST", SOLVE, Some("application/grpc-web"), 415),
    ];
    for (method, path, content_type, status) in cases {
        assert_eq!(connection.http(method, path, content_type).await, status, "{content_type:?}");
    }
    assert_eq!(daemon.rejected("not_grpc"), cases.len() as f64);
    assert_eq!(daemon.metric("grpc_server_started_total", &[]), 0.0);
    assert_eq!(connection.http("POST", SOLVE, Some("application/grpc+proto; a=b")).await, 200);
}

#[tokio::test]
async fn a_method_of_one_request_refuses_none_and_two() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    for requests in [0, 2] {
        let mut call = connection.call("GetStatus", &[]).await;
        call.send(framed(&()).repeat(requests).into()).await;
        call.end();
        assert_status(&call.failure().await, Code::Unimplemented, "exactly one request");
    }
}

#[tokio::test]
async fn reflection_describes_the_service_and_the_details_of_errors_with_all_that_they_import() {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    for version in ["v1", "v1alpha"] {
        let path = format!("/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo");
        let mut call = connection.call(&path, &[]).await;
        let symbols = [
            "sudoku.v1.SudokuService",
            "google.rpc.Status",
            "google.rpc.RetryInfo",
            "google.rpc.BadRequest",
        ];
        let mut questions =
            symbols.map(|symbol| MessageRequest::FileContainingSymbol(symbol.into())).to_vec();
        while let Some(question) = questions.pop() {
            call.send(framed(&ServerReflectionRequest {
                message_request: Some(question),
                ..Default::default()
            }))
            .await;
            let answer: ServerReflectionResponse = call.message().await.unwrap().unwrap();
            let Some(MessageResponse::FileDescriptorResponse(files)) = answer.message_response
            else {
                panic!("{answer:?}")
            };
            let file = FileDescriptorProto::decode(&files.file_descriptor_proto[0][..]).unwrap();
            questions.extend(file.dependency.into_iter().map(MessageRequest::FileByFilename));
        }
    }
}

#[tokio::test]
async fn health_knows_the_daemon_and_its_service_and_no_other() {
    let daemon = Daemon::start(&[]);
    let mut health = HealthClient::new(daemon.channel().await);
    let of = |service: &str| HealthCheckRequest { service: service.into() };
    for service in ["", "sudoku.v1.SudokuService"] {
        assert_eq!(
            health.check(of(service)).await.unwrap().get_ref().status(),
            ServingStatus::Serving
        );
    }
    assert_eq!(health.check(of("other")).await.unwrap_err().code(), Code::NotFound);
    let mut watch = health.watch(of("other")).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::ServiceUnknown);
    assert_eq!(daemon.metric("grpc_server_handled_total", &[]), 3.0, "the watch stays open");
}
