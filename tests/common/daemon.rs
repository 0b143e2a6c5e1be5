//! The real binary, serving on ports that it picked.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, ExitStatus, Stdio},
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use sudokud::proto::sudoku_service_client::SudokuServiceClient;
use tonic::transport::{Channel, Endpoint};

use super::BINARY;

/// Waits for something that is bound to happen, however busy the machine is.
pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// Killed when dropped.
pub struct Daemon {
    child: Child,
    /// `HOST:PORT` of gRPC.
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
        for (name, value) in defaults {
            if command.get_envs().all(|(set, _)| set != name) {
                command.env(name, value);
            }
        }
        let mut child = command.stderr(Stdio::piped()).spawn().expect("the daemon starts");
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);

        let mut log = String::new();
        let listening = lines.find(|line| {
            log += &format!("{line}\n");
            line.contains("metrics_address")
        });
        let listening = listening.unwrap_or_else(|| panic!("the daemon exited:\n{log}"));
        let mut addresses = listening
            .split(['"', ' ', '='])
            .filter(|word| word.parse::<std::net::SocketAddr>().is_ok());
        let [address, metrics_address] = [(); 2].map(|()| addresses.next().unwrap().to_owned());
        let http_address = addresses.next().map(str::to_owned);

        let log = Arc::new(Mutex::new(log));
        let kept = Arc::clone(&log);
        let log_reader = thread::spawn(move || {
            lines.for_each(|line| *kept.lock().unwrap() += &format!("{line}\n"))
        });
        Self { child, address, metrics_address, http_address, log, log_reader: Some(log_reader) }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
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
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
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
    }

    /// Waits for the daemon to exit, and for the end of its log.
    pub fn wait(&mut self) -> ExitStatus {
        if let Some(reader) = self.log_reader.take() {
            reader.join().unwrap();
        }
        self.child.wait().unwrap()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
