//! The real binary, serving on ports that it picked.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
    process::{Child, Command, ExitStatus, Stdio},
    sync::{Arc, Mutex, mpsc},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use sudokud::proto::sudoku_service_client::SudokuServiceClient;
use tonic::transport::{Channel, Endpoint};

use super::BINARY;

/// Longer than anything takes that is bound to happen.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// A test's daemon is killed at this age, so that whatever waits for it fails and does not hang.
/// The benchmarks, which are built without debug assertions, keep theirs.
const LIFETIME: Duration =
    if cfg!(debug_assertions) { Duration::from_secs(600) } else { Duration::MAX };

/// Waits for something that is bound to happen, however busy the machine is.
pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        // A look at the metrics takes the daemon milliseconds, so a long wait looks less often.
        tokio::time::sleep(Duration::from_millis(5) + start.elapsed() / 8).await;
    }
}

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(2));
    }
}

/// Killed when dropped.
pub struct Daemon {
    child: Arc<Mutex<Child>>,
    /// Dropping this ends the thread that enforces [`LIFETIME`].
    _watchdog: mpsc::Sender<()>,
    /// `HOST:PORT` of gRPC, or `unix:PATH`.
    pub address: String,
    /// `HOST:PORT` of `/metrics`.
    pub metrics_address: String,
    /// `HOST:PORT` of `--http-listen`.
    pub http_address: Option<String>,
    log: Arc<Mutex<String>>,
    log_reader: Option<JoinHandle<()>>,
}

impl Daemon {
    /// Runs `sudokud serve` with these further flags.
    pub fn start(flags: &[&str]) -> Self {
        Self::spawn(Command::new(BINARY).arg("serve").args(flags))
    }

    /// Runs a command that is, or becomes, `sudokud serve`.
    pub fn spawn(command: &mut Command) -> Self {
        let defaults = [
            ("SUDOKUD_LISTEN", "127.0.0.1:0"),
            ("SUDOKUD_METRICS_LISTEN", "127.0.0.1:0"),
            ("SUDOKUD_LOG_FORMAT", "json"),
            ("RUST_LOG", "info"),
        ];
        // A collector that the developer has set up gets no spans from a test.
        for (name, _) in std::env::vars_os() {
            let is_ours = command.get_envs().any(|(set, _)| set == name);
            if name.to_string_lossy().starts_with("OTEL_") && !is_ours {
                command.env_remove(name);
            }
        }
        for (name, value) in defaults {
            if command.get_envs().all(|(set, _)| set != name) {
                command.env(name, value);
            }
        }
        let mut child = command.stderr(Stdio::piped()).spawn().expect("the daemon starts");
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let (child, (_watchdog, dropped)) = (Arc::new(Mutex::new(child)), mpsc::channel());
        let watched = Arc::clone(&child);
        thread::spawn(move || {
            let _ = dropped.recv_timeout(LIFETIME);
            let _ = watched.lock().unwrap().kill();
        });

        let mut log = String::new();
        let listening = lines.find(|line| {
            log += &format!("{line}\n");
            line.contains("metrics_address")
        });
        let listening = listening.unwrap_or_else(|| panic!("the daemon exited:\n{log}"));
        let mut addresses = listening
            .split(['"', ' ', '='])
            .filter(|word| word.starts_with("unix:") || word.parse::<SocketAddr>().is_ok());
        let [address, metrics_address] = [(); 2].map(|()| addresses.next().unwrap().to_owned());
        let http_address = addresses.next().map(str::to_owned);

        let log = Arc::new(Mutex::new(log));
        let kept = Arc::clone(&log);
        let log_reader = thread::spawn(move || {
            lines.for_each(|line| *kept.lock().unwrap() += &format!("{line}\n"))
        });
        let log_reader = Some(log_reader);
        Self { child, _watchdog, address, metrics_address, http_address, log, log_reader }
    }

    pub fn pid(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A new connection, with the default settings of tonic.
    pub async fn channel(&self) -> Channel {
        Endpoint::from_shared(self.url()).unwrap().connect().await.expect("the daemon accepts")
    }

    pub async fn client(&self) -> SudokuServiceClient<Channel> {
        SudokuServiceClient::new(self.channel().await)
    }

    /// A client whose connection window outlasts many unread streams.
    pub async fn roomy_client(&self) -> SudokuServiceClient<Channel> {
        let endpoint =
            Endpoint::from_shared(self.url()).unwrap().initial_connection_window_size(64 << 20);
        SudokuServiceClient::new(endpoint.connect().await.expect("the daemon accepts"))
    }

    /// The whole HTTP response from a path on the metrics port.
    pub fn get(&self, path: &str) -> String {
        let mut socket = TcpStream::connect(&self.metrics_address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        write!(socket, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).unwrap();
        response
    }

    /// The sum of a metric's series whose labels hold each of `labels`, such as `side="9"`.
    pub fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let page = self.get("/metrics");
        let series = page.lines().filter(|line| line.split(['{', ' ']).next() == Some(name));
        let series = series.filter(|line| labels.iter().all(|label| line.contains(label)));
        let values = series.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap());
        values.reduce(|a, b| a + b).unwrap_or_else(|| panic!("no series {name} {labels:?}"))
    }

    /// The calls of a method that have ended with a code, such as `Canceled`.
    pub fn handled(&self, method: &str, code: &str) -> f64 {
        let labels = [&*format!("grpc_method=\"{method}\""), &format!("grpc_code=\"{code}\"")];
        self.metric("grpc_server_handled_total", &labels)
    }

    pub fn rejected(&self, reason: &str) -> f64 {
        self.metric("sudokud_rejected_total", &[&format!("reason=\"{reason}\"")])
    }

    /// Whether every gauge of load is at zero.
    pub fn is_idle(&self) -> bool {
        let page = self.get("/metrics");
        let gauges = ["boards_in_flight", "open_streams", "queued_tasks", "workers_busy"];
        gauges.iter().all(|gauge| page.contains(&format!("\nsudokud_{gauge} 0\n")))
    }

    /// The most memory that has been resident, in mebibytes. Only Linux has this figure.
    pub fn peak_memory(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    }

    /// The log so far.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Sends a signal, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        // Each thread stops in its own time, which Linux shows.
        let is_running = |task: fs::DirEntry| {
            fs::read_to_string(task.path().join("stat")).is_ok_and(|stat| !stat.contains(") T "))
        };
        let tasks = || fs::read_dir(format!("/proc/{}/task", self.pid())).into_iter().flatten();
        if name == "STOP" {
            wait_until("the daemon stops", || !tasks().flatten().any(is_running));
        }
    }

    /// Waits for the daemon to exit, and for the end of its log.
    pub fn wait(&mut self) -> ExitStatus {
        if let Some(reader) = self.log_reader.take() {
            wait_until("the daemon exits", || reader.is_finished());
            reader.join().unwrap();
        }
        self.child.lock().unwrap().wait().unwrap()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let mut child = self.child.lock().unwrap();
        let _ = child.kill();
        let _ = child.wait();
    }
}
