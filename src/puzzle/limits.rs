//! The words for a limit that has run out.

use crate::solver::{Limit, Options};

/// Names the limit as a caller sets it.
pub(super) fn ran_out(limit: Limit, options: &Options) -> String {
    match limit {
        Limit::Recursions => format!("max_recursions ({}) ran out", options.max_recursions),
        Limit::Time => format!("timeout_ms ({}) ran out", options.timeout.as_millis()),
        Limit::Clauses => "the memory for one search ran out".to_owned(),
    }
}

/// The same for the search for solutions, which had `found` so many by then.
pub(super) fn ran_out_solving(limit: Limit, options: &Options, found: u32) -> String {
    let ran_out = match limit {
        Limit::Clauses => "the memory for learnt clauses ran out".to_owned(),
        Limit::Recursions | Limit::Time => ran_out(limit, options),
    };
    match found {
        0 => format!("{ran_out} before any solution was found"),
        1 => format!("{ran_out} after 1 solution, before it was proved unique"),
        _ => format!("{ran_out} after {found} solutions, and there may be more"),
    }
}
