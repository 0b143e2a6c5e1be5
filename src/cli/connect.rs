//! The flags that say which daemon a command talks to, and the connection that they give.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use tonic::Status;

use crate::{
    client::{self, Builder, Client, Stub},
    server::Embedded,
};

const CONNECTING: &str = "Connecting";

/// One daemon.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub(super) struct Server {
    /// The daemon, such as http://127.0.0.1:50051 or unix:PATH
    #[arg(long, value_name = "URL", help_heading = CONNECTING)]
    server: Option<String>,

    #[command(flatten)]
    credentials: Credentials,
}

/// Daemons to share a job among, or the embedded one.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub(super) struct Servers {
    /// A daemon or a load balancer, such as http://127.0.0.1:50051 or unix:PATH; repeat it to use
    /// several [default: a daemon inside this process]
    #[arg(long, value_name = "URL", help_heading = CONNECTING)]
    server: Vec<String>,

    /// How long to wait for a daemon after losing them all [default: 10s]
    #[arg(long, value_name = "TIME", requires = "server", help_heading = CONNECTING)]
    #[arg(value_parser = humantime::parse_duration)]
    retry_for: Option<Duration>,

    #[command(flatten)]
    credentials: Credentials,

    /// Streams to open to each address of each --server [default: 4]
    #[arg(long, value_name = "N", requires = "server", help_heading = CONNECTING)]
    streams: Option<usize>,
}

#[derive(Debug, clap::Args)]
#[group(skip)]
struct Credentials {
    /// Trust these PEM certificates, in place of the system's
    #[arg(long, value_name = "FILE", help_heading = CONNECTING)]
    tls_ca: Option<PathBuf>,

    /// Present this PEM certificate, for mutual TLS
    #[arg(long, value_name = "FILE", requires = "tls_key", help_heading = CONNECTING)]
    tls_cert: Option<PathBuf>,

    /// The PEM key of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert", help_heading = CONNECTING)]
    tls_key: Option<PathBuf>,

    /// Send the bearer token in this file
    #[arg(long, value_name = "FILE", help_heading = CONNECTING)]
    token_file: Option<PathBuf>,

    /// The name under which a daemon shares its workers with you, unless a token or a certificate
    /// gives one [default: your IP address]
    #[arg(long, value_name = "NAME", help_heading = CONNECTING)]
    client: Option<String>,
}

/// A way to call a daemon. The embedded daemon lives as long as this does.
pub(super) struct Connection {
    pub client: Client,
    _embedded: Option<Embedded>,
}

impl Server {
    /// Reaches `--server`, or else `url`.
    pub fn connect_or(&self, url: &str) -> Result<Connection, String> {
        self.credentials.remote(Client::builder(self.server.as_deref().unwrap_or(url)).streams(1))
    }
}

impl Servers {
    /// Reaches `--server`, or starts the embedded daemon. A daemon that is not there fails the job.
    pub fn connect(&self) -> Result<Connection, String> {
        self.connect_with(1)
    }

    /// The same, with this many streams to the embedded daemon.
    pub fn connect_with(&self, streams: usize) -> Result<Connection, String> {
        let [first, rest @ ..] = &self.server[..] else {
            return self.credentials.embedded(streams);
        };
        let builder = rest.iter().fold(Client::builder(first), Builder::server);
        let builder = self.streams.into_iter().fold(builder, Builder::streams);
        self.credentials.remote(self.retry_for.into_iter().fold(builder, Builder::retry_for))
    }
}

impl Credentials {
    fn remote(&self, mut builder: Builder) -> Result<Connection, String> {
        if let Some(path) = &self.tls_ca {
            builder = builder.ca_certificate(read_pem(path, "CERTIFICATE")?);
        }
        if let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) {
            let certificate = read_pem(certificate, "CERTIFICATE")?;
            builder = builder.identity(certificate, read_pem(key, "PRIVATE KEY")?);
        }
        if let Some(path) = &self.token_file {
            builder = builder.token(read(path)?);
        }
        if let Some(name) = &self.client {
            builder = builder.name(name);
        }
        let client = builder.build().map_err(|error| error.to_string())?;
        Ok(Connection { client, _embedded: None })
    }

    fn embedded(&self, streams: usize) -> Result<Connection, String> {
        if self.tls_ca.is_some() || self.tls_cert.is_some() || self.token_file.is_some() {
            return Err("certificates and tokens are for another daemon: add --server".into());
        }
        let embedded = Embedded::start()?;
        Ok(Connection {
            client: Client::embedded(embedded.channel(), streams),
            _embedded: Some(embedded),
        })
    }
}

impl Connection {
    /// The generated stub, which sends the token.
    pub fn stub(&self) -> Stub {
        self.client.daemon().stub.clone()
    }

    /// A failed call as one line that names the daemon and the cause.
    pub fn describe(&self, status: &Status) -> String {
        client::Error::call(&self.client.daemon().name, status).to_string()
    }
}

fn read(path: &Path) -> Result<String, String> {
    fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))
}

fn read_pem(path: &Path, label: &str) -> Result<String, String> {
    let pem = Some(read(path)?).filter(|pem| pem.contains(&format!("{label}-----")));
    pem.ok_or_else(|| format!("{}: no {} in PEM form", path.display(), label.to_lowercase()))
}
