//! How the real daemon shares its workers, stops work and bounds its memory, each against a target.
//!
//!     cargo bench --bench load [-- PART...]
//!
//! The parts are calls, latency, fairness, neighbours, slow, shares, stopping, memory, validating
//! and accounts.
//!
//! Clients and daemon share the machine, so run it on a quiet one. It needs Linux.

#[path = "../../tests/common/mod.rs"]
mod common;

mod accounts;
mod calls;
mod neighbours;
mod slow;
mod validating;

use std::{
    env, fs, iter,
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use common::{
    Daemon,
    boards::{EASY, HARD, STALLER, shuffles},
    calls::{Client, board, for_a_minute, messages, packed, solve, with_options},
    eventually,
    raw::{Connection, framed},
};
use sudokud::proto::{Outcome, SolveBatchRequest, SolveOptions};
use tokio::{runtime, time::sleep};

/// Boards in a request.
const REQUEST: usize = 2000;

#[derive(Default)]
struct Report {
    has_missed: bool,
}

impl Report {
    fn at_most(&mut self, what: &str, figure: f64, target: f64, unit: &str, note: &str) {
        let verdict = if figure <= target { "ok" } else { "MISSED" };
        println!("{what:<46}{figure:>7.2} {unit:<4} at most {target:<4}{verdict:<7} {note}");
        self.has_missed |= figure > target;
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    if env::args().any(|argument| argument == calls::STOCK_SERVER) {
        return calls::stock_server().await;
    }
    // `cargo test --all-targets` runs this without the flag.
    if !env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let chosen: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wants = |part: &str| chosen.is_empty() || chosen.iter().any(|word| word == part);
    print!("load average before: {}", fs::read_to_string("/proc/loadavg").unwrap());

    let mut report = Report::default();
    let [easy, hard] = [EASY, HARD].map(|board| packed(&shuffles(board, REQUEST), (3, 3)));
    let frisch = frisch();
    if wants("calls") {
        calls::cost(&mut report).await;
    }
    if wants("latency") {
        latency(&mut report, "easy 9x9", &easy, 10.0).await;
        latency(&mut report, "hard 9x9", &hard, 10.0).await;
        let scoring = SolveOptions { score: true, ..SolveOptions::default() };
        latency(&mut report, "scored hard 9x9", &with_options(hard.clone(), scoring), 10.0).await;
        if let Some(frisch) = &frisch {
            latency(&mut report, "Frisch 25x25", frisch, 20.0).await;
        }
    }
    if wants("fairness") {
        fairness(&mut report, "easy", &easy, 5_000_000);
        fairness(&mut report, "hard", &hard, 200_000);
    }
    if wants("neighbours") {
        neighbours::latencies(&mut report, frisch.as_ref()).await;
    }
    if wants("slow") {
        slow::beside_slow_work(&mut report).await;
    }
    if wants("accounts") {
        accounts::sums(&mut report).await;
    }
    if wants("shares") {
        neighbours::shares(&mut report, &hard).await;
    }
    if wants("stopping") {
        let backtracking = with_options(messages(&[STALLER; 100]), for_a_minute());
        let count = SolveOptions { solution_limit: 1_000_000, ..SolveOptions::default() };
        let counting = with_options(messages(&vec![".".repeat(81); REQUEST]), count);
        let work = [
            ("backtracking", Some(backtracking)),
            ("counting", Some(counting)),
            ("Frisch", frisch),
        ];
        for (name, request) in work {
            if let Some(request) = request {
                stopping(&mut report, name, &request).await;
            }
        }
    }
    if wants("memory") {
        memory(&mut report, "packed", &easy);
        memory(&mut report, "messages", &messages(&shuffles(EASY, REQUEST)));
    }
    if wants("validating") {
        validating::cost(&mut report).await;
    }
    ExitCode::from(u8::from(report.has_missed))
}

/// Alain Frisch's minimal 25x25 boards, which keep clause learning busy for seconds each.
fn frisch() -> Option<SolveBatchRequest> {
    let path = common::shared("corpora/25x25_frisch.txt");
    let text = fs::read_to_string(&path)
        .inspect_err(|error| println!("skipping {}: {error}", path.display()))
        .ok()?;
    let boards: Vec<_> = text.lines().cycle().take(200).collect();
    Some(with_options(
        messages(&boards),
        SolveOptions { timeout_ms: 60_000, ..SolveOptions::default() },
    ))
}

/// A stream on a thread and a connection of its own, which sends one request over and over.
struct Flood {
    thread: JoinHandle<Duration>,
    stop: Arc<AtomicBool>,
}

impl Flood {
    fn start(daemon: &Daemon, request: &SolveBatchRequest, boards: usize) -> Self {
        let (url, stop) = (daemon.url(), Arc::new(AtomicBool::new(false)));
        let requests = iter::repeat_n(request.clone(), boards / REQUEST);
        let is_stopped = Arc::clone(&stop);
        let stream = async move {
            let start = Instant::now();
            let mut client = Client::connect(url).await.unwrap();
            let mut responses =
                client.solve_batch(tokio_stream::iter(requests)).await.unwrap().into_inner();
            let mut answered = 0;
            loop {
                match responses.message().await {
                    Ok(Some(response)) => {
                        answered += response
                            .packed
                            .map_or(response.results.len(), |packed| packed.outcomes.len())
                    }
                    _ if is_stopped.load(Ordering::Relaxed) => break,
                    end => break assert_eq!((answered, end.unwrap()), (boards, None)),
                }
            }
            start.elapsed()
        };
        let runtime = runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Self { thread: thread::spawn(move || runtime.block_on(stream)), stop }
    }

    fn seconds(self) -> f64 {
        self.thread.join().unwrap().as_secs_f64()
    }

    /// Ends it early, along with its daemon.
    fn abandon(self, daemon: Daemon) {
        self.stop.store(true, Ordering::Relaxed);
        drop(daemon);
        self.seconds();
    }
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

/// Unary calls, a millisecond apart, beside an endless stream. A refusal fails the benchmark.
async fn latency(report: &mut Report, name: &str, request: &SolveBatchRequest, target: f64) {
    let daemon = Daemon::start(&[]);
    let flood = Flood::start(&daemon, request, usize::MAX);
    let mut client = daemon.client().await;
    sleep(Duration::from_millis(500)).await;

    let busy = || daemon.metric("sudokud_worker_busy_seconds_total", &[]);
    let (start, busy_before, mut times) = (Instant::now(), busy(), Vec::new());
    for cells in shuffles(HARD, 2000) {
        let sent = Instant::now();
        let result = solve(&mut client, board(&cells), SolveOptions::default()).await.unwrap();
        times.push(milliseconds(sent));
        assert_eq!(result.outcome(), Outcome::Unique);
        sleep(Duration::from_millis(1)).await;
    }
    let used = (busy() - busy_before)
        / start.elapsed().as_secs_f64()
        / daemon.metric("sudokud_workers", &[]);
    times.sort_by(f64::total_cmp);
    let note = format!(
        "median {:.2} ms, workers {:.0}% busy, peak {:.0} MiB",
        times[times.len() / 2],
        100.0 * used,
        daemon.peak_memory()
    );
    report.at_most(
        &format!("Solve p99 beside {name} boards"),
        times[times.len() * 99 / 100],
        target,
        "ms",
        &note,
    );
    flood.abandon(daemon);
}

fn fairness(report: &mut Report, name: &str, request: &SolveBatchRequest, boards: usize) {
    let daemon = Daemon::start(&[]);
    let [a, b] = [(); 2].map(|()| Flood::start(&daemon, request, boards)).map(Flood::seconds);
    let note = format!("{a:.2} s and {b:.2} s for {boards} boards each");
    report.at_most(
        &format!("Gap between two streams of {name} boards"),
        100.0 * (a.max(b) / a.min(b) - 1.0),
        20.0,
        "%",
        &note,
    );
}

/// The time from a cancel or a deadline until the gauges are at zero.
async fn stopping(report: &mut Report, name: &str, request: &SolveBatchRequest) {
    let daemon = Daemon::start(&[]);
    let connection = Connection::open(&daemon).await;
    for (cause, headers) in [("cancel", &[][..]), ("deadline", &[("grpc-timeout", "300m")])] {
        let mut worst = 0.0_f64;
        for _ in 0..10 {
            let end = Instant::now() + Duration::from_millis(300);
            let mut stream = connection.call("SolveBatch", headers).await;
            stream.send(framed(request)).await;
            eventually("the work starts", || !daemon.is_idle()).await;
            tokio::time::sleep_until(end.into()).await;
            if headers.is_empty() {
                stream.cancel();
            }
            while !daemon.is_idle() {
                sleep(Duration::from_millis(1)).await;
            }
            worst = worst.max(milliseconds(end));
        }
        report.at_most(
            &format!("Idle after a {cause}, {name}"),
            worst,
            200.0,
            "ms",
            "the worst of 10",
        );
    }
}

fn memory(report: &mut Report, form: &str, request: &SolveBatchRequest) {
    let [short, long] = [1_000_000, 10_000_000].map(|boards| {
        let daemon = Daemon::start(&[]);
        Flood::start(&daemon, request, boards).seconds();
        daemon.peak_memory()
    });
    report.at_most(&format!("Peak for 10 million boards, {form}"), long, 64.0, "MiB", "");
    let note = format!("from {short:.1} MiB");
    report.at_most(
        &format!("Growth from 1 million boards, {form}"),
        100.0 * (long / short - 1.0),
        20.0,
        "%",
        &note,
    );
}
