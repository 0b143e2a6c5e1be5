//! What must hold for each command that it can apply to.

use std::{
    fs,
    future::{pending, ready},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use tempfile::TempDir;
use tokio::sync::Barrier;
use tonic::{Code, Status};

use crate::{
    Running,
    common::{
        Daemon,
        boards::{EASY, EASY_SOLUTION, HARD, Random},
    },
    file, lines,
    proxies::Gateway,
    run,
};

const READERS: [&[&str]; 5] =
    [&["solve"], &["validate"], &["explain", "--hint"], &["dedup"], &["shuffle", "--seed=1"]];
const GENERATE: &[&str] = &["generate", "--seed=1"];

#[test]
fn a_wrong_token_is_named_with_or_without_rules() {
    let folder = TempDir::new().unwrap();
    let daemon = Daemon::start(&["--token-file", &file(&folder, "right", "open-sesame")]);
    let wrong = ["--server", &daemon.address, "--token-file", &file(&folder, "wrong", "guess")];
    for command in ["solve", "validate", "explain", "generate"] {
        for rule in [&[][..], &["--rule=diagonal"]] {
            run(&[&[command], rule, &wrong].concat(), EASY).assert_failed("token is wrong");
        }
    }
    run(&[&["dedup"], &wrong[..]].concat(), EASY).assert_failed("token is wrong");
}

#[test]
fn behind_a_proxy_that_blocks_the_status_only_rules_are_held_back() {
    let daemon = Daemon::start(&[]);
    for code in [Code::Unimplemented, Code::PermissionDenied, Code::Unauthenticated] {
        let gateway = Gateway::to(&daemon, move |method| {
            ready(if method == "GetStatus" { Err(Status::new(code, "blocked")) } else { Ok(()) })
        });
        let server = ["--server", &gateway.address];
        for command in [&["solve", "--score"], &["validate", "--mistakes"], READERS[2], GENERATE] {
            let ended = run(&[command, &server].concat(), EASY);
            assert_eq!((ended.status, ended.stdout), (0, run(command, EASY).stdout));
            let ruled = run(&[command, &server, &["--rule=diagonal"]].concat(), EASY);
            ruled.assert_failed(&format!("{code:?}"));
        }
        assert_eq!(run(&[&["dedup"], &server[..]].concat(), EASY).status, 0);
    }
}

#[test]
fn explain_has_several_calls_under_way_but_no_more_than_the_daemon_allows() {
    let daemon = Daemon::start(&["--max-unary-calls=8"]);
    let input = lines(&[EASY, HARD].repeat(20));
    let alone = run(READERS[2], &input);
    // No call gets through until three more have come.
    let barrier = Arc::new(Barrier::new(4));
    let gateway = Gateway::to(&daemon, move |method| {
        let (is_held, barrier) = (method == "Explain", barrier.clone());
        async move {
            if is_held {
                barrier.wait().await;
            }
            Ok(())
        }
    });
    for server in [&gateway.address, &daemon.address] {
        let ended = run(&["explain", "--hint", "--server", server], &input);
        assert_eq!((ended.status, &ended.stdout), (0, &alone.stdout), "{}", ended.stderr);
    }
    assert_eq!(daemon.metric("sudokud_rejected_total", &[]), 0.0);
}

#[test]
fn a_resumed_job_has_the_status_of_the_whole_run() {
    let folder = TempDir::new().unwrap();
    let mistaken = format!("puzzle,answer\n{EASY},{}\n{HARD},\n", EASY.replacen('.', "1", 1));
    let damaged = lines(&[&EASY[1..], HARD]);
    let jobs = READERS.map(|command| (command, &damaged));
    for (command, input) in jobs.into_iter().chain([(READERS[2], &mistaken)]) {
        for format in ["csv", "jsonl"] {
            let whole = run(&[command, &["-f", format]].concat(), input);
            let (first, _) = whole.stdout.trim_end().rsplit_once('\n').unwrap();
            let out = file(&folder, "out", &format!("{first}\n"));
            let resumed = run(&[command, &["-f", format, "-o", &out, "--resume"]].concat(), input);
            assert_eq!((whole.status, resumed.status), (1, 1), "{command:?}: {resumed:?}");
            assert!(resumed.stderr.starts_with("1 board in"), "{command:?}: {resumed:?}");
        }
    }
}

#[test]
fn a_job_whose_boards_have_other_rules_is_not_resumed() {
    let folder = TempDir::new().unwrap();
    let killers = |seed| run(&["generate", "--style=killer", "--size=4", "-n2", seed], "").stdout;
    let (ours, others) = (killers("--seed=1"), killers("--seed=2"));
    for command in READERS {
        let whole = run(&[command, &["-f", "jsonl"]].concat(), &ours).stdout;
        let out = file(&folder, "out", &lines(&[whole.lines().next().unwrap()]));
        let resume = [command, &["-f", "jsonl", "-o", &out, "--resume"]].concat();
        run(&resume, &others).assert_failed("cannot resume");
        assert!(run(&resume, &ours).stderr.contains("1 board in"), "{command:?}");
    }
}

#[test]
fn a_broken_puzzle_is_shown_itself_and_not_by_its_stored_solution() {
    let broken = EASY.replacen('.', "1", 1);
    let ended = run(&["explain"], &format!("{broken} {EASY_SOLUTION}\n"));
    assert!(ended.stdout.starts_with(&format!("{broken} unsolvable")), "{ended:?}");
}

#[test]
fn a_table_from_which_every_board_is_dropped_keeps_its_header() {
    let folder = TempDir::new().unwrap();
    let whole = run(&["dedup", "-f", "csv"], EASY).stdout;
    let ended = run(&["dedup", "-f", "csv", "--against", &file(&folder, "old", EASY)], EASY);
    assert_eq!(ended.stdout, lines(&[whole.lines().next().unwrap()]));
}

#[test]
fn a_job_with_other_columns_is_not_resumed() {
    let folder = TempDir::new().unwrap();
    let input = format!("puzzle,source\n{EASY},a\n");
    let options = [
        "--rate",
        "--score",
        "--canonical",
        "--true-candidates",
        "--minimize",
        "--extra-solutions=1",
    ];
    let jobs = (options.into_iter().map(|option| (READERS[0], option)))
        .chain([(READERS[1], "--mistakes")])
        .chain(READERS.map(|command| (command, "--carry=source")));
    for (command, option) in jobs {
        for format in ["csv", "jsonl"] {
            let out = file(&folder, "out", "");
            let without = [command, &["-f", format, "-o", &out, "--resume"]].concat();
            let with = [&without[..], &[option]].concat();
            for [first, second] in [[&without, &with], [&with, &without]] {
                fs::write(&out, "").unwrap();
                run(first, &input);
                run(second, &input).assert_failed("other fields");
                assert_eq!(run(first, &input).status, 0, "{first:?}");
            }
        }
    }
}

#[test]
fn explanations_that_have_no_list_of_mistakes_are_resumed() {
    let folder = TempDir::new().unwrap();
    let old =
        run(&["explain", "--hint", "-f", "jsonl"], EASY).stdout.replace(",\"mistakes\":[]", "");
    let out = file(&folder, "out", &old);
    let resumed =
        run(&["explain", "--hint", "-f", "jsonl", "-o", &out, "--resume"], &lines(&[EASY; 2]));
    assert!(resumed.status == 0 && resumed.stderr.starts_with("1 board in"), "{resumed:?}");
}

#[test]
fn dedup_sends_no_board_that_has_no_form() {
    let (folder, daemon) = (TempDir::new().unwrap(), Daemon::start(&[]));
    let ruled = format!(r#"{{"puzzle":"{EASY}","rules":[{{"kind":"diagonal"}}]}}"#);
    let input = lines(&[&Random(1).puzzle((5, 5), 300), &"123456789".repeat(81), EASY, &ruled]);
    let against = file(&folder, "against", &".".repeat(625));
    let ended =
        run(&["dedup", "-f", "jsonl", "--server", &daemon.address, "--against", &against], &input);
    assert_eq!(ended.column("outcome"), ["unchecked", "unchecked", "kept", "unchecked"]);
    assert_eq!(daemon.metric("sudokud_boards_total", &[]), 1.0);
}

#[test]
fn a_board_too_large_for_the_daemon_is_reported_and_the_job_goes_on() {
    let daemon = Daemon::start(&["--max-message-bytes=1024"]);
    let plain = format!(r#"{{"puzzle":"{EASY}"}}"#);
    let ruled = |count| {
        let rules = vec![r#"{"kind":"distinct","cells":[0,1]}"#; count].join(",");
        format!(r#"{{"puzzle":"{EASY}","rules":[{rules}]}}"#)
    };
    let (small, large) = (ruled(1), ruled(200));
    let input = lines(&[&large, &plain, &small, &large, &large, &small, &large]);
    let run = |command| run(&[command, "-f", "jsonl", "--server", &daemon.address], &input);
    for (command, good) in [("solve", "unique"), ("validate", "valid")] {
        let (ended, bad) = (run(command), "malformed");
        assert_eq!(ended.column("outcome"), [bad, good, good, bad, bad, good, bad]);
        assert!(ended.column("detail")[3].ends_with("limit (max_message_bytes) is 1024"));
        assert!(ended.status == 1 && !ended.stderr.contains("resent"), "{}", ended.stderr);
    }
    // The limit is that of batches.
    assert_eq!(run("explain").column("outcome"), ["unique"; 7]);
    assert_eq!(daemon.rejected("message_size"), 0.0);
}

#[test]
#[cfg(unix)]
fn a_signal_ends_the_output_whole_and_says_how_to_carry_on() {
    let daemon = Daemon::start(&[]);
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let stop = |args: &[&str]| {
            let mut running = Running::start(args);
            running.feed(&lines(&[EASY]));
            running.read(1);
            let _still_open = running.stdin.take();
            running.signal(signal);
            let ended = running.end();
            assert_eq!(ended.status, status, "{args:?}: {}", ended.stderr);
            assert!(ended.stderr.contains("sudokud: stopped by a signal; to carry on, run"));
            ended
        };
        for command in READERS {
            assert!(stop(command).stderr.ends_with("--skip 1\n"));
        }
        // Only the first call is answered, so the job is in mid-page when the signal comes.
        let calls = Arc::new(AtomicUsize::new(0));
        let gateway = Gateway::to(&daemon, move |method| {
            let is_held = method == "Generate" && calls.fetch_add(1, Ordering::Relaxed) > 0;
            async move { if is_held { pending().await } else { Ok(()) } }
        });
        let server = ["--streams=1", "--server", &gateway.address];
        let book = stop(&[GENERATE, &["-n9999", "-f", "html"], &server].concat());
        for page in [&book, &stop(&["solve", "-f", "html"])] {
            let (front, back) = page.stdout.split_once("<h2>Solutions</h2>").unwrap();
            assert_eq!(front.matches("<figure").count(), back.matches("<figure").count());
            assert!(back.ends_with("</html>\n"));
        }
        let made = book.stdout.matches("<figure").count() / 2;
        assert!(book.stderr.ends_with(&format!("--first-index {made} --count {}\n", 9999 - made)));
    }
}

#[test]
fn puzzles_read_back_with_their_boxes_and_rules_or_else_there_is_a_warning() {
    for variant in ["--rule=diagonal", "--box=3x2"] {
        let generate = [GENERATE, &["-n3", variant]].concat();
        let puzzles = run(&generate, "").stdout;
        let writers: [(&[&str], &[&str]); _] = [
            (&generate, &["jsonl", "csv"]),
            (&["dedup", variant], &["jsonl"]),
            (&["shuffle", "--seed=1", variant], &["jsonl"]),
        ];
        for (command, whole) in writers {
            for format in ["text", "grid", "jsonl", "csv"] {
                let written = run(&[command, &["-f", format]].concat(), &puzzles);
                let warnings = written.stderr.matches("cannot state a board's boxes").count();
                assert_eq!(warnings, usize::from(!whole.contains(&format)), "{command:?} {format}");
                if warnings == 0 {
                    let solved = run(&["solve", "-f", "jsonl"], &written.stdout);
                    assert_eq!(solved.column("outcome"), ["unique"; 3], "{command:?} {format}");
                }
            }
        }
    }
    assert_eq!(run(&[GENERATE, &["--box=2x3"]].concat(), "").stderr, "");
}

#[test]
fn a_file_whose_name_promises_a_format_gets_text_and_a_warning() {
    let folder = TempDir::new().unwrap();
    for command in READERS.into_iter().chain([GENERATE]) {
        for (name, flag) in [("book.html", "-f html"), ("x.CSV", "-f csv"), ("x.jsonl", "-f jsonl")]
        {
            let out = file(&folder, name, "");
            let ended = run(&[command, &["-o", &out]].concat(), EASY);
            assert!(ended.status == 0 && ended.stderr.contains(flag), "{ended:?}");
            assert_eq!(fs::read_to_string(&out).unwrap(), run(command, EASY).stdout);
        }
        for flags in [
            &["-o", &file(&folder, "x.txt", "")][..],
            &["-ftext", "-o", &file(&folder, "x.csv", "")],
        ] {
            assert!(!run(&[command, flags].concat(), EASY).stderr.contains("warning"));
        }
    }
    assert!(
        run(&["dedup", "--matches", &file(&folder, "m.csv", "")], EASY).stderr.contains("-f csv")
    );
}

#[test]
fn a_carried_dash_stays_a_dash() {
    for command in READERS {
        let input = format!("puzzle,a,b\n{EASY},-,-1\n");
        let csv = run(&[command, &["--carry=a,b", "-f", "csv"]].concat(), &input).stdout;
        assert!(csv.ends_with(",-,'-1\n"), "{csv}");
    }
}

#[test]
fn a_board_in_place_of_a_file_is_told_to_use_a_pipe() {
    let large = Random(1).puzzle((5, 5), 300);
    for command in READERS {
        for board in [EASY, EASY_SOLUTION, &EASY[1..], "12..34..2...4...", &large] {
            let advice = format!("echo {board} | sudokud {}", command[0]);
            run(&[command, &[board]].concat(), "").assert_failed(&advice);
        }
        run(&[command, &["my_puzzle_01.txt"]].concat(), "").assert_failed("No such file");
    }
}
