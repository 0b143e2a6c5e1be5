//! HTTP/2 by hand, for a client that must send or withhold one particular frame.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use crate::common::{Daemon, PATIENCE};

pub const DATA: u8 = 0;
pub const HEADERS: u8 = 1;
pub const RST_STREAM: u8 = 3;
pub const SETTINGS: u8 = 4;
pub const PING: u8 = 6;
pub const GOAWAY: u8 = 7;

pub const ACK: u8 = 1;
pub const END_STREAM: u8 = 1;
pub const END_HEADERS: u8 = 4;

pub fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_be_bytes()[1..], &[kind, flags], &stream.to_be_bytes(), payload]
        .concat()
}

/// The frame that starts a call to a method of `SudokuService`.
pub fn start_call(stream: u32, method: &str, headers: &[(&str, &str)]) -> Vec<u8> {
    let path = format!("/sudoku.v1.SudokuService/{method}");
    let usual = [
        (":method", "POST"),
        (":scheme", "http"),
        (":path", &path),
        ("content-type", "application/grpc"),
    ];
    let mut block = Vec::new();
    for (name, value) in usual.iter().chain(headers) {
        // HPACK's plainest form: a zero, and then the name and the value, each after its length.
        block.push(0);
        for text in [name, value] {
            block.push(text.len() as u8);
            block.extend(text.as_bytes());
        }
    }
    frame(HEADERS, END_HEADERS, stream, &block)
}

pub fn cancel(stream: u32) -> Vec<u8> {
    frame(RST_STREAM, 0, stream, &u32::from(h2::Reason::CANCEL).to_be_bytes())
}

/// A connection that has begun HTTP/2, and answers nothing by itself.
pub fn mute_socket(daemon: &Daemon) -> TcpStream {
    let mut socket = TcpStream::connect(&daemon.address).unwrap();
    socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").unwrap();
    socket.write_all(&frame(SETTINGS, 0, 0, &[])).unwrap();
    socket
}

/// The next frame's kind and payload, or none if the daemon closes the socket.
fn next_frame(socket: &mut TcpStream) -> Option<(u8, Vec<u8>)> {
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut read = |count: u32| {
        let mut bytes = Vec::new();
        socket.take(count.into()).read_to_end(&mut bytes).expect("the daemon goes on or closes");
        bytes
    };
    let [a, b, c, kind, ..] = read(9)[..] else { return None };
    Some((kind, read(u32::from_be_bytes([0, a, b, c]))))
}

/// Skips to the next frame of a kind, and gives its payload.
pub fn until_frame(socket: &mut TcpStream, wanted: u8) -> Vec<u8> {
    let mut frames = std::iter::from_fn(|| next_frame(socket));
    let (_, payload) = frames.find(|(kind, _)| *kind == wanted).expect("the connection stays open");
    payload
}

pub fn answer_next_ping(socket: &mut TcpStream) {
    let payload = until_frame(socket, PING);
    socket.write_all(&frame(PING, ACK, 0, &payload)).unwrap();
}

/// The kinds of all the frames that are yet to come.
pub fn frames_until_closed(mut socket: TcpStream) -> Vec<u8> {
    std::iter::from_fn(|| next_frame(&mut socket)).map(|(kind, _)| kind).collect()
}
