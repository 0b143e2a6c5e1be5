//! The command line. Results go to standard output, and everything else to standard error.

mod completions;
mod connect;
mod dedup;
mod explain;
mod generate;
mod job;
mod range;
mod serve;
mod shuffle;
mod signals;
mod solve;
mod status;
mod validate;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, error::ErrorKind};

/// The job could not run or finish.
const TROUBLE: u8 = 2;

/// Validates, solves, rates and generates Sudoku boards in bulk, over gRPC
#[derive(Debug, Parser)]
#[command(name = "sudokud", version)]
enum Command {
    /// Run the daemon
    Serve(serve::Args),
    /// Solve the boards in files
    Solve(solve::Args),
    /// Check the boards in files, and judge their answers if they have them
    Validate(validate::Args),
    /// Make puzzles that have one solution each
    Generate(generate::Args),
    /// List the steps by which a player can solve each board, or give a hint
    Explain(explain::Args),
    /// Drop the 4x4, 6x6 and 9x9 puzzles that repeat an earlier one, even in disguise
    ///
    /// Its memory grows with each board that it keeps, and with each in --against.
    Dedup(dedup::Args),
    /// Write disguised copies of each board and its answer, with digits and lines reordered
    Shuffle(shuffle::Args),
    /// Show a daemon's limits, load and totals
    Status(status::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match Command::try_parse() {
        Ok(command) => run(command),
        Err(error) if is_help(&error) => error.exit(),
        Err(error) => Err(one_line(&error)),
    };
    outcome.unwrap_or_else(|cause| {
        let _ = writeln!(io::stderr(), "sudokud: {cause}");
        ExitCode::from(TROUBLE)
    })
}

fn run(command: Command) -> Result<ExitCode, String> {
    match command {
        Command::Serve(args) => serve::run(&args),
        Command::Solve(args) => block_on(job::run(solve::Solving::new(args))),
        Command::Validate(args) => block_on(job::run(validate::Validating::new(args))),
        // On the wire, a count of zero asks for the default.
        Command::Generate(args) if args.count == 0 => Ok(ExitCode::SUCCESS),
        Command::Generate(args) => block_on(job::run(generate::Generation::new(args))),
        Command::Explain(args) => block_on(job::run(explain::Explaining::new(args))),
        Command::Dedup(args) => block_on(job::run(dedup::Deduping::new(args))),
        Command::Shuffle(args) => block_on(job::run(shuffle::Shuffling::new(args))),
        Command::Status(args) => block_on(status::run(args)),
        Command::Completions(args) => completions::run(&args, Command::command()),
    }
}

/// Runs a client command, and its embedded daemon if it has one.
fn block_on(command: impl Future<Output = Result<ExitCode, String>>) -> Result<ExitCode, String> {
    // Connections have a thread of their own, so they stay alive while a write of results blocks.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    let runtime = runtime.map_err(|error| format!("cannot start the runtime: {error}"))?;
    let outcome = runtime.block_on(command);
    // A thread may still be waiting for standard input.
    runtime.shutdown_background();
    outcome
}

fn is_help(error: &clap::Error) -> bool {
    !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
}

/// A usage error with its tips, and without the usage, so that a service's log shows it whole.
fn one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let is_footer =
        |line: &&str| line.starts_with("Usage:") || line.starts_with("For more information");
    let lines: Vec<_> = text
        .lines()
        .take_while(|line| !is_footer(line))
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    format!(
        "{} (see --help)",
        lines.join(" ").trim_start_matches("error: ").replace(" tip: ", "; ")
    )
}
