//! The three forms of a status: a summary, a live screen, and a row for a pipe.

use anstyle::{AnsiColor, Style};
use indicatif::BinaryBytes;

use super::{
    activity::{Activity, PERCENTILES},
    figures::{bar, bound, chart, count, milliseconds, percent, rate, uptime},
};
use crate::proto::{GetStatusResponse, Outcome};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const ACCENT: Style = AnsiColor::Cyan.on_default();
const ALARM: Style = AnsiColor::Red.on_default().bold();

const OUTCOMES: [(Outcome, &str, AnsiColor); 7] = [
    (Outcome::Unique, "unique", AnsiColor::Green),
    (Outcome::Multiple, "multiple", AnsiColor::Blue),
    (Outcome::Solved, "solved", AnsiColor::Cyan),
    (Outcome::Unsolvable, "unsolvable", AnsiColor::Magenta),
    (Outcome::Conflict, "conflict", AnsiColor::Yellow),
    (Outcome::Malformed, "malformed", AnsiColor::Red),
    (Outcome::LimitReached, "limit reached", AnsiColor::Red),
];

/// The lines of the screen without its chart.
const FIXED_LINES: usize = 22;

/// The daemon's own words, which must not drive the terminal.
fn tame(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn build(status: &GetStatusResponse) -> String {
    tame(&format!("sudokud {} ({})", status.version, status.instruction_set))
}

fn memory(status: &GetStatusResponse) -> (String, f64) {
    let reserved = status.load.unwrap_or_default().memory_reserved_bytes;
    let budget = status.limits.unwrap_or_default().max_memory_bytes;
    match budget {
        0 => ("no budget".to_owned(), 0.0),
        _ => (
            format!("{} of {}", BinaryBytes(reserved), BinaryBytes(budget)),
            share(reserved, budget),
        ),
    }
}

/// Each kind that has any boards, after a comma.
fn kinds<'a>(counts: impl Iterator<Item = (&'a str, u64)>) -> String {
    let counts = counts.filter(|(_, boards)| *boards > 0);
    counts.map(|(name, boards)| format!(", {} {name}", count(boards))).collect()
}

/// A table of the clients that have used the daemon.
fn clients(status: &GetStatusResponse) -> Vec<String> {
    let row = |name: &str, cells: [String; 6]| {
        cells.iter().fold(format!("{name:<22}"), |row, cell| format!("{row} {cell:>11}"))
    };
    let heading = ["weight", "boards", "busy", "rejected", "streams", "memory"].map(String::from);
    let rows = status.clients.iter().map(|client| {
        let cells = [
            count(client.weight),
            count(client.boards),
            format!("{:.1}s", client.busy_seconds),
            count(client.rejected),
            count(client.open_streams),
            BinaryBytes(client.memory_reserved_bytes).to_string(),
        ];
        row(&format!("  {}", tame(&client.name)), cells)
    });
    let top = (!status.clients.is_empty()).then(|| [String::new(), row("clients", heading)]);
    top.into_iter().flatten().chain(rows).collect()
}

/// A table of the operations that the workers have spent time on.
fn operations(status: &GetStatusResponse) -> Vec<String> {
    let row = |name: &str, busy: &str, limits: &str| format!("{name:<22} {busy:>11} {limits:>15}");
    let mut used: Vec<_> = status.operations.iter().filter(|total| total.seconds > 0.0).collect();
    if used.is_empty() {
        return Vec::new();
    }
    used.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    let rows = used.into_iter().map(|total| {
        let name = format!("  {}", tame(&total.operation));
        row(&name, &format!("{:.3}s", total.seconds), &count(total.limits_reached))
    });
    [String::new(), row("operations", "busy", "limits reached")].into_iter().chain(rows).collect()
}

fn searches(status: &GetStatusResponse) -> String {
    let totals = status.searches.iter();
    let boards = totals.clone().fold(0, |sum, total| total.boards.saturating_add(sum));
    let named = totals.filter_map(|total| Some((total.search().known()?.name(), total.boards)));
    format!("{}{}", count(boards), kinds(named))
}

/// One line of the live screen, with each name's share of the workers' time.
fn shares<'a>(heading: &str, shares: impl Iterator<Item = (&'a str, f64)>) -> String {
    let shares: Vec<_> =
        shares.map(|(name, used)| format!("{} {}", tame(name), percent(used))).collect();
    format!(" {BOLD}{heading:<15}{BOLD:#}{}", shares.join(", "))
}

