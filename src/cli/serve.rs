//! `sudokud serve`.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use tokio::runtime::Builder;
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder};
use tracing_subscriber::{EnvFilter, filter::LevelFilter, prelude::*};

use super::signals::{self, Signals};
use crate::server::{Config, Export, Server};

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
    // The log is dropped last, since the last spans may give it something to say.
    let (log, _flush_on_exit) = NonBlockingBuilder::default()
        .buffered_lines_limit(MAX_WAITING_LOG_LINES)
        .finish(io::stderr());
    let export = Export::from_environment()?;
    subscribe(args.log_format, log, export.as_ref());
    let runtime = Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| format!("cannot start the runtime: {error}"))?;
    runtime.block_on(async {
        let unwatched = |error| format!("cannot watch for signals: {error}");
        let mut signals = Signals::watch().map_err(unwatched)?;
        let server =
            Server::bind(&args.config, export.as_ref()).await.map_err(|error| error.to_string())?;
        signals::on_hangup(server.reloader()).map_err(unwatched)?;
        server.run(async || signals.next().await).await;
        Ok(ExitCode::SUCCESS)
    })
}

/// Sends events to the log, and the spans of calls to any `export`.
fn subscribe(format: LogFormat, log: NonBlocking, export: Option<&Export>) {
    let filter =
        EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let lines = tracing_subscriber::fmt::layer().with_writer(log).with_target(false);
    let lines = match format {
        LogFormat::Text => lines
            .with_ansi(io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none())
            .boxed(),
        LogFormat::Json => lines.json().with_span_list(false).boxed(),
    };
    let mut layers = vec![lines.with_filter(filter).boxed()];
    layers.extend(export.map(|export| export.layer().boxed()));
    tracing_subscriber::registry().with(layers).init();
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(cause = panic.to_string(), "a thread panicked")
    }));
}
