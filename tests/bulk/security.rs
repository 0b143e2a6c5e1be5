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

#[test]
fn each_common_mistake_in_connecting_says_what_to_change() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        path.display().to_string()
    };
    // `openssl req -x509` makes such a certificate.
    let mut params = rcgen::CertificateParams::new(["127.0.0.1".into()]).unwrap();
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let key = rcgen::KeyPair::generate().unwrap();
    let own = file("own.pem", &params.self_signed(&key).unwrap().pem());
    let key = file("own.key", &key.serialize_pem());
    let old = file("old.pem", include_str!("../fixtures/version_1.pem"));
    let (plain, secure) =
        (Daemon::start(&[]), Daemon::start(&["--tls-cert", &own, "--tls-key", &key]));
    let https = format!("https://{}", plain.address);

    let cases: [(&[&str], &str); _] = [
        (&[&secure.address, "--tls-ca", &own], "basicConstraints=CA:FALSE"),
        (
            &[&secure.address, "--tls-ca", &own, "--tls-cert", &old, "--tls-key", &key],
            "subjectAltName",
        ),
        (&[&secure.address], "does not speak plain gRPC: check the port, or write https://"),
        (&[&https, "--tls-ca", &own], "does not speak TLS: write http://"),
        (&[&plain.metrics_address], "metrics port: gRPC is at the address of its --listen"),
        (&[&plain.address, "--client", "a\nb"], "printable ASCII"),
    ];
    for command in ["solve", "validate", "generate", "status"] {
        for (flags, words) in cases {
            run(&[&[command, "--server"], flags].concat(), EASY).assert_failed(words);
        }
    }
}
