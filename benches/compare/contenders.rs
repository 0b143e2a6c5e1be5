//! Each way to solve a corpus. Every one gives its nanoseconds of CPU time for a board.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use rustix::time::{ClockId, clock_gettime};
use sudokud::{
    board::{Boards, Shape},
    proto::{
        SolveBatchRequest, SolveBatchResponse, SolveOptions,
        sudoku_service_client::SudokuServiceClient,
    },
    solver::{Options, Solver},
};
use tempfile::NamedTempFile;
use tokio::runtime::{self, Runtime};
use tonic::transport::Endpoint;

use crate::{
    common::{BINARY, Daemon, calls},
    corpus::{CELLS, Corpus},
};

/// The boards in one packed request.
pub const BATCH: usize = 2048;

/// The boards in one call to the kernel, which runs dry at the end of each.
const KERNEL_BATCH: usize = 4 * BATCH;

/// From text to text, with statistics. Gives each board's count and its first solution.
pub fn solve_text(
    solver: &Solver,
    text: &[u8],
    limit: u32,
    counts: &mut Vec<u32>,
    solutions: &mut Vec<u8>,
) {
    let mut options = Options::default();
    options.solution_limit = limit;
    let mut boards = Boards::new();
    for batch in text.chunks(KERNEL_BATCH * CELLS) {
        boards.clear();
        boards.push_packed(batch, Shape::CLASSIC).expect("the corpus holds boards");
        let answers = solver.solve(&boards, &options);
        for answer in answers.iter() {
            counts.push(answer.solution_count);
            answers.write_solutions(answer, solutions);
        }
    }
}

pub fn kernel(solver: &Solver, corpus: &Corpus, limit: u32) -> f64 {
    let text = corpus.boards.concat().into_bytes();
    // Like the peers', the output's pages are touched before the clock starts.
    let (mut counts, mut solutions) = (vec![1; corpus.boards.len()], text.clone());
    counts.clear();
    solutions.clear();
    let start = thread_time();
    solve_text(solver, &text, limit, &mut counts, &mut solutions);
    let time = thread_time() - start;
    corpus.check(limit, counts.into_iter().zip(solutions.chunks(CELLS).map(Some)));
    corpus.per_board(time.as_nanos() as f64)
}

pub fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("time is positive")
}

/// A daemon on loopback, and a connection to it.
pub struct Remote {
    daemon: Daemon,
    pub runtime: Runtime,
    pub channel: tonic::transport::Channel,
}

impl Remote {
    pub fn start(workers: usize) -> Self {
        Self::of(Path::new(BINARY), workers)
    }

    pub fn of(binary: &Path, workers: usize) -> Self {
        let daemon =
            Daemon::spawn(Command::new(binary).args(["serve", "--workers", &workers.to_string()]));
        let runtime =
            runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
        let endpoint =
            Endpoint::from_shared(daemon.url()).expect("a URL").max_frame_size(256 << 10);
        let channel = runtime.block_on(endpoint.connect()).expect("the daemon accepts");
        Self { daemon, runtime, channel }
    }

    pub fn packed(corpus: &Corpus, per_request: usize) -> Vec<SolveBatchRequest> {
        corpus.boards.chunks(per_request).map(|boards| calls::packed(boards, (3, 3))).collect()
    }

    /// The CPU time of the whole daemon process, and the wall time, for each board.
    pub fn stream(
        &self,
        corpus: &Corpus,
        mut requests: Vec<SolveBatchRequest>,
        limit: u32,
    ) -> [f64; 2] {
        requests[0].options =
            Some(SolveOptions { solution_limit: limit, ..SolveOptions::default() });
        let (cpu, start) = (self.cpu_nanos(""), std::time::Instant::now());
        let responses: Vec<SolveBatchResponse> = self.runtime.block_on(async {
            let mut client = SudokuServiceClient::new(self.channel.clone());
            let call =
                client.solve_batch(tokio_stream::iter(requests)).await.expect("the call starts");
            let all: Result<_, _> = tokio_stream::StreamExt::collect(call.into_inner()).await;
            all.expect("the stream ends OK")
        });
        let times = [start.elapsed().as_nanos() as f64, self.cpu_nanos("") - cpu];
        let results: Vec<_> = responses.into_iter().flat_map(calls::results).collect();
        corpus.check(
            limit,
            results.iter().map(|result| (result.solution_count, Some(result.solution.as_bytes()))),
        );
        [times[1], times[0]].map(|nanos| corpus.per_board(nanos))
    }

