//! What a unary call costs the daemon, beside an empty call to a stock tonic server.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    process::{self, Child, Command, ExitCode, Stdio},
    thread,
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures_util::future::join_all;
use sudokud::proto::{SolveManyRequest, SolveRequest};
use tokio::time::{interval, sleep};
use tonic::transport::{Server, server::TcpIncoming};
use tonic_health::pb::HealthCheckRequest;

use crate::{
    Report,
    common::{
        Daemon,
        boards::shuffles,
        calls::{board, messages},
        raw::{Connection, framed},
        shared,
    },
};

/// The argument that makes this program the stock server.
pub const STOCK_SERVER: &str = "--stock-server";

const SEVENTEEN_CLUES: &str =
    ".......1.4.........2...........5.4.7..8...3....1.9....3..4..2...5.1........8.6...";
const BOARDS: usize = 2000;
const ROUNDS: usize = 5;

/// `tonic-health` alone, on one thread. It prints its address.
pub async fn stock_server() -> ExitCode {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true));
    println!("{}", incoming.local_addr().unwrap());
    let (_reporter, service) = tonic_health::server::health_reporter();
    Server::builder().serve_with_incoming(service, incoming).await.unwrap();
    ExitCode::SUCCESS
}

struct Stock(Child);

impl Drop for Stock {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

struct Contender {
    name: &'static str,
    pid: u32,
    address: String,
    method: &'static str,
    requests: Vec<Bytes>,
}

#[derive(Clone, Copy)]
struct Load {
    name: &'static str,
    connections: usize,
    callers_each: usize,
    calls_each: usize,
    pace: Option<Duration>,
    /// The most that Solve may cost, in empty calls.
    target: f64,
}

const ONE_AT_A_TIME: Load = Load {
    name: "one at a time",
    connections: 1,
    callers_each: 1,
    calls_each: 4000,
    pace: None,
    target: 1.6,
};
const LOADS: [Load; 3] = [
    Load {
        name: "128 in flight",
        connections: 4,
        callers_each: 32,
        calls_each: 200,
        pace: None,
        target: 2.0,
    },
    ONE_AT_A_TIME,
    Load {
        name: "1,000 a second",
        calls_each: 1000,
        pace: Some(Duration::from_millis(1)),
        ..ONE_AT_A_TIME
    },
];

/// In microseconds.
#[derive(Clone, Copy)]
struct Figures {
    cpu: f64,
    median: f64,
    p99: f64,
}

pub async fn cost(report: &mut Report) {
    let boards = match fs::read_to_string(shared("corpora/9x9_17_clue.txt")) {
        Ok(text) => text.lines().step_by(20).take(BOARDS).map(String::from).collect(),
        Err(_) => shuffles(SEVENTEEN_CLUES, BOARDS),
    };
    let mut stock = Command::new(env::current_exe().unwrap());
    let mut stock = Stock(stock.arg(STOCK_SERVER).stdout(Stdio::piped()).spawn().unwrap());
    let stock_address =
        BufReader::new(stock.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let daemon = Daemon::start(&["--workers=1"]);
    let ours = |name, requests| Contender {
        name,
        pid: daemon.pid(),
        address: daemon.address.clone(),
        method: name,
        requests,
    };
    let one = |cells: &String| framed(&SolveRequest { board: Some(board(cells)), options: None });
    let many =
        |boards| framed(&SolveManyRequest { boards: messages(boards).boards, options: None });
    let contenders = [
        Contender {
            name: "Stock tonic",
            pid: stock.0.id(),
            address: stock_address,
            method: "/grpc.health.v1.Health/Check",
            requests: vec![framed(&HealthCheckRequest::default())],
        },
        ours("Solve", boards.iter().map(one).collect()),
        ours("SolveMany", boards.chunks(20).map(many).collect()),
    ];
    let all_cores = format!("0-{}", thread::available_parallelism().unwrap().get() - 1);
    // A call costs half as much if the system happens to put its caller on the server's core.
    for contender in &contenders {
        pin(contender.pid, "1");
    }
    pin(process::id(), "0");
    for load in LOADS {
        let mut best = [Figures { cpu: f64::MAX, median: 0.0, p99: 0.0 }; 3];
        for _ in 0..ROUNDS {
            for (contender, best) in contenders.iter().zip(&mut best) {
                let figures = contender.run(load).await;
                if figures.cpu < best.cpu {
                    *best = figures;
                }
            }
        }
        for (Contender { name, .. }, Figures { cpu, median, p99 }) in contenders.iter().zip(best) {
            println!(
                "{name:<12}{:<15} CPU {cpu:6.1} us, median {median:7.0} us, p99 {p99:7.0} us",
                load.name
            );
        }
        let [empty, solve, twenty] = best.map(|figures| figures.cpu);
        report.at_most(
            &format!("Solve against an empty call, {}", load.name),
            solve / empty,
            load.target,
            "x",
            "",
        );
        report.at_most(
            &format!("20 boards against one, {}", load.name),
            twenty / solve,
            2.0,
            "x",
            "",
        );
    }
    pin(process::id(), &all_cores);
}

/// Keeps every thread of a process on these cores.
fn pin(pid: u32, cores: &str) {
    let mut taskset = Command::new("taskset");
    taskset.args(["--all-tasks", "--cpu-list", "--pid", cores, &pid.to_string()]);
    assert!(taskset.stdout(Stdio::null()).status().unwrap().success());
}

impl Contender {
    async fn run(&self, load: Load) -> Figures {
        let connections =
            (0..load.connections).map(|_| Connection::with_window(&self.address, 1 << 20));
        let connections = join_all(connections).await;
        let before = self.cpu_micros().await;
        let callers = connections.iter().cycle().take(load.connections * load.callers_each);
        let callers =
            callers.enumerate().map(|(caller, connection)| self.call(connection, caller, load));
        let mut times = join_all(callers).await.concat();
        let cpu = (self.cpu_micros().await - before) / times.len() as f64;
        times.sort_by(f64::total_cmp);
        Figures { cpu, median: times[times.len() / 2], p99: times[times.len() * 99 / 100] }
    }

    /// One caller's calls, and the time of each.
    async fn call(&self, connection: &Connection, caller: usize, load: Load) -> Vec<f64> {
        let (mut pace, mut times) = (load.pace.map(interval), Vec::new());
        for request in self.requests.iter().cycle().skip(17 * caller).take(load.calls_each) {
            if let Some(pace) = &mut pace {
                pace.tick().await;
            }
            let start = Instant::now();
            let mut call = connection.whole(self.method, request.clone()).await;
            assert!(call.message::<()>().await.unwrap().is_some());
            assert!(call.message::<()>().await.unwrap().is_none());
            times.push(start.elapsed().as_secs_f64() * 1e6);
        }
        times
    }

    /// The processor time of all the server's threads.
    async fn cpu_micros(&self) -> f64 {
        // Linux brings a thread's figure up to date when the thread goes to sleep.
        sleep(Duration::from_millis(5)).await;
        let nanos = |thread: fs::DirEntry| {
            let figures = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            figures.split(' ').next()?.parse::<f64>().ok()
        };
        let threads = fs::read_dir(format!("/proc/{}/task", self.pid)).unwrap();
        threads.flatten().filter_map(nanos).sum::<f64>() / 1e3
    }
}
