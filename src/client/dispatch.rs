//! Deals a job's requests to its streams, and puts the results back in order.
//!
//! A request stays in the window until its last result has been taken, so the window bounds all
//! that a job holds. Streams are always read, so a slow consumer never stalls a daemon.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use prost::Message;
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Client, Error, Run,
    link::{self, Event, MAX_UNANSWERED},
    operation::{Boards, Operation},
};
use crate::proto::SolveBatchResponse;

/// The most that a job holds, in the bytes of [`Slot::cost`].
const WINDOW: usize = 12 << 20;
/// How long a finished job waits for its streams to end, so that daemons do not see a cancel.
const FAREWELL: Duration = Duration::from_millis(250);

/// The results of a job, in order. Dropping this cancels the job.
#[derive(Debug)]
pub(crate) struct Runs<R = SolveBatchResponse> {
    results: mpsc::Receiver<Result<Run<R>, Error>>,
    resent: Arc<AtomicU64>,
    _dispatcher: AbortOnDropHandle<()>,
}

impl<R> Runs<R> {
    /// Nothing once every board has its result.
    pub async fn next(&mut self) -> Option<Result<Run<R>, Error>> {
        self.results.recv().await
    }

    pub fn resent(&self) -> u64 {
        self.resent.load(Ordering::Relaxed)
    }
}

/// Answers the boards of `requests`. None may be empty, and packed ones must state their box.
pub(super) fn start<O: Operation>(
    client: &Client,
    requests: mpsc::Receiver<O::Request>,
    operation: &O,
) -> Runs<O::Response> {
    let (output, results) = mpsc::channel(1);
    let (sender, events) = mpsc::channel(client.daemons.len());
    let mut links = JoinSet::new();
    for (link, daemon) in client.daemons.iter().enumerate() {
        links.spawn(link::keep_open(link, daemon.clone(), operation.clone(), sender.clone()));
    }
    let dispatcher = Dispatcher {
        slots: VecDeque::new(),
        first: 0,
        waiting: VecDeque::new(),
        held: 0,
        links: client.daemons.iter().map(|_| Link::new(false)).collect(),
        grids: operation.grids_per_result(),
        retry_for: client.retry_for,
        lost_since: None,
        has_connected: false,
        resent: Arc::default(),
    };
    let resent = dispatcher.resent.clone();
    let task = tokio::spawn(async move {
        let outcome = dispatcher.run(requests, events, &output).await;
        drop(links);
        if let Err(error) = outcome {
            output.send(Err(error)).await.ok();
        }
    });
    Runs { results, resent, _dispatcher: AbortOnDropHandle::new(task) }
}

/// A request in the window.
struct Slot<O: Operation> {
    request: O::Request,
    boards: usize,
    answered: usize,
    /// Results that have not been taken.
    runs: VecDeque<Run<O::Response>>,
    /// About the bytes of the request and its results.
    cost: usize,
    /// Streams that broke with it since its last result.
    breaks: usize,
}

impl<O: Operation> Slot<O> {
    fn new(request: O::Request, grids: usize) -> Self {
        let (boards, each) = (request.len(), if request.packed().is_some() { 64 } else { 384 });
        let cost = request.encoded_len().saturating_mul(1 + grids) + boards * each + 2048;
        Self { request, boards, answered: 0, runs: VecDeque::new(), cost, breaks: 0 }
    }
}

/// What the dispatcher knows of one stream.
struct Link<O: Operation> {
    sender: Option<mpsc::Sender<O::Request>>,
    /// The numbers of its unanswered slots, in the order sent.
    slots: VecDeque<usize>,
    load: usize,
    knows_rules: Result<(), Error>,
    has_failed: bool,
}

impl<O: Operation> Link<O> {
    fn new(has_failed: bool) -> Self {
        Self { sender: None, slots: VecDeque::new(), load: 0, knows_rules: Ok(()), has_failed }
    }

    /// Whether it is open, and below its `share` of the window or about to run dry.
    fn has_room(&self, share: usize) -> bool {
        let unanswered = self.slots.len();
        self.sender.is_some()
            && unanswered < MAX_UNANSWERED
            && (self.load < share || unanswered < 2)
    }
}

struct Dispatcher<O: Operation> {
    slots: VecDeque<Slot<O>>,
    /// The number of the first slot; slots are numbered along the job.
    first: usize,
    /// The numbers of the slots that no stream has, in order.
    waiting: VecDeque<usize>,
    held: usize,
    links: Vec<Link<O>>,
    /// The most grids in one result.
    grids: usize,
    retry_for: Duration,
    /// Since when no stream has been open.
    lost_since: Option<Instant>,
    has_connected: bool,
    resent: Arc<AtomicU64>,
}

