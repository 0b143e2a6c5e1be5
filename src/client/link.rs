//! Keeps one stream of a job open: again whenever it breaks, and anew whenever it has grown old.

use std::{future::pending, time::Duration};

use futures_util::StreamExt;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use super::{
    daemon::{Daemon, Profile},
    error::Error,
    operation::{Operation, Pipe, Requests},
    retry::Backoff,
    run::Run,
};

const OPEN_TIMEOUT: Duration = Duration::from_secs(10);

/// One of the streams that a link opens, or tries to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StreamId {
    pub daemon: usize,
    attempt: u64,
}

pub(super) enum Event<O: Operation> {
    /// The stream takes requests here, in place of any earlier one of its link. It ends once the
    /// sender is dropped and all are answered. The dispatcher's window bounds the channel.
    Opened(mpsc::UnboundedSender<O::Request>, Box<Profile>),
    Answered(Run<O::Results>),
    /// The stream ended or did not open.
    Closed(Error),
}

pub(super) type Events<O> = mpsc::Sender<(StreamId, Event<O>)>;

/// Runs until it is dropped.
pub(super) async fn keep_open<O: Operation>(mut daemon: Daemon, operation: O, events: Events<O>) {
    let mut backoff = Backoff::default();
    // An old stream works on until the next one is open, so the job never pauses.
    let mut old: Option<AbortOnDropHandle<()>> = None;
    for attempt in 0.. {
        let (id, start) = (StreamId { daemon: daemon.id, attempt }, Instant::now());
        let (sender, requests) = mpsc::unbounded_channel();
        let open = async {
            let profile = daemon.profile().await?;
            let requests = Requests::new(requests);
            Ok((operation.open(&daemon, &profile, requests).await?, profile))
        };
        let silence = |_| Err(Status::unavailable("no answer to a new stream"));
        match timeout(OPEN_TIMEOUT, open).await.unwrap_or_else(silence) {
            Ok((responses, profile)) => {
                let retirement = profile.lifetime().map(|lifetime| Instant::now() + lifetime);
                events.send((id, Event::Opened(sender, profile.into()))).await.ok();
                let relay = relay(id, daemon.name.clone(), responses, events.clone());
                let mut stream = AbortOnDropHandle::new(tokio::spawn(relay));
                if let Some(old) = old.take() {
                    old.await.ok();
                }
                tokio::select! {
                    biased;
                    _ = &mut stream => {}
                    () = until(retirement) => {
                        (old, backoff) = (Some(stream), Backoff::default());
                        daemon.reconnect();
                        continue;
                    }
                }
            }
            Err(status) => {
                events.send((id, Event::Closed(Error::call(&daemon.name, &status)))).await.ok();
            }
        }
        if start.elapsed() > Backoff::LONGEST {
            backoff = Backoff::default();
        }
        sleep(backoff.next()).await;
    }
}

async fn until(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => pending().await,
    }
}

/// Hands on a stream's results, and then why it ended.
async fn relay<O: Operation>(
    id: StreamId,
    name: String,
    mut responses: Pipe<Result<O::Results, Status>>,
    events: Events<O>,
) {
    let status = loop {
        match responses.next().await {
            Some(Ok(results)) => events.send((id, Event::Answered(Run::new(results)))).await.ok(),
            Some(Err(status)) => break status,
            None => break Status::unavailable("the stream ended"),
        };
    };
    drop(responses);
    events.send((id, Event::Closed(Error::call(&name, &status)))).await.ok();
}
