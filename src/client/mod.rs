//! A client that spreads a job over several streams and daemons, and resends what a broken stream
//! left unanswered.
//!
//! ```no_run
//! use sudokud::{client::Client, proto::{Board, SolveOptions}};
//!
//! # async fn run(puzzles: Vec<String>) -> Result<(), sudokud::client::Error> {
//! let client = Client::builder("127.0.0.1:50051").server("127.0.0.1:50052").build()?;
//! let boards = puzzles.into_iter().map(|cells| Board { cells, ..Board::default() });
//! let mut job = client.solve(tokio_stream::iter(boards), SolveOptions::default());
//! while let Some(result) = job.next().await? {
//!     println!("{} {}", result.index, result.solution);
//! }
//! # Ok(())
//! # }
//! ```

// builder ─ calls ─ job ─ dispatch ─ link ─ an operation: solve, validate, explain or generate

mod builder;
mod calls;
mod daemon;
mod dispatch;
mod error;
mod explain;
mod generate;
mod job;
mod link;
mod operation;
mod retry;
mod run;
mod servers;
mod solve;
mod validate;
mod window;

pub use builder::Builder;
pub use calls::Client;
pub(crate) use daemon::Stub;
pub(crate) use dispatch::Runs;
pub use error::Error;
pub(crate) use explain::{Explain, Explained};
pub use job::{ExplanationJob, GenerationJob, Job, ValidationJob};
pub(crate) use operation::Operation;
pub(crate) use run::{Results, Run};
pub(crate) use validate::Validate;
