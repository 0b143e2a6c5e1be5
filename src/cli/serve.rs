//! `sudokud serve`.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
    time::Duration,
};

use tokio::runtime::{Builder, Runtime};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::{EnvFilter, filter::LevelFilter};

use super::signals::{self, Signals};
use crate::server::{Config, Server};

/// The workers that one thread for the sockets keeps supplied with 17-clue boards.
const WORKERS_PER_SOCKET_THREAD: usize = 4;

/// How often the allocator is told to give its free pages back. It does that by itself only while
/// it is in use.
const TRIM_INTERVAL: Duration = Duration::from_secs(2);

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
    let runtime = runtime(args.config.engine.workers())
        .map_err(|error| format!("cannot start the runtime: {error}"))?;
    runtime.block_on(async {
        let unwatched = |error| format!("cannot watch for signals: {error}");
        let mut signals = Signals::watch().map_err(unwatched)?;
        let server = Server::bind(&args.config).await.map_err(|error| error.to_string())?;
        signals::on_hangup(server.reloader()).map_err(unwatched)?;
        tokio::spawn(trim_memory());
        server.run(async || signals.next().await).await;
        Ok(ExitCode::SUCCESS)
    })
}

fn runtime(workers: usize) -> io::Result<Runtime> {
    match workers.div_ceil(WORKERS_PER_SOCKET_THREAD) {
        // With no sibling to wake, a round trip is shorter.
        1 => Builder::new_current_thread().enable_all().build(),
        threads => Builder::new_multi_thread()
            .worker_threads(threads)
            .thread_name("sockets")
            .enable_all()
            .build(),
    }
}

async fn trim_memory() {
    loop {
        tokio::time::sleep(TRIM_INTERVAL).await;
        mimalloc::collect(true);
    }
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
