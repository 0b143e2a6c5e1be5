//! Runs a command that writes results, and sums it up on standard error.

use std::process::ExitCode;

use super::{outcome::Outcome, output::Output, progress::note, stop::Stop};
use crate::files::write::printable;

pub(crate) trait Job {
    type Outcome: Outcome;

    /// Checks the flags, and opens the output.
    fn open(&mut self) -> Result<Output<Self::Outcome>, String>;

    /// Writes every result.
    async fn work(&mut self, output: &mut Output<Self::Outcome>) -> Result<(), Stop>;

    /// The end of the summary, or nothing for a job that has no summary.
    fn figures(&self) -> Option<String> {
        Some(String::new())
    }

    /// How to carry on after the results that were written.
    fn advice(&self, output: &Output<Self::Outcome>) -> String {
        let resume = if output.can_resume() { "--resume or " } else { "" };
        format!("run the job again with {resume}--skip {}", output.position())
    }

    /// Whether something that is in no outcome makes the exit status 1.
    fn falls_short(&self) -> bool {
        false
    }
}

pub(crate) async fn run(mut job: impl Job) -> Result<ExitCode, String> {
    let mut output = job.open()?;
    let ended = job.work(&mut output).await;
    let ended = output.close(ended);

    let has_results = output.written() > 0;
    if has_results
        && matches!(ended, Ok(()) | Err(Stop::Daemon(_) | Stop::Signal(_)))
        && let Some(figures) = job.figures()
    {
        note(format_args!("{}{figures}", output.summary()));
    }
    // A run that has written nothing is simply run again.
    let advice =
        if has_results { format!("; to carry on, {}", job.advice(&output)) } else { String::new() };
    match ended {
        Ok(()) => {
            if let Some(earlier) = output.earlier_summary() {
                note(printable(&format!("from earlier runs: {earlier}")));
            }
            let is_good = output.is_good() && !job.falls_short();
            Ok(if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE })
        }
        Err(Stop::PipeClosed) => Ok(ExitCode::SUCCESS),
        Err(Stop::Signal(status)) => {
            note(format_args!("sudokud: stopped by a signal{advice}"));
            Ok(status.into())
        }
        Err(Stop::Daemon(error)) => Err(format!("{error}{advice}")),
        Err(Stop::Write(message)) => Err(format!("{}{advice}", printable(&message))),
        Err(Stop::Failed(message)) => Err(printable(&message).into()),
    }
}
