//! The daemon's settings. Each is a flag of `sudokud serve` and a `SUDOKUD_*` variable.

use std::{num::NonZero, path::PathBuf, thread, time::Duration};

use clap::{Args, builder::RangedU64ValueParser};

use super::origin::Origin;
use crate::{pool::Admission, solver::InstructionSet};

#[derive(Clone, Debug, Args)]
pub(crate) struct Config {
    /// Where to serve gRPC: HOST:PORT, where port 0 picks a free one, or unix:PATH
    #[arg(long, env = "SUDOKUD_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:50051")]
    pub listen: String,

    /// Where to serve /metrics, /healthz and /readyz, or "off"
    #[arg(
        long,
        env = "SUDOKUD_METRICS_LISTEN",
        value_name = "ADDRESS",
        default_value = "127.0.0.1:9464"
    )]
    pub metrics_listen: String,

    /// Where to serve JSON, gRPC-Web and the console, or "off"
    #[arg(long, env = "SUDOKUD_HTTP_LISTEN", value_name = "ADDRESS", default_value = "off")]
    pub http_listen: String,

    /// Let pages from this origin, such as https://app.example.com, call --http-listen; may repeat
    #[arg(long, env = "SUDOKUD_HTTP_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',')]
    pub http_allow_origin: Vec<Origin>,

    #[command(flatten)]
    pub engine: Engine,

    #[command(flatten)]
    pub limits: Limits,

    #[command(flatten)]
    pub security: Security,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Solving")]
pub(crate) struct Engine {
    /// Threads that solve [default: one for each core]
    #[arg(long, env = "SUDOKUD_WORKERS", value_name = "N", value_parser = count(1, 4096))]
    workers: Option<usize>,

    /// Force a lower instruction set: avx512, avx2, sse4.2, sse2 or neon
    #[arg(long, env = "SUDOKUD_INSTRUCTION_SET", value_name = "NAME", default_value = "auto")]
    pub instruction_set: InstructionSet,

    /// Log each board that takes this much of the workers' time
    #[arg(long, env = "SUDOKUD_SLOW_BOARD", value_name = "TIME", default_value = "1s", value_parser = time)]
    pub slow_board: Duration,
}

impl Engine {
    pub fn workers(&self) -> usize {
        self.workers.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZero::get))
    }
}

#[derive(Clone, Copy, Debug, Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct Limits {
    /// The budget for all that clients can make the daemon hold, such as 512MiB
    /// [default: 512MiB and 128MiB for each worker, within three quarters of the cgroup's limit]
    #[arg(long, env = "SUDOKUD_MAX_MEMORY", value_name = "SIZE", value_parser = size)]
    pub max_memory: Option<usize>,

    /// The largest batch request, after decompression
    #[arg(long, env = "SUDOKUD_MAX_MESSAGE_BYTES", value_name = "N", default_value_t = 4 << 20)]
    #[arg(value_parser = count(1024, 1 << 30))]
    pub max_message_bytes: usize,

    /// Batch and Generate calls open at once
    #[arg(long, env = "SUDOKUD_MAX_STREAMS", value_name = "N", default_value_t = 256)]
    #[arg(value_parser = count(1, 1 << 20))]
    pub max_streams: usize,

    /// Unary calls under way at once, such as Solve and SolveMany
    #[arg(long, env = "SUDOKUD_MAX_UNARY_CALLS", value_name = "N", default_value_t = 1024)]
    #[arg(value_parser = count(1, 1 << 20))]
    pub max_unary_calls: usize,

    /// Connections open at once
    #[arg(long, env = "SUDOKUD_MAX_CONNECTIONS", value_name = "N", default_value_t = 1024)]
    #[arg(value_parser = count(1, 1 << 20))]
    pub max_connections: usize,

    /// Boards in flight for one stream [default: 8192 for each worker]
    #[arg(long, env = "SUDOKUD_MAX_BOARDS_PER_STREAM", value_name = "N")]
    #[arg(value_parser = count(Admission::RESERVED as u64, 1 << 28))]
    max_boards_per_stream: Option<usize>,

    /// Boards in flight for all streams, beyond 2048 reserved for each [default: 32768 for each worker]
    #[arg(long, env = "SUDOKUD_MAX_BOARDS_IN_FLIGHT", value_name = "N")]
    #[arg(value_parser = count(0, 1 << 28))]
    max_boards_in_flight: Option<usize>,

    /// The longest timeout for one board that a caller may ask for
    #[arg(long, env = "SUDOKUD_MAX_TIMEOUT", value_name = "TIME", default_value = "60s", value_parser = time)]
    pub max_timeout: Duration,

    /// End a call whose results go unread, or whose request stops coming, for this long
    #[arg(long, env = "SUDOKUD_STALL_TIMEOUT", value_name = "TIME", default_value = "60s", value_parser = time)]
    pub stall_timeout: Duration,

    /// Have each connection's client reconnect after about this long; open calls run on
    #[arg(long, env = "SUDOKUD_MAX_CONNECTION_AGE", value_name = "TIME", default_value = "off", value_parser = time_or_off)]
    pub max_connection_age: TimeOrOff,

    /// After SIGTERM or SIGINT, report not ready but go on serving for this long, and then drain
    #[arg(long, env = "SUDOKUD_SHUTDOWN_DELAY", value_name = "TIME", default_value = "0s", value_parser = time_or_zero)]
    pub shutdown_delay: Duration,

    /// In the drain, cut short the calls that are still open after this long
    #[arg(long, env = "SUDOKUD_DRAIN_TIMEOUT", value_name = "TIME", default_value = "10s", value_parser = time)]
    pub drain_timeout: Duration,

    /// Ping each connection this often, and close it if the answer takes as long again
    #[arg(long, env = "SUDOKUD_KEEPALIVE", value_name = "TIME", default_value = "60s", value_parser = time)]
    pub keepalive: Duration,

    /// Close a connection whose TLS handshake, HTTP/2 preface or HTTP/1 request takes longer
    #[arg(long, env = "SUDOKUD_HANDSHAKE_TIMEOUT", value_name = "TIME", default_value = "10s", value_parser = time)]
    pub handshake_timeout: Duration,
}

