//! One stream of a job, opened again whenever it breaks.

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use futures_util::{StreamExt, stream};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, timeout},
};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Response, Status};

use super::{
    Daemon, Error, Run, Stub,
    operation::{Boards, Operation, Responses},
};
use crate::proto::{GetStatusRequest, GetStatusResponse, Limits};

const OPEN_TIMEOUT: Duration = Duration::from_secs(10);

/// The most requests that one stream may have unanswered.
pub(super) const MAX_UNANSWERED: usize = 1024;

pub(super) enum Event<O: Operation> {
    /// The stream takes requests here. With an error, they must have no rules.
    Opened(mpsc::Sender<O::Request>, Result<(), Error>),
    Answered(Run<O::Response>),
    /// The stream ended or did not open, and another will be tried.
    Closed(Error),
}

/// How often the same work may break one of this many streams. One death can break it on each in
/// turn; far more than that is no accident.
pub(super) fn max_breaks(streams: usize) -> usize {
    2 * streams + 4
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
pub(super) async fn keep_open<O: Operation>(
    link: usize,
    daemon: Daemon,
    operation: O,
    events: mpsc::Sender<(usize, Event<O>)>,
) {
    let mut backoff = Backoff::default();
    loop {
        let start = Instant::now();
        let error = Error::call(&daemon.name, &relay(link, &daemon, &operation, &events).await);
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
async fn relay<O: Operation>(
    link: usize,
    daemon: &Daemon,
    operation: &O,
    events: &mpsc::Sender<(usize, Event<O>)>,
) -> Status {
    let (sender, requests) = mpsc::channel(MAX_UNANSWERED);
    let (mut responses, limits) =
        match timeout(OPEN_TIMEOUT, open(daemon, operation, requests)).await {
            Ok(Ok(opened)) => opened,
            Ok(Err(status)) => return status,
            Err(_) => return Status::unavailable("no answer to a new stream"),
        };
    let (mut event, mut index) = (Event::Opened(sender, knows_rules(daemon, limits)), 0);
    loop {
        // If the job is over, the requests end, and so does the stream.
        events.send((link, event)).await.ok();
        let run = match responses.next().await.transpose() {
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

/// Opens a stream, on which `requests` go in pieces that the daemon accepts.
async fn open<O: Operation>(
    daemon: &Daemon,
    operation: &O,
    requests: mpsc::Receiver<O::Request>,
) -> Result<(Responses<O::Response>, Option<Limits>), Status> {
    let status = status(daemon).await?;
    let limits = status.as_ref().and_then(|status| status.limits);
    let most_bytes = limits.map_or(usize::MAX, |limits| limits.max_message_bytes as usize);
    let pieces = ReceiverStream::new(requests)
        .flat_map(move |request| stream::iter(request.split_to_fit(most_bytes)));
    let requests = stream::iter([operation.opening()]).chain(pieces);
    Ok((O::call(daemon.stub.clone(), status.as_ref(), requests).await?, limits))
}

/// The daemon's status, unless a proxy lets only some methods through.
async fn status(daemon: &Daemon) -> Result<Option<GetStatusResponse>, Status> {
    match daemon.stub.clone().get_status(GetStatusRequest {}).await {
        Ok(status) => Ok(Some(status.into_inner())),
        Err(status) if status.code() == Code::Unavailable => Err(status),
        Err(_) => Ok(None),
    }
}

/// A daemon of the first release would drop regions and rules unseen, and answer another puzzle.
fn knows_rules(daemon: &Daemon, limits: Option<Limits>) -> Result<(), Error> {
    let why = match limits {
        Some(limits) if limits.max_rules > 0 => return Ok(()),
        Some(_) => "this daemon is too old to know regions and rules: upgrade it",
        None => "GetStatus failed, so this daemon may be too old to know regions and rules",
    };
    Err(Error::call(&daemon.name, &Status::unimplemented(why)))
}

/// Makes a call outside a job's streams. If it `has_rules`, the daemon must know them.
pub(super) async fn call_checked<R, F: Future<Output = Result<Response<R>, Status>>>(
    daemon: &Daemon,
    has_rules: bool,
    call: impl FnOnce(Stub) -> F,
) -> Result<R, Error> {
    let failed = |status| Error::call(&daemon.name, &status);
    if has_rules {
        knows_rules(
            daemon,
            status(daemon).await.map_err(failed)?.and_then(|status| status.limits),
        )?;
    }
    call(daemon.stub.clone()).await.map(Response::into_inner).map_err(failed)
}
