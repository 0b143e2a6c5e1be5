//! Compares generating and canonical forms with the `sudoku` crate, and rating with qqwing, by CPU
//! time on Linux.
//!
//! ```text
//! puzzles SUDOKUD [FILE]
//! ```
//!
//! `sudokud` runs as a whole command with one worker, so its figures include the embedded daemon,
//! gRPC and the output. With a file of unique 9x9 puzzles, it compares only the canonical forms, of
//! those and of their solutions. Every run's output is checked, outside the timed part.

use std::{
    collections::HashSet,
    env,
    error::Error,
    fs::{self, File},
    path::Path,
    process::{self, Command, Stdio},
    time::Duration,
};

use rustix::time::{ClockId, clock_gettime};
use sudoku::{Sudoku, Symmetry};

const RUNS: usize = 5;
const GENERATED: usize = 20_000;
const RATED: usize = 20_000;
/// How often sudokud is given each board for its form, so that a run takes many ticks.
const REPEATS: u32 = 8;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let sudokud = env::args().nth(1).ok_or("usage: puzzles SUDOKUD [FILE]")?;
    let folder = env::temp_dir().join(format!("sudokud-puzzles-{}", process::id()));
    fs::create_dir(&folder)?;
    let compared = match env::args().nth(2) {
        Some(file) => canonical_forms(&sudokud, &file, &folder),
        None => generating(&sudokud, &folder).and_then(|()| rating(&sudokud, &folder)),
    };
    fs::remove_dir_all(&folder)?;
    compared
}

fn generating(sudokud: &str, folder: &Path) -> Result<()> {
    compare("generate", "sudoku crate", GENERATED, |run| {
        let args = format!("generate --count {GENERATED} --seed {run}");
        let (ours, lines) = timed(sudokud, &args, Stdio::null(), folder)?;
        let puzzles = lines.lines().map(Sudoku::from_str_line);
        check(&puzzles.collect::<std::result::Result<Vec<_>, _>>()?)?;

        let start = clock_gettime(ClockId::ThreadCPUTime);
        let puzzles: Vec<_> =
            (0..GENERATED).map(|_| Sudoku::generate_with_symmetry(Symmetry::None)).collect();
        let theirs = (clock_gettime(ClockId::ThreadCPUTime) - start).try_into()?;
        check(&puzzles)?;
        Ok([ours, theirs])
    })
}

/// Checks that all are there and unique, and that one in a hundred is minimal.
fn check(puzzles: &[Sudoku]) -> Result<()> {
    let is_minimal = |puzzle: &Sudoku| {
        (0..81).all(|cell| {
            let mut cells = puzzle.to_bytes();
            std::mem::take(&mut cells[cell]) == 0
                || Sudoku::from_bytes(cells).is_ok_and(|fewer| !fewer.is_uniquely_solvable())
        })
    };
    let is_right = puzzles.len() == GENERATED
        && puzzles.iter().all(|puzzle| puzzle.is_uniquely_solvable())
        && puzzles.iter().step_by(100).all(is_minimal);
    if is_right { Ok(()) } else { Err("a puzzle is missing, ambiguous or not minimal".into()) }
}

fn rating(sudokud: &str, folder: &Path) -> Result<()> {
    let input = folder.join("puzzles.txt");
    let args = format!("generate --count {RATED} --seed 1");
    fs::write(&input, timed(sudokud, &args, Stdio::null(), folder)?.1)?;
    compare("rate", "qqwing", RATED, |_| {
        let rate = |program, args| timed(program, args, File::open(&input)?.into(), folder);
        let (ours, our_rows) = rate(sudokud, "solve --rate --format csv")?;
        let (theirs, their_rows) = rate("qqwing", "--solve --stats --csv")?;
        let [our_classes, their_classes] = [our_rows, their_rows].map(|csv| difficulties(&csv));
        if our_classes.len() != RATED || our_classes != their_classes {
            return Err("the difficulties differ".into());
        }
        Ok([ours, theirs])
    })
}

