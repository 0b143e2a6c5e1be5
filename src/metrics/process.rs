//! The standard `process_*` metrics, as far as the system has them.

use std::{fmt, time::SystemTime};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, NoLabelSet},
    metrics::MetricType,
};

#[derive(Debug)]
pub(super) struct Process {
    /// The system's own figure is in whole seconds, which would hide a quick restart.
    started: SystemTime,
}

impl Process {
    pub fn new() -> Self {
        Self { started: SystemTime::now() }
    }
}

impl Collector for Process {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let process = metrics_process::collector::collect();
        if let Some(seconds) = process.cpu_seconds_total {
            let help = "User and system processor time.";
            encoder
                .encode_descriptor("process_cpu_seconds", help, None, MetricType::Counter)?
                .encode_counter::<NoLabelSet, _, u64>(&seconds, None)?;
        }
        let mut gauge = |name, help, value: f64| {
            encoder.encode_descriptor(name, help, None, MetricType::Gauge)?.encode_gauge(&value)
        };
        let started = self.started.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let help = "Start time since the Unix epoch.";
        gauge("process_start_time_seconds", help, started.as_secs_f64())?;
        for (name, help, value) in [
            ("process_resident_memory_bytes", "Resident memory.", process.resident_memory_bytes),
            ("process_virtual_memory_bytes", "Virtual memory.", process.virtual_memory_bytes),
            ("process_threads", "Threads.", process.threads),
            ("process_open_fds", "Open file descriptors.", process.open_fds),
            ("process_max_fds", "The limit on descriptors.", process.max_fds),
        ] {
            if let Some(value) = value {
                gauge(name, help, value as f64)?;
            }
        }
        Ok(())
    }
}
