//! Makes a task of a search that cannot return until it is done.
//!
//! The search runs on a thread of its own, but only while a worker waits for it. So it can be put
//! aside in mid-search, and still no more threads solve at once than there are workers. The
//! [seating](super::seating) says which searches may start, grow or must give way. One that gives
//! way lets go of everything, and starts again when there is room for all that it came to need.

use std::{
    collections::{HashMap, VecDeque},
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering::SeqCst},
        mpsc::{Receiver, SyncSender, sync_channel},
    },
    time::{Duration, Instant},
};

use prometheus_client::metrics::gauge::Gauge;

use super::{
    lock::lock,
    memory::{Memory, Reservation},
    owner::Owner,
    schedule::{Entry, Kind},
    seating::{Client, Need, Ruling, SearchId, Seating},
    stage::Stage,
    threads::Threads,
    turn::{BRIEF_BYTES, Effort, Progress, Stopwatch, Task, Turn},
    workers::Workers,
};
use crate::{
    metrics::Work,
    solver::{Host, Interrupted},
};

/// The time on the workers that a search may have before it counts as long.
const TRIAL: Duration = Duration::from_millis(50);

type Search = Box<dyn FnMut(&mut dyn Effort) -> Result<(), Interrupted> + Send>;

/// A search, and what is remembered of it between its attempts.
struct Job {
    id: SearchId,
    client: Client,
    owner: Arc<Owner>,
    search: Search,
    need: Need,
    worked: Duration,
}

/// A search that is not under way. It counts as a queued task.
struct Waiting {
    job: Job,
    since: Instant,
    _counted: Queued,
}

/// A search that is under way.
struct Sitting {
    owner: Arc<Owner>,
    must_leave: Arc<AtomicBool>,
}

struct Queued(Gauge);

impl Drop for Queued {
    fn drop(&mut self) {
        self.0.dec();
    }
}

/// One call's searches. It offers the seating one more than there are workers, so that it can use
/// them all and one long search holds up no other.
#[derive(Default)]
struct Searches {
    offered: Vec<SearchId>,
    /// Admission bounds this.
    behind: VecDeque<Waiting>,
}

struct State {
    seating: Seating,
    last_id: SearchId,
    /// Those that the seating knows of.
    waiting: HashMap<SearchId, Waiting>,
    sitting: HashMap<SearchId, Sitting>,
    by_call: HashMap<u64, Searches>,
}

impl State {
    fn offer(&mut self, waiting: Waiting) {
        let Job { id, client, need, .. } = waiting.job;
        self.seating.wait(id, client, need);
        self.waiting.insert(id, waiting);
    }

    /// Marks the searches that the seating has dismissed since the last time, and gives their calls.
    fn newly_dismissed(&self) -> Vec<Arc<Owner>> {
        let mut owners = Vec::new();
        for (id, seated) in &self.seating.seated {
            if seated.must_leave
                && let Some(sitting) = self.sitting.get(id)
                && !sitting.must_leave.swap(true, SeqCst)
            {
                owners.push(Arc::clone(&sitting.owner));
            }
        }
        owners
    }
}

pub(super) struct Seats {
    pub workers: Arc<Workers>,
    memory: Arc<Memory>,
    threads: Arc<Threads>,
    state: Mutex<State>,
}

impl Seats {
    pub fn start(workers: Arc<Workers>, memory: Arc<Memory>) -> io::Result<Arc<Self>> {
        let seating = Seating::new(workers.count());
        let threads = Threads::start(seating.seats())?;
        let state = State {
            seating,
            last_id: 0,
            waiting: HashMap::new(),
            sitting: HashMap::new(),
            by_call: HashMap::new(),
        };
        Ok(Arc::new(Self { workers, memory, threads, state: Mutex::new(state) }))
    }

    pub fn close(&self) {
        self.threads.close();
    }

