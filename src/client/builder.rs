//! Addresses, credentials and connections.

use std::{
    fmt, io,
    net::{SocketAddr, ToSocketAddrs},
    sync::Arc,
    time::Duration,
};

use tonic::{
    metadata::AsciiMetadataValue,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};
use x509_parser::{pem::parse_x509_pem, x509::X509Version};

use super::{
    calls::Client,
    daemon::Introduction,
    error::{Error, VERSION_1},
    servers::{Resolver, Route, Server},
};
use crate::wire::{CLIENT_NAME_RULE, is_client_name};

const STREAM_WINDOW: u32 = 4 << 20;
/// Far above one stream's window, so that streams which go unread do not starve the others.
const CONNECTION_WINDOW: u32 = 64 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A daemon that has been silent this long is pinged, and dropped after as long again.
const KEEPALIVE: Duration = Duration::from_secs(10);
const MAX_STREAMS: usize = 64;
/// How long to wait for a daemon, by default.
const RETRY_FOR: Duration = Duration::from_secs(10);

/// The settings of a [`Client`].
#[derive(Clone)]
#[must_use]
pub struct Builder {
    urls: Vec<String>,
    streams: usize,
    retry_for: Duration,
    ca: Option<Certificate>,
    identity: Option<(Certificate, Identity)>,
    token: Option<String>,
    name: Option<String>,
    resolver: Resolver,
}

/// Leaves the credentials out.
impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("urls", &self.urls).finish_non_exhaustive()
    }
}

impl Client {
    /// Starts a client for the daemon or load balancer at `url`, such as `http://127.0.0.1:50051`
    /// or `unix:/run/sudokud.sock`. If a host's name has several addresses, jobs use them all.
    pub fn builder(url: impl Into<String>) -> Builder {
        Builder {
            urls: vec![url.into()],
            streams: 4,
            retry_for: RETRY_FOR,
            ca: None,
            identity: None,
            token: None,
            name: None,
            resolver: Arc::new(|host, port| Ok((host, port).to_socket_addrs()?.collect())),
        }
    }

    /// A client of the daemon in this process.
    pub(crate) fn embedded(channel: Channel, streams: usize) -> Self {
        Self::new(vec![Server::embedded(channel, streams)], RETRY_FOR)
    }
}

impl Builder {
    /// Adds another daemon to share the work.
    pub fn server(mut self, url: impl Into<String>) -> Self {
        self.urls.push(url.into());
        self
    }

    /// Sets how many streams a job opens to each address, from 1 to 64. The default is 4. A stream
    /// stays on one daemon, so a load balancer needs at least one for each daemon behind it.
    pub fn streams(self, streams: usize) -> Self {
        Self { streams, ..self }
    }

    /// Sets how long a job waits for a daemon after it has lost them all. The default is 10
    /// seconds. A job that has never reached a daemon fails at once.
    pub fn retry_for(self, retry_for: Duration) -> Self {
        Self { retry_for, ..self }
    }

    /// Trusts these PEM certificates for `https` addresses, in place of the system's.
    pub fn ca_certificate(self, pem: impl AsRef<[u8]>) -> Self {
        Self { ca: Some(Certificate::from_pem(pem)), ..self }
    }

    /// Presents this PEM certificate, for mutual TLS.
    pub fn identity(self, certificate: impl AsRef<[u8]>, key: impl AsRef<[u8]>) -> Self {
        let identity = Identity::from_pem(&certificate, key);
        Self { identity: Some((Certificate::from_pem(certificate), identity)), ..self }
    }

    /// Sends this bearer token with every call. White space around it is dropped.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Tells daemons whose calls these are, where no token or certificate does. They share their
    /// workers and quotas among clients, and know one without a name by its IP address.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Stands in for the system's look-up of a host and a port, in tests. It may block.
    #[doc(hidden)]
    pub fn resolver(
        self,
        resolver: impl Fn(&str, u16) -> io::Result<Vec<SocketAddr>> + Send + Sync + 'static,
    ) -> Self {
        Self { resolver: Arc::new(resolver), ..self }
    }

