//! What exporting spans may cost. `.ci/traces` checks the spans themselves, in a real receiver.

use std::{net::TcpListener, process::Command};

use crate::{
    common::{BINARY, Daemon, eventually},
    support::*,
};

/// A collector that never answers, and a command that exports to it.
fn serve_with_silent_collector() -> (TcpListener, Command) {
    let collector = TcpListener::bind("127.0.0.1:0").unwrap();
    collector.set_nonblocking(true).unwrap();
    let mut command = Command::new(BINARY);
    let endpoint = format!("http://{}", collector.local_addr().unwrap());
    command.args(["serve", "--workers=1"]).env("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint);
    (collector, command)
}

#[tokio::test]
async fn a_collector_that_never_answers_holds_up_no_call_and_no_exit() {
    for protocol in ["http/protobuf", "grpc"] {
        let (collector, mut command) = serve_with_silent_collector();
        let daemon = Daemon::spawn(command.envs([
            ("OTEL_EXPORTER_OTLP_PROTOCOL", protocol),
            ("OTEL_EXPORTER_OTLP_TIMEOUT", "3600000"),
            ("OTEL_BSP_MAX_QUEUE_SIZE", "8"),
            ("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", "1"),
        ]));
        let mut client = daemon.client().await;
        assert_serves(&mut client).await;
        let mut stuck = Vec::new();
        eventually("an export is under way", || {
            stuck.extend(collector.accept());
            !stuck.is_empty()
        })
        .await;

        for _ in 0..50 {
            assert_serves(&mut client).await;
        }
        drop(client);
        let log = final_log(daemon);
        assert_eq!(log.matches("SpanDroppingStarted").count(), 1, "{log}");
    }
}

#[tokio::test]
async fn exports_that_keep_failing_are_logged_once_and_without_their_headers() {
    let (collector, mut command) = serve_with_silent_collector();
    let daemon = Daemon::spawn(command.envs([
        ("RUST_LOG", "trace"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "authorization=hush"),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "20"),
        ("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", "1"),
    ]));
    let (mut client, mut tries) = (daemon.client().await, Vec::new());
    for _ in 0..20 {
        assert_serves(&mut client).await;
    }
    eventually("several have failed", || {
        tries.extend(collector.accept());
        tries.len() > 2
    })
    .await;
    drop(client);
    let log = final_log(daemon);
    assert_eq!(log.matches("cannot export spans").count(), 1);
    assert!(!log.contains("hush"));
}

#[test]
#[cfg(target_os = "linux")]
fn with_tracing_off_there_is_no_thread_for_it() {
    let threads = |variables: &[(&str, &str)]| {
        let (_collector, mut command) = serve_with_silent_collector();
        let daemon = Daemon::spawn(command.envs(variables.iter().copied()));
        std::fs::read_dir(format!("/proc/{}/task", daemon.pid())).unwrap().count()
    };
    let exporting = threads(&[]);
    for off in [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", ""),
        ("OTEL_SDK_DISABLED", "true"),
        ("OTEL_TRACES_EXPORTER", "none"),
    ] {
        assert_eq!(threads(&[off]), exporting - 2, "{off:?}");
    }
}

#[test]
fn a_protocol_or_an_endpoint_that_cannot_work_is_refused_at_the_start() {
    for (name, value, words) in [
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json", "grpc or http/protobuf"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "/v1/traces", "must start with http://"),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "http://no such", "TRACES_ENDPOINT"),
    ] {
        let (_collector, mut command) = serve_with_silent_collector();
        assert_cannot_start(command.env(name, value), &["cannot export traces", words]);
    }
}
