//! Jobs behind HAProxy.
#![cfg(unix)]

use std::{
    fs,
    io::{Read, Write},
    net::TcpListener,
    os::{fd::OwnedFd, unix::net::UnixStream},
    process::{Child, Command},
    time::{Duration, Instant},
};

use tempfile::TempDir;

use crate::{
    Running,
    common::{
        Daemon,
        boards::{HARD, shuffles},
    },
    file, lines, run, wait_until,
};

struct Haproxy {
    address: String,
    child: Child,
    folder: TempDir,
}

impl Haproxy {
    /// Runs a configuration that binds `fd@0`, which is a socket that listens already.
    fn start(config: &str) -> Self {
        let (folder, listener) =
            (TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
        let admin =
            format!("global\n  stats socket {}/admin level admin\n", folder.path().display());
        let config = file(&folder, "haproxy.cfg", &(admin + config));
        let address = listener.local_addr().unwrap().to_string();
        let mut command = Command::new("haproxy");
        let child = command.args(["-f", &config]).stdin(OwnedFd::from(listener)).spawn().unwrap();
        let proxy = Self { address, child, folder };
        wait_until("HAProxy is up", || proxy.ask("show info").is_some());
        proxy
    }

    fn ask(&self, command: &str) -> Option<String> {
        let mut socket = UnixStream::connect(self.folder.path().join("admin")).ok()?;
        socket.set_read_timeout(Some(crate::PATIENCE)).unwrap();
        let mut answer = String::new();
        writeln!(socket, "{command}").and_then(|()| socket.read_to_string(&mut answer)).ok()?;
        Some(answer)
    }
}

impl Drop for Haproxy {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// The shipped configuration, with the test's own ports.
fn shipped_config(daemons: &[Daemon; 2]) -> String {
    let mut config = include_str!("../../examples/deploy/haproxy.cfg").to_owned();
    let mut replace = |old: &str, new: &str| {
        assert!(config.contains(old));
        config = config.replace(old, new);
    };
    replace("127.0.0.1:50050", "fd@0");
    for (daemon, old) in
        daemons.iter().zip(["127.0.0.1:50061 port 9471", "127.0.0.1:50062 port 9472"])
    {
        let (_, port) = daemon.metrics_address.split_once(':').unwrap();
        replace(old, &format!("{} port {port}", daemon.address));
    }
    config
}

#[test]
#[ignore = "needs haproxy"]
fn a_job_through_haproxy_survives_the_loss_of_a_daemon() {
    const BOARDS: usize = 200_000;
    let folder = TempDir::new().unwrap();
    let input = folder.path().join("hard.txt");
    fs::write(&input, lines(&shuffles(HARD, BOARDS))).unwrap();
    let args = ["solve", input.to_str().unwrap()];
    let alone = run(&args, "");
    assert_eq!(alone.stdout.lines().count(), BOARDS);

    for signal in ["KILL", "TERM"] {
        let daemons = [(); 2].map(|()| Daemon::start(&["--workers=1"]));
        let proxy = Haproxy::start(&shipped_config(&daemons));
        wait_until("both checks pass", || {
            proxy.ask("show stat").unwrap().matches("L7OK").count() == 2
        });

        let mut running = Running::start(&[&args[..], &["--server", &proxy.address]].concat());
        running.read(BOARDS / 5);
        assert!(daemons.iter().all(|daemon| daemon.metric("sudokud_boards_total", &[]) > 0.0));
        daemons[0].signal(signal);
        let ended = running.end();
        assert!(ended.status == 0 && ended.stdout == alone.stdout, "SIG{signal}: {}", ended.stderr);
    }
}

#[test]
#[ignore = "needs haproxy"]
fn a_daemon_that_is_added_behind_a_tcp_balancer_gets_its_share() {
    const AGE: Duration = Duration::from_secs(3);
    let boards = lines(&shuffles(HARD, 1000));
    let jobs: [(&[&str], &str); _] = [
        (&["solve"], "sudokud_boards_total"),
        (&["generate", "--seed=1", "--count=1000000000"], "sudokud_puzzles_generated_total"),
    ];
    for (command, metric) in jobs {
        let daemons = [(); 2].map(|()| Daemon::start(&["--workers=1", "--max-connection-age=3s"]));
        let proxy = Haproxy::start(&format!(
            "defaults\n  mode tcp\n  timeout connect 1m\n  timeout client 1m\n  timeout server 1m\n\
             listen sudoku\n  bind fd@0\n  balance roundrobin\n  server old {}\n  server new {} disabled\n",
            daemons[0].address, daemons[1].address
        ));
        let mut running = Running::start(&[command, &["--server", &proxy.address]].concat());
        let (mut stdin, boards) = (running.stdin.take().unwrap(), boards.clone());
        std::thread::spawn(move || while stdin.write_all(boards.as_bytes()).is_ok() {});
        running.read(1);

        // The share is that of each age after the daemon is added.
        let done = || daemons.each_ref().map(|daemon| daemon.metric(metric, &[]));
        proxy.ask("enable server sudoku/new").unwrap();
        wait_until("the new daemon does a third of the work", || {
            let (before, start) = (done(), Instant::now());
            while start.elapsed() < AGE {
                running.read(1);
            }
            let [old, new] = [0, 1].map(|nth| done()[nth] - before[nth]);
            println!("{}: the new daemon did {:.0}%", command[0], 100.0 * new / (old + new));
            new >= (old + new) / 3.0 && new > 0.0
        });
        running.signal("TERM");
        let ended = running.end();
        assert!(ended.status == 143 && !ended.stderr.contains("resent"), "{}", ended.stderr);
    }
}
