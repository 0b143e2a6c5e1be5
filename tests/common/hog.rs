//! A client that takes all that it can, on a thread of its own.

use std::{
    future::pending,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread::{self, JoinHandle},
};

use bytes::Bytes;
use prost::Message;
use sudokud::proto::{Board, SolveBatchRequest, SolveBatchResponse};
use tokio::{runtime, sync::oneshot, task::JoinSet};

use super::{
    Daemon,
    boards::{Random, solves},
    calls::board,
    raw::{Connection, gzipped},
};

fn large_board() -> String {
    Random(1).puzzle((5, 5), 560)
}

/// As many 25x25 boards with pencilmarks as 4 MiB holds, at a byte for each mark, compressed.
pub fn large_gzip_request() -> Bytes {
    let marked = Board { candidates: vec![127; 625], ..Board::default() };
    let clued = Board { candidates: vec![(1 << 25) - 1; 625], ..board(&large_board()) };
    let boards = [vec![clued; 10], vec![marked; 6590]].concat();
    gzipped(&SolveBatchRequest { boards, ..Default::default() }.encode_to_vec())
}

pub struct Hog {
    pub name: &'static str,
    /// Each has one call of `method`, or none if that is empty.
    pub connections: usize,
    pub method: &'static str,
    /// A batch sends this over and over, unless it is empty.
    pub request: Bytes,
}

pub struct Running {
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
    results: Arc<AtomicU64>,
}

impl Hog {
    pub fn streams(connections: usize, request: Bytes) -> Self {
        Self { name: "hog", connections, method: "SolveBatch", request }
    }

    pub fn start(self, daemon: &Daemon) -> Running {
        let (address, (stop, stopped)) = (daemon.address.clone(), oneshot::channel());
        let (hog, results) = (Arc::new(self), Arc::new(AtomicU64::new(0)));
        let counter = Arc::clone(&results);
        let run = async move {
            let call = |_| Arc::clone(&hog).call(address.clone(), Arc::clone(&counter));
            let calls: JoinSet<_> = (0..hog.connections).map(call).collect();
            tokio::select! {
                _ = calls.join_all() => panic!("every call has ended"),
                _ = stopped => {}
            }
        };
        let runtime = runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Running { stop, thread: thread::spawn(move || runtime.block_on(run)), results }
    }

    async fn call(self: Arc<Self>, address: String, results: Arc<AtomicU64>) {
        let connection = Connection::with_window(&address, 4 << 20).await;
        if self.method.is_empty() {
            return pending().await;
        }
        let headers = [("sudokud-client", self.name), ("grpc-encoding", "gzip")];
        let mut call = connection.call(self.method, &headers).await;
        if self.method == "Generate" {
            call.send(self.request.clone()).await;
            call.end();
            return drop(call.failure().await);
        }
        let (mut output, mut input) = call.split();
        let send = async {
            while !self.request.is_empty() && output.send(self.request.clone()).await {}
            pending().await
        };
        let receive = async {
            let large = large_board();
            loop {
                let response: SolveBatchResponse = match input.message().await {
                    Ok(response) => response.expect("the stream stays open"),
                    // It has made way for another client, or found no place.
                    Err(status) => {
                        return assert!(status.message().contains("retry in"), "{status:?}");
                    }
                };
                results.fetch_add(response.results.len() as u64, Ordering::Relaxed);
                for result in response.results.iter().filter(|_| self.request[0] == 1) {
                    // Seven symbols cannot fill a 25x25 board.
                    match result.index % 6600 {
                        ..10 => {
                            assert!(solves(large.as_bytes(), result.solution.as_bytes(), (5, 5)))
                        }
                        _ => assert_eq!(result.outcome(), sudokud::proto::Outcome::Unsolvable),
                    }
                }
            }
        };
        tokio::select! {
            () = send => {}
            () = receive => {}
        }
    }
}

impl Running {
    /// Closes its connections, and gives the results that it has had as messages. It panics if one
    /// for [`large_gzip_request`] was wrong.
    pub fn stop(self) -> u64 {
        drop(self.stop);
        self.thread.join().unwrap();
        self.results.load(Ordering::Relaxed)
    }
}
