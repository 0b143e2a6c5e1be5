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
    link::{self, Event},
};
use crate::proto::{PackedBoards, SolveBatchRequest, SolveOptions};

/// The most that a job holds, in the bytes of [`Slot::cost`].
const WINDOW: usize = 12 << 20;
/// How long a finished job waits for its streams to end, so that daemons do not see a cancel.
const FAREWELL: Duration = Duration::from_millis(250);

/// The results of a job, in order. Dropping this cancels the job.
#[derive(Debug)]
pub(crate) struct Runs {
    results: mpsc::Receiver<Result<Run, Error>>,
    resent: Arc<AtomicU64>,
    _dispatcher: AbortOnDropHandle<()>,
}

impl Runs {
    /// Nothing once every board has its result.
    pub async fn next(&mut self) -> Option<Result<Run, Error>> {
        self.results.recv().await
    }

    pub fn resent(&self) -> u64 {
        self.resent.load(Ordering::Relaxed)
    }
}

pub(super) fn start(
    client: &Client,
    requests: mpsc::Receiver<SolveBatchRequest>,
    options: SolveOptions,
) -> Runs {
    let (output, results) = mpsc::channel(1);
    let (sender, events) = mpsc::channel(client.daemons.len());
    let mut links = JoinSet::new();
    for (link, daemon) in client.daemons.iter().enumerate() {
        links.spawn(link::keep_open(link, daemon.clone(), options, sender.clone()));
    }
    let dispatcher = Dispatcher {
        links: client.daemons.iter().map(|_| Link::default()).collect(),
        solutions: 1 + options.extra_solution_limit.min(options.solution_limit.max(2)) as usize,
        retry_for: client.retry_for,
        ..Dispatcher::default()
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
struct Slot {
    request: SolveBatchRequest,
    boards: usize,
    answered: usize,
    /// Results that have not been taken.
    runs: VecDeque<Run>,
    /// About the bytes of the request and its results.
    cost: usize,
    /// Streams that broke with it since its last result.
    breaks: usize,
}

impl Slot {
    fn new(request: SolveBatchRequest, solutions: usize) -> Self {
        let packed = request.packed.as_ref().map(|packed| packed.cells.len() / board_size(packed));
        let boards = packed.unwrap_or(request.boards.len());
        let each = if packed.is_some() { 64 } else { 384 };
        let cost = request.encoded_len().saturating_mul(1 + solutions) + boards * each + 2048;
        Self { request, boards, answered: 0, runs: VecDeque::new(), cost, breaks: 0 }
    }

    /// A request for the boards that have no result yet.
    fn rest(&self) -> SolveBatchRequest {
        let packed = self.request.packed.as_ref().map(|packed| PackedBoards {
            cells: packed.cells.slice(self.answered * board_size(packed)..),
            ..*packed
        });
        let boards = self.request.boards.get(self.answered..).unwrap_or_default().to_vec();
        SolveBatchRequest { packed, boards, ..Default::default() }
    }
}

fn board_size(packed: &PackedBoards) -> usize {
    (packed.box_rows * packed.box_cols).pow(2) as usize
}

/// What the dispatcher knows of one stream.
#[derive(Default)]
struct Link {
    sender: Option<mpsc::UnboundedSender<SolveBatchRequest>>,
    /// The numbers of its unanswered slots, in the order sent.
    slots: VecDeque<usize>,
    load: usize,
    has_failed: bool,
}

#[derive(Default)]
struct Dispatcher {
    slots: VecDeque<Slot>,
    /// The number of the first slot; slots are numbered along the job.
    first: usize,
    /// The numbers of the slots that no stream has, in order.
    waiting: VecDeque<usize>,
    held: usize,
    links: Vec<Link>,
    /// The most solutions in one result.
    solutions: usize,
    retry_for: Duration,
    /// Since when no stream has been open.
    lost_since: Option<Instant>,
    has_connected: bool,
    resent: Arc<AtomicU64>,
}

impl Dispatcher {
    async fn run(
        mut self,
        mut requests: mpsc::Receiver<SolveBatchRequest>,
        mut events: mpsc::Receiver<(usize, Event)>,
        output: &mpsc::Sender<Result<Run, Error>>,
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
            self.deal();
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

    fn admit(&mut self, request: SolveBatchRequest) {
        let slot = Slot::new(request, self.solutions);
        self.held += slot.cost;
        self.waiting.push_back(self.first + self.slots.len());
        self.slots.push_back(slot);
    }

    /// Gives each waiting request to the stream that has least to do. The streams share half the
    /// window, and the rest is for results that wait their turn.
    fn deal(&mut self) {
        let share = WINDOW / 2 / self.links.len();
        while let Some(&number) = self.waiting.front()
            && let Some(link) = (self.links.iter_mut())
                .filter(|link| link.sender.is_some() && (link.load < share || link.slots.len() < 2))
                .min_by_key(|link| link.load)
            && let Some(sender) = &link.sender
        {
            let slot = &self.slots[number - self.first];
            // If the stream has just broken, its event follows and brings the slot back.
            sender.send(slot.rest()).ok();
            link.slots.push_back(number);
            link.load += slot.cost;
            self.waiting.pop_front();
        }
    }

    fn take(&mut self) -> Option<Run> {
        let slot = self.slots.front_mut()?;
        let run = slot.runs.pop_front();
        if slot.runs.is_empty() && slot.answered == slot.boards {
            self.held -= slot.cost;
            self.slots.pop_front();
            self.first += 1;
        }
        run
    }

    fn handle(&mut self, link: usize, event: Event) -> Result<(), Error> {
        match event {
            Event::Opened(sender) => {
                self.links[link].sender = Some(sender);
                (self.has_connected, self.lost_since) = (true, None);
                Ok(())
            }
            Event::Answered(run) => self.file(link, run),
            Event::Closed(error) => self.recover(link, error),
        }
    }

    /// Shares a stream's results among the requests that they answer.
    fn file(&mut self, link: usize, mut run: Run) -> Result<(), Error> {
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
        // One death can break a request on each stream in turn; far more than that is no accident.
        let max_breaks = 2 * self.links.len() + 4;
        let fresh = Link { has_failed: true, ..Link::default() };
        for number in std::mem::replace(&mut self.links[link], fresh).slots {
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