impl Limits {
    /// The longest time that a flag may give, which is as long as `timeout_ms` can say.
    pub const LONGEST: Duration = Duration::from_millis(u32::MAX as u64);

    pub const LEAST_MEMORY: usize = 32 << 20;

    pub fn max_boards_per_stream(&self, workers: usize) -> usize {
        self.max_boards_per_stream.unwrap_or(4 * Admission::RESERVED * workers)
    }

    pub fn max_boards_in_flight(&self, workers: usize) -> usize {
        self.max_boards_in_flight.unwrap_or(16 * Admission::RESERVED * workers)
    }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Security")]
pub(crate) struct Security {
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "SUDOKUD_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,

    /// The PEM key of --tls-cert
    #[arg(long, env = "SUDOKUD_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,

    /// Require a client certificate signed by one of these PEM certificates
    #[arg(long, env = "SUDOKUD_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    pub tls_client_ca: Option<PathBuf>,

    /// Require the bearer token in this file on every call but health checks
    #[arg(long, env = "SUDOKUD_TOKEN_FILE", value_name = "FILE")]
    pub token_file: Option<PathBuf>,

    /// Name clients, with their tokens, certificates and weights, in this TOML file
    #[arg(long, env = "SUDOKUD_CLIENTS_FILE", value_name = "FILE")]
    pub clients_file: Option<PathBuf>,
}

fn size(text: &str) -> Result<usize, String> {
    let bytes = usize::try_from(text.parse::<bytesize::ByteSize>()?.as_u64()).ok();
    let allowed = |bytes: &usize| (Limits::LEAST_MEMORY..=usize::MAX / 4).contains(bytes);
    bytes.filter(allowed).ok_or_else(|| {
        "must be at least 32MiB, with its unit: the process itself takes half of that".to_owned()
    })
}

fn count(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

fn time(text: &str) -> Result<Duration, String> {
    time_from(Duration::from_millis(1), text)
}

/// Under its own name, clap would take this type for a flag that may be left out.
type TimeOrOff = Option<Duration>;

fn time_or_off(text: &str) -> Result<TimeOrOff, String> {
    if text == "off" { Ok(None) } else { time(text).map(Some) }
}

fn time_or_zero(text: &str) -> Result<Duration, String> {
    time_from(Duration::ZERO, text)
}

fn time_from(least: Duration, text: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if (least..=Limits::LONGEST).contains(&time) {
        Ok(time)
    } else {
        Err(format!("must be from {} to 49days", humantime::format_duration(least)))
    }
}
