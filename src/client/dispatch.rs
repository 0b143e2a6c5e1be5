//! Deals a job's requests to its streams, and takes back what a broken one leaves unanswered.

use std::{
    collections::{BTreeMap, VecDeque},
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use futures_util::{Stream, StreamExt};
use tokio::{sync::mpsc, time::timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{
    daemon::{Daemon, Profile},
    error::Error,
    link::{self, Event, Events, StreamId},
    operation::Operation,
    retry::Retry,
    run::Run,
    window::{WINDOW, Window},
};

/// How long a finished job waits for its streams to end, so that daemons do not see a cancel.
const FAREWELL: Duration = Duration::from_millis(250);
const EVENTS: usize = 16;

/// The results of a job, in order. Dropping this cancels the job.
#[derive(Debug)]
pub(crate) struct Runs<R> {
    results: mpsc::Receiver<Result<Run<R>, Error>>,
    resent: Arc<AtomicU64>,
    _dispatcher: AbortOnDropHandle<()>,
}

impl<R> Runs<R> {
    /// Nothing once every board has its result. No run has the results of two requests.
    pub async fn next(&mut self) -> Option<Result<Run<R>, Error>> {
        self.results.recv().await
    }

    pub fn resent(&self) -> u64 {
        self.resent.load(Ordering::Relaxed)
    }
}

/// Answers `requests`, on the latest of `daemons`.
pub(super) fn start<O: Operation>(
    operation: O,
    requests: impl Stream<Item = O::Request> + Send + 'static,
    daemons: impl Stream<Item = Vec<Daemon>> + Send + 'static,
    retry: Retry,
) -> Runs<O::Results> {
    let (output, results) = mpsc::channel(1);
    let (sender, events) = mpsc::channel(EVENTS);
    let dispatcher = Dispatcher {
        operation,
        window: Window::new(),
        daemons: Vec::new(),
        links: BTreeMap::new(),
        streams: BTreeMap::new(),
        events: sender,
        retry,
        failure: None,
        resent: Arc::default(),
    };
    let resent = dispatcher.resent.clone();
    let task = tokio::spawn(async move {
        if let Err(error) = dispatcher.run(requests, daemons, events, &output).await {
            output.send(Err(error)).await.ok();
        }
    });
    Runs { results, resent, _dispatcher: AbortOnDropHandle::new(task) }
}

/// What the dispatcher knows of a stream that is open.
struct Open<O: Operation> {
    /// None once it is to end, after the requests that it has.
    sender: Option<mpsc::UnboundedSender<O::Request>>,
    profile: Box<Profile>,
    /// The numbers of its unanswered slots, in the order sent.
    slots: VecDeque<usize>,
    load: usize,
    /// The slot that it was given last. Streams with equal loads take turns.
    latest: Option<usize>,
}

impl<O: Operation> Open<O> {
    /// Whether it takes work, and is below its `share` of the window or about to run dry.
    fn has_room(&self, share: usize) -> bool {
        let unanswered = self.slots.len();
        self.sender.is_some()
            && unanswered < O::MAX_UNANSWERED
            && (self.load < share || unanswered < 2)
    }
}

/// What ends a job, once the results before it have been taken.
struct Failure {
    slot: usize,
    error: Error,
}

struct Dispatcher<O: Operation> {
    operation: O,
    window: Window<O>,
    daemons: Vec<Daemon>,
    /// The task that keeps a stream open to each, by the daemon's id.
    links: BTreeMap<usize, AbortOnDropHandle<()>>,
    streams: BTreeMap<StreamId, Open<O>>,
    events: Events<O>,
    retry: Retry,
    failure: Option<Failure>,
    resent: Arc<AtomicU64>,
}

impl<O: Operation> Dispatcher<O> {
    async fn run(
        mut self,
        requests: impl Stream<Item = O::Request>,
        daemons: impl Stream<Item = Vec<Daemon>>,
        mut events: mpsc::Receiver<(StreamId, Event<O>)>,
        output: &mpsc::Sender<Result<Run<O::Results>, Error>>,
    ) -> Result<(), Error> {
        let (mut requests, mut daemons, mut has_input) = (pin!(requests), pin!(daemons), true);
        while has_input || !self.window.is_empty() {
            let has_results = self.window.has_results();
            let is_due = |failure: &mut Failure| !has_results && failure.slot <= self.window.first;
            if let Some(failure) = self.failure.take_if(is_due) {
                return Err(failure.error);
            }
            let has_room = has_input && self.window.has_room() && self.failure.is_none();
            tokio::select! {
                permit = output.reserve(), if has_results => match (permit, self.window.take()) {
                    (Ok(permit), Some(run)) => permit.send(Ok(run)),
                    _ => return Ok(()),
                },
                request = requests.next(), if has_room => match request {
                    Some(request) => {
                        let cost = self.operation.cost(&request);
                        self.window.admit(request, cost);
                    }
                    None => has_input = false,
                },
                Some((id, event)) = events.recv() => self.handle(id, event),
                Some(daemons) = daemons.next() => self.link(daemons),
            }
            self.deal();
        }

        self.streams.values_mut().for_each(|stream| stream.sender = None);
        let farewell = async {
            while !self.streams.is_empty()
                && let Some((id, event)) = events.recv().await
            {
                if matches!(event, Event::Closed(_)) {
                    self.streams.remove(&id);
                }
            }
        };
        timeout(FAREWELL, farewell).await.ok();
        Ok(())
    }

    /// Takes up new daemons. One that has gone gets no more work, and is let go once it has none.
    fn link(&mut self, daemons: Vec<Daemon>) {
        for daemon in &daemons {
            self.links.entry(daemon.id).or_insert_with(|| {
                let (operation, events) = (self.operation.clone(), self.events.clone());
                AbortOnDropHandle::new(tokio::spawn(link::keep_open(
                    daemon.clone(),
                    operation,
                    events,
                )))
            });
        }
        let is_listed = |id| daemons.iter().any(|daemon| daemon.id == id);
        for (_, stream) in self.streams.iter_mut().filter(|(id, _)| !is_listed(id.daemon)) {
            stream.sender = None;
        }
        self.links.retain(|&id, _| is_listed(id) || self.streams.keys().any(|it| it.daemon == id));
        self.daemons = daemons;
    }

    /// Gives each waiting request to the stream that has least to do. The streams share half the
    /// window, and the rest is for results that wait their turn.
    fn deal(&mut self) {
        while let Some(&number) = self.window.waiting.first()
            && self.failure.as_ref().is_none_or(|failure| number < failure.slot)
            && let takers = self.streams.values().filter(|stream| stream.sender.is_some()).count()
            && let Some(stream) = (self.streams.values_mut())
                .filter(|stream| stream.has_room(WINDOW / 2 / takers.max(1)))
                .min_by_key(|stream| (stream.load, stream.latest))
            && let Some(sender) = &stream.sender
        {
            let slot = self.window.slot(number);
            if let Err(error) = self.operation.check(&stream.profile, &slot.request) {
                return self.fail_at(number, error);
            }
            // If the stream has just broken, its event follows and brings the slot back.
            for piece in slot.pieces(&self.operation, O::most_bytes(&stream.profile)) {
                sender.send(piece).ok();
            }
            if slot.unanswered() > 0 {
                stream.slots.push_back(number);
                (stream.load, stream.latest) = (stream.load + slot.cost, Some(number));
            }
            self.window.waiting.pop_first();
        }
    }

    fn fail_at(&mut self, slot: usize, error: Error) {
        if self.failure.as_ref().is_none_or(|earlier| slot < earlier.slot) {
            self.failure = Some(Failure { slot, error });
        }
    }

    fn handle(&mut self, id: StreamId, event: Event<O>) {
        let handled = match event {
            Event::Opened(sender, profile) if self.is_listed(id.daemon) => {
                for (_, old) in self.streams.iter_mut().filter(|(old, _)| old.daemon == id.daemon) {
                    old.sender = None;
                }
                let (sender, slots) = (Some(sender), VecDeque::new());
                self.streams.insert(id, Open { sender, profile, slots, load: 0, latest: None });
                self.retry.reached(id.daemon);
                Ok(())
            }
            Event::Opened(..) => Ok(()),
            Event::Answered(run) => self.file(id, run),
            Event::Closed(error) => self.recover(id, error),
        };
        if let Err(error) = handled {
            self.fail_at(self.window.first, error);
        }
    }

    fn is_listed(&self, id: usize) -> bool {
        self.daemons.iter().any(|daemon| daemon.id == id)
    }

    /// Shares a stream's results among the requests that they answer.
    fn file(&mut self, id: StreamId, mut run: Run<O::Results>) -> Result<(), Error> {
        let surplus = || Error::new("a daemon sent more results than it was sent boards");
        while run.len() > 0 {
            let stream = self.streams.get_mut(&id).ok_or_else(surplus)?;
            let slot = self.window.slot(*stream.slots.front().ok_or_else(surplus)?);
            slot.fill_from(&mut run);
            if slot.unanswered() == 0 {
                stream.load -= slot.cost;
                stream.slots.pop_front();
            }
        }
        Ok(())
    }

    /// Takes back what a stream has left unanswered, or gives up.
    fn recover(&mut self, id: StreamId, error: Error) -> Result<(), Error> {
        let slots = self.streams.remove(&id).map(|stream| stream.slots).unwrap_or_default();
        self.window.waiting.extend(&slots);
        if let Some(&next) = slots.front() {
            // A refusal may be for our own calls, which will end.
            let is_crowded = error.is_busy() && self.streams.values().any(|it| it.load > 0);
            let setbacks = &mut self.window.slot(next).setbacks;
            if !is_crowded && let Err(error) = self.retry.broke(setbacks, &self.daemons, &error) {
                self.fail_at(next, error);
                return Ok(());
            }
            let boards = slots.iter().map(|&number| self.window.slot(number).unanswered() as u64);
            self.resent.fetch_add(boards.sum(), Ordering::Relaxed);
        }
        if !self.is_listed(id.daemon) || self.streams.keys().any(|it| it.daemon == id.daemon) {
            return Ok(());
        }
        self.retry.failed(id.daemon, &self.daemons, !self.window.waiting.is_empty(), error)
    }
}
