//! Makes a task of a job that cannot return until it is done.
//!
//! The job runs on a thread of its own, but only while a worker waits for it. So it can be put
//! aside in mid-search, and still no more threads solve at once than there are workers.

use std::{
    sync::mpsc::{Receiver, SyncSender, sync_channel},
    thread,
};

use super::{Step, Task, Turn};
use crate::solver::{Cancelled, Watch};

type Job = Box<dyn FnOnce(&mut Watch<'_>) + Send>;

/// Dropping this cancels the job, whose thread then ends by itself.
pub(super) struct Seated {
    unstarted: Option<(Job, Receiver<Turn>, SyncSender<Step>)>,
    turns: SyncSender<Turn>,
    steps: Receiver<Step>,
}

impl Seated {
    pub fn new(job: Job) -> Self {
        let (turns, their_turns) = sync_channel(1);
        let (their_steps, steps) = sync_channel(1);
        Self { unstarted: Some((job, their_turns, their_steps)), turns, steps }
    }
}

impl Task for Seated {
    fn run(&mut self, turn: &Turn) -> Step {
        let _ = self.turns.send(turn.clone());
        if let Some((job, turns, steps)) = self.unstarted.take() {
            let seat = thread::Builder::new().name("seat".to_owned());
            if let Err(error) = seat.spawn(move || sit(job, &turns, &steps)) {
                tracing::error!(%error, "cannot start a thread for a slow search");
            }
        }
        // The channel breaks if the thread panicked, or never started.
        self.steps.recv().unwrap_or_else(|_| {
            turn.fail();
            Step::Done
        })
    }
}

fn sit(job: Job, turns: &Receiver<Turn>, steps: &SyncSender<Step>) {
    let Ok(mut turn) = turns.recv() else { return };
    job(&mut || {
        if turn.is_over() {
            steps.send(Step::Yield).map_err(|_| Cancelled)?;
            turn = turns.recv().map_err(|_| Cancelled)?;
        }
        Ok(())
    });
    let _ = steps.send(Step::Done);
}
