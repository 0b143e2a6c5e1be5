//! The memory budget, and the limits that must fit in it.

use std::{fs, path::Path};

use super::config::Limits;

const MIB: usize = 1 << 20;

/// What a connection holds: its buffers, and TLS.
pub(super) const CONNECTION_BYTES: usize = 128 << 10;

/// What any open call holds: its task, headers and span.
pub(super) const CALL_BYTES: usize = 8 << 10;

/// What a two-way stream holds besides its window: a small response on its way out.
const STREAM_BYTES: usize = 64 << 10;

/// The unread input of one stream, in the least budget for its number and in an ample one.
const LEAST_WINDOW: usize = 64 << 10;
const MOST_WINDOW: usize = 512 << 10;

/// The process itself: its code, its threads and the allocator's spare pages.
/// It takes an eighth of the budget, within these bounds.
const LEAST_PROCESS_BYTES: usize = 16 * MIB;
const MOST_PROCESS_BYTES: usize = 32 * MIB;

/// Connections may fill one part in this many of the budget, and idle streams another.
const PARTS: usize = 4;

/// The default budget holds this many of the largest requests.
const LARGEST_REQUESTS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sizing {
    /// `--max-memory`.
    pub memory: usize,
    pub stream_window: usize,
}

impl Sizing {
    /// Settles the budget, and lowers the limits that it cannot hold.
    pub fn fit(limits: &mut Limits, workers: usize) -> Self {
        Self::within(limits, workers, cgroup_limit(Path::new("/")))
    }

    fn within(limits: &mut Limits, workers: usize, cgroup_limit: Option<usize>) -> Self {
        let least_stream = STREAM_BYTES + LEAST_WINDOW;
        let memory = limits.max_memory.unwrap_or_else(|| {
            let ample = (512 * MIB + 128 * MIB * workers)
                .max(PARTS * CONNECTION_BYTES * limits.max_connections)
                .max(PARTS * least_stream * limits.max_streams)
                .max(LARGEST_REQUESTS * limits.max_message_bytes);
            cgroup_limit.map_or(ample, |limit| ample.min(limit / 4 * 3)).max(Limits::LEAST_MEMORY)
        });
        let part = memory / PARTS;
        limits.max_connections = limits.max_connections.min(part / CONNECTION_BYTES);
        limits.max_streams = limits.max_streams.min(part / least_stream);
        Self { memory, stream_window: MOST_WINDOW.min(part / limits.max_streams - STREAM_BYTES) }
    }

    /// What clients can reserve.
    pub fn for_clients(self) -> usize {
        self.memory - (self.memory / 8).clamp(LEAST_PROCESS_BYTES, MOST_PROCESS_BYTES)
    }

    /// What a two-way stream holds for as long as it is open.
    pub fn stream_bytes(self) -> usize {
        STREAM_BYTES + self.stream_window
    }
}

/// The lowest memory limit of this process's control group and those above it, in either version.
fn cgroup_limit(root: &Path) -> Option<usize> {
    let groups = fs::read_to_string(root.join("proc/self/cgroup")).ok()?;
    let limit_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, file) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max"),
            "memory" => ("sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let read =
            |group| fs::read_to_string(root.join(mount).join::<&Path>(group).join(file)).ok();
        Path::new(group).ancestors().filter_map(|group| read(group)?.trim().parse().ok()).min()
    };
    groups.lines().filter_map(limit_of).min()
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        limits: Limits,
    }

    /// The budget in MiB, the connections and the streams, on two workers.
    fn fitted(flags: &[&str], cgroup_mib: Option<usize>) -> [usize; 3] {
        let mut limits = Flags::parse_from([&[""], flags].concat()).limits;
        let sizing = Sizing::within(&mut limits, 2, cgroup_mib.map(|mib| mib * MIB));
        assert!(sizing.stream_bytes() * limits.max_streams <= sizing.memory / PARTS);
        [sizing.memory / MIB, limits.max_connections, limits.max_streams]
    }

    #[test]
    fn the_budget_follows_the_workers_the_limits_and_the_cgroup() {
        assert_eq!(fitted(&[], None), [768, 1024, 256]);
        assert_eq!(fitted(&[], Some(256)), [192, 384, 256]);
        assert_eq!(fitted(&["--max-connections=10000"], None), [5000, 10_000, 256]);
        assert_eq!(fitted(&["--max-memory=512MiB"], Some(256)), [512, 1024, 256]);
        assert_eq!(fitted(&["--max-memory=32MiB"], None), [32, 64, 64]);
    }

    #[test]
    fn the_lowest_limit_above_the_process_counts() {
        let root = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        write("proc/self/cgroup", "4:memory:/old\n3:cpu:/\n0::/slice/unit\n");
        write("sys/fs/cgroup/slice/unit/memory.max", "max\n");
        assert_eq!(cgroup_limit(root.path()), None);
        write("sys/fs/cgroup/slice/memory.max", "900\n");
        assert_eq!(cgroup_limit(root.path()), Some(900));
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", "800\n");
        assert_eq!(cgroup_limit(root.path()), Some(800));
    }
}
