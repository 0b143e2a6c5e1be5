//! The HTTP port, through a client that writes its own bytes, so that it can get them wrong.

mod access;
mod calls;
mod connections;
mod drawing;
mod limits;

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    time::Duration,
};

use serde_json::{Value, json};

use crate::common::{
    Daemon,
    boards::{EASY, STALLER},
    eventually,
};

pub const JSON: &str = "content-type: application/json";
pub const CONNECT_STREAM: &str = "content-type: application/connect+json";
pub const GRPC_WEB: &str = "content-type: application/grpc-web+proto";

pub const LISTEN: &str = "--http-listen=127.0.0.1:0";

pub fn start(flags: &[&str]) -> Daemon {
    Daemon::start(&[&[LISTEN], flags].concat())
}

pub fn easy() -> Value {
    json!({ "board": { "cells": EASY } })
}

/// A request of Solve that keeps a worker for a minute.
pub fn endless() -> Value {
    let options = json!({ "algorithm": "ALGORITHM_BACKTRACKING", "timeoutMs": 60_000 });
    json!({ "board": { "cells": STALLER }, "options": options })
}

/// Makes a unary call in JSON, on a connection of its own.
pub fn call(daemon: &Daemon, method: &str, headers: &[&str], request: &Value) -> Answer {
    Socket::open(daemon).post(method, &[&[JSON], headers].concat(), request.to_string()).answer()
}

pub struct Socket<T = TcpStream>(BufReader<T>);

impl Socket {
    pub fn open(daemon: &Daemon) -> Self {
        Self::over(connect(daemon))
    }
}

pub fn connect(daemon: &Daemon) -> TcpStream {
    let socket = TcpStream::connect(daemon.http_address.as_ref().unwrap()).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    socket
}

impl<T: Read + Write> Socket<T> {
    pub fn over(io: T) -> Self {
        Self(BufReader::new(io))
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    /// Sends a request's head, for `localhost` unless `headers` name another host.
    pub fn head(&mut self, verb: &str, path: &str, headers: &[&str]) -> &mut Self {
        let has_host = headers.iter().any(|header| header.starts_with("host:"));
        let host = if has_host { "" } else { "host: localhost\r\n" };
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let service = if path.starts_with('/') { "" } else { "/sudoku.v1.SudokuService/" };
        self.send(format!("{verb} {service}{path} HTTP/1.1\r\n{host}{headers}\r\n"))
    }

    /// `method` is one of the contract's, or a whole path.
    pub fn post(&mut self, method: &str, headers: &[&str], body: impl AsRef<[u8]>) -> &mut Self {
        let length = format!("content-length: {}", body.as_ref().len());
        self.head("POST", method, &[headers, &[&length]].concat()).send(body)
    }

    pub fn answer(&mut self) -> Answer {
        let status = self.line().split(' ').nth(1).expect("a response").parse().unwrap();
        let headers = std::iter::from_fn(|| Some(self.line()).filter(|line| !line.is_empty()));
        let mut answer = Answer { status, headers: headers.collect(), body: Vec::new() };
        if let Some(length) = answer.header("content-length") {
            answer.body = self.bytes(length.parse().unwrap());
        } else if answer.header("transfer-encoding").is_some() {
            while let length @ 1.. = usize::from_str_radix(&self.line(), 16).unwrap() {
                answer.body.extend(self.bytes(length));
                self.line();
            }
            self.line();
        } else if status != 204 {
            self.0.read_to_end(&mut answer.body).unwrap();
        }
        answer
    }

    /// Waits for the daemon to close the connection, or to send more.
    pub fn is_closed(&mut self) -> bool {
        self.0.fill_buf().unwrap().is_empty()
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    fn bytes(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.0.read_exact(&mut bytes).unwrap();
        bytes
    }
}

pub struct Answer {
    pub status: u16,
    headers: Vec<String>,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("no JSON: {}", self.text()))
    }

    /// The messages of a stream, with their flags.
    pub fn messages(&self) -> Vec<(u8, &[u8])> {
        let mut unread = &self.body[..];
        let next = || {
            let ([flag, length @ ..], rest) = unread.split_first_chunk::<5>()?;
            let (message, rest) = rest.split_at(u32::from_be_bytes(*length) as usize);
            unread = rest;
            Some((*flag, message))
        };
        std::iter::from_fn(next).collect()
    }

    /// The message that ends a stream of the Connect protocol.
    pub fn end_of_stream(&self) -> Value {
        let (flag, text) = self.messages().pop().unwrap();
        assert_eq!((self.status, flag), (200, 2));
        serde_json::from_slice(text).unwrap()
    }

    #[track_caller]
    pub fn assert_error(&self, status: u16, code: &str, words: &str) {
        assert_eq!(self.status, status, "{}", self.text());
        assert_error(&self.json(), code, words);
    }
}

#[track_caller]
pub fn assert_error(error: &Value, code: &str, words: &str) {
    let message = error["message"].as_str().unwrap_or_default();
    assert!(error["code"] == code && message.contains(words), "{error}");
}

pub async fn until_started(daemon: &Daemon, calls: f64) {
    eventually("the calls start", || daemon.metric("grpc_server_started_total", &[]) == calls)
        .await;
}
