//! Who a call is from, and how that changes on SIGHUP.

use std::{
    fs,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use serde_json::Value;
use sudokud::proto::SolveOptions;
use tonic::{Code, Request, Status, transport::Channel};

use crate::{
    common::{Daemon, boards::EASY, calls::Client, eventually},
    security::{SERVE_TLS, Secrets},
    support::*,
};

const CLIENTS: &str = r#"
[[client]]
name = "billing"
tokens = ["old", "new"]
weight = 3

[[client]]
name = "reports"
certificate = "client"

[[client]]
name = "nightly"
"#;

async fn solve_as(channel: Channel, token: &str, name: &str) -> Result<(), Status> {
    let mut request = Request::new(solve_request(EASY, SolveOptions::default()));
    let authorization = format!("Bearer {token}");
    for (key, value, given) in
        [("authorization", &*authorization, token), ("sudokud-client", name, name)]
    {
        if !given.is_empty() {
            request.metadata_mut().insert(key, value.parse().unwrap());
        }
    }
    Client::new(channel).solve(request).await.map(drop)
}

/// Sends SIGHUP, and waits for one more line of the log that has `words`.
async fn reload(daemon: &Daemon, words: &str) {
    let before = daemon.log().matches(words).count();
    daemon.signal("HUP");
    eventually(words, || daemon.log().matches(words).count() > before).await;
}

#[tokio::test]
async fn a_client_is_known_by_its_token_its_certificate_its_word_or_its_address() {
    let secrets = Secrets::new();
    fs::write(secrets.path("clients.toml"), CLIENTS).unwrap();
    fs::write(secrets.path("common"), "common").unwrap();
    let flags = "--tls-client-ca=ca.pem --clients-file=clients.toml --token-file=common";
    let mut command = secrets.command(&format!("{SERVE_TLS} {flags}"));
    let daemon = Daemon::spawn(command.env("RUST_LOG", "info,sudokud=debug"));
    let cases = [
        ("client", "old", "nightly", "billing"),
        ("server", "new", "", "billing"),
        ("client", "common", "nightly", "reports"),
        ("server", "common", "nightly", "nightly"),
        ("server", "common", "visitor \"1\"", "visitor \"1\""),
        ("server", "common", "billing", "127.0.0.1"),
        ("server", "common", "reports", "127.0.0.1"),
        ("server", "common", "", "127.0.0.1"),
    ];
    for (calls, (certificate, token, name, client)) in (1..).zip(cases) {
        solve_as(secrets.channel(&daemon, Some(certificate)), token, name).await.unwrap();
        eventually("the call is logged", || daemon.log().matches("finished").count() == calls)
            .await;
        let log = daemon.log();
        let line: Value =
            serde_json::from_str(log.lines().rfind(|line| line.contains("finished")).unwrap())
                .unwrap();
        assert_eq!(line["span"]["client"], client);
    }
    solve_as(secrets.channel(&daemon, Some("client")), "wrong", "").await.unwrap_err();

    let of = |metric, client| daemon.metric(metric, &[&format!("client=\"{client}\"")]);
    let labels = ["billing", "reports", "nightly", "other"];
    assert_eq!(
        labels.map(|client| of("sudokud_client_boards_total", client)),
        [2.0, 1.0, 1.0, 4.0]
    );
    assert_eq!(
        labels.map(|client| of("sudokud_client_rejected_total", client)),
        [0.0, 0.0, 0.0, 1.0]
    );
    let are_all_busy =
        || labels.iter().all(|client| of("sudokud_client_busy_seconds_total", client) > 0.0);
    eventually("each has had time", are_all_busy).await;
    assert!(!daemon.get("/metrics").contains("visitor"), "a caller chooses no label");

    let status = format!(
        "status --server=https://{} --tls-ca=ca.pem --tls-cert=server.pem --tls-key=server.key \
         --token-file=common --client=watcher",
        daemon.address
    );
    let json: Value =
        serde_json::from_str(&success(secrets.command(&status).arg("--format=json").output()))
            .unwrap();
    let client = |name| {
        json["clients"].as_array().unwrap().iter().find(|client| client["name"] == name).unwrap()
    };
    assert_eq!(
        [&client("billing")["weight"], &client("billing")["boards"], &client("watcher")["boards"]],
        [3, 2, 0]
    );
    assert_eq!(json["totals"]["unique"], 8);
    assert!(success(secrets.command(&status).output()).contains("\n  nightly "));
}

#[tokio::test]
async fn tokens_in_the_file_shut_out_all_but_their_holders_and_the_certificates_that_it_names() {
    let secrets = Secrets::new();
    fs::write(secrets.path("clients.toml"), CLIENTS).unwrap();
    let flags = "--tls-client-ca=ca.pem --clients-file=clients.toml";
    let daemon = Daemon::spawn(&mut secrets.command(&format!("{SERVE_TLS} {flags}")));
    let call = |certificate, token| {
        solve_as(secrets.channel(&daemon, Some(certificate)), token, "nightly")
    };
    for (certificate, token) in [("client", ""), ("server", "new")] {
        call(certificate, token).await.unwrap();
    }
    for (certificate, token) in [("server", ""), ("client", "wrong")] {
        assert_eq!(call(certificate, token).await.unwrap_err().code(), Code::Unauthenticated);
    }
}

#[tokio::test]
async fn a_certificates_dns_name_matches_in_any_case_and_its_common_name_only_exactly() {
    let secrets = Secrets::new();
    let cases = [
        ("client.EXAMPLE", "nobody", "first"),
        ("client.example", "client.Example", "second"),
        ("CLIENT", "nobody", "other"),
    ];
    for (first, second, expected) in cases {
        let list = format!(
            "[[client]]\nname = 'first'\ncertificate = '{first}'\n\
             [[client]]\nname = 'second'\ncertificate = '{second}'"
        );
        fs::write(secrets.path("clients.toml"), list).unwrap();
        let flags = "--tls-client-ca=ca.pem --clients-file=clients.toml";
        let daemon = Daemon::spawn(&mut secrets.command(&format!("{SERVE_TLS} {flags}")));
        solve_as(secrets.channel(&daemon, Some("client")), "", "").await.unwrap();
        let label = format!("client=\"{expected}\"");
        assert_eq!(daemon.metric("sudokud_client_boards_total", &[&label]), 1.0, "{first}");
    }
}

#[tokio::test]
async fn a_token_and_a_certificate_are_rotated_under_load_with_no_failed_call() {
    let secrets = Arc::new(Secrets::new());
    let list = |tokens| {
        fs::write(
            secrets.path("clients.toml"),
            format!("[[client]]\nname = 'a'\ntokens = {tokens}"),
        )
        .unwrap()
    };
    list("['old']");
    let daemon = Arc::new(Daemon::spawn(
        &mut secrets.command(&format!("{SERVE_TLS} --clients-file=clients.toml")),
    ));
    let expiry = || daemon.metric("sudokud_tls_certificate_expiry_seconds", &[]);

    // One caller keeps its connection, and the other makes a new one for each call.
    let token = Arc::new(Mutex::new("old"));
    let callers = [true, false].map(|keeps| {
        let (secrets, daemon, token) = (secrets.clone(), daemon.clone(), token.clone());
        let (kept, calls) = (secrets.channel(&daemon, None), Arc::new(AtomicUsize::new(0)));
        let counter = calls.clone();
        let caller = tokio::spawn(async move {
            loop {
                let token = *token.lock().unwrap();
                let channel = if keeps { kept.clone() } else { secrets.channel(&daemon, None) };
                solve_as(channel, token, "").await.unwrap();
                counter.fetch_add(1, Ordering::Relaxed);
            }
        });
        (caller, calls)
    });
    let more_calls = async || {
        for (caller, calls) in &callers {
            let before = calls.load(Ordering::Relaxed);
            eventually("calls go on", || {
                caller.is_finished() || calls.load(Ordering::Relaxed) > before + 5
            })
            .await;
            assert!(!caller.is_finished(), "a call failed");
        }
    };
    more_calls().await;

    list("['old', 'new']");
    secrets.renew("server", 2100);
    reload(&daemon, "reloaded").await;
    assert_eq!(expiry(), 4_102_444_800.0);
    *token.lock().unwrap() = "new";
    more_calls().await;
    list("['new']");
    reload(&daemon, "reloaded").await;
    more_calls().await;
    let refused = solve_as(secrets.channel(&daemon, None), "old", "").await.unwrap_err();
    assert_eq!(refused.code(), Code::Unauthenticated);

    for bad in ["'new'", "[]"] {
        list(bad);
        reload(&daemon, "keeping the old tokens").await;
        more_calls().await;
    }
    secrets.renew("server", 2001);
    reload(&daemon, "it expired at 2001-01-01").await;
    fs::write(secrets.path("server.key"), "").unwrap();
    reload(&daemon, "no private key").await;
    more_calls().await;
    assert_eq!(expiry(), 4_102_444_800.0);
    solve_as(secrets.channel(&daemon, None), "", "").await.unwrap_err();
    callers.iter().for_each(|(caller, _)| caller.abort());
}

#[tokio::test]
async fn an_expired_certificate_is_named_at_the_start_and_sighup_stops_no_daemon() {
    let secrets = Secrets::new();
    secrets.renew("server", 2001);
    let daemon = Daemon::spawn(&mut secrets.command(SERVE_TLS));
    assert!(daemon.log().contains("server.pem (--tls-cert): it expired at 2001-01-01"));

    let plain = Daemon::start(&[]);
    reload(&plain, "reloaded").await;
    assert_serves(&mut plain.client().await).await;
}

#[test]
fn a_bad_clients_file_is_named_with_its_line_and_none_of_its_tokens() {
    let secrets = Secrets::new();
    for (rest, words) in [
        ("tokens = 'hush'", "line 3: expected a sequence"),
        ("tokens = [hush]", "line 3: "),
        ("token = ['hush']", "line 3: expected one of"),
        ("tokens = ['hush hush']", "line 3: a token is printable"),
        ("tokens = ['hush']\n[[client]]\nname = 'b'\ntokens = ['hush']", "line 6: this token is"),
        ("[[client]]\nname = 'a'", "line 4: an earlier client"),
        ("[[client]]\nname = 'other'", "line 4: \"other\""),
        ("[[client]]\nname = 'b\"'", "line 4: a name has no quote"),
        ("[[client]]\nweight = 2", "line 3: missing field `name`"),
        ("weight = 0", "line 3: a weight is"),
        ("certificate = 'c'", "line 3: a certificate needs --tls-client-ca"),
    ] {
        fs::write(secrets.path("clients.toml"), format!("[[client]]\nname = 'a'\n{rest}")).unwrap();
        let mut serve = secrets.command("serve --clients-file=clients.toml");
        let line = assert_cannot_start(&mut serve, &["clients.toml (--clients-file)", words]);
        assert!(!line.contains("hush"), "{line}");
    }
}
