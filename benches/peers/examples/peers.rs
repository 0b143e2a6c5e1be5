//! Runs a peer on a file of 9x9 boards, one a line.
//!
//! ```text
//! peers solve LIMIT INPUT OUTPUT [TDOKU]   time the solving alone, and print nanoseconds of CPU
//! peers count LIMIT TDOKU                  the same for tdoku on the empty board
//! peers job INPUT OUTPUT                   the `sudoku` crate from file to file
//! ```
//!
//! `solve` runs tdoku if it is given the path of its shared library, and else the `sudoku` crate.
//! For each board it writes the count of solutions as one digit, and then the first solution, or
//! dots where the peer gives none.

use std::{
    env,
    error::Error,
    fs::{self, File},
    io::{BufRead, BufReader, BufWriter, Write},
    time::Duration,
};

use rustix::time::{ClockId, clock_gettime};
use sudoku::Sudoku;

const CELLS: usize = 81;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Tdoku = unsafe extern "C" fn(*const u8, usize, u32, *mut u8, *mut usize) -> usize;

/// Takes a line and a limit, writes the first solution, and gives the count.
trait Solver: Fn(&[u8; CELLS + 1], usize, &mut [u8]) -> usize {}
impl<F: Fn(&[u8; CELLS + 1], usize, &mut [u8]) -> usize> Solver for F {}

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    match &args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["solve", limit, input, output] => solve(limit.parse()?, input, output, sudoku_crate),
        ["solve", limit, input, output, library] => solve(limit.parse()?, input, output, tdoku(library)?),
        ["count", limit, library] => count(limit.parse()?, tdoku(library)?),
        ["job", input, output] => job(input, output),
        _ => Err("usage: peers solve LIMIT INPUT OUTPUT [TDOKU] | peers count LIMIT TDOKU | peers job INPUT OUTPUT".into()),
    }
}

fn tdoku(path: &str) -> Result<impl Solver> {
    // SAFETY: the caller names tdoku's library, whose header gives this signature.
    let library = Box::leak(Box::new(unsafe { libloading::Library::new(path) }?));
    let tdoku = *unsafe { library.get::<Tdoku>(b"TdokuSolverDpllTriadSimd") }?;
    Ok(move |line: &[u8; CELLS + 1], limit, solution: &mut [u8]| {
        // SAFETY: tdoku reads the cells and the line end, and writes at most 81 bytes.
        unsafe { tdoku(line.as_ptr(), limit, 0, solution.as_mut_ptr(), &mut 0) }
    })
}

fn sudoku_crate(line: &[u8; CELLS + 1], limit: usize, solution: &mut [u8]) -> usize {
    let cells = std::array::from_fn(|cell| line[cell].saturating_sub(b'0'));
    let mut found = [[0; CELLS]; 1];
    let count = Sudoku::from_bytes(cells)
        .map_or(0, |board| board.solutions_up_to_buffer(&mut found, limit));
    solution.iter_mut().zip(found[0]).for_each(|(symbol, digit)| *symbol = b'0' + digit);
    count
}

fn solve(limit: usize, input: &str, output: &str, solver: impl Solver) -> Result<()> {
    let lines = fs::read(input)?;
    let mut results = vec![b'.'; lines.len()];
    let start = cpu_time()?;
    for (line, result) in lines.as_chunks().0.iter().zip(results.chunks_exact_mut(CELLS + 1)) {
        result[0] = b'0' + solver(line, limit, &mut result[1..]) as u8;
    }
    println!("{}", (cpu_time()? - start).as_nanos());
    Ok(fs::write(output, results)?)
}

fn count(limit: usize, solver: impl Solver) -> Result<()> {
    let mut line = [b'.'; CELLS + 1];
    line[CELLS] = b'\n';
    let start = cpu_time()?;
    assert_eq!(solver(&line, limit, &mut [0; CELLS]), limit);
    println!("{}", (cpu_time()? - start).as_nanos());
    Ok(())
}

fn job(input: &str, output: &str) -> Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, File::open(input)?);
    let mut output = BufWriter::with_capacity(1 << 16, File::create(output)?);
    let mut line = Vec::new();
    let mut result = [b'\n'; CELLS + 3];
    while input.read_until(b'\n', &mut line)? > 0 {
        let count = sudoku_crate(line[..].try_into()?, 2, &mut result[..CELLS]);
        result[CELLS..CELLS + 2].copy_from_slice(&[b' ', b'0' + count as u8]);
        output.write_all(&result)?;
        line.clear();
    }
    Ok(output.flush()?)
}

fn cpu_time() -> Result<Duration> {
    Ok(clock_gettime(ClockId::ThreadCPUTime).try_into()?)
}
