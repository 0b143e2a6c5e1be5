//! Output that earlier releases wrote, which today's commands must carry on and read.
//!
//! Each release has a folder in `tests/fixtures/stored`, which the script `write` there has filled.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    process::{Command, Output, Stdio},
};

use crate::common::BINARY;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/stored");
const RELEASES: [&str; 2] = ["59ef11e", "3ab63d3"];

/// The fields that say how a search went, and not what it found.
const STATISTICS: [&str; 5] =
    ["recursion_count", "guess_count", "backtrack_count", "max_depth", "solve_nanos"];

type Record = BTreeMap<String, serde_json::Value>;

/// A job of a release, and what it wrote.
struct Stored {
    name: String,
    arguments: Vec<String>,
    format: &'static str,
    text: String,
}

fn stored() -> Vec<Stored> {
    let read = |name: &str| fs::read_to_string(Path::new(FOLDER).join(name)).unwrap();
    let mut all = Vec::new();
    for release in RELEASES {
        for line in read(&format!("{release}/jobs.txt")).lines() {
            let (job, arguments) = line.split_once(' ').unwrap();
            for format in ["csv", "jsonl"] {
                let name = format!("{release}/{job}.{format}");
                let arguments = arguments.split(' ').map(String::from).collect();
                all.push(Stored { text: read(&name), name, arguments, format });
            }
        }
    }
    all
}

fn run(command: &mut Command) -> Output {
    command.current_dir(FOLDER).stdin(Stdio::null()).output().unwrap()
}

/// The records of `text`. A row of CSV must have a field for each heading.
fn records(text: &[u8], format: &str) -> Vec<Record> {
    if format == "jsonl" {
        return serde_json::Deserializer::from_slice(text)
            .into_iter()
            .map(Result::unwrap)
            .collect();
    }
    let rows = csv::Reader::from_reader(text).into_deserialize::<BTreeMap<String, String>>();
    rows.map(|row| row.unwrap().into_iter().map(|(key, text)| (key, text.into())).collect())
        .collect()
}

impl Stored {
    fn command(&self) -> Command {
        let mut command = Command::new(BINARY);
        command.args(&self.arguments).args(["--format", self.format]);
        command
    }

    /// Checks that `text` has this job's records, with every field that the release gave them.
    fn assert_is_finished_in(&self, text: &[u8]) {
        let (old, new) = (records(self.text.as_bytes(), self.format), records(text, self.format));
        assert_eq!(new.len(), old.len(), "{}", self.name);
        for (old, new) in old.iter().zip(&new) {
            for (field, value) in old.iter().filter(|(field, _)| !STATISTICS.contains(&&field[..]))
            {
                assert_eq!(new.get(field), Some(value), "{field} in {}: {old:?}", self.name);
            }
        }
    }
}

#[test]
fn a_job_of_an_earlier_release_is_resumed_where_it_was_torn() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    // `generate` carries on by --first-index, and opens no output.
    for job in stored().iter().filter(|job| job.arguments[0] != "generate") {
        let unbroken = run(&mut job.command());
        job.assert_is_finished_in(&unbroken.stdout);
        let ends: Vec<_> = job.text.match_indices('\n').map(|(at, _)| at + 1).collect();
        // The first cut is before the damaged board, and the second after it.
        for whole in [ends[1], ends[ends.len() - 2]] {
            let torn = &job.text[..whole + 20];
            fs::write(&path, torn).unwrap();
            let resumed = run(job.command().arg("--resume").arg("--output").arg(&path));
            let text = fs::read_to_string(&path).unwrap();
            assert_eq!(resumed.status, unbroken.status, "{}: {resumed:?}", job.name);
            assert!(text.starts_with(&job.text[..whole]), "{}: {text}", job.name);
            job.assert_is_finished_in(text.as_bytes());
        }
    }
}

#[test]
fn the_output_of_an_earlier_release_reads_as_its_puzzles() {
    for job in stored() {
        let read = run(Command::new(BINARY).args(["solve", "--format=jsonl", &job.name]));
        let puzzles = |records: Vec<Record>| -> Vec<_> {
            records.into_iter().map(|record| record["puzzle"].clone()).collect()
        };
        let written = puzzles(records(job.text.as_bytes(), job.format));
        assert_eq!(puzzles(records(&read.stdout, "jsonl")), written, "{}: {read:?}", job.name);
    }
}
