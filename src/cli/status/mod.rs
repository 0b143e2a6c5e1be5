//! `sudokud status`.

mod activity;
mod figures;
mod json;
mod view;
mod watch;

use std::{
    io::{self, Write},
    process::ExitCode,
    time::Duration,
};

use super::connect::{Connection, Server};
use crate::proto::{GetStatusRequest, GetStatusResponse};

const DEFAULT_SERVER: &str = "http://127.0.0.1:50051";

/// A daemon answers GetStatus however busy it is, so one that takes this long is not there.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, clap::Args)]
#[command(mut_arg("server", |server| server.help(format!("The daemon [default: {DEFAULT_SERVER}]"))))]
pub(super) struct Args {
    /// Keep a live view open until Ctrl-C; into a pipe, write a line for each interval
    #[arg(long, short)]
    watch: bool,

    /// The time between updates of --watch
    #[arg(long, value_name = "TIME", default_value = "1s", requires = "watch", value_parser = interval)]
    interval: Duration,

    /// How to write the status; with --watch, json is a line for each interval
    #[arg(long, short, value_enum, default_value = "text")]
    format: Format,

    #[command(flatten)]
    server: Server,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

fn interval(text: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let allowed = Duration::from_millis(10)..=Duration::from_secs(3600);
    allowed.contains(&time).then_some(time).ok_or_else(|| "must be from 10ms to 1h".to_owned())
}

pub(super) async fn run(args: Args) -> Result<ExitCode, String> {
    let connection = args.server.connect_or(DEFAULT_SERVER)?;
    // A wrong address or token fails here, with or without --watch.
    let status = fetch(&connection).await?;
    let written = if args.watch {
        watch::run(&connection, status, args.interval, args.format).await
    } else if args.format == Format::Json {
        writeln!(io::stdout(), "{}", json::line(&status))
    } else {
        let lines = view::summary(name(&connection), &status);
        lines.iter().try_for_each(|line| writeln!(io::stdout(), "{line}"))
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the status: {error}"))
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn name(connection: &Connection) -> &str {
    &connection.client.daemon().name
}

async fn fetch(connection: &Connection) -> Result<GetStatusResponse, String> {
    let mut stub = connection.stub();
    match tokio::time::timeout(PATIENCE, stub.get_status(GetStatusRequest {})).await {
        Ok(Ok(response)) => Ok(response.into_inner()),
        Ok(Err(status)) => Err(connection.describe(&status)),
        Err(_) => Err(format!("{}: no answer in {} seconds", name(connection), PATIENCE.as_secs())),
    }
}
