//! What a test puts between a job and its daemons, to arrange what the job meets.

use std::{
    convert::Infallible,
    io::{Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use tokio::{net::TcpSocket, runtime::Runtime};
use tonic::{
    Status,
    body::Body,
    transport::{Endpoint, Server, server::TcpIncoming},
};
use tower::ServiceExt;

use crate::common::Daemon;

/// An address that refuses connections. Its port stays taken, so nothing else can listen there.
pub struct Absent(TcpSocket);

impl Absent {
    pub fn new() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        Self(socket)
    }

    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }
}

/// Hands each TCP connection to the next of its daemons. With none, it hangs up.
pub struct Balancer {
    pub address: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    daemons: Vec<String>,
    accepted: usize,
    turned_away: usize,
    open: usize,
    /// The bytes from clients after which the daemons seem to die.
    fuse: Option<usize>,
}

impl Balancer {
    pub fn of(daemons: &[&Daemon]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let balancer =
            Self { address: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        balancer.serve(daemons);
        let state = balancer.state.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|it| join(it, &state)));
        balancer
    }

    /// Sends later connections to these.
    pub fn serve(&self, daemons: &[&Daemon]) {
        let mut state = self.state.lock().unwrap();
        state.daemons = daemons.iter().map(|daemon| daemon.address.clone()).collect();
        state.fuse = None;
    }

    /// Loses what clients send after this many more bytes, with their connections and its daemons.
    pub fn die_after(&self, bytes: usize) {
        self.state.lock().unwrap().fuse = Some(bytes);
    }

    pub fn turned_away(&self) -> usize {
        self.state.lock().unwrap().turned_away
    }

    pub fn open(&self) -> usize {
        self.state.lock().unwrap().open
    }
}

fn join(client: TcpStream, shared: &Arc<Mutex<State>>) {
    let mut state = shared.lock().unwrap();
    state.accepted += 1;
    let daemon = state.accepted.checked_rem(state.daemons.len()).map(|turn| &state.daemons[turn]);
    let Some(Ok(daemon)) = daemon.map(TcpStream::connect) else {
        state.turned_away += 1;
        return;
    };
    state.open += 1;
    let (from_daemon, to_client) = (daemon.try_clone().unwrap(), client.try_clone().unwrap());
    thread::spawn(move || copy(from_daemon, to_client, |_| true));
    let shared = shared.clone();
    thread::spawn(move || {
        copy(client, daemon, |bytes| {
            let mut state = shared.lock().unwrap();
            state.fuse = state.fuse.map(|left| left.saturating_sub(bytes));
            if state.fuse == Some(0) {
                state.daemons.clear();
            }
            state.fuse != Some(0)
        });
        shared.lock().unwrap().open -= 1;
    });
}

fn copy(mut from: TcpStream, mut to: TcpStream, lets_pass: impl Fn(usize) -> bool) {
    to.set_nodelay(true).ok();
    let mut buffer = vec![0; 64 << 10];
    while let Ok(bytes @ 1..) = from.read(&mut buffer)
        && lets_pass(bytes)
        && to.write_all(&buffer[..bytes]).is_ok()
    {}
    from.shutdown(Shutdown::Both).ok();
    to.shutdown(Shutdown::Both).ok();
}

/// Passes each gRPC call on to a daemon, unless its guard refuses the method.
pub struct Gateway {
    pub address: String,
    _runtime: Runtime,
}

impl Gateway {
    pub fn to<F: Future<Output = Result<(), Status>> + Send + 'static>(
        daemon: &Daemon,
        guard: impl Fn(&str) -> F + Clone + Send + Sync + 'static,
    ) -> Self {
        let runtime = Runtime::new().unwrap();
        let inside = runtime.enter();
        let channel = Endpoint::from_shared(daemon.url()).unwrap().connect_lazy();
        let pass = tower::service_fn(move |request: http::Request<Body>| {
            let verdict = guard(request.uri().path().rsplit('/').next().unwrap());
            let channel = channel.clone();
            async move {
                Ok::<_, Infallible>(match verdict.await {
                    Ok(()) => channel.oneshot(request).await.unwrap(),
                    Err(refusal) => refusal.into_http(),
                })
            }
        });
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let address = incoming.local_addr().unwrap().to_string();
        runtime.spawn(Server::builder().serve_with_incoming(pass, incoming));
        drop(inside);
        Self { address, _runtime: runtime }
    }
}
