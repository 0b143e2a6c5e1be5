//! Two hundred clients, well and badly behaved, against the real daemon for five minutes, beside
//! one that has 256 streams of large compressed requests.
//!
//!     cargo bench --bench soak [-- SECONDS [MIB]]
//!
//! A small budget holds fewer connections than that, so it gets fewer clients and streams.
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

use common::{
    Daemon, eventually,
    hog::{Hog, large_gzip_request},
};
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};

const CLIENTS: u64 = 200;

const HOG_STREAMS: usize = 256;

/// The most that may be resident ten seconds after the clients have left.
const IDLE_MIB: f64 = 128.0;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // `cargo test --all-targets` runs this without the flag.
    if !env::args().any(|argument| argument == "--bench") {
        return;
    }
    let mut numbers = env::args().filter_map(|word| word.parse().ok());
    let length = Duration::from_secs(numbers.next().unwrap_or(300));
    let mib = numbers.next().unwrap_or(512);
    let daemon = Arc::new(Daemon::start(&[
        &format!("--max-memory={mib}MiB"),
        "--max-streams=320",
        "--max-unary-calls=64",
        "--workers=2",
        "--stall-timeout=3s",
    ]));
    let threads = daemon.metric("process_threads", &[]);

    // The daemon takes two connections for each MiB. These leave an eighth for reconnecting.
    let (clients, hog_streams) = (CLIENTS.min(mib), HOG_STREAMS.min(mib as usize * 3 / 4));
    println!("{clients} clients, and one with {hog_streams} streams");
    let hog = Hog::streams(hog_streams, large_gzip_request()).start(&daemon);
    let end = Instant::now() + length;
    let clients: JoinSet<_> =
        (0..clients).map(|seed| client::run(Arc::clone(&daemon), seed, end)).collect();
    let tallies = timeout(length + Duration::from_secs(60), clients.join_all())
        .await
        .expect("no client hangs");
    let mut total = BTreeMap::<_, u64>::new();
    for (what, count) in tallies.into_iter().flatten() {
        *total.entry(what).or_default() += count;
    }
    total.insert("results checked on the large streams".to_owned(), hog.stop());
    let all_gone = sleep(Duration::from_secs(10));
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
    all_gone.await;
    assert_eq!(daemon.metric("sudokud_memory_reserved_bytes", &[]), 0.0);
    let calls = daemon.metric("grpc_server_started_total", &[]);
    assert_eq!(daemon.metric("grpc_server_handled_total", &[]), calls);
    assert!(!daemon.log().contains("panicked") && !daemon.log().contains("\"ERROR\""));
    let (peak, left) = (
        daemon.peak_memory(),
        daemon.metric("process_resident_memory_bytes", &[]) / f64::from(1 << 20),
    );
    println!("{calls} calls; peak {peak:.0} MiB of {mib}, {left:.0} MiB ten seconds after");
    print!("load average: {}", fs::read_to_string("/proc/loadavg").unwrap());
    assert!(peak < mib as f64 && left < IDLE_MIB);
}
