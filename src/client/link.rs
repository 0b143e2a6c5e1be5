//! One stream of a job, opened again whenever it breaks.

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use tokio::{
    sync::mpsc,
    time::{Instant, sleep, timeout},
};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Status;

use super::{Daemon, Error, Run};
use crate::proto::{SolveBatchRequest, SolveOptions};

const OPEN_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) enum Event {
    /// The stream takes requests here. The dispatcher bounds what is unanswered.
    Opened(mpsc::UnboundedSender<SolveBatchRequest>),
    Answered(Run),
    /// The stream ended or did not open, and another will be tried.
    Closed(Error),
}

/// Pauses that double, with jitter so that clients do not come back in step.
#[derive(Default)]
pub(super) struct Backoff {
    failures: u32,
}

impl Backoff {
    const FIRST: Duration = Duration::from_millis(50);
    const LONGEST: Duration = Duration::from_secs(2);

    pub fn next(&mut self) -> Duration {
        let pause = Self::LONGEST.min(Self::FIRST * (1 << self.failures));
        self.failures = 8.min(self.failures + 1);
        pause * (50 + (RandomState::new().hash_one(()) % 51) as u32) / 100
    }
}

/// Keeps a stream open to `daemon` for as long as anyone listens to `events`.
pub(super) async fn keep_open(
    link: usize,
    daemon: Daemon,
    options: SolveOptions,
    events: mpsc::Sender<(usize, Event)>,
) {
    let mut backoff = Backoff::default();
    loop {
        let start = Instant::now();
        let error = Error::call(&daemon.name, &stream(link, &daemon, options, &events).await);
        if events.send((link, Event::Closed(error))).await.is_err() {
            return;
        }
        if start.elapsed() > Backoff::LONGEST {
            backoff = Backoff::default();
        }
        sleep(backoff.next()).await;
    }
}

/// Runs one stream, and says why it ended.
async fn stream(
    link: usize,
    daemon: &Daemon,
    options: SolveOptions,
    events: &mpsc::Sender<(usize, Event)>,
) -> Status {
    // The dispatcher bounds what is unanswered, and so this queue.
    let (sender, requests) = mpsc::unbounded_channel();
    sender.send(SolveBatchRequest { options: Some(options), ..Default::default() }).ok();
    let mut stub = daemon.stub.clone();
    let call = stub.solve_batch(UnboundedReceiverStream::new(requests));
    let mut responses = match timeout(OPEN_TIMEOUT, call).await {
        Ok(Ok(response)) => response.into_inner(),
        Ok(Err(status)) => return status,
        Err(_) => return Status::unavailable("no answer to a new stream"),
    };
    let (mut event, mut index) = (Event::Opened(sender), 0);
    loop {
        // If the job is over, the requests end, and so does the stream.
        events.send((link, event)).await.ok();
        let run = match responses.message().await {
            Ok(Some(response)) => Run::new(response, index),
            Ok(None) => return Status::unavailable("the stream ended"),
            Err(status) => return status,
        };
        let Some(run) = run else {
            return Status::data_loss("results came out of order, or in pieces");
        };
        index += run.len() as u64;
        event = Event::Answered(run);
    }
}