/// The command also solves each board, so its time without `--canonical` is taken off.
fn canonical_forms(sudokud: &str, file: &str, folder: &Path) -> Result<()> {
    let text = fs::read_to_string(file)?;
    let puzzles: Vec<_> =
        text.lines().filter_map(|line| Sudoku::from_str_line(line).ok()).collect();
    let grids = puzzles.iter().filter_map(|puzzle| puzzle.solution()).collect();
    for (job, mut boards) in [("forms of puzzles", puzzles), ("forms of grids", grids)] {
        // A file may be in a canonical order already.
        boards.iter_mut().for_each(Sudoku::shuffle);
        let input = folder.join("boards.txt");
        let lines: String =
            boards.iter().map(|board| format!("{}\n", board.to_str_line())).collect();
        fs::write(&input, lines.repeat(REPEATS as usize))?;
        compare(job, "sudoku crate", boards.len(), |_| {
            let solve = |args| timed(sudokud, args, File::open(&input)?.into(), folder);
            let ((plain, _), (with_forms, results)) =
                (solve("solve")?, solve("solve --canonical")?);
            let start = clock_gettime(ClockId::ThreadCPUTime);
            let forms: Vec<_> = boards.iter().map(Sudoku::canonicalized).collect();
            let theirs = (clock_gettime(ClockId::ThreadCPUTime) - start).try_into()?;
            // The crate's form is another, but must part the boards into as many classes.
            let their_classes: HashSet<_> = forms.iter().flatten().map(|(form, _)| form).collect();
            let our_classes: HashSet<_> =
                results.lines().filter_map(|line| line.split("canonical=").nth(1)).collect();
            if our_classes.len() != their_classes.len() {
                return Err("the classes differ".into());
            }
            Ok([with_forms.saturating_sub(plain) / REPEATS, theirs])
        })?;
    }
    Ok(())
}

/// The column of difficulties, in qqwing's four classes.
fn difficulties(csv: &str) -> Vec<String> {
    let csv = csv.to_lowercase().replace("hard", "expert");
    let mut rows = csv.lines().map(|line| line.split(','));
    let column = rows.next().and_then(|mut header| header.position(|name| name == "difficulty"));
    rows.filter_map(|mut row| Some(row.nth(column?)?.to_owned())).collect()
}

/// Prints the best of several runs, each of which times sudokud and then the peer.
fn compare(
    job: &str,
    peer: &str,
    puzzles: usize,
    run: impl Fn(usize) -> Result<[Duration; 2]>,
) -> Result<()> {
    let runs = (0..RUNS).map(run).collect::<Result<Vec<_>>>()?;
    let [ours, theirs] = [0, 1].map(|side| {
        let best = runs.iter().map(|times| times[side]).min().unwrap_or_default();
        best.as_secs_f64() * 1e6 / puzzles as f64
    });
    println!("{job}: sudokud {ours:.1} µs, {peer} {theirs:.1} µs, {:.1}x", theirs / ours);
    Ok(())
}

/// Runs a program into a file, and gives its CPU time and its output.
fn timed(program: &str, args: &str, input: Stdio, folder: &Path) -> Result<(Duration, String)> {
    let (output, start) = (folder.join("output"), children_time()?);
    let mut command = Command::new(program);
    command.args(args.split(' ')).env("SUDOKUD_WORKERS", "1");
    let ended = command.stdin(input).stdout(File::create(&output)?).output();
    let ended = ended.map_err(|error| format!("{program}: {error}"))?;
    if !ended.status.success() {
        return Err(format!("{program}: {}", String::from_utf8_lossy(&ended.stderr)).into());
    }
    Ok((children_time()? - start, fs::read_to_string(output)?))
}

/// The user and system time of every child that has ended, which Linux counts in ticks of 10 ms.
fn children_time() -> Result<Duration> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    let ticks = fields.skip(13).take(2).map(str::parse::<u64>).sum::<std::result::Result<u64, _>>();
    Ok(Duration::from_millis(10 * ticks?))
}
