//! The daemons behind each URL. A host's name stands for all of its addresses, which may change.

use std::{
    collections::BTreeMap,
    fmt, io,
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use futures_util::{Stream, future::join_all, stream};
use hyper_util::rt::TokioIo;
use tokio::{
    net::TcpStream,
    sync::Mutex,
    task::spawn_blocking,
    time::{Instant, sleep, timeout},
};
use tonic::transport::{Channel, Endpoint};
use tower::service_fn;

use super::{
    daemon::{Daemon, Introduction},
    error::Error,
};

/// How often a job looks its names up.
const LOOKUP_INTERVAL: Duration = Duration::from_secs(2);
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(5);
/// The most addresses of one name that are used.
const MAX_ADDRESSES: usize = 256;

pub(super) type Resolver = Arc<dyn Fn(&str, u16) -> io::Result<Vec<SocketAddr>> + Send + Sync>;

/// The settings of a URL's connections.
pub(super) struct Route {
    pub endpoint: Endpoint,
    pub introduction: Introduction,
    pub streams: usize,
}

impl Route {
    fn daemons(
        &self,
        name: &str,
        connect: impl Fn(&Endpoint) -> Channel + Send + Sync + 'static,
    ) -> Vec<Daemon> {
        let endpoint = self.endpoint.clone();
        Daemon::several(self.streams, name, self.introduction.clone(), move || connect(&endpoint))
    }
}

/// One URL of a client.
pub(super) struct Server {
    /// The connections to the URL as it is written. A name has them until a look-up has worked.
    pub direct: Vec<Daemon>,
    host: Option<Host>,
}

struct Host {
    route: Route,
    resolver: Resolver,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    looked_up: Option<Instant>,
    daemons: BTreeMap<SocketAddr, Vec<Daemon>>,
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.direct[0].fmt(f)
    }
}

impl Server {
    pub fn embedded(channel: Channel, streams: usize) -> Self {
        let name = "the embedded daemon";
        let direct =
            Daemon::several(streams, name, Introduction::default(), move || channel.clone());
        Self { direct, host: None }
    }

    pub fn tcp(route: Route, resolver: &Resolver) -> Self {
        let uri = route.endpoint.uri();
        let direct = route.daemons(uri.to_string().trim_end_matches('/'), Endpoint::connect_lazy);
        if uri.host().unwrap_or_default().trim_matches(['[', ']']).parse::<IpAddr>().is_ok() {
            return Self { direct, host: None };
        }
        Self {
            direct,
            host: Some(Host { route, resolver: resolver.clone(), known: Mutex::default() }),
        }
    }

    #[cfg(unix)]
    pub fn unix(route: Route, path: &str) -> Result<Self, Error> {
        if path.is_empty() {
            return Err(Error::new(
                "unix: needs the path of a socket, as in unix:/run/sudokud.sock",
            ));
        }
        let (name, path) = (format!("unix:{path}"), path.to_owned());
        let connect = service_fn(move |_| {
            let socket = tokio::net::UnixStream::connect(path.clone());
            async move { socket.await.map(TokioIo::new) }
        });
        let direct =
            route.daemons(&name, move |it| it.connect_with_connector_lazy(connect.clone()));
        Ok(Self { direct, host: None })
    }

    #[cfg(not(unix))]
    pub fn unix(_: Route, _: &str) -> Result<Self, Error> {
        Err(Error::new("this system has no Unix sockets"))
    }

    /// Its connections as of now. A look-up that fails changes nothing.
    async fn daemons(&self) -> Vec<Daemon> {
        let Some(host) = &self.host else { return self.direct.clone() };
        let mut known = host.known.lock().await;
        if known.looked_up.is_none_or(|at| at.elapsed() >= LOOKUP_INTERVAL) {
            if let Some(addresses) = host.look_up().await {
                known.daemons.retain(|address, _| addresses.contains(address));
                for address in addresses {
                    let connect = || host.daemons_at(address, &self.direct[0].name);
                    known.daemons.entry(address).or_insert_with(connect);
                }
            }
            known.looked_up = Some(Instant::now());
        }
        if known.daemons.is_empty() {
            return self.direct.clone();
        }
        known.daemons.values().flatten().cloned().collect()
    }
}

impl Host {
    async fn look_up(&self) -> Option<Vec<SocketAddr>> {
        let (uri, resolver) = (self.route.endpoint.uri().clone(), self.resolver.clone());
        let port =
            uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
        let lookup = spawn_blocking(move || resolver(uri.host().unwrap_or_default(), port));
        let Ok(Ok(Ok(mut addresses))) = timeout(LOOKUP_TIMEOUT, lookup).await else { return None };
        addresses.sort_unstable();
        addresses.truncate(MAX_ADDRESSES);
        Some(addresses).filter(|addresses| !addresses.is_empty())
    }

    /// The endpoint keeps the name, for TLS and for `:authority`.
    fn daemons_at(&self, address: SocketAddr, name: &str) -> Vec<Daemon> {
        let connect = service_fn(move |_| async move {
            let socket = TcpStream::connect(address).await?;
            socket.set_nodelay(true)?;
            io::Result::Ok(TokioIo::new(socket))
        });
        self.route.daemons(name, move |endpoint| endpoint.connect_with_connector_lazy(connect))
    }
}

/// The connections to all of `servers`: at once, and again after each interval.
pub(super) fn watch(servers: Arc<[Server]>) -> impl Stream<Item = Vec<Daemon>> {
    stream::unfold((servers, true), |(servers, is_first)| async move {
        if !is_first {
            sleep(LOOKUP_INTERVAL).await;
        }
        let daemons = join_all(servers.iter().map(Server::daemons)).await.concat();
        Some((daemons, (servers, false)))
    })
}