    pub fn submit(self: &Arc<Self>, owner: &Arc<Owner>, search: Search) {
        owner.has_searches.store(true, SeqCst);
        let mut state = self.state();
        if owner.is_cancelled() {
            return;
        }
        state.last_id += 1;
        let (id, share) = (state.last_id, owner.account.share());
        let waiting = self.queue(Job {
            id,
            client: Client { id: share.id, weight: share.weight() },
            owner: Arc::clone(owner),
            search,
            need: Need { bytes: BRIEF_BYTES, is_long: false },
            worked: Duration::ZERO,
        });
        let searches = state.by_call.entry(owner.id).or_default();
        if searches.offered.len() > self.workers.count() {
            return searches.behind.push_back(waiting);
        }
        searches.offered.push(id);
        state.offer(waiting);
        self.settle(state);
    }

    /// Drops the waiting searches of a call that is cancelled. The others end by themselves.
    pub fn forget(self: &Arc<Self>, owner: &Owner) {
        if !owner.has_searches.load(SeqCst) {
            return;
        }
        let mut state = self.state();
        let Searches { offered, mut behind } = state.by_call.remove(&owner.id).unwrap_or_default();
        for id in offered {
            if let Some(waiting) = state.waiting.remove(&id) {
                state.seating.remove(id, waiting.job.client);
                behind.push_back(waiting);
            }
        }
        self.settle(state);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
        state.seating.room = self.memory.room_for_searches();
        state
    }

    fn queue(&self, job: Job) -> Waiting {
        let queued_tasks = self.workers.metrics().queued_tasks.clone();
        queued_tasks.inc();
        Waiting { job, since: Instant::now(), _counted: Queued(queued_tasks) }
    }

    /// Starts the searches that now have a place, and hurries those that must give way.
    fn settle(self: &Arc<Self>, mut state: MutexGuard<'_, State>) {
        let mut starting = Vec::new();
        for id in state.seating.settle() {
            let Some(waiting) = state.waiting.remove(&id) else { continue };
            let (owner, must_leave) = (Arc::clone(&waiting.job.owner), Arc::default());
            state.sitting.insert(id, Sitting { owner, must_leave: Arc::clone(&must_leave) });
            starting.push((waiting, must_leave));
        }
        let dismissed = state.newly_dismissed();
        drop(state);
        for owner in dismissed {
            self.workers.update(|schedule| schedule.hurry(&owner));
        }
        for (waiting, must_leave) in starting {
            let this = Arc::clone(self);
            self.threads.run(Box::new(move || this.sit(waiting, must_leave)));
        }
    }

    /// Makes one attempt at a search, on its own thread.
    fn sit(self: Arc<Self>, waiting: Waiting, must_leave: Arc<AtomicBool>) {
        let Waiting { mut job, since, _counted: counted } = waiting;
        let ((turns_out, turns), (turns_back, returned)) = (sync_channel(1), sync_channel(1));
        let task = Box::new(Lender { turns: turns_out, returned });
        let owner = Arc::clone(&job.owner);
        let entry =
            Entry { task, owner, submitted: Some(since), kind: Kind::Seated { must_leave } };
        self.workers.update(|schedule| schedule.submit(entry));
        drop(counted);
        let Ok(turn) = turns.recv() else { return self.leave(job, false) };
        let Turn { stopwatch: Stopwatch { since: turn_began, .. }, .. } = turn;
        let mut seat = Seat {
            seats: &self,
            id: job.id,
            need: job.need,
            memory: job.owner.account.charge(Stage::Search, job.need.bytes),
            worked: job.worked,
            turn,
            turn_began,
            turns,
            turns_back,
        };
        let searched = catch_unwind(AssertUnwindSafe(|| (job.search)(&mut seat)));
        if searched.is_err() {
            job.owner.fail();
        }
        (job.need, job.worked) = (seat.need, seat.worked());
        let Seat { memory, mut turn, turns_back, .. } = seat;
        turn.ended = Some(Instant::now());
        drop(memory);
        self.leave(job, matches!(searched, Ok(Err(Interrupted))));
        let _ = turns_back.send((turn, Progress::Done));
    }

