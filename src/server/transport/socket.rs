//! A connection's bytes, and who is at their other end.

use std::{fmt, net::SocketAddr, time::Duration};

use tokio::{
    io::{self, AsyncRead, AsyncWrite},
    time::timeout,
};

/// How long the input of a finished connection is still taken. Closing a socket on which bytes
/// arrive resets it, and the client would lose the results that it has yet to read.
const PARTING_TIME: Duration = Duration::from_secs(5);

/// TCP, a Unix socket, TLS over either, or a pipe inside the process. They are one type, so that
/// h2 and hyper are compiled once.
pub(crate) type Socket = Box<dyn Io>;

pub(crate) trait Io: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Peer {
    Ip(SocketAddr),
    /// The user and the process behind a Unix socket. Not every system tells the process.
    Unix {
        uid: u32,
        pid: Option<i32>,
    },
    InProcess,
}

impl Peer {
    /// What all of one caller's connections have in common.
    pub fn host(self) -> String {
        match self {
            Self::Ip(address) => address.ip().to_canonical().to_string(),
            Self::Unix { uid, .. } => Self::Unix { uid, pid: None }.to_string(),
            Self::InProcess => self.to_string(),
        }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ip(address) => address.fmt(f),
            Self::Unix { uid, pid: Some(pid) } => write!(f, "unix:uid={uid},pid={pid}"),
            Self::Unix { uid, pid: None } => write!(f, "unix:uid={uid}"),
            Self::InProcess => f.write_str("local"),
        }
    }
}

/// Waits for the client to close its end of a finished connection.
pub(super) async fn part(mut input: impl AsyncRead + Unpin) {
    let _ = timeout(PARTING_TIME, io::copy(&mut input, &mut io::sink())).await;
}
