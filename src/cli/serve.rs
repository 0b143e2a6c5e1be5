//! `sudokud serve`.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use tokio::runtime::{Builder, Runtime};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::{EnvFilter, filter::LevelFilter};

use super::signals::Signals;
use crate::server::{Config, Server};

/// The workers that one thread of each kind keeps supplied with 17-clue boards.
const WORKERS_PER_SOCKET_THREAD: usize = 8;
const WORKERS_PER_STREAM_THREAD: usize = 2;

/// Lines that wait for a slow log reader. Past this they are dropped, and no call waits.
const MAX_WAITING_LOG_LINES: usize = 8192;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The form of the log on standard error; RUST_LOG filters it
    #[arg(long, env = "SUDOKUD_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,

    #[command(flatten)]
    config: Config,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub(super) fn run(args: &Args) -> Result<ExitCode, String> {
    let _flush_on_exit = start_logging(args.log_format);
    let (sockets, streams) = runtimes(args.config.engine.workers())
        .map_err(|error| format!("cannot start the runtime: {error}"))?;
    sockets.block_on(async {
        let mut signals =
            Signals::watch().map_err(|error| format!("cannot watch for signals: {error}"))?;
        let server = Server::bind(&args.config, streams.handle().clone())
            .await
            .map_err(|error| error.to_string())?;
        server.run(async || signals.next().await).await;
        Ok(ExitCode::SUCCESS)
    })
}

/// One runtime for the sockets and the unary calls, and one to decode and encode the streams. Easy
/// boards can keep the second full, and a unary call on it would wait at each of its steps.
fn runtimes(workers: usize) -> io::Result<(Runtime, Runtime)> {
    let threaded = |name, threads| {
        Builder::new_multi_thread().worker_threads(threads).thread_name(name).enable_all().build()
    };
    let sockets = match workers.div_ceil(WORKERS_PER_SOCKET_THREAD) {
        // With no sibling to wake, a round trip is shorter.
        1 => Builder::new_current_thread().enable_all().build()?,
        threads => threaded("sockets", threads)?,
    };
    Ok((sockets, threaded("streams", workers.div_ceil(WORKERS_PER_STREAM_THREAD))?))
}

fn start_logging(format: LogFormat) -> WorkerGuard {
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(MAX_WAITING_LOG_LINES)
        .finish(io::stderr());
    let filter =
        EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let logs =
        tracing_subscriber::fmt().with_env_filter(filter).with_writer(writer).with_target(false);
    match format {
        LogFormat::Text => logs
            .with_ansi(io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none())
            .init(),
        LogFormat::Json => logs.json().with_span_list(false).init(),
    }
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(cause = panic.to_string(), "a thread panicked")
    }));
    guard
}
