//! TLS, mutual TLS and the bearer token.

use std::{fs, io::Read, net::TcpStream, process::Command};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tempfile::TempDir;
use tonic::{
    Code, Request, Status,
    client::Grpc,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_prost::ProstCodec;

use crate::{
    common::{BINARY, Daemon, calls::Client, eventually},
    support::*,
};

const TOKEN: &str = "correct-horse-battery-staple";

/// A folder with `token`, an authority in `ca.pem`, and `NAME.pem` and `NAME.key` for `server`,
/// `client` and `stranger`. Another authority signed the last.
pub struct Secrets(TempDir, Authority);

type Authority = CertifiedIssuer<'static, KeyPair>;

impl Secrets {
    pub fn new() -> Self {
        let [ours, theirs] = [(); 2].map(|()| {
            let mut params = CertificateParams::default();
            params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
            CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
        });
        let this = Self(TempDir::new().unwrap(), ours);
        for (name, issuer) in [("server", &this.1), ("client", &this.1), ("stranger", &theirs)] {
            this.issue(name, issuer, 4000);
        }
        fs::write(this.path("ca.pem"), this.1.pem()).unwrap();
        fs::write(this.path("token"), format!("{TOKEN}\n")).unwrap();
        this
    }

    /// Replaces a key and its certificate, which then expires at the start of `year`.
    pub fn renew(&self, name: &str, year: i32) {
        self.issue(name, &self.1, year);
    }

    fn issue(&self, name: &str, issuer: &Authority, year: i32) {
        let key = KeyPair::generate().unwrap();
        let mut params =
            CertificateParams::new(["127.0.0.1".to_owned(), format!("{name}.Example")]).unwrap();
        params.distinguished_name.push(rcgen::DnType::CommonName, name);
        params.not_after = rcgen::date_time_ymd(year, 1, 1);
        let certificate = params.signed_by(&key, issuer).unwrap();
        fs::write(self.path(&format!("{name}.pem")), certificate.pem()).unwrap();
        fs::write(self.path(&format!("{name}.key")), key.serialize_pem()).unwrap();
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `sudokud` with these words as its arguments, run in the folder.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(words.split(' ')).current_dir(&self.0);
        command
    }

    pub fn channel(&self, daemon: &Daemon, identity: Option<&str>) -> Channel {
        let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(self.read("ca.pem")));
        let pems =
            identity.map(|name| ["pem", "key"].map(|kind| self.read(&format!("{name}.{kind}"))));
        let tls = pems
            .into_iter()
            .fold(tls, |tls, [pem, key]| tls.identity(Identity::from_pem(pem, key)));
        let endpoint = Endpoint::from_shared(format!("https://{}", daemon.address)).unwrap();
        endpoint.tls_config(tls).unwrap().connect_lazy()
    }
}

pub const SERVE_TLS: &str = "serve --tls-cert=server.pem --tls-key=server.key";

/// The path of every method in the contract, and of reflection.
fn guarded_paths() -> Vec<String> {
    let contract = include_str!("../../proto/sudoku/v1/sudoku.proto");
    let methods =
        contract.lines().filter_map(|line| line.trim().strip_prefix("rpc ")?.split('(').next());
    let reflection = ["v1", "v1alpha"]
        .map(|version| format!("/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"));
    let paths: Vec<_> =
        methods.map(|name| format!("/sudoku.v1.SudokuService/{name}")).chain(reflection).collect();
    assert!(paths.len() >= 8);
    paths
}

/// Sends an empty request. A method that runs answers it, or finds it invalid.
async fn reach(channel: &Channel, path: &str, authorization: Option<&str>) -> Result<(), Status> {
    let mut request = Request::new(tokio_stream::once(()));
    if let Some(value) = authorization {
        request.metadata_mut().insert("authorization", value.parse().unwrap());
    }
    let mut grpc = Grpc::new(channel.clone());
    grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
    match grpc.streaming(request, path.parse().unwrap(), ProstCodec::<(), ()>::default()).await {
        Err(status) if status.code() != Code::InvalidArgument => Err(status),
        _ => Ok(()),
    }
}

