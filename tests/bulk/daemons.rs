//! Jobs that outlive their daemons.

use crate::{
    Running,
    common::{
        Daemon,
        boards::{EASY, HARD, shuffles},
    },
    lines,
    proxies::{Absent, Balancer},
    run, wait_until,
};

#[test]
fn boards_that_a_dead_daemon_held_go_to_another() {
    let daemon = Daemon::start(&[]);
    let input = lines(&shuffles(EASY, 300));
    for command in [&["solve"][..], &["validate"], &["explain", "--hint"]] {
        // The job has only the first, until that has died with boards on their way to it.
        let (first, second) = (Balancer::of(&[&daemon]), Balancer::of(&[]));
        first.die_after(10_000);
        let servers = ["--streams=1", "--server", &first.address, "--server", &second.address];
        let mut running = Running::start(&[command, &servers, &["--retry-for=1h"]].concat());
        running.feed(&input);
        wait_until("the job misses the first", || first.turned_away() > 0);
        second.serve(&[&daemon]);
        let ended = running.end();
        assert!(ended.status == 0 && ended.stderr.contains(" boards resent"), "{}", ended.stderr);
        assert!(ended.stdout == run(command, &input).stdout);
    }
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
    for command in [&["solve"][..], &["validate"], &["explain", "--hint"], &["dedup"]] {
        let daemon = Daemon::start(&[]);
        let front = Balancer::of(&[&daemon]);
        let mut running =
            Running::start(&[command, &["--server", &front.address, "--retry-for=1h"]].concat());
        running.feed(&lines(&[EASY]));
        running.read(1);
        front.serve(&[]);
        drop(daemon);
        running.feed(&lines(&[HARD]));
        wait_until("the job misses its daemon", || front.turned_away() > 0);
        let daemon = Daemon::start(&[]);
        front.serve(&[&daemon]);
        let ended = running.end();
        assert_eq!((ended.status, ended.stdout), (0, run(command, &lines(&[EASY, HARD])).stdout));
    }
}

#[test]
fn generate_shares_its_daemons_and_gives_up_when_none_is_left() {
    let daemons = [(); 2].map(|()| Daemon::start(&["--workers=1"]));
    let args = ["generate", "--box=2x2", "--seed=1"];
    let servers = ["--server", &daemons[0].url(), "--server", &daemons[1].url()];
    let endless = ["--count=1000000000000", "--retry-for=100ms"];
    let mut running = Running::start(&[&args[..], &servers, &endless].concat());
    running.read(1);
    let made = |daemon: &Daemon| daemon.metric("sudokud_puzzles_generated_total", &[]);
    wait_until("both have worked", || daemons.iter().all(|daemon| made(daemon) > 0.0));
    for daemon in daemons {
        let before = made(&daemon);
        wait_until("the job goes on", || made(&daemon) > before + 2000.0);
    }
    let ended = running.end();
    let count = ended.stdout.lines().count().to_string();
    ended.assert_failed(&format!("--first-index {count} "));
    assert!(ended.stdout == run(&[&args[..], &["--count", &count]].concat(), "").stdout);
}

#[test]
fn a_daemon_with_room_for_one_call_still_does_the_job() {
    let daemon = Daemon::start(&["--max-streams=1", "--max-unary-calls=1"]);
    let input = lines(&shuffles(EASY, 50));
    for command in [&["solve"][..], &["explain", "--hint"], &["generate", "--seed=1", "-n1000"]] {
        let ended = run(&[command, &["--server", &daemon.address]].concat(), &input);
        assert!(
            ended.status == 0 && ended.stdout == run(command, &input).stdout,
            "{}",
            ended.stderr
        );
    }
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
    let (daemon, absent) = (Daemon::start(&[]), Absent::new());
    let address = absent.address().to_string();
    for command in ["solve", "validate", "explain", "dedup", "generate"] {
        let alone = run(&[command, "--server", &address], EASY);
        alone.assert_failed(&format!("cannot reach a daemon: http://{address}"));
        assert_eq!(
            run(&[command, "--server", &address, "--server", &daemon.url()], EASY).status,
            0
        );
    }
}

#[test]
fn a_job_moves_off_connections_that_age_and_resends_nothing() {
    let flags = ["--max-connection-age=600ms"];
    let boards = shuffles(EASY, 5);
    for command in [&["solve"][..], &["validate"], &["explain", "--hint", "--format=jsonl"]] {
        let [old, new] = [(); 2].map(|()| Daemon::start(&flags));
        let front = Balancer::of(&[&old]);
        let mut running = Running::start(&[command, &["--server", &front.address]].concat());
        let mut input = String::new();
        let mut work_until = |what, holds: &dyn Fn() -> bool| {
            wait_until(what, || {
                running.feed(&lines(&boards));
                running.read(boards.len());
                input += &lines(&boards);
                holds()
            });
        };
        let done = |daemon: &Daemon| {
            daemon.metric("sudokud_boards_total", &[])
                + daemon.metric("sudokud_validations_total", &[])
        };
        work_until("the job is under way", &|| done(&old) > 0.0);
        front.serve(&[&new]);
        let has_left = || old.metric("sudokud_open_streams", &[]) == 0.0;
        work_until("the job has moved", &|| done(&new) > 0.0 && has_left());
        let ended = running.end();
        assert!(ended.status == 0 && !ended.stderr.contains("resent"), "{}", ended.stderr);
        assert!(ended.stdout == run(command, &input).stdout);
    }
}

#[test]
fn a_call_that_meets_a_goaway_is_no_failure() {
    // This age is over before a job renews its streams.
    let daemon = Daemon::start(&["--max-connection-age=20ms"]);
    let input = lines(&shuffles(EASY, 1000));
    for command in [&["explain", "--step-limit=1"][..], &["generate", "--seed=1", "-n1000"]] {
        let server = ["--server", &daemon.address, "--streams=1", "--retry-for=0s"];
        let ended = run(&[command, &server].concat(), &input);
        assert!(ended.status == 0 && !ended.stderr.contains("resent"), "{}", ended.stderr);
    }
}

#[test]
fn a_long_generation_moves_too() {
    let [old, new] = [(); 2].map(|()| Daemon::start(&["--max-connection-age=600ms"]));
    let front = Balancer::of(&[&old]);
    let args = ["generate", "--box=2x2", "--seed=1"];
    let mut running = Running::start(
        &[&args[..], &["--count=1000000000000", "--server", &front.address]].concat(),
    );
    running.read(1);
    front.serve(&[&new]);
    let made = |daemon: &Daemon| daemon.metric("sudokud_puzzles_generated_total", &[]);
    wait_until("the job has moved", || made(&new) > 0.0);
    running.read((made(&old) + made(&new)) as usize);
    running.signal("TERM");
    let ended = running.end();
    let count = ended.stdout.lines().count().to_string();
    assert!(ended.stdout == run(&[&args[..], &["--count", &count]].concat(), "").stdout);
}

#[test]
#[cfg(unix)]
fn every_command_reaches_a_unix_socket() {
    let folder = tempfile::tempdir().unwrap();
    let address = format!("unix:{}/socket", folder.path().display());
    run(&["solve", "--server", &address], EASY).assert_failed(&format!("{address}: No such file"));
    let _daemon = Daemon::start(&["--listen", &address]);
    for command in ["solve", "validate", "explain", "dedup", "generate", "status"] {
        let ended = run(&[command, "--server", &address], EASY);
        assert!(ended.status == 0 && !ended.stdout.is_empty(), "{ended:?}");
    }
}
