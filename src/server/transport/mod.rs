//! gRPC over HTTP/2, from the socket to a call's messages. Nothing here knows of Sudoku.
//!
//! The daemon drives h2 itself, because hyper stops polling a body whose window is full. A method
//! under hyper, and so under tonic, could not end a call whose client has stopped reading. The
//! HTTP port does use hyper, in [`http1`], and its calls run apart from their responses' bodies.

mod connection;
mod failure;
mod gather;
pub(super) mod headers;
pub(super) mod http1;
mod inbox;
mod message;
mod outbox;
mod requests;

use std::{io::ErrorKind, net::SocketAddr, time::Duration};

use tokio::{
    io::{self, AsyncRead},
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};

pub(super) use self::{
    connection::Settings,
    failure::Failure,
    gather::Gather,
    inbox::Inbox,
    message::{PREFIX_BYTES, Received, SizeLimit, Unpacker, frame, frame_with, unframe},
    outbox::{Gone, Outbox, Output},
    requests::{Framing, Reading, Requests},
};

/// The pause after `accept` fails, as it does for as long as the process is out of descriptors.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(250);

/// How long the input of a finished connection is still taken. Closing a socket on which bytes
/// arrive resets it, and the client would lose the results that it has yet to read.
const PARTING_TIME: Duration = Duration::from_secs(5);

const MAX_HEADER_BYTES: u32 = 16 << 10;

/// Waits for a connection, through any failure to accept one.
pub(super) async fn next_socket(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok((socket, peer)) => {
                // Without this, a small response can wait 40 ms for an acknowledgement.
                let _ = socket.set_nodelay(true);
                return (socket, peer);
            }
            // The peer gave up while it waited, which says nothing of the next one.
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection; pausing");
                sleep(ACCEPT_BACKOFF).await;
            }
        }
    }
}

/// Waits for the client to close its end of a finished connection.
async fn part(mut io: impl AsyncRead + Unpin) {
    let _ = timeout(PARTING_TIME, io::copy(&mut io, &mut io::sink())).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_accepted_socket_sends_small_writes_at_once() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let _client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        assert!(next_socket(&listener).await.0.nodelay().unwrap());
    }
}