    /// The CPU time of the daemon's threads whose names start with `prefix`.
    pub fn cpu_nanos(&self, prefix: &str) -> f64 {
        // The kernel brings a thread's figure up to date when the thread goes to sleep.
        std::thread::sleep(Duration::from_millis(2));
        let threads =
            fs::read_dir(format!("/proc/{}/task", self.daemon.pid())).expect("Linux's /proc");
        let nanos = |thread: fs::DirEntry| {
            let name = fs::read_to_string(thread.path().join("comm")).ok()?;
            name.strip_prefix(prefix)?;
            fs::read_to_string(thread.path().join("schedstat"))
                .ok()?
                .split(' ')
                .next()?
                .parse::<f64>()
                .ok()
        };
        threads.flatten().filter_map(nanos).sum()
    }
}

/// The program in `benches/peers`, built for this processor.
pub struct Peers {
    pub binary: PathBuf,
    tdoku: Option<PathBuf>,
}

impl Peers {
    pub fn build(tdoku: Option<PathBuf>) -> Self {
        let package = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers");
        let built = Command::new(env!("CARGO"))
            .args(["build", "--quiet", "--release", "--example", "peers", "--target-dir", "target"])
            .current_dir(&package)
            .env("RUSTFLAGS", "-C target-cpu=native")
            .status();
        assert!(built.is_ok_and(|status| status.success()), "the peers build");
        Self { binary: package.join("target/release/examples/peers"), tdoku }
    }

    pub fn sudoku_crate(&self, corpus: &Corpus, limit: u32) -> f64 {
        self.solve(corpus, limit, None)
    }

    /// Infinite without tdoku's library.
    pub fn tdoku(&self, corpus: &Corpus, limit: u32) -> f64 {
        self.tdoku
            .as_deref()
            .map_or(f64::INFINITY, |library| self.solve(corpus, limit, Some(library)))
    }

    /// tdoku's time for this many solutions of the empty board.
    pub fn tdoku_count(&self, solutions: u32) -> f64 {
        self.tdoku.as_deref().map_or(f64::INFINITY, |library| {
            let mut command = Command::new(&self.binary);
            command.args(["count", &solutions.to_string()]).arg(library);
            number_from(command.output().expect("the peer runs"))
        })
    }

    fn solve(&self, corpus: &Corpus, limit: u32, tdoku: Option<&Path>) -> f64 {
        let output = NamedTempFile::new().expect("a temporary file");
        let mut command = Command::new(&self.binary);
        command
            .args(["solve", &limit.to_string()])
            .args([corpus.file.path(), output.path()])
            .args(tdoku);
        let nanos = number_from(command.output().expect("the peer runs"));

        // tdoku is at its fastest when it only counts, and gives a solution just for a limit of 1.
        let gives_solutions = tdoku.is_none() || limit == 1;
        let results = fs::read(output.path()).expect("the peer's results");
        let results = results.chunks(CELLS + 1);
        corpus.check(
            limit,
            results.map(|row| (u32::from(row[0] - b'0'), gives_solutions.then_some(&row[1..]))),
        );
        corpus.per_board(nanos)
    }
}

/// The one number that a program printed.
pub fn number_from(output: std::process::Output) -> f64 {
    let number = String::from_utf8_lossy(&output.stdout).trim().parse();
    number.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}
