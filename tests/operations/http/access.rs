//! Who may use the HTTP port: tokens, certificates, origins and host names.

use std::{fs, sync::Arc};

use tokio_rustls::rustls::{
    ClientConfig, ClientConnection, RootCertStore, StreamOwned,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

use super::*;
use crate::{
    common::raw::framed_bytes,
    security::{SERVE_TLS, Secrets},
    support::*,
};

#[test]
fn a_call_needs_its_token_and_counts_for_that_client() {
    let secrets = Secrets::new();
    let clients = "[[client]]\nname = \"shop\"\ntokens = [\"sesame\"]";
    fs::write(secrets.path("clients"), clients).unwrap();
    let daemon = Daemon::spawn(secrets.command("serve --clients-file=clients").arg(LISTEN));

    let answer = call(&daemon, "Solve", &[], &easy());
    answer.assert_error(401, "unauthenticated", "needs a token");
    assert_eq!(answer.header("www-authenticate"), Some("Bearer"));
    let answer = call(&daemon, "GetStatus", &["authorization: Bearer barley"], &json!({}));
    answer.assert_error(401, "unauthenticated", "is wrong");
    let answer = Socket::open(&daemon).post("Generate", &[GRPC_WEB], framed_bytes(b"")).answer();
    assert!(answer.messages().len() == 1 && answer.text().contains("grpc-status:16\r\n"));
    assert_eq!(daemon.rejected("unauthenticated"), 3.0);

    assert_eq!(call(&daemon, "Solve", &["authorization: Bearer sesame"], &easy()).status, 200);
    assert_eq!(daemon.metric("sudokud_client_boards_total", &["client=\"shop\""]), 1.0);
    // The console must load before it can ask for the token.
    let page = Socket::open(&daemon).head("GET", "/", &[]).answer();
    assert!(page.text().starts_with("<!doctype html>"));
    assert!(page.header("content-security-policy").unwrap().contains("default-src 'self'"));
}

#[tokio::test]
async fn the_port_has_the_daemons_tls_and_asks_for_a_certificate() {
    let secrets = Secrets::new();
    let command = format!("{SERVE_TLS} --tls-client-ca=ca.pem {LISTEN}");
    let daemon = Daemon::spawn(&mut secrets.command(&command));
    let certificate = |name: &str| CertificateDer::from_pem_file(secrets.path(name)).unwrap();
    let open = |name: &str| {
        let mut roots = RootCertStore::empty();
        roots.add(certificate("ca.pem")).unwrap();
        let key = PrivateKeyDer::from_pem_file(secrets.path(&format!("{name}.key"))).unwrap();
        #[allow(deprecated, reason = "ring is the only provider here")]
        let config = ClientConfig::builder().with_root_certificates(roots);
        let chain = vec![certificate(&format!("{name}.pem"))];
        let mut config = config.with_client_auth_cert(chain, key).unwrap();
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        let tls = ClientConnection::new(Arc::new(config), "127.0.0.1".try_into().unwrap());
        StreamOwned::new(tls.unwrap(), connect(&daemon))
    };

    let mut known = open("client");
    let answer = Socket::over(&mut known).post("Solve", &[JSON], easy().to_string()).answer();
    assert_eq!((answer.status, known.conn.alpn_protocol()), (200, Some(&b"http/1.1"[..])));
    assert!(open("stranger").read(&mut [0]).is_err());
    connect(&daemon).write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    eventually("both are refused", || daemon.rejected("tls_handshake") == 2.0).await;
}

#[tokio::test]
async fn a_page_may_call_only_from_the_daemons_origin_or_a_listed_one() {
    let daemon = start(&["--http-allow-origin=https://App.example/,http://localhost:3000"]);
    let from = |origin: &str| {
        let headers = [&*format!("origin: {origin}"), "host: localhost:8080"];
        let asking = [&headers[..], &["access-control-request-headers: authorization"]].concat();
        let preflight = Socket::open(&daemon).head("OPTIONS", "Solve", &asking).answer();
        [preflight, call(&daemon, "Solve", &headers, &easy())]
    };
    let foreign = ["https://app.example.net", "http://app.example", "http://localhost:81", "null"];
    for answer in foreign.into_iter().flat_map(from) {
        answer.assert_error(403, "permission_denied", "--http-allow-origin");
        assert_eq!(answer.header("access-control-allow-origin"), None);
    }
    assert_eq!(daemon.rejected("origin"), 8.0);
    assert_eq!(daemon.metric("grpc_server_started_total", &[]), 0.0);
    until_logged(&daemon, "app.example.net").await;

    for origin in ["https://app.example", "http://localhost:3000", "http://localhost:8080"] {
        let [preflight, answer] = from(origin);
        assert_eq!((preflight.status, answer.status), (204, 200));
        assert_eq!(preflight.header("access-control-allow-headers"), Some("authorization"));
        let asked = "origin, access-control-request-method, access-control-request-headers";
        assert_eq!(
            [preflight.header("vary"), answer.header("vary")],
            [Some(asked), Some("origin")]
        );
        for answer in [preflight, answer] {
            assert_eq!(answer.header("access-control-allow-origin"), Some(origin));
        }
    }
}

#[test]
fn a_loopback_listener_refuses_foreign_names() {
    let daemon = start(&["--http-allow-origin=https://proxy.example"]);
    for name in ["rebound.example", "localhost.example:80", "127.0.0.1.example", "a b"] {
        let headers = [&*format!("host: {name}"), &format!("origin: http://{name}")];
        call(&daemon, "Solve", &headers, &easy()).assert_error(403, "permission_denied", name);
        assert_eq!(Socket::open(&daemon).head("GET", "/", &headers[..1]).answer().status, 403);
    }
    assert_eq!(daemon.rejected("host"), 8.0);
    for name in ["LOCALHOST", "127.0.0.1:8080", "[::1]:8080", "proxy.example"] {
        assert_eq!(call(&daemon, "Solve", &[&format!("host: {name}")], &easy()).status, 200);
    }
}