#[tokio::test]
async fn every_method_but_health_needs_the_token() {
    let secrets = Secrets::new();
    let daemon = Daemon::spawn(&mut secrets.command("serve --token-file=token"));
    let channel = daemon.channel().await;
    let wrong = [
        format!("Bearer {}", &TOKEN[1..]),
        format!("Bearer {TOKEN}s"),
        format!("Basic {TOKEN}"),
        TOKEN.into(),
        "Bearer".into(),
    ];
    for path in guarded_paths() {
        for offered in wrong.iter().map(|value| Some(value.as_str())).chain([None]) {
            assert_status(
                &reach(&channel, &path, offered).await.unwrap_err(),
                Code::Unauthenticated,
                "token",
            );
        }
        for scheme in ["Bearer", "bearer"] {
            reach(&channel, &path, Some(&format!("{scheme} {TOKEN}"))).await.expect(&path);
        }
    }
    assert_eq!(daemon.rejected("unauthenticated"), 6.0 * guarded_paths().len() as f64);

    let mut health = HealthClient::new(channel);
    health.check(HealthCheckRequest::default()).await.unwrap();
    health.watch(HealthCheckRequest::default()).await.unwrap();
}

#[tokio::test]
async fn tls_serves_every_method_and_plain_text_none() {
    let secrets = Secrets::new();
    let daemon = Daemon::spawn(&mut secrets.command(SERVE_TLS));
    let (secure, plain) = (
        secrets.channel(&daemon, None),
        Endpoint::from_shared(daemon.url()).unwrap().connect_lazy(),
    );
    for path in guarded_paths() {
        reach(&secure, &path, None).await.expect(&path);
        reach(&plain, &path, None).await.expect_err(&path);
    }
    assert_serves(&mut Client::new(secure)).await;
    until_logged(&daemon, "TLS handshake failed").await;
}

#[tokio::test]
async fn every_method_needs_a_client_certificate_from_the_authority() {
    let secrets = Secrets::new();
    let daemon =
        Daemon::spawn(&mut secrets.command(&format!("{SERVE_TLS} --tls-client-ca=ca.pem")));
    for path in guarded_paths() {
        for identity in [None, Some("stranger")] {
            reach(&secrets.channel(&daemon, identity), &path, None).await.expect_err(&path);
        }
    }
    assert_eq!(daemon.metric("grpc_server_started_total", &[]), 0.0);
    let refusals = 2.0 * guarded_paths().len() as f64;
    eventually("all are counted", || daemon.rejected("tls_handshake") >= refusals).await;

    let channel = secrets.channel(&daemon, Some("client"));
    for path in guarded_paths() {
        reach(&channel, &path, None).await.expect(&path);
    }
    assert_serves(&mut Client::new(channel)).await;
}

#[tokio::test]
async fn a_handshake_that_never_starts_holds_up_no_other_and_times_out() {
    let secrets = Secrets::new();
    let serve = |time| {
        Daemon::spawn(&mut secrets.command(&format!("{SERVE_TLS} --handshake-timeout={time}")))
    };
    let [patient, hasty] = ["1h", "50ms"].map(serve);
    let [_waiting, mut dropped] =
        [&patient, &hasty].map(|daemon| TcpStream::connect(&daemon.address).unwrap());
    assert_serves(&mut Client::new(secrets.channel(&patient, None))).await;
    assert_eq!(dropped.read(&mut [0]).unwrap(), 0);
    until_logged(&hasty, "timed out (--handshake-timeout)").await;
}

#[tokio::test]
async fn the_most_detailed_log_holds_no_secret() {
    let secrets = Secrets::new();
    let mut command =
        secrets.command(&format!("{SERVE_TLS} --tls-client-ca=ca.pem --token-file=token"));
    let mut daemon = Daemon::spawn(command.env("RUST_LOG", "trace"));
    let status = format!(
        "status --server=https://{} --tls-ca=ca.pem --tls-cert=client.pem --tls-key=client.key",
        daemon.address
    );
    assert!(
        success(secrets.command(&format!("{status} --token-file=token")).output())
            .contains("workers")
    );
    fs::write(secrets.path("typo"), format!("{TOKEN}!")).unwrap();
    let refused = secrets.command(&format!("{status} --token-file=typo")).output().unwrap();
    assert_one_line_failure(refused, &["token is wrong"]);

    daemon.signal("TERM");
    daemon.wait();
    let log = daemon.log();
    assert!(log.contains("TRACE") && log.contains("Unauthenticated"));
    assert!(!log.contains(TOKEN));
    assert!(secrets.read("server.key").lines().all(|line| !log.contains(line)));
}

#[test]
fn listening_beyond_loopback_without_protection_is_warned_of() {
    let secrets = Secrets::new();
    let warns = |command: &str, host: &str| {
        let daemon = Daemon::spawn(secrets.command(command).arg(format!("--listen={host}:0")));
        daemon.log().contains("beyond loopback")
    };
    assert!(warns("serve", "0.0.0.0"));
    assert!(!warns("serve", "127.0.0.1"));
    assert!(!warns("serve --token-file=token", "0.0.0.0"));
    assert!(!warns(SERVE_TLS, "0.0.0.0"));
}
