//! Jobs that outlive their daemons.

use std::{
    fs,
    process::{Child, Command},
    thread,
    time::Duration,
};

use crate::{
    Ended, Running,
    common::{
        Daemon,
        boards::{EASY, HARD, shuffles},
    },
    free_address, lines, run,
};

fn boards_done(daemon: &Daemon) -> f64 {
    daemon.metric("sudokud_boards_total", &[])
}

/// Checks that a job which resent boards wrote what one daemon does, but for the times.
fn assert_same_despite_resending(ended: &Ended, alone: &Ended) {
    assert!(ended.status == 0 && ended.stderr.contains(" boards resent"), "{}", ended.stderr);
    let timeless = |line: &str| {
        let (before, rest) = line.split_once("\"solve_nanos\":").unwrap();
        format!("{before}{}", rest.trim_start_matches(|c: char| c.is_ascii_digit()))
    };
    assert!(ended.stdout.lines().map(timeless).eq(alone.stdout.lines().map(timeless)));
}

#[test]
fn boards_that_a_dead_daemon_held_go_to_another() {
    let [first, second] = [(); 2].map(|()| Daemon::start(&[]));
    let input = lines(&shuffles(EASY, 20_000));
    let args = ["solve", "--format=jsonl", "--streams=1"];
    let servers = ["--server", &first.url(), "--server", &second.url()];
    let mut running = Running::start(&[&args[..], &servers].concat());
    let open = |daemon: &Daemon| daemon.metric("sudokud_open_streams", &[]) == 1.0;
    while !open(&first) || !open(&second) {
        thread::sleep(Duration::from_millis(10));
    }
    // A call that is answered later shows that the streams' headers have gone out.
    for daemon in [&first, &second] {
        assert_eq!(run(&["status", "--server", &daemon.url()], "").status, 0);
        daemon.signal("STOP");
    }
    // When the job has read all this, it has dealt some to each, and neither has answered.
    running.feed(&input);
    second.signal("KILL");
    first.signal("CONT");
    assert_same_despite_resending(&running.end(), &run(&args[..2], &input));
}

#[test]
fn with_no_daemon_left_the_job_says_how_to_carry_on() {
    let daemon = Daemon::start(&[]);
    let input = lines(&shuffles(EASY, 30));
    let mut running = Running::start(&["solve", "--retry-for=200ms", "--server", &daemon.url()]);
    running.feed(&input[..20 * 82]);
    running.read(20);
    drop(daemon);
    running.feed(&input[20 * 82..]);
    let ended = running.end();
    ended.assert_failed("no daemon is left");
    ended.assert_failed("--skip 20\n");
    let rest = run(&["solve", "--skip=20"], &input);
    assert_eq!(ended.stdout + &rest.stdout, run(&["solve"], &input).stdout);
}

#[test]
fn a_job_waits_for_a_daemon_that_restarts() {
    for command in ["solve", "validate"] {
        let daemon = Daemon::start(&[]);
        let address = daemon.address.clone();
        let mut running = Running::start(&[command, "--server", &address]);
        running.feed(&lines(&[EASY]));
        running.read(1);
        drop(daemon);
        running.feed(&lines(&[HARD]));
        let _daemon = Daemon::start(&["--listen", &address]);
        let ended = running.end();
        assert_eq!(
            (ended.status, ended.stdout),
            (0, run(&[command], &lines(&[EASY, HARD])).stdout)
        );
    }
}

#[test]
fn generate_carries_on_with_another_daemon_and_gives_up_when_none_is_left() {
    let daemons = [(); 2].map(|()| Daemon::start(&["--workers=1"]));
    let args = ["generate", "--box=2x2", "--seed=1"];
    let servers = ["--server", &daemons[0].url(), "--server", &daemons[1].url()];
    let endless = ["--count=1000000000000", "--retry-for=100ms"];
    let mut running = Running::start(&[&args[..], &servers, &endless].concat());
    for daemon in daemons {
        running.read(1);
        while daemon.metric("sudokud_puzzles_generated_total", &[]) < 2000.0 {
            thread::sleep(Duration::from_millis(10));
        }
    }
    let ended = running.end();
    let count = ended.stdout.lines().count().to_string();
    ended.assert_failed("no daemon is left");
    ended.assert_failed(&format!("--first-index {count} "));
    assert!(ended.stdout == run(&[&args[..], &["--count", &count]].concat(), "").stdout);
}

#[test]
fn requests_are_split_to_fit_the_daemons_limit() {
    let input = lines(&shuffles(EASY, 5000)) + &lines(&vec!["123456789".repeat(81); 300]);
    let alone = run(&["solve"], &input);
    for limit in ["1024", "65536"] {
        let daemon = Daemon::start(&["--max-message-bytes", limit]);
        let ended = run(&["solve", "--server", &daemon.url()], &input);
        assert!(ended.status == 0 && ended.stdout == alone.stdout, "{}", ended.stderr);
        assert_eq!(daemon.rejected("message_size"), 0.0);
    }
}

#[test]
fn an_absent_daemon_fails_the_job_only_if_it_is_the_only_one() {
    let (daemon, absent) = (Daemon::start(&[]), free_address());
    run(&["solve", "--server", &absent], EASY).assert_failed(&absent);
    run(&["validate", "--server", &absent], EASY).assert_failed(&absent);
    assert_eq!(run(&["solve", "--server", &absent, "--server", &daemon.url()], EASY).status, 0);
}

struct Proxy(Child);

impl Drop for Proxy {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// The shipped configuration, with the test's own ports.
fn haproxy_config(front: &str, daemons: &[Daemon; 2]) -> String {
    let shipped = include_str!("../../examples/deploy/haproxy.cfg");
    let old = ["127.0.0.1:50061 port 9471", "127.0.0.1:50062 port 9472"];
    daemons.iter().zip(old).fold(
        shipped.replace("127.0.0.1:50050", front),
        |text, (daemon, old)| {
            let (_, port) = daemon.metrics_address.split_once(':').unwrap();
            assert!(text.contains(old));
            text.replace(old, &format!("{} port {port}", daemon.address))
        },
    )
}

#[test]
#[ignore = "needs haproxy"]
fn a_job_through_haproxy_survives_the_loss_of_a_daemon() {
    const BOARDS: usize = 200_000;
    let folder = tempfile::tempdir().unwrap();
    let (input, config) = (folder.path().join("hard.txt"), folder.path().join("haproxy.cfg"));
    fs::write(&input, lines(&shuffles(HARD, BOARDS))).unwrap();
    let args = ["solve", "--format=jsonl", input.to_str().unwrap()];
    let alone = run(&args, "");
    assert_eq!(alone.stdout.lines().count(), BOARDS);

    for signal in ["KILL", "TERM"] {
        let (daemons, front) = ([(); 2].map(|()| Daemon::start(&["--workers=1"])), free_address());
        fs::write(&config, haproxy_config(&front, &daemons)).unwrap();
        let _proxy = Proxy(Command::new("haproxy").arg("-f").arg(&config).spawn().unwrap());
        // A failing health check would have taken both daemons out by now.
        thread::sleep(Duration::from_secs(3));

        let mut running = Running::start(&[&args[..], &["--server", &front]].concat());
        running.read(BOARDS / 5);
        assert!(daemons.iter().all(|daemon| boards_done(daemon) > 0.0));
        daemons[0].signal(signal);
        let ended = running.end();
        println!("SIG{signal}: {}", ended.stderr);
        assert_same_despite_resending(&ended, &alone);
    }
}
