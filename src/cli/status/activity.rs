//! What a daemon did over some time, from the totals that it reports.

use crate::proto::{GetStatusResponse, Outcome, ValidationTotals};

/// The percentiles of recursion counts that are shown, with their names.
pub(super) const PERCENTILES: [(&str, f64); 4] =
    [("p50", 0.5), ("p90", 0.9), ("p99", 0.99), ("max", 1.0)];

#[derive(Debug, PartialEq)]
pub(super) struct Activity {
    seconds: f64,
    /// The time that the average worker spent solving.
    busy_seconds: f64,
    /// Boards by outcome, as the wire numbers it.
    outcomes: Vec<(i32, u64)>,
    /// Boards by the upper bound of their recursion count, in rising order.
    recursions: Vec<(u64, u64)>,
    /// Boards validated, by the name of their verdict.
    pub validations: Vec<(&'static str, u64)>,
    /// Clients by their time on the average worker, the busiest first.
    clients: Vec<(String, f64)>,
    /// The same for operations.
    operations: Vec<(String, f64)>,
}

impl Activity {
    pub fn since_start(status: &GetStatusResponse) -> Self {
        let workers = f64::from(status.workers.max(1));
        let clients = status.clients.iter();
        let ValidationTotals { valid, conflict, wrong, malformed, on_track } =
            status.validations.unwrap_or_default();
        Self {
            seconds: status.uptime_seconds,
            validations: vec![
                ("valid", valid),
                ("conflict", conflict),
                ("wrong", wrong),
                ("malformed", malformed),
                ("on track", on_track),
            ],
            busy_seconds: status.load.unwrap_or_default().busy_seconds / workers,
            clients: clients
                .map(|client| (client.name.clone(), client.busy_seconds / workers))
                .collect(),
            operations: busiest_first(
                status
                    .operations
                    .iter()
                    .map(|total| (total.operation.clone(), total.seconds / workers)),
            ),
            outcomes: status.totals.iter().map(|total| (total.outcome, total.boards)).collect(),
            recursions: status.recursions.iter().map(|bar| (bar.upper_bound, bar.boards)).collect(),
        }
    }

    /// What happened after `earlier`, or nothing if these are not totals of the same run.
    pub fn since(&self, earlier: &Self) -> Option<Self> {
        fn minus<K: Copy + Eq>(now: &[(K, u64)], then: &[(K, u64)]) -> Option<Vec<(K, u64)>> {
            now.iter()
                .map(|&(key, count)| Some((key, count.checked_sub(count_of(then, key))?)))
                .collect()
        }
        fn recent(now: &[(String, f64)], then: &[(String, f64)]) -> Vec<(String, f64)> {
            busiest_first(now.iter().map(|(name, busy)| {
                let before = then.iter().find(|(known, _)| known == name);
                (name.clone(), busy - before.map_or(0.0, |(_, busy)| *busy))
            }))
        }
        Some(Self {
            clients: recent(&self.clients, &earlier.clients),
            operations: recent(&self.operations, &earlier.operations),
            validations: minus(&self.validations, &earlier.validations)?,
            seconds: Some(self.seconds - earlier.seconds).filter(|&seconds| seconds > 0.0)?,
            busy_seconds: self.busy_seconds - earlier.busy_seconds,
            outcomes: minus(&self.outcomes, &earlier.outcomes)?,
            recursions: minus(&self.recursions, &earlier.recursions)?,
        })
    }

    pub fn boards(&self) -> u64 {
        sum(&self.outcomes)
    }

    pub fn validated(&self) -> u64 {
        sum(&self.validations)
    }

    pub fn boards_with(&self, outcome: Outcome) -> u64 {
        count_of(&self.outcomes, outcome.into())
    }

    pub fn per_second(&self, boards: u64) -> f64 {
        if self.seconds > 0.0 { boards as f64 / self.seconds } else { 0.0 }
    }

    /// The share of the workers' time that went into solving.
    pub fn utilisation(&self) -> f64 {
        self.share_of_time(self.busy_seconds)
    }

    /// The same for each client that had any, the busiest first.
    pub fn clients(&self) -> impl Iterator<Item = (&str, f64)> {
        self.shares(&self.clients)
    }

    /// The same for each operation.
    pub fn operations(&self) -> impl Iterator<Item = (&str, f64)> {
        self.shares(&self.operations)
    }

    fn shares<'a>(&self, times: &'a [(String, f64)]) -> impl Iterator<Item = (&'a str, f64)> {
        let busy = times.iter().filter(|(_, busy)| *busy > 0.0);
        busy.map(|(name, busy)| (name.as_str(), self.share_of_time(*busy)))
    }

    fn share_of_time(&self, busy_seconds: f64) -> f64 {
        if self.seconds > 0.0 { (busy_seconds / self.seconds).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// The least bound on recursions that holds for this share of the boards, if there were any.
    pub fn percentile(&self, share: f64) -> Option<u64> {
        let wanted = (sum(&self.recursions) as f64 * share).ceil().max(1.0);
        let mut seen = 0.0;
        let reached = self.recursions.iter().find(|&&(_, boards)| {
            seen += boards as f64;
            seen >= wanted
        });
        reached.map(|&(bound, _)| bound)
    }
}

fn busiest_first(times: impl Iterator<Item = (String, f64)>) -> Vec<(String, f64)> {
    let mut times: Vec<_> = times.collect();
    times.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    times
}

fn count_of<K: Eq>(counts: &[(K, u64)], wanted: K) -> u64 {
    counts.iter().find(|(key, _)| *key == wanted).map_or(0, |&(_, count)| count)
}

fn sum<K>(counts: &[(K, u64)]) -> u64 {
    counts.iter().fold(0, |sum, &(_, count)| sum.saturating_add(count))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn totals(seconds: f64, busy_seconds: f64, bars: [u64; 3]) -> Activity {
        let outcomes = vec![(Outcome::Unique.into(), bars.iter().sum())];
        Activity {
            seconds,
            busy_seconds,
            outcomes,
            recursions: [1, 2, 4].into_iter().zip(bars).collect(),
            validations: Vec::new(),
            operations: vec![("solve".into(), 5.0), ("score".into(), busy_seconds - 5.0)],
            clients: vec![("old".into(), 5.0), ("new".into(), busy_seconds - 5.0)],
        }
    }

    #[test]
    fn rates_and_percentiles_describe_the_interval_alone() {
        let interval =
            totals(12.0, 6.5, [1050, 49, 1]).since(&totals(10.0, 5.0, [1000, 0, 0])).unwrap();
        assert_eq!(interval.per_second(interval.boards()), 50.0);
        assert_eq!(interval.utilisation(), 0.75);
        assert_eq!(Vec::from_iter(interval.clients()), [("new", 0.75)]);
        assert_eq!(Vec::from_iter(interval.operations()), [("score", 0.75)]);
        assert_eq!(
            PERCENTILES.map(|(_, share)| interval.percentile(share)),
            [1, 2, 2, 4].map(Some)
        );
        assert_eq!(totals(1.0, 0.0, [0; 3]).percentile(0.5), None);
    }

    #[test]
    fn a_restart_shows_in_the_uptime_or_in_the_totals() {
        let before = totals(10.0, 0.0, [5, 0, 0]);
        assert_eq!(totals(1.0, 0.0, [9, 0, 0]).since(&before), None);
        assert_eq!(totals(11.0, 0.0, [4, 0, 0]).since(&before), None);
    }
}
