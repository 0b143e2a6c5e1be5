//! The files in `examples/deploy`, under the programs that they are for.

mod cluster;

use std::{
    collections::BTreeSet,
    env,
    fs::{self, File},
    process::{Child, Command},
    time::Duration,
};

use serde_json::{Value, json};
use sudokud::proto::SolveOptions;
use tempfile::TempDir;
use tokio::net::TcpSocket;

use self::cluster::{Cluster, held_port};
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

/// Runs a shipped configuration, with faster scrapes. Killed when dropped.
struct Prometheus {
    child: Child,
    port: TcpSocket,
    folder: TempDir,
}

impl Prometheus {
    async fn start(program: &str, config: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("prometheus.yml"), config.replace("15s", "500ms")).unwrap();
        for rules in ["alerts.yml", "objectives.yml"] {
            fs::write(path(rules), read(rules)).unwrap();
        }
        let (port, mut command) = (held_port(), Command::new(program));
        command.args(["--config.file=prometheus.yml", "--storage.tsdb.path=data"]);
        command.arg(format!("--web.listen-address={}", port.local_addr().unwrap()));
        let child = command.current_dir(&folder).stderr(File::create(path("log")).unwrap()).spawn();
        let mut this = Self { child: child.expect("prometheus is installed"), port, folder };
        let is_ready = || {
            let log = fs::read_to_string(this.folder.path().join("log")).unwrap();
            assert!(this.child.try_wait().unwrap().is_none(), "{log}");
            log.contains("ready to receive web requests")
        };
        eventually("Prometheus is ready", is_ready).await;
        this
    }

    /// The value of each series that a query gives.
    fn query(&self, query: &str) -> Vec<f64> {
        let url = format!("http://{}", self.port.local_addr().unwrap());
        let json = success(
            Command::new("promtool").args(["query", "instant", "-o", "json", &url, query]).output(),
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
    let config = read("prometheus.yml").replace("127.0.0.1:9464", &daemon.metrics_address);
    let prometheus = Prometheus::start("prometheus", &config).await;
    eventually("the first scrape is in", || prometheus.query("up") == [1.0]).await;

    let mut client = daemon.client().await;
    let job = vec![
        packed(&shuffles(HARD, 3000), (3, 3)),
        messages(&[EASY, "nonsense", &".".repeat(256)]),
    ];
    let mut results = batch(&mut client, job).await;
    results.push(solve(&mut client, board(HARD), Default::default()).await.unwrap());
    let brief = SolveOptions { max_recursions: 1, ..SolveOptions::default() };
    results.push(solve(&mut client, board(HARD), brief).await.unwrap());
    let recursions: u64 = results.iter().map(|result| result.stats.unwrap().recursion_count).sum();
    let has_all = || prometheus.query("sum(sudokud_boards_total)") == [results.len() as f64];
    eventually("Prometheus has every board", has_all).await;
    assert_eq!(prometheus.query("sum(sudokud_board_recursions_sum)"), [recursions as f64]);

    assert_eq!(prometheus.query("sum(sudokud_limits_reached_total)"), [1.0]);

    let objectives = read("objectives.yml");
    for rule in objectives.lines().filter_map(|line| line.trim().strip_prefix("- record: ")) {
        let has_both = format!("count(count by (objective) ({rule}))");
        eventually(&format!("{rule} has values"), || prometheus.query(&has_both) == [2.0]).await;
    }
    // A threshold that is no bucket's edge would leave its RPCs with no series.
    let calls = r#"grpc_server_started_total{grpc_service="sudoku.v1.SudokuService""#;
    for (objective, kinds) in [("availability", ".*"), ("latency", "unary")] {
        let judged =
            format!("objective_method:sudokud_bad_calls:rate5m{{objective={objective:?}}}");
        let methods = prometheus.query(&format!("{calls}, grpc_type=~{kinds:?}}}"));
        assert_eq!(prometheus.query(&judged).len(), methods.len(), "{objective}");
    }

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

    let text = read("alerts.yml") + &objectives + &read("dashboard.json");
    let words =
        text.split(|symbol: char| !symbol.is_ascii_alphanumeric() && !"_:".contains(symbol));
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
    for words in [
        "check metrics",
        "check config prometheus.yml",
        "test rules alerts.test.yml objectives.test.yml",
    ] {
        success(
            Command::new("promtool")
                .args(words.split(' '))
                .current_dir(DEPLOY)
                .stdin(page.reopen().unwrap())
                .output(),
        );
    }
    let alerts = read("alerts.yml") + &read("objectives.yml");
    let tests = read("alerts.test.yml") + &read("objectives.test.yml");
    for alert in alerts.lines().filter_map(|line| line.trim().strip_prefix("- alert: ")) {
        assert!(tests.contains(&format!("- alertname: {alert}\n")), "{alert} has no test");
    }
}

#[tokio::test]
#[ignore = "needs etcd, kube-apiserver, kubectl, promtool, and a Prometheus that knows Kubernetes"]
async fn kubernetes_admits_the_manifests_and_the_daemon_runs_as_they_say() {
    let cluster = Cluster::start().await;
    let levels =
        ["enforce", "warn"].map(|it| format!("pod-security.kubernetes.io/{it}=restricted"));
    let has_namespace = || cluster.try_kubectl(&["get", "namespace/default"], "").status.success();
    eventually("the default namespace exists", has_namespace).await;
    cluster.kubectl(&["label", "namespace/default", &levels[0], &levels[1]], "");
    cluster.kubectl(&["create", "serviceaccount", "default"], "");
    let folder = format!("{DEPLOY}/kubernetes");
    cluster.kubectl(&["apply", "--validate=strict", "--kustomize", &folder], "");

    // The level is enforced on pods, and there is no controller here to make one.
    let target = &cluster.get("hpa/sudokud")["spec"]["scaleTargetRef"];
    let deployment = cluster.get(&format!("{}/{}", text(&target["kind"]), text(&target["name"])));
    let mut pod = deployment["spec"]["template"].clone();
    (pod["apiVersion"], pod["kind"]) = (json!("v1"), json!("Pod"));
    pod["metadata"]["name"] = json!("first");
    let mut as_root = pod.clone();
    as_root["spec"]["securityContext"]["runAsUser"] = json!(0);
    let refused = cluster.try_kubectl(&["create", "--filename=-"], &as_root.to_string());
    assert!(
        String::from_utf8_lossy(&refused.stderr).contains("violates PodSecurity"),
        "{refused:?}"
    );
    assert!(refused.stdout.is_empty(), "{refused:?}");

    let container = pod["spec"]["containers"][0].clone();
    let labels = &pod["metadata"]["labels"];
    assert_eq!(cluster.get("pdb/sudokud")["spec"]["selector"]["matchLabels"], *labels);
    for name in ["service/sudokud", "service/sudokud-headless"] {
        let service = &cluster.get(name)["spec"];
        assert_eq!(service["selector"], *labels);
        assert_listens(&container, "SUDOKUD_LISTEN", &service["ports"][0]["targetPort"]);
    }

    assert_fits(&pod["spec"]);
    let mut daemon = start_as(&container);
    assert_is_scraped(&cluster, pod, &daemon).await;
    let probe = |daemon: &Daemon, name: &str| {
        let request = &container[name]["httpGet"];
        assert_listens(&container, "SUDOKUD_METRICS_LISTEN", &request["port"]);
        daemon.get(text(&request["path"])).split(' ').nth(1) == Some("200")
    };
    assert!(probe(&daemon, "readinessProbe") && probe(&daemon, "livenessProbe"));
    assert_serves(&mut daemon.client().await).await;
    daemon.signal("TERM");
    eventually("the daemon is not ready", || !probe(&daemon, "readinessProbe")).await;
    assert!(probe(&daemon, "livenessProbe"));
    assert!(daemon.wait().success());
}

/// Makes a pod with the daemon's real address, which the shipped configuration must find.
async fn assert_is_scraped(cluster: &Cluster, mut pod: Value, daemon: &Daemon) {
    let (ip, port) = daemon.metrics_address.split_once(':').unwrap();
    let ports = pod["spec"]["containers"][0]["ports"].as_array_mut().unwrap();
    for declared in ports {
        // Even a wrong configuration must reach nothing but this daemon.
        let (_, grpc) = daemon.address.split_once(':').unwrap();
        let real = if declared["name"] == "metrics" { port } else { grpc };
        declared["containerPort"] = json!(real.parse::<u16>().unwrap());
    }
    cluster.kubectl(&["create", "--filename=-"], &pod.to_string());
    let status = json!({"status": {"podIP": ip}}).to_string();
    cluster.kubectl(&["patch", "pod/first", "--subresource=status", "--patch", &status], "");

    let role = "      - role: pod\n";
    let access = format!("{role}        kubeconfig_file: {}\n", cluster.kubeconfig().display());
    let config = read("kubernetes/prometheus.yml").replace("../", "").replace(role, &access);
    assert!(config.contains("kubeconfig_file"));
    // Debian builds Prometheus without discovery in Kubernetes.
    let program = env::var("SUDOKUD_KUBERNETES_PROMETHEUS").unwrap_or("prometheus".into());
    let prometheus = Prometheus::start(&program, &config).await;
    let workers = r#"sudokud_workers{job="sudokud", instance="default/first"}"#;
    eventually("the pod is scraped", || !prometheus.query(workers).is_empty()).await;
    assert_eq!(prometheus.query("up"), [1.0]);
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

/// The item of a list that has this name.
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).expect(name)
}