    /// Frees a search's seat. It waits for another if it is `unfinished`, and still wanted.
    fn leave(self: &Arc<Self>, job: Job, unfinished: bool) {
        let mut state = self.state();
        state.sitting.remove(&job.id);
        if unfinished && !job.owner.is_cancelled() {
            state.offer(self.queue(job));
            return self.settle(state);
        }
        state.seating.remove(job.id, job.client);
        if let Some(searches) = state.by_call.get_mut(&job.owner.id) {
            searches.offered.retain(|&id| id != job.id);
            if let Some(next) = searches.behind.pop_front() {
                searches.offered.push(next.job.id);
                state.offer(next);
            }
        }
        self.settle(state);
    }
}

/// A search as the workers have it: it lends each turn to the search's thread. Dropping this
/// interrupts the search.
struct Lender {
    turns: SyncSender<Turn>,
    returned: Receiver<(Turn, Progress)>,
}

impl Task for Lender {
    fn run(&mut self, turn: &mut Turn) -> Progress {
        let _ = self.turns.send(turn.clone());
        let Ok((returned, progress)) = self.returned.recv() else { return Progress::Done };
        *turn = returned;
        progress
    }
}

/// A search as its own thread has it.
struct Seat<'a> {
    seats: &'a Arc<Seats>,
    id: SearchId,
    need: Need,
    memory: Reservation,
    /// Before this turn.
    worked: Duration,
    turn: Turn,
    turn_began: Instant,
    turns: Receiver<Turn>,
    turns_back: SyncSender<(Turn, Progress)>,
}

impl Seat<'_> {
    /// Hands the turn back, and waits for the next.
    fn next_turn(&mut self) -> Result<(), Interrupted> {
        let (worked, work) = (self.worked(), self.turn.stopwatch.work);
        let turn = Turn { ended: Some(Instant::now()), ..self.turn.clone() };
        self.turns_back.send((turn, Progress::Yield)).map_err(|_| Interrupted)?;
        self.turn = self.turns.recv().map_err(|_| Interrupted)?;
        self.turn.stopwatch.work = work;
        (self.worked, self.turn_began) = (worked, self.turn.stopwatch.since);
        Ok(())
    }

    /// Waits until the search has what it needs, unless it must give way.
    fn keep_place(&mut self) -> Result<(), Interrupted> {
        self.need.is_long = self.worked() >= TRIAL;
        loop {
            let mut state = self.seats.state();
            let before = state.seating.seated.get(&self.id).and_then(|seated| seated.held);
            let ruling = state.seating.ask(self.id, self.need);
            let after = state.seating.seated.get(&self.id).and_then(|seated| seated.held);
            let has_moved = before.map(|place| place.tier) != after.map(|place| place.tier);
            if has_moved || ruling == Ruling::Wait {
                self.seats.settle(state);
            } else {
                drop(state);
            }
            match ruling {
                Ruling::GoOn => break,
                Ruling::Wait => self.next_turn()?,
                Ruling::GiveWay => return Err(Interrupted),
            }
        }
        self.memory.grow_to(self.need.bytes);
        Ok(())
    }
}

impl Host for Seat<'_> {
    fn allow(&mut self, bytes: usize) -> Result<(), Interrupted> {
        if bytes > self.need.bytes {
            // A search that grows steadily asks only now and then.
            self.need.bytes = bytes + bytes / 8;
            self.keep_place()?;
        }
        if self.turn.is_over() {
            self.next_turn()?;
            self.keep_place()?;
        }
        Ok(())
    }
}

impl Effort for Seat<'_> {
    fn work_on(&mut self, work: Work) {
        self.turn.stopwatch.switch(work, Instant::now(), &self.seats.workers.metrics().work);
    }

    fn worked(&self) -> Duration {
        self.worked + self.turn_began.elapsed()
    }
}
