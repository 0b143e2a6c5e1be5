//! `solve` and `validate` through the real binary, and the library's client against real daemons.

#[path = "../common/mod.rs"]
mod common;

mod command;
mod daemons;
mod datasets;
mod formats;
mod grading;
mod library;
mod puzzles;
mod resuming;
mod security;
mod setting;
mod variants;

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use serde_json::Value;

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
        Self { stdin: child.stdin.take(), child, lines, seen: String::new() }
    }

    /// Writes to standard input, which a job that has failed no longer reads.
    fn feed(&mut self, text: &str) {
        self.stdin.as_mut().unwrap().write_all(text.as_bytes()).ok();
    }

    /// Waits for this many more lines, and gives the last.
    fn read(&mut self, count: usize) -> String {
        let next = |_| self.lines.recv_timeout(Duration::from_secs(120)).expect("another result");
        let lines = (0..count).map(next).inspect(|line| self.seen += &format!("{line}\n"));
        lines.last().unwrap()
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

/// A loopback address where nothing listens.
fn free_address() -> String {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}