    /// Checks the settings. Connections are made when a job needs them.
    ///
    /// # Errors
    ///
    /// If an address or a credential cannot be used, or outside a Tokio runtime.
    pub fn build(self) -> Result<Client, Error> {
        if tokio::runtime::Handle::try_current().is_err() {
            return Err(Error::new("a client must be built inside a Tokio runtime"));
        }
        if !(1..=MAX_STREAMS).contains(&self.streams) {
            return Err(Error::new(format!("the number of streams must be 1 to {MAX_STREAMS}")));
        }
        if self.identity.as_ref().is_some_and(|(certificate, _)| is_version_1(certificate)) {
            return Err(Error::new(format!("the client's certificate {VERSION_1}")));
        }
        let introduction = Introduction {
            authorization: self.token.as_deref().map(authorization).transpose()?,
            name: self.name.as_deref().map(name).transpose()?,
        };
        let server = |url: &String| {
            let route = |url| {
                let (endpoint, introduction) = (self.endpoint(url)?, introduction.clone());
                Ok(Route { endpoint, introduction, streams: self.streams })
            };
            match url.strip_prefix("unix:") {
                Some(path) => Server::unix(route("localhost")?, path),
                None => Ok(Server::tcp(route(url)?, &self.resolver)),
            }
        };
        Ok(Client::new(self.urls.iter().map(server).collect::<Result<_, _>>()?, self.retry_for))
    }

    fn endpoint(&self, url: &str) -> Result<Endpoint, Error> {
        if url.contains('@') {
            return Err(Error::new("a server's address cannot hold a user name or a password"));
        }
        let has_tls = self.ca.is_some() || self.identity.is_some();
        let (scheme, rest) =
            url.split_once("://").unwrap_or((if has_tls { "https" } else { "http" }, url));
        let endpoint = Endpoint::from_shared(format!("{scheme}://{rest}"))
            .ok()
            .filter(|endpoint| matches!(scheme, "http" | "https") && is_address(endpoint.uri()))
            .ok_or_else(|| Error::new(format!("{url:?} is not an address like http://HOST:PORT")))?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW);
        match scheme {
            "https" => endpoint.tls_config(self.tls()).map_err(|error| {
                let cause = std::error::Error::source(&error).unwrap_or(&error);
                Error::new(format!("the TLS certificates or key cannot be used: {cause}"))
            }),
            _ if has_tls => Err(Error::new(format!("{url} would not use TLS: write https://"))),
            _ => Ok(endpoint),
        }
    }

    fn tls(&self) -> ClientTlsConfig {
        let tls = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
        let tls = match &self.ca {
            Some(ca) => tls.ca_certificate(ca.clone()),
            None => tls.with_native_roots(),
        };
        match &self.identity {
            Some((_, identity)) => tls.identity(identity.clone()),
            None => tls,
        }
    }
}

/// Whether `uri` has a host, and no port that would be dropped for not being a number.
fn is_address(uri: &http::Uri) -> bool {
    uri.authority().is_some_and(|authority| {
        let host = authority.host();
        !host.is_empty() && (authority.port().is_some() || authority.as_str() == host)
    })
}

fn authorization(token: &str) -> Result<AsciiMetadataValue, Error> {
    let value = format!("Bearer {}", token.trim()).parse().ok();
    let mut value: AsciiMetadataValue = value
        .filter(|_| !token.trim().is_empty())
        .ok_or_else(|| Error::new("a token must be one line of text"))?;
    value.set_sensitive(true);
    Ok(value)
}

fn name(name: &str) -> Result<AsciiMetadataValue, Error> {
    let value = name.parse().ok().filter(|_| is_client_name(name.as_bytes()));
    value.ok_or_else(|| Error::new(CLIENT_NAME_RULE))
}

fn is_version_1(certificate: &Certificate) -> bool {
    parse_x509_pem(certificate.get_ref()).is_ok_and(|(_, pem)| {
        pem.parse_x509().is_ok_and(|certificate| certificate.version() == X509Version::V1)
    })
}