impl<O: Operation> Dispatcher<O> {
    async fn run(
        mut self,
        mut requests: mpsc::Receiver<O::Request>,
        mut events: mpsc::Receiver<(usize, Event<O>)>,
        output: &mpsc::Sender<Result<Run<O::Response>, Error>>,
    ) -> Result<(), Error> {
        let (mut has_input, mut failure) = (true, None);
        loop {
            let has_result = self.slots.front().is_some_and(|slot| !slot.runs.is_empty());
            if !has_result && (failure.is_some() || !has_input && self.slots.is_empty()) {
                break;
            }
            let has_room = has_input && self.held < WINDOW && self.waiting.is_empty();
            tokio::select! {
                permit = output.reserve(), if has_result => match (permit, self.take()) {
                    (Ok(permit), Some(run)) => permit.send(Ok(run)),
                    _ => return Ok(()),
                },
                request = requests.recv(), if has_room && failure.is_none() => match request {
                    Some(request) => self.admit(request),
                    None => has_input = false,
                },
                event = events.recv(), if failure.is_none() => failure = match event {
                    Some((link, event)) => self.handle(link, event).err(),
                    None => Some(Error::new("the job's streams have stopped")),
                },
            }
            failure = failure.or_else(|| self.deal().err());
        }
        if let Some(error) = failure {
            return Err(error);
        }
        let mut is_open: Vec<_> = self.links.drain(..).map(|link| link.sender.is_some()).collect();
        let farewell = async {
            while is_open.contains(&true)
                && let Some((link, event)) = events.recv().await
            {
                is_open[link] = !matches!(event, Event::Closed(_));
            }
        };
        timeout(FAREWELL, farewell).await.ok();
        Ok(())
    }

    fn admit(&mut self, request: O::Request) {
        let slot = Slot::new(request, self.grids);
        self.held += slot.cost;
        self.waiting.push_back(self.first + self.slots.len());
        self.slots.push_back(slot);
    }

    /// Gives each waiting request to the stream that has least to do. The streams share half the
    /// window, and the rest is for results that wait their turn.
    fn deal(&mut self) -> Result<(), Error> {
        let share = WINDOW / 2 / self.links.len();
        while let Some(&number) = self.waiting.front()
            && let Some(link) = (self.links.iter_mut())
                .filter(|link| link.has_room(share))
                .min_by_key(|link| link.load)
            && let Some(sender) = &link.sender
        {
            let slot = &self.slots[number - self.first];
            if link.knows_rules.is_err() && slot.request.has_rules() {
                return link.knows_rules.clone();
            }
            // If the stream has just broken, its event follows and brings the slot back.
            sender.try_send(slot.request.part(slot.answered..slot.boards)).ok();
            link.slots.push_back(number);
            link.load += slot.cost;
            self.waiting.pop_front();
        }
        Ok(())
    }

    fn take(&mut self) -> Option<Run<O::Response>> {
        let slot = self.slots.front_mut()?;
        let run = slot.runs.pop_front();
        if slot.runs.is_empty() && slot.answered == slot.boards {
            self.held -= slot.cost;
            self.slots.pop_front();
            self.first += 1;
        }
        run
    }

    fn handle(&mut self, link: usize, event: Event<O>) -> Result<(), Error> {
        match event {
            Event::Opened(sender, knows_rules) => {
                self.links[link].knows_rules = knows_rules;
                self.links[link].sender = Some(sender);
                (self.has_connected, self.lost_since) = (true, None);
                Ok(())
            }
            Event::Answered(run) => self.file(link, run),
            Event::Closed(error) => self.recover(link, error),
        }
    }

    /// Shares a stream's results among the requests that they answer.
    fn file(&mut self, link: usize, mut run: Run<O::Response>) -> Result<(), Error> {
        let link = &mut self.links[link];
        while run.len() > 0 {
            let surplus = || Error::new("a daemon sent more results than it was sent boards");
            let slot = &mut self.slots[link.slots.front().ok_or_else(surplus)? - self.first];
            let part = run.split_front(slot.boards - slot.answered);
            (slot.answered, slot.breaks) = (slot.answered + part.len(), 0);
            slot.runs.push_back(part);
            if slot.answered == slot.boards {
                link.load -= slot.cost;
                link.slots.pop_front();
            }
        }
        Ok(())
    }

    /// Takes back what a broken stream left unanswered, or gives up.
    fn recover(&mut self, link: usize, error: Error) -> Result<(), Error> {
        if !error.may_pass() {
            return Err(error);
        }
        let max_breaks = link::max_breaks(self.links.len());
        for number in std::mem::replace(&mut self.links[link], Link::new(true)).slots {
            let slot = &mut self.slots[number - self.first];
            slot.breaks += 1;
            if slot.breaks > max_breaks {
                return Err(error.led_by("the same boards break every stream"));
            }
            self.resent.fetch_add((slot.boards - slot.answered) as u64, Ordering::Relaxed);
            self.waiting.push_back(number);
        }
        self.waiting.make_contiguous().sort_unstable();

        self.has_connected |= error.is_busy();
        if self.links.iter().any(|link| link.sender.is_some() || !link.has_failed) {
            return Ok(());
        }
        if !self.has_connected {
            return Err(error.led_by("cannot reach a daemon"));
        }
        let lost_since = self.lost_since.get_or_insert_with(Instant::now);
        if lost_since.elapsed() >= self.retry_for && !self.waiting.is_empty() {
            return Err(error.led_by("no daemon is left"));
        }
        Ok(())
    }
}
