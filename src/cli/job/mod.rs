//! What the commands share: files in, batches through, results out in order.
//!
//! ```text
//! flags ─ input ─ batch ─ boards ─ a command ─ output ─ destination
//! ```
//!
//! `driver` runs a command from its opening to its exit status. `boards` pairs each board of the
//! input with its result from a daemon.

mod batch;
mod boards;
mod destination;
mod driver;
mod earlier;
mod flags;
mod input;
mod outcome;
mod output;
mod pipe;
mod progress;
mod stop;

pub(super) use batch::{Batch, Group, Item, Kind};
pub(super) use boards::Pairs;
pub(super) use driver::{Job, run};
pub(super) use flags::{Answers, Files, Target, milliseconds, whole_board_rule};
pub(super) use input::{Input, Reading};
pub(super) use outcome::Outcome;
pub(super) use output::Output;
pub(super) use progress::note;
pub(super) use stop::Stop;
