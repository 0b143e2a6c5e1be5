//! Whether the operations' time, and the boards', add up to the workers'.

use std::{
    fs,
    process::{Command, Stdio},
};

use crate::{
    Report,
    common::{
        BINARY, Daemon,
        boards::{EASY, EASY_SOLUTION, HARD, shuffles},
        eventually,
    },
};

pub async fn sums(report: &mut Report) {
    let open = HARD.replacen('8', ".", 1);
    let graded = vec![format!("{EASY} {EASY_SOLUTION}"); 200_000];
    // The command, its boards, and whether they go through the solver.
    let jobs = [
        ("solve", shuffles(EASY, 500_000), true),
        ("solve", shuffles(HARD, 20_000), true),
        ("solve --rate", shuffles(EASY, 50_000), true),
        ("solve --canonical", shuffles(EASY, 50_000), true),
        ("solve --score", shuffles(HARD, 2), true),
        ("solve --true-candidates", shuffles(&open, 500), true),
        ("solve --minimize", shuffles(EASY, 2000), true),
        ("explain", shuffles(EASY, 2000), true),
        ("validate --mistakes", graded.clone(), true),
        ("validate", graded, false),
        ("generate --count 5000", Vec::new(), false),
    ];
    for (command, boards, are_solved) in jobs {
        let (daemon, file) = (Daemon::start(&[]), tempfile::NamedTempFile::new().unwrap());
        fs::write(&file, boards.join("\n")).unwrap();
        let mut job = Command::new(BINARY);
        job.args(command.split(' ')).args(["--server", &daemon.url()]);
        job.stdin(file.reopen().unwrap()).stdout(Stdio::null()).stderr(Stdio::null());
        assert!(job.status().unwrap().success(), "{command}");
        eventually("the workers are idle", || daemon.is_idle()).await;

        let busy = daemon.metric("sudokud_worker_busy_seconds_total", &[]);
        let gap = |name| 100.0 * (daemon.metric(name, &[]) / busy - 1.0).abs();
        let note = format!("{} boards, {busy:.2} s", boards.len());
        report.at_most(
            &format!("Operations' gap, {command}"),
            gap("sudokud_work_seconds_total"),
            5.0,
            "%",
            &note,
        );
        if are_solved {
            report.at_most(
                &format!("Boards' gap, {command}"),
                gap("sudokud_board_solve_seconds_sum"),
                10.0,
                "%",
                "",
            );
        }
    }
}
