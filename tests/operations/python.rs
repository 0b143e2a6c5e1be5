//! The Python example, and plain grpcio clients, against the real binary.

use std::{
    env, fs,
    process::{Command, Stdio},
};

use tempfile::TempDir;

use crate::{
    common::{
        Daemon,
        boards::{EASY, EASY_SOLUTION, HARD, shuffles, solves},
        eventually,
    },
    support::*,
};

/// A command that runs a script of this repository in a folder that holds `boards.txt`.
pub fn script(path: &str, boards: &str) -> (Command, TempDir) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("boards.txt"), boards).unwrap();
    let mut command = Command::new(env::var_os("SUDOKUD_PYTHON").unwrap_or("python3".into()));
    command.arg(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).current_dir(&folder);
    (command, folder)
}

#[test]
#[ignore = "needs Python with clients/python installed"]
fn the_python_client_makes_all_four_calls() {
    let daemon = Daemon::start(&[]);
    let boards = shuffles(HARD, 2500);
    let (mut client, _folder) =
        script("examples/python/client.py", &format!("# A comment.\n{}\n123\n", boards.join("\n")));
    let output = client.args(["boards.txt", "--server", &daemon.address]).output().unwrap();
    let notes = String::from_utf8_lossy(&output.stderr).into_owned();
    let results = success(Ok(output));

    let results: Vec<Vec<_>> = results.lines().map(|line| line.split(' ').collect()).collect();
    assert_eq!(results[2500..], [["-", "malformed", "0"]]);
    for (board, result) in boards.iter().zip(&results) {
        assert!(solves(board.as_bytes(), result[0].as_bytes(), (3, 3)) && result[1] == "unique");
    }
    for expected in ["valid=False", EASY_SOLUTION, "board 2501: ", "has answered 2502 boards"] {
        assert!(notes.contains(expected), "{notes}");
    }
    assert_eq!(
        ["Validate", "Solve", "SolveBatch", "GetStatus"].map(|method| daemon.handled(method, "OK")),
        // The batch asks for the daemon's limits.
        [1.0, 1.0, 1.0, 2.0]
    );
}

#[test]
#[ignore = "needs Python with clients/python installed"]
fn a_python_client_that_sends_one_board_a_message_and_pauses_gets_every_result() {
    let daemon = Daemon::start(&[]);
    let boards = shuffles(EASY, 200_000);
    let (mut client, _folder) =
        script("tests/operations/grpcio/slow_reader.py", &boards.join("\n"));
    let solutions = success(client.args([&daemon.address, "boards.txt"]).output());
    assert_eq!(solutions.lines().count(), boards.len());
    for (board, solution) in boards.iter().zip(solutions.lines()) {
        assert!(solves(board.as_bytes(), solution.as_bytes(), (3, 3)));
    }
}

#[tokio::test]
#[ignore = "needs Python with clients/python installed"]
async fn a_python_client_with_two_addresses_loses_no_call_while_one_daemon_drains() {
    let mut daemons = [(); 2].map(|()| Daemon::start(&[]));
    let (mut client, _folder) = script("tests/operations/grpcio/failover.py", "");
    client.args(daemons.iter().map(|daemon| &daemon.address));
    let client = client.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let is_called = |daemon: &Daemon| daemon.handled("Solve", "OK") > 500.0;
    eventually("a daemon is called", || daemons.iter().any(is_called)).await;
    daemons.sort_by_key(|daemon| !is_called(daemon));

    // The unread stream keeps the drain going.
    let connection = crate::common::raw::Connection::open(&daemons[0]).await;
    let _stalled = stalled_stream(&connection).await;
    until_gauge(&daemons[0], "open_streams", 1.0).await;
    daemons[0].signal("TERM");
    eventually("the other is called", || is_called(&daemons[1])).await;
    assert!(success(client.wait_with_output()).trim().parse::<u32>().unwrap() > 1000);
}
