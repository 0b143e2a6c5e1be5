//! A daemon inside the process, reached through memory, so that it opens no port.

use std::convert::Infallible;

use clap::Parser;
use hyper_util::rt::TokioIo;
use tonic::transport::{Channel, Endpoint};

use super::{
    config::{Engine, Limits, Security},
    connections::Connections,
    daemon::Daemon,
};

/// The bytes on their way in each direction.
const PIPE_BYTES: usize = 256 << 10;

/// Of the daemon's variables, those for solving and for limits apply.
#[derive(Parser)]
struct Environment {
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    limits: Limits,
}

pub(crate) struct Embedded(Connections);

impl Embedded {
    pub fn start() -> Result<Self, String> {
        let Environment { engine, mut limits } =
            Environment::try_parse_from(["sudokud"]).map_err(|error| {
                let cause = error.to_string();
                format!(
                    "in a SUDOKUD_* variable: {}",
                    cause.lines().next().unwrap_or_default().trim_start_matches("error: ")
                )
            })?;
        // Its only client is its own user, who may wait as long, or page as slowly, as they like.
        (limits.max_timeout, limits.stall_timeout, limits.keepalive) =
            (Limits::LONGEST, Limits::LONGEST, Limits::LONGEST);
        limits.max_connection_age = None;
        let daemon = Daemon::start(&engine, limits, Security::default(), None);
        daemon.map(Connections::new).map(Self).map_err(|error| error.to_string())
    }

    pub fn channel(&self) -> Channel {
        let connections = self.0.clone();
        let connect = tower::service_fn(move |_| {
            let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
            tokio::spawn(connections.clone().serve_in_process(Box::new(theirs)));
            std::future::ready(Ok::<_, Infallible>(TokioIo::new(ours)))
        });
        Endpoint::from_static("http://embedded")
            .max_frame_size(PIPE_BYTES as u32)
            .connect_with_connector_lazy(connect)
    }
}
