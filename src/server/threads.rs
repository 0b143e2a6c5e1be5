//! The threads that serve connections.
//!
//! Each has a runtime of its own, and a connection stays with its calls on one of them. A runtime
//! whose threads steal each other's work would wake a second thread for every call.

use std::{
    io,
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
    time::Duration,
};

use tokio::{
    runtime::{Builder, Handle},
    time::sleep,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// How often the allocator is told to give a thread's free pages back. It does that by itself only
/// while it is in use.
const TRIM_INTERVAL: Duration = Duration::from_secs(2);

/// Dropping this drops every connection, and waits for the threads to end.
pub(super) struct ServingThreads {
    threads: Vec<ServingThread>,
    stop: CancellationToken,
}

struct ServingThread {
    runtime: Handle,
    connections: TaskTracker,
    thread: JoinHandle<()>,
}

impl ServingThreads {
    pub fn start(count: usize) -> io::Result<Arc<Self>> {
        let mut this = Self { threads: Vec::new(), stop: CancellationToken::new() };
        for _ in 0..count {
            this.threads.push(ServingThread::start(this.stop.clone())?);
        }
        Ok(Arc::new(this))
    }

    /// Runs a connection on the thread that has the fewest.
    pub fn spawn(&self, connection: impl Future<Output = ()> + Send + 'static) {
        if let Some(thread) = self.threads.iter().min_by_key(|thread| thread.connections.len()) {
            thread.connections.spawn_on(connection, &thread.runtime);
        }
    }

    /// Resolves when no connection is open. Call it only once no more can come.
    pub async fn emptied(&self) {
        for ServingThread { connections, .. } in &self.threads {
            connections.close();
            connections.wait().await;
        }
    }
}

impl Drop for ServingThreads {
    fn drop(&mut self) {
        self.stop.cancel();
        for ServingThread { thread, .. } in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

impl ServingThread {
    fn start(stop: CancellationToken) -> io::Result<Self> {
        // The thread builds its own runtime, since one must not be dropped inside another.
        let (started, starting) = mpsc::channel();
        let run = move || match Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => {
                let _ = started.send(Ok(runtime.handle().clone()));
                runtime.block_on(stop.run_until_cancelled(trim_memory()));
            }
            Err(error) => drop(started.send(Err(error))),
        };
        let thread = thread::Builder::new().name("sockets".to_owned()).spawn(run)?;
        let runtime = starting.recv().map_err(io::Error::other)??;
        Ok(Self { runtime, connections: TaskTracker::new(), thread })
    }
}

async fn trim_memory() {
    loop {
        sleep(TRIM_INTERVAL).await;
        mimalloc::collect(true);
    }
}

#[cfg(test)]
mod tests {
    use std::thread::ThreadId;

    use tokio::{sync::oneshot, task::yield_now, time::timeout};

    use super::*;

    /// Gives a connection's thread, and what keeps the connection open.
    async fn connect(threads: &ServingThreads) -> (ThreadId, oneshot::Sender<()>) {
        let ((tell, told), (keep, kept)) = (oneshot::channel(), oneshot::channel());
        threads.spawn(async {
            tell.send(thread::current().id()).unwrap();
            let _ = kept.await;
        });
        (told.await.unwrap(), keep)
    }

    #[tokio::test]
    async fn a_connection_goes_to_the_thread_that_has_the_fewest() {
        let threads = ServingThreads::start(3).unwrap();
        let test = async {
            let (first, _keep_first) = connect(&threads).await;
            let (second, keep_second) = connect(&threads).await;
            let (third, _keep_third) = connect(&threads).await;
            assert!(first != second && second != third && third != first);

            drop(keep_second);
            while threads.threads.iter().all(|thread| !thread.connections.is_empty()) {
                yield_now().await;
            }
            assert_eq!(connect(&threads).await.0, second);
        };
        timeout(Duration::from_secs(30), test).await.unwrap();
    }
}
