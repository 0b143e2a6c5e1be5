//! The commands through the real binary, and the library's client against real daemons.

#[path = "../common/mod.rs"]
mod common;

mod addresses;
mod command;
mod daemons;
mod datasets;
mod every_command;
mod formats;
mod grading;
mod haproxy;
mod imports;
mod library;
mod proxies;
mod puzzles;
mod resuming;
mod security;
mod setting;
mod variants;

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

/// Whatever takes longer than this has hung, however busy the machine is.
const PATIENCE: Duration = Duration::from_secs(120);

/// Waits for something that is bound to happen.
#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(2));
    }
}

/// Fails the test if `future` hangs.
async fn in_time<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("an end to the wait")
}

fn send_signal(name: &str, pid: u32) {
    let kill = format!("kill -{name} {pid}");
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// Kills a child that hangs, which ends every read and write of its pipes. Drop it once the child
/// has ended.
fn watchdog(child: &Child) -> Sender<()> {
    let ((leash, dropped), pid) = (mpsc::channel(), child.id());
    thread::spawn(move || {
        if dropped.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            send_signal("KILL", pid);
        }
    });
    leash
}

/// A run of the binary that has ended.
#[derive(Debug)]
struct Ended {
    /// -1 if a signal ended it.
    status: i32,
    stdout: String,
    stderr: String,
}

impl Ended {
    fn records(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One field of each line of `jsonl`.
    fn column(&self, field: &str) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        self.records().iter().map(|record| text(&record[field])).collect()
    }

    #[track_caller]
    fn assert_failed(&self, cause: &str) {
        assert!(self.status == 2 && self.stderr.contains(cause), "{self:?}");
    }
}

/// A run of the binary that is fed and read as it goes. It is killed when dropped.
struct Running {
    child: Child,
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
    seen: String,
    _watchdog: Sender<()>,
}

impl Running {
    fn start(args: &[&str]) -> Self {
        Self::of(piped(args))
    }

    fn of(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|l| sender.send(l))
        });
        Self {
            stdin: child.stdin.take(),
            _watchdog: watchdog(&child),
            child,
            lines,
            seen: String::new(),
        }
    }

    /// Writes to standard input, which a job that has failed no longer reads.
    fn feed(&mut self, text: &str) {
        self.stdin.as_mut().unwrap().write_all(text.as_bytes()).ok();
    }

    /// Waits for this many more lines, and gives the last.
    fn read(&mut self, count: usize) -> String {
        let next = |_| self.lines.recv().expect("another result");
        let lines = (0..count).map(next).inspect(|line| self.seen += &format!("{line}\n"));
        lines.last().unwrap()
    }

    fn signal(&self, name: &str) {
        send_signal(name, self.child.id());
    }

    fn end(mut self) -> Ended {
        self.stdin = None;
        let mut stderr = String::new();
        self.child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        let stdout = self.lines.iter().fold(self.seen.clone(), |all, line| all + &line + "\n");
        Ended { status: self.child.wait().unwrap().code().unwrap_or(-1), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn piped(args: &[&str]) -> Command {
    let mut command = Command::new(common::BINARY);
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(args: &[&str], input: &str) -> Ended {
    let mut running = Running::start(args);
    running.feed(input);
    running.end()
}

fn lines(boards: &[impl AsRef<str>]) -> String {
    boards.iter().flat_map(|board| [board.as_ref(), "\n"]).collect()
}

/// Writes a file, and gives its path.
fn file(folder: &TempDir, name: &str, text: &str) -> String {
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    path.display().to_string()
}
