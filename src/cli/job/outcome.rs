//! What became of a board, which a job counts and takes its exit status from.

/// A command's enum of outcomes.
pub(crate) trait Outcome: Copy + PartialEq + 'static {
    /// Those that leave the exit status at 0.
    const GOOD: &[Self];

    fn name(self) -> &'static str;

    /// The name of the outcome in a record of an earlier run, whose words `column` gives.
    fn name_in<'a>(column: impl Fn(&str) -> Option<&'a str>) -> Option<&'a str> {
        column("outcome")
    }
}