pub(super) fn summary(server: &str, status: &GetStatusResponse) -> Vec<String> {
    let (load, limits) = (status.load.unwrap_or_default(), status.limits.unwrap_or_default());
    let total = Activity::since_start(status);
    let outcomes =
        kinds(OUTCOMES.into_iter().map(|(outcome, name, _)| (name, total.boards_with(outcome))));
    let percentile = |(name, share)| format!("{name} {}", bound(total.percentile(share)));
    let (busy, workers, used) = (load.busy_workers, status.workers, percent(total.utilisation()));
    let (tasks, boards) = (count(load.queued_tasks), count(load.boards_in_flight));
    let rows = [
        ("daemon", format!("{} at {server}", build(status))),
        ("uptime", uptime(status.uptime_seconds)),
        ("workers", format!("{busy} of {workers} busy, {used} since the start")),
        ("queue", format!("{tasks} tasks waiting, {boards} boards in flight")),
        ("streams", format!("{} open", count(load.open_streams))),
        ("memory", memory(status).0),
        ("boards", format!("{} answered{outcomes}", count(total.boards()))),
        (
            "validated",
            format!("{}{}", count(total.validated()), kinds(total.validations.iter().copied())),
        ),
        ("searched", searches(status)),
        ("recursions", PERCENTILES.map(percentile).join(", ")),
    ];
    let limits = [
        ("message size", BinaryBytes(limits.max_message_bytes).to_string()),
        ("boards per message", count(limits.max_boards_per_message)),
        ("id bytes", count(limits.max_id_bytes)),
        ("streams", count(limits.max_streams)),
        ("unary calls", count(limits.max_unary_calls)),
        ("connections", count(limits.max_connections)),
        ("boards in flight", count(limits.max_boards_in_flight)),
        ("boards per stream", count(limits.max_boards_per_stream)),
        ("solution limit", count(limits.max_solution_limit)),
        ("extra solutions", count(limits.max_extra_solution_limit)),
        ("board timeout", milliseconds(limits.max_timeout_ms)),
        ("stall timeout", milliseconds(limits.stall_timeout_ms)),
    ];
    let rows = rows.into_iter().map(|(name, value)| format!("{name:<12}{value}"));
    let limits = limits.into_iter().map(|(name, value)| format!("  {name:<20}{value:>10}"));
    rows.chain(operations(status))
        .chain(clients(status))
        .chain([String::new(), "limits".to_owned()])
        .chain(limits)
        .collect()
}

/// What the live view knows.
pub(super) struct Live<'a> {
    pub server: &'a str,
    /// The last answer, and what happened between it and the one before.
    pub status: GetStatusResponse,
    pub recent: Option<Activity>,
    /// Boards a second in each interval, the newest last.
    pub history: Vec<f64>,
    /// Why the last call failed.
    pub trouble: Option<String>,
}

impl Live<'_> {
    /// Styled lines for a terminal of this size. One that is too small has to cut them.
    pub fn screen(&self, width: usize, height: usize) -> Vec<String> {
        let (build, server) = (build(&self.status), self.server);
        let state = match &self.trouble {
            None => format!("up {}  {DIM}Ctrl-C quits{DIM:#}", uptime(self.status.uptime_seconds)),
            Some(_) => format!("{ALARM}unreachable, retrying{ALARM:#}"),
        };
        let mut lines = vec![format!(" {BOLD}{build}{BOLD:#}  {server}  {state}")];
        lines.push(
            self.trouble.as_ref().map_or_else(String::new, |cause| format!(" {DIM}{cause}{DIM:#}")),
        );
        let width = width.clamp(50, 120) - 2;
        let total = Activity::since_start(&self.status);
        lines.extend(self.throughput(width, height.saturating_sub(FIXED_LINES + 1).min(8)));
        lines.extend(self.load(width));
        for section in [self.outcomes(&total, width), self.recursions(&total)] {
            lines.push(String::new());
            lines.extend(section);
        }
        lines
    }

    fn throughput(&self, width: usize, height: usize) -> Vec<String> {
        let shown = &self.history[self.history.len().saturating_sub(width)..];
        let peak = rate(shown.iter().copied().fold(0.0, f64::max));
        let now = self
            .recent
            .as_ref()
            .map_or("-".to_owned(), |recent| rate(recent.per_second(recent.boards())));
        let validated = self
            .recent
            .as_ref()
            .map_or("-".to_owned(), |recent| rate(recent.per_second(recent.validated())));
        let heading = format!(
            " {BOLD}Throughput     {now}{BOLD:#} boards/s  {DIM}peak {peak}{DIM:#}  {validated} validated/s"
        );
        let chart =
            chart(shown, height).into_iter().map(|row| format!(" {ACCENT}{row:>width$}{ACCENT:#}"));
        [heading].into_iter().chain(chart).collect()
    }

    fn load(&self, width: usize) -> Vec<String> {
        let (load, limits) =
            (self.status.load.unwrap_or_default(), self.status.limits.unwrap_or_default());
        let used = self.recent.as_ref().map_or(0.0, Activity::utilisation);
        let busy =
            format!("{} of {} busy, {}", load.busy_workers, self.status.workers, percent(used));
        let queue = format!(
            "{} boards, {} tasks wait",
            count(load.boards_in_flight),
            count(load.queued_tasks)
        );
        let streams = format!("{} of {}", count(load.open_streams), count(limits.max_streams));
        let (memory, reserved) = memory(&self.status);
        let rows = [
            ("Workers", busy, used),
            ("Queue", queue, share(load.boards_in_flight, limits.max_boards_in_flight)),
            ("Streams", streams, share(load.open_streams.into(), limits.max_streams.into())),
            ("Memory", memory, reserved),
        ];
        let row = |(name, text, share)| {
            format!(" {BOLD}{name:<15}{BOLD:#}{text:<35}{}", meter(share, ACCENT, width))
        };
        let clients = shares("Clients", self.recent.iter().flat_map(Activity::clients));
        let operations = shares("Operations", self.recent.iter().flat_map(Activity::operations));
        rows.map(row).into_iter().chain([operations, clients]).collect()
    }

    fn outcomes(&self, total: &Activity, width: usize) -> Vec<String> {
        let heading = format!(
            " {BOLD}Outcomes{BOLD:#}{DIM}{:>16}{:>16}{:>8}{DIM:#}",
            "boards/s", "total", "share"
        );
        let row = |(outcome, name, colour): (Outcome, &str, AnsiColor)| {
            let boards = total.boards_with(outcome);
            let now = self.recent.as_ref().map_or("-".to_owned(), |recent| {
                rate(recent.per_second(recent.boards_with(outcome)))
            });
            let (share, style) =
                (share(boards, total.boards()), if boards == 0 { DIM } else { Style::new() });
            let (boards, percent, meter) =
                (count(boards), percent(share), meter(share, colour.on_default(), width));
            format!("  {style}{name:<13}{now:>10}{boards:>16}{percent:>8}{style:#}  {meter}")
        };
        [heading].into_iter().chain(OUTCOMES.map(row)).collect()
    }

    fn recursions(&self, total: &Activity) -> Vec<String> {
        let names = PERCENTILES.map(|(name, _)| format!("{name:>11}")).concat();
        let row = |name: &str, activity: Option<&Activity>| {
            let cell = |(_, share)| {
                format!("{:>11}", bound(activity.and_then(|activity| activity.percentile(share))))
            };
            format!("  {name:<12}{}", PERCENTILES.map(cell).concat())
        };
        let heading = format!(" {BOLD}Recursions ≤ {BOLD:#}{DIM}{names}{DIM:#}");
        vec![heading, row("now", self.recent.as_ref()), row("all", Some(total))]
    }
}

fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// A bar that fills a line of `width` from where the figures end.
fn meter(share: f64, style: Style, width: usize) -> String {
    let [filled, rest] = bar(share, width.saturating_sub(50));
    format!("{style}{filled}{style:#}{DIM}{rest}{DIM:#}")
}

/// Columns of plain numbers, which `awk` can split.
pub(super) fn row_heading() -> String {
    let names = ["boards/s", "total", "failed", "busy%", "in_flight", "queued", "streams"];
    let names = names.into_iter().chain(PERCENTILES.map(|(name, _)| name)).chain(["validated"]);
    row_of("time", names.map(str::to_owned))
}

pub(super) fn row(time: &str, status: &GetStatusResponse, recent: &Activity) -> String {
    let (load, total) = (status.load.unwrap_or_default(), Activity::since_start(status));
    let failed = total
        .boards_with(Outcome::Malformed)
        .saturating_add(total.boards_with(Outcome::LimitReached));
    let figures = [
        recent.per_second(recent.boards()).round() as u64,
        total.boards(),
        failed,
        (100.0 * recent.utilisation()).round() as u64,
        load.boards_in_flight,
        load.queued_tasks,
        load.open_streams.into(),
    ];
    let percentiles =
        PERCENTILES.map(|(_, share)| bound(recent.percentile(share)).replace(',', ""));
    row_of(
        time,
        figures
            .iter()
            .map(u64::to_string)
            .chain(percentiles)
            .chain([total.validated().to_string()]),
    )
}

fn row_of(time: &str, cells: impl Iterator<Item = String>) -> String {
    cells.fold(format!("{time:<20}"), |row, cell| format!("{row} {cell:>9}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn live(status: GetStatusResponse) -> Live<'static> {
        Live {
            server: "http://127.0.0.1:50051",
            status,
            recent: None,
            history: vec![1.0; 500],
            trouble: None,
        }
    }

    #[test]
    fn the_screen_fits_a_standard_terminal() {
        let lines = live(GetStatusResponse::default()).screen(80, 24);
        assert_eq!(lines.len(), 23);
        assert!(lines.iter().all(|line| console::measure_text_width(line) < 80));
    }

    #[test]
    fn a_daemons_words_cannot_drive_the_terminal() {
        let hostile = || "1\x1b[2J\n".to_owned();
        let client = crate::proto::ClientUsage { name: hostile(), ..Default::default() };
        let status =
            GetStatusResponse { version: hostile(), clients: vec![client], ..Default::default() };
        assert!(!summary("", &status).concat().contains(char::is_control));
        assert!(!live(status).screen(0, 0).concat().contains("\x1b[2J"));
    }
}
