//! A bare gRPC client. It sends any bytes in any frames, keeps no deadline, and reads only on demand.

use std::{future::poll_fn, io::Write};

use bytes::{Buf, Bytes, BytesMut};
use h2::{
    Reason, RecvStream, SendStream,
    client::{Builder, ResponseFuture, SendRequest},
};
use http::{HeaderMap, Request};
use prost::Message;
use sudokud::proto::{SolveBatchRequest, SolveResult};
use tokio::{net::TcpStream, task::JoinHandle};
use tonic::{Code, Status};

use super::{Daemon, calls::results};

/// A message with its gRPC prefix.
pub fn framed(message: &impl Message) -> Bytes {
    framed_bytes(&message.encode_to_vec())
}

pub fn framed_bytes(message: &[u8]) -> Bytes {
    [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat().into()
}

/// An encoded message, compressed, with its prefix.
pub fn gzipped(message: &[u8]) -> Bytes {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(message).unwrap();
    [&[1], &framed_bytes(&gzip.finish().unwrap())[1..]].concat().into()
}

/// Dropping this closes the socket without a word.
pub struct Connection {
    calls: SendRequest<Bytes>,
    driver: JoinHandle<Result<(), h2::Error>>,
}

impl Connection {
    /// The unread results that each call may hold.
    pub const WINDOW: u32 = 16 << 10;

    pub async fn open(daemon: &Daemon) -> Self {
        Self::with_window(&daemon.address, Self::WINDOW).await
    }

    pub async fn with_window(address: &str, window: u32) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        let mut settings = Builder::new();
        settings
            .initial_window_size(window)
            .initial_connection_window_size(1 << 30)
            .max_send_buffer_size(16 << 10);
        let (calls, connection) = settings.handshake(socket).await.unwrap();
        Self { calls, driver: tokio::spawn(connection) }
    }

    /// Starts a call to a method of `SudokuService`, or to a whole path.
    pub async fn call(&self, method: &str, headers: &[(&str, &str)]) -> Call {
        let service = if method.starts_with('/') { "" } else { "/sudoku.v1.SudokuService/" };
        let request = Request::post(format!("http://sudokud{service}{method}"))
            .header("content-type", "application/grpc");
        let request =
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let mut calls = self.calls.clone().ready().await.unwrap();
        let (response, output) = calls.send_request(request.body(()).unwrap(), false).unwrap();
        Call {
            output: Output(output),
            input: Input { response, body: None, unread: BytesMut::new() },
        }
    }

    /// Starts a call, and sends its only request.
    pub async fn unary(
        &self,
        method: &str,
        headers: &[(&str, &str)],
        request: &impl Message,
    ) -> Call {
        let mut call = self.call(method, headers).await;
        call.send(framed(request)).await;
        call.end();
        call
    }

    /// Starts a call whose one request ends its input in the same frame, as most clients have it.
    pub async fn whole(&self, method: &str, framed: Bytes) -> Call {
        let mut call = self.call(method, &[]).await;
        call.output.0.send_data(framed, true).unwrap();
        call
    }

    /// Opens a SolveBatch stream, and sends its first request.
    pub async fn batch(&self, request: &SolveBatchRequest) -> Call {
        let mut call = self.call("SolveBatch", &[]).await;
        call.send(framed(request)).await;
        call
    }

    /// The HTTP status of a request that has no body.
    pub async fn http(&self, method: &str, path: &str, content_type: Option<&str>) -> u16 {
        let request = Request::builder().method(method).uri(format!("http://sudokud{path}"));
        let request =
            content_type.into_iter().fold(request, |it, kind| it.header("content-type", kind));
        let mut calls = self.calls.clone().ready().await.unwrap();
        let (response, _) = calls.send_request(request.body(()).unwrap(), true).unwrap();
        response.await.unwrap().status().as_u16()
    }

    /// The calls that the daemon allows at once, when its settings have arrived.
    pub fn max_calls(&self) -> usize {
        self.calls.current_max_send_streams()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.driver.abort();
    }
}

pub struct Call {
    output: Output,
    input: Input,
}

pub struct Output(SendStream<Bytes>);

pub struct Input {
    response: ResponseFuture,
    body: Option<RecvStream>,
    unread: BytesMut,
}

impl Output {
    /// Sends bytes in frames of their own, once the window has room for those before them. Says
    /// whether the call still takes input.
    pub async fn send(&mut self, bytes: Bytes) -> bool {
        self.0.reserve_capacity(1);
        while self.0.capacity() == 0 {
            let Some(Ok(_)) = poll_fn(|cx| self.0.poll_capacity(cx)).await else {
                return false;
            };
        }
        self.0.send_data(bytes, false).is_ok()
    }
}

impl Input {
    /// The next message, or none if the call has ended OK.
    pub async fn message<T: Message + Default>(&mut self) -> Result<Option<T>, Status> {
        let input = match &mut self.body {
            Some(input) => input,
            None => {
                let (head, body) = (&mut self.response).await?.into_parts();
                if body.is_end_stream() && head.headers.contains_key("grpc-status") {
                    return status(&head.headers);
                }
                self.body.insert(body)
            }
        };
        loop {
            let length = self.unread.get(1..5).map(|mut prefix| prefix.get_u32() as usize);
            if let Some(length) = length.filter(|length| self.unread.len() >= 5 + length) {
                return Ok(Some(T::decode(&self.unread.split_to(5 + length)[5..]).unwrap()));
            }
            let Some(data) = input.data().await.transpose()? else {
                assert!(self.unread.is_empty(), "the response ends inside a message");
                return status(&input.trailers().await?.expect("trailers"));
            };
            input.flow_control().release_capacity(data.len())?;
            self.unread.extend_from_slice(&data);
        }
    }
}

impl Call {
    /// Its two directions, to use at the same time.
    pub fn split(self) -> (Output, Input) {
        (self.output, self.input)
    }

    pub async fn send(&mut self, bytes: Bytes) -> bool {
        self.output.send(bytes).await
    }

    /// Ends the input, if the daemon has not ended the call.
    pub fn end(&mut self) {
        let _ = self.output.0.send_data(Bytes::new(), true);
    }

    pub fn cancel(mut self) {
        self.output.0.send_reset(Reason::CANCEL);
    }

    /// Waits for the daemon to reset the stream.
    pub async fn reset(&mut self) -> Reason {
        poll_fn(|cx| self.output.0.poll_reset(cx)).await.unwrap()
    }

    pub async fn message<T: Message + Default>(&mut self) -> Result<Option<T>, Status> {
        self.input.message().await
    }

    /// Reads a batch to its end.
    pub async fn results(&mut self) -> (Vec<SolveResult>, Result<(), Status>) {
        let mut all = Vec::new();
        loop {
            match self.message().await {
                Ok(Some(response)) => all.extend(results(response)),
                end => return (all, end.map(drop)),
            }
        }
    }

    /// The status of a call that must fail, after any messages.
    pub async fn failure(&mut self) -> Status {
        loop {
            match self.message::<()>().await {
                Ok(message) => message.expect("the call fails"),
                Err(status) => return status,
            }
        }
    }
}

fn status<T>(headers: &HeaderMap) -> Result<Option<T>, Status> {
    let status = Status::from_header_map(headers).expect("a status");
    if status.code() == Code::Ok { Ok(None) } else { Err(status) }
}
