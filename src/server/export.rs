//! Sends spans to a collector over OTLP, as OpenTelemetry's standard variables say.
//!
//! A call only puts its span in a bounded queue, or drops it if that is full. Two threads of their
//! own do the rest, so no collector can hold up a call.

use std::{
    env,
    error::Error,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use hyper_rustls::HttpsConnectorBuilder;
use opentelemetry::{KeyValue, trace::TracerProvider};
use opentelemetry_http::{HttpClient, hyper::HyperClient};
use opentelemetry_otlp::{
    OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT, Protocol, WithExportConfig, WithHttpConfig, WithTonicConfig,
};
use opentelemetry_sdk::{
    Resource,
    error::OTelSdkResult,
    resource::{EnvResourceDetector, TelemetryResourceDetector},
    trace::{Sampler, SdkTracerProvider, SpanData, SpanExporter},
};
use tokio::runtime::{Builder, Runtime};
use tokio_rustls::rustls::{ClientConfig, RootCertStore, crypto::ring};
use tonic::transport::ClientTlsConfig;
use tracing::{Level, Subscriber};
use tracing_subscriber::{Layer, filter::Targets, registry::LookupSpan};

use super::policy::Tracer;

/// How long the exit waits for a collector to take the last spans.
const FLUSH_TIME: Duration = Duration::from_millis(500);

const NAME: &str = env!("CARGO_PKG_NAME");

type Fault = Box<dyn Error>;

/// Dropping this sends the spans that wait.
pub(crate) struct Export(SdkTracerProvider);

impl Export {
    /// Starts to export, if the environment names a collector. Call it outside any runtime.
    pub fn from_environment() -> Result<Option<Self>, String> {
        let says = |name, word| variable(name).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let is_off = says("OTEL_SDK_DISABLED", "true") || says("OTEL_TRACES_EXPORTER", "none");
        let Some(endpoint) = otlp_variable("ENDPOINT").filter(|_| !is_off) else { return Ok(None) };
        let collector = Collector::at(&endpoint)
            .map_err(|cause| format!("cannot export traces (OTEL_EXPORTER_OTLP_*): {cause}"))?;
        let provider = SdkTracerProvider::builder()
            .with_resource(resource())
            // The `Tracer` has asked the sampler before it makes a span.
            .with_sampler(Sampler::AlwaysOn)
            .with_batch_exporter(collector)
            .build();
        Ok(Some(Self(provider)))
    }

    /// Takes the spans of a [`Tracer`], whatever the log's filter says, and nothing else.
    pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(&self) -> impl Layer<S> + use<S> {
        tracing_opentelemetry::layer()
            .with_tracer(self.0.tracer(NAME))
            .with_location(false)
            .with_target(false)
            .with_threads(false)
            .with_tracked_inactivity(false)
            .with_filter(Targets::new().with_target(Tracer::TARGET, Level::TRACE))
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        // The SDK logs a timeout.
        let _ = self.0.shutdown_with_timeout(FLUSH_TIME);
    }
}

/// By the standard, a variable that is empty is not set.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// A setting of the exporter: the one for traces, or else the one for all signals.
fn otlp_variable(setting: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{setting}")))
}

/// What every span says of its process. A later attribute replaces an earlier one.
fn resource() -> Resource {
    Resource::builder_empty()
        .with_service_name(NAME)
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
        .with_detectors(&[
            Box::new(TelemetryResourceDetector),
            Box::new(EnvResourceDetector::new()),
        ])
        .with_attributes(variable("OTEL_SERVICE_NAME").map(|it| KeyValue::new("service.name", it)))
        .build()
}

/// The OTLP exporter, with the runtime that its sockets need and the SDK's thread lacks.
#[derive(Debug)]
struct Collector {
    exporter: opentelemetry_otlp::SpanExporter,
    runtime: &'static Runtime,
    is_failing: AtomicBool,
}

impl Collector {
    /// The exporter reads the endpoint again, with the headers and the compression.
    fn at(endpoint: &str) -> Result<Self, Fault> {
        let mut runtime = Builder::new_multi_thread();
        runtime.worker_threads(1).thread_name("traces").enable_all();
        // It is never dropped, because that would wait for any lookup of the collector's name.
        let runtime = &*Box::leak(Box::new(runtime.build()?));
        let _entered = runtime.enter();
        let builder = opentelemetry_otlp::SpanExporter::builder();
        let exporter = match otlp_variable("PROTOCOL").map(|it| it.to_lowercase()).as_deref() {
            None | Some("http/protobuf") => {
                if !["http://", "https://"].iter().any(|scheme| endpoint.starts_with(scheme)) {
                    return Err("the endpoint must start with http:// or https://".into());
                }
                let builder = builder.with_http().with_protocol(Protocol::HttpBinary);
                builder.with_http_client(http_client()?).build()?
            }
            Some("grpc") if endpoint.starts_with("http://") => builder.with_tonic().build()?,
            Some("grpc") => {
                let tls = ClientTlsConfig::new().with_native_roots();
                builder.with_tonic().with_tls_config(tls).build()?
            }
            Some(other) => {
                return Err(format!("the protocol {other:?} is not grpc or http/protobuf").into());
            }
        };
        Ok(Self { exporter, runtime, is_failing: AtomicBool::new(false) })
    }
}

impl SpanExporter for Collector {
    /// Logs when exports start to fail and when they recover, where the SDK would log each one.
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let exported = self.runtime.block_on(self.exporter.export(batch));
        let was_failing = self.is_failing.swap(exported.is_err(), Ordering::Relaxed);
        match exported {
            Err(error) if !was_failing => {
                tracing::warn!(cause = error.to_string(), "cannot export spans; dropping them");
            }
            Ok(()) if was_failing => tracing::info!("exporting spans again"),
            _ => {}
        }
        Ok(())
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}

/// A client for `http` and `https`, which trusts the system's authorities.
fn http_client() -> Result<impl HttpClient + 'static, Fault> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
    let tls = ClientConfig::builder_with_provider(Arc::new(ring::default_provider()))
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let connector =
        HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1().build();
    let millis = otlp_variable("TIMEOUT").and_then(|millis| millis.parse().ok());
    let timeout = millis.map_or(OTEL_EXPORTER_OTLP_TIMEOUT_DEFAULT, Duration::from_millis);
    Ok(HyperClient::new(connector, timeout, None))
}
