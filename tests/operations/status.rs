//! `sudokud status`.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
    process::{Command, Stdio},
};

use crate::{
    common::{
        BINARY, Daemon,
        boards::EASY,
        calls::{batch, messages},
    },
    support::*,
};

fn status(server: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.args(["status", "--server", server]);
    command
}

#[tokio::test]
async fn the_summary_has_the_totals_and_the_limits() {
    let daemon = Daemon::start(&["--workers=3", "--max-streams=1234"]);
    batch(&mut daemon.client().await, vec![messages(&[EASY; 1500]), messages(&["nonsense"])]).await;
    let summary = success(status(&daemon.url()).output());
    let words = summary.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        env!("CARGO_PKG_VERSION"),
        "of 3 busy",
        "1,501 answered, 1,500 unique, 1 malformed",
        "p99 1,",
        "streams 1,234",
    ] {
        assert!(words.contains(expected), "{summary}");
    }
    assert!(!summary.contains('\x1b'));
}

#[test]
fn a_daemon_that_is_not_there_is_one_line_with_or_without_watch() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for flags in [&[][..], &["--watch"]] {
        assert_one_line_failure(status(&address).args(flags).output().unwrap(), &[&address]);
    }
}

#[tokio::test]
async fn into_a_pipe_watch_writes_rows_through_a_restart_until_nobody_reads() {
    let first = Daemon::start(&[]);
    let mut command = status(&first.url());
    let mut watcher = command
        .args(["--watch", "--interval=20ms"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut rows = BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut errors = BufReader::new(watcher.stderr.take().unwrap()).lines().map(Result::unwrap);
    let heading = rows.next().unwrap();
    let column = heading.split_whitespace().position(|name| name == "total").unwrap();
    let mut reaches = |total: &str| {
        rows.by_ref().take(1500).any(|row| row.split_whitespace().nth(column) == Some(total))
    };

    batch(&mut first.client().await, vec![messages(&[EASY; 70])]).await;
    assert!(reaches("70"));
    let address = first.address.clone();
    drop(first);
    assert!(errors.next().unwrap().ends_with("retrying"));
    let second = Daemon::start(&["--listen", &address]);
    batch(&mut second.client().await, vec![messages(&[EASY; 5])]).await;
    assert!(reaches("5"));

    drop(rows);
    assert!(watcher.wait().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs script, from util-linux"]
fn on_a_terminal_watch_draws_a_screen_and_leaves_it_at_ctrl_c() {
    use std::io::{Read, Write};

    let daemon = Daemon::start(&[]);
    let watch = format!("exec '{BINARY}' status --watch --server {}", daemon.url());
    let mut command = Command::new("script");
    command.args(["-qec", &watch, "/dev/null"]).env("TERM", "xterm");
    let mut terminal = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut screen = BufReader::new(terminal.stdout.take().unwrap());
    let mut text = String::new();
    while !text.contains("Recursions") {
        assert_ne!(screen.read_line(&mut text).unwrap(), 0, "{text}");
    }
    terminal.stdin.as_mut().unwrap().write_all(b"\x03").unwrap();
    screen.read_to_string(&mut text).unwrap();
    assert!(terminal.wait().unwrap().success());
    assert!(text.starts_with("\x1b[?1049h") && text.ends_with("\x1b[?1049l"), "{text:?}");
}
