//! Unix sockets, and their files.

use std::{
    fs,
    io::{Read, Write},
    os::unix::{
        fs::{MetadataExt, symlink},
        net::{UnixListener, UnixStream},
    },
    path::Path,
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;
use tonic::transport::Endpoint;

use crate::{
    common::{BINARY, Daemon, PATIENCE, calls::Client},
    support::*,
};

fn serve_at(path: &Path) -> Command {
    let mut command = Command::new(BINARY);
    command.args(["serve", "--metrics-listen=127.0.0.1:0"]);
    command.arg(format!("--listen=unix:{}", path.display()));
    command
}

async fn assert_serves_at(daemon: &Daemon) {
    let channel = Endpoint::from_shared(daemon.address.clone()).unwrap().connect().await;
    assert_serves(&mut Client::new(channel.unwrap())).await;
}

#[tokio::test]
async fn a_caller_is_named_by_its_user_and_its_process() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("grpc");
    let daemon = Daemon::spawn(serve_at(&path).env("RUST_LOG", "info,sudokud=debug"));
    assert_eq!(daemon.address, format!("unix:{}", path.display()));
    assert_serves_at(&daemon).await;

    until_logged(&daemon, "finished").await;
    let log = daemon.log();
    assert!(!log.contains("beyond loopback"));
    let line = log.lines().find(|line| line.contains("finished")).unwrap();
    let line: Value = serde_json::from_str(line).unwrap();
    let client = format!("unix:uid={}", fs::metadata(&path).unwrap().uid());
    assert_eq!(line["span"]["client"], client);
    assert_eq!(line["span"]["peer"], format!("{client},pid={}", std::process::id()));
}

#[tokio::test]
async fn the_socket_of_a_daemon_that_was_killed_is_replaced() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("grpc");
    drop(Daemon::spawn(&mut serve_at(&path)));
    assert!(path.exists());
    assert_serves_at(&Daemon::spawn(&mut serve_at(&path))).await;
}

#[test]
fn a_live_socket_and_any_other_file_are_left_as_they_are() {
    let folder = TempDir::new().unwrap();
    let [live, file, link, absent] =
        ["live", "file", "link", "absent/grpc"].map(|name| folder.path().join(name));
    let _listener = UnixListener::bind(&live).unwrap();
    fs::write(&file, "precious").unwrap();
    symlink("nowhere", &link).unwrap();
    for (path, words) in [
        (&*live, "in use"),
        (&file, "not a socket"),
        (&link, "not a socket"),
        (folder.path(), "not a socket"),
        (&absent, "No such file"),
        (Path::new(""), "a path must follow"),
    ] {
        assert_cannot_start(&mut serve_at(path), &["(--listen)", path.to_str().unwrap(), words]);
    }
    UnixStream::connect(&live).unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), "precious");
    assert!(link.is_symlink());
}

#[tokio::test]
async fn a_daemon_removes_its_own_socket_and_not_a_successors() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("grpc");
    assert_cannot_start(serve_at(&path).arg("--http-listen=unix:"), &["(--http-listen)"]);
    assert!(!path.exists());

    let first = Daemon::spawn(&mut serve_at(&path));
    fs::remove_file(&path).unwrap();
    let second = Daemon::spawn(&mut serve_at(&path));
    final_log(first);
    assert_serves_at(&second).await;
    final_log(second);
    assert!(!path.exists());
}

#[tokio::test]
async fn the_http_port_may_be_a_socket_and_closes_at_the_start_of_the_drain() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("http");
    let listen = format!("--http-listen=unix:{}", path.display());
    let daemon = Daemon::start(&[&listen, "--drain-timeout=1h"]);
    let mut socket = UnixStream::connect(&path).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    let mut page = String::new();
    socket.read_to_string(&mut page).unwrap();
    assert!(page.contains("<!doctype html>"), "{page}");

    let _drain = hold_the_drain(&daemon).await;
    daemon.signal("TERM");
    until_logged(&daemon, "draining").await;
    assert!(UnixStream::connect(&path).is_err());
}
