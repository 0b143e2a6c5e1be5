//! Jobs that are stopped, and carried on.

use std::{
    fs,
    path::PathBuf,
    process::{Command, Stdio},
    thread,
};

use crate::{
    Ended, Running,
    common::{
        BINARY,
        boards::{EASY, EASY_SOLUTION, HARD, Random, shuffles},
    },
    lines, run, wait_until,
};

/// A job that reads standard input, and writes to a file.
struct Job {
    _folder: tempfile::TempDir,
    output: PathBuf,
    args: Vec<String>,
}

impl Job {
    fn new(command: &str, format: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let output = folder.path().join("out");
        let args = [command, "--format", format, "--output", output.to_str().unwrap()];
        Self { args: args.map(String::from).into(), _folder: folder, output }
    }

    fn args<'a>(&'a self, more: &[&'a str]) -> Vec<&'a str> {
        self.args.iter().map(String::as_str).chain(more.iter().copied()).collect()
    }

    fn run(&self, more: &[&str], input: &str) -> Ended {
        run(&self.args(more), input)
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.output).unwrap_or_default()
    }

    /// The output without `solve_nanos`.
    fn untimed(&self) -> Vec<String> {
        let untimed = |line: &str| {
            let fields: Vec<_> = line.split(',').collect();
            let time = fields.iter().rposition(|field| field.contains("lanes")).map(|at| at - 1);
            let kept = fields.iter().enumerate().filter(|(at, _)| Some(*at) != time);
            kept.map(|(_, field)| *field).collect::<Vec<_>>().join(",")
        };
        self.text().lines().map(untimed).collect()
    }

    fn tear(&self, bytes: usize) {
        let text = self.text();
        fs::write(&self.output, &text[..text.len() - bytes]).unwrap();
    }

    /// Resumes on input that never ends, and sends a signal once the output has `size` bytes.
    fn signal_at(&self, signal: &str, size: usize, input: &str) -> Ended {
        let mut running = Running::start(&self.args(&["--resume"]));
        let (mut stdin, input) = (running.stdin.take().unwrap(), input.to_owned());
        let feeder = thread::spawn(move || {
            std::io::Write::write_all(&mut stdin, input.as_bytes()).ok();
            stdin
        });
        let has_grown = || fs::metadata(&self.output).is_ok_and(|file| file.len() >= size as u64);
        wait_until("the output has grown", has_grown);
        running.signal(signal);
        let _still_open = feeder.join().unwrap();
        running.end()
    }

    /// Resumes with a limit on the size of files, in blocks of 512 bytes.
    fn limit_at(&self, blocks: usize, input: &str) -> Ended {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -f {blocks} && exec \"$@\""), "sh", BINARY]);
        shell.args(self.args(&["--resume"]));
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut running = Running::of(shell);
        running.feed(input);
        running.end()
    }
}

#[test]
#[cfg(unix)]
fn a_job_that_is_killed_and_resumed_gives_the_output_of_an_unbroken_run() {
    let row = |(i, board): (usize, &String)| {
        format!("\"n, {i}\",{}", &board[..81 - usize::from(i % 97 == 0)])
    };
    let rows: Vec<_> = shuffles(EASY, 12_000).iter().enumerate().map(row).collect();
    let input = |count: usize| format!("id,puzzle\n{}", lines(&rows[..count]));
    let mut random = Random(11);
    for (command, format) in [("solve", "csv"), ("solve", "jsonl"), ("validate", "csv")] {
        let (unbroken, job) = (Job::new(command, format), Job::new(command, format));
        assert_eq!(unbroken.run(&[], &input(rows.len())).status, 1);
        let step = unbroken.text().len() / 8;
        for (round, way) in ["KILL", "TERM", "limit", "INT", "limit", "KILL"].iter().enumerate() {
            // Each round stops within its own eighth of the job.
            let size = round * step + step / 4 + random.below(step / 2);
            let input = input((round + 1) * rows.len() / 8);
            let (ended, status) = match *way {
                "limit" => (job.limit_at(size / 512, &input), 2),
                "KILL" => (job.signal_at(way, size, &input), -1),
                _ => (job.signal_at(way, size, &input), if *way == "INT" { 130 } else { 143 }),
            };
            assert_eq!(ended.status, status, "{ended:?}");
            if *way == "KILL" {
                job.tear(random.below(100));
                continue;
            }
            let records = job.text().lines().count() - usize::from(format == "csv");
            let advice =
                format!("to carry on, run the job again with --resume or --skip {records}\n");
            assert!(job.text().ends_with('\n') && ended.stderr.ends_with(&advice), "{ended:?}");
        }
        assert_eq!(job.run(&["--resume"], &input(rows.len())).status, 1);
        assert!(job.untimed() == unbroken.untimed(), "{command} {format}");
    }
}

#[test]
fn resuming_from_any_byte_gives_the_same_output() {
    for format in ["csv", "jsonl"] {
        let (job, input) = (Job::new("validate", format), lines(&[EASY, "oops", HARD]));
        job.run(&[], &input);
        let whole = job.text();
        let ends = whole.match_indices('\n').flat_map(|(at, _)| [at, at + 1]);
        for length in [0, 3, 40].into_iter().chain(ends) {
            fs::write(&job.output, &whole[..length]).unwrap();
            // The damaged board counts, whichever run met it.
            assert_eq!(job.run(&["--resume"], &input).status, 1);
            assert_eq!(job.text(), whole, "{format} from {length}");
        }
    }
}

#[test]
fn output_from_another_job_is_not_resumed_or_touched() {
    for format in ["csv", "jsonl"] {
        let job = Job::new("validate", format);
        let answered = format!("{EASY},{EASY_SOLUTION}");
        job.run(&[], &lines(&[&answered; 3]));
        job.tear(9);
        let torn = job.text();
        let changed = answered.replace("79", "97");
        for input in
            [[&answered, HARD, HARD], [&answered, &changed, HARD], ["", &answered, &answered]]
        {
            job.run(&["--resume"], &lines(&input)).assert_failed("is not for this board");
        }
        job.run(&["--resume"], &answered).assert_failed("the input at board 1");
        job.run(&["--resume", "--carry=1"], &answered).assert_failed("other fields");
        run(&[&["solve"], &job.args(&["--resume"])[1..]].concat(), EASY)
            .assert_failed("other fields");
        assert_eq!(job.text(), torn);
        for notes in ["my notes", "my\nnotes\n"] {
            fs::write(&job.output, notes).unwrap();
            job.run(&["--resume"], EASY).assert_failed("line 1 is not a result");
            assert_eq!(job.text(), notes);
        }
    }
    Job::new("solve", "text").run(&["--resume"], EASY).assert_failed("--format jsonl or csv");
}

#[test]
fn skip_never_joins_two_records_and_warns_when_the_output_ends_elsewhere() {
    for format in ["text", "grid", "csv", "jsonl"] {
        let (job, input) = (Job::new("validate", format), lines(&[EASY, HARD, EASY]));
        job.run(&[], &input);
        let whole = job.text();
        job.tear(20);
        let warning = job.run(&["--skip=2"], &input).stderr;
        assert!(warning.contains("torn result") && !warning.contains("--skip"), "{warning}");
        assert_eq!(job.text(), whole);
        assert!(
            job.run(&["--skip=2"], &input).stderr.contains("ends after board 3, but --skip is 2")
        );

        fs::write(&job.output, "my notes").unwrap();
        assert!(job.run(&["--skip=2"], &input).stderr.contains("warning"));
        assert!(job.text().starts_with("my notes\n"));
    }
}