/// Checks that a variable opens the port of this name on every address of the pod.
fn assert_listens(container: &Value, variable: &str, port: &Value) {
    let number = &named(&container["ports"], text(port))["containerPort"];
    assert_eq!(named(&container["env"], variable)["value"], format!("0.0.0.0:{number}"));
}

/// Starts the binary with a container's arguments and variables. Flags move it to loopback.
fn start_as(container: &Value) -> Daemon {
    let mut command = Command::new(BINARY);
    command.args(container["args"].as_array().unwrap().iter().map(text));
    command.args(["--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"]);
    for variable in container["env"].as_array().unwrap() {
        command.env(text(&variable["name"]), text(&variable["value"]));
    }
    Daemon::spawn(&mut command)
}

/// Checks that a pod has the cores, the memory and the time to stop that its flags need.
fn assert_fits(pod: &Value) {
    let container = &pod["containers"][0];
    let flag = |name: &str| {
        let mut arguments = container["args"].as_array().unwrap().iter().map(text);
        arguments.find_map(|argument| argument.strip_prefix(name)?.strip_prefix('=')).expect(name)
    };
    let resources = &container["resources"];
    assert_eq!(resources["requests"]["cpu"], flag("--workers"));
    let bytes = |size: &str| size.parse::<bytesize::ByteSize>().unwrap().as_u64();
    assert!(bytes(flag("--max-memory")) <= bytes(text(&resources["limits"]["memory"])) / 4 * 3);

    let time = |name| humantime::parse_duration(flag(name)).unwrap();
    let seconds = |value: &Value| Duration::from_secs(value.as_u64().unwrap());
    let to_stop = time("--shutdown-delay") + time("--drain-timeout") + Duration::from_secs(1);
    assert!(to_stop <= seconds(&pod["terminationGracePeriodSeconds"]));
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
