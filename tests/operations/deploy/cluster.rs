//! A Kubernetes API server and its etcd, on loopback. There is no node, so no pod runs.

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
    process::{Child, Command, Output, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpSocket;

use crate::support::success;

const TOKEN: &str = "for-this-test-only";

/// Stopped when dropped.
pub struct Cluster {
    servers: Vec<Child>,
    folder: TempDir,
    port: TcpSocket,
}

/// Holds a free port on loopback for a server that cannot pick one and say which. The socket never
/// listens, so the server can share the port, and nothing else is given it.
pub fn held_port() -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    socket
}

impl Cluster {
    pub async fn start() -> Self {
        let port = held_port();
        let mut this = Self { servers: Vec::new(), folder: TempDir::new().unwrap(), port };
        let address = this.port.local_addr().unwrap();

        let config = json!({
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "users": [{"name": "test", "user": {"token": TOKEN}}],
            "clusters": [{"name": "test", "cluster": {
                "server": format!("https://{address}"),
                "certificate-authority": this.path("apiserver.crt"),
            }}],
        });
        fs::write(this.kubeconfig(), config.to_string()).unwrap();
        fs::write(this.path("tokens"), format!("{TOKEN},test,test,system:masters\n")).unwrap();
        let key = rcgen::KeyPair::generate().unwrap();
        fs::write(this.path("key"), key.serialize_pem()).unwrap();
        fs::write(this.path("key.pub"), key.public_key_pem()).unwrap();

        // etcd wants a port even in the name of a Unix socket.
        this.spawn(
            "etcd --data-dir=data --listen-client-urls=unix://client:0 \
             --advertise-client-urls=unix://client:0 --listen-peer-urls=unix://peer:0 \
             --initial-advertise-peer-urls=unix://peer:0 --initial-cluster=default=unix://peer:0",
        );
        this.spawn(&format!(
            "kube-apiserver --etcd-servers=unix://client:0 --cert-dir=. --bind-address=127.0.0.1 \
             --secure-port={} --permit-address-sharing --advertise-address=127.0.0.1 \
             --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 \
             --token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer=test \
             --service-account-key-file=key.pub --service-account-signing-key-file=key",
            address.port()
        ));
        this.wait_until_ready().await;
        this
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.path("kubeconfig")
    }

    fn spawn(&mut self, line: &str) {
        let (program, arguments) = line.split_once(' ').unwrap();
        let log = File::options().create(true).append(true).open(self.path("log")).unwrap();
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(&self.folder).stderr(log);
        self.servers.push(command.spawn().expect("etcd and kube-apiserver are installed"));
    }

    async fn wait_until_ready(&mut self) {
        let start = Instant::now();
        while !self.try_kubectl(&["get", "--raw=/readyz"], "").status.success() {
            let are_alive = self.servers.iter_mut().all(|it| it.try_wait().unwrap().is_none());
            let log = fs::read_to_string(self.path("log")).unwrap();
            assert!(are_alive && start.elapsed() < Duration::from_secs(180), "{log}");
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }

    /// Runs kubectl, with `input` on its standard input.
    pub fn try_kubectl(&self, arguments: &[&str], input: &str) -> Output {
        let mut command = Command::new("kubectl");
        command.arg("--kubeconfig").arg(self.kubeconfig());
        command.arg("--cache-dir").arg(self.path("cache"));
        command.args(["--request-timeout=60s", "--warnings-as-errors"]).args(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("kubectl is installed");
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str], input: &str) -> String {
        success(Ok(self.try_kubectl(arguments, input)))
    }

    /// An object as the server holds it, with its defaults filled in.
    #[track_caller]
    pub fn get(&self, name: &str) -> Value {
        serde_json::from_str(&self.kubectl(&["get", "--output=json", name], "")).unwrap()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for server in &mut self.servers {
            let _ = server.kill();
            let _ = server.wait();
        }
    }
}
