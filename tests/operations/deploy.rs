//! The files in `examples/deploy`, under the programs that they are for.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    process::{Child, Command},
};

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    common::{
        BINARY, Daemon,
        boards::{EASY, HARD, shuffles},
        calls::{batch, board, messages, packed, solve},
        eventually,
    },
    security::{SERVE_TLS, Secrets},
    support::*,
};

const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/deploy");

fn read(name: &str) -> String {
    fs::read_to_string(format!("{DEPLOY}/{name}")).unwrap()
}

/// Runs the shipped configuration against one daemon, with faster scrapes. Killed when dropped.
struct Prometheus {
    child: Child,
    url: String,
    folder: TempDir,
}

impl Prometheus {
    async fn start(daemon: &Daemon) -> Self {
        let folder = TempDir::new().unwrap();
        let path = |name| folder.path().join(name);
        let config = read("prometheus.yml").replace("127.0.0.1:9464", &daemon.metrics_address);
        fs::write(path("prometheus.yml"), config.replace("15s", "500ms")).unwrap();
        fs::write(path("alerts.yml"), read("alerts.yml")).unwrap();
        let mut command = Command::new("prometheus");
        command.args([
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            "--web.listen-address=127.0.0.1:0",
        ]);
        let child = command.current_dir(&folder).stderr(File::create(path("log")).unwrap()).spawn();
        let mut this =
            Self { child: child.expect("prometheus is installed"), url: String::new(), folder };

        let log = || fs::read_to_string(this.folder.path().join("log")).unwrap();
        eventually("Prometheus is ready", || log().contains("ready to receive web requests")).await;
        let log = log();
        let (_, rest) = log.split_once("\"Listening on\" address=").expect(&log);
        this.url = format!("http://{}", rest.split_whitespace().next().unwrap());
        this
    }

    /// The value of each series that a query gives.
    fn query(&self, query: &str) -> Vec<f64> {
        let json = success(
            Command::new("promtool")
                .args(["query", "instant", "-o", "json", &self.url, query])
                .output(),
        );
        let series: Vec<Value> = serde_json::from_str(&json).unwrap();
        series.iter().map(|series| series["value"][1].as_str().unwrap().parse().unwrap()).collect()
    }
}

impl Drop for Prometheus {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[tokio::test]
#[ignore = "needs prometheus and promtool"]
async fn prometheus_counts_what_the_client_received_and_answers_every_query() {
    let daemon = Daemon::start(&[]);
    let prometheus = Prometheus::start(&daemon).await;
    eventually("the first scrape is in", || prometheus.query("up") == [1.0]).await;

    let mut client = daemon.client().await;
    let job = vec![
        packed(&shuffles(HARD, 3000), (3, 3)),
        messages(&[EASY, "nonsense", &".".repeat(256)]),
    ];
    let mut results = batch(&mut client, job).await;
    results.push(solve(&mut client, board(HARD), Default::default()).await.unwrap());
    let recursions: u64 = results.iter().map(|result| result.stats.unwrap().recursion_count).sum();
    let has_all = || prometheus.query("sum(sudokud_boards_total)") == [results.len() as f64];
    eventually("Prometheus has every board", has_all).await;
    assert_eq!(prometheus.query("sum(sudokud_board_recursions_sum)"), [recursions as f64]);

    let dashboard: Value = serde_json::from_str(&read("dashboard.json")).unwrap();
    let panels = dashboard["panels"].as_array().unwrap();
    let targets: Vec<_> =
        panels.iter().flat_map(|panel| panel["targets"].as_array().unwrap()).collect();
    assert!(targets.len() >= panels.len());
    for target in targets {
        let query = target["expr"]
            .as_str()
            .unwrap()
            .replace("$instance", ".*")
            .replace("$__rate_interval", "5m");
        let values = prometheus.query(&query);
        assert!(!values.is_empty() && values.iter().all(|value| value.is_finite()), "{query}");
    }

    let text = read("alerts.yml") + &read("dashboard.json");
    let words = text.split(|symbol: char| !symbol.is_ascii_alphanumeric() && symbol != '_');
    let is_metric = |word: &&str| {
        ["sudokud_", "grpc_server_", "process_"].iter().any(|start| word.starts_with(start))
    };
    let secure = Daemon::spawn(&mut Secrets::new().command(SERVE_TLS)).get("/metrics");
    for name in BTreeSet::from_iter(words.filter(is_metric)) {
        let is_for_tls = name.contains("_tls_") && secure.contains(&format!("\n{name} "));
        assert!(is_for_tls || !prometheus.query(name).is_empty(), "{name}");
    }
}

#[tokio::test]
#[ignore = "needs promtool"]
async fn promtool_accepts_the_metrics_and_the_rules_and_each_alert_fires() {
    let daemon = Daemon::start(&[]);
    assert_serves(&mut daemon.client().await).await;
    let page = tempfile::NamedTempFile::new().unwrap();
    fs::write(&page, daemon.get("/metrics").split_once("\r\n\r\n").unwrap().1).unwrap();
    for words in ["check metrics", "check config prometheus.yml", "test rules alerts.test.yml"] {
        success(
            Command::new("promtool")
                .args(words.split(' '))
                .current_dir(DEPLOY)
                .stdin(page.reopen().unwrap())
                .output(),
        );
    }
    let (alerts, tests) = (read("alerts.yml"), read("alerts.test.yml"));
    for alert in alerts.lines().filter_map(|line| line.trim().strip_prefix("- alert: ")) {
        assert!(tests.contains(alert), "{alert} has no test");
    }
}

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_finds_no_fault_in_the_unit() {
    let folder = TempDir::new().unwrap();
    let unit = folder.path().join("sudokud.service");
    fs::write(&unit, read("sudokud.service").replace("/usr/local/bin/sudokud", BINARY)).unwrap();
    let output = Command::new("systemd-analyze").arg("verify").arg(&unit).output().unwrap();
    // An unknown key is only a warning.
    assert!(
        output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("sudokud"),
        "{output:?}"
    );
}
