//! A daemon that cannot start says why in one line.

use std::{fs, net::TcpListener};

use crate::{
    security::{SERVE_TLS, Secrets},
    support::*,
};

#[test]
fn each_mistake_is_one_line_that_names_it() {
    let secrets = Secrets::new();
    fs::write(secrets.path("empty"), "\n").unwrap();
    fs::write(secrets.path("v1.pem"), include_str!("../fixtures/version_1.pem")).unwrap();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    let cases: [(&str, &[&str]); _] = [
        (&format!("serve --listen={taken}"), &["(--listen)", &taken, "in use"]),
        (&format!("serve --metrics-listen={taken}"), &["(--metrics-listen)", &taken, "in use"]),
        (&format!("serve --http-listen={taken}"), &["(--http-listen)", &taken, "in use"]),
        ("serve --http-allow-origin=*", &["--http-allow-origin", "SCHEME://HOST"]),
        ("serve --listen=50051", &["cannot listen on 50051 (--listen)"]),
        ("serve --wokers=2", &["--wokers", "--workers"]),
        ("serve --workers=0", &["--workers", "1..=4096"]),
        ("serve --stall-timeout=5", &["--stall-timeout", "unit"]),
        ("serve --drain-timeout=0s", &["--drain-timeout", "1ms"]),
        ("serve --max-connection-age=0s", &["--max-connection-age", "1ms"]),
        ("serve --shutdown-delay=5", &["--shutdown-delay", "unit"]),
        ("serve --instruction-set=mmx", &["--instruction-set", "mmx"]),
        ("serve --log-format=xml", &["--log-format", "json"]),
        ("serve --tls-cert=server.pem", &["--tls-key"]),
        ("serve --tls-client-ca=ca.pem", &["--tls-cert"]),
        ("serve --tls-cert=absent --tls-key=server.key", &["absent (--tls-cert)", "No such file"]),
        ("serve --tls-cert=token --tls-key=server.key", &["token (--tls-cert)", "no certificate"]),
        ("serve --tls-cert=server.pem --tls-key=ca.pem", &["ca.pem (--tls-key)", "no private key"]),
        ("serve --tls-cert=server.pem --tls-key=client.key", &["does not go with --tls-key"]),
        (&format!("{SERVE_TLS} --tls-client-ca=empty"), &["empty (--tls-client-ca)"]),
        (
            "serve --tls-cert=v1.pem --tls-key=server.key",
            &["v1.pem (--tls-cert)", "subjectAltName"],
        ),
        ("serve --max-memory=512", &["--max-memory", "32MiB"]),
        ("serve --max-memory=8MiB", &["--max-memory", "32MiB"]),
        ("serve --clients-file=absent", &["absent (--clients-file)"]),
        ("serve --token-file=absent", &["absent (--token-file)"]),
        ("serve --token-file=empty", &["empty (--token-file)", "one token"]),
    ];
    for (arguments, words) in cases {
        assert_cannot_start(&mut secrets.command(arguments), words);
    }
}

#[test]
fn every_flag_has_a_variable_and_a_place_in_the_manual() {
    let help = success(Secrets::new().command("serve --help").output());
    let flags = help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split_once(" <"));
    let flags: Vec<_> = flags.map(|(flag, _)| flag).collect();
    assert!(flags.len() >= 20, "{help}");
    for flag in flags {
        assert!(
            help.contains(&format!("SUDOKUD_{}=", flag.to_uppercase().replace('-', "_"))),
            "{flag}"
        );
        assert!(
            include_str!("../../docs/operations.md").contains(&format!("| `--{flag}` |")),
            "{flag}"
        );
    }
}
