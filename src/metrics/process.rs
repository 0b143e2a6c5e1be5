//! The standard `process_*` metrics. All but the start time come from `/proc`, where there is one.

use std::{fmt, fs, time::SystemTime};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, NoLabelSet},
    metrics::MetricType,
};

/// Linux reports processor time in these units, whatever the kernel's own tick.
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Debug)]
pub(super) struct Process {
    started: SystemTime,
}

impl Process {
    pub fn new() -> Self {
        Self { started: SystemTime::now() }
    }
}

impl Collector for Process {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let [stat, status, limits] = ["stat", "status", "limits"]
            .map(|name| fs::read_to_string(format!("/proc/self/{name}")).unwrap_or_default());
        if let Some(seconds) = cpu_seconds(&stat) {
            let help = "User and system processor time.";
            encoder
                .encode_descriptor("process_cpu_seconds", help, None, MetricType::Counter)?
                .encode_counter::<NoLabelSet, _, u64>(&seconds, None)?;
        }

        let bytes = |label| number_after(&status, label).map(|kibibytes| kibibytes * 1024.0);
        let started =
            self.started.duration_since(SystemTime::UNIX_EPOCH).ok().map(|time| time.as_secs_f64());
        // The listing holds a descriptor of its own.
        let open = fs::read_dir("/proc/self/fd").ok().map(|entries| entries.skip(1).count() as f64);
        for (name, help, value) in [
            ("process_start_time_seconds", "Start time since the Unix epoch.", started),
            ("process_resident_memory_bytes", "Resident memory.", bytes("VmRSS:")),
            ("process_virtual_memory_bytes", "Virtual memory.", bytes("VmSize:")),
            ("process_threads", "Threads.", number_after(&status, "Threads:")),
            ("process_open_fds", "Open file descriptors.", open),
            (
                "process_max_fds",
                "The limit on descriptors.",
                number_after(&limits, "Max open files"),
            ),
        ] {
            if let Some(value) = value {
                encoder
                    .encode_descriptor(name, help, None, MetricType::Gauge)?
                    .encode_gauge(&value)?;
            }
        }
        Ok(())
    }
}

fn cpu_seconds(stat: &str) -> Option<f64> {
    // The fields follow the program's name, which may hold anything.
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace().skip(11).map(str::parse::<f64>);
    let (user, system) = (fields.next()?.ok()?, fields.next()?.ok()?);
    Some((user + system) / TICKS_PER_SECOND)
}

/// The first number on the line that starts with `label`.
fn number_after(text: &str, label: &str) -> Option<f64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn processor_time_is_read_past_an_awkward_program_name() {
        let stat = "7 (a) b (c) S 1 7 7 0 -1 4194560 900 0 0 0 250 75 3 4 20 0 5 0";
        assert_eq!(cpu_seconds(stat), Some(3.25));
        assert_eq!(cpu_seconds(""), None);
    }
}
