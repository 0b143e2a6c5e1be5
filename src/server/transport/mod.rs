//! gRPC over HTTP/2, from the socket to a call's messages. Nothing here knows of Sudoku.
//!
//! The daemon drives h2 itself, because hyper stops polling a body whose window is full. A method
//! under hyper, and so under tonic, could not end a call whose client has stopped reading.

mod connection;
mod failure;
mod gather;
pub(super) mod headers;
mod inbox;
mod message;
mod outbox;
mod requests;

use std::{io::ErrorKind, net::SocketAddr, time::Duration};

use tokio::{
    net::{TcpListener, TcpStream},
    time::sleep,
};

pub(super) use self::{
    connection::Settings,
    failure::Failure,
    gather::Gather,
    inbox::Inbox,
    message::{PREFIX_BYTES, Received, SizeLimit, Unpacker, frame, frame_with},
    outbox::{Gone, Outbox},
    requests::{Reading, Requests},
};

/// The pause after `accept` fails, as it does for as long as the process is out of descriptors.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(250);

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
