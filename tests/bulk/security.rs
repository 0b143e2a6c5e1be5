//! The client's flags for TLS, mutual TLS and a token.

use std::fs;

use crate::{
    common::{Daemon, boards::EASY},
    run,
};

#[test]
fn a_daemon_that_wants_tls_a_certificate_and_a_token_needs_all_three() {
    let folder = tempfile::tempdir().unwrap();
    let flag = |name: &str, file: &str, text: &str| {
        let path = folder.path().join(file);
        fs::write(&path, text).unwrap();
        format!("--{name}={}", path.display())
    };
    let [server, client] = ["127.0.0.1", "client"]
        .map(|name| rcgen::generate_simple_self_signed([name.into()]).unwrap());
    let token = flag("token-file", "token", "open-sesame\n");
    let daemon = Daemon::start(&[
        &flag("tls-cert", "server.pem", &server.cert.pem()),
        &flag("tls-key", "server.key", &server.signing_key.serialize_pem()),
        &flag("tls-client-ca", "clients.pem", &client.cert.pem()),
        &token,
    ]);
    let ca = flag("tls-ca", "ca.pem", &server.cert.pem());
    let cert = flag("tls-cert", "client.pem", &client.cert.pem());
    let key = flag("tls-key", "client.key", &client.signing_key.serialize_pem());
    let wrong_token = flag("token-file", "wrong", "guess");
    let wrong_ca = flag("tls-ca", "wrong.pem", &client.cert.pem());

    for command in ["solve", "validate"] {
        let with =
            |flags: &[&str]| run(&[&[command, "--server", &daemon.address], flags].concat(), EASY);
        assert_eq!(with(&[&ca, &cert, &key, &token]).status, 0);
        with(&[&ca, &cert, &key]).assert_failed("Unauthenticated");
        with(&[&ca, &cert, &key, &wrong_token]).assert_failed("Unauthenticated");
        with(&[&wrong_ca, &cert, &key, &token]).assert_failed("certificate");
        with(&[&ca, &token]).assert_failed(&daemon.address);
        with(&[&token]).assert_failed(&daemon.address);
        with(&[&flag("tls-ca", "empty.pem", "")]).assert_failed("empty.pem: no certificate");
    }
    run(&["solve", &token], EASY).assert_failed("add --server");
}
