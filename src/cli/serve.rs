//! `sudokud serve`.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use tokio::runtime::Builder;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::{EnvFilter, filter::LevelFilter};

use super::signals::{self, Signals};
use crate::server::{Config, Server};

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
    let runtime = Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| format!("cannot start the runtime: {error}"))?;
    runtime.block_on(async {
        let unwatched = |error| format!("cannot watch for signals: {error}");
        let mut signals = Signals::watch().map_err(unwatched)?;
        let server = Server::bind(&args.config).await.map_err(|error| error.to_string())?;
        signals::on_hangup(server.reloader()).map_err(unwatched)?;
        server.run(async || signals.next().await).await;
        Ok(ExitCode::SUCCESS)
    })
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
