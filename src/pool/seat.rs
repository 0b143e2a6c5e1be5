//! Makes a task of a search that cannot return until it is done.
//!
//! The search runs on a thread of its own, but only while a worker waits for it. So it can be put
//! aside in mid-search, and still no more threads solve at once than there are workers.
//!
//! Only memory limits the searches under way. Each starts with what a short one needs, and must
//! reserve the rest when its trial is over. If it cannot, it lets go of everything and starts again
//! when there is room, so a search of milliseconds never waits for one of minutes.

use std::{
    collections::VecDeque,
    mem,
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, SyncSender, sync_channel},
    },
    thread,
    time::Duration,
};

use prometheus_client::metrics::gauge::Gauge;

use super::{Progress, Reservation, Stage, Task, Turn, call::Owner, lock, memory::Claim};
use crate::solver::{Cancelled, Watch};

/// The time on the workers that a search may have before it counts as long.
const TRIAL: Duration = Duration::from_millis(50);

/// The most bytes that a search can hold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    /// Within its first [`TRIAL`].
    pub at_first: usize,
    pub at_most: usize,
}

impl Needs {
    /// Of a search that does one thing and then the other.
    pub fn or(self, other: Self) -> Self {
        Self {
            at_first: self.at_first.max(other.at_first),
            at_most: self.at_most.max(other.at_most),
        }
    }
}

type Search = Box<dyn FnMut(&mut Watch<'_>) -> Result<(), Cancelled> + Send>;

/// A search that is not under way.
struct Waiting {
    needs: Needs,
    search: Search,
    _counted: Queued,
}

/// Counts as a queued task until it is dropped.
struct Queued(Gauge);

impl Waiting {
    fn new(owner: &Owner, needs: Needs, search: Search) -> Self {
        let queued_tasks = owner.shared.metrics.queued_tasks.clone();
        queued_tasks.inc();
        Self { needs, search, _counted: Queued(queued_tasks) }
    }

    /// Starts the search when its memory is granted.
    fn claim(self, owner: &Arc<Owner>, stage: Stage) {
        let bytes = if stage == Stage::Trial { self.needs.at_first } else { self.needs.at_most };
        owner.account.claim(stage, bytes, Box::new((self, Arc::clone(owner), stage)));
    }
}

impl Drop for Queued {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Claim for (Waiting, Arc<Owner>, Stage) {
    fn is_wanted(&self) -> bool {
        !self.1.is_cancelled()
    }

    fn grant(self: Box<Self>, memory: Reservation) {
        let (Waiting { needs, search, .. }, owner, stage) = *self;
        let trial_left = (stage == Stage::Trial).then_some(TRIAL);
        let sitting = Sitting { owner: Arc::clone(&owner), needs, search, memory, trial_left };
        owner.enqueue(Box::new(Seated::new(sitting)), true);
    }
}

/// One call's slow searches. It seats one more than there are workers, so that it can use them all
/// and one long search holds up no other.
#[derive(Default)]
pub(super) struct Seats(Mutex<Line>);

#[derive(Default)]
struct Line {
    seated: usize,
    /// Admission bounds this.
    waiting: VecDeque<Waiting>,
}

impl Seats {
    pub fn submit(owner: &Arc<Owner>, needs: Needs, search: Search) {
        let waiting = Waiting::new(owner, needs, search);
        let mut line = lock(&owner.seats.0);
        if line.seated <= owner.shared.workers {
            line.seated += 1;
            drop(line);
            waiting.claim(owner, Stage::Trial);
        } else if !owner.is_cancelled() {
            line.waiting.push_back(waiting);
        }
    }

    /// Drops the searches that wait for a seat.
    pub fn clear(&self) {
        let waiting = mem::take(&mut lock(&self.0).waiting);
        drop(waiting);
    }

    fn pass_on(owner: &Arc<Owner>) {
        let mut line = lock(&owner.seats.0);
        let Some(next) = line.waiting.pop_front() else {
            line.seated -= 1;
            return;
        };
        drop(line);
        next.claim(owner, Stage::Trial);
    }
}

/// A search as its own thread has it.
struct Sitting {
    owner: Arc<Owner>,
    needs: Needs,
    search: Search,
    memory: Reservation,
    trial_left: Option<Duration>,
}

/// A search as the workers have it. Dropping this cancels it, and its thread then ends by itself.
struct Seated {
    unstarted: Option<(Sitting, Receiver<Turn>, SyncSender<Progress>)>,
    turns: SyncSender<Turn>,
    progress: Receiver<Progress>,
}

impl Seated {
    fn new(sitting: Sitting) -> Self {
        let (turns, their_turns) = sync_channel(1);
        let (their_progress, progress) = sync_channel(1);
        Self { unstarted: Some((sitting, their_turns, their_progress)), turns, progress }
    }
}

impl Task for Seated {
    fn run(&mut self, turn: &Turn) -> Progress {
        let _ = self.turns.send(turn.clone());
        if let Some((sitting, turns, progress)) = self.unstarted.take() {
            let seat = thread::Builder::new().name("seat".to_owned());
            if let Err(error) = seat.spawn(move || sitting.run(&turns, &progress)) {
                tracing::error!(%error, "cannot start a thread for a slow search");
            }
        }
        // The channel breaks if the thread panicked, or never started.
        self.progress.recv().unwrap_or_else(|_| {
            turn.fail();
            Progress::Done
        })
    }
}

impl Sitting {
    fn run(self, turns: &Receiver<Turn>, progress: &SyncSender<Progress>) {
        let Self { owner, needs, mut search, mut memory, mut trial_left } = self;
        let Ok(mut turn) = turns.recv() else { return };
        let searched = search(&mut || {
            if !turn.is_over() {
                return Ok(());
            }
            trial_left = trial_left.map(|left| left.saturating_sub(turn.elapsed()));
            if trial_left.take_if(|left| left.is_zero()).is_some() {
                memory =
                    owner.account.try_reserve(Stage::Search, needs.at_most).ok_or(Cancelled)?;
            }
            progress.send(Progress::Yield).map_err(|_| Cancelled)?;
            turn = turns.recv().map_err(|_| Cancelled)?;
            Ok(())
        });
        drop(memory);
        match searched {
            Ok(()) => Seats::pass_on(&owner),
            Err(Cancelled) => Waiting::new(&owner, needs, search).claim(&owner, Stage::Search),
        }
        let _ = progress.send(Progress::Done);
    }
}
