//! Daemons behind HAProxy in TCP mode, which moves connections and knows nothing of calls.

use std::{
    fs,
    io::{Read, Write},
    net::TcpListener,
    os::{fd::OwnedFd, unix::net::UnixStream},
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;

use crate::{
    common::{Daemon, PATIENCE, eventually},
    python::script,
    support::*,
};

/// Killed when dropped.
struct Balancer {
    child: Child,
    address: String,
    folder: TempDir,
}

impl Balancer {
    /// Each daemon is known by its position, and is out of use until it is enabled.
    async fn start(daemons: &[Daemon]) -> Self {
        let folder = TempDir::new().unwrap();
        let control = folder.path().join("control");
        let mut config = format!(
            "global\n maxconn 100\n stats socket {} level admin\n\
             listen daemons\n mode tcp\n bind fd@0\n option httpchk GET /readyz\n\
             timeout connect 30s\n timeout check 30s\n timeout client 1h\n timeout server 1h\n\
             default-server check inter 1s fall 2 fastinter 100ms disabled\n",
            control.display()
        );
        for (name, daemon) in daemons.iter().enumerate() {
            let (_, checked) = daemon.metrics_address.rsplit_once(':').unwrap();
            config += &format!("server {name} {} port {checked}\n", daemon.address);
        }
        fs::write(folder.path().join("config"), config).unwrap();
        // HAProxy cannot tell which port it has picked, so it gets one that is already open.
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let mut command = Command::new("haproxy");
        command.args(["-f", "config"]).current_dir(&folder).stdin(OwnedFd::from(listener));
        let this = Self { child: command.spawn().expect("HAProxy is installed"), address, folder };
        eventually("HAProxy runs", || UnixStream::connect(&control).is_ok()).await;
        this
    }

    fn tell(&self, command: &str) -> String {
        let mut socket = UnixStream::connect(self.folder.path().join("control")).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.write_all(format!("{command}\n").as_bytes()).unwrap();
        let mut answer = String::new();
        socket.read_to_string(&mut answer).unwrap();
        answer
    }

    fn is_down(&self, name: usize) -> bool {
        let row = format!("daemons,{name},");
        self.tell("show stat").lines().any(|line| line.starts_with(&row) && line.contains(",DOWN,"))
    }
}

impl Drop for Balancer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[tokio::test]
#[ignore = "needs HAProxy, and Python with clients/python installed"]
async fn replacing_each_daemon_in_turn_fails_no_call_of_a_stock_client() {
    let flags = ["--workers=1", "--max-connection-age=300ms", "--shutdown-delay=1h"];
    let mut daemons = [(); 4].map(|()| Daemon::start(&flags));
    let balancer = Balancer::start(&daemons).await;
    balancer.tell("enable server daemons/0; enable server daemons/1");
    let (mut client, _folder) = script("tests/operations/grpcio/failover.py", "");
    client.arg(&balancer.address).stdin(Stdio::piped()).stdout(Stdio::piped());
    let client = client.spawn().unwrap();
    // The client has one connection at a time, so only their age takes it to another daemon.
    let until_called = async |daemon: &Daemon| {
        eventually("the daemon is called", || daemon.handled("Solve", "OK") > 200.0).await;
    };

    for (old, new) in [(0, 2), (1, 3)] {
        until_called(&daemons[old]).await;
        daemons[old].signal("TERM");
        eventually("HAProxy sees that it is not ready", || balancer.is_down(old)).await;
        balancer.tell(&format!("disable server daemons/{old}"));
        // The delay has done its job.
        daemons[old].signal("TERM");
        assert!(daemons[old].wait().success());
        balancer.tell(&format!("enable server daemons/{new}"));
        until_called(&daemons[new]).await;
    }
    assert!(success(client.wait_with_output()).trim().parse::<u32>().unwrap() > 800);
}
