//! Where connections come in: `HOST:PORT`, or `unix:PATH`.

use std::{
    fmt,
    io::{self, ErrorKind},
    net::SocketAddr,
    time::Duration,
};

use tokio::{
    net::{TcpListener, TcpStream},
    time::sleep,
};

use super::socket::{Peer, Socket};
#[cfg(unix)]
use super::unix::SocketFile;

/// The pause after `accept` fails, as it does for as long as the process is out of descriptors.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(250);

pub(crate) enum Listener {
    Tcp(TcpListener, SocketAddr),
    #[cfg(unix)]
    Unix(SocketFile),
}

/// A new connection. It belongs to no runtime yet, so any thread may take it.
pub(crate) enum Accepted {
    Tcp(std::net::TcpStream),
    #[cfg(unix)]
    Unix(std::os::unix::net::UnixStream),
}

impl Listener {
    pub async fn bind(address: &str) -> io::Result<Self> {
        #[cfg(unix)]
        if let Some(path) = address.strip_prefix("unix:") {
            return SocketFile::bind(path.as_ref()).await.map(Self::Unix);
        }
        let listener = TcpListener::bind(address).await?;
        let address = listener.local_addr()?;
        Ok(Self::Tcp(listener, address))
    }

    /// Whether only this machine can connect.
    pub fn is_local(&self) -> bool {
        match self {
            Self::Tcp(_, address) => address.ip().to_canonical().is_loopback(),
            #[cfg(unix)]
            Self::Unix(_) => true,
        }
    }

    /// Waits for a connection, through any failure to accept one.
    pub async fn next(&self) -> (Accepted, Peer) {
        use ErrorKind::{ConnectionAborted, NotConnected};
        loop {
            match self.accept().await {
                Ok(connection) => return connection,
                // The peer gave up while it waited, which says nothing of the next one.
                Err(error) if matches!(error.kind(), ConnectionAborted | NotConnected) => {}
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection; pausing");
                    sleep(ACCEPT_BACKOFF).await;
                }
            }
        }
    }

    async fn accept(&self) -> io::Result<(Accepted, Peer)> {
        match self {
            Self::Tcp(listener, _) => {
                let (socket, peer) = listener.accept().await?;
                // Without this, a small response can wait 40 ms for an acknowledgement.
                let _ = socket.set_nodelay(true);
                Ok((Accepted::Tcp(socket.into_std()?), Peer::Ip(peer)))
            }
            #[cfg(unix)]
            Self::Unix(file) => {
                let (socket, _) = file.listener.accept().await?;
                let credentials = socket.peer_cred()?;
                // Linux gives 0 for a process of another container.
                let pid = credentials.pid().filter(|&pid| pid != 0);
                Ok((Accepted::Unix(socket.into_std()?), Peer::Unix { uid: credentials.uid(), pid }))
            }
        }
    }
}

/// The address, with the port that the system has picked.
impl fmt::Display for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(_, address) => address.fmt(f),
            #[cfg(unix)]
            Self::Unix(file) => write!(f, "unix:{}", file.path.display()),
        }
    }
}

impl Accepted {
    /// Gives the connection to this thread's runtime. If the system refuses, the log says why.
    pub fn attach(self) -> Option<Socket> {
        let attached = match self {
            Self::Tcp(socket) => TcpStream::from_std(socket).map(|it| Box::new(it) as Socket),
            #[cfg(unix)]
            Self::Unix(socket) => {
                tokio::net::UnixStream::from_std(socket).map(|it| Box::new(it) as Socket)
            }
        };
        attached.inspect_err(|error| tracing::warn!(%error, "cannot serve a connection")).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_accepted_socket_sends_small_writes_at_once() {
        let listener = Listener::bind("127.0.0.1:0").await.unwrap();
        let _client = TcpStream::connect(listener.to_string()).await.unwrap();
        let (accepted, _) = listener.next().await;
        assert!(matches!(accepted, Accepted::Tcp(socket) if socket.nodelay().unwrap()));
    }
}
