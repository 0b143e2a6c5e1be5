//! `sudokud status --watch`: asks again and again, and outlasts the daemon's restarts.

use std::{
    env,
    io::{self, IsTerminal, Write},
    time::{Duration, SystemTime},
};

use console::{Term, strip_ansi_codes, truncate_str};
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use super::{
    Format,
    activity::Activity,
    fetch, json, name,
    view::{self, Live},
};
use crate::{
    cli::{connect::Connection, signals::Signals},
    proto::GetStatusResponse,
};

/// More intervals than the widest chart has columns.
const HISTORY: usize = 128;

pub(super) async fn run(
    connection: &Connection,
    status: GetStatusResponse,
    interval: Duration,
    format: Format,
) -> io::Result<()> {
    let mut signals = Signals::watch()?;
    let mut live =
        Live { server: name(connection), status, recent: None, history: Vec::new(), trouble: None };
    let is_json = format == Format::Json;
    let screen = if is_json { None } else { Screen::open()? };
    match &screen {
        Some(screen) => screen.draw(&live)?,
        None if is_json => writeln!(io::stdout(), "{}", json::line(&live.status))?,
        None => writeln!(io::stdout(), "{}", view::row_heading())?,
    }
    let mut ticks = interval_at(Instant::now() + interval, interval);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let was_in_trouble = live.trouble.is_some();
        tokio::select! {
            () = signals.next() => return Ok(()),
            answer = async { ticks.tick().await; fetch(connection).await } => update(&mut live, answer),
        }
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        match (&screen, &live.recent, &live.trouble) {
            (Some(screen), ..) => screen.draw(&live)?,
            (None, Some(_), _) if is_json => {
                writeln!(io::stdout(), "{}", json::line(&live.status))?
            }
            (None, Some(recent), _) => {
                writeln!(io::stdout(), "{}", view::row(&time, &live.status, recent))?
            }
            (None, _, Some(cause)) if !was_in_trouble => {
                writeln!(io::stderr(), "sudokud: {cause}; retrying")?
            }
            _ => {}
        }
    }
}

fn update(live: &mut Live<'_>, answer: Result<GetStatusResponse, String>) {
    (live.recent, live.trouble) = match answer {
        Ok(status) => {
            let total = Activity::since_start(&status);
            // After a restart, all that the new daemon has done is recent.
            let recent = total.since(&Activity::since_start(&live.status)).unwrap_or(total);
            live.status = status;
            (Some(recent), None)
        }
        Err(cause) => (None, Some(cause)),
    };
    live.history
        .push(live.recent.as_ref().map_or(0.0, |recent| recent.per_second(recent.boards())));
    live.history.drain(..live.history.len().saturating_sub(HISTORY));
}

/// The terminal's alternate screen, until this is dropped. The cursor and the keyboard are left as
/// they are, so the shell is usable even after Ctrl-Z or a kill.
struct Screen {
    has_colour: bool,
}

impl Screen {
    const ENTER: &str = "\x1b[?1049h";
    const LEAVE: &str = "\x1b[?1049l";
    const HOME: &str = "\x1b[H";
    const CLEAR_LINE: &str = "\x1b[K";
    const CLEAR_BELOW: &str = "\x1b[J";

    /// Takes over the terminal, if standard output is one that can be drawn on.
    fn open() -> io::Result<Option<Self>> {
        if !io::stdout().is_terminal() || env::var_os("TERM").is_some_and(|term| term == "dumb") {
            return Ok(None);
        }
        write_now(Self::ENTER)?;
        Ok(Some(Self { has_colour: env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }))
    }

    fn draw(&self, live: &Live<'_>) -> io::Result<()> {
        let (height, width) = Term::stdout().size();
        let (height, width) = (usize::from(height), usize::from(width));
        let mut frame = Self::HOME.to_owned();
        // The last line and the last column stay empty, so nothing scrolls or wraps.
        for line in live.screen(width, height).iter().take(height.saturating_sub(1)) {
            let line = truncate_str(line, width.saturating_sub(1), "");
            frame += &if self.has_colour { line.as_ref().into() } else { strip_ansi_codes(&line) };
            frame.extend([Self::CLEAR_LINE, "\n"]);
        }
        write_now(&(frame + Self::CLEAR_BELOW))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = write_now(Self::LEAVE);
    }
}

fn write_now(text: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(text.as_bytes())?;
    output.flush()
}
