//! Addresses, credentials and connections.

use std::{fmt, time::Duration};

use tonic::{
    Request, Status,
    metadata::AsciiMetadataValue,
    service::{Interceptor, interceptor::InterceptedService},
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};

use super::{Client, Error};
use crate::proto::sudoku_service_client::SudokuServiceClient;

const STREAM_WINDOW: u32 = 4 << 20;
/// Far above one stream's window, so that streams which go unread do not starve the others.
const CONNECTION_WINDOW: u32 = 64 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A daemon that has been silent this long is pinged, and dropped after as long again.
const KEEPALIVE: Duration = Duration::from_secs(10);
const MAX_STREAMS: usize = 64;

/// The generated stub, sending the token if there is one.
pub(crate) type Stub = SudokuServiceClient<InterceptedService<Channel, Bearer>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}

/// One connection, which is made at its first call and again after it breaks.
#[derive(Clone, Debug)]
pub(crate) struct Daemon {
    /// What messages call it.
    pub name: String,
    pub stub: Stub,
}

impl Daemon {
    pub(super) fn embedded(channel: Channel) -> Self {
        let stub = SudokuServiceClient::with_interceptor(channel, Bearer::default());
        Self { name: "the embedded daemon".into(), stub }
    }
}

/// The settings of a [`Client`].
#[derive(Clone)]
#[must_use]
pub struct Builder {
    urls: Vec<String>,
    streams: usize,
    retry_for: Duration,
    ca: Option<Certificate>,
    identity: Option<Identity>,
    token: Option<String>,
}

/// Leaves the credentials out.
impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("urls", &self.urls).finish_non_exhaustive()
    }
}

impl Builder {
    pub(super) fn new(url: String) -> Self {
        let retry_for = super::RETRY_FOR;
        Self { urls: vec![url], streams: 4, retry_for, ca: None, identity: None, token: None }
    }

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
        Self { identity: Some(Identity::from_pem(certificate, key)), ..self }
    }

    /// Sends this bearer token with every call. White space around it is dropped.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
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
        let bearer = Bearer(self.token.as_deref().map(authorization).transpose()?);
        let endpoints: Vec<_> =
            self.urls.iter().map(|url| self.endpoint(url)).collect::<Result<_, _>>()?;
        // Each stream has its own connection, so that a balancer of connections spreads them too.
        let each_stream = endpoints.iter().cycle().take(endpoints.len() * self.streams);
        let daemons = each_stream.map(|endpoint| Daemon {
            name: endpoint.uri().to_string().trim_end_matches('/').into(),
            stub: SudokuServiceClient::with_interceptor(endpoint.connect_lazy(), bearer.clone()),
        });
        Ok(Client { daemons: daemons.collect(), retry_for: self.retry_for })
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
            Some(identity) => tls.identity(identity.clone()),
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
