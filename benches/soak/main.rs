//! Two hundred clients, well and badly behaved, against the real daemon for five minutes.
//!
//!     cargo bench --bench soak [-- SECONDS]
//!
//! It fails on a wrong answer, an unexpected status, a panic, too much memory, or a gauge that does
//! not return to zero. It needs Linux.

#[path = "../../tests/common/mod.rs"]
mod common;

mod client;

use std::{
    collections::BTreeMap,
    env, fs,
    sync::Arc,
    time::{Duration, Instant},
};

use common::{Daemon, eventually};
use tokio::{task::JoinSet, time::timeout};

const CLIENTS: u64 = 200;

const STREAMS: usize = 64;
const UNARY_CALLS: usize = 64;
const CONNECTIONS: usize = 256;
const MESSAGE_MIB: usize = 1;
const WORKERS: usize = 2;

/// The figure for ordinary work in `docs/operations.md`, which is far below the ceiling there.
const ALLOWED_MIB: usize =
    32 + STREAMS * (8 + 4 * MESSAGE_MIB) + 32 * WORKERS + UNARY_CALLS / 8 + CONNECTIONS;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // `cargo test --all-targets` runs this without the flag.
    if !env::args().any(|argument| argument == "--bench") {
        return;
    }
    let length = Duration::from_secs(env::args().find_map(|word| word.parse().ok()).unwrap_or(300));
    let daemon = Arc::new(Daemon::start(&[
        &format!("--max-streams={STREAMS}"),
        &format!("--max-unary-calls={UNARY_CALLS}"),
        &format!("--max-connections={CONNECTIONS}"),
        &format!("--max-message-bytes={}", MESSAGE_MIB << 20),
        &format!("--workers={WORKERS}"),
        "--stall-timeout=3s",
    ]));
    let threads = daemon.metric("process_threads", &[]);

    let end = Instant::now() + length;
    let clients: JoinSet<_> =
        (0..CLIENTS).map(|seed| client::run(Arc::clone(&daemon), seed, end)).collect();
    let tallies = timeout(length + Duration::from_secs(60), clients.join_all())
        .await
        .expect("no client hangs");
    let mut total = BTreeMap::<_, u64>::new();
    for (what, count) in tallies.into_iter().flatten() {
        *total.entry(what).or_default() += count;
    }
    total.iter().for_each(|(what, count)| println!("{count:>12} {what}"));

    eventually("the gauges are at zero", || daemon.is_idle()).await;
    eventually("the connections are closed", || {
        daemon.metric("sudokud_open_connections", &[]) == 0.0
    })
    .await;
    eventually("the searches' threads are gone", || {
        daemon.metric("process_threads", &[]) == threads
    })
    .await;
    let calls = daemon.metric("grpc_server_started_total", &[]);
    assert_eq!(daemon.metric("grpc_server_handled_total", &[]), calls);
    assert!(!daemon.log().contains("panicked") && !daemon.log().contains("\"ERROR\""));
    let (peak, left) = (
        daemon.peak_memory(),
        daemon.metric("process_resident_memory_bytes", &[]) / f64::from(1 << 20),
    );
    println!(
        "{calls} calls; peak {peak:.0} MiB of {ALLOWED_MIB} allowed, {left:.0} MiB at the end"
    );
    print!("load average: {}", fs::read_to_string("/proc/loadavg").unwrap());
    assert!(peak < ALLOWED_MIB as f64);
}
